"""What an agent's learner is told, by the rules of every other problem."""

from typing import Any, NoReturn

from omdp_lib.agent.world import World
from omdp_lib.game.adversary import Adaptive
from omdp_lib.game.problem import Problem


def _outside(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("an agent's problem is played by the caller, and cannot be simulated")


class Outside(Problem):
    """A problem that the caller plays. For all the learner knows, it reacts to the actions."""

    play = comparator = _outside

    def __init__(self, world: World, feedback: str, T: int | None, switching_cost: float) -> None:
        vars(self).update(setting=world.setting, has_states=world.setting != "experts")
        adversary = Adaptive(_outside, 1 if T is None else T, world.shape)
        super().__init__(adversary, feedback, **dict.fromkeys(world.axes))
        self.world, self.switching_cost = world, switching_cost
        self.horizon = None if T is None else self.T
        if T is None:
            self.withheld["T"] = (
                "this learner is tuned to the number of rounds, and the agent has none. "
                "Pass T= to om.Agent, or use a learner that needs no horizon"
            )
        if world.mdp is not None:
            self.known["mdp"] = world.mdp
        elif self.has_states:
            self.withheld["mdp"] = "this learner needs the transitions: pass mdp= to om.Agent"
        if world.setting == "episodic":
            self.known["layers"] = world.layers
        if world.steps is not None:
            self.known["original"] = world.states
        if world.setting == "continuing":
            self.known["randomised_comparator"] = False

"""The setting without states: prediction with expert advice, and bandits."""

from typing import Any

from omdp_lib.core import validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Batch, Comparator, Outcome, Problem, best_of_totals


class Experts(Problem):
    """Choose one of A actions in every round, and compete with the best fixed action.

    Parameters
    ----------
    rewards
        An array ``rewards[t, a]`` in [0, 1] that all runs share, or an `Oblivious` or
        `Adaptive` adversary.
    feedback
        ``"full"`` reveals every action's reward after a round, ``"bandit"`` only the chosen one's.
    switching_cost
        Charged whenever the action differs from the one before. Regret includes it.
    """

    setting = "experts"
    has_states = False
    bounds_hold = plays_blocks = True

    def __init__(self, rewards: Rewards, feedback: str = "full", switching_cost: float = 0) -> None:
        super().__init__(rewards, feedback, a=None)
        self.switching_cost = validate.number("switching_cost", switching_cost, 0, 1e100)

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        action = draw(policy, u)
        return {"action": action, "reward": rewards[action, *batch]}

    def occupancy(self, policies: Array, outcome: Outcome) -> Array:
        return policies

    def comparator(self) -> Comparator:
        return best_of_totals(lambda G: G.max(0))

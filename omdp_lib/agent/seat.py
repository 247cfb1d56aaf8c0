"""The learner's side of an agent: whole rounds, as the engine would show them."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from omdp_lib.agent.disclosure import Outside
from omdp_lib.agent.rollback import checkpoint
from omdp_lib.core.sampling import Streams, draw
from omdp_lib.core.types import Array
from omdp_lib.game.engine.players import law_of, started
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation

Move: TypeAlias = tuple[int, int, float]
"""A place, the action taken there, and under bandit feedback its reward."""


@dataclass
class Seat:
    """A started learner, the generator that draws its actions, and its policy for this round.

    A policy is asked for as soon as the round before it is learnt. So an update that leads to a
    bad policy is undone, as one that raises is.
    """

    problem: Outside
    player: Learner
    rng: np.random.Generator
    rounds: int
    policy: Array

    @classmethod
    def taken(cls, learner: Learner, problem: Outside, seed: int) -> Self:
        """Return the seat of a copy of `learner`, with the random streams of `run`."""
        streams = Streams.from_seed(seed)
        player = started(learner, problem.task(1, streams.learner))
        return cls(problem, player, streams.sampling, 0, _policy(player, problem, 0))

    @property
    def finished(self) -> bool:
        return self.rounds == self.problem.horizon

    def draw(self, place: int) -> int:
        """Draw an action from the policy."""
        law = self.policy[place] if self.problem.has_states else self.policy
        return int(draw(law, self.rng.random(1))[0])

    def learn(self, moves: list[Move], last: int, table: Array | None, after_end: float) -> None:
        """Learn from a round that led to the place `last`, or else raise and change nothing.

        If the `moves` stop short of the last layer, the rest are made in the state of termination.
        """
        undo = checkpoint((self.player, self.rng))
        try:
            world = self.problem.world
            # Termination has the highest number, so it is the last place of its layer.
            ends = [layer.stop - 1 for layer in world.layers[len(moves) :]]
            moves = moves + [(x, self.draw(x), after_end) for x in ends]
            last = len(world.states) if ends else last
            self.player.update(self._observation(moves, last, table))
            rounds, policy = self.rounds + 1, self.policy
            if rounds != self.problem.horizon:
                policy = _policy(self.player, self.problem, rounds)
        except BaseException:
            undo()
            raise
        self.rounds, self.policy = rounds, policy

    def _observation(self, moves: list[Move], last: int, table: Array | None) -> Observation:
        xs, actions, rewards = zip(*moves, strict=True)
        shape = (-1, 1) if self.problem.setting == "episodic" else (1,)
        shown: dict[str, Any] = {"action": np.array(actions, np.intp).reshape(shape)}
        if self.problem.has_states:
            states = np.array([*xs, last], np.intp)
            shown["state"], shown["next_state"] = (
                states[:-1].reshape(shape),
                states[1:].reshape(shape),
            )
        if table is None:
            shown["reward"] = np.array(rewards).reshape(shape)
        else:
            shown["reward"] = np.atleast_2d(table)[xs, actions].reshape(shape)
            shown["rewards"] = table[..., None]
        for value in shown.values():
            value.setflags(write=False)
        shown |= {"t": self.rounds + 1, "policy": self.policy}
        return Observation(shown, self.problem.withheld)


def _policy(player: Learner, problem: Outside, rounds: int) -> Array:
    policy = law_of(player, (*problem.law_shape, 1)).copy()
    problem.check(player.name, policy[..., None, :], rounds)
    policy.setflags(write=False)
    return policy

"""The switching comparator, a block of rounds at a time, so that memory does not grow with T."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.problem import Problem
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.game.settings.experts import Experts
from omdp_lib.models.policies import deterministic_policies

MAX_POLICIES = 1024
CHUNK_FLOATS = 2**16


def choices(problem: Problem) -> Array | None:
    """Return ``[n, entry]``: how much of each reward each choice collects. None if not offered.

    In an episodic problem the choices are the deterministic policies, as occupancy measures.
    """
    if isinstance(problem, Experts):
        return np.empty((problem.n_actions, 0))
    if not isinstance(problem, Episodic) or problem.n_actions**problem.n_states > MAX_POLICIES:
        return None
    policies = deterministic_policies(problem.n_states, problem.n_actions)
    omega = problem.mdp.visits(policies)[:, None] * policies
    return np.unique(omega.reshape(-1, omega.shape[-1]).T, axis=0)


class SwitchingComparator:
    """The most that a sequence of `choices` earns with at most so many `switches`. It is exact.

    The sequence pays `cost` for each switch, as the learner does. Choices with no columns stand
    for the actions themselves. `best_switching` also finds the sequence, but needs all rounds.
    """

    def __init__(self, choices: Array, switches: int, cost: float) -> None:
        self.choices, self.cost = choices, cost
        # ending[k][n, run] is the best total with at most k switches that ends on choice n.
        self.ending = [np.zeros((len(choices), 1))] * (switches + 1)

    def add(self, rewards: Array) -> None:
        """Advance over ``rewards[..., t, run]``."""
        flat = rewards.reshape(-1, *rewards.shape[-2:])
        step = max(1, CHUNK_FLOATS // (len(self.choices) * flat.shape[2]))
        for begin in range(0, flat.shape[1], step):
            part = flat[:, begin : begin + step].swapaxes(0, 1)
            self._advance(self.choices @ part if self.choices.size else part)

    def _advance(self, gains: Array) -> None:
        G = np.zeros((len(gains) + 1, *gains.shape[1:]))
        np.cumsum(gains, axis=0, out=G[1:])
        totals = G + self.ending[0]
        self.ending[0] = totals[-1].copy()
        for k in range(1, len(self.ending)):
            start = np.maximum(totals.max(1, keepdims=True) - self.cost - G, self.ending[k])
            totals = G + np.maximum.accumulate(start, axis=0)
            self.ending[k] = totals[-1].copy()

    @property
    def total(self) -> Array:
        """The best total of each run so far."""
        return self.ending[-1].max(0)

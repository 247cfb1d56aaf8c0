"""The empirical model with a bonus on each pair, for UCBVI and optimistic policy optimisation."""

from math import log

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.estimators.stages import Stages
from omdp_lib.learners.estimators.transition_counts import TransitionCounts

BONUSES = ("simplified", "hoeffding")


class OptimisticModel:
    """Mean rewards, empirical transitions and bonuses, shared by all copies of a state."""

    def __init__(self, task: Task, bonus: str, width: float) -> None:
        self.stages, self.width = Stages(task), width
        self.counts = TransitionCounts(self.stages)
        self.sums, self.visits = np.zeros(self.stages.shape), np.zeros(self.stages.shape)
        self.r_hat = np.zeros(self.stages.shape)
        self.iota = confidence_level(task) if bonus == "hoeffding" else None

    def add(self, observation: Observation) -> None:
        """Count an episode's moves and rewards."""
        pairs = self.stages.visited(observation)
        np.add.at(self.sums, pairs, self.stages.along(observation.reward))
        np.add.at(self.visits, pairs, 1.0)
        self.r_hat[pairs] = self.sums[pairs] / self.visits[pairs]
        self.counts.add(observation)

    def action_values(self, k: int, v: Array | None, r: Array) -> Array:
        """Return ``r + P_hat v + bonus`` in stage k, but at most the number of steps left."""
        rows, left = self.stages.rows[k], len(self.stages.rows) - k
        N = (self.visits if v is None else self.counts.N)[rows]
        n = np.maximum(N, 1)
        bonus = n**-0.5 + left / n if self.iota is None else left * np.sqrt(self.iota / (2 * n))
        q = r[rows] + self.width * bonus + (0 if v is None else self.counts.total(k, v) / n)
        return np.where(N > 0, np.minimum(q, left), left)


def widest(task: Task) -> int:
    """Return the most states that a layer has."""
    return max(layer.stop - layer.start for layer in task.layers)


def confidence_level(task: Task) -> float:
    """Return the logarithm at which all the estimates hold together with probability 1 - 1/T."""
    return log((widest(task) + 2) * task.n_states * task.n_actions * task.T**2)

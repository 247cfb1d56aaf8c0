"""Value iteration with Tsallis-INF's regulariser in each state, for bandit feedback."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.bandits.tsallis_inf import tsallis_law
from omdp_lib.learners.regularised.value_iteration import RegularisedVI

LEAST_DEVIATION = 1 / 8
"""Rewards that have never varied may yet change, so some exploration always remains."""


class TsallisVI(RegularisedVI):
    """Plan on recent mean rewards, regularised in each state by ``2 * sum(sqrt(policy))``.

    An action that trails by D is still tried with probability about ``(temperature / D)**2``, and
    a state's temperature is the standard error of a mean of its visits. The reward of round t has
    weight t, so old data fade, and an untried pair is taken to pay 1. Unknown transitions are
    estimated optimistically. It needs no horizon and no mixing.

    It has no bound. Its estimates are not importance-weighted, so if all rewards rise and fall
    together, its regret can grow almost linearly.

    Parameters
    ----------
    scale
        Divides the temperatures.

    References
    ----------
    Geist, Scherrer and Pietquin, A theory of regularized Markov decision processes, ICML 2019,
    for the backup. The estimates, the temperatures and the optimism are the book's.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(*om.instances.combination_lock(1000), "bandit", "unknown")
    >>> bool(om.run(om.TsallisVI(), problem).final_regret < 20)
    True
    """

    color = "olive"

    def start(self, task: Task) -> None:
        super().start(task)
        self.sums, self.weights = np.zeros(self.stages.shape), np.zeros(self.stages.shape)
        self.r_hat = np.ones(self.stages.shape)
        self.squares, self.revisits = np.full(task.runs, 1 / 4), np.ones(task.runs)
        self.shifts = [np.ones((len(rows), task.runs)) for rows in self.stages.rows]

    def estimate(self, observation: Observation) -> None:
        pairs, r = self.stages.visited(observation), self.stages.along(observation.reward)
        t, known = self.t, self.weights[pairs] > 0
        self.squares = self.squares + t * (known * (r - self.r_hat[pairs]) ** 2).sum(0)
        self.revisits = self.revisits + t * known.sum(0)
        np.add.at(self.sums, pairs, t * r)
        np.add.at(self.weights, pairs, 1.0 * t)
        self.r_hat[pairs] = self.sums[pairs] / self.weights[pairs]
        deviation = np.maximum(np.sqrt(self.squares / self.revisits), LEAST_DEVIATION)
        self.temperature = deviation / (self.rate.scale * np.sqrt(1 + self.weights.sum(1) / t))

    def choose(self, k: int, q: Array) -> tuple[Array, Array]:
        q, temperature = q.swapaxes(0, 1).copy(), self.temperature[self.stages.rows[k]]
        p, self.shifts[k] = tsallis_law((q.max(0) - q) / temperature, self.shifts[k])
        return p.swapaxes(0, 1), (p * q).sum(0) + 2 * temperature * (np.sqrt(p).sum(0) - 1)

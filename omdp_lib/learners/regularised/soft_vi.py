"""Soft value iteration on the mean rewards: follow the regularised leader, with no tuning."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.regularised.value_iteration import RegularisedVI
from omdp_lib.learners.tuning import LARGEST


class SoftVI(RegularisedVI):
    """Play the entropy-regularised optimal policy for the mean of the rewards seen so far.

    The temperature is the standard error of those means, so the learner needs no horizon, and its
    play is the same if all rewards are rescaled or shifted. It needs full feedback. Unknown
    transitions are estimated optimistically, and a continuing problem gets one sweep of value
    iteration a step. The book proves no bound for it.

    Parameters
    ----------
    scale
        Divides the temperature.

    References
    ----------
    Geist, Scherrer and Pietquin, A theory of regularized Markov decision processes, ICML 2019,
    for the backup. The temperature and the optimism are the book's.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(*om.instances.combination_lock(1000), transitions="unknown")
    >>> bool(om.run(om.SoftVI(), problem).final_regret < 10)
    True
    """

    color = "orange"

    def start(self, task: Task) -> None:
        super().start(task)
        self.r_hat, self.squares = np.zeros(self.stages.shape), np.zeros(task.runs)

    def estimate(self, observation: Observation) -> None:
        r, t = self.stages.table(observation.rewards), self.t
        surprise = r - np.where(t == 1, r.mean((0, 1)), self.r_hat)
        self.squares = self.squares + (surprise**2).mean((0, 1))
        self.r_hat = self.r_hat + (r - self.r_hat) / t
        self.temperature = np.maximum(np.sqrt(self.squares) / (self.rate.scale * t), 1 / LARGEST)

    def choose(self, k: int, q: Array) -> tuple[Array, Array]:
        best = q.max(1)
        policy = softmax((q - best[:, None]) / self.temperature, axis=1)
        return policy, best - self.temperature * np.log(policy.max(1))

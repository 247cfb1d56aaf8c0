"""Tsallis-INF: the optimal rate for adversarial bandits, and a fast one on random rewards."""

from math import sqrt
from typing import Any

import numpy as np

from omdp_lib.core.loops import until, vouched
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import Rate, regret_bound


def tsallis_law(lag: Array, shift: Array) -> tuple[Array, Array]:
    """Return ``p = 1 / (lag + shift)**2`` and the ``shift[run] >= 1`` at which it sums to 1.

    ``lag[a, run]`` is zero for some action and `shift` is a first guess. The function
    ``sum(p)**-0.5`` is concave and nearly linear in the shift, so Newton's method is quick.
    """

    def normalised(guess: tuple[Array, Array]) -> Any:
        return np.abs((guess[1] ** 2).sum(0) - 1).max() < 1e-10

    def newton_step(guess: tuple[Array, Array]) -> tuple[Array, Array]:
        shift, root = guess
        p = root * root
        total = p.sum(0)
        shift = np.maximum(1, shift + total * (np.sqrt(total) - 1) / (p * root).sum(0))
        return shift, 1 / (lag + shift)

    shift, root = guess = until(normalised, newton_step, (shift, 1 / (lag + shift)), limit=100)
    p = vouched(root * root, normalised(guess), lambda: "the normaliser did not converge")
    return p / p.sum(0), shift


class TsallisINF(Learner):
    """Follow the leader on importance-weighted losses, regularised by ``-4 sum(sqrt(p))``.

    The rate in round t is ``eta / sqrt(t)``. Against an oblivious adversary, expected regret
    after every round t is at most ``(4 / eta + eta) * sqrt(A t)``.

    Parameters
    ----------
    eta
        The rate in the first round. The default, 2, gives ``4 sqrt(A t)``.
    scale
        Multiplies the rate.

    References
    ----------
    Zimmert and Seldin, Tsallis-INF: an optimal algorithm for stochastic and adversarial
    bandits, Journal of Machine Learning Research 22(28), 2021.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts([[1, 0]] * 2000, feedback="bandit")
    >>> bool(om.run(om.TsallisINF(), problem, runs=8).final_regret.mean() < 20)
    True
    """

    batched = True
    settings = ("experts",)
    color = "olive"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.eta, self.t = self.rate(2.0), 1
        self.losses_hat = np.zeros((task.n_actions, task.runs))
        self.shift = np.full(task.runs, sqrt(task.n_actions))
        self.A = task.n_actions

    def act(self) -> Array:
        eta_t = self.eta / np.sqrt(self.t)
        lag = eta_t / 2 * (self.losses_hat - self.losses_hat.min(0))
        p, self.shift = tsallis_law(lag, self.shift)
        return p

    def update(self, observation: Observation) -> None:
        played, p = one_hot(observation.action, self.A), observation.policy
        self.losses_hat = self.losses_hat + played * (1 - observation.reward) / (played * p).sum(0)
        self.t += 1

    def bound(self, task: Task) -> Bound | None:
        def after(t: Any) -> Any:
            return (4 / self.eta + self.eta) * np.sqrt(task.n_actions * t)

        return None if task.adaptive else regret_bound(task, after(task.T), "expected", after)

    def snapshot(self) -> dict[str, Any]:
        return {"losses_hat": self.losses_hat}

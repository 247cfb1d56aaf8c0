"""Exp3: exponential weights for exploration and exploitation."""

from math import e, log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import TIE, one_hot, softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class Exp3(Learner):
    """Hedge on importance-weighted rewards, mixed with uniform exploration.

    If ``eta <= gamma / A`` and the adversary is oblivious, expected regret is at most
    ``gamma * T + ln(A) / eta + (e - 2) * eta * A * T``.

    Parameters
    ----------
    gamma
        The probability of exploring. The default, ``sqrt(A ln(A) / ((e - 1) T))``, gives
        ``2 sqrt((e - 1) T A ln A)``.
    eta
        The learning rate. The default is ``gamma / A``.
    scale
        Multiplies both. Exploration stops growing at 1.

    References
    ----------
    Auer, Cesa-Bianchi, Freund and Schapire, The nonstochastic multiarmed bandit problem,
    SIAM Journal on Computing 32(1), 2002.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts([[1, 0]] * 500, feedback="bandit")
    >>> om.run(om.Exp3(gamma=0.5), problem).learner.act()[:, 0]
    array([0.75, 0.25])
    """

    batched = True
    settings = ("experts",)
    color = "sky"

    def __init__(
        self, *, gamma: float | None = None, eta: float | None = None, scale: float = 1.0
    ) -> None:
        self.given_gamma = None if gamma is None else validate.number("gamma", gamma, 0, 1)
        self.rate = Rate(eta, scale)
        if gamma == 0 and eta is None:
            raise ValueError("gamma is 0, so the default rate gamma / A is 0 too: give eta")

    def start(self, task: Task) -> None:
        A, gamma = task.n_actions, self.given_gamma
        if gamma is None:
            gamma = sqrt(A * log(A) / ((e - 1) * task.T))
        self.gamma = min(1.0, self.rate.scale * gamma)
        self.eta = self.gamma / A if self.rate.given is None else self.rate(0)
        self.A, self.G_hat = A, np.zeros((A, task.runs))

    def act(self) -> Array:
        return (1 - self.gamma) * softmax(self.eta * self.G_hat) + self.gamma / self.A

    def update(self, observation: Observation) -> None:
        played, p = one_hot(observation.action, self.A), observation.policy
        self.G_hat = self.G_hat + played * observation.reward / (played * p).sum(0)

    def bound(self, task: Task) -> Bound | None:
        A, T = task.n_actions, task.T
        if task.adaptive or self.eta * A > self.gamma * (1 + TIE):
            return None
        value = self.gamma * T + tradeoff(log(A), (e - 2) * A * T, self.eta)
        return regret_bound(task, value, "expected")

    def snapshot(self) -> dict[str, Any]:
        return {"G_hat": self.G_hat}

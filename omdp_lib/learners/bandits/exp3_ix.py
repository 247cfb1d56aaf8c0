"""Exp3 with implicit exploration, whose regret has light tails."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot, softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class Exp3IX(Learner):
    """Hedge on the loss estimates ``loss / (p + gamma)``, which are a little too small.

    With probability ``1 - delta``, against an adaptive adversary too, realised regret is at most
    ``ln(A) / eta + ln(2A / delta) / (2 gamma) + (eta / 2 + gamma) * (A T + ln(2 / delta) /
    (2 gamma))``. With ``gamma=0`` the estimates are unbiased and that guarantee is lost, but
    against an oblivious adversary expected regret is at most ``ln(A) / eta + eta * A * T / 2``.

    Parameters
    ----------
    eta
        The learning rate. The default is ``sqrt(2 ln(A) / (A T))``.
    gamma
        The implicit exploration. The default is ``eta / 2``.
    scale
        Multiplies both.
    delta
        The probability that the bound may fail. It does not change the play.

    References
    ----------
    Neu, Explore no more: improved high-probability regret bounds for non-stochastic bandits,
    Advances in Neural Information Processing Systems 28, 2015.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts(om.instances.coins(2000, 4, gap=0.3), feedback="bandit")
    >>> result = om.run(om.Exp3IX(), problem, runs=16)
    >>> bool(result.realised_regret[-1].max() < result.bound)
    True
    """

    batched = True
    settings = ("experts",)
    color = "indigo"

    def __init__(
        self,
        *,
        eta: float | None = None,
        gamma: float | None = None,
        scale: float = 1.0,
        delta: float = 0.05,
    ) -> None:
        self.rate = Rate(eta, scale)
        self.given_gamma = None if gamma is None else validate.number("gamma", gamma, 0)
        self.delta = validate.positive_probability("delta", delta)

    def start(self, task: Task) -> None:
        A, given = task.n_actions, self.given_gamma
        self.eta = self.rate(self.rate.given or sqrt(2 * log(A) / (A * task.T)))
        self.gamma = self.eta / 2 if given is None else self.rate.scale * given
        self.A, self.losses_hat = A, np.zeros((A, task.runs))

    def act(self) -> Array:
        return softmax(-self.eta * self.losses_hat)

    def update(self, observation: Observation) -> None:
        played, p = one_hot(observation.action, self.A), observation.policy
        loss = 1 - observation.reward
        self.losses_hat = self.losses_hat + played * loss / ((played * p).sum(0) + self.gamma)

    def bound(self, task: Task) -> Bound | None:
        A, T, eta, gamma = task.n_actions, task.T, self.eta, self.gamma
        if gamma == 0:
            value = tradeoff(log(A), A * T / 2, eta)
            return None if task.adaptive else regret_bound(task, value, "expected")
        estimates = A * T + log(2 / self.delta) / (2 * gamma)
        value = tradeoff(log(A), estimates / 2, eta) + gamma * estimates
        return regret_bound(task, value + log(2 * A / self.delta) / (2 * gamma), "high probability")

    def snapshot(self) -> dict[str, Any]:
        return {"losses_hat": self.losses_hat}

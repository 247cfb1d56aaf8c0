"""Exp3 in every state of a layered MDP, on estimated action values."""

from math import e, log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, SettingError, Task
from omdp_lib.learners.estimators.importance_weighting import importance_weighted
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class BanditOSSP(Learner):
    """Exponential weights in each state, on importance-weighted returns, with uniform exploration.

    Every policy must visit every state with probability at least ``alpha > 0``. If
    ``eta <= gamma * alpha / A`` and the adversary is oblivious, expected regret is at most
    ``L (L + 1) / 2`` times ``gamma * T + ln(A) / eta + (e - 2) * eta * A * T / alpha``.

    Parameters
    ----------
    gamma
        The probability of exploring, in each state. The default,
        ``sqrt(A ln(A) / ((e - 1) alpha T))``, gives ``L (L + 1) sqrt((e - 1) T A ln(A) / alpha)``.
    eta
        The learning rate, which layer l divides by ``L - l``. The default is ``gamma * alpha / A``.
    eta_scale
        Multiplies the rate and leaves the exploration alone, so above 1 it forfeits the bound.

    References
    ----------
    Neu, György and Szepesvári, The online loop-free stochastic shortest-path problem,
    Conference on Learning Theory, 2010.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(om.instances.fork(), om.instances.fork_rewards(1000), "bandit")
    >>> round(om.run(om.BanditOSSP(), problem).bound)
    1310
    """

    batched = True
    settings = ("episodic",)
    color = "sky"

    def __init__(
        self, *, gamma: float | None = None, eta: float | None = None, eta_scale: float = 1.0
    ) -> None:
        self.given_gamma = None if gamma is None else validate.number("gamma", gamma, 0, 1)
        self.rate = Rate(eta, eta_scale, "eta_scale")
        if gamma == 0 and eta is None:
            raise ValueError("gamma is 0, so the default rate gamma * alpha / A is 0 too: give eta")

    def start(self, task: Task) -> None:
        self.mdp, self.alpha, A = task.mdp, task.mdp.alpha, task.n_actions
        if self.alpha == 0:
            raise SettingError(
                f"{self.name} needs alpha > 0, but some policy never visits state "
                f"{self.mdp.least_visits.argmin()}. om.OREPS needs no such condition"
            )
        if self.given_gamma is None:
            self.gamma = min(1.0, sqrt(A * log(A) / ((e - 1) * self.alpha * task.T)))
        else:
            self.gamma = self.given_gamma
        self.eta = self.rate(self.gamma * self.alpha / A)
        steps_left = np.repeat(np.arange(len(task.layers), 0, -1), self.mdp.sizes)
        self.rates = self.eta / steps_left[:, None, None]
        self.G_hat = np.zeros((*task.shape, task.runs))

    def act(self) -> Array:
        weights = softmax(self.rates * self.G_hat, axis=1)
        return (1 - self.gamma) * weights + self.gamma / self.mdp.n_actions

    def update(self, observation: Observation) -> None:
        returns = observation.reward[::-1].cumsum(axis=0)[::-1]  # from each layer to the end
        self.q_hat = importance_weighted(self.mdp, observation, returns)
        self.G_hat = self.G_hat + self.q_hat

    def bound(self, task: Task) -> Bound | None:
        A, L, T = task.n_actions, len(task.layers), task.T
        if task.adaptive or self.eta > self.gamma * self.alpha / A:
            return None
        local = self.gamma * T + tradeoff(log(A), (e - 2) * A * T / self.alpha, self.eta)
        return regret_bound(task, L * (L + 1) / 2 * local, "expected")

    def snapshot(self) -> dict[str, Any]:
        return {"q_hat": self.q_hat}

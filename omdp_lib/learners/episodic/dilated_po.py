"""Policy optimisation with dilated bonuses: a learner in each state, paid for exploring."""

from math import e, log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.occupancy_bounds import BanditBoxes
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.tuning import Rate, regret_bound


class DilatedPO(Learner):
    """Exponential weights in each state, on estimated losses to go less a bonus for exploring.

    It needs neither the transitions nor the rewards off its walk, and solves no convex program.
    If ``eta <= 1 / (4 L^3)``, ``gamma >= 2 eta L`` and the adversary is oblivious, expected
    regret is at most ``L (ln A + delta T) / eta + 3 e gamma L X A T + 2 e L Gamma``, where
    ``Gamma = 32 L X sqrt(A T iota) + 155 L X^3 A iota^2`` and ``iota = ln(10 X^2 A T / delta)``.
    Even with five states, that exceeds ``L T`` for hundreds of millions of episodes.

    Parameters
    ----------
    eta
        The learning rate. The default is ``min(1 / (4 L^3), 1 / sqrt(L X A T))``.
    gamma
        The implicit exploration. The default is ``2 eta L``.
    eta_scale
        Multiplies the rate and leaves the exploration alone, so above 1 it forfeits the bound.
    width
        Multiplies the size of the boxes, which are those of `UOBREPS`.
    bonus
        Multiplies the bonuses, and 0 turns them off. The bound needs `width` and `bonus` at 1.
    delta
        Five times the probability that a box may miss the truth, ``1 / T`` by default.

    References
    ----------
    Luo, Wei and Lee, Policy optimization in adversarial MDPs: improved exploration via dilated
    bonuses, Advances in Neural Information Processing Systems 34, 2021.

    Examples
    --------
    >>> import omdp_lib as om
    >>> rewards = om.instances.fork_rewards(1000)
    >>> problem = om.Episodic(om.instances.fork(), rewards, "bandit", "unknown")
    >>> om.run(om.DilatedPO(), problem).bound_kind
    'expected'
    """

    batched = True
    settings = ("episodic",)
    color = "orange"

    def __init__(
        self,
        *,
        eta: float | None = None,
        gamma: float | None = None,
        eta_scale: float = 1.0,
        width: float = 1.0,
        bonus: float = 1.0,
        delta: float | None = None,
    ) -> None:
        self.rate = Rate(eta, eta_scale, "eta_scale")
        self.given_gamma = None if gamma is None else validate.number("gamma", gamma, 1e-100, 1e100)
        self.bonus = validate.number("bonus", bonus, 0, 1e100)
        self.confidence = Confidence(delta, width)

    def start(self, task: Task) -> None:
        self.boxes = BanditBoxes(task, self.confidence)
        self.layers, self.runs = task.layers, np.arange(task.runs)
        X, A, L = task.n_states, task.n_actions, len(task.layers)
        self.eta = self.rate(min(1 / (4 * L**3), 1 / sqrt(L * X * A * task.T)))
        self.gamma = self.given_gamma or 2 * (self.eta / self.rate.scale) * L
        self.totals = np.zeros((X, A, task.runs))

    def act(self) -> Array:
        return softmax(self.eta * self.totals, axis=1)

    def update(self, observation: Observation) -> None:
        L, gamma, self.policy = len(self.layers), self.gamma, observation.policy
        lower, upper = self.boxes.lower_and_upper(self.policy)
        walk = observation.state, observation.action, self.runs
        to_go = (1 - observation.reward)[::-1].cumsum(axis=0)[::-1]
        self.q_hat = np.zeros_like(upper)
        self.q_hat[walk] = to_go / (upper[walk] + gamma)
        cost = L * (3 * gamma + upper - lower) / (upper + gamma)
        self.b = self.bonus * (self.policy * cost).sum(1)
        self.B = self.dilated(self.b)
        self.totals = self.totals + self.B - self.q_hat
        self.boxes.add(observation)

    def dilated(self, b: Array) -> Array:
        """Return the most bonus ``b[x, run]`` that each pair can lead to, dilated at each step."""
        L, B = len(self.layers), np.repeat(b[:, None], self.policy.shape[1], axis=1)
        for k in reversed(range(L - 1)):
            here, there = self.layers[k], self.layers[k + 1]
            ahead = (self.policy[there] * B[there]).sum(1)
            B[here] = B[here] + (1 + 1 / L) * self.boxes.best_means(k, ahead)
        return B

    def bound(self, task: Task) -> Bound | None:
        X, A, L, T = task.n_states, task.n_actions, len(task.layers), task.T
        stable = self.eta <= 1 / (4 * L**3) and self.gamma >= 2 * self.eta * L
        if task.adaptive or not (stable and self.confidence.width == self.bonus == 1):
            return None
        bonuses = e * L * (3 * self.gamma * X * A * T + 2 * self.boxes.Gamma)
        penalty = L * (log(A) + self.confidence.delta(task) * T) / self.eta
        return regret_bound(task, penalty + bonuses, "expected")

    def snapshot(self) -> dict[str, Any]:
        """The last episode's estimates ``[x, a, run]``, and its plain and dilated bonuses."""
        return {"q_hat": self.q_hat, "b": self.b, "B": self.B}

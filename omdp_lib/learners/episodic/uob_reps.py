"""UOB-REPS: mirror descent on plausible occupancy measures, with bandit feedback."""

from math import sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.occupancy_bounds import BanditBoxes
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.projection.unknown_transitions import MoveMeasures
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff

LARGEST_STEP = 100.0
"""The most that ``eta / gamma`` may be: one episode lowers a log-weight by up to that much."""


class UOBREPS(Learner):
    """O-REPS over all plausible models, dividing each loss by an upper occupancy bound.

    It needs neither the transitions nor the rewards off its walk. With
    ``iota = ln(10 X^2 A T / delta)``, and with probability ``1 - delta``, realised regret against
    any adversary is at most ``69 L X sqrt(A T iota) + 311 L X^3 A iota^2`` at the default
    tuning. Even with five states, that exceeds ``L T`` for tens of millions of episodes.

    The boxes are those of Bernstein's inequality, as for `FPOP`, where the paper has empirical
    Bernstein intervals. The constants and the logarithm in the rate are this book's.

    Parameters
    ----------
    eta
        The learning rate. The default is ``sqrt(L iota / (X A T))``.
    gamma
        The implicit exploration, at least ``eta / 100``. The default is the rate.
    scale
        Multiplies both.
    width
        Multiplies the size of the boxes. The bound needs it at 1.
    delta
        The probability that the bound may fail.

    References
    ----------
    Jin, Jin, Luo, Sra and Yu, Learning adversarial Markov decision processes with bandit feedback
    and unknown transition, International Conference on Machine Learning, 2020.

    Examples
    --------
    >>> import omdp_lib as om
    >>> rewards = om.instances.fork_rewards(1000)
    >>> problem = om.Episodic(om.instances.fork(), rewards, "bandit", "unknown")
    >>> results = om.compare({"UOB-REPS": om.UOBREPS(width=0.1), "blind": om.Uniform()}, problem)
    >>> bool(results["UOB-REPS"].final_regret[0] < results["blind"].final_regret[0])
    True
    """

    batched = True
    settings = ("episodic",)
    color = "indigo"

    def __init__(
        self,
        *,
        eta: float | None = None,
        gamma: float | None = None,
        scale: float = 1.0,
        width: float = 1.0,
        delta: float = 0.05,
    ) -> None:
        self.rate = Rate(eta, scale)
        self.given_gamma = None if gamma is None else validate.number("gamma", gamma, 1e-100, 1e100)
        self.confidence = Confidence(delta, width)

    def start(self, task: Task) -> None:
        self.boxes = BanditBoxes(task, self.confidence)
        X, A, L, given = task.n_states, task.n_actions, len(task.layers), self.given_gamma
        self.eta = self.rate(sqrt(L * self.boxes.iota / (X * A * task.T)))
        self.gamma = self.eta if given is None else self.rate.scale * given
        validate.number("eta / gamma", self.eta / self.gamma, 0, LARGEST_STEP)
        self.measures, self.runs = MoveMeasures(task), np.arange(task.runs)
        self.log_omega, self.P = self.measures.uniform()

    def act(self) -> Array:
        return softmax(self.log_omega, axis=1)

    def update(self, observation: Observation) -> None:
        self.policy, walk = observation.policy, (observation.state, observation.action, self.runs)
        self.belief, self.upper = np.exp(self.log_omega), self.denominator()
        self.loss_hat = np.zeros_like(self.upper)
        self.loss_hat[walk] = (1 - observation.reward) / (self.upper[walk] + self.gamma)
        self.boxes.add(observation)
        stepped = self.log_omega - self.eta * self.loss_hat
        self.log_omega, self.P = self.measures.project(stepped, self.P, self.boxes.rows)

    def denominator(self) -> Array:
        """Return what stands in for the unknown occupancy of the policy played: its upper bound."""
        return self.boxes.upper(self.policy)

    def bound(self, task: Task) -> Bound | None:
        if self.confidence.width != 1:
            return None
        X, A, L, T = task.n_states, task.n_actions, len(task.layers), task.T
        iota, gamma = self.boxes.iota, self.gamma
        descent = tradeoff(self.measures.entropy, X * A * (T + iota / (2 * gamma)) / 2, self.eta)
        estimates = tradeoff(L * iota / 2, X * A * T, gamma) + L * sqrt(2 * T * iota)
        return regret_bound(task, descent + estimates + 2 * self.boxes.Gamma, "high probability")

    def snapshot(self) -> dict[str, Any]:
        """The last episode's believed occupancy, upper bound and estimates, each [x, a, run]."""
        return {"belief": self.belief, "upper": self.upper, "loss_hat": self.loss_hat}

"""UC-O-REPS: mirror descent on the occupancy measures of all plausible models."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.balls import l1_radius
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.confidence.rows import Balls
from omdp_lib.learners.confidence.visits import Visits
from omdp_lib.learners.projection.unknown_transitions import PlausibleMeasures
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff

MAX_ETA = 20.0


class UCOREPS(Learner):
    """O-REPS for unknown transitions: each row of the model may lie anywhere in an L1 ball.

    It needs full feedback, and never reads the transitions. With the defaults its expected regret
    is of order ``L X sqrt(A T)``, up to logarithms.

    Parameters
    ----------
    eta
        The learning rate, at most 20. With C the sum over the layers of the logarithm of the
        number of moves (x, a, y), the default is ``sqrt(8 C / (L T))``.
    scale
        Multiplies the rate.
    delta
        The probability that a confidence set may miss the truth, ``1 / T`` by default.
    width
        Multiplies the radii. Below 1 there is no bound.

    References
    ----------
    Rosenberg and Mansour, Online convex optimization in adversarial Markov decision processes,
    International Conference on Machine Learning, 2019.

    Examples
    --------
    >>> import omdp_lib as om
    >>> town, rewards = om.instances.fork(), om.instances.fork_rewards(500)
    >>> problem = om.Episodic(town, rewards, transitions="unknown")
    >>> results = om.compare({"UC-O-REPS": om.UCOREPS(), "Uniform": om.Uniform()}, problem)
    >>> bool(results["UC-O-REPS"].final_regret[0] < results["Uniform"].final_regret[0])
    True
    """

    batched = True
    settings = ("episodic",)
    color = "olive"

    def __init__(
        self,
        *,
        eta: float | None = None,
        scale: float = 1.0,
        delta: float | None = None,
        width: float = 1.0,
    ) -> None:
        self.rate, self.confidence = Rate(eta, scale), Confidence(delta, width)

    def start(self, task: Task) -> None:
        X, A, T, L = task.n_states, task.n_actions, task.T, len(task.layers)
        self.visits, self.measures = Visits(task), PlausibleMeasures(task)
        self.C = sum(log(P[..., 0].size) for P in self.visits.P_hat)
        self.eta = self.rate(sqrt(8 * self.C / (L * T)))
        validate.number("eta, times scale,", self.eta, 0, MAX_ETA)
        self.iota = log(X * A * T) - log(self.confidence.delta(task))
        self.log_omega, self.p = self.measures.uniform()
        self.refresh_sets()

    def act(self) -> Array:
        return softmax(self.log_omega, axis=1)

    def update(self, observation: Observation) -> None:
        tilted = self.log_omega + self.eta * observation.rewards
        if self.visits.add(observation).any():
            self.refresh_sets()
        self.log_omega, self.p = self.measures.project(tilted, self.p, self.balls)

    def refresh_sets(self) -> None:
        """Bring the balls up to date. Those of a run whose epoch goes on do not change."""
        visits = self.visits
        radius = l1_radius(visits.N, visits.n_successors, self.iota, self.confidence.width)
        self.balls = Balls(self.measures.pad(visits.P_hat), radius)

    def bound(self, task: Task) -> Bound | None:
        descent = tradeoff(self.C, len(task.layers) * task.T / 8, self.eta)
        price = self.confidence.price(task, lambda n: sqrt(2 * (n * log(2) + self.iota)))
        return regret_bound(task, descent + price, "expected")

    def snapshot(self) -> dict[str, Any]:
        sets = {"N": self.visits.N, "radius": self.balls.radius, "epoch": self.visits.epoch}
        return sets | {"omega": np.exp(self.log_omega), "P": self.p}

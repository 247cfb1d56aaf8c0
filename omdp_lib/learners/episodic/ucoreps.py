"""UC-O-REPS: mirror descent on the occupancy measures of all plausible models."""

from functools import partial
from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.balls import LatestBalls, l1_radius
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.projection.unknown_transitions import MoveMeasures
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
        self.iota = log(X * A * T) - log(self.confidence.delta(task))
        radius = partial(l1_radius, iota=self.iota, width=self.confidence.width)
        self.measures = MoveMeasures(task)  # first, since it refuses what would not fit
        self.balls = LatestBalls(task, radius)
        self.eta = self.rate(sqrt(8 * self.measures.entropy / (L * T)))
        validate.number("eta, times scale,", self.eta, 0, MAX_ETA)
        self.log_omega, self.P = self.measures.uniform()

    def act(self) -> Array:
        return softmax(self.log_omega, axis=1)

    def update(self, observation: Observation) -> None:
        self.balls.add(observation)
        stepped = self.log_omega + self.eta * observation.rewards
        self.log_omega, self.P = self.measures.project(stepped, self.P, self.balls.rows)

    def bound(self, task: Task) -> Bound | None:
        descent = tradeoff(self.measures.entropy, len(task.layers) * task.T / 8, self.eta)
        U = self.confidence.optimism_error(task, lambda n: sqrt(2 * (n * log(2) + self.iota)))
        return regret_bound(task, descent + U, "expected")

    def snapshot(self) -> dict[str, Any]:
        sets = {"N": self.balls.N, "radius": self.balls.rows.radius, "epoch": self.balls.epoch}
        return sets | {"omega": np.exp(self.log_omega), "P": self.P}

"""Follow the perturbed leader."""

from math import log, sqrt

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.cumulative import CumulativeLearner
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class FPL(CumulativeLearner):
    """Add fresh exponential noise to every total, and follow the leader of the sums.

    Expected regret is at most ``(1 + ln A) / eta + eta * T``, against an adaptive adversary too.

    Parameters
    ----------
    eta
        The rate of the noise, whose mean is ``1 / eta``. The default, ``sqrt((1 + ln A) / T)``,
        gives ``2 sqrt(T (1 + ln A))``.
    scale
        Multiplies the rate.

    References
    ----------
    Kalai and Vempala, Efficient algorithms for online decision problems, Journal of Computer
    and System Sciences 71(3), 2005.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.FPL(), om.Experts(om.instances.alternating(1000)), runs=32)
    >>> bool(result.final_regret.mean() < result.bound)
    True
    """

    color = "green"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        super().start(task)
        self.eta = self.rate(self.rate.given or sqrt((1 + log(task.n_actions)) / task.T))
        self.rng = task.rng

    def law(self, G: Array) -> Array:
        # Drawn with time as the first axis, so that a block gets the noise of its single rounds.
        Z = np.moveaxis(self.rng.exponential(1 / self.eta, (*G.shape[1:], len(G))), -1, 0)
        return leaders(G + Z)

    def bound(self, task: Task) -> Bound | None:
        return regret_bound(task, tradeoff(1 + log(task.n_actions), task.T, self.eta), "expected")

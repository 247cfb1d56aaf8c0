"""Follow the lazy leader: round the totals to a random grid."""

from math import sqrt
from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.learners.switching.base import (
    Committed,
    action_set,
    promise_with_costs,
    running_totals,
)
from omdp_lib.learners.tuning import Rate, tradeoff


class LazyLeader(Committed):
    """Round the totals to a randomly shifted grid, and play the leader of the rounded totals.

    It calls the oracle only when the grid point moves. Against an oblivious adversary it expects
    at most ``eta * d * T`` switches, and regret, their cost c included, of at most
    ``L / (2 eta) + (L + c) * eta * d * T``. For A experts, d is A and L is 1.

    Parameters
    ----------
    eta
        The grid has spacing ``1 / eta``. The default, ``sqrt(L / (2 (L + c) d T))``, gives
        ``sqrt(2 L (L + c) d T)``.
    scale
        Multiplies `eta`.

    References
    ----------
    Kalai and Vempala, Efficient algorithms for online decision problems, Journal of Computer
    and System Sciences 71(3), 2005.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.LazyLeader(), om.Experts(om.instances.alternating(900)), runs=32)
    >>> print(result.final_regret.mean() < result.bound, round(result.bound))
    True 60
    """

    settings = ("experts", "combinatorial")
    color = "orange"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.actions = action_set(task)
        d, L, c = self.actions.d, self.actions.L, task.switching_cost
        self.eta = self.rate(sqrt(L / (L + c) / (2 * d * task.T)))
        self.shift = task.rng.uniform(-0.5, 0.5, (d, 1, task.runs))
        self.G = np.zeros((d, 1))
        self.action = self.actions.maximise(self.shift[:, 0])
        self.switch_bound = None if task.adaptive else self.eta * d * task.T

    def nearest(self, G: Array) -> Array:
        """Return the grid points nearest to ``G[i, t, run]``, in units of the spacing."""
        return np.rint(self.eta * G - self.shift) + self.shift

    def advance(self, rewards: Array) -> Array:
        G = running_totals(self.G, rewards)
        self.G, point = G[:, -1], self.nearest(G)
        moved = (point[:, 1:] != point[:, :-1]).any(0)
        known = np.hstack([self.action, self.actions.maximise(point[:, 1:][:, moved])])
        latest = np.tile(np.arange(moved.shape[1]), (len(moved), 1))
        latest[moved] = np.arange(moved.shape[1], known.shape[1])
        return known.take(np.maximum.accumulate(latest), axis=1)

    def bound(self, task: Task) -> Bound | None:
        d, L, c = self.actions.d, self.actions.L, task.switching_cost
        return promise_with_costs(task, tradeoff(L / 2, (L + c) * d * task.T, self.eta))

    def snapshot(self) -> dict[str, Any]:
        return {"point": self.nearest(self.G[:, None])[:, 0] / self.eta}

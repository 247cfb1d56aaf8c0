"""Follow the lazy leader: round the totals to a random grid."""

from math import sqrt
from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.planning import action_set
from omdp_lib.learners.tuning import Rate, bound_with_switching_costs, tradeoff


class LazyLeader(Learner):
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

    batched = True
    settings = ("experts", "combinatorial")
    color = "orange"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.actions = action_set(task)
        d, L, c = self.actions.d, self.actions.L, task.switching_cost
        self.eta = self.rate(self.rate.given or sqrt(L / (L + c) / (2 * d * task.T)))
        self.G = np.zeros((d, task.runs))
        self.point = self.shift = task.rng.uniform(-0.5, 0.5, self.G.shape)
        self.action = self.actions.maximise(self.point)
        self.switch_bound = None if task.adaptive else self.eta * d * task.T

    def act(self) -> Array:
        return self.action

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards
        point = np.rint(self.eta * self.G - self.shift) + self.shift  # in units of the spacing
        moved = (point != self.point).any(0)
        self.action[:, moved] = self.actions.maximise(point[:, moved])
        self.point = point

    def bound(self, task: Task) -> Bound | None:
        d, L, c = self.actions.d, self.actions.L, task.switching_cost
        return bound_with_switching_costs(task, tradeoff(L / 2, (L + c) * d * task.T, self.eta))

    def snapshot(self) -> dict[str, Any]:
        return {"point": self.point / self.eta}

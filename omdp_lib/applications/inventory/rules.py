"""The ordering rules of inventory theory, as learners."""

from collections.abc import Callable
from itertools import product

import numpy as np

from omdp_lib.applications.dynamics import unrolled_states
from omdp_lib.core.types import Array
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, SettingError, Task
from omdp_lib.learners.baselines import Fixed


def order_up_to(capacity: int, level: int, reorder_at: int) -> Array:
    """Return the policy ``[stock, a]`` that orders up to `level` at `reorder_at` or below."""
    stock = np.arange(capacity + 1)
    return np.eye(capacity + 1)[np.where(stock <= reorder_at, level, 0)]


def all_rules(capacity: int) -> list[Array]:
    """Return every (s, S) policy, and the one that never orders."""
    pairs = [(0, -1), *((S, s) for S in range(capacity + 1) for s in range(S))]
    return [order_up_to(capacity, *pair) for pair in pairs]


def all_policies(capacity: int) -> list[Array]:
    """Return the deterministic policies that differ: levels up to the stock all order nothing."""
    levels = product(*(range(x, capacity + 1) for x in range(capacity + 1)))
    return [np.eye(capacity + 1)[list(each)] for each in levels]


class OrderUpTo(Fixed):
    """An (s, S) rule, laid out for whichever of a shop's problems it is given."""

    settings = ("experts", "episodic", "continuing")
    ignores_trajectory = deterministic = True
    color = "ink"

    def __init__(self, capacity: int, level: int, reorder_at: int) -> None:
        self.capacity, self.level, self.reorder_at = capacity, level, reorder_at

    def start(self, task: Task) -> None:
        self.law = order_up_to(self.capacity, self.level, self.reorder_at)
        if task.setting == "episodic":
            self.law = self.law[unrolled_states(self.capacity + 1, 0, len(task.layers))[1]]
        elif task.setting == "experts":
            if self.reorder_at != self.level - 1:
                raise SettingError("the experts are base-stock rules: leave out reorder_at")
            self.law = self.law[0]
        super().start(task)


class Tracker(Learner):
    """Plan for the last prices before the round, as if they would last.

    `plan` takes the task, and returns the function from those prices to a policy.
    """

    batched = True
    settings = ("episodic", "continuing")
    ignores_trajectory = deterministic = True
    color = "green"

    def __init__(
        self, prices: Array, capacity: int, plan: Callable[[Task], Callable[[Array], Array]]
    ) -> None:
        self.prices, self.capacity, self.plan = prices, capacity, plan

    def start(self, task: Task) -> None:
        self.days = len(task.layers) if task.setting == "episodic" else 1
        if task.T * self.days > len(self.prices) or task.n_actions != self.capacity + 1:
            raise SettingError("a tracker plays only the problems of the model that made it")
        self.policy_for, self.runs = self.plan(task), task.runs
        self.policy = np.eye(task.n_actions)[[0] * task.n_states]

    def act(self) -> Array:
        return self.policy[..., None].repeat(self.runs, axis=-1)

    def update(self, observation: Observation) -> None:
        self.policy = self.policy_for(self.prices[observation.t * self.days - 1])

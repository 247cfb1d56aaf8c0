"""What the full-information learners that seldom switch have in common."""

from collections.abc import Callable

import numpy as np

from omdp_lib.core.sums import accumulate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import regret_bound
from omdp_lib.models.action_sets.base import ActionSet
from omdp_lib.models.action_sets.subsets import Subsets


class Committed(Learner):
    """A learner that draws its own actions, from the rewards alone: write `start` and `advance`.

    Attributes
    ----------
    action
        The coming round's action in each run, as a vector of 0 and 1, ``[a, run]``.
    switch_bound
        After `start`, a bound on the expected number of switches, or None if no theorem applies.
    """

    batched = True
    action: Array
    switch_bound: float | None

    def advance(self, rewards: Array) -> Array:
        """Take in ``rewards[a, t, run]``, and return the action that follows each round."""
        raise NotImplementedError(f"{type(self).__name__} must define advance(rewards)")

    def act(self) -> Array:
        return self.action

    def update(self, observation: Observation) -> None:
        self.action = self.advance(observation.rewards[:, None])[:, 0]

    def act_block(self, rewards: Array) -> Array:
        first, later = self.action, self.advance(rewards)
        self.action = later[:, -1].copy()
        return np.concatenate([first[:, None], later[:, :-1]], axis=1)


def action_set(task: Task) -> ActionSet:
    """Return the task's actions. Experts are the subsets with one element."""
    return task.action_set if task.setting == "combinatorial" else Subsets(task.n_actions, 1)


def running_totals(start: Array, steps: Array) -> Array:
    """Return ``start[a, run]`` and then its sum with each further one of ``steps[a, t, run]``."""
    totals = np.empty((len(start), steps.shape[1] + 1, max(start.shape[1], steps.shape[2])))
    totals[:, 0], totals[:, 1:] = start, steps
    return accumulate(totals, axis=1)


def point_mass(action: IntArray, n_actions: int) -> Array:
    """Return the laws ``[a, ...]`` that are certain of ``action[...]``."""
    return np.equal.outer(np.arange(n_actions), action).astype(float)


def promise_with_costs(
    task: Task, value: float, anytime: Callable[[Array], Array] | None = None
) -> Bound | None:
    """Return a bound that includes the switching costs, unless the adversary is adaptive."""
    if task.adaptive:
        return None
    return regret_bound(task.replace(switching_cost=0), value, "expected", anytime)

"""Regularised value iteration: what `SoftVI` and `TsallisVI` share."""

from contextlib import suppress

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, SettingError, Task
from omdp_lib.learners.estimators.stages import Stages
from omdp_lib.learners.estimators.transition_counts import TransitionCounts
from omdp_lib.learners.tuning import Rate


class RegularisedVI(Learner):
    """Plans on the estimates ``r_hat[s, a, run]``. A subclass writes `estimate` and `choose`."""

    batched = True
    settings = ("episodic", "continuing")
    r_hat: Array

    def __init__(self, *, scale: float = 1.0) -> None:
        self.rate = Rate(None, scale)

    def start(self, task: Task) -> None:
        self.stages, self.t, self.mdp = Stages(task), 0, None
        with suppress(SettingError):
            self.mdp = task.mdp
        self.counts = TransitionCounts(self.stages) if self.mdp is None else None
        self.v = np.zeros(self.stages.shape[::2])
        self.policy = np.full((*task.shape, task.runs), 1 / task.n_actions)

    def act(self) -> Array:
        return self.policy

    def update(self, observation: Observation) -> None:
        self.t += 1
        self.estimate(observation)
        if self.counts is not None:
            self.counts.add(observation)
        if self.stages.episodic:
            self.policy = self.stages.backwards(self.backup)
        else:  # one half step of relative value iteration, from the last round's values
            self.policy, v = self.backup(0, self.v)
            v = (self.v + v) / 2
            self.v = v - v.max(0)

    def backup(self, k: int, v: Array | None) -> tuple[Array, Array]:
        """Return the policy and the values of stage k, from the values of the next."""
        q = self.r_hat[self.stages.rows[k]]
        return self.choose(k, q if v is None else q + self.ahead(k, v))

    def ahead(self, k: int, v: Array) -> Array:
        """Return the mean of v at the next state, or an optimistic estimate of it."""
        if self.counts is not None:
            return optimistic_mean(self.counts, k, v, np.log(self.t + 2) / 4)
        assert self.mdp is not None
        if self.stages.episodic:
            return self.mdp.expect(k + self.stages.lead, v)
        return self.mdp.expect(v)

    def estimate(self, observation: Observation) -> None:
        """Set `r_hat` and the temperatures."""
        raise NotImplementedError

    def choose(self, k: int, q: Array) -> tuple[Array, Array]:
        """Return the policy that maximises its mean of q plus the regulariser, and that maximum."""
        raise NotImplementedError


def optimistic_mean(counts: TransitionCounts, k: int, v: Array, n_0: float) -> Array:
    """Add `n_0` imagined moves to the best state, and then a multiple of the standard error."""
    best = v.max(0)
    n, shortfall = counts.N[counts.stages.rows[k]] + n_0, best - v
    mean = counts.total(k, shortfall) / n
    variance = np.maximum(counts.total(k, shortfall**2) / n - mean**2, 0)
    return best - np.maximum(mean - np.sqrt(n_0 * variance / n) / 2, 0)

"""Rerouting on recent measurements."""

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task


class LinkState(Learner):
    """Play `first`, and after each `every` packets the best policy for those packets."""

    batched = deterministic = True
    settings = ("episodic",)
    color = "red"

    def __init__(self, first: Array, *, every: int) -> None:
        self.first, self.every = first, validate.count("every", every, 1, 10**9)

    def start(self, task: Task) -> None:
        self.mdp, self.seen = task.mdp, 0
        self.policy = np.repeat(self.first[..., None], task.runs, axis=-1)
        self.recent = np.zeros_like(self.policy)

    def act(self) -> Array:
        return self.policy

    def update(self, observation: Observation) -> None:
        self.act_block(observation.rewards[:, :, None])

    def act_block(self, rewards: Array) -> Array:
        # The interval of each round, and of the round after the block, counted from this one.
        window = (self.seen + np.arange(rewards.shape[2] + 1)) // self.every
        starts = np.flatnonzero(np.diff(window[:-1], prepend=-1))
        sums = np.zeros((*self.first.shape, len(starts) + 1, self.policy.shape[-1]))
        sums[:, :, :-1] = np.add.reduceat(rewards, starts, axis=2)
        sums[:, :, 0] += self.recent
        _, q = self.mdp.sweep(sums[:, :, :-1], lambda k, q: q.max(1))
        policies = np.concatenate([self.policy[:, :, None], leaders(q, axis=1)], axis=2)
        self.policy, self.recent = policies[:, :, window[-1]], sums[:, :, window[-1]]
        self.seen = (self.seen + rewards.shape[2]) % self.every
        return policies[:, :, window[:-1]]

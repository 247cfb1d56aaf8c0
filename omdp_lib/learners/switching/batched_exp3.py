"""Exp3 that holds each action for a batch of rounds."""

from math import ceil, e, log
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.assumptions import refuse_delay
from omdp_lib.learners.bandits.exp3 import Exp3
from omdp_lib.learners.tuning import bound_with_switching_costs


class BatchedExp3(Learner):
    """Let `Exp3` choose once in every `batch` rounds, and pay it the batch's mean reward.

    With n batches and an oblivious adversary, expected regret, the cost c of switches included,
    is at most `batch` times Exp3's bound for n rounds, plus ``c * (n - 1)``.

    Parameters
    ----------
    batch
        The number of rounds for which an action is held. The default,
        ``(c**2 T / ((e - 1) A ln A)) ** (1/3)`` rounded up, gives about
        ``3 ((e - 1) c A ln A) ** (1/3) * T ** (2/3)``. With no cost it is 1.
    scale
        Multiplies Exp3's rate and exploration.

    References
    ----------
    Arora, Dekel and Tewari, Online bandit learning against an adaptive adversary: from regret to
    policy regret, ICML 2012.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts(om.instances.coins(1000), "bandit", switching_cost=1)
    >>> bool(om.run(om.BatchedExp3(batch=100), problem, runs=8).switches.max() <= 9)
    True
    """

    batched = True
    settings = ("experts",)
    color = "indigo"

    def __init__(self, *, batch: int | None = None, scale: float = 1.0) -> None:
        self.given = None if batch is None else validate.count("batch", batch)
        self.exp3 = Exp3(scale=scale)

    def start(self, task: Task) -> None:
        refuse_delay(task, self.name, "it holds the action that it has just observed")
        A, T, c = max(task.n_actions, 2), task.T, task.switching_cost
        tuned = ceil(c ** (2 / 3) * (T / ((e - 1) * A * log(A))) ** (1 / 3))
        self.batch = min(T, self.given or max(1, tuned))
        self.batches = task.replace(T=ceil(task.T / self.batch), switching_cost=0)
        self.switch_bound = self.batches.T - 1
        self.exp3.start(self.batches)
        self.p = self.exp3_p = self.exp3.act()
        self.earned = np.zeros(task.runs)

    def act(self) -> Array:
        return self.p

    def update(self, observation: Observation) -> None:
        last = observation.t % self.batch == 0
        earned = self.earned + observation.reward
        # Within a batch Exp3 is paid 0, which leaves it as it is.
        self.exp3.update(observation.replace(reward=last * earned / self.batch, policy=self.exp3_p))
        self.exp3_p, self.earned = self.exp3.act(), np.where(last, 0.0, earned)
        self.p = np.where(last, self.exp3_p, one_hot(observation.action, len(self.p)))

    def bound(self, task: Task) -> Bound | None:
        learning = self.exp3.bound(self.batches)
        if learning is None:
            return None
        costs = task.switching_cost * self.switch_bound
        return bound_with_switching_costs(task, self.batch * learning.value + costs)

    def snapshot(self) -> dict[str, Any]:
        return self.exp3.snapshot()

"""Tsallis-INF on batches that grow, for bandits with switching costs."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.assumptions import refuse_delay
from omdp_lib.learners.bandits.tsallis_inf import tsallis_law
from omdp_lib.learners.tuning import Rate


class TsallisSwitch(Learner):
    """Hold the action of batch n for about ``1.5 c sqrt(n / A)`` rounds, where c is the cost.

    It chooses as `TsallisINF` does, on each batch's total loss, at a rate that is divided by the
    batch's length. It needs no horizon. The paper proves regret of order ``(c A)**(1/3) T**(2/3)``
    for its own constants. The book does not, and no bound is given.

    Parameters
    ----------
    scale
        Multiplies the rate.

    References
    ----------
    Rouyer, Seldin and Cesa-Bianchi, An algorithm for stochastic and adversarial bandits with
    switching costs, ICML 2021.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts(om.instances.coins(2000, gap=0.3), "bandit", switching_cost=1)
    >>> bool(om.run(om.TsallisSwitch(), problem, runs=8).switches[-1].mean() < 50)
    True
    """

    batched = True
    settings = ("experts",)
    color = "olive"

    def __init__(self, *, scale: float = 1.0) -> None:
        self.rate = Rate(None, scale)

    def start(self, task: Task) -> None:
        refuse_delay(task, self.name, "it holds the action that it has just observed")
        self.A, self.c = task.n_actions, task.switching_cost
        self.losses_hat, self.shift = np.zeros((self.A, task.runs)), np.ones(task.runs)
        self.p = self.policy = np.full((self.A, task.runs), 1 / self.A)
        self.n, self.ends = np.array(1), self.length(1)

    def length(self, n: Array | int) -> Array:
        """Return the number of rounds in batch n."""
        return np.maximum(np.ceil(1.5 * self.c * np.sqrt(n / self.A)), 1)

    def act(self) -> Array:
        return self.policy

    def update(self, observation: Observation) -> None:
        played, last = one_hot(observation.action, self.A), observation.t >= self.ends
        loss_hat = played * (1 - observation.reward) / (played * self.p).sum(0)
        self.losses_hat, self.n = self.losses_hat + loss_hat, self.n + last
        eta = self.rate(2.0) / (self.length(self.n) * np.sqrt(self.n))
        p, self.shift = tsallis_law(
            eta / 2 * (self.losses_hat - self.losses_hat.min(0)), self.shift
        )
        self.p, self.policy = np.where(last, p, self.p), np.where(last, p, played)
        self.ends = self.ends + last * self.length(self.n)

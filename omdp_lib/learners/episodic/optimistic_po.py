"""Optimistic policy optimisation: exponential weights in each state, on optimistic values."""

from math import log, sqrt

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.confidence.bonuses import BONUSES, OptimisticModel
from omdp_lib.learners.tuning import Rate


class OptimisticPO(Learner):
    """Evaluate the policy in `UCBVI`'s optimistic model, and multiply it by ``exp(eta * q)``.

    With full feedback it evaluates each episode's own rewards, which may be adversarial. With
    bandit feedback it evaluates their means, which suits random rewards only. The papers prove
    bounds of order ``sqrt(T)`` for bonuses of their own. The book does not, and none is given.

    Parameters
    ----------
    eta
        The learning rate. The default is ``sqrt(2 ln(A) / (L**2 T))``.
    scale
        Multiplies the rate.
    bonus, width
        As for `UCBVI`.

    References
    ----------
    Cai, Yang, Jin and Wang, Provably efficient exploration in policy optimization, ICML 2020, for
    full feedback. Shani, Efroni, Rosenberg and Mannor, Optimistic policy optimization with bandit
    feedback, ICML 2020.

    Examples
    --------
    >>> import omdp_lib as om
    >>> mdp, rewards = om.instances.fork(), om.instances.fork_rewards(500)
    >>> problem = om.Episodic(mdp, rewards, transitions="unknown")
    >>> results = om.compare({"PO": om.OptimisticPO(), "uniform": om.Uniform()}, problem)
    >>> bool(results["PO"].final_regret < results["uniform"].final_regret)
    True
    """

    batched = True
    settings = ("episodic",)
    color = "blue"

    def __init__(
        self,
        *,
        eta: float | None = None,
        scale: float = 1.0,
        bonus: str = "simplified",
        width: float = 1.0,
    ) -> None:
        self.rate, self.bonus = Rate(eta, scale), validate.one_of("bonus", bonus, BONUSES)
        self.width = validate.number("width", width, 0, 1e100)

    def start(self, task: Task) -> None:
        self.model = OptimisticModel(task, self.bonus, self.width)
        self.layers, self.full = task.layers[self.model.stages.lead :], task.feedback == "full"
        L = len(self.layers)
        self.eta = self.rate(self.rate.given or sqrt(2 * log(task.n_actions) / (L**2 * task.T)))
        self.Q = np.zeros((*task.shape, task.runs))

    def act(self) -> Array:
        return softmax(self.eta * self.Q, axis=1)

    def update(self, observation: Observation) -> None:
        r = self.model.stages.table(observation.rewards) if self.full else self.model.r_hat
        v = None
        for k, layer in reversed(list(enumerate(self.layers))):
            q = self.model.action_values(k, v, r)
            v = (observation.policy[layer] * q).sum(1)
            self.Q[layer] = self.Q[layer] + q
        self.model.add(observation)

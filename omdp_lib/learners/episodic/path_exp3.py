"""Exp3 over the paths of a deterministic layered graph, by weight pushing."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, SettingError, Task
from omdp_lib.learners.estimators.importance_weighting import importance_weighted
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class PathExp3(Learner):
    """Exponential weights over all ``A ** L`` paths, at the cost of one backward pass.

    Transitions must be deterministic. A path's estimated loss is the sum of the
    importance-weighted losses of its pairs. Against an oblivious adversary, expected regret is at
    most ``L ln(A) / eta + eta * L * X * A * T / 2``.

    Parameters
    ----------
    eta
        The learning rate. The default, ``sqrt(2 ln(A) / (X A T))``, gives
        ``L sqrt(2 T X A ln A)``.
    scale
        Multiplies the rate.

    References
    ----------
    György, Linder, Lugosi and Ottucsák, The on-line shortest path problem under partial
    monitoring, Journal of Machine Learning Research 8, 2007. This version estimates losses, and
    so needs neither their covering paths nor their bias, but its bound holds only in expectation.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(om.instances.fork(slip=0), om.instances.fork_rewards(1000), "bandit")
    >>> round(om.run(om.PathExp3(), problem).bound)
    353
    """

    batched = True
    settings = ("episodic",)
    color = "indigo"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.mdp, (X, A) = task.mdp, task.shape
        for P, layer in zip(self.mdp.P, task.layers, strict=True):
            successors = np.count_nonzero(P, axis=2)
            if successors.max() > 1:
                x, a = validate.first(successors > 1)
                raise SettingError(
                    f"{self.name} needs deterministic transitions, but action {a} in state "
                    f"{layer.start + x} can lead to {successors[x, a]} states. "
                    "om.OREPS allows random ones"
                )
        self.eta = self.rate(self.rate.given or sqrt(2 * log(A) / (X * A * task.T)))
        self.losses = np.zeros((X, A, task.runs))

    def act(self) -> Array:
        # exp(q[x, a]) is the total weight of all the paths that leave x by a.
        _, q = self.mdp.sweep(-self.eta * self.losses, lambda k, q: np.logaddexp.reduce(q, axis=1))
        return softmax(q, axis=1)

    def update(self, observation: Observation) -> None:
        loss = importance_weighted(self.mdp, observation, 1 - observation.reward)
        self.losses = self.losses + loss

    def bound(self, task: Task) -> Bound | None:
        L, (X, A) = len(task.layers), task.shape
        value = tradeoff(L * log(A), L * X * A * task.T / 2, self.eta)
        return None if task.adaptive else regret_bound(task, value, "expected")

    def snapshot(self) -> dict[str, Any]:
        return {"losses": self.losses}

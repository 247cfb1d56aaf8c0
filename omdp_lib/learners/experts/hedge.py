"""Hedge, also called exponential weights."""

from math import log, sqrt

from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.cumulative import CumulativeLearner
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class Hedge(CumulativeLearner):
    """Play each action with probability proportional to ``exp(eta * total reward)``.

    On every sequence, regret is at most ``ln(A) / eta + eta * T / 8``.

    Parameters
    ----------
    eta
        The learning rate. The default, ``sqrt(8 ln(A) / T)``, gives ``sqrt(T ln(A) / 2)``.
    scale
        Multiplies the rate.

    References
    ----------
    Freund and Schapire, A decision-theoretic generalization of on-line learning and an
    application to boosting, Journal of Computer and System Sciences 55(1), 1997.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.Hedge(eta=1), om.Experts([[1, 1]] * 1000 + [[0, 1]]))
    >>> result.learner.act()[:, 0].round(4)
    array([0.2689, 0.7311])
    """

    color = "blue"
    deterministic = True

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        super().start(task)
        self.eta = self.rate(self.rate.given or sqrt(8 * log(task.n_actions) / task.T))

    def law(self, G: Array) -> Array:
        return softmax(self.eta * G)

    def bound(self, task: Task) -> Bound | None:
        return regret_bound(task, tradeoff(log(task.n_actions), task.T / 8, self.eta), "always")

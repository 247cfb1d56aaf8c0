"""Fixed share: Hedge that never writes an action off, and so tracks a changing best action."""

from math import log, sqrt

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import LARGEST, Rate, regret_bound, tradeoff


class FixedShare(Learner):
    """After each step of Hedge, spread a share of the weight evenly over the actions.

    Against every sequence of actions with at most m switches, regret is at most
    ``code_length(m) / eta + eta * T / 8``. ``result.bound`` is the case m = 0, and
    ``result.learner.switching_bound(m)`` any other. `best_switching` finds the best sequence.

    Parameters
    ----------
    switches
        The number m of switches to tune for. Past ``(T - 1)(1 - 1/A)`` more make no difference.
    share
        The share, in [0, 1]. The default, ``m / (T - 1) * A / (A - 1)``, minimises the bound.
    eta
        The learning rate. The default is ``sqrt(8 code_length(m) / T)``.
    scale
        Multiplies the rate.

    References
    ----------
    Herbster and Warmuth, Tracking the best expert, Machine Learning 32(2), 1998.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts([[1, 0]] * 500 + [[0, 1]] * 500)
    >>> bool(om.run(om.FixedShare(), problem).final_regret[0] < -400)
    True
    """

    batched = True
    settings = ("experts",)
    color = "purple"
    deterministic = True

    def __init__(
        self,
        *,
        switches: int = 1,
        share: float | None = None,
        eta: float | None = None,
        scale: float = 1.0,
    ) -> None:
        self.switches = validate.count("switches", switches, 0)
        self.given_share = None if share is None else validate.number("share", share, 0, 1)
        if self.given_share:
            validate.number("share, unless it is 0,", share, 1 / LARGEST, 1)
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.task, self.A = task, task.n_actions
        if self.given_share is None:
            self.share = min(1.0, self.switches * self.A / max((task.T - 1) * (self.A - 1), 1))
        else:
            self.share = self.given_share
        m = self.switches if self.share else 0
        self.eta = self.rate(self.rate.given or sqrt(8 * self.code_length(m) / task.T))
        self.log_weights = np.zeros((self.A, task.runs))

    def act(self) -> Array:
        return softmax(self.log_weights)

    def update(self, observation: Observation) -> None:
        self.log_weights = self.log_weights + self.eta * observation.rewards
        if self.share > 0:
            mixed = (1 - self.share) * softmax(self.log_weights) + self.share / self.A
            self.log_weights = np.log(mixed)

    def code_length(self, switches: int) -> float:
        """Return minus the log of the least prior weight of a sequence with so many switches.

        The prior starts uniformly, and in each round redraws the action with probability `share`.
        """
        T, move = self.task.T, self.share / self.A
        m = min(validate.count("switches", switches, 0), T - 1) if self.A > 1 else 0
        if m > 0 and move == 0:
            return np.inf
        moves = m * log(move) if m else 0
        return max(0.0, log(self.A) - moves - (T - 1 - m) * log(1 - (self.A - 1) * move))

    def switching_bound(self, switches: int) -> float:
        """Return the bound on the regret against sequences with at most so many switches.

        It is about rewards alone, and leaves out any ``switching_cost`` of the problem.
        """
        return tradeoff(self.code_length(switches), self.task.T / 8, self.eta)

    def bound(self, task: Task) -> Bound | None:
        return regret_bound(task, self.switching_bound(0), "always")

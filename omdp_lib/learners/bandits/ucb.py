"""Upper confidence bounds: play the arm that could plausibly be the best."""

from math import log
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders, one_hot
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import LARGEST, regret_bound

UNTRIED = 1e200
"""The index of an arm that has not been played: above all others, yet finite."""


class UCB(Learner):
    """In round t, play the arm with the largest ``mean + sqrt(2 ln(t) / N)``. This is UCB1.

    N counts the arm's pulls, and `mean` is their average reward. Untried arms come first, and
    tied arms share evenly. If the adversary is declared `stochastic`, the expected regret after
    any t rounds is at most ``sqrt(A t (8 ln(t) + 2)) + sqrt(t ln(A) / 2)``. The second term is
    the luck of the best arm in hindsight. Against other rewards there is no bound.

    Parameters
    ----------
    width
        Multiplies the bonus, and its square multiplies the 8. Below 1 there is no bound, and
        0 gives the greedy rule.

    References
    ----------
    Auer, Cesa-Bianchi and Fischer, Finite-time analysis of the multiarmed bandit problem,
    Machine Learning 47, 2002.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts(om.instances.coins(2000, 4, gap=0.3), feedback="bandit")
    >>> result = om.run(om.UCB(), problem, runs=16)
    >>> bool(result.final_regret.mean() < 120 < result.bound)
    True
    """

    batched = True
    settings = ("experts",)
    color = "green"

    def __init__(self, *, width: float = 1.0) -> None:
        self.width = validate.number("width", width, 0, LARGEST)

    def start(self, task: Task) -> None:
        self.N = np.zeros((task.n_actions, task.runs))
        self.totals = np.zeros_like(self.N)
        self.index = np.full_like(self.N, UNTRIED)

    def act(self) -> Array:
        return leaders(self.index)

    def update(self, observation: Observation) -> None:
        played = one_hot(observation.action, len(self.N))
        self.N = self.N + played
        self.totals = self.totals + played * observation.reward
        n = np.maximum(self.N, 1)
        bonus = self.width * np.sqrt(2 * np.log(observation.t + 1) / n)
        self.index = np.where(self.N > 0, self.totals / n + bonus, UNTRIED)

    def bound(self, task: Task) -> Bound | None:
        if not task.stochastic or self.width < 1:
            return None
        A, c = task.n_actions, 8 * self.width**2

        def after(t: Any) -> Any:
            return np.sqrt(A * t * (c * np.log(t) + 2)) + np.sqrt(t * log(A) / 2)

        return regret_bound(task, after(float(task.T)), "expected", after)

    def snapshot(self) -> dict[str, Any]:
        return {"N": self.N, "mean": self.totals / np.maximum(self.N, 1), "index": self.index}

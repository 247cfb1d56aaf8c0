"""UCBVI: backward induction on the empirical model, with a bonus for rarely tried pairs."""

from math import e, log, sqrt

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.bonuses import BONUSES, OptimisticModel, confidence_level, widest
from omdp_lib.learners.tuning import regret_bound


class UCBVI(Learner):
    """Before each episode, play greedily on ``q = min(L - l, r_hat + P_hat v + bonus)``.

    It is for random rewards whose distribution does not change, and sees only its own walk. In a
    `FiniteHorizon` problem all steps share their counts.

    Parameters
    ----------
    bonus
        ``"simplified"`` is ``1 / sqrt(N) + (L - l) / N``, which experiments usually use, and has
        no bound. ``"hoeffding"`` is ``(L - l) * sqrt(iota / (2 N))``. It needs the horizon, and on
        an `Episodic` problem with i.i.d. rewards its regret is of order ``L sqrt(X A L T iota)``.
    width
        Multiplies the bonus. The bound is for 1 only.

    References
    ----------
    Azar, Osband and Munos, Minimax regret bounds for reinforcement learning, ICML 2017. The
    constants are the book's. The simplified bonus is the default of the rlberry library.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(*om.instances.combination_lock(1000), "bandit", "unknown")
    >>> bool(om.run(om.UCBVI(), problem).final_regret < 300)
    True
    """

    batched = True
    settings = ("episodic",)
    color = "green"

    def __init__(self, *, bonus: str = "simplified", width: float = 1.0) -> None:
        self.bonus = validate.one_of("bonus", bonus, BONUSES)
        self.width = validate.number("width", width, 0, 1e100)

    def start(self, task: Task) -> None:
        self.model = OptimisticModel(task, self.bonus, self.width)

    def act(self) -> Array:
        return self.model.stages.backwards(self.backup)

    def backup(self, k: int, v: Array | None) -> tuple[Array, Array]:
        """Return the greedy policy and the optimistic values of layer k."""
        q = self.model.action_values(k, v, self.model.r_hat)
        return leaders(q, axis=1), np.max(q, axis=1)

    def update(self, observation: Observation) -> None:
        self.model.add(observation)

    def bound(self, task: Task) -> Bound | None:
        proved = self.bonus == "hoeffding" and self.width == 1 and task.original is None
        if not (proved and task.stochastic):
            return None
        X, A, L, T = task.n_states, task.n_actions, len(task.layers), task.T
        iota = confidence_level(task)
        lower_order = X * A * L * (1 + widest(task) * L * iota * (1 + log(T)))
        pseudo = e * (2 * L * sqrt(2 * X * A * L * T * iota) + lower_order) + L
        return regret_bound(task, pseudo + L * sqrt(X * T * log(A) / 2), "expected")

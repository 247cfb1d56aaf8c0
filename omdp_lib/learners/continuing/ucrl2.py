"""UCRL2: follow the best policy of the best MDP that the data have not ruled out."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.balls import l1_radius
from omdp_lib.learners.confidence.extended_value_iteration import extended_value_iteration
from omdp_lib.learners.confidence.visits import Visits, most_epochs
from omdp_lib.learners.tuning import regret_bound


class UCRL2(Learner):
    """Optimism for an MDP with unknown transitions and i.i.d. rewards, from bandit feedback.

    Whenever the visits of some pair have doubled, it plans anew: rewards are raised by a bonus,
    and each row of P may be anywhere in an L1 ball around its estimate.

    Its regret is of order ``D X sqrt(A T)``, where D is the diameter. Play never reads the MDP,
    but the bound needs D. So `bound` is None unless it is shown the MDP, the adversary is
    declared `stochastic`, and the radii are the book's at a `width` of at least 1.
    ``result.learner.guarantee(D)`` evaluates the theorem for any D.

    Parameters
    ----------
    delta
        The probability that the bound may fail.
    width
        Multiplies bonuses and radii. Values well below 1 often learn sooner, with no guarantee.
    radii
        With ``iota = ln(5 X A T / delta)``, ``"book"`` has the bonus ``sqrt(iota / (2 N))`` and
        the radius ``sqrt(2 (X ln 2 + iota) / N)``. ``"paper"`` has the wider originals, which
        at step t are ``sqrt(7 ln(2XAt / delta) / (2 N))`` and ``sqrt(14 X ln(2At / delta) / N)``.

    References
    ----------
    Jaksch, Ortner and Auer, Near-optimal regret bounds for reinforcement learning,
    Journal of Machine Learning Research 11, 2010.

    Examples
    --------
    >>> import omdp_lib as om
    >>> river, rewards = om.instances.river_swim(3), om.instances.river_swim_rewards(3000, 3)
    >>> problem = om.Continuing(river, rewards, feedback="bandit", transitions="unknown")
    >>> om.run(om.UCRL2(), problem).learner.policy[..., 0].argmax(1).tolist()
    [1, 1, 1]
    """

    batched = True
    settings = ("continuing",)
    color = "green"

    def __init__(self, *, delta: float = 0.05, width: float = 1.0, radii: str = "book") -> None:
        self.delta = validate.positive_probability("delta", delta)
        self.width = validate.number("width", width, 1e-6, 1e6)
        self.radii = validate.one_of("radii", radii, ("book", "paper"))

    def start(self, task: Task) -> None:
        self.X, self.A, self.T = X, A, T = task.n_states, task.n_actions, task.T
        self.iota = log(5 * X * A * T) - log(self.delta)
        self.visits, self.runs = Visits(task), np.arange(task.runs)
        self.totals, self.policy, self.radius = (np.zeros((X, A, task.runs)) for _ in range(3))
        self.u, self.gain = np.zeros((X, task.runs)), np.zeros(task.runs)
        self.plan(self.runs, t=1)

    def act(self) -> Array:
        return self.policy

    def update(self, observation: Observation) -> None:
        x, a = observation.state, observation.action
        np.add.at(self.totals, (x, a, self.runs), observation.reward)
        new_epoch = self.visits.add(observation)
        if new_epoch.any():
            self.plan(self.runs[new_epoch], observation.t + 1)

    def plan(self, runs: IntArray, t: int) -> None:
        """Choose the policy of the epoch that these runs start at step t."""
        N, P_hat = self.visits.N[..., runs], self.visits.P_hat[..., runs]
        r_hat = self.totals[..., runs] / np.maximum(N, 1)
        bonus, radius = self.widths(N, t)
        r = np.where(N > 0, np.minimum(r_hat + bonus, 1), 1)
        theta = 1 / sqrt(self.T)
        policy, u, gain = extended_value_iteration(r, P_hat, radius, self.u[:, runs], theta)
        self.policy[..., runs], self.radius[..., runs] = policy, radius
        self.u[:, runs], self.gain[runs] = u, gain

    def widths(self, N: Array, t: int) -> tuple[Array, Array]:
        """Return the bonuses and the radii at step t, for pairs with N visits."""
        X, A, n = self.X, self.A, np.maximum(N, 1)
        if self.radii == "book":
            bonus = np.sqrt(self.iota / (2 * n))
            return self.width * bonus, l1_radius(N, X, self.iota, self.width)
        iota = log(2 * A * t) - log(self.delta)
        bonus, radius = np.sqrt(3.5 * (iota + log(X)) / n), np.sqrt(14 * X * iota / n)
        return self.width * bonus, np.where(N > 0, self.width * radius, 2)

    def guarantee(self, diameter: float) -> float | None:
        """Return the started learner's bound for i.i.d. rewards in an MDP of this diameter.

        With probability ``1 - delta`` it bounds the realised regret against all stationary
        policies. It is None if the theorem does not cover the parameters or the diameter is inf.
        """
        if self.width < 1 or self.radii != "book" or diameter == np.inf:
            return None
        X, A, T, iota = self.X, self.A, self.T, self.iota
        span = (1 + 1 / sqrt(T)) * validate.number("diameter", diameter, 0)
        widths = self.width * (sqrt(2 * iota) + span * sqrt(2 * (X * log(2) + iota)))
        learning = (1 + sqrt(2)) * widths * sqrt(X * A * T)
        noise = (span + 1) * sqrt(T * iota / 2)
        against_gain = learning + noise + span * most_epochs(X * A, T) + sqrt(T)
        return against_gain + span + sqrt(1.5 * X * A * T * iota) + 1

    def bound(self, task: Task) -> Bound | None:
        if not task.stochastic or "mdp" not in vars(task) or self.guarantee(0) is None:
            return None
        value = self.guarantee(task.mdp.diameter)
        return None if value is None else regret_bound(task, value, "high probability")

    def snapshot(self) -> dict[str, Any]:
        visits = self.visits
        sets = {"N": visits.N, "P_hat": visits.P_hat, "radius": self.radius}
        return sets | {"u": self.u, "gain": self.gain, "epoch": visits.epoch}

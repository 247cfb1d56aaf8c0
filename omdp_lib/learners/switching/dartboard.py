"""The shrinking dartboard: Hedge's distributions, with few switches.

`dartboard_step` is the rule. The lossy coder shares its `keep_probability`.
"""

from collections.abc import Callable
from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.loops import possibly
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import one_hot, softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.tuning import Rate, bound_with_switching_costs, tradeoff


def keep_probability(loss: Any, G: Any, eta: Any, next_eta: Any) -> Array:
    """Return the probability of keeping an action after round t. The arguments broadcast.

    Parameters
    ----------
    loss
        The action's loss in round t, in [0, 1].
    G
        Its total reward before round t. At a constant rate it plays no part.
    eta, next_eta
        The rates of rounds t and t + 1, with ``next_eta <= eta``.

    Examples
    --------
    >>> keep_probability(np.array([0.0, 1.0]), 0.0, np.log(2), np.log(2))
    array([1. , 0.5])
    """
    return np.exp(-next_eta * loss - (eta - next_eta) * G)


def dartboard_step(
    action: Any, loss: Any, G: Any, eta: Any, next_eta: Any, u: Any, hedge: Callable[[Any], Any]
) -> Any:
    """Return the next round's action, given a uniform `u` and the arguments of `keep_probability`.

    ``hedge(rate)`` draws from Hedge on the totals after this round. It is called only if needed.
    """
    keep = u < keep_probability(loss, G, eta, next_eta)
    return np.where(keep, action, hedge(next_eta)) if possibly(~keep) else action


class ShrinkingDartboard(Learner):
    """Keep the action with probability ``exp(-eta * loss)``, and otherwise redraw from Hedge.

    In every round the action has Hedge's distribution. Against an oblivious adversary the learner
    expects at most ``eta * T`` switches, and regret, their cost c included, of at most
    ``ln(A) / eta + (c + 1/8) * eta * T``.

    Parameters
    ----------
    eta
        The learning rate. The default, ``sqrt(ln(A) / ((c + 1/8) T))``, gives
        ``2 sqrt((c + 1/8) T ln A)``.
    scale
        Multiplies the rate.
    falling
        Use the rate ``eta / sqrt(t)`` in round t. Its default needs no horizon, and gives
        ``sqrt(2)`` times that bound at all times.

    References
    ----------
    Geulen, Vöcking and Winkler, Regret minimization for online buffering problems using the
    weighted majority algorithm, COLT 2010. For the falling rate, György and Neu, Near-optimal
    rates for limited-delay universal lossy source coding, IEEE Transactions on Information
    Theory 60(5), 2014.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Experts(om.instances.alternating(1000), switching_cost=1)
    >>> result = om.run(om.ShrinkingDartboard(), problem, runs=32)
    >>> print(result.switches[-1].mean() < 25, result.final_regret.mean() < result.bound)
    True True
    """

    batched = True
    settings = ("experts",)
    color = "purple"

    def __init__(
        self, *, eta: float | None = None, scale: float = 1.0, falling: bool = False
    ) -> None:
        self.rate, self.falling = Rate(eta, scale), validate.flag("falling", falling)

    def start(self, task: Task) -> None:
        A, price = task.n_actions, task.switching_cost + 1 / 8
        eta = self.rate.given or sqrt(log(A) / price / (2 if self.falling else task.T))
        self.eta = self.rate(eta)
        self.rng, self.G, self.runs = task.rng, np.zeros((A, task.runs)), np.arange(task.runs)
        self.action: IntArray = self.rng.integers(A, size=task.runs)
        self.t, self.switch_bound = 0, None
        if not task.adaptive:
            self.switch_bound = self.eta * (2 * sqrt(task.T) if self.falling else task.T)

    def rates(self, t: Any) -> tuple[Any, Any]:
        """Return the rates of rounds t and t + 1."""
        if self.falling:
            return self.eta / np.sqrt(t), self.eta / np.sqrt(t + 1)
        return self.eta, self.eta

    def act(self) -> Array:
        return one_hot(self.action, len(self.G))

    def update(self, observation: Observation) -> None:
        played = self.action, self.runs
        loss, G = 1 - observation.rewards[played], self.G[played]
        self.t, self.G = self.t + 1, self.G + observation.rewards
        u, w = self.rng.random((len(self.runs), 2)).T

        def hedge(rate: float) -> Any:
            return draw(softmax(rate * self.G), w)

        eta, next_eta = self.rates(self.t)
        self.action = dartboard_step(self.action, loss, G, eta, next_eta, u, hedge)

    def bound(self, task: Task) -> Bound | None:
        penalty, price = log(task.n_actions), task.switching_cost + 1 / 8
        if not self.falling:
            return bound_with_switching_costs(task, tradeoff(penalty, price * task.T, self.eta))
        K = tradeoff(penalty, 2 * price, self.eta)
        return bound_with_switching_costs(task, K * sqrt(task.T), lambda t: K * np.sqrt(t))

    def snapshot(self) -> dict[str, Any]:
        return {"G": self.G}

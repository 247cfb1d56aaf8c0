"""The shrinking dartboard: Hedge's laws, with few switches."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.learners.switching.base import (
    Committed,
    point_mass,
    promise_with_costs,
    running_totals,
)
from omdp_lib.learners.switching.keep import keep_probability
from omdp_lib.learners.tuning import Rate, tradeoff


class ShrinkingDartboard(Committed):
    """Keep the action with probability ``exp(-eta * loss)``, and otherwise redraw from Hedge.

    In every round the action has Hedge's law. Against an oblivious adversary the learner expects
    at most ``eta * T`` switches, and regret, their cost c included, of at most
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

    settings = ("experts",)
    color = "purple"

    def __init__(
        self, *, eta: float | None = None, scale: float = 1.0, falling: bool = False
    ) -> None:
        if not isinstance(falling, bool):
            raise ValueError(f"falling is {falling!r}, but it must be True or False")
        self.rate, self.falling = Rate(eta, scale), falling

    def start(self, task: Task) -> None:
        A, T, c = task.n_actions, task.T, task.switching_cost
        self.eta = self.rate(sqrt(log(A) / (c + 1 / 8) / (2 if self.falling else T)))
        self.rng, self.t, self.G = task.rng, 0, np.zeros((A, 1))
        self.action = point_mass(self.rng.integers(A, size=task.runs), A)
        rates = self.eta * (2 * sqrt(T) if self.falling else T)
        self.switch_bound = None if task.adaptive else rates

    def advance(self, rewards: Array) -> Array:
        (A, runs), rounds = self.action.shape, rewards.shape[1]
        G = running_totals(self.G, rewards)
        eta = self.eta / np.arange(self.t + 1, self.t + rounds + 2) ** (self.falling / 2)
        self.G, self.t = G[:, -1], self.t + rounds
        test, throw = np.moveaxis(self.rng.random((rounds, runs, 2)), -1, 0)

        # Most tests are passed whatever the action. Only the others need a closer look.
        least = keep_probability(1, G[:, :-1].max(0), eta[:-1, None], eta[1:, None])
        t, run = np.nonzero(test >= least)
        r, G = rewards[:, t, run % rewards.shape[2]], G[:, t, run % G.shape[2]]
        kept = test[t, run] < keep_probability(1 - r, G, eta[t], eta[t + 1])
        redrawn = draw(softmax(eta[t + 1] * (G + r)), throw[t, run]).tolist()

        first = self.action.argmax(0)
        current, jumps = first.tolist(), np.zeros((rounds, runs), np.intp)
        for k, j in enumerate(run.tolist()):
            if not kept[current[j], k]:
                jumps[t[k], j], current[j] = redrawn[k] - current[j], redrawn[k]
        return point_mass(first + jumps.cumsum(0), A)

    def bound(self, task: Task) -> Bound | None:
        penalty, price = log(task.n_actions), task.switching_cost + 1 / 8
        if not self.falling:
            return promise_with_costs(task, tradeoff(penalty, price * task.T, self.eta))
        factor = tradeoff(penalty, 2 * price, self.eta)
        return promise_with_costs(task, factor * sqrt(task.T), lambda t: factor * np.sqrt(t))

    def snapshot(self) -> dict[str, Any]:
        return {"G": np.broadcast_to(self.G, self.action.shape)}

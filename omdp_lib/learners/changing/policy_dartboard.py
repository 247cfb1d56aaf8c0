"""Exponential weights over a class of policies, with rare switches."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.game.settings.dynamics import CounterfactualRuns
from omdp_lib.learners.switching.dartboard import ShrinkingDartboard
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class PolicyDartboard(Learner):
    """Run the shrinking dartboard on what each policy would have earned if played from the start.

    With N policies, an oblivious adversary and ``kappa < 1``, the expected regret is at most
    ``ln(N) / eta + (1/8 + H) * eta * T``, where ``H = 1 / (1 - kappa) <= 1 + tau``.

    Parameters
    ----------
    eta
        The learning rate. The default, ``sqrt(ln(N) / T)``, needs no knowledge of the mixing time
        and gives at most ``(17/8 + tau) sqrt(T ln N)``.
    scale
        Multiplies the rate.
    redraw
        Draw a fresh policy from the same weights in every round. Regret can then be linear.

    References
    ----------
    Abbasi-Yadkori, Bartlett, Kanade, Seldin and Szepesvári, Online learning in Markov decision
    processes with adversarially chosen transition probability distributions, NIPS 2013.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.PolicyDartboard(), om.instances.two_shores(1000), runs=32)
    >>> print(result.final_regret.mean() < 10, round(result.bound, 3))
    True 55.946
    """

    batched = True
    settings = ("changing",)
    color = "purple"

    def __init__(
        self, *, eta: float | None = None, scale: float = 1.0, redraw: bool = False
    ) -> None:
        self.rate, self.redraw = Rate(eta, scale), validate.flag("redraw", redraw)
        if redraw:
            self.name, self.color = "Redraw every step", "blue"

    def start(self, task: Task) -> None:
        self.policies, N = task.policies, task.policies.shape[-1]
        self.counterfactual = CounterfactualRuns(task.policies, task.start)
        self.board = _Redrawing() if self.redraw else ShrinkingDartboard()
        self.board.start(task.replace(n_actions=N))
        self.eta = self.board.eta = self.rate(sqrt(log(N) / task.T))

    def act(self) -> Array:
        return self.policies[:, :, self.board.action]

    def update(self, observation: Observation) -> None:
        omega = self.counterfactual.step(observation.transitions)
        r_bar = np.tensordot(omega, observation.rewards, 2)
        self.board.update(observation.replace(rewards=r_bar))

    def bound(self, task: Task) -> Bound | None:
        if self.redraw or task.adaptive or task.kappa == 1:
            return None
        H = 1 / (1 - task.kappa)
        value = tradeoff(log(task.policies.shape[-1]), (1 / 8 + H) * task.T, self.eta)
        return regret_bound(task, value, "expected")

    def snapshot(self) -> dict[str, Any]:
        return {"G": self.board.G, "chosen": self.board.action}


class _Redrawing(ShrinkingDartboard):
    """A board that keeps nothing: every round's action is a fresh draw from Hedge."""

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards
        self.action = draw(softmax(self.eta * self.G), self.rng.random(len(self.runs)))

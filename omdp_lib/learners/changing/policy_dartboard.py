"""Exponential weights over a class of policies, with rare switches."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.game.settings.dynamics import Shadows
from omdp_lib.learners.switching.base import running_totals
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
    reads_transitions = True
    color = "purple"

    def __init__(
        self, *, eta: float | None = None, scale: float = 1.0, redraw: bool = False
    ) -> None:
        if not isinstance(redraw, bool):
            raise ValueError(f"redraw is {redraw!r}, but it must be True or False")
        self.rate, self.redraw = Rate(eta, scale), redraw
        if redraw:
            self.name, self.color = "Redraw every step", "blue"

    def start(self, task: Task) -> None:
        self.policies, N = task.policies, task.policies.shape[-1]
        self.shadows = Shadows(task.policies, task.start)
        self.board = ShrinkingDartboard()
        self.board.start(task.replace(n_actions=N))
        self.eta = self.board.eta = self.rate(sqrt(log(N) / task.T))
        self.rng, self.G = task.rng, np.zeros((N, 1))
        self.chosen = self.board.action.argmax(0)

    def choose(self, rewards: Array, transitions: Array) -> IntArray:
        """Take in a block of rounds, and return the policy ``[t, run]`` that follows each."""
        r_bar = self.shadows.advance(rewards, transitions)
        G = running_totals(self.G, r_bar)[:, 1:]
        self.G = G[:, -1]
        if self.redraw:
            u = self.rng.random((len(transitions), len(self.chosen)))
            return draw(softmax(self.eta * G), u)
        darts = self.board.advance(r_bar)
        self.board.action = darts[:, -1]
        return darts.argmax(0)

    def act(self) -> Array:
        return self.policies[:, :, self.chosen]

    def update(self, observation: Observation) -> None:
        self.chosen = self.choose(observation.rewards[:, :, None], observation.transitions[None])[0]

    def act_block(self, rewards: Array, transitions: Array) -> Array:
        chosen = np.vstack([self.chosen, self.choose(rewards, transitions)])
        self.chosen = chosen[-1]
        return self.policies.take(chosen[:-1], axis=2)

    def bound(self, task: Task) -> Bound | None:
        if self.redraw or task.adaptive or task.kappa == 1:
            return None
        H = 1 / (1 - task.kappa)
        value = tradeoff(log(len(self.G)), (1 / 8 + H) * task.T, self.eta)
        return regret_bound(task, value, "expected")

    def snapshot(self) -> dict[str, Any]:
        G = np.broadcast_to(self.G, (len(self.G), len(self.chosen)))
        return {"G": G, "chosen": self.chosen}

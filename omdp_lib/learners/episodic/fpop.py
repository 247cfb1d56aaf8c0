"""FPOP: follow the perturbed optimistic policy."""

from functools import partial
from math import e, log, log2, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.balls import LatestBalls, fpop_radius
from omdp_lib.learners.confidence.boxes import BernsteinBoxes
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.confidence.visits import most_epochs
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff


class FPOP(Learner):
    """Add noise to the total rewards, and play the best policy of the best plausible model.

    It needs full feedback, and never reads the transitions. With the defaults its expected regret
    is of order ``L X sqrt(A T)``, up to logarithms.

    Parameters
    ----------
    eta
        The rate of the exponential noise, whose mean is ``1 / eta``. With C the sum over the
        layers of ``1 + ln(states in the layer * A)``, the default is ``sqrt(C / (X A L T))``.
    scale
        Multiplies the rate.
    delta
        The probability that a confidence set may miss the truth, ``1 / T`` by default.
    width
        Multiplies the size of the confidence sets. Below 1 there is no bound.
    variant
        ``"book"`` keeps nested boxes and draws new noise in every episode. ``"lazy"`` draws it
        once an epoch, and has a weaker bound, against an oblivious adversary only. ``"paper"``
        has the published radii, default rate and planning step: noise once an epoch, and the
        latest L1 balls. The paper's proof is for their intersection, so this has no bound.

    References
    ----------
    Neu, György and Szepesvári, The adversarial stochastic shortest path problem with unknown
    transition probabilities, Artificial Intelligence and Statistics, 2012.

    Examples
    --------
    >>> import omdp_lib as om
    >>> town, rewards = om.instances.fork(), om.instances.fork_rewards(2000)
    >>> problem = om.Episodic(town, rewards, transitions="unknown")
    >>> results = om.compare({"FPOP": om.FPOP(), "Uniform": om.Uniform()}, problem, runs=4)
    >>> bool(results["FPOP"].final_regret.max() < results["Uniform"].final_regret.min())
    True
    """

    batched = True
    settings = ("episodic",)
    color = "green"

    def __init__(
        self,
        *,
        eta: float | None = None,
        scale: float = 1.0,
        delta: float | None = None,
        width: float = 1.0,
        variant: str = "book",
    ) -> None:
        self.rate, self.confidence = Rate(eta, scale), Confidence(delta, width)
        self.variant = validate.one_of("variant", variant, ("book", "lazy", "paper"))

    def start(self, task: Task) -> None:
        X, A, T, L = task.n_states, task.n_actions, task.T, len(task.layers)
        delta, width = self.confidence.delta(task), self.confidence.width
        self.C = sum(1 + log((layer.stop - layer.start) * A) for layer in task.layers)
        self.sets: LatestBalls | BernsteinBoxes
        if self.variant == "paper":
            pairs = (X + 1) * A  # the paper counts the terminal state
            doublings = max(log2(8 * T / pairs), 1)
            self.eta = self.rate(sqrt(doublings * (log(pairs / L) + 1) / ((e - 1) * T)))
            self.iota = log(pairs * T) - log(delta)
            self.sets = LatestBalls(task, partial(fpop_radius, iota=width**2 * self.iota))
        else:
            self.eta = self.rate(sqrt(self.C / (X * A * L * T)))
            self.iota = log(2 * X * X * A * T) - log(delta)
            self.sets = BernsteinBoxes(task, width**2 * self.iota, nested=True)
        self.fresh_noise = self.variant == "book"
        self.layers, self.rng, self.G = task.layers, task.rng, np.zeros((X, A, task.runs))
        self.Z = self.rng.exponential(1 / self.eta, self.G.shape)

    def act(self) -> Array:
        q = self.G + self.Z
        for k in reversed(range(len(self.layers) - 1)):
            here, there = self.layers[k], self.layers[k + 1]
            q[here] = q[here] + self.sets.best_means(k, q[there].max(1))
        return leaders(q, axis=1)

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards
        new_epoch = self.sets.add(observation)
        Z = self.rng.exponential(1 / self.eta, self.G.shape)
        self.Z = np.where(new_epoch | self.fresh_noise, Z, self.Z)

    def bound(self, task: Task) -> Bound | None:
        if self.variant == "paper" or (task.adaptive and not self.fresh_noise):
            return None
        pairs, steps = task.n_states * task.n_actions, len(self.layers) * task.T
        draws = 1 if self.fresh_noise else most_epochs(pairs, steps)
        leading = draws * tradeoff(self.C, pairs * steps, self.eta)
        U = self.confidence.optimism_error(task, lambda n: 4 / 3 * sqrt(2 * n * self.iota))
        return regret_bound(task, leading + U, "expected")

    def snapshot(self) -> dict[str, Any]:
        """Return the state of play. ``high[x, a, run]`` is the largest plausible probability of
        the next layer's first state."""
        sets = self.sets
        firsts = [np.eye(P.shape[2], 1).repeat(P.shape[3], 1) for P in sets.by_layer(sets.P_hat)]
        high = np.concatenate([sets.best_means(k, v) for k, v in enumerate(firsts)])
        return {"Z": self.Z, "N": sets.N, "epoch": sets.epoch, "high": high}

"""FPOP: follow the perturbed optimistic policy."""

from math import e, log, log2, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.confidence.balls import optimistic_values
from omdp_lib.learners.confidence.bernstein import bernstein_boxes, best_means, narrowed
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.confidence.rows import Boxes
from omdp_lib.learners.confidence.visits import Visits, most_epochs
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
        self.layers, self.rng, self.visits = task.layers, task.rng, Visits(task)
        self.C = sum(1 + log((layer.stop - layer.start) * A) for layer in self.layers)
        if self.variant == "paper":
            pairs = (X + 1) * A  # the paper counts the terminal state
            doublings = max(log2(8 * T / pairs), 1)
            self.eta = self.rate(sqrt(doublings * (log(pairs / L) + 1) / ((e - 1) * T)))
            self.iota = log(pairs * T) - log(self.confidence.delta(task))
        else:
            self.eta = self.rate(sqrt(self.C / (X * A * L * T)))
            self.iota = log(2 * X * X * A * T) - log(self.confidence.delta(task))
        self.G = np.zeros((X, A, task.runs))
        self.Z = self.noise()
        self.boxes = [Boxes(np.zeros(P.shape), np.ones(P.shape)) for P in self.visits.P_hat]
        self.refresh_sets()

    def act(self) -> Array:
        q = self.G + self.Z
        for k in reversed(range(len(self.layers) - 1)):
            v = q[self.layers[k + 1]].max(1)
            q[self.layers[k]] += self.best_ahead(k, v)
        return leaders(q, axis=1)

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards
        ended = self.visits.add(observation)
        if ended.any():
            self.refresh_sets()
        self.Z = self.noise() if self.variant == "book" else np.where(ended, self.noise(), self.Z)

    def noise(self) -> Array:
        """Draw a perturbation ``[x, a, run]``."""
        return self.rng.exponential(1 / self.eta, self.G.shape)

    def best_ahead(self, k: int, v: Array) -> Array:
        """Return, for each pair of layer k, the largest plausible mean of ``v[y, run]``."""
        if self.variant == "paper":
            return optimistic_values(self.visits.P_hat[k], self.radius[self.layers[k]], v)
        return best_means(self.boxes[k], v)

    def refresh_sets(self) -> None:
        """Bring the sets up to date. Those of a run whose epoch goes on do not change."""
        N, iota = self.visits.N, self.confidence.width**2 * self.iota
        if self.variant == "paper":
            radius = np.sqrt(2 * self.visits.n_successors * iota / np.maximum(N, 1))
            self.radius = np.where(N > 0, radius, 2)
            return
        for k, P_hat in enumerate(self.visits.P_hat):
            self.boxes[k] = narrowed(self.boxes[k], bernstein_boxes(P_hat, N[self.layers[k]], iota))

    def bound(self, task: Task) -> Bound | None:
        if self.variant == "paper" or (self.variant == "lazy" and task.adaptive):
            return None
        pairs, steps = task.n_states * task.n_actions, len(self.layers) * task.T
        draws = most_epochs(pairs, steps) if self.variant == "lazy" else 1
        price = self.confidence.price(task, lambda n: 4 / 3 * sqrt(2 * n * self.iota))
        return regret_bound(
            task, draws * tradeoff(self.C, pairs * steps, self.eta) + price, "expected"
        )

    def snapshot(self) -> dict[str, Any]:
        """Return the state of play. ``high[x, a, run]`` is the largest plausible probability of
        the next layer's first state."""
        firsts = [np.eye(P.shape[2], 1).repeat(P.shape[3], 1) for P in self.visits.P_hat]
        high = np.concatenate([self.best_ahead(k, v) for k, v in enumerate(firsts)])
        return {"Z": self.Z, "N": self.visits.N, "epoch": self.visits.epoch, "high": high}

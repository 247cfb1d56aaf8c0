"""A labelling policy designed with KL costs.

The passive chain is randomised Opt-KG, and the only cost is the stakes times the total doubt at
the end. Before that, the desirability at each stage is a mixture of a few products over the items.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.large_scale.crowd.factors import FACTORS, ItemChain
from omdp_lib.large_scale.crowd.policies import OptKG, Policy
from omdp_lib.large_scale.crowd.simulation import blank, play
from omdp_lib.large_scale.crowd.votes import MOST_VOTES, Votes
from omdp_lib.large_scale.kl import Residuals, descend

PASSIVE = OptKG(randomised=True)
WALKERS = 1024


class StageRows:
    """Residual rows ``[t, run]``, of which row t touches only the parameters of t and t + 1."""

    __array_ufunc__ = None  # makes numpy leave ``signs @ rows`` to __rmatmul__

    def __init__(self, now: Array, ahead: Array) -> None:
        self.now, self.ahead = now, ahead

    def __matmul__(self, theta: Array) -> Array:
        stages = theta.reshape(len(self.now), 1, -1)
        residuals = stages @ self.now
        residuals[:-1] -= stages[1:] @ self.ahead[:-1]
        return residuals[:, 0]

    def __rmatmul__(self, signs: Array) -> Array:
        total = self.now @ signs[:, :, None]
        total[1:] -= self.ahead[:-1] @ signs[:-1, :, None]
        return total.ravel()


class DoubtFeatures:
    """The surrogate of a labelling job, for `kl.descend`. Parameters are ``[t, feature]``, flat.

    Each feature is scaled to a passive mean of about 1 at each stage, by a pilot simulation.
    The arguments are those of `learn`.
    """

    def __init__(
        self, items: int, budget: int, stakes: float = 50.0, features: str = "myopic", seed: int = 0
    ) -> None:
        self.items = validate.count("items", items)
        self.budget = validate.count("budget", budget)
        stakes = validate.number("stakes", stakes, 0, 100)
        build = FACTORS[validate.one_of("features", features, FACTORS)]
        memory.require(50 * WALKERS * self.budget, f"a budget of {budget:,}", "lower it")
        cells = ItemChain(min(self.budget, MOST_VOTES))
        factors = build(cells, stakes)
        self.logs, self.growth = np.log(factors), cells.after_a_label(factors) / factors
        rng = np.random.default_rng(validate.count("seed", seed, 0))
        votes = blank(self.items, self.budget, WALKERS)
        logs = np.array([self.log_products(votes) for _ in self._stages(votes, self.budget, rng)])
        top = logs.max(2, keepdims=True)
        self.log_means = top + np.log(np.exp(logs - top).mean(2, keepdims=True))
        self.initial = np.full(self.budget * len(factors), 1 / len(factors))
        self.first = (np.arange(len(self.initial)) < len(factors)).astype(np.float64)

    def log_products(self, votes: Votes) -> Array:
        """Return the logarithms ``[feature, run]`` of the features, before scaling."""
        return self.logs.take(votes.cells, 1).sum(1)

    def look(self, votes: Votes) -> tuple[Array, Array]:
        """Return the features ``[feature, run]``, and their passive mean after one more label."""
        logs, law = self.log_products(votes), PASSIVE.law(votes)
        growth = np.einsum("kar,ar->kr", self.growth.take(votes.cells, 1), law)
        scaled = logs - self.log_means[votes.t : votes.t + 2]
        if scaled.max() > 200:
            raise ValueError(f"the features overflow with {self.items:,} items: lower the stakes")
        now, following = np.exp(scaled)
        return now, following * growth

    @staticmethod
    def _stages(votes: Votes, labels: int, rng: np.random.Generator) -> Iterator[object]:
        """Pause before the first passive label and after each."""
        return chain([None], play(PASSIVE, votes, labels, rng))

    def sample(self, rng: np.random.Generator, steps: int, batch: int) -> Iterator[Residuals]:
        """Yield `steps` times the residuals along `batch` fresh passive trajectories."""
        together = max(1, WALKERS // batch)
        for done in range(0, steps, together):
            runs = min(together, steps - done) * batch
            votes = blank(self.items, self.budget, runs)
            seen = [self.look(votes) for _ in self._stages(votes, self.budget - 1, rng)]
            now, ahead = np.array(seen).swapaxes(0, 1)
            pinned = np.zeros((self.budget, runs))
            pinned[-1] = ahead[-1, 0]
            for k in range(0, runs, batch):
                part = np.s_[..., k : k + batch]
                yield Residuals(StageRows(now[part], ahead[part]), pinned[part], 1 / batch)


class Learnt(Policy):
    """The greedy policy of ``theta[t, feature]``, which chooses the item but not the label."""

    color = "purple"

    def __init__(self, features: DoubtFeatures, theta: ArrayLike) -> None:
        weights = validate.finite("theta", theta).ravel()
        validate.shaped("theta", weights, feature=len(features.initial))
        validate.refuse("theta", weights, weights <= 0, "it must be above 0")
        self.features, self.theta = features, weights.reshape(features.budget, -1)

    def check(self, items: int, budget: int) -> None:
        if items != self.features.items or budget > self.features.budget:
            raise ValueError(
                f"the job has {items} items and {budget} labels, but the policy was learnt for "
                f"{self.features.items} items and at most {self.features.budget} labels"
            )

    def weights(self, votes: Votes) -> Array:
        growth, t = self.features.growth.take(votes.cells, 1), votes.t + 1
        if t == self.features.budget:
            return votes.hope * growth[0]
        logs = self.features.log_products(votes) - self.features.log_means[t]
        logs += np.log(self.theta[t, :, None])
        return votes.hope * np.einsum("kar,kr->ar", growth, softmax(logs))


def learn(
    items: int,
    budget: int,
    stakes: float = 50.0,
    features: str = "myopic",
    penalty: float = 7.0,
    steps: int = 200,
    batch: int = 10,
    eta: float | None = None,
    seed: int = 0,
) -> Learnt:
    """Improve on randomised Opt-KG for a job of this size.

    Parameters
    ----------
    stakes
        What one wrong item costs, in nats of relative entropy: from 0 to 100.
    features
        ``"myopic"`` has ``exp(-rate * total doubt)`` at three rates. ``"look-ahead"`` comes
        closer to the exact solution of the KL problem, but labels worse.
    penalty, steps, batch, eta
        As in `kl.descend`. The noise of all stages adds up, so `eta` is ``1 / budget`` by default.

    Examples
    --------
    >>> from omdp_lib.large_scale.crowd import exact_error
    >>> exact_error(learn(3, 6), 3, 6) < exact_error(OptKG(randomised=True), 3, 6)
    True
    """
    family = DoubtFeatures(items, budget, stakes, features, seed)
    eta = 1 / family.budget if eta is None else eta
    fit = descend(family, penalty, steps, batch, eta, box=(1e-3, 10), seed=seed + 1)
    return Learnt(family, fit.theta)

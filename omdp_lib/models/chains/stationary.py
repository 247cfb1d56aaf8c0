"""Stationary distributions, and where a chain spends its time in the long run."""

from functools import cached_property

import numpy as np

from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.models.chains import graph
from omdp_lib.models.chains.absorbing import absorbed_at, discounting
from omdp_lib.models.chains.fundamental import Fundamental
from omdp_lib.models.chains.series import power_iteration
from omdp_lib.models.kernel import Kernel

GTH_STATES = 500
"""A sparse chain of up to this many states is treated as dense."""


def gth(P: Array) -> Array | None:
    """Return the stationary distribution of the irreducible ``P[x, y]`` by GTH elimination.

    Remove the states one by one, last first: watched only on the states before k, the chain is
    again a Markov chain. Then put them back, balancing the flows into and out of each. No step
    subtracts, so small probabilities are as accurate as large ones (Grassmann, Taksar and
    Heyman, 1985). It returns None if a product of two of them may have underflowed.

    >>> gth(np.array([[1.0, 1e-17], [2e-17, 1.0]])).round(4)
    array([0.6667, 0.3333])
    """
    P, n = P.copy(), len(P)
    leave = np.ones(n)
    for k in range(n - 1, 0, -1):
        gone = slice(k + 1, n)
        P[k, :k] += P[k, gone] @ P[gone, :k]  # Add the detours through the removed states.
        P[:k, k] += P[:k, gone] @ P[gone, k]
        leave[k] = P[k, :k].sum()
        P[k, :k] /= leave[k] or 1
    if P.min(where=P > 0, initial=1) < 1e-150:
        return None
    # mu is kept as digits * 2**power, because its entries may be more than 1e308 apart.
    digits, power = np.ones(n), np.zeros(n, dtype=np.intc)
    for k in range(1, n):
        inflow = digits[:k] * P[:k, k]
        top = power[:k].max(where=inflow > 0, initial=power[:k].min())
        digits[k], shift = np.frexp(np.ldexp(inflow, power[:k] - top).sum() / leave[k])
        power[k] = top + shift
    mu = np.ldexp(digits, power - power.max())
    return mu / mu.sum()


class LongRun:
    """The limit ``P* = lim (I + P + ... + P^(n-1)) / n`` of any chain, kept in factors."""

    def __init__(self, chain: Kernel) -> None:
        self.chain = chain

    @cached_property
    def labels(self) -> IntArray:
        """The recurrent class of each state, or -1 if it is transient."""
        return graph.class_labels(self.chain)

    @cached_property
    def n_classes(self) -> int:
        """The number of recurrent classes."""
        return int(self.labels.max()) + 1

    @cached_property
    def mu(self) -> Array:
        """The stationary distributions of all classes side by side; 0 at transient states."""
        if (mu := self._direct()) is not None:
            return mu
        # Within a class, mu is proportional to the visits between two returns to one state.
        states = self._heaviest(discounting(self.chain, 1 - 1e-6).visits(np.ones(len(self.labels))))
        visits = states + absorbed_at(self.chain, states).visits(states @ self.chain.matrix)
        return self._by_state(1 / self._class_sums(visits)) * visits

    @cached_property
    def references(self) -> BoolArray:
        """Marks the most visited state of each class: excursions from it are the shortest."""
        return self._heaviest(self.mu)

    def average(self, r: Array) -> Array:
        """Return ``P* r``: the long-run average of ``r[x]`` from each state."""
        means = self._class_sums(self.mu * r)
        if self.n_classes == 1:
            return np.full(len(r), means[0])
        recurrent = self._by_state(means)
        return recurrent + self._until_recurrent.totals(self.chain.matrix @ recurrent)

    def distribution(self, nu: Array) -> Array:
        """Return ``nu P*``: the long-run share of time in each state, starting from ``nu[x]``."""
        if self.n_classes == 1:
            return self.mu.copy()
        arrivals = nu + self._until_recurrent.visits(nu) @ self.chain.matrix
        return self._by_state(self._class_sums(arrivals)) * self.mu

    def _direct(self) -> Array | None:
        """Return `mu` by GTH or by power iteration, where one of them can vouch for it."""
        if self.chain.sparse and self.chain.n_states > GTH_STATES:
            recurrent = (self.labels >= 0).astype(np.float64)
            return power_iteration(self.chain, recurrent) if self.n_classes == 1 else None
        P, mu = self.chain.dense(), np.zeros(self.chain.n_states)
        for states in graph.members(self.labels):
            if (within := gth(P[np.ix_(states, states)])) is None:
                return None
            mu[states] = within
        return mu

    def _heaviest(self, weight: Array) -> BoolArray:
        order = np.lexsort((-weight, self.labels))
        marked = np.zeros(len(weight), dtype=bool)
        marked[order[np.searchsorted(self.labels[order], np.arange(self.n_classes))]] = True
        return marked

    @cached_property
    def _until_recurrent(self) -> Fundamental:
        return absorbed_at(self.chain, self.labels >= 0)

    def _class_sums(self, values: Array) -> Array:
        return np.bincount(self.labels + 1, values)[1:].astype(np.float64, copy=False)

    def _by_state(self, per_class: Array) -> Array:
        return np.append(per_class, 0.0)[self.labels]

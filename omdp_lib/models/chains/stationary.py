"""Stationary laws, and where a chain spends its time in the long run."""

from functools import cached_property

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.models.chains import graph
from omdp_lib.models.chains.absorbing import stopped, stopped_at
from omdp_lib.models.chains.fundamental import Stopped, require_exit
from omdp_lib.models.chains.series import settled_law
from omdp_lib.models.kernel import Kernel

GTH_STATES = 500
"""A sparse chain of up to this many states is treated as dense."""


def gth(P: Array) -> Array:
    """Return the stationary law of the irreducible ``P[x, y]`` by GTH elimination.

    Remove the states one by one, last first: watched only on the states before k, the chain is
    again a Markov chain. Then put them back, balancing the flows into and out of each. No step
    subtracts, so small probabilities are as accurate as large ones (Grassmann, Taksar and
    Heyman, 1985).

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
        require_exit(leave[k])
        P[k, :k] /= leave[k]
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
    """The limit ``P* = lim (I + P + ... + P^(n-1)) / n`` of any chain, kept in factors.

    Attributes
    ----------
    labels : array [x]
        The recurrent class of each state, or -1 if it is transient.
    """

    def __init__(self, chain: Kernel) -> None:
        self.chain = chain
        self.labels = graph.class_labels(chain)
        self.n_classes = int(self.labels.max()) + 1

    @cached_property
    def mu(self) -> Array:
        """The stationary laws of all classes side by side; 0 at transient states."""
        if self.chain.sparse and self.chain.n_states > GTH_STATES:
            recurrent = (self.labels >= 0).astype(np.float64)
            if self.n_classes == 1 and (mu := settled_law(self.chain, recurrent)) is not None:
                return mu
            # Within a class, mu is proportional to the visits between two returns to one state.
            visits = self.homes + self.until_home.visits(self.homes @ self.chain.matrix)
            visits = np.maximum(visits, 0)
            return self._spread(1 / self._class_sums(visits)) * visits
        P, mu = self.chain.dense(), np.zeros(self.chain.n_states)
        for states in graph.members(self.labels):
            mu[states] = gth(P[np.ix_(states, states)])
        return mu

    @cached_property
    def homes(self) -> BoolArray:
        """Marks a much visited state in each class: excursions from it are short."""
        X = self.chain.n_states
        if self.chain.sparse and X > GTH_STATES:
            weight = stopped(self.chain.matrix, np.full(X, 1e-9)).visits(np.ones(X))
        else:
            weight = self.mu
        order = np.lexsort((-weight, self.labels))
        homes = np.zeros(X, dtype=bool)
        homes[order[np.searchsorted(self.labels[order], np.arange(self.n_classes))]] = True
        return homes

    @cached_property
    def until_home(self) -> Stopped:
        """The chain, stopped when it reaches one of the `homes`."""
        return stopped_at(self.chain, self.homes)

    def average(self, r: Array) -> Array:
        """Return ``P* r``: the long-run average of ``r[x]`` from each state."""
        means = self._class_sums(self.mu * r)
        if self.n_classes == 1:
            return np.full(len(r), means[0])
        at_home = self._spread(means)
        return at_home + self._until_recurrent.totals(self.chain.matrix @ at_home)

    def law(self, nu: Array) -> Array:
        """Return ``nu P*``: the long-run share of time in each state, from the law ``nu[x]``."""
        if self.n_classes == 1:
            return self.mu.copy()
        arrivals = nu + np.maximum(self._until_recurrent.visits(nu), 0) @ self.chain.matrix
        return self._spread(self._class_sums(arrivals)) * self.mu

    @cached_property
    def _until_recurrent(self) -> Stopped:
        return stopped_at(self.chain, self.labels >= 0)

    def _class_sums(self, values: Array) -> Array:
        return np.bincount(self.labels + 1, values)[1:].astype(np.float64, copy=False)

    def _spread(self, per_class: Array) -> Array:
        return np.append(per_class, 0.0)[self.labels]

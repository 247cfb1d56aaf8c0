"""Products with the fundamental matrix ``N = inv(I - Q)``, by elimination without subtraction.

Watched only on the states B, a chain is again a Markov chain: the censored chain. Its
probabilities are sums of products of the old ones, so each keeps its relative accuracy, however
small it is (Grassmann, Taksar and Heyman, 1985).
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from omdp_lib.core.types import Array, BoolArray

BLOCK = 48
"""The states of a dense chain that are eliminated together."""

DOMINANCE = 1e-3
"""If at least this share of every state's moves is absorbed, LU of the transpose of ``I - Q`` is
safe. The diagonal then leads its column by far more than rounding, so no rows swap. Only the
pivots come from a subtraction, and they lose at most 3 digits."""


class Fundamental(NamedTuple):
    """Products with the fundamental matrix N of an absorbing chain."""

    totals: Callable[[Array], Array]
    """``N @ r``: the expected total of ``r[x]`` until absorption, from each state."""
    visits: Callable[[Array], Array]
    """``nu @ N``: the expected visits to each state, from the initial distribution ``nu[x]``."""


class Censoring(NamedTuple):
    """The elimination of the states A, which leaves the states B. Matrices may be sparse."""

    A: BoolArray | slice
    B: BoolArray | slice
    N: Any
    """The fundamental matrix of the chain that is absorbed on leaving A."""
    exits: Any
    """``N @ Q[A, B]``: where in B the chain comes out."""
    enters: Any
    """``Q[B, A]``."""


def dense(Q: Array, stop: Array) -> Fundamental:
    """Eliminate the states of a dense chain, a block at a time."""
    Q, steps = Q.copy(), []
    A, B = slice(BLOCK), slice(BLOCK, None)
    while len(Q) > BLOCK:
        N = _inverse(Q[A, A], stop[A] + Q[A, B].sum(1))
        exits, enters = _times(N, Q[A, B]), Q[B, A]
        steps.append(Censoring(A, B, N, exits, enters))
        Q, stop = Q[B, B], stop[B] + enters @ (N @ stop[A])
        reached = np.flatnonzero(enters.any(1)).max(initial=-1) + 1  # Few rows, in a band.
        Q[:reached] += _times(enters[:reached], exits)
    last = _inverse(Q, stop)
    return substitution(steps, Fundamental(lambda r: last @ r, lambda nu: nu @ last))


def substitution(steps: Sequence[Censoring], rest: Fundamental) -> Fundamental:
    """Extend the solution of the chain that `steps` leave to the states that they eliminated."""

    def totals(r: Array) -> Array:
        inside = []
        for A, B, N, _, enters in steps:
            inside.append(N @ r[A])
            r = r[B] + enters @ inside[-1]
        v = rest.totals(r)
        for step in reversed(steps):
            v = _joined(step, inside.pop() + step.exits @ v, v)
        return v

    def visits(nu: Array) -> Array:
        inside = []
        for A, B, _, exits, _ in steps:
            inside.append(nu[A])
            nu = nu[B] + nu[A] @ exits
        mu = rest.visits(nu)
        for step in reversed(steps):
            mu = _joined(step, (inside.pop() + mu @ step.enters) @ step.N, mu)
        return mu

    return Fundamental(totals, visits)


def _joined(step: Censoring, on_A: Array, on_B: Array) -> Array:
    whole = np.empty(len(on_A) + len(on_B))
    whole[step.A], whole[step.B] = on_A, on_B
    return whole


def _inverse(Q: Array, stop: Array) -> Array:
    """Return ``inv(I - Q)`` for a few states."""
    n = len(Q)
    moves = np.where(np.eye(n, dtype=bool), 0, Q)
    leave = stop + moves.sum(1)
    if (stop > DOMINANCE * leave).all():
        return np.linalg.inv((np.diag(leave) - moves).T).T
    # Gauss-Jordan elimination. Each pivot is the sum of the probabilities of leaving its state.
    table = np.hstack([moves, stop[:, None], np.eye(n)])
    for k in range(n):
        ahead = table[:, k + 1 : n + k + 2]
        row = ahead[k] / ahead[k, : n - k].sum()
        ahead += table[:, k, None] * row
        ahead[k] = row
    return table[:, n + 1 :]


def _times(left: Array, right: Array) -> Array:
    """Multiply matrices. Without BLAS, as in a browser, this layout is five times as fast."""
    return np.ascontiguousarray(left) @ np.asfortranarray(right)

"""Absorbing chains that are large and sparse.

State reduction eliminates many states at a time, without subtraction. While that keeps the chain
sparse it is the quickest way, and it finishes off paths, trees and bands however slowly they mix.
What it leaves is well connected, and goes to `refinement`. If that cannot bound its error, the
reduction goes on, at the price of filling in.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.models.chains.fundamental import (
    DOMINANCE,
    Censoring,
    Fundamental,
    dense,
    substitution,
)
from omdp_lib.models.chains.refinement import refined
from omdp_lib.models.solution import ConvergenceError

DENSE_STATES = 200
"""So few states are solved fastest as a dense matrix."""

NARROW = 16
"""The longest move, in state numbers, for which banded LU is the fastest."""

LITTLE_FILL = 16
"""Eliminating a state joins each of its predecessors to each successor. So many pairs are cheap."""

MOST_ENTRIES = 10**7
"""The reduction gives up when the chain has filled in to this many possible moves."""


def reduced(Q: Any, stop: Array) -> Fundamental:
    """Prepare to solve with ``I - Q`` for the sparse `Q`."""
    steps: list[Censoring] = []
    refusal = None
    while (n := len(stop)) > DENSE_STATES:
        Q = Q.tocsr(copy=True)
        Q.data[row_numbers(Q) == Q.indices] = 0
        Q.eliminate_zeros()
        x, y = row_numbers(Q), Q.indices
        leave = stop + np.bincount(x, Q.data, n)
        if (stop > DOMINANCE * leave).all() and (width := np.abs(x - y).max(initial=0)) <= NARROW:
            return substitution(steps, _banded(leave, x, y, Q.data, width))
        fill = np.bincount(x, minlength=n) * np.bincount(y, minlength=n)
        A = _independent(fill <= (LITTLE_FILL if refusal is None else np.median(fill)), x, y)
        if A.sum() < n / 20:
            if n <= 5 * DENSE_STATES or (refusal and Q.nnz > n * n / 16):
                break
            if refusal is None:
                try:
                    return substitution(steps, refined(Q, stop, leave))
                except ConvergenceError as error:
                    refusal = error
                    continue
        if refusal and Q.nnz + fill[A].sum() > MOST_ENTRIES:
            raise refusal
        B, N = ~A, sparse.diags_array(1 / leave[A])
        exits, enters = N @ Q[A][:, B], Q[B][:, A]
        steps.append(Censoring(A, B, N, exits, enters))
        Q, stop = Q[B][:, B] + enters @ exits, stop[B] + enters @ (N @ stop[A])
    return substitution(steps, dense(Q.toarray(), stop))


def row_numbers(matrix: Any, group: int = 1) -> IntArray:
    """Return the row of each entry of a CSR array, counting each `group` of rows as one."""
    starts = matrix.indptr[::group]
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def _banded(leave: Array, x: IntArray, y: IntArray, p: Array, width: int) -> Fundamental:
    """Factorise the transpose of the matrix with the diagonal `leave` and ``-p`` at ``(x, y)``."""
    bands = np.zeros((3 * width + 1, len(leave)), order="F")
    bands[2 * width + y - x, x] = -p
    bands[2 * width] = leave
    lu, pivots, _ = lapack.dgbtrf(bands, width, width, overwrite_ab=True)
    return Fundamental(
        lambda r: lapack.dgbtrs(lu, width, width, r, pivots, trans=1)[0],
        lambda nu: lapack.dgbtrs(lu, width, width, nu, pivots)[0],
    )


def _independent(chosen: BoolArray, x: IntArray, y: IntArray) -> BoolArray:
    """Unmark `chosen` states until no move ``(x, y)`` leads from one of them to another."""
    rank = np.arange(len(chosen), dtype=np.uint32) * np.uint32(2654435769)  # Scatters neighbours.
    clash = chosen[x] & chosen[y]
    chosen[np.where(rank[x] < rank[y], x, y)[clash]] = False
    return chosen

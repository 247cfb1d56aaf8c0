"""Stopped chains that are large and sparse. No one method suits them all, so four take turns.

1. A narrow band that stops often, such as a discounted queue, goes to banded LU.
2. State reduction removes many states at a time, for as long as the chain stays sparse. Like
   GTH it never subtracts. It finishes off paths, trees and bands, however slowly they mix.
3. What it leaves is well connected. If it also mixes fast, as random graphs do, BiCGSTAB solves
   it in a few dozen products, where a factorisation would fill in.
4. A chain that mixes slowly, such as a grid, has small cuts, and those keep sparse LU sparse.
   Where a breadth-first search finds such cuts, BiCGSTAB is not tried.

A chain that mixes slowly and has no small cuts suits none of them. If it is huge, it is refused.
"""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import solve_banded
from scipy.sparse import csgraph, linalg

from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.models.chains.fundamental import BRISK, Stopped, dense, require_exit
from omdp_lib.models.solution import ConvergenceError

DENSE_STATES = 200
"""So few states are solved fastest as a dense matrix."""

NARROW = 16
"""The longest move, in state numbers, for which banded LU is the fastest."""

KRYLOV_STEPS = 150
"""BiCGSTAB gains eight digits within this many steps, or gives way to LU."""

MOST_WORK = 5e10
"""The most operations, as `_cuts` estimates them, for which LU is tried: about a minute's worth."""

LAST_RESORT = 10
"""Where LU would take more, BiCGSTAB gets this many times its usual steps."""

LONGEST = 1e12
"""BiCGSTAB and LU lose about a digit for each power of ten in the moves until the chain stops."""


def reduced(Q: Any, stop: Array) -> Stopped:
    """Prepare to solve with ``I - Q`` for the sparse `Q`."""
    n = len(stop)
    if n <= DENSE_STATES:
        return dense(Q.toarray(), stop)
    Q = Q.tocsr()
    x, y = row_numbers(Q), Q.indices
    p = Q.data * (x != y)
    leave = stop + np.bincount(x, p, n)
    require_exit(leave)
    if (stop >= BRISK * leave).all() and (width := np.abs(x - y).max(initial=0)) <= NARROW:
        return Stopped(
            partial(_banded, leave, x, y, p, width), partial(_banded, leave, y, x, p, width)
        )
    Q = sparse.csr_array((p, y.copy(), Q.indptr.copy()), Q.shape)
    Q.eliminate_zeros()
    removable = _removable(n, row_numbers(Q), Q.indices)
    if removable.sum() >= n / 20:
        return _remove(removable, Q, stop, leave)
    if n <= 5 * DENSE_STATES:
        return dense(Q.toarray(), stop)
    return _core(sparse.diags_array(1 / leave) @ Q, stop, leave)


def row_numbers(matrix: Any, group: int = 1) -> IntArray:
    """Return the row of each entry of a CSR array, counting each `group` of rows as one."""
    starts = matrix.indptr[::group]
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def _banded(leave: Array, x: IntArray, y: IntArray, p: Array, width: int, b: Array) -> Array:
    """Solve with the matrix that has `leave` on its diagonal and ``-p`` at ``(x, y)``."""
    bands = np.zeros((2 * width + 1, len(b)))
    bands[width + x - y, y] = -p
    bands[width] = leave
    return solve_banded((width, width), bands, b, overwrite_ab=True, check_finite=False)


def _remove(removable: BoolArray, Q: Any, stop: Array, leave: Array) -> Stopped:
    """Solve the chain as it looks when watched only on the states B, then fill in the states A."""
    n = len(stop)
    A, B = np.flatnonzero(removable), np.flatnonzero(~removable)
    stay, from_B = 1 / leave[A], Q[B]
    exits, enters = sparse.diags_array(stay) @ Q[A][:, B], from_B[:, A]
    rest = reduced(from_B[:, B] + enters @ exits, stop[B] + enters @ (stay * stop[A]))

    def totals(r: Array) -> Array:
        v = np.empty(n)
        v[B] = rest.totals(r[B] + enters @ (stay * r[A]))
        v[A] = stay * r[A] + exits @ v[B]
        return v

    def visits(nu: Array) -> Array:
        mu = np.empty(n)
        mu[B] = rest.visits(nu[B] + nu[A] @ exits)
        mu[A] = stay * (nu[A] + mu[B] @ enters)
        return mu

    return Stopped(totals, visits)


def _removable(n: int, x: IntArray, y: IntArray) -> BoolArray:
    """Mark states that have few neighbours, and no move ``(x, y)`` from one of them to another."""
    n_in, n_out = np.bincount(y, minlength=n), np.bincount(x, minlength=n)
    chosen = n_in * n_out <= 16
    rank = np.arange(n, dtype=np.uint32) * np.uint32(2654435769)  # Scatters runs of neighbours.
    clash = chosen[x] & chosen[y]
    chosen[np.where(rank[x] < rank[y], x, y)[clash]] = False
    return chosen


def _core(jumps: Any, stop: Array, leave: Array) -> Stopped:
    """Solve with ``I - Q = diag(leave) (I - jumps)`` by BiCGSTAB, or failing that by LU."""
    system = (sparse.eye_array(len(stop)) - jumps).tocsr()
    thin, work = _cuts(jumps)
    affordable = work <= MOST_WORK
    steps = KRYLOV_STEPS if affordable else LAST_RESORT * KRYLOV_STEPS

    @cache
    def factors() -> Any:
        if not affordable:
            raise ConvergenceError(
                f"the sparse solver did not converge: {len(stop):,} well-connected states mix too "
                f"slowly for {steps:,} steps of BiCGSTAB, and factorising them would take about "
                f"{work:.0e} operations, where the limit is {MOST_WORK:.0e}. "
                "Use fewer states, or a discount further from 1"
            )
        try:
            return linalg.splu(
                system.tocsc(),
                "MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                options={"SymmetricMode": True},
            )
        except RuntimeError as error:
            raise ConvergenceError(f"the sparse solver did not converge: {error}") from None

    def solve(b: Array, transposed: bool) -> Array:
        direct = (thin and affordable) or factors.cache_info().currsize
        x = None if direct else _krylov(system.T if transposed else system, b, steps)
        return factors().solve(b, "T" if transposed else "N") if x is None else x

    if (stop / leave).min() < 1 / LONGEST:
        moves = solve(np.ones(len(stop)), False)
        if not (moves.min() > 0.5 and moves.max() < LONGEST):
            raise ConvergenceError(
                f"the sparse solver did not converge: the chain takes over {LONGEST:.0e} moves to "
                "leave some large set of states. A dense P is solved without this limit"
            )
    return Stopped(lambda r: solve(r / leave, False), lambda nu: solve(nu, True) / leave)


def _cuts(moves: Any) -> tuple[bool, float]:
    """Tell whether the chain has cuts as small as a plane grid's, and estimate the work of LU.

    The states at one distance from a given state form a cut, and LU makes a cut of w states dense
    at a cost of about ``w**3``. It needs one cut for as many steps as the cuts take to widen.
    """
    n, links = moves.shape[0], (moves + moves.T).tocsr()
    plain = np.flatnonzero(np.diff(links.indptr) <= 10 * n**0.5)  # LU leaves hubs to the end.
    links = links[plain][:, plain]
    parts = csgraph.connected_components(links, directed=False)[1].astype(np.int64)
    firsts = np.unique(parts, return_index=True)[1]
    hops = csgraph.dijkstra(links, indices=firsts, unweighted=True, min_only=True).astype(np.int64)
    cuts, widths = np.unique(parts * n + hops, return_counts=True)
    widest = widths.max(initial=0)
    widening = 1 + (cuts % n)[2 * widths >= widest].min(initial=n)
    work = (widths.astype(float) ** 3).sum() / widening + float(n - len(plain)) ** 3
    return bool(widest <= 4 * n**0.5), float(work)


def _krylov(system: Any, b: Array, steps: int) -> Array | None:
    """Return a solution whose residual is down to rounding, or None if progress is slow."""
    x, residual = np.zeros(len(b)), b
    for _ in range(4):
        size = np.abs(residual).max()
        if size <= 4e-15 * np.abs(x).max():
            return x
        with np.errstate(all="ignore"):
            step, status = linalg.bicgstab(system, residual / size, rtol=1e-8, maxiter=steps)
        if status > 0 or not np.isfinite(step).all():
            break
        x = x + size * step
        residual = b - system @ x
    return None

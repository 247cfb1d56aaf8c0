"""Large, well-connected absorbing chains, by iterative refinement with an error bound.

BiCGSTAB or sparse LU proposes corrections, and neither is trusted. A solution is accepted when
every equation holds to within the rounding of its own terms. It is then exact for probabilities
that are each off by a few units in the last place, which changes the weight of a path by that
much for each move. So the chain must also be shown to stop within `MOST_MOVES`.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from omdp_lib.core.types import Array
from omdp_lib.models.chains.fundamental import Fundamental
from omdp_lib.models.solution import ConvergenceError

MOST_MOVES = 1e7
"""The longest mean time to absorption that is accepted. It leaves about eight digits."""

KRYLOV_STEPS = 150
"""BiCGSTAB gains eight digits within this many steps, or gives way to LU."""

MOST_WORK = 5e10
"""The most operations, as `_cuts` estimates them, for which LU is tried: about a minute's worth."""

LAST_RESORT = 10
"""Where LU would take more, BiCGSTAB gets this many times its usual steps."""

CORRECTIONS = 50
"""At eight digits each, these span the range of floating point."""


def refined(Q: Any, stop: Array, leave: Array) -> Fundamental:
    """Solve with ``I - Q = diag(leave) (I - jumps)``, or raise a `ConvergenceError`."""
    jumps = (sparse.diags_array(1 / leave) @ Q).tocsr()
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
        options = {"SymmetricMode": True}
        try:
            return linalg.splu(system.tocsc(), "MMD_AT_PLUS_A", 0, options=options)
        except RuntimeError as error:
            raise ConvergenceError(f"the sparse solver did not converge: {error}") from None

    def correction(residual: Array, transposed: bool) -> Array:
        if not ((thin and affordable) or factors.cache_info().currsize):
            size, matrix = np.abs(residual).max(), system.T if transposed else system
            step, status = linalg.bicgstab(matrix, residual / size, rtol=1e-8, maxiter=steps)
            if status <= 0 and np.isfinite(step).all():
                return size * step
        return factors().solve(residual, "T" if transposed else "N")

    totals = partial(_refine, jumps, partial(correction, transposed=False))
    visits = partial(_refine, jumps.T.tocsr(), partial(correction, transposed=True))
    # If a computed time is this short, its residual is far below 1 and the true time is as short.
    plainly_short = (leave <= MOST_MOVES * stop).all()
    if not plainly_short and np.abs(totals(np.ones(len(stop)))).max() > MOST_MOVES:
        raise ConvergenceError(
            f"the sparse solver did not converge: the chain takes over {MOST_MOVES:.0e} moves to "
            f"leave a set of {len(stop):,} well-connected states, too many to eliminate. "
            "Use fewer states, or a discount further from 1"
        )
    return Fundamental(lambda r: totals(r / leave), lambda nu: visits(nu) / leave)


@np.errstate(all="ignore")
def _refine(jumps: Any, correction: Callable[[Array], Array], b: Array) -> Array:
    """Solve ``x = b + jumps @ x``, each equation to within its own rounding error."""
    rounding = np.finfo(float).eps * (4 + np.sqrt(np.diff(jumps.indptr)))
    x = np.zeros(len(b))
    for _ in range(CORRECTIONS):
        residual = b + jumps @ x - x
        allowed = rounding * (np.abs(b) + jumps @ np.abs(x) + np.abs(x)) + 1e-305
        if not np.isfinite(residual).all():
            break
        if (np.abs(residual) <= allowed).all():
            return x
        # The noise in large equations would hide what is left of the small ones.
        x = x + correction(np.where(np.abs(residual) > allowed / 2, residual, 0))
    raise ConvergenceError("the sparse solver did not converge: its residual stays above rounding")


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

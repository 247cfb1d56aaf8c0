"""The fundamental matrix ``inv(I - Q)`` of a dense absorbing chain."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.solution import ConvergenceError

BRISK = 1e-3
"""If the chain stops within ``1 / BRISK`` moves on average, LU loses at most 3 digits."""

SMALL = 64
"""Up to this many states, Python costs more than arithmetic, so LU is worth a try."""

ENDLESS = 1e-290
"""A chance of leaving a set of states that is too small to divide by."""


class Stopped(NamedTuple):
    """Products with the fundamental matrix N of a stopped chain."""

    totals: Callable[[Array], Array]
    """``N @ r``: the expected total of ``r[x]`` until the chain stops, from each state."""
    visits: Callable[[Array], Array]
    """``nu @ N``: the expected visits to each state, from the initial law ``nu[x]``."""


def dense(Q: Array, stop: Array) -> Stopped:
    """Prepare to solve with ``I - Q``."""
    system = _system(Q, stop)
    if (stop >= BRISK * system.diagonal() + ENDLESS).all():
        return Stopped(
            lambda r: np.linalg.solve(system, r), lambda nu: np.linalg.solve(system.T, nu)
        )
    with np.errstate(all="ignore"):
        N = fundamental(Q, stop)
    require_exit(1 / N.max())
    return Stopped(lambda r: N @ r, lambda nu: nu @ N)


def fundamental(Q: Array, stop: Array) -> Array:
    """Return ``inv(I - Q)``, accurate however rarely the chain stops.

    Solve the first half of the states as if the chain stopped on leaving them, then the second
    half as the chain looks when it is watched only there. No step subtracts.
    """
    if len(Q) == 1:
        require_exit(stop)
        return 1 / stop[:, None]
    if len(Q) <= SMALL and (inverse := _trusted_inverse(_system(Q, stop))) is not None:
        return inverse
    A, B = slice(len(Q) // 2), slice(len(Q) // 2, None)
    N_A = fundamental(Q[A, A], stop[A] + Q[A, B].sum(1))
    exits, stays = _times(N_A, Q[A, B]), _times(Q[B, A], N_A)
    N = np.empty(Q.shape)
    N[B, B] = fundamental(Q[B, B] + _times(Q[B, A], exits), stop[B] + stays @ stop[A])
    N[A, B], N[B, A] = _times(exits, N[B, B]), _times(N[B, B], stays)
    N[A, A] = N_A + _times(N[A, B], stays)
    return N


def require_exit(leave: Array) -> None:
    """Raise if one of these probabilities of leaving a state has all but underflowed."""
    if not (leave >= ENDLESS).all():
        raise ConvergenceError(
            f"the solver did not converge: the chain takes over {1 / ENDLESS:.0e} steps "
            "to leave some set of states, which is beyond floating point"
        )


def _times(left: Array, right: Array) -> Array:
    """Multiply matrices. Without BLAS, as in a browser, this layout is five times as fast."""
    return np.ascontiguousarray(left) @ np.asfortranarray(right)


def _system(Q: Array, stop: Array) -> np.ndarray:
    """Return ``I - Q``. Its diagonal is the probability of leaving each state."""
    system = -Q
    np.fill_diagonal(system, 0)
    np.fill_diagonal(system, stop - system.sum(1))
    return system


def _trusted_inverse(system: np.ndarray) -> Array | None:
    """Invert ``I - Q`` by LU, and keep the result if it shows that the chain soon stops."""
    with suppress(np.linalg.LinAlgError):
        # In the transpose the diagonal leads its column, so no rows swap and no signs mix.
        N = np.linalg.inv(system.T).T
        if N.min() >= 0 and N.max() < 1 / ENDLESS and (N @ system.diagonal()).max() <= 1 / BRISK:
            return N
    return None

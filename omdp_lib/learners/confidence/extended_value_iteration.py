"""Extended value iteration: the best long-run plan over policies and plausible models together."""

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import leaders
from omdp_lib.learners.confidence.balls import optimistic_rows
from omdp_lib.models.solution import ConvergenceError

EXACT_SWEEPS = 30
"""So many sweeps jump to the greedy plan's own values, as policy iteration does."""

MAX_SWEEPS = 20_000


def extended_value_iteration(
    r: Array, P_hat: Array, radius: Array, u: Array, tolerance: float
) -> tuple[Array, Array, Array]:
    """Return an optimistic ``policy[x, a, run]``, its values ``u[x, run]`` and ``gain[run]``.

    It seeks values that one optimistic backup raises by the same amount in every state, to
    within `tolerance`, starting from the `u` given. The gain is the largest of these rises: no
    policy earns more in the long run from ``r[x, a, run]``, in any model whose rows lie within
    ``radius[x, a, run] > 0`` of ``P_hat[x, a, y, run]``. The arguments are unchecked.

    Raises
    ------
    ConvergenceError
        If there are no such values after `MAX_SWEEPS` sweeps.
    """
    # A ball of radius 2 holds every distribution, so all such pairs share one row, the last.
    x, a = np.nonzero(radius.min(2) < 2)
    row = np.full(r.shape[:2], -1)
    row[x, a] = np.arange(len(x))
    centres, radii = np.zeros((len(x) + 1, *u.shape)), np.full((len(x) + 1, u.shape[1]), 2.0)
    centres[:-1], radii[:-1] = P_hat[x, a], radius[x, a]
    for sweep in range(MAX_SWEEPS):
        P = optimistic_rows(centres, radii, u)
        q = r + np.einsum("kyr,yr->kr", P, u)[row]
        rise = np.maximum.reduce(q, 1) - u
        gain = np.maximum.reduce(rise)
        done = gain - np.minimum.reduce(rise) <= tolerance
        if np.count_nonzero(done) == len(done):
            return leaders(q, axis=1), u, gain
        # Jumps are quick, but ties could make them cycle. Half steps converge from anywhere,
        # and unlike whole steps they do not oscillate in a nearly periodic model.
        new = _bias(q.argmax(1), r, P, row) if sweep < EXACT_SWEEPS else u + rise / 2
        u = np.where(done, u, new - new[0])
    raise ConvergenceError(
        f"extended value iteration has not converged after {MAX_SWEEPS:,} sweeps: the gains of "
        f"the states differ by {np.ptp(rise, axis=0).max():.3g}, and the tolerance is "
        f"{tolerance:.3g}. The least radius is {radius.min():.3g}; a larger width widens it"
    )


def _bias(actions: IntArray, r: Array, P: Array, row: IntArray) -> Array:
    """Solve ``gain + h = r + P h`` under ``actions[x, run]``, with ``h[0] = 0``.

    A pair's row is ``P[row[x, a], y, run]``.
    Every optimistic row gives the best state some mass, so the chain has one recurrent class
    and the solution is unique.
    """
    x, runs = np.arange(len(r)), np.arange(r.shape[-1])[:, None]
    system = (x[:, None] == x) - P[row[x, actions.T], :, runs]
    system[:, :, 0] = 1
    h = np.linalg.solve(system, r[x, actions.T, runs, None])[..., 0].T
    h[0] = 0
    return h

"""L1 balls around empirical laws: their radii, and the most hopeful law inside them."""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray


def l1_radius(N: Array, n_successors: int | IntArray, iota: float, scale: float = 1.0) -> Array:
    """Return the radii ``scale * sqrt(2 (n_successors ln 2 + iota) / N)``. Unchecked.

    At scale 1, one ball misses the true row with probability at most ``exp(-iota)``, so
    ``iota = ln(X A T / delta)`` covers all pairs at all times with probability ``1 - delta``.
    An unvisited pair gets at least 2, the whole simplex, whatever the scale.
    """
    radius = scale * np.sqrt(2 * (n_successors * log(2) + iota) / np.maximum(N, 1))
    return np.where(N > 0, radius, np.maximum(radius, 2))


def optimistic_laws(P_hat: Array, radius: Array, v: Array) -> Array:
    """Return the laws within `radius` of `P_hat` under which `v` has the largest mean. Unchecked.

    The shapes are ``P_hat[..., y, run]``, ``radius[..., run]`` and ``v[y, run]``, and the
    result is shaped like `P_hat`.
    """
    worst_first = ..., v.argsort(axis=0, kind="stable"), np.arange(v.shape[1])
    # Moving radius / 2 from the worst successors to the best lowers every partial sum by that.
    below = np.add.accumulate(P_hat[worst_first], -2)
    below -= radius[..., None, :] / 2
    np.minimum(np.maximum(below, 0.0, out=below), 1.0, out=below)
    below[..., -1, :] = 1.0
    below[..., 1:, :] = below[..., 1:, :] - below[..., :-1, :]
    laws = np.empty(below.shape)
    laws[worst_first] = below
    return laws


def optimistic_values(P_hat: Array, radius: Array, v: Array) -> Array:
    """Return the means ``[..., run]`` of `v` under `optimistic_laws`. Unchecked."""
    return np.einsum("...yr,yr->...r", optimistic_laws(P_hat, radius, v), v)


def optimistic_step(p_hat: ArrayLike, radius: float, v: ArrayLike) -> Array:
    """Return a law p that maximises ``p @ v`` among those with ``sum(abs(p - p_hat)) <= radius``.

    Parameters
    ----------
    p_hat : array [y]
        The law at the centre of the ball.
    radius
        At least 0. From 2 on, the ball holds every law.
    v : array [y]
        The value of each successor.

    Examples
    --------
    >>> optimistic_step([0.1, 0.6, 0.3], 0.4, [0, 1, 3]).round(6)
    array([0. , 0.5, 0.5])
    """
    centre, values = validate.probabilities("p_hat", p_hat), validate.finite("v", v)
    validate.shaped("p_hat", centre, y=None)
    validate.shaped("v", values, y=len(centre))
    radii = np.array([validate.number("radius", radius, 0)])
    return optimistic_laws(centre[:, None], radii, values[:, None])[:, 0]

"""L1 balls around empirical transitions: their radii, and the optimistic rows inside them."""

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.protocol import Task
from omdp_lib.learners.confidence.visits import Visits


class Balls(NamedTuple):
    """The distributions within L1 distance ``radius[x, a, run]`` of ``centre[x, a, y, run]``."""

    centre: Array
    radius: Array


class LatestBalls(Visits):
    """The balls of the current epoch, whose radii are ``radius(N, n_successors)``."""

    def __init__(self, task: Task, radius: Callable[[Array, IntArray], Array]) -> None:
        super().__init__(task)
        self._radius = radius
        self.renew()

    def renew(self) -> None:
        self.rows = Balls(self.P_hat, self._radius(self.N, self.n_successors))

    def best_means(self, k: int, v: Array) -> Array:
        """Return, for each pair of layer k, the largest plausible mean of ``v[y, run]``."""
        centre, radius = self.by_layer(self.P_hat)[k], self.rows.radius[self._layers[k]]
        return np.einsum("xayr,yr->xar", optimistic_rows(centre, radius, v), v)


def l1_radius(N: Array, n_successors: int | IntArray, iota: float, width: float = 1.0) -> Array:
    """Return the radii ``width * sqrt(2 (n_successors ln 2 + iota) / N)``. Unchecked.

    At width 1, one ball misses the true row with probability at most ``exp(-iota)``, so
    ``iota = ln(X A T / delta)`` covers all pairs at all times with probability ``1 - delta``.
    An unvisited pair gets at least 2, the whole simplex, whatever the width.
    """
    radius = width * np.sqrt(2 * (n_successors * log(2) + iota) / np.maximum(N, 1))
    return np.where(N > 0, radius, np.maximum(radius, 2))


def fpop_radius(N: Array, n_successors: IntArray, iota: float) -> Array:
    """Return the radii ``sqrt(2 n_successors iota / N)`` of FPOP's paper, or 2 where N is 0."""
    return np.where(N > 0, np.sqrt(2 * n_successors * iota / np.maximum(N, 1)), 2)


def optimistic_rows(P_hat: Array, radius: Array, v: Array) -> Array:
    """Return the rows within `radius` of `P_hat` under which `v` has the largest mean. Unchecked.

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
    rows = np.empty(below.shape)
    rows[worst_first] = below
    return rows


def optimistic_step(p_hat: ArrayLike, radius: float, v: ArrayLike) -> Array:
    """Return a distribution p that maximises ``p @ v``, given ``sum(abs(p - p_hat)) <= radius``.

    Parameters
    ----------
    p_hat : array [y]
        The distribution at the centre of the ball.
    radius
        At least 0. From 2 on, the ball holds every distribution.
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
    return optimistic_rows(centre[:, None], radii, values[:, None])[:, 0]

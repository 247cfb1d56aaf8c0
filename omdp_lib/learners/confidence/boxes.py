"""Boxes around empirical transitions, from Bernstein's inequality, and the best means in them."""

from typing import NamedTuple

import numpy as np

from omdp_lib.core.sums import accumulate
from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Task
from omdp_lib.learners.confidence.visits import Visits


class Boxes(NamedTuple):
    """The distributions between ``low[x, a, y, run] >= 0`` and ``high[x, a, y, run]``."""

    low: Array
    high: Array


class BernsteinBoxes(Visits):
    """The `bernstein_boxes` of the current epoch or, if `nested`, their intersection over epochs.

    Attributes
    ----------
    rows
        The `Boxes` of all pairs, padded like ``Visits.P_hat``.
    layers
        The `Boxes` of each layer.
    """

    def __init__(self, task: Task, iota: float, nested: bool = False) -> None:
        super().__init__(task)
        self._iota, self._nested = iota, nested
        self._real = 1.0 * (self.P_hat > 0)
        self.rows = Boxes(0 * self._real, self._real)
        self.renew()

    def renew(self) -> None:
        low, high = bernstein_boxes(self.P_hat, self.N, self._iota)
        latest = Boxes(low, high * self._real)
        self.rows = narrowed(self.rows, latest) if self._nested else latest
        self.layers = list(map(Boxes, *map(self.by_layer, self.rows)))

    def best_means(self, k: int, v: Array) -> Array:
        """Return, for each pair of layer k, the largest plausible mean of ``v[y, run]``."""
        return best_means(self.layers[k], v)


def bernstein_boxes(P_hat: Array, N: Array, iota: float) -> Boxes:
    """Return the rows p with ``|p - P_hat| <= sqrt(2 p iota / N) + iota / (3 N)`` in every entry.

    The shapes are ``P_hat[x, a, y, run]`` and ``N[x, a, run]``, unchecked. One entry of one box
    misses the truth with probability at most ``2 exp(-iota)``. An unvisited pair allows any row.
    """
    N = N[:, :, None]
    u = iota / np.maximum(N, 1)
    # Each side of the inequality is a quadratic in the square root of p.
    low = np.maximum(np.sqrt(P_hat + u / 6) - np.sqrt(u / 2), 0) ** 2
    high = np.minimum(np.sqrt(P_hat + 5 * u / 6) + np.sqrt(u / 2), 1) ** 2
    return Boxes(np.where(N > 0, low, 0.0), np.where(N > 0, high, 1.0))


def narrowed(old: Boxes, new: Boxes) -> Boxes:
    """Return the intersections, or the `new` box where no distribution is in both.

    That happens only if one of the two has missed the truth.
    """
    low, high = np.maximum(old.low, new.low), np.minimum(old.high, new.high)
    meet = ((low <= high).all(2) & (low.sum(2) <= 1) & (high.sum(2) >= 1))[:, :, None]
    return Boxes(np.where(meet, low, new.low), np.where(meet, high, new.high))


def best_means(boxes: Boxes, v: Array) -> Array:
    """Return ``[x, a, ..., run]``, the largest mean of ``v[y, ..., run]`` over a box.

    Examples
    --------
    >>> row = lambda *p: np.reshape(p, (1, 1, -1, 1))
    >>> box = Boxes(row(0.1, 0.2, 0.1), row(0.5, 0.9, 0.5))
    >>> best_means(box, np.array([[0.0], [1.0], [3.0]])).round(6)
    array([[[1.9]]])
    """
    X, A, Y, runs = boxes.low.shape
    order, ranked = v.argsort(axis=0), np.sort(v, axis=0)
    # With the pairs last, putting the successors in order copies whole rows.
    rows = order * runs + np.arange(runs)
    low, high = (ends.reshape(X * A, Y * runs).T for ends in (boxes.low, boxes.high))
    # The worst j successors keep their lower limits, or what the others have no room for.
    below = accumulate(low.take(rows[:-1], 0))
    above = accumulate(high.take(rows[:0:-1], 0))
    np.maximum(below, np.subtract(1, above, out=above)[::-1], out=below)
    below *= (ranked[1:] - ranked[:-1])[..., None]
    means = ranked[-1, ..., None] - np.add.reduce(below)
    return means.reshape(-1, X * A).T.reshape(X, A, *v.shape[1:])

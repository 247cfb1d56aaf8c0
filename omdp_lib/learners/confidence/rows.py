"""Confidence sets for rows of transitions, each with its relative-entropy projection.

Rows are arrays ``[x, a, y, run]``. Nothing here is checked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from omdp_lib.core.types import Array, BoolArray

TINY = 1e-150
"""Stands in for a zero probability wherever we divide by one or take its logarithm."""


class RowSets(Protocol):
    """A convex set of laws for each pair (x, a) and each run."""

    def nearest(self, w: Array) -> tuple[Array, list[BoolArray]]:
        """Return the laws p of the sets that minimise ``KL(p || w)``, for laws ``w >= TINY``.

        With them come disjoint masks shaped like p. A small change of w leaves the total of p
        in each mask as it is, shared in proportion to w, and leaves the other entries alone.
        """


@dataclass(frozen=True)
class Balls:
    """The laws within L1 distance ``radius[x, a, run]`` of ``centre[x, a, y, run]``.

    Examples
    --------
    >>> row = lambda *p: np.reshape(p, (1, 1, -1, 1))
    >>> ball = Balls(row(0.2, 0.3, 0.5), np.full((1, 1, 1), 0.2))
    >>> ball.nearest(row(0.6, 0.3, 0.1))[0].ravel().round(6)
    array([0.3, 0.3, 0.4])
    """

    centre: Array
    radius: Array

    def nearest(self, w: Array) -> tuple[Array, list[BoolArray]]:
        distance = np.einsum("xayr->xar", np.abs(w - self.centre))
        return _moved(
            self._project, w, distance > self.radius, self.centre, self.radius[:, :, None]
        )

    @staticmethod
    def _project(w: Array, centre: Array, radius: Array) -> tuple[Array, list[BoolArray]]:
        # The answer is the centre, raised to low * w and lowered to high * w, and each of the two
        # moves radius / 2. The raised entries are those whose ratio is below some threshold.
        ratio, half = centre / w, radius / 2
        below = (ratio[:, None] <= ratio).astype(float)
        under, over = "yzk,yk->zk", "zyk,yk->zk"
        lows = (np.einsum(under, below, centre) + half) / np.einsum(under, below, w)
        highs = (np.einsum(over, below, centre) - half) / np.einsum(over, below, w)
        low, high = lows.min(0, initial=1.0), highs.max(0, initial=1.0)
        raised = (ratio < low) | (low == 1)
        return np.minimum(np.maximum(ratio, low), high) * w, [raised, (ratio > high) & ~raised]


@dataclass(frozen=True)
class Boxes:
    """The laws between ``low[x, a, y, run] >= 0`` and ``high[x, a, y, run]``, entry by entry.

    Examples
    --------
    >>> row = lambda *p: np.reshape(p, (1, 1, -1, 1))
    >>> box = Boxes(row(0.0, 0.1, 0.1), row(0.2, 0.9, 0.9))
    >>> box.nearest(row(0.6, 0.3, 0.1))[0].ravel().round(6)
    array([0.2, 0.6, 0.2])
    """

    low: Array
    high: Array

    def nearest(self, w: Array) -> tuple[Array, list[BoolArray]]:
        outside = np.logical_or.reduce((w < self.low) | (w > self.high + TINY), 2)
        return _moved(self._project, w, outside, self.low, self.high)

    @staticmethod
    def _project(w: Array, low: Array, high: Array) -> tuple[Array, list[BoolArray]]:
        # The answer is c * w, clipped. Its total is linear in c between the corners.
        enters, leaves = low / w, high / w
        corners = np.concatenate([enters, leaves])
        scaled = corners * w[:, None]
        np.maximum(scaled, low[:, None], out=scaled)
        totals = np.minimum(scaled, high[:, None], out=scaled).sum(0)
        c = (corners * (totals <= 1)).max(0)
        p = np.minimum(np.maximum(c * w, low), high)
        free = (enters <= c) & (c < leaves)
        share = free * w
        rest = np.maximum(1 - p.sum(0), 0)
        return p + rest * share / np.maximum(share.sum(0), TINY), [free]


def _moved(
    project: Callable[..., tuple[Array, list[BoolArray]]],
    w: Array,
    outside: BoolArray,
    *sets: Array,
) -> tuple[Array, list[BoolArray]]:
    """Apply `project` to the rows that lie `outside` their sets, gathered as ``[y, row]``."""
    p, groups = w.copy(), [np.ones(w.shape, bool)]
    x, a, run = outside.nonzero()
    if len(x):
        rows = x, a, slice(None), run
        nearest, masks = project(*(array[rows].T.copy() for array in (w, *sets)))
        p[rows] = nearest.T
        groups += [np.zeros(w.shape, bool) for _ in masks[1:]]
        for group, mask in zip(groups, masks, strict=True):
            group[rows] = mask.T
    return p, groups

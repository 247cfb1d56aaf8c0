"""The relative-entropy projection of rows ``[x, a, y, run]`` on to balls and boxes. Unchecked."""

from collections.abc import Callable

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.learners.confidence.balls import Balls
from omdp_lib.learners.confidence.boxes import Boxes

TINY = 1e-150
"""Stands in for a zero probability wherever we divide by one or take its logarithm."""


def nearest_rows(w: Array, sets: Balls | Boxes) -> tuple[Array, list[BoolArray]]:
    """Return the rows p of the sets that minimise ``KL(p || w)``, for distributions ``w >= TINY``.

    With them come disjoint masks shaped like p. A small change of w leaves the total of p
    in each mask as it is, shared in proportion to w, and leaves the other entries alone.

    Examples
    --------
    >>> row = lambda *p: np.reshape(p, (1, 1, -1, 1))
    >>> ball = Balls(row(0.2, 0.3, 0.5), np.full((1, 1, 1), 0.2))
    >>> box = Boxes(row(0.0, 0.1, 0.1), row(0.2, 0.9, 0.9))
    >>> [nearest_rows(row(0.6, 0.3, 0.1), sets)[0].ravel().round(6) for sets in (ball, box)]
    [array([0.3, 0.3, 0.4]), array([0.2, 0.6, 0.2])]
    """
    if isinstance(sets, Balls):
        outside = np.einsum("xayr->xar", np.abs(w - sets.centre)) > sets.radius
        return _moved(_on_to_ball, w, outside, sets.centre, sets.radius[:, :, None])
    outside = np.logical_or.reduce((w < sets.low) | (w > sets.high + TINY), 2)
    return _moved(_on_to_box, w, outside, sets.low, sets.high)


def _on_to_ball(w: Array, centre: Array, radius: Array) -> tuple[Array, list[BoolArray]]:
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


def _on_to_box(w: Array, low: Array, high: Array) -> tuple[Array, list[BoolArray]]:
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

"""Running sums of large arrays."""

import math
from itertools import pairwise

import numpy as np

from omdp_lib.core.loops import traced
from omdp_lib.core.types import Array

SIDE_BY_SIDE = 200
"""numpy sums one line at a time. With this many adjacent lines, adding whole slices is quicker.
It takes four times as many if they are scattered in memory."""


def accumulate(values: Array, axis: int = 0) -> Array:
    """Replace `values` by its ``np.cumsum`` along `axis`, to the last bit, and return it.

    >>> accumulate(np.ones((3, 1000)))[:, 0]
    array([1., 2., 3.])
    """
    adjacent = math.prod(values.shape[axis:][1:])
    scattered = adjacent >= 16 and values.size >= 4 * SIDE_BY_SIDE * values.shape[axis]
    if traced(values) or (adjacent < SIDE_BY_SIDE and not scattered):
        return np.add.accumulate(values, axis, out=values)
    for before, here in pairwise(values.swapaxes(0, axis)):
        here += before
    return values


def running_totals(start: Array, steps: Array) -> Array:
    """Return ``start[a, run]`` and then its sum with each further one of ``steps[a, t, run]``."""
    totals = np.empty((len(start), steps.shape[1] + 1, start.shape[1]))
    totals[:, 0], totals[:, 1:] = start, steps
    return accumulate(totals, axis=1)

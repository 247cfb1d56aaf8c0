"""The constants of an MDP that are expected hitting times: the diameter and alpha."""

import math

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.models.chains import graph
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice, total

MAX_STATES = 500
"""Both constants take a planning problem for each state, so the work grows as X^4."""


def diameter(kernel: Kernel) -> float:
    """Return the longest expected hitting time between two states, each by its fastest policy.

    >>> diameter(Kernel(np.array([[0.75, 0.25], [0.5, 0.5]])))
    4.0
    """
    if not _communicating(kernel):
        return math.inf
    kernel = _small(kernel, "diameter")
    targets = np.eye(kernel.n_states, dtype=bool)
    return max(float(_hitting_times(kernel, y, fastest=True).max()) for y in targets)


def alpha(kernel: Kernel) -> float:
    """Return the least stationary probability of any state under any policy.

    By Kac's formula it is the reciprocal of the longest expected time to return to a state.

    >>> round(alpha(Kernel(np.array([[0.75, 0.25], [0.5, 0.5]]))), 4)
    0.3333
    """
    X, A = kernel.n_states, kernel.n_actions
    if not _communicating(kernel):
        return 0.0
    for a in range(A):
        if graph.class_labels(kernel.under(np.tile(np.arange(A) == a, (X, 1)))).any():
            return 0.0
    kernel = _small(kernel, "alpha")
    if any(graph.avoidable(kernel, x) for x in range(X)):
        return 0.0
    targets = np.eye(X, dtype=bool)
    away = (kernel.expect(_hitting_times(kernel, y, fastest=False))[y].max() for y in targets)
    return 1 / (1 + float(max(away)))


def _hitting_times(kernel: Kernel, target: BoolArray, fastest: bool) -> Array:
    """Return the least, or the greatest, expected time ``[x]`` to reach `target`."""
    if fastest:
        first = graph.head_for(kernel, target)
    else:
        hops = kernel.expect(graph.any_action(kernel).hops(target))
        first = choice.evenly(choice.near_best(hops, 0))
    options = np.column_stack([np.tile(~target[:, None], kernel.n_actions), target])
    policy = np.column_stack([first, target]) * options
    steps = np.full(first.shape, -1.0 if fastest else 1.0)
    return total.improve(kernel, steps, policy, options)[1].size


def _communicating(kernel: Kernel) -> bool:
    return not graph.class_labels(graph.any_action(kernel)).any()


def _small(kernel: Kernel, name: str) -> Kernel:
    if kernel.n_states > MAX_STATES:
        raise ValueError(
            f"P has {kernel.n_states:,} states, but {name} solves a planning problem for each "
            f"and is limited to {MAX_STATES}"
        )
    return Kernel(kernel.dense())

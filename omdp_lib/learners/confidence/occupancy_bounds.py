"""The least and the greatest probability of visiting a state, over a box of transition models."""

from collections.abc import Sequence
from itertools import pairwise
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Task
from omdp_lib.learners.confidence.boxes import BernsteinBoxes, Boxes, best_means
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.models.layered import layer_arrays
from omdp_lib.models.policies import as_policy

CACHE_FLOATS = 2**17
"""Targets are taken a few at a time, in arrays of about this size."""


class BanditBoxes(BernsteinBoxes):
    """The confidence sets of the bandit learners, with the occupancies that they allow.

    Attributes
    ----------
    iota
        ``ln(10 X^2 A T / delta)``. At full width, the probability that the boxes ever miss the
        true model is at most ``delta / 5``.
    Gamma
        At full width, a bound on the sum, over episodes and states, of the most by which a
        plausible model misjudges the probability of a visit. It fails with probability
        ``delta / 5``.
    """

    def __init__(self, task: Task, confidence: Confidence) -> None:
        X, A, L, T = task.n_states, task.n_actions, len(task.layers), task.T
        require_room([layer.stop - layer.start for layer in task.layers], A, task.runs)
        self.iota = iota = log(10 * X * X * A * T) - log(confidence.delta(task))
        self.Gamma = 32 * L * X * sqrt(A * T * iota) + 155 * L * X**3 * A * iota**2
        super().__init__(task, confidence.width**2 * iota)

    def upper(self, policy: Array) -> Array:
        """Return the upper occupancy bound ``[x, a, run]`` of a policy."""
        return policy * greatest_visits(policy, self.layers, np.array([1.0]))[0, :, None]

    def lower_and_upper(self, policy: Array) -> tuple[Array, Array]:
        """Return the least and the greatest plausible occupancy ``[x, a, run]`` of a policy."""
        both = greatest_visits(policy, self.layers, np.array([-1.0, 1.0]))
        return -policy * both[0, :, None], policy * both[1, :, None]


def greatest_visits(policy: Array, boxes: Sequence[Boxes], sign: Array) -> Array:
    """Return the largest ``sign[k] * mu(x)`` over the boxes, as ``[k, x, run]``. Unchecked.

    The policy is ``[x, a, run]``, and `boxes` has an entry for each layer.
    """
    X, _, runs = policy.shape
    # f[x, target, run] is the best value from x on. A target is a state and a sign.
    f = (np.eye(X)[:, :, None] * sign).reshape(X, -1, 1) * np.ones_like(policy[0, 0])
    first = X - len(boxes[-1].low)
    for box in reversed(boxes[:-1]):
        size, _, width, _ = box.low.shape
        here, there = slice(first - size, first), slice(first, first + width)
        few = max(4, CACHE_FLOATS // box.low.size)
        for target in range(first * len(sign), f.shape[1], few):
            later = slice(target, target + few)
            best = best_means(box, f[there, later])
            f[here, later] = np.add.reduce(policy[here, :, None] * best, 1)
        first -= size
    return f[0].reshape(X, -1, runs).swapaxes(0, 1)


def require_room(sizes: Sequence[int], n_actions: int, runs: int) -> None:
    """Refuse layers of these sizes if `greatest_visits` would not fit in memory."""
    moves = n_actions * max(x * y for x, y in pairwise([*sizes, 1]))
    memory.require(
        (12 * moves + 2 * sum(sizes)) * sum(sizes) * runs,
        "bounding the visits",
        "use fewer states or runs",
    )


def visit_bounds(
    policy: ArrayLike, low: Sequence[ArrayLike], high: Sequence[ArrayLike]
) -> tuple[Array, Array]:
    """Return the least and the greatest probability with which a policy can visit each state.

    Each bound is attained by some layered MDP with ``low <= P <= high``, but different states
    may need different ones. The greatest, times the policy, is the *upper occupancy bound*.

    Parameters
    ----------
    policy
        ``policy[x, a]``, or an action for each state.
    low, high
        One array ``[x, a, y]`` in [0, 1] for each layer, shaped like ``LayeredMDP.P``.

    Examples
    --------
    >>> last = np.ones((2, 1, 1))
    >>> least, greatest = visit_bounds([0, 0, 0], [[[[0.1, 0.5]]], last], [[[[0.6, 0.8]]], last])
    >>> least.round(9), greatest.round(9)
    (array([1. , 0.2, 0.5]), array([1. , 0.5, 0.8]))
    """
    lows = layer_arrays("low", low)
    if not isinstance(high, Sequence | np.ndarray) or len(high) != len(lows):
        raise ValueError(f"high must be a list with an array for each of low's {len(lows)} layers")
    boxes = [_checked_box(k, lows[k], high[k]) for k in range(len(lows))]
    sizes, A = [len(box.low) for box in boxes], boxes[0].low.shape[1]
    require_room(sizes, A, 1)
    pi = as_policy("policy", policy, sum(sizes), A)
    both = greatest_visits(pi[..., None], boxes, np.array([-1.0, 1.0]))
    return np.abs(both[0, :, 0]), both[1, :, 0]


def _checked_box(k: int, low: Array, given_high: ArrayLike) -> Boxes:
    validate.unit_interval(f"low[{k}]", low)
    high = validate.unit_interval(f"high[{k}]", given_high)
    validate.shaped(f"high[{k}]", high, x=len(low), a=low.shape[1], y=low.shape[2])
    validate.refuse(f"low[{k}]", low, low > high, f"it must not exceed high[{k}]")
    least, most, slack = low.sum(2), high.sum(2), validate.ROW_TOLERANCE
    validate.refuse(f"the sum of low[{k}]", least, least > 1 + slack, "it must be at most 1")
    validate.refuse(f"the sum of high[{k}]", most, most < 1 - slack, "it must be at least 1")
    return Boxes(low[..., None], high[..., None])

"""Choosing among actions: the best, the tied, and policy iteration for any criterion."""

from collections.abc import Callable
from functools import reduce
from typing import TypeVar

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.solution import ConvergenceError

Values = TypeVar("Values")

MAX_ITERATIONS = 1000
"""Policy iteration seldom needs more than a few dozen."""

WIDEST_TIE = 1e-6
"""Rounding errors above this, relative to the values, make an evaluation worthless."""

BLURRED = (
    "policy iteration did not converge: the chain of some policy mixes so slowly "
    "that rounding errors hide which action is better"
)


def across_actions(operation: np.ufunc, q: np.ndarray) -> np.ndarray:
    """Reduce ``q[x, a]`` over `a`. Numpy is slow along a short last axis, so go by columns."""
    X, A = q.shape
    by_columns = X > 30 * A and A < 16 and not q.flags.f_contiguous
    return reduce(operation, q.T) if by_columns else operation.reduce(q, 1)


def mean(policy: Array, q: Array) -> Array:
    """Return ``sum_a policy[x, a] q[x, a]``."""
    return np.einsum("xa,xa->x", policy, q)


def near_best(q: Array, slack: Array | float) -> BoolArray:
    """Mark the actions whose ``q[x, a]`` is within ``slack[x]`` of the best."""
    return q >= (across_actions(np.maximum, q) - slack)[:, None]


def unbeaten(score: Array, scale: Array, tie: float, allowed: BoolArray | bool = True) -> BoolArray:
    """Mark the allowed actions that no other beats by more than their errors, ``tie * scale``."""
    error = tie * scale
    surely = across_actions(np.maximum, np.where(allowed, score - error, -np.inf))
    return allowed & (score + error >= surely[:, None])


def improving(advantage: Array, scale: Array, tie: float, allowed: BoolArray) -> BoolArray:
    """Do as `unbeaten`, knowing that the present policy's advantage is exactly 0.

    So an action that seldom moves is not taken for a tie, though its advantage is tiny beside the
    errors of the others. A policy may repeat it for long enough to make that matter.
    """
    for subset in advantage >= -tie * scale, advantage > tie * scale:
        subset &= allowed
        allowed = np.where(across_actions(np.logical_or, subset)[:, None], subset, allowed)
    return unbeaten(advantage, scale, tie, allowed)


def advantages(kernel: Kernel, r: Array, h: Array, size: Array) -> tuple[Array, Array]:
    """Return ``r + P h - h`` and the scale of its error, if ``size[x]`` is that of h's.

    A move that changes nothing adds no error, so a probability of 1e-17 beside it still counts.
    """
    scale = np.abs(r) + kernel.expect_move(lambda x, y: (x != y) * (size[x] + size[y]))
    return r + kernel.expect_move(lambda x, y: h[y] - h[x]), scale


def evenly(actions: BoolArray) -> Array:
    """Return the policy that is uniform on the marked ``actions[x, a]``.

    >>> evenly(near_best(np.array([[0.3, 0.1 + 0.2, 0.2]]), slack=1e-12))
    array([[0.5, 0.5, 0. ]])
    """
    policy = actions.astype(np.float64)
    return policy / across_actions(np.add, policy)[:, None]


def tie_scale(size: Array, r: Array) -> Array:
    """Return what the margin for ties multiplies, in sums whose terms have this `size`.

    A policy loses up to the margin at every step. So where values dwarf the rewards `r`, the
    margin narrows to a few units in the last place.
    """
    return np.minimum(size, 1e3 * np.abs(r).max() + 1e-3 * size)


def blurred(best: BoolArray, scale: Array, r: Array) -> bool:
    """Tell whether some of the `best` actions ``[x, a]`` are tied only for lack of digits."""
    if np.count_nonzero(best) == len(best):
        return False
    wide = best & (TIE * scale > 10 * WIDEST_TIE * np.abs(r[best]).max())
    return bool(wide[best.sum(1) > 1].any())


def policy_iteration(
    policy: Array,
    evaluate: Callable[[Array], Values],
    best_actions: Callable[[Values, float], BoolArray],
) -> tuple[Array, Values, BoolArray]:
    """Improve `policy` until it plays best actions only.

    A state keeps its actions for as long as they are among the best, so exact arithmetic could
    never bring a policy back. If one does return, rounding has decided between equals, and the
    margin for ties is widened.

    Parameters
    ----------
    policy : array [x, a]
    evaluate : function of a policy
    best_actions : function of what `evaluate` returns, and of the relative margin for ties

    Returns
    -------
    The last policy, its evaluation and its best actions ``[x, a]``.
    """
    tie, seen = TIE, set[int]()
    for _ in range(MAX_ITERATIONS):
        values = evaluate(policy)
        best, played = best_actions(values, tie), policy > 0
        improvable = np.flatnonzero(played & ~best) // policy.shape[1]
        if len(improvable) == 0:
            return policy, values, best
        if (key := hash(played.tobytes())) in seen:
            tie, seen = 10 * tie, set()
            if tie > WIDEST_TIE:
                raise ConvergenceError(BLURRED)
        seen.add(key)
        policy = policy.copy()
        policy[improvable] = evenly(best[improvable])
    raise ConvergenceError(f"policy iteration did not converge in {MAX_ITERATIONS} iterations")

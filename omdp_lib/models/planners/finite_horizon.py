"""A fixed number of steps: ``v_t = max_a (r_t + discount * P v_{t+1})``, by backward induction."""

from functools import cached_property

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.types import Array
from omdp_lib.core.weights import TIE
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners.choice import across_actions, mean
from omdp_lib.models.solution import Solution, representable


def require_memory(kernel: Kernel, horizon: int) -> None:
    """Refuse a horizon whose policy and values cannot be stored."""
    X, A = kernel.n_states, kernel.n_actions
    what = f"horizon is {horizon}, and a plan that long for {X} states and {A} actions"
    advice = "shorten the horizon, or use a discount or the average reward"
    memory.require(min(horizon, 1e200) * X * (3.3 * A + 6), what, advice)


def backward_induction(
    kernel: Kernel, r: Array, terminal: Array, discount: float, policy: Array | None = None
) -> Array:
    """Return the best values ``v[t, x]`` under ``r[t, x, a]``, or those of ``policy[t, x, a]``.

    They have a last row more, for ``terminal[x]``.

    >>> one_state = Kernel(np.ones((2, 1)))
    >>> backward_induction(one_state, np.array([[[1, 2]], [[4, 3]]]), np.zeros(1), 1.0)
    array([[6.],
           [4.],
           [0.]])
    """
    T, X, _ = r.shape
    v = np.empty((T + 1, X))
    v[T] = terminal
    for t in reversed(range(T)):
        q = kernel.backup(r[t], discount * v[t + 1])  # r + discount * P v
        v[t] = across_actions(np.maximum, q) if policy is None else mean(policy[t], q)
    return v


class Plan(Solution):
    """A solution with a horizon. Its `q` and `policy` are large, so they are found on first use."""

    _problem: tuple[Kernel, Array, float]

    def __init__(
        self,
        kernel: Kernel,
        start: int,
        r: Array,
        terminal: Array,
        discount: float,
        policy: Array | None,
    ) -> None:
        with np.errstate(all="ignore"):
            v = representable(backward_induction(kernel, r, terminal, discount, policy))
        v.flags.writeable = False  # What is found later depends on it.
        vars(self).update(v=v, start=start, _problem=(kernel, r, discount))
        if policy is not None:
            vars(self).update(policy=policy)

    @cached_property
    def q(self) -> Array:
        return representable(self._action_values()).transpose(2, 0, 1)

    @cached_property
    def policy(self) -> Array:
        """Share evenly among the actions whose q is the largest up to rounding."""
        q = self._action_values()
        top = q.max(1, keepdims=True)
        # A value near 0 may be a cancellation, so the margin grows with the values that follow.
        later = 1e-3 * np.abs(self.v[1:].T, order="C")
        best = q >= top - TIE * (np.abs(top) + later.max(0))
        if np.count_nonzero(best) > top.size:  # Only those that a best action leads to count.
            size = self._problem[0].expect(later).max(1, keepdims=True, where=q == top, initial=0)
            best = q >= top - TIE * (np.abs(top) + size)
            return (best / best.sum(1, keepdims=True)).transpose(2, 0, 1)
        q[:] = best
        return q.transpose(2, 0, 1)

    def __repr__(self) -> str:
        return f"Solution(value={self.value:.6g}, policy of shape {self._problem[1].shape})"

    def _action_values(self) -> Array:
        """Return ``q[x, a, t]``. Now that v is known, one product serves all steps."""
        kernel, r, discount = self._problem
        with np.errstate(all="ignore"):
            q = kernel.expect(np.multiply(discount, self.v[1:].T, order="C"))
            q += r.transpose(1, 2, 0)
        return q

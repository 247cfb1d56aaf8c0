"""The linear system behind every evaluation: a chain that sooner or later stops.

The chain moves from x to y with probability ``Q[x, y]`` and stops with probability ``stop[x]``.
Its fundamental matrix ``N = inv(I - Q)`` counts the expected visits to y from x. Discounting is
stopping with probability ``1 - discount``; a hitting time is the time to stop at a target.

The diagonal of `Q` is never read. ``1 - Q[x, x]`` is the probability of stopping or moving
elsewhere, and adding those up keeps the digits that the subtraction would cancel.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.models.chains.fundamental import Stopped, dense
from omdp_lib.models.kernel import Kernel


def stopped(Q: Any, stop: Array) -> Stopped:
    """Prepare to solve with ``I - Q``, for a dense or sparse `Q`.

    >>> stopped(np.array([[0.5, 0.5], [0.0, 0.75]]), np.array([0, 0.25])).totals(np.ones(2))
    array([6., 4.])
    """
    if not isinstance(Q, np.ndarray):
        from omdp_lib.models.chains.state_reduction import reduced

        return reduced(Q, stop)
    return dense(Q, stop)


def stopped_at(chain: Kernel, targets: BoolArray) -> Stopped:
    """Stop a chain as it reaches a target. Totals and visits are 0 at the targets."""
    rest = np.flatnonzero(~targets)
    rows = chain.matrix[rest]
    inner = stopped(rows[:, rest], rows @ targets.astype(np.float64))

    def extended(solve: Callable[[Array], Array]) -> Callable[[Array], Array]:
        def on_all_states(b: Array) -> Array:
            result = np.zeros(chain.n_states)
            result[rest] = solve(b[rest])
            return result

        return on_all_states

    return Stopped(extended(inner.totals), extended(inner.visits))

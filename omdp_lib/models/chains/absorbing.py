"""The linear system behind every evaluation: a chain that sooner or later is absorbed.

The chain moves from x to y with probability ``Q[x, y]`` and stops with probability ``stop[x]``.
Its fundamental matrix ``N = inv(I - Q)`` counts the expected visits to y from x. Discounting is
stopping with probability ``1 - discount``; a hitting time is the time to stop at a target.

The diagonal of `Q` is never read. ``1 - Q[x, x]`` is the probability of stopping or moving
elsewhere, and adding those up keeps the digits that the subtraction would cancel.

The error in each entry of ``N @ r`` is small beside the same entry of ``N @ abs(r)``, whatever
the other entries are. Where no method can promise that, a `ConvergenceError` is raised.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.models.chains.fundamental import Fundamental, dense
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.solution import ConvergenceError

MOST_STEPS = 1e290
"""Over a longer time, probabilities that have underflowed could add up to something."""


def absorbing(Q: Any, stop: Array) -> Fundamental:
    """Prepare to solve with ``I - Q``, for a dense or sparse `Q`.

    >>> absorbing(np.array([[0.5, 0.5], [0.0, 0.75]]), np.array([0, 0.25])).totals(np.ones(2))
    array([6., 4.])
    """
    with np.errstate(all="ignore"):
        if isinstance(Q, np.ndarray):
            N = dense(Q, stop)
        else:
            from omdp_lib.models.chains.state_reduction import reduced

            N = reduced(Q, stop)
        if (stop > 1 / MOST_STEPS).all() or (N.totals(np.ones(len(stop))) < MOST_STEPS).all():
            return N
    raise ConvergenceError(
        f"the solver did not converge: the chain takes over {MOST_STEPS:.0e} steps "
        "to leave some set of states, which is beyond floating point"
    )


def discounting(chain: Kernel, discount: float) -> Fundamental:
    """Stop a chain with probability ``1 - discount`` at every step."""
    return absorbing(discount * chain.matrix, np.full(chain.n_states, 1 - discount))


def absorbed_at(chain: Kernel, targets: BoolArray) -> Fundamental:
    """Stop a chain as it reaches a target. Totals and visits are 0 at the targets."""
    rest = np.flatnonzero(~targets)
    rows = chain.matrix[rest]
    inner = absorbing(rows[:, rest], rows @ targets.astype(np.float64))

    def extended(solve: Callable[[Array], Array]) -> Callable[[Array], Array]:
        def on_all_states(b: Array) -> Array:
            result = np.zeros(chain.n_states)
            result[rest] = solve(b[rest])
            return result

        return on_all_states

    return Fundamental(extended(inner.totals), extended(inner.visits))

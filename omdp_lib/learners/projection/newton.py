"""Newton's method for a batch of problems, with each step halved until it helps."""

from collections.abc import Callable
from typing import Any

import numpy as np

from omdp_lib.core.loops import until, vouched
from omdp_lib.core.types import Array

MAX_STEPS = 200
MAX_HALVINGS = 11


def newton(residual: Callable[[Array], Any], direction: Callable[[Any], Array], z: Array) -> Array:
    """Move each ``z[..., problem]`` along its `direction` until its `residual` is negligible.

    ``residual(z)`` is a named tuple of arrays. For each problem, its ``misfit`` is the size of
    the residual, and ``settled`` says whether that is negligible.
    """

    def advance(state: tuple[Array, Any]) -> tuple[Array, Any]:
        z, now = state

        def better(trial: tuple[Array, Any]) -> Any:
            return trial[1].settled | (trial[1].misfit < now.misfit)

        def halve(trial: tuple[Array, Any]) -> tuple[Array, Any]:
            step = np.where(better(trial), trial[0], trial[0] / 2)
            return step, residual(z + step)

        step = direction(now)
        whole = step, residual(z + step)
        step, after = until(lambda trial: better(trial).all(), halve, whole, MAX_HALVINGS)
        return z + step, after

    z, now = until(lambda state: state[1].settled.all(), advance, (z, residual(z)), MAX_STEPS)
    return vouched(
        z,
        now.settled.all(),
        lambda: (
            f"the projection has not converged after {MAX_STEPS} steps: "
            f"its residual still has length {now.misfit.max() ** 0.5:.3g}"
        ),
    )

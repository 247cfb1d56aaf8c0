"""The relative-entropy projection on to the occupancy measures of a layered MDP."""

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.learners.projection.flows import flows_of
from omdp_lib.models.layered import LayeredMDP

MAX_STEPS = 200
MAX_HALVINGS = 12


def project(mdp: LayeredMDP, log_weights: Array) -> Array:
    """Return the log of the occupancy measure nearest to ``exp(log_weights[x, a, ...])``.

    The answer is ``log_weights + B v``, with ``(B v)(x, a) = sum_y P(y | x, a) v(y) - v(x)``,
    for the v that minimises the convex function ``v(x0) + sum(exp(log_weights + B v))``.
    That function's gradient is inflow minus outflow. Newton's method is applied to the logarithm
    of their ratio, which is nearly linear in v, and as accurate in a rare state as in a busy one.

    Examples
    --------
    >>> mdp = LayeredMDP([[[[1.0], [1.0]]]])
    >>> np.exp(project(mdp, np.log([[1.0, 3.0]]))).round(8)
    array([[0.25, 0.75]])
    """
    flows = flows_of(mdp)
    log_omega = flows.pad(validate.finite("log_weights", log_weights))
    now = flows.balance(log_omega)
    for _ in range(MAX_STEPS):
        if now.settled.all():
            return flows.unpad(log_omega).reshape(np.shape(log_weights))
        step = flows.newton_step(now)
        for _ in range(MAX_HALVINGS):
            trial = log_omega + step
            after = flows.balance(trial)
            better = after.settled | (after.misfit < now.misfit)
            if better.all():
                break
            step[..., ~better] /= 2
        log_omega, now = trial, after
    raise ValueError(
        f"the projection has not converged after {MAX_STEPS} steps: "
        f"the logarithms of inflow and outflow still differ by {np.abs(now.excess).max():.3g}"
    )

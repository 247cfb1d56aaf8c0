"""The relative-entropy projection on to the occupancy measures of a layered MDP."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.learners.projection.flows import Balance, flows_of
from omdp_lib.learners.projection.newton import newton
from omdp_lib.models.layered import LayeredMDP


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

    def newton_step(balance: Balance) -> Array:
        v = flows.solve_linearised(balance)  # ln(inflow / outflow) = 0, to first order in v
        return flows.B(v)

    start = flows.reachable_part(log_weights)
    return newton(flows.balance, newton_step, start).reshape(np.shape(log_weights))

"""Check the arguments of a planning problem and hand it to the planner for its criterion."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import average, discounted, finite_horizon, gain_bias, total
from omdp_lib.models.policies import as_policy
from omdp_lib.models.solution import GainOnly, Solution, representable


def as_discount(discount: Any) -> float | None:
    """Return the discount factor of an occupancy measure."""
    if discount is not None and validate.number("discount", discount, 0, 1) == 1:
        raise ValueError(
            f"discount is {discount!r}, but an occupancy measure sums to 1 and needs one below 1: "
            "solve and evaluate take discount=1, for the total reward until termination"
        )
    return None if discount is None else float(discount)


def as_rewards(kernel: Kernel, r: ArrayLike, horizon: int | None = None) -> Array:
    """Return finite rewards ``[x, a]``; with a horizon they may be ``[t, x, a]`` too."""
    array = validate.finite("r", r)
    steps = {"t": horizon} if horizon is not None and array.ndim == 3 else {}
    validate.shaped("r", array, **steps, x=kernel.n_states, a=kernel.n_actions)
    return array


def plan(
    kernel: Kernel,
    start: int,
    policy: ArrayLike | None,
    r: ArrayLike,
    discount: float | None,
    horizon: int | None,
    terminal: ArrayLike | None,
) -> Solution:
    """Evaluate `policy`, or find the best one if it is None."""
    if horizon is not None:
        return _with_horizon(kernel, start, policy, r, discount, horizon, terminal)
    if terminal is not None:
        raise ValueError("terminal is given, but horizon is None: only a finite horizon has an end")
    r = as_rewards(kernel, r)
    pi = None if policy is None else as_policy("policy", policy, *r.shape)
    # The planners see rewards below 1 in size. Scaling by a power of two changes no digit.
    power = np.frexp(np.abs(r).max())[1]
    r = np.ldexp(r, -power)
    gains = None
    if discount is None:
        bias = average.solve(kernel, r) if pi is None else gain_bias.evaluate(kernel, pi, r)
        pi, v, q, gains = bias.policy, bias.v, bias.q, np.ldexp(bias.gains, power)
        if not gain_bias.bias_is_accurate(bias, r):
            return GainOnly(pi, start, gains)
    elif (b := validate.number("discount", discount, 0, 1)) == 1:
        pi, v = total.solve(kernel, r) if pi is None else (pi, total.evaluate(kernel, pi, r))
        q = r + kernel.expect(v)
    else:
        if pi is None:
            pi, values = discounted.solve(kernel, r, b)
        else:
            values = discounted.evaluate(kernel, pi, r, b)
        v, q = values.level + values.v, values.level + values.q
    with np.errstate(over="ignore"):
        v, q = representable(np.ldexp(v, power)), representable(np.ldexp(q, power))
    return Solution(pi, v, q, start, gains)


def _with_horizon(
    kernel: Kernel,
    start: int,
    policy: ArrayLike | None,
    r: ArrayLike,
    discount: float | None,
    horizon: int,
    terminal: ArrayLike | None,
) -> Solution:
    n, X, A = validate.count("horizon", horizon), kernel.n_states, kernel.n_actions
    finite_horizon.require_memory(kernel, n)
    kept = as_rewards(kernel, r, n).mT.copy().mT  # The plan's own copy, action by action.
    r = np.broadcast_to(kept, (n, X, A))
    b = 1.0 if discount is None else validate.number("discount", discount, 0, 1)
    end = np.zeros(X) if terminal is None else validate.finite("terminal", terminal)
    validate.shaped("terminal", end, x=X)
    pi = None if policy is None else validate.floats("policy", policy)
    if pi is not None and pi.ndim == 3:
        validate.shaped("policy", pi, t=n, x=X, a=A)
        pi = validate.probabilities("policy", pi)
    elif pi is not None:
        pi = np.broadcast_to(as_policy("policy", pi, X, A), (n, X, A))
    return finite_horizon.Plan(kernel, start, r, end, b, pi)

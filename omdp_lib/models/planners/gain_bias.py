"""The long-run average reward of a policy, for any chain structure.

The gain ``rho[x]`` and the bias ``h[x]`` solve ``rho = P rho`` and the Poisson equation
``rho + h = r + P h``, and h averages to 0 in the long run from every state.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.chains.absorbing import absorbed_at
from omdp_lib.models.chains.series import mixes_fast, relative_values
from omdp_lib.models.chains.stationary import LongRun
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice
from omdp_lib.models.solution import ConvergenceError


class Values(NamedTuple):
    """A policy with its gains ``[x]``, its bias ``v[x]`` and its action values ``q[x, a]``."""

    policy: Array
    gains: Array
    v: Array
    q: Array
    gain_size: Array
    """The long-run average of ``abs(r)``: the scale of each gain's rounding error."""
    bias_size: Array
    """The same for the bias, to which an error in the gain adds at every step."""
    long_run: LongRun


def evaluate(kernel: Kernel, policy: Array, r: Array) -> Values:
    """Return the values of ``policy[x, a]`` under the rewards ``r[x, a]``.

    >>> evaluate(Kernel(np.eye(2)[::-1]), np.ones((2, 1)), np.array([[1.0], [0.0]])).v
    array([ 0.25, -0.25])
    """
    chain, r_pi = kernel.under(policy), choice.mean(policy, r)
    if mixes_fast(chain):
        with suppress(ConvergenceError):
            return evaluate_by_series(kernel, policy, r)
    long_run = LongRun(chain)
    # A reward that all states share has no bias, and would only add its rounding errors.
    level = r_pi[long_run.references][np.abs(r_pi[long_run.references]).argmin()]
    excess, spread = long_run.average(r_pi - level), long_run.average(np.abs(r_pi - level))
    totals = absorbed_at(chain, long_run.references).totals
    h, size = totals(r_pi - level - excess), totals(np.abs(r_pi - level) + spread)
    rho, h = long_run.average(r_pi), h - long_run.average(h)
    q = r - rho[:, None] + kernel.expect(h)
    return Values(
        policy, rho, h, q, long_run.average(np.abs(r_pi)), size + long_run.average(size), long_run
    )


def evaluate_by_series(kernel: Kernel, policy: Array, r: Array) -> Values:
    """Do as `evaluate`, or raise a `ConvergenceError`. The bias holds if the chain `mixes_fast`."""
    chain, r_pi = kernel.under(policy), choice.mean(policy, r)
    if (summed := relative_values(chain, r_pi, 1.0)) is None:
        raise ConvergenceError("the series for the bias did not converge: the chain mixes slowly")
    rho, h = summed
    size = np.full(len(h), np.abs(h).max() + np.abs(r_pi).max())
    gains, q = np.full(len(h), rho), r - rho + kernel.expect(h)
    return Values(policy, gains, h, q, size, size, LongRun(chain))


def bias_is_accurate(values: Values, r: Array) -> bool:
    """Tell whether the bias has six digits, beside the larger of itself and the rewards.

    It has none if the chain seldom moves between two parts whose gains agree to rounding.
    """
    largest = np.abs(values.v).max() + np.abs(r[values.policy > 0]).max()
    return bool(np.finfo(float).eps * values.bias_size.max() <= choice.WIDEST_TIE * largest)

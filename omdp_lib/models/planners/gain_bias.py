"""The long-run average reward of a policy, for any chain structure.

The gain ``rho[x]`` and the bias ``h[x]`` solve ``rho = P rho`` and the Poisson equation
``rho + h = r + P h``, and h averages to 0 in the long run from every state.
"""

from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.chains.series import relative_values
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


def poisson(chain: Kernel, r: Array) -> tuple[Array, Array]:
    """Return the gain ``[x]`` and the bias ``[x]`` of a chain with rewards ``r[x]``.

    >>> poisson(Kernel(np.array([[0.0, 1.0], [1.0, 0.0]])), np.array([1.0, 0.0]))
    (array([0.5, 0.5]), array([ 0.25, -0.25]))
    """
    if (summed := relative_values(chain, r, 1.0)) is not None:
        return np.full(len(r), summed[0]), summed[1]
    long_run = LongRun(chain)
    rho = long_run.average(r)
    h = long_run.until_home.totals(r - rho)
    return rho, h - long_run.average(h)


def evaluate(kernel: Kernel, policy: Array, r: Array) -> Values:
    """Return the values of ``policy[x, a]`` under the rewards ``r[x, a]``."""
    return _values(kernel, policy, r, *poisson(kernel.under(policy), choice.mean(policy, r)))


def evaluate_if_brisk(kernel: Kernel, policy: Array, r: Array) -> Values:
    """Do as `evaluate` if the chain mixes fast, and otherwise raise a `ConvergenceError`."""
    if (summed := relative_values(kernel.under(policy), choice.mean(policy, r), 1.0)) is None:
        raise ConvergenceError("the series for the bias did not converge: the chain mixes slowly")
    return _values(kernel, policy, r, np.full(len(r), summed[0]), summed[1])


def _values(kernel: Kernel, policy: Array, r: Array, rho: Array, h: Array) -> Values:
    return Values(policy, rho, h, r - rho[:, None] + kernel.expect(h))

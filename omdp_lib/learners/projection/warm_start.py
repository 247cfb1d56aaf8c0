"""Cheap first guesses at the projections of many points near one occupancy measure."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.learners.projection.flows import TOLERANCE, Flows
from omdp_lib.learners.projection.tridiagonal import assemble

UNKNOWNS = range(16, 257)
"""With fewer unknowns Newton's steps are cheap already, and with more an inverse is dear."""

REACH = 4.0
"""The largest change of a log-weight for which a guess is worth making."""

SHRINK = 0.7
"""The guess is left as it is once a step fails to cut the largest excess by this factor."""


def warm_start(flows: Flows, log_omega: Array, changes: Array) -> Array:
    """Add some ``B v`` to each of ``changes[x, a, k]``, which leaves its projection as it was.

    `log_omega` is an occupancy measure ``[x, a]``, and v is chosen so that adding the result to
    it nearly gives another. All steps for all k share the derivative at `log_omega`.
    """
    (L, W, A), n = flows.shape, changes.shape[-1]
    balance = flows.balance(log_omega[..., None])
    inverse = np.linalg.inv(assemble(*flows.derivative(balance))[0])
    sources, policy = balance.sources[..., 0], balance.policy.swapaxes(2, 3)
    live = flows.reachable[..., None]
    change, ratio, largest = flows.pad(changes, outside=0), np.ones((L, W, n)), np.inf
    while True:
        factor = np.exp(change)
        ratio[0], ratio[1:] = 1, sources @ factor[:-1].reshape(L - 1, W * A, n)
        excess = np.log(ratio / (policy @ factor)[:, :, 0]) * live
        before, largest = largest, np.abs(excess).max()
        if not TOLERANCE / 2 < largest < SHRINK * before:
            return flows.unpad(change)
        step = flows.B((inverse @ excess.reshape(L * W, n)).reshape(L, W, n))
        if np.abs(step).max() > 10 * REACH:
            return flows.unpad(change)
        change -= flows.pad(step, outside=0)

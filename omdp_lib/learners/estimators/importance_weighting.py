"""Importance weighting along the walk of one episode."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Observation
from omdp_lib.models.layered import LayeredMDP


def importance_weighted(mdp: LayeredMDP, policy: Array, walk: Observation, seen: Array) -> Array:
    """Return ``seen[layer, run] / omega(x, a)`` on the pairs of the walk, and 0 on all others.

    omega is computed from ``policy[x, a, run]``, the law that the walk was really drawn from.
    """
    x, a, run = walk.state, walk.action, np.arange(policy.shape[-1])
    estimate = np.zeros(policy.shape)
    estimate[x, a, run] = seen / (mdp.visits(policy)[x, run] * policy[x, a, run])
    return estimate

"""Importance weighting along the walk of one episode."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Observation
from omdp_lib.models.layered import LayeredMDP


def importance_weighted(mdp: LayeredMDP, walk: Observation, seen: Array) -> Array:
    """Return ``seen[layer, run] / omega(x, a)`` on the pairs of the walk, and 0 on all others.

    omega is the occupancy measure of ``walk.policy``, with which the walk was really drawn.
    """
    omega = mdp.visits(walk.policy)[:, None] * walk.policy
    x, a, run = walk.state, walk.action, np.arange(omega.shape[-1])
    estimate = np.zeros_like(omega)
    estimate[x, a, run] = seen / omega[x, a, run]
    return estimate

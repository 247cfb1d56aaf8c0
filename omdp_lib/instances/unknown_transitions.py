"""Layered problems that are hard for a learner who sees only its own walk and has no map."""

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Oblivious
from omdp_lib.instances.adversaries import constant
from omdp_lib.models.layered import LayeredMDP


def roadworks(T: int, diverted: float = 0.1) -> tuple[LayeredMDP, Oblivious]:
    """Return a town whose centre is best avoided at first, and best ever after.

    From the start, which pays 1, action 0 leads to the centre (state 1). Action 1 leads to the
    bypass (state 2), but with probability `diverted` to the centre. The bypass pays 1/2. The
    centre pays nothing in the first fifth of the episodes, and then 0.8.

    >>> mdp, rewards = roadworks(100)
    >>> mdp.occupancy([1, 0, 0]).sum(1)
    array([1. , 0.1, 0.9])
    """
    T, diverted = validate.count("T", T), validate.number("diverted", diverted, 0, 1)
    mdp = LayeredMDP([np.array([[[1, 0], [diverted, 1 - diverted]]]), np.ones((2, 2, 1))])

    def block(t: IntArray) -> Array:
        pay = np.where(t[:, None] < T // 5, [1, 0, 0.5], [1, 0.8, 0.5])
        return pay[:, :, None, None].repeat(2, axis=2)

    return mdp, Oblivious(lambda rng, runs: block, T, (3, 2), shared=True)


def combination_lock(T: int, L: int = 6, toll: float = 0.3) -> tuple[LayeredMDP, Oblivious]:
    """Return a track on which only `L` right actions in a row lose nothing, and its rewards.

    After the start, each layer has a state on the track and then one off it. Action 0 stays on
    the track, and action 1 leaves it for good. Every step pays 1, except the one that leaves:
    that pays ``1 - toll`` at the start, and nothing later.

    >>> mdp, rewards = combination_lock(100, L=3)
    >>> mdp.occupancy(np.full((5, 2), 0.5)).sum(1)
    array([1.  , 0.5 , 0.5 , 0.25, 0.75])
    """
    L, toll = validate.count("L", L, 2, 10_000), validate.number("toll", toll, 0, 1)
    onwards = np.array([np.eye(2), [[0.0, 1.0], [0.0, 1.0]]])
    rewards = np.ones((2 * L - 1, 2))
    rewards[1::2, 1], rewards[0, 1] = 0, 1 - toll
    mdp = LayeredMDP([onwards[:1], *[onwards] * (L - 2), np.ones((2, 2, 1))])
    return mdp, constant(T, rewards)

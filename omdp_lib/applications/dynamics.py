"""What the models do alike with their transitions: make them mix, unroll them, measure them."""

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.models.layered import LayeredMDP
from omdp_lib.models.mdp import MDP


def mixed_with_uniform(P: Array, name: str, probability: float) -> Array:
    """Return ``P[..., y]``, with the successor drawn uniformly instead with this probability."""
    probability = validate.number(name, probability, 0, 1)
    return (1 - probability) * P + probability / P.shape[-1]


def unrolled(P: Array, start: int, layers: int) -> LayeredMDP:
    """Return the episodes that take `layers` steps by ``P[x, a, y]`` from the state `start`."""
    steps = [P[[start]], *[P] * (layers - 1)]
    return LayeredMDP([*steps[:-1], steps[-1].sum(-1, keepdims=True)])


def unrolled_states(n_states: int, start: int, layers: int) -> tuple[IntArray, IntArray]:
    """Return the layer, and the state of `P`, that each state of `unrolled` stands for.

    >>> [each.tolist() for each in unrolled_states(3, 1, 2)]
    [[0, 1, 1, 1], [1, 0, 1, 2]]
    """
    return np.divmod(np.r_[start, n_states : layers * n_states], n_states)


def unrolled_rewards(r: Array, start: int) -> Array:
    """Return ``r[t, layer, x, a]`` as the rewards ``[t, x, a]`` of `unrolled`."""
    return r[:, *unrolled_states(r.shape[2], start, r.shape[1])]


def constants(walk: MDP | None = None, episodes: LayeredMDP | None = None) -> dict[str, float]:
    """Return what the theorems ask about a continuing problem, an episodic one, or both."""
    found = {}
    if walk is not None:
        found = {"kappa": walk.kappa, "mixing_time": walk.mixing_time, "alpha": walk.alpha}
    return found if episodes is None else found | {"episodic_alpha": episodes.alpha}

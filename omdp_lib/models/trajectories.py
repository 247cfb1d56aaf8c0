"""Every trajectory of a small MDP with its probability: exact expectations, with no sampling."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.models.layered import LayeredMDP
from omdp_lib.models.mdp import MDP
from omdp_lib.models.policies import as_policy

MAX_TRAJECTORIES = 1_000_000
MAX_STEPS = 1_000


class Trajectory(NamedTuple):
    """One walk. The arrays have an entry for each step, as in an episode's `Observation`."""

    probability: float
    state: IntArray
    action: IntArray
    next_state: IntArray


def trajectories(
    mdp: LayeredMDP | MDP, policy: ArrayLike, steps: int | None = None
) -> list[Trajectory]:
    """List the walks from the start state that have positive probability, up to a million.

    Parameters
    ----------
    mdp
        A `LayeredMDP`, whose walks are whole episodes, or an `MDP`.
    policy
        ``policy[x, a]``, or ``policy[step, x, a]`` if it changes along the walk.
    steps
        The length of the walks in an `MDP`, at most 1,000.
    """
    if not isinstance(mdp, LayeredMDP | MDP):
        raise ValueError(
            f"mdp has type {type(mdp).__name__}, but it must be a LayeredMDP or an MDP"
        )
    if isinstance(mdp, LayeredMDP) and steps is None:
        steps = len(mdp.layers)
    else:
        most = len(mdp.layers) if isinstance(mdp, LayeredMDP) else MAX_STEPS
        steps = validate.count("steps", steps, 1, most)
    X, A = mdp.n_states, mdp.n_actions
    given = validate.floats("policy", policy)
    if given.ndim == 3:
        validate.shaped("policy", given, step=steps, x=X, a=A)
        policies = [as_policy(f"policy[{k}]", pi, X, A) for k, pi in enumerate(given)]
    else:
        policies = [as_policy("policy", given, X, A)] * steps

    mass, walks = np.ones(1), np.full((1, 1), mdp.start)  # a row is x, a, x, a, ..., x
    for k, pi in enumerate(policies):
        ends, which = np.unique(walks[:, -1], return_inverse=True)
        moves = [_moves(mdp, k, x, pi[x]) for x in ends]
        counts = np.array([len(p) for p, _ in moves], np.int64)[which]
        if counts.sum() > MAX_TRAJECTORIES:
            raise ValueError(
                f"there are {counts.sum():,} trajectories after {k + 1} steps, "
                f"but at most {MAX_TRAJECTORIES:,} can be listed"
            )
        parent = np.repeat(np.arange(len(walks)), counts.astype(np.intp))
        mass = mass[parent] * np.concatenate([moves[i][0] for i in which])
        walks = np.hstack([walks[parent], np.concatenate([moves[i][1] for i in which])])
    return list(map(Trajectory, mass.tolist(), walks[:, :-1:2], walks[:, 1::2], walks[:, 2::2]))


def _moves(mdp: LayeredMDP | MDP, step: int, x: int, law: Array) -> tuple[Array, IntArray]:
    """Return the probabilities of the possible moves from x, and their rows (action, successor)."""
    if isinstance(mdp, LayeredMDP):
        first, P = mdp.layers[step].stop, mdp.P[step][x - mdp.layers[step].start]
    else:
        one_hot = np.zeros((mdp.n_states, len(law), len(law)))
        one_hot[x] = np.eye(len(law))
        first, P = 0, mdp.push(one_hot).T
    joint = law[:, None] * P
    return joint[joint > 0], np.argwhere(joint > 0) + np.array([0, first])


def expectation(
    f: Callable[[Trajectory], ArrayLike],
    mdp: LayeredMDP | MDP,
    policy: ArrayLike,
    steps: int | None = None,
) -> Any:
    """Return the exact mean of ``f(trajectory)``, a number or an array, over all `trajectories`.

    Examples
    --------
    A bandit is an MDP with one layer. Importance weighting is unbiased in it:

    >>> bandit, p, r = LayeredMDP([np.ones((1, 2, 1))]), np.array([0.25, 0.75]), [0.5, 1.0]
    >>> def estimate(walk):
    ...     return (np.arange(2) == walk.action[0]) * r / p
    >>> expectation(estimate, bandit, [p])
    array([0.5, 1. ])
    """
    walks = trajectories(mdp, policy, steps)
    return sum(walk.probability * validate.floats("what f returns", f(walk)) for walk in walks)

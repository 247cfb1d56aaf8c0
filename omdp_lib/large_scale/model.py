"""What the large-scale planners ask of an MDP: the neighbours of a few states at a time."""

from typing import Protocol

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.types import Array, IntArray
from omdp_lib.models.mdp import MDP


class Model(Protocol):
    """An MDP that is never listed whole. A state is an integer or an array of them.

    Both methods take n states and list m moves for each: the state at the other end
    ``[n, m, ...]``, the action ``[n, m]`` and the probability ``[n, m]``. Short lists are padded
    with moves of probability 0 that name any valid state and action.
    """

    n_actions: int

    def successors(self, x: IntArray) -> tuple[IntArray, IntArray, Array]:
        """List the moves out of each state."""

    def predecessors(self, y: IntArray) -> tuple[IntArray, IntArray, Array]:
        """List the moves into each state."""


class Listed:
    """A small `MDP` as a `Model`, with the states 0, 1, 2, ...

    >>> Listed(MDP([[[0.9, 0.1]], [[0.5, 0.5]]])).predecessors(np.array([1]))[2].tolist()
    [[0.1, 0.5]]
    """

    def __init__(self, mdp: MDP) -> None:
        X, A = mdp.n_states, mdp.n_actions
        memory.require(2 * X * X * A, f"listing the moves of {X:,} states", "write a Model")
        self.n_actions = A
        self._P = mdp.expect(np.eye(X))
        self._state, self._action = np.indices((X, A)).reshape(2, -1)

    def successors(self, x: IntArray) -> tuple[IntArray, IntArray, Array]:
        return self._moves(self._P[x].transpose(0, 2, 1))

    def predecessors(self, y: IntArray) -> tuple[IntArray, IntArray, Array]:
        return self._moves(self._P[:, :, y].transpose(2, 0, 1))

    def _moves(self, chance: Array) -> tuple[IntArray, IntArray, Array]:
        flat = chance.reshape(len(chance), -1)
        state, action = np.broadcast_arrays(self._state, self._action, flat)[:2]
        return state, action, flat

"""Blocks of rounds for a learner whose next state depends on its last and on the rewards."""

from collections.abc import Callable

import numpy as np

from omdp_lib.core.types import Array


def unroll(
    step: Callable[[Array, Array], Array], state: Array, rewards: Array
) -> tuple[Array, Array]:
    """Apply `step` to ``state[a, run]`` and each round of ``rewards[a, t, run]`` in turn.

    Return the state before each round, ``[a, t, run]``, and the state after the last.
    Runs that share their state and their rewards share the work.
    """
    shared = rewards.shape[-1] == 1 and (state[:, :1] == state).all()
    now = state[:, :1] if shared else state
    states = np.empty((rewards.shape[1], *now.shape))
    for t, r in enumerate(np.moveaxis(rewards, 1, 0)):
        states[t], now = now, step(now, r)
    return np.moveaxis(states, 0, 1), np.broadcast_to(now, state.shape).copy()

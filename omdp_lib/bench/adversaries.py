"""The adversaries and MDPs that only the suites use.

The book's instances tend to make action 0 the best, which flatters a learner that breaks ties
by `argmax`. These move the best action about.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from omdp_lib import instances
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Adaptive, Blocks, Oblivious, Past
from omdp_lib.models.layered import LayeredMDP


def shuffled(rewards: Oblivious) -> Oblivious:
    """Return ``rewards[t, a]`` with the actions in an order that is drawn anew for each run."""

    def start(source: Oblivious, rng: np.random.Generator, runs: int) -> Blocks:
        order = rng.random((*source.shape, runs)).argsort(0)
        block = source.start(rng, runs)
        return lambda t: np.take_along_axis(np.asarray(block(t)), order[None], axis=1)

    return _derived(start, rewards, shared=False)


def _derived(start: Callable[..., Blocks], source: Oblivious, **changes: Any) -> Oblivious:
    """Return the adversary that `start` makes of `source`, with its means made in the same way."""
    means = None if source.means is None else partial(start, source.means)
    kept = {name: getattr(source, name) for name in ("T", "shape", "stochastic", "shared")}
    return Oblivious(partial(start, source), means=means, **kept | changes)


def mirrored(mdp: LayeredMDP, rewards: Oblivious) -> tuple[LayeredMDP, Oblivious]:
    """Return the same problem with the actions in reverse order in layers 0, 2, 4, ..."""
    flipped = np.concatenate([[k % 2 == 0] * len(P) for k, P in enumerate(mdp.P)])

    def start(source: Oblivious, rng: np.random.Generator, runs: int) -> Blocks:
        block = source.start(rng, runs)

        def turned(t: IntArray) -> Array:
            r = np.asarray(block(t))
            return np.where(flipped[:, None, None], r[:, :, ::-1], r)

        return turned

    P = [P if k % 2 else P[:, ::-1] for k, P in enumerate(mdp.P)]
    return LayeredMDP(P), _derived(start, rewards)


def hidden_corridor(T: int) -> tuple[LayeredMDP, Oblivious]:
    """Return two corridors of two actions, paid as the four arms of `bandit_lower_bound`."""
    mdp, _ = instances.episodic_lower_bound(max(T, 2), L=3)
    arms = instances.bandit_lower_bound(T, 4)

    def start(source: Oblivious, rng: np.random.Generator, runs: int) -> Blocks:
        tosses = source.start(rng, runs)

        def block(t: IntArray) -> Array:
            paid = np.reshape(tosses(t), (len(t), 2, 2, runs))
            return np.concatenate([np.zeros_like(paid[:, :1]), paid, paid], axis=1)

        return block

    return mdp, _derived(start, arms, shape=(5, 2), stochastic=False)


def fair_coins(T: int, shape: tuple[int, ...]) -> Oblivious:
    """Return a fair coin for every entry of a round's rewards."""
    return instances.iid(T, np.full(shape, 0.5))


def crowding(T: int, shape: tuple[int, ...], window: int = 10) -> Adaptive:
    """Return rewards of 1, less the share of the last `window` rounds that used each entry.

    An entry is a state and an action, or a component if `shape` has one axis.
    """
    return Adaptive(partial(_crowded, shape, window), T, shape, batched=True)


def _crowded(shape: tuple[int, ...], window: int, past: Past) -> Array:
    actions = past.actions[-window:]
    if len(shape) == 1:
        return 1 - actions.sum(0) / window
    (X, A), runs = shape, actions.shape[-1]
    places = (past.states[-window:] * A + actions) * runs + np.arange(runs)
    return 1 - np.bincount(places.ravel(), minlength=X * A * runs).reshape(X, A, runs) / window

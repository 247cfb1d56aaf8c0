"""Oblivious adversaries for every setting. A `shape` is n_actions or (n_states, n_actions)."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.game.adversary import Blocks, Oblivious, RewardTable, reward_shape


def bernoulli(T: int, shape: int | Sequence[int], means: Callable[[IntArray], Array]) -> Oblivious:
    """Return independent rewards of 0 or 1, whose means in the rounds `t` are ``means(t)``."""
    shape = reward_shape(shape)
    start = partial(_by_round, shape, means)
    return Oblivious(partial(tosses, start), T, shape, means=start)


# These stand at the top level, so that the problems and results that hold them can be pickled.
def tosses(
    means: Callable[[np.random.Generator, int], Blocks], rng: np.random.Generator, runs: int
) -> Blocks:
    """Start an adversary that pays 1 with the probabilities that `means` pays, and otherwise 0."""
    block = means(rng, runs)

    def toss(t: IntArray) -> BoolArray:
        p = np.asarray(block(t))
        return rng.random((*p.shape[:-1], runs)) < p

    return toss


def _by_round(
    shape: tuple[int, ...], means: Callable[[IntArray], Array], rng: np.random.Generator, runs: int
) -> Blocks:
    return lambda t: np.broadcast_to(means(t), (len(t), *shape))[..., None]


def _waves(gap: float, speed: float, phase: Array, t: IntArray) -> Array:
    return 0.5 + gap / 2 * np.sin(2 * np.pi * np.subtract.outer(speed * t, phase))


def _turns(gap: float, stretches: int, T: int, action: IntArray, t: IntArray) -> Array:
    return (1 - gap) / 2 + gap * np.equal.outer(t * stretches // T % action.shape[-1], action)


def _one_round(name: str, values: ArrayLike) -> Array:
    array = validate.unit_interval(name, values).copy()
    validate.shaped(name, array, **dict.fromkeys("xa" if array.ndim > 1 else "a"))
    return array


def constant(T: int, rewards: ArrayLike) -> Oblivious:
    """Return the same ``rewards[a]`` or ``rewards[x, a]`` in every round."""
    r = _one_round("rewards", rewards)
    return Oblivious(
        RewardTable(r, repeated=True), T, r.shape, stochastic=True, means=r, shared=True
    )


def iid(T: int, means: ArrayLike) -> Oblivious:
    """Return independent rewards of 0 or 1 with the fixed ``means[a]`` or ``means[x, a]``."""
    table = _one_round("means", means)
    start = partial(tosses, RewardTable(table, repeated=True))
    return Oblivious(start, T, table.shape, stochastic=True, means=table)


def coins(T: int, n_actions: int = 2, gap: float = 0.1) -> Oblivious:
    """Return tosses of fair coins, except that action 0 has mean ``1/2 + gap``."""
    means = np.full(validate.count("n_actions", n_actions), 0.5)
    means[0] += validate.number("gap", gap, 0, 0.5)
    return iid(T, means)


def alternating(T: int, shape: int | Sequence[int] = 2) -> Array:
    """Return the array (1/2, 0), (0, 1), (1, 0), (0, 1), ..., in which the leader always loses.

    Further actions earn nothing, and all states get the same rewards.

    >>> alternating(3).tolist()
    [[0.5, 0.0], [0.0, 1.0], [1.0, 0.0]]
    """
    T, shape = validate.count("T", T), reward_shape(shape)
    memory.require(3 * T * math.prod(shape), f"the array of rewards for T = {T:,}", "lower T")
    rewards = np.zeros((T, *shape))
    rewards[0::2, ..., 0] = 1
    rewards[1::2, ..., 1:2] = 1
    rewards[0] /= 2
    return rewards


def drifting(
    T: int, shape: int | Sequence[int] = 2, cycles: float = 1.5, gap: float = 0.5
) -> Oblivious:
    """Return coins whose means follow sine waves around 1/2, so that the best action drifts.

    Each mean makes `cycles` turns in the T rounds, and has a range of `gap`.
    """
    shape = reward_shape(shape)
    speed = validate.number("cycles", cycles, 0) / validate.count("T", T)
    gap = validate.number("gap", gap, 0, 1)
    phase = np.indices(shape).sum(0) / shape[-1]
    return bernoulli(T, shape, partial(_waves, gap, speed, phase))


def switching(
    T: int, shape: int | Sequence[int] = 2, switches: int = 3, gap: float = 0.5
) -> Oblivious:
    """Return coins of mean ``(1 - gap) / 2``, but for a best action whose mean is `gap` higher.

    The best action starts as 0, and moves on to the next at `switches` evenly spaced times,
    or in every round if there are fewer rounds than that.
    """
    T, shape = validate.count("T", T), reward_shape(shape)
    stretches = min(validate.count("switches", switches, 0) + 1, T)
    gap = validate.number("gap", gap, 0, 1)
    return bernoulli(T, shape, partial(_turns, gap, stretches, T, np.indices(shape)[-1]))

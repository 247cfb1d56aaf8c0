"""The three ways to choose rewards: a fixed array, a seeded generator, a reacting callback."""

import math
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.copying import isolated
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array, IntArray

Blocks: TypeAlias = Callable[[IntArray], ArrayLike]
"""Takes consecutive round indices, counted from 0, and gives ``rewards[t, ..., run]``."""


def reward_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """Return ``(A,)`` or ``(X, A)``, from a number of actions or such a pair."""
    sizes = list(shape) if isinstance(shape, Sequence) else [shape]
    if len(sizes) not in (1, 2):
        raise ValueError(f"shape is {shape!r}, but it must be n_actions or (n_states, n_actions)")
    names = ["n_states", "n_actions"][-len(sizes) :]
    return tuple(validate.count(name, size) for name, size in zip(names, sizes, strict=True))


class Oblivious:
    """Random rewards that ignore the learner, made a block of rounds at a time.

    Each run gets its own draw, every learner in a comparison gets the same draws, and memory
    does not grow with `T`.

    Parameters
    ----------
    start
        Called as ``start(rng, runs)`` before each game. It returns a function that takes an
        array of consecutive round indices, counted from 0, and gives ``rewards[t, ..., run]``.
        A run axis of length 1 gives all runs the same rewards.
    T
        The number of rounds.
    shape
        The number of actions, or ``(n_states, n_actions)``.
    stochastic
        Declares that, within each run, the rounds are independent and identically distributed.
        Bounds that need this, such as UCB's, are given only then. It is taken on trust.
    means
        The expected rewards, for `Result.pseudo_regret`: an array of one round's shape, or a
        function like `start`, whose generator begins in the same state. They are taken on trust.
    shared
        Declares that the run axis always has length 1, so that a `deterministic` learner need be
        played only once.

    Examples
    --------
    >>> noise = Oblivious(lambda rng, runs: lambda t: rng.random((len(t), 3, runs)), 100, 3)
    >>> noise.sample(seed=0).shape
    (100, 3)
    """

    def __init__(
        self,
        start: Callable[[np.random.Generator, int], Blocks],
        T: int,
        shape: int | Sequence[int],
        stochastic: bool = False,
        *,
        means: ArrayLike | Callable[[np.random.Generator, int], Blocks] | None = None,
        shared: bool = False,
    ) -> None:
        if not callable(start):
            raise ValueError("start must be a function; an array of rewards needs no Oblivious")
        self.stochastic, self.shared = validate.flag("stochastic", stochastic), shared
        self.start = start
        self.T = validate.count("T", T)
        self.shape = reward_shape(shape)
        self.means: Oblivious | None = None
        if callable(means):
            self.means = Oblivious(means, T, shape)
        elif means is not None:
            table = validate.unit_interval("means", means).copy()
            if table.shape != self.shape:
                raise ValueError(f"means has shape {table.shape}, but it must have {self.shape}")
            self.means = Oblivious(RewardTable(table, repeated=True), T, shape)

    def blocks(self, rng: np.random.Generator, runs: int) -> Callable[[int, int], Array]:
        """Return the function from the ends of a block to its checked ``rewards[..., t, run]``."""
        block, runs = self.start(rng, runs), 1 if self.shared else runs
        if not callable(block):
            raise ValueError("start(rng, runs) must return a function of the round indices")

        def checked(begin: int, end: int) -> Array:
            rewards = validate.floats("rewards", block(np.arange(begin, end, dtype=np.int64)))
            wanted = (end - begin, *self.shape)
            if rewards.shape not in ((*wanted, 1), (*wanted, runs)):
                raise ValueError(
                    f"the adversary gave rewards of shape {rewards.shape}, "
                    f"but rewards[t, ..., run] must have shape {(*wanted, runs)}"
                )
            validate.unit_interval(f"the adversary's rewards[{begin}:{end}]", rewards)
            return np.ascontiguousarray(np.moveaxis(rewards, 0, -2))

        return checked

    def sample(self, seed: int = 0) -> Array:
        """Return the ``rewards[t, ...]`` that a single run with this seed meets."""
        memory.require(3 * self.T * math.prod(self.shape), "the whole sequence", "lower T")
        rewards = self.blocks(Streams.from_seed(seed).adversary, 1)(0, self.T)
        return np.moveaxis(rewards[..., 0], -1, 0)


@dataclass(frozen=True)
class Past:
    """What an adaptive adversary knows when it sets the rewards of a round.

    Attributes
    ----------
    t
        The round about to be played, counted from 1.
    actions, states
        One read-only row for each earlier round: ``[t - 1]``, or ``[t - 1, layer]`` in an
        episodic problem, with a run axis at the end if the adversary is batched.
        Without states, `states` is all zeros.
    rng
        The adversary's source of randomness.
    """

    t: int
    actions: IntArray
    states: IntArray
    rng: np.random.Generator


class Adaptive:
    """An adversary that sees the learner's past actions, though not the coming one.

    Parameters
    ----------
    choose
        Takes a `Past` and returns this round's rewards, ``[a]`` or ``[x, a]``. It may remember
        things between rounds, in attributes, a closure or global variables of its module. Each
        run of each learner gets a copy of all these, and the originals are left as they were.
    T
        The number of rounds.
    shape
        The number of actions, or ``(n_states, n_actions)``.
    batched
        Whether `choose` serves all runs in one call, along a last axis.

    Examples
    --------
    >>> import omdp_lib as om
    >>> def spite(past):
    ...     rewards = np.ones(2)
    ...     rewards[past.actions[-1:]] = 0
    ...     return rewards
    >>> om.run(om.Fixed([1, 0]), om.Experts(om.Adaptive(spite, 10, 2))).final_regret
    array([9.])
    """

    def __init__(
        self,
        choose: Callable[[Past], ArrayLike],
        T: int,
        shape: int | Sequence[int],
        batched: bool = False,
    ) -> None:
        if not callable(choose):
            raise ValueError(f"choose is {choose!r}, but it must be a function of the past")
        self.choose = choose
        self.T = validate.count("T", T)
        self.shape = reward_shape(shape)
        self.batched = batched

    def responses(
        self, rng: np.random.Generator, runs: int
    ) -> Callable[[IntArray, IntArray], Array]:
        """Return the function from all past actions and states to ``rewards[..., run]``."""
        try:
            copies = [isolated(self.choose) for _ in range(1 if self.batched else runs)]
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(
                f"each run needs its own copy of the adversary, but it holds something that cannot "
                f"be copied ({error}). Keep its memory in lists, dicts, arrays or plain objects"
            ) from None
        rngs = rng.spawn(len(copies))
        shape = (*self.shape, runs) if self.batched else self.shape

        def ask(k: int, actions: IntArray, states: IntArray) -> Array:
            t = len(actions) + 1
            return checked_response(t, copies[k](Past(t, actions, states, rngs[k])), shape).copy()

        def respond(actions: IntArray, states: IntArray) -> Array:
            actions.flags.writeable = states.flags.writeable = False
            if self.batched:
                return ask(0, actions, states)
            return np.stack([ask(k, actions[..., k], states[..., k]) for k in range(runs)], -1)

        return respond


def checked_response(t: int, given: ArrayLike, shape: tuple[int, ...]) -> Array:
    """Return what an adaptive adversary chose for round t, if those are rewards of this shape."""
    name = f"in round {t}, the adversary's rewards"
    rewards = validate.floats(name, given)
    if rewards.shape != shape:
        raise ValueError(f"{name} have shape {rewards.shape}, but they must have {shape}")
    return validate.unit_interval(name, rewards)


Rewards: TypeAlias = ArrayLike | Oblivious | Adaptive


def as_adversary(rewards: Rewards, **axes: int | None) -> Oblivious | Adaptive:
    """Return the adversary behind `rewards`, whose rounds must have these axes."""
    if isinstance(rewards, Oblivious | Adaptive):
        validate.shaped("rewards", np.broadcast_to(0, (rewards.T, *rewards.shape)), t=None, **axes)
        return rewards
    if callable(rewards):
        raise ValueError("rewards is a function; wrap it as om.Adaptive(function, T, shape)")
    if isinstance(rewards, np.ndarray):
        memory.require(2 * rewards.size, "the array of rewards", "use an om.Oblivious generator")
    table = validate.floats("rewards", rewards).copy()
    validate.shaped("rewards", table, t=None, **axes)
    validate.unit_interval("rewards", table)
    return Oblivious(RewardTable(table), len(table), table.shape[1:], shared=True)


@dataclass(frozen=True)
class RewardTable:
    """The `start` of an `Oblivious` that plays ``rewards[t, ...]``, or one round `repeated`."""

    rewards: Array
    repeated: bool = False

    def __call__(self, rng: np.random.Generator, runs: int) -> Blocks:
        if self.repeated:
            return lambda t: np.broadcast_to(
                self.rewards[..., None], (len(t), *self.rewards.shape, 1)
            )
        return lambda t: self.rewards[t, ..., None]

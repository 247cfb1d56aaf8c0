"""What the engine needs from a setting: how a round is played, scored and compared."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.sums import accumulate
from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.game.adversary import Adaptive, Rewards, as_adversary
from omdp_lib.game.protocol import Task

Outcome: TypeAlias = dict[str, Any]
"""The action and reward of a round, and its state and next_state where there are states."""

Comparator: TypeAlias = Callable[[Array, IntArray], tuple[Array, Array]]
"""Takes successive blocks ``rewards[..., t, run]`` and some numbers of rounds into the block.
Gives a low and a high end ``[checkpoint, run]`` for the best total reward up to each.
They are equal where the comparator is exact."""


class RunningTotal:
    """The sum over time of all the blocks seen so far."""

    def __init__(self) -> None:
        self.total: Array | float = 0.0

    def __call__(self, block: Array, ends: IntArray) -> Array:
        """Add ``block[..., t, run]``, and return the total as it stood at each of `ends`."""
        starts = np.concatenate([[0], ends[ends < block.shape[-2]]]).astype(np.intp)
        if block.shape[-1] >= 32 * len(starts):  # many runs: reduceat would stride through memory
            sums = np.stack([part.sum(-2) for part in np.split(block, starts[1:], -2)], -2)
        else:
            sums = np.add.reduceat(block, starts, axis=-2)
        totals = accumulate(sums, -2) + self.total
        self.total = totals[..., -1:, :]
        return totals[..., : len(ends), :]


def best_of_totals(best: Callable[[Array], Array]) -> Comparator:
    """Return the exact comparator of a setting in which only the total rewards matter."""
    totals = RunningTotal()

    def comparator(rewards: Array, ends: IntArray) -> tuple[Array, Array]:
        value = best(totals(rewards, ends))
        return value, value

    return comparator


def check_laws(name: str, laws: Array, before: int) -> None:
    """Raise unless ``laws[..., a, t, run]``, for the rounds after `before`, are probabilities."""
    with np.errstate(invalid="ignore"):
        off = np.abs(laws.sum(-3) - 1)
    if laws.min() >= 0 and off.max() <= validate.ROW_TOLERANCE:
        return
    bad = ~((laws >= 0).all(-3) & (off <= validate.ROW_TOLERANCE))
    t, run = validate.first(bad.reshape(-1, *bad.shape[-2:]).any(0))
    try:
        validate.probabilities("law", laws[..., t, run])
    except ValueError as error:
        raise ValueError(f"{name}.act() in round {before + t + 1}, run {run}: {error}") from None


class Problem(ABC):
    """A setting together with an adversary, such as `Experts`, `Episodic` or `Continuing`."""

    setting: ClassVar[str]
    unit: ClassVar[str] = "Round"
    has_states: ClassVar[bool] = True
    """Whether rounds have states. Where they have none, switches are counted."""

    steps: tuple[int, ...] = ()
    """The axes of one run's action in one round."""

    law_shape: tuple[int, ...]
    """The shape of what `act` returns for one run. By default, that of a round's rewards."""

    def __init__(self, rewards: Rewards, feedback: str, **axes: int | None) -> None:
        self.feedback = validate.one_of("feedback", feedback, ("full", "bandit"))
        self.adversary = as_adversary(rewards, **axes)
        self.T, self.shape = self.adversary.T, self.adversary.shape
        self.law_shape = self.shape
        self.n_states, self.n_actions = (1, *self.shape)[-2:]
        self.switching_cost = 0.0
        self.known: dict[str, Any] = {}
        self.withheld = {
            "layers": "only an episodic problem has layers",
            "transitions": "only a changing problem reveals each round's transitions",
            "action_set": "only a combinatorial problem has an action set",
        }
        if not self.has_states:
            reason = f"{type(self).__name__} has no states"
            self.withheld |= dict.fromkeys(("state", "next_state", "mdp"), reason)
        if feedback == "bandit":
            self.withheld["rewards"] = (
                "with bandit feedback the learner sees only the reward of what it did, "
                "observation.reward. Use a bandit learner, or feedback='full'"
            )

    def _disclose(self, mdp: Any, transitions: str) -> None:
        """Keep `mdp`, and tell the learner of it only if transitions are known."""
        self.mdp = mdp
        self.transitions = validate.one_of("transitions", transitions, ("known", "unknown"))
        if transitions == "known":
            self.known["mdp"] = mdp
        else:
            self.withheld["mdp"] = (
                "with transitions='unknown' the learner sees only the states that it visits"
            )

    def task(self, runs: int, rng: np.random.Generator) -> Task:
        """Return what a learner is told before it plays `runs` runs."""
        names = ("T", "n_actions", "n_states", "shape", "setting", "feedback", "switching_cost")
        shown = {n: getattr(self, n) for n in names if n not in self.withheld} | self.known
        shown["adaptive"] = isinstance(self.adversary, Adaptive)
        shown["stochastic"] = getattr(self.adversary, "stochastic", False)
        return Task(shown | {"runs": runs, "rng": rng}, self.withheld)

    def hidden(self) -> dict[str, Any]:
        """Return what the learner may not see, but a bound on its regret may depend on."""
        return {"mdp": self.mdp} if hasattr(self, "mdp") and "mdp" in self.withheld else {}

    def revealed(self, begin: int, end: int) -> dict[str, Array]:
        """Return what else all runs see after each round of a block, as arrays ``[t, ...]``."""
        return {}

    def round_floats(self, runs: int) -> int:
        """Return roughly how many numbers a round takes, which sets the length of a block."""
        return math.prod(self.shape) * runs

    def uniforms(self, streams: Streams, rounds: int, runs: int) -> tuple[Array, Array]:
        """Return the `u` and `w` of `play` for a block of rounds, with time as the first axis."""
        size = (rounds, *self.steps, runs)
        u = streams.sampling.random(size)
        return u, streams.transitions.random(size) if self.has_states else u

    def check(self, name: str, laws: Array, before: int) -> None:
        """Raise unless this learner may play ``laws[..., t, run]`` after round `before`."""
        check_laws(name, laws, before)

    def switches(self, action: IntArray, last: Outcome | None) -> BoolArray:
        """Return where ``action[..., t, run]``, which follows the outcome `last`, changes."""
        first = action[..., 0, :] if last is None else last["action"]
        changed = action != np.concatenate([first[..., None, :], action[..., :-1, :]], axis=-2)
        return changed.reshape(-1, *changed.shape[-2:]).any(0)

    @abstractmethod
    def play(
        self, law: Array, rewards: Array, u: Array, w: Any, batch: tuple[IntArray, ...], last: Any
    ) -> Outcome:
        """Play a round of every run, or a block of rounds.

        `u` and `w` are uniform numbers ``[*steps, ...]`` for actions and for transitions.
        `batch` indexes the trailing axes, and `last` is the previous outcome, or None.
        """

    @abstractmethod
    def expected(self, laws: Array, rewards: Array, outcome: Outcome) -> Array:
        """Return a block's rewards ``[t, run]``, averaged over the engine's draws."""

    def scorer(self, ignores_trajectory: bool) -> Callable[[Array, Array, Outcome], Array]:
        """Return `expected` for one game's successive blocks.

        A setting may average over more if neither laws nor rewards depend on the engine's draws.
        """
        return self.expected

    @abstractmethod
    def comparator(self) -> Comparator:
        """Return a comparator that has seen no rewards yet."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: T={self.T}, shape={self.shape}, {self.feedback} feedback>"

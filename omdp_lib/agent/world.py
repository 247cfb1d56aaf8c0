"""The caller's states and actions, and how they map to the learner's."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.models.unrolled import START


@dataclass(frozen=True)
class World:
    """Where an agent acts. A *state* is the caller's number, and a *place* the learner's.

    Attributes
    ----------
    n_states
        How many states the caller has, or 0. Termination leads to the state of this number.
    states
        The state of each place, rising within each layer.
    sizes
        The number of places in each layer. Only an episodic problem has more than one layer.
    mdp
        The transitions between places, if they are known.
    actions
        ``actions[state, a]`` is the action really taken for a, where some are forbidden.
    steps
        If every layer is a copy of the caller's states, the length of an episode.
    """

    setting: str
    n_states: int
    n_actions: int
    states: IntArray
    sizes: tuple[int, ...]
    mdp: Any = None
    actions: IntArray | None = None
    steps: int | None = None

    @cached_property
    def layers(self) -> tuple[slice, ...]:
        return tuple(slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0)))

    @cached_property
    def axes(self) -> dict[str, int]:
        """The axes of the caller's table of rewards."""
        return ({"x": self.n_states} if self.n_states else {}) | {"a": self.n_actions}

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of the learner's policy."""
        return (len(self.states), self.n_actions) if self.n_states else (self.n_actions,)

    @cached_property
    def random_start(self) -> bool:
        return bool(self.states[0] == START)

    @cached_property
    def can_terminate(self) -> bool:
        return self.steps is not None and bool((self.states == self.n_states).any())

    def locate(self, state: Any, expected: int | None) -> int:
        """Return the place of the `state` given to `act`. The last step led to `expected`."""
        if not self.n_states:
            _refuse_states(state=state)
            return 0
        state = validate.count("state", state, 0, self.n_states - 1)
        if expected is not None:
            if state != self.states[expected]:
                raise ValueError(
                    f"state is {state}, but the last step led to state {self.states[expected]}. "
                    "To break off and begin elsewhere, call cancel"
                )
            return expected
        place = self._place(self.random_start, state)
        if place is None:
            raise ValueError(f"state is {state}, but no episode begins there")
        return place

    def taken(self, x: int, a: int) -> int:
        """Return the caller's action for the learner's action a at the place x."""
        return a if self.actions is None else int(self.actions[self.states[x], a])

    def follow(self, layer: int, x: int, a: int, next_state: Any, terminated: Any) -> int:
        """Return the place that `learn` is told of, after action a at the place x of a layer."""
        if not isinstance(terminated, bool | np.bool_):
            raise ValueError(f"terminated is {terminated!r}, but it must be True or False")
        if not self.n_states:
            _refuse_states(next_state=next_state, terminated=terminated or None)
            return 0
        episodic = self.setting == "episodic"
        if terminated and not episodic:
            raise ValueError(
                "terminated is True, but a continuing problem never ends: pass the state after "
                "the reset as next_state, or make an agent for episodes with steps="
            )
        last = episodic and layer + 1 == len(self.sizes)
        if next_state is not None or not (last or terminated):
            # The walks of a LayeredMDP end in the state n_states.
            ends = (self.n_states,) * 2 if last and not self.steps else (0, self.n_states - 1)
            next_state = validate.count("next_state", next_state, *ends)
        if last:
            return len(self.states)
        y = self._place(layer + episodic, self.n_states if terminated else next_state)
        if y is None or (self.mdp is not None and self._chance(layer, x, a, y) == 0):
            told = "terminated is True" if terminated else f"next_state is {next_state}"
            outcome = "end the episode" if terminated else "lead there"
            goes_on = " without terminating" if self.can_terminate and not terminated else ""
            move = f"action {self.taken(x, a)} in state {self.states[x]}"
            raise ValueError(f"{told}, but {move} cannot {outcome}{goes_on}")
        return y

    def _place(self, layer: int, state: int) -> int | None:
        here = self.layers[layer]
        place = here.start + int(self.states[here].searchsorted(state))
        return place if place < here.stop and self.states[place] == state else None

    def _chance(self, layer: int, x: int, a: int, y: int) -> float:
        if self.setting == "episodic":
            here, arrival = self.layers[layer], np.arange(self.sizes[layer + 1])
            return self.mdp.expect(layer, 1.0 * (arrival == y - here.stop))[x - here.start, a]
        P = self.mdp.P
        return P[x, a, y] if P.ndim == 3 else P[x * self.n_actions + a, y]

    def spread(self, rewards: Array, after_end: float) -> Array:
        """Return the caller's table of rewards as the learner's."""
        if self.steps is None:
            return rewards
        # The row of termination comes after those of the states, and that of START last.
        return np.vstack([rewards, np.outer([after_end, 0], np.ones(self.n_actions))])[self.states]

    def gather(self, policy: Array) -> Array:
        """Return the learner's policy as the caller's: by step, and with feasible actions only."""
        table = policy.copy()
        if self.steps is not None:
            table = np.full((self.steps, *self.axes.values()), 1 / self.n_actions)
            step = np.repeat(np.arange(len(self.sizes)), self.sizes) - self.random_start
            own = (self.states != START) & (self.states < self.n_states)
            table[step[own], self.states[own]] = policy[own]
        if self.actions is None:
            return table
        taken = self.actions[..., None] == np.arange(self.n_actions)
        return np.einsum("...xa,xab->...xb", table, taken)


def _refuse_states(**given: Any) -> None:
    for name, value in given.items():
        if value is not None:
            raise ValueError(
                f"{name} is {value!r}, but the agent was made without n_states, layers or mdp"
            )

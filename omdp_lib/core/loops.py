"""Loops and checks that mean the same under numpy and under the compiler."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

State = TypeVar("State")
Row: TypeAlias = dict[Any, Any]
"""Named values of one round, or arrays of them with time as the first axis."""


class Traced(ABC):
    """An array of a round that is being compiled. It has a shape, but no values to branch on."""

    @abstractmethod
    def until(self, done: Any, step: Any, state: Any, limit: int) -> Any:
        """Compile `until`."""


def traced(value: Any) -> bool:
    """Return whether `value` belongs to a round that is being compiled."""
    return Traced in type(value).__mro__


def possibly(mask: Any) -> bool:
    """Return whether some entry may be true. Work that is skipped otherwise must change nothing."""
    return traced(mask) or bool(mask.any())


def until(
    done: Callable[[State], Any], step: Callable[[State], State], state: State, limit: int
) -> State:
    """Apply `step` to a tuple of arrays until it is `done`, but at most `limit` times.

    >>> until(lambda s: s[0] > 100, lambda s: (2 * s[0],), (np.array(1),), limit=20)[0].item()
    128
    """
    for taken in range(limit):
        finished = done(state)
        if traced(finished):
            return finished.until(done, step, state, limit - taken)
        if finished:
            break
        state = step(state)
    return state


def vouched(values: Any, sound: Any, complaint: Callable[[], str]) -> Any:
    """Return `values` if they are `sound`, and otherwise raise a ValueError.

    Compiled code cannot raise. It returns NaN, and the engine then plays those rounds again under
    numpy, to meet the error.
    """
    if traced(sound):
        return np.where(sound, values, np.nan)
    if not sound:
        raise ValueError(complaint())
    return values


class Loop(Generic[State]):
    """Calls ``step(state, row)`` for each round. The step changes `state` and returns a row.

    >>> def add(total, row):
    ...     total["sum"] = total["sum"] + row["x"]
    ...     return dict(total)
    >>> Loop(add, {"sum": 0})({"x": np.array([1, 2, 3])})["sum"].tolist()
    [1, 3, 6]
    """

    warm_up = 0
    """How many rounds the first call should have, if that matters."""

    def __init__(self, step: Callable[[State, Row], Row], state: State) -> None:
        self.step, self.state = step, state
        self.rows: list[Row] = []

    def __call__(self, given: Row) -> Row:
        """Play the rounds of `given`. After an error, `rows` has those that were finished."""
        self.rows = rows = []
        for values in zip(*given.values(), strict=True):
            rows.append(self.step(self.state, dict(zip(given, values, strict=False))))
        self.rows = []
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def current(self) -> State:
        """Return the state as the last round left it."""
        return self.state

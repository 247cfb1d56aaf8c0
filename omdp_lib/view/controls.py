"""The controls of a lab. Each is plain data that ipywidgets and the website both render."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array


class Control(ABC):
    """One parameter of a lab, with its `default` value and its `label`."""

    default: Any
    label: str
    idle: Mapping[str, list[Any]] = {}

    def idle_when(self, **others: Any) -> Self:
        """Grey the control out while any of these `others` has its value, or one in its list.

        >>> Slider(1, 9, 3, "Depth").idle_when(shape=["Disc", "Ring"], flat=True).idle
        {'shape': ['Disc', 'Ring'], 'flat': [True]}
        """
        self.idle = {name: v if isinstance(v, list) else [v] for name, v in others.items()}
        return self

    @abstractmethod
    def check(self, name: str, value: Any) -> Any:
        """Return `value` as the lab's function receives it, or raise if it is out of reach."""

    @abstractmethod
    def extremes(self) -> list[Any]:
        """Return the values at which a lab is most likely to break."""

    def to_dict(self) -> dict[str, Any]:
        """Return the control as plain data."""
        return {"kind": type(self).__name__, **vars(self)}


class Slider(Control):
    """A number from `low` to `high`. It is whole if `low`, `high` and `default` are integers.

    By default `step` is the power of ten that gives between 50 and 500 positions.
    """

    def __init__(
        self, low: float, high: float, default: float, label: str, step: float | None = None
    ) -> None:
        given = (low, high, default, 1 if step is None else step)
        self.whole = all(isinstance(value, numbers.Integral) for value in given)
        kind = int if self.whole else float
        self.low = kind(validate.number("low", low))
        self.high = kind(validate.number("high", high))
        if self.high <= self.low:
            raise ValueError(f"high is {high!r}, but it must be above low, which is {low!r}")
        self.default = self.check("default", default)
        self.label = label
        self.step = self._step() if step is None else kind(validate.positive("step", step))

    def _step(self) -> float:
        step = 10.0 ** math.floor(math.log10((self.high - self.low) / 50))
        return max(1, int(step)) if self.whole else step

    def check(self, name: str, value: Any) -> float:
        if self.whole:
            return validate.count(name, value, int(self.low), self.high)
        return validate.number(name, value, self.low, self.high)

    def extremes(self) -> list[float]:
        return [self.low, self.high]


class LogSlider(Slider):
    """A positive number from `low` to `high` on a logarithmic scale, in steps of 0.02 decades."""

    def __init__(self, low: float, high: float, default: float, label: str) -> None:
        validate.positive("low", low)
        super().__init__(low, high, default, label)

    def _step(self) -> float:
        return 0.02


def _names(name: str, given: Sequence[str]) -> list[str]:
    if isinstance(given, str) or not given or not all(isinstance(one, str) for one in given):
        raise ValueError(f"{name} is {given!r}, but it must be a list of names")
    return list(given)


class Choice(Control):
    """One of a few named `options`. The default is the first, unless `default` names another."""

    def __init__(self, options: Sequence[str], label: str, default: str | None = None) -> None:
        self.options = _names("options", options)
        self.default = self.check("default", self.options[0] if default is None else default)
        self.label = label

    def check(self, name: str, value: Any) -> str:
        return validate.one_of(name, value, self.options)

    def extremes(self) -> list[str]:
        return self.options


class Toggle(Control):
    """On or off."""

    def __init__(self, default: bool, label: str) -> None:
        self.default = self.check("default", default)
        self.label = label

    def check(self, name: str, value: Any) -> bool:
        return validate.flag(name, value)

    def extremes(self) -> list[bool]:
        return [False, True]


class Moves(Control):
    """Rewards that the reader sets round by round, for the named `actions`, up to `rounds` times.

    The lab's function receives ``rewards[t, a]`` for the rounds so far, at first none. In a link
    they are text, such as ``"1,0;0.5,1"``, and a call of the lab takes that or an array.
    """

    def __init__(self, actions: Sequence[str], rounds: int, label: str) -> None:
        self.actions = _names("actions", actions)
        self.rounds = validate.count("rounds", rounds)
        self.default = ""
        self.label = label

    def check(self, name: str, value: Any) -> Array:
        if isinstance(value, str):
            value = np.array([row.split(",") for row in value.split(";") if row], object)
        rewards = validate.unit_interval(name, value)
        if not rewards.size:
            return np.zeros((0, len(self.actions)))
        validate.shaped(name, rewards, t=None, a=len(self.actions))
        validate.count(f"the number of rounds in {name}", len(rewards), 0, self.rounds)
        return rewards

    def extremes(self) -> list[str]:
        paid = np.eye(len(self.actions))[np.arange(self.rounds) % len(self.actions)]
        return [self.text(paid[:1]), self.text(paid)]

    @staticmethod
    def text(rewards: Iterable[Iterable[float]]) -> str:
        """Return ``rewards[t, a]`` as a link has them."""
        return ";".join(",".join(f"{r:g}" for r in row) for row in rewards)

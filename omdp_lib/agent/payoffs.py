"""The caller's rewards or losses, checked and turned into rewards in [0, 1]."""

from typing import Any, Self

from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.interop.scale import RewardScale


class Payoffs:
    """Rewards or losses from `low` to `high`.

    With `padded`, the steps after an early end pay 0, so the scale is stretched to reach it.

    >>> print(Payoffs("losses", 0, 200, padded=False).unit(50))
    0.75
    """

    def __init__(self, kind: str, low: float, high: float, padded: bool) -> None:
        self.kind, self.low, self.high, self.padded = kind, low, high, padded
        self.sign = 1 if kind == "rewards" else -1
        ends = [self.sign * low, self.sign * high, *([0.0] if padded else [])]
        self.scale = RewardScale(min(ends), max(ends))
        self.after_end = float(self.scale.to_unit(0.0)) if padded else 0.0

    @classmethod
    def declared(cls, rewards: Any, losses: Any, padded: bool) -> Self:
        """Return the payoffs that an agent's arguments declare."""
        if rewards is not None and losses is not None:
            raise ValueError("rewards and losses are both given, but an agent is told only one")
        kind, ends = ("rewards", rewards) if losses is None else ("losses", losses)
        pair = validate.finite(kind, (0, 1) if ends is None else ends)
        if pair.shape != (2,) or pair[0] >= pair[1]:
            raise ValueError(f"{kind} is {ends!r}, but it must be (low, high), with low < high")
        return cls(kind, float(pair[0]), float(pair[1]), padded)

    def unit(self, value: ArrayLike | None, **axes: int) -> Array:
        """Return a number, or a table with these `axes`, as rewards in [0, 1]."""
        name = self.kind if axes else {"rewards": "reward", "losses": "loss"}[self.kind]
        values = validate.floats(name, [] if value is None else value)
        if values.shape != tuple(axes.values()):
            got = f"has shape {values.shape}" if values.ndim else f"is {value!r}"
            wanted = f"{validate.entry(name, list(axes))} of shape {tuple(axes.values())}"
            raise ValueError(
                f"{name} {'is missing' if value is None else got}, but with feedback="
                + (f"'full' learn takes {wanted}" if axes else "'bandit' learn takes one number")
            )
        least, most = (values.min(), values.max()) if axes else (float(values),) * 2
        if not self.low <= least <= most <= self.high:
            rule = f"the agent was made with {self.kind}=({self.low!r}, {self.high!r})"
            validate.refuse(name, values, ~((values >= self.low) & (values <= self.high)), rule)
        return self.scale.unchecked(self.sign * values)

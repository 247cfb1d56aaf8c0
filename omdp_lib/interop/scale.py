"""The affine map between a source's rewards and [0, 1]."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array


@dataclass(frozen=True)
class RewardScale:
    """The map that sends `low` to 0 and `high` to 1.

    Examples
    --------
    >>> scale = RewardScale(-10, 20)
    >>> print(scale.to_unit(5), scale.to_source(0.5), scale.to_source(2.0, steps=4))
    0.5 5.0 20.0
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        low, high = validate.number("low", self.low), validate.number("high", self.high)
        validate.positive("high - low", high - low)

    @property
    def span(self) -> float:
        """``high - low``. A regret times this is in the source's units."""
        return self.high - self.low

    def to_unit(self, rewards: ArrayLike) -> Array:
        """Return one-step rewards in [0, 1]. Any outside [low, high] are refused."""
        r = validate.finite("rewards", rewards)
        outside = (r < self.low) | (r > self.high)
        validate.refuse("rewards", r, outside, f"it must lie in [{self.low}, {self.high}]")
        return self.unchecked(r)

    def unchecked(self, rewards: Array) -> Array:
        """Return `to_unit` of rewards that are known to lie in [low, high]."""
        return (rewards - self.low) / self.span

    def to_source(self, total: ArrayLike, steps: ArrayLike = 1) -> Array:
        """Return a sum of the rewards of `steps` steps in the source's units.

        For a discounted value, `steps` is ``1 / (1 - discount)``.
        """
        shift = self.low * validate.finite("steps", steps)
        return self.span * validate.finite("total", total) + shift

"""What a planner returns, and what it raises when it has no answer."""

from dataclasses import dataclass

import numpy as np

from omdp_lib.core.types import Array


class ConvergenceError(RuntimeError, ValueError):
    """A solver could not reach an answer that it can vouch for, on the problem it was given."""


def representable(values: Array) -> Array:
    """Return `values`, unless some have overflowed."""
    if not np.isfinite(values).all():
        raise ValueError("r is so large that the values overflow floating point: scale it down")
    return values


@dataclass(frozen=True, eq=False)
class Solution:
    """A policy and its values.

    Attributes
    ----------
    policy : array [x, a], or [t, x, a] with a horizon
    v : array [x], or [t, x] with a horizon
        The value. With a horizon n it is read-only, and its row n is the terminal reward.
        For average reward it is the bias: the expected total of ``r - gain``. Where rounding
        leaves the gains right and the bias not, reading `v` or `q` raises a `ConvergenceError`.
    q : array [x, a], or [t, x, a] with a horizon
        The value of taking `a` first and following the policy afterwards. For average reward
        it is ``r - gains + P v``, which ranks only actions that lead to the same gain.
    start : int
        The state to which `value` and `gain` refer.
    """

    policy: Array
    v: Array
    q: Array
    start: int
    _gains: Array | None = None

    @property
    def value(self) -> float:
        """The value `v` of the start state, at the first step if there is a horizon."""
        return float(self.v.flat[self.start])

    @property
    def gains(self) -> Array:
        """The long-run average reward ``[x]`` from each state."""
        if self._gains is None:
            raise ValueError(
                "this solution has a discount or a horizon, so it has a .value and no gain: "
                "leave both out for the long-run average reward"
            )
        return self._gains

    @property
    def gain(self) -> float:
        """The long-run average reward from the start state."""
        return float(self.gains[self.start])

    def __repr__(self) -> str:
        score = f"value={self.value:.6g}" if self._gains is None else f"gain={self.gain:.6g}"
        return f"Solution({score}, policy of shape {self.policy.shape})"


class GainOnly(Solution):
    """An average-reward solution whose gains hold, but whose bias is lost to rounding."""

    def __init__(self, policy: Array, start: int, gains: Array) -> None:
        vars(self).update(policy=policy, start=start, _gains=gains)

    @property
    def v(self) -> Array:
        raise ConvergenceError(
            "the bias is lost to rounding: the chain so seldom moves between parts with nearly "
            "the same average reward that the last digit of r decides it. The gains are right"
        )

    q = v

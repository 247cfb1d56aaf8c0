"""Comparing actions where a chain stays so long that the values agree in all their digits.

The differences of the values from that of a much visited state z solve an equation of their own,
for the chain absorbed at z. Near z they are small, so they keep the digits that the values lose.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.chains.absorbing import absorbed_at
from omdp_lib.models.chains.fundamental import Fundamental
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice

MOST_REFERENCES = 8
"""The most states z that are tried."""

LONG_STAY = 1e3
"""With fewer visits to any state on the way, the state where the chain ends is the better z."""


class Comparison(NamedTuple):
    """Each action's ``advantage[x, a]`` over a policy, and the `scale` of its rounding error."""

    advantage: Array
    scale: Array
    sure: bool = True
    """Whether the actions that rounding cannot tell apart are about as good as each other."""

    def best(self, tie: float, allowed: BoolArray) -> BoolArray:
        """Mark the best of the `allowed` actions."""
        return choice.improving(self.advantage, self.scale, tie, allowed)


def matters(loss: Array, size: Array) -> BoolArray:
    """Mark the losses that show in the leading digits of a `size`. A size of 0 has none."""
    return (loss > choice.WIDEST_TIE * size) & (size > 0)


class Equation:
    """``v = c + P v`` on a chain, except at its `ends`. `c_size` is the scale of c's error."""

    def __init__(self, chain: Kernel, ends: BoolArray, c: Array, c_size: Array) -> None:
        self.chain, self.ends, self.c, self.c_size = chain, ends, c, c_size

    @cached_property
    def N(self) -> Fundamental:
        """The chain, absorbed at the ends."""
        return absorbed_at(self.chain, self.ends)

    def losses(self, slack: Array, size: Array) -> Array:
        """Return where ``slack[x]`` a step is lost, if before the end it matters beside `size`."""
        doubtful = matters(self.N.totals(slack), size)
        return self._visits(int(doubtful.argmax())) * slack if doubtful.any() else 0 * slack

    def sharpen(
        self,
        kernel: Kernel,
        r: Array,
        v: Array,
        size: Array,
        rough: Comparison,
        allowed: BoolArray,
        losses: Callable[[Array], Array],
    ) -> Comparison:
        """Recompute the advantages ``r + P v - v`` wherever ties among the `allowed` are too wide.

        ``size[x]`` is the scale of v's error. `losses` takes the width of each state's ties, and
        returns 0 for the states in which that does not matter.
        """
        advantage, scale = rough.advantage.copy(), rough.scale.copy()
        tried, real = np.zeros(len(v), dtype=bool), np.s_[:, : kernel.n_actions]
        while True:
            best = choice.improving(advantage, scale, TIE, allowed)
            slack = np.where(best.sum(1) > 1, TIE * (best * scale).max(1), 0)
            lost = losses(slack) if slack.any() else slack
            if not lost.any() or tried.sum() == min(MOST_REFERENCES, len(v)):
                return Comparison(advantage, scale, sure=not lost.any())
            z = int(np.where(tried, -1, self._visits(int(lost.argmax()))).argmax())
            tried[z] = True
            near, near_scale = choice.advantages(kernel, r, *self._differences(v, size, z))
            np.copyto(advantage[real], near, where=near_scale < scale[real])
            np.minimum(scale[real], near_scale, out=scale[real])

    def _visits(self, x: int) -> Array:
        """Return the visits to each state from x. Arriving at an end counts as a `LONG_STAY`."""
        start = 1.0 * (np.arange(len(self.ends)) == x)
        visits = self.N.visits(start)
        return np.where(self.ends, LONG_STAY * (start + visits @ self.chain.matrix), visits)

    def _differences(self, v: Array, size: Array, z: int) -> tuple[Array, Array]:
        """Return ``v - v[z]`` and the scale of its error."""
        others = np.arange(len(v)) != z
        totals, P = absorbed_at(self.chain, self.ends | ~others).totals, self.chain.matrix
        known, known_size = self.ends * (v - v[z]), self.ends * others * (size + size[z])
        return known + totals(self.c + P @ known), known_size + totals(self.c_size + P @ known_size)

"""Features of a labelling job that are products over the items, given by one item's factors.

In each family the first factor is ``exp(-stakes * doubt)``, whose product is the final
desirability itself.
"""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.large_scale.crowd.votes import tables

RATES = (1.0, 0.75, 0.5)
"""The myopic features' rates, as shares of the stakes."""

HORIZONS = (0, 2, 4, 8, 16, 32)
"""The rounds that the other features look ahead."""


class ItemChain:
    """The states of one item, which takes no more labels once it has `most_votes`."""

    def __init__(self, most_votes: int) -> None:
        table = tables()
        cells = np.arange((most_votes + 1) * (most_votes + 2) // 2)
        self.after = np.where(table.after[1, cells] < len(cells), table.after[:, cells], cells)
        self.chance, self.hope = table.chance[cells], table.hope[cells]
        self.doubt = table.doubt[cells]

    def after_a_label(self, f: Array) -> Array:
        """Return the mean of ``f[..., cell]`` after one more label."""
        no, yes = self.after
        return self.chance * f[..., yes] + (1 - self.chance) * f[..., no]


def myopic(cells: ItemChain, stakes: float) -> Array:
    """Return ``exp(-rate * doubt)`` as ``[rate, cell]``."""
    return np.exp(-stakes * np.outer(RATES, cells.doubt))


def look_ahead(cells: ItemChain, stakes: float) -> Array:
    """Return the mean ``[horizon, cell]`` of ``exp(-stakes * doubt)`` some rounds later.

    In a round the item gets a label with probability ``4 * hope``, which is at most 1. That is
    in proportion to its chance under randomised Opt-KG.
    """
    factors = [np.exp(-stakes * cells.doubt)]
    for _ in range(HORIZONS[-1]):
        f = factors[-1]
        factors.append(f + 4 * cells.hope * (cells.after_a_label(f) - f))
    return np.array([factors[rounds] for rounds in HORIZONS])


FACTORS = {"myopic": myopic, "look-ahead": look_ahead}

"""Buying a commodity month by month, with a small warehouse, as an episodic problem."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array
from omdp_lib.game.results import Result
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.models.layered import LayeredMDP

LOT = 1000.0
"""A lot is the quantity that this many dollars bought in the last month of the year before."""


class Purchasing(Episodic):
    """An episode is a year, a layer a month, and a state the number of lots in the warehouse.

    The buyer uses one lot a month, and begins and ends each year with no stock. Action a orders
    a lots: 0 draws the stock down, 1 keeps it, 2 adds to it. An order is raised to 1 if the
    warehouse is empty, and cut if the lot would not fit or could not be used within the year.
    The reward is ``1 - (the month's expected bill) / dollars``.

    Parameters
    ----------
    prices
        ``prices[year, month]``, positive. The first year only fixes the second year's lot, and a
        year's rewards depend on no later price.
    capacity
        How many lots the warehouse holds.
    fee
        Dollars for carrying one lot into the next month. A lot is worth about 1,000.
    fill
        The probability that a second lot is delivered. If it is not, it is not paid for.
    limit
        The declared limit on a price, as a multiple of the last price of the year before.
        A price above it is refused, never clipped.

    Attributes
    ----------
    stock
        The number of lots in each state.
    dollars
        What one unit of reward or of regret is worth: no month's bill is larger.

    Examples
    --------
    Two months, and a price that doubles in the second. Buying ahead saves 990 dollars:

    >>> import omdp_lib as om
    >>> problem = om.instances.Purchasing([[1, 1], [1, 2]], fill=1)
    >>> as_needed = om.run(om.Fixed([[1, 0, 0]] * 3), problem)
    >>> problem.bill(as_needed).round(), (problem.dollars * as_needed.final_regret).round()
    (array([[3000.]]), array([990.]))
    """

    unit = "Year"

    def __init__(
        self,
        prices: ArrayLike,
        capacity: int = 3,
        fee: float = 10.0,
        fill: float = 0.8,
        limit: float = 5.0,
    ) -> None:
        capacity, fee = validate.count("capacity", capacity, 0), validate.number("fee", fee, 0, 1e9)
        fill, limit = validate.number("fill", fill, 0, 1), validate.number("limit", limit, 1, 1e9)
        cost = LOT * _relative(prices, limit)
        T, L = cost.shape
        sizes = [min(month, capacity, L - month) + 1 for month in range(L + 1)]
        memory.require(9 * sum(sizes) * (T + max(sizes)), "this problem", "use fewer prices")
        self.stock = np.concatenate([np.arange(n) for n in sizes[:-1]])
        self.dollars = 2 * limit * LOT + fee * (max(sizes) - 1)

        P, bills = [], []
        for month, (here, there) in enumerate(pairwise(sizes)):
            stock = np.arange(here)[:, None]
            aim = np.clip(stock + np.arange(3) - 1, 0, there - 1)
            arrive, miss = np.eye(there)[aim], np.eye(there)[np.minimum(aim, stock)]
            P.append(fill * arrive + (1 - fill) * miss)
            carried = P[-1] @ np.arange(there)
            bills.append(cost[:, month, None, None] * (carried - stock + 1) + fee * carried)
        super().__init__(LayeredMDP(P), 1 - np.concatenate(bills, axis=1) / self.dollars)

    def bill(self, result: Result) -> Array:
        """Return ``bill[checkpoint, run]``, the expected dollars spent so far in `result`."""
        if not isinstance(result, Result) or result.problem is not self:
            raise ValueError(f"result is {result!r}, but it must be one Result of this problem")
        return self.dollars * (len(self.mdp.layers) * result.t[:, None] - result.reward)


def _relative(prices: ArrayLike, limit: float) -> Array:
    """Return the prices from the second year on, each over the last one of the year before."""
    table = validate.finite("prices", prices)
    validate.shaped("prices", table, year=None, month=None)
    if len(table) < 2:
        raise ValueError(f"prices has shape {table.shape}, but it needs at least two years")
    validate.refuse("prices", table, table <= 0, "a price must be above 0")
    relative = np.vstack([np.ones(table.shape[1]), table[1:] / table[:-1, -1:]])
    rule = f"limit allows at most {limit:g} times the last price of the year before"
    validate.refuse("prices", table, relative > limit, rule)
    return relative[1:]

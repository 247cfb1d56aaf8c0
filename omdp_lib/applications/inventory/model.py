"""A shop and its prices, as the library's problems."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.applications.dynamics import constants, unrolled, unrolled_rewards
from omdp_lib.applications.inventory import rules
from omdp_lib.applications.inventory.account import InventoryAccount
from omdp_lib.applications.inventory.comparator import ContinuingShop
from omdp_lib.applications.inventory.prices import amount, prices_of
from omdp_lib.applications.inventory.transitions import Day, demand_distribution
from omdp_lib.applications.provenance import regret_in_units, stamp, terms_of
from omdp_lib.applications.source import Source
from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Oblivious
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Task
from omdp_lib.game.results import Result
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.game.settings.experts import Experts
from omdp_lib.models.layered import LayeredMDP
from omdp_lib.models.mdp import MDP

MAX_CAPACITY, MAX_DAYS = 40, 60

MAX_LISTED = 6
"""Up to this capacity all ``(capacity + 1)!`` policies can be followed."""


class Inventory:
    """A shop with one product, random demand, lost sales and same-day delivery.

    The state is the morning's stock. Action a orders up to a units, or nothing if there are that
    many. A day's reward is its cash flow, averaged over that day's demand and scaled to [0, 1].
    A "day" is one row of the data. The defaults are illustrative.

    Parameters
    ----------
    data, columns
        An array, a DataFrame, a `Series` or a path, and the columns to use: the purchase price of
        a unit, and if there is a second, its selling price. They may be left out if they are
        "Purchase" and "Selling", if there are no headings, or if there is one column.
    invoice
        The price of a unit in a foreign currency. If given, the first column is an exchange
        rate, in foreign money for one unit of ours, and the purchase price is ``invoice / rate``.
    selling_price
        The same on every day; 130 by default. Leave it out if the data has such a column.
    max_price
        The declared limit on the prices in the data. It fixes the scale of the rewards, and a
        higher price is refused. By default it is `selling_price`.
    demand
        The mean of a Poisson distribution, or the probabilities of 0, 1, 2, ... units a day.
    capacity
        How many units the shelf holds, at most 40. Count in crates or pallets if need be.
    holding, order_fee, goodwill
        The cost of keeping a unit overnight, of a delivery, and of a unit of unmet demand.
    salvage
        What a unit fetches if it is left over at the end of an episode.
    top_up
        The probability each day that the supplier fills the shelf, at the shop's expense, whatever
        was ordered. Without it ``alpha`` is 0.

    Attributes
    ----------
    prices
        A `Series` with the columns ``"Purchase"`` and ``"Selling"``.
    demand
        The probabilities of 0, 1, ... units, the last of them that of `capacity` or more.
    mdp
        The `MDP` of the stock, which starts at 0.

    Examples
    --------
    One customer a day pays 130 for what cost 100, 90 and 80:

    >>> import omdp_lib as om
    >>> shop = Inventory([100, 90, 80], demand=[0, 1])
    >>> shop.account(om.run(shop.base_stock(1), shop.continuing("bandit"))).profit.round(6).ravel()
    array([ 30.,  70., 120.])
    """

    def __init__(
        self,
        data: Any,
        columns: str | Sequence[str] | None = None,
        *,
        invoice: float | None = None,
        selling_price: float | None = None,
        max_price: float | None = None,
        demand: ArrayLike = 2.0,
        capacity: int = 4,
        holding: float = 8.0,
        order_fee: float = 0.0,
        goodwill: float = 0.0,
        salvage: float = 40.0,
        top_up: float = 0.0,
    ) -> None:
        self.capacity = validate.count("capacity", capacity, 1, MAX_CAPACITY)
        self.holding, self.order_fee = amount("holding", holding), amount("order_fee", order_fee)
        self.goodwill, self.salvage = amount("goodwill", goodwill), amount("salvage", salvage)
        self.demand, mean_demand = demand_distribution(demand, self.capacity)
        self.prices, self._extremes = prices_of(
            Source(data, columns), invoice, selling_price, max_price
        )
        self._day = day = Day(self.demand, validate.number("top_up", top_up, 0, 1))
        self._costs = self.holding * day.left + self.order_fee * day.deliveries
        self._costs += self.goodwill * (mean_demand - day.sold)
        self.mdp = MDP(day.P)

    def cash_flow(self, price: ArrayLike, selling_price: ArrayLike | None = None) -> Array:
        """Return a day's expected cash flow ``[..., x, a]`` at these prices ``[...]``."""
        return self._cash(self._pairs(price, selling_price))

    def continuing(
        self,
        feedback: str,
        transitions: str = "known",
        *,
        T: int | None = None,
        policies: str = "all",
    ) -> Continuing:
        """Return the first `T` days, by default all, as one walk. Stock at the end counts as 0.

        Regret is against ``"all"`` stationary `policies`, which needs a capacity of at most 6,
        or against the (s, S) ``"rules"``.
        """
        everything = validate.one_of("policies", policies, ("all", "rules")) == "all"
        if everything and self.capacity > MAX_LISTED:
            raise ValueError(
                f"capacity is {self.capacity}, but all policies can be followed only up to "
                f"{MAX_LISTED}: pass policies='rules' to compete with the (s, S) rules"
            )
        rivals = (rules.all_policies if everything else rules.all_rules)(self.capacity)
        rewards, scale = self._adversary(lambda prices: self._cash(prices[:, 0]), 1, T)
        return stamp(ContinuingShop(self.mdp, rewards, feedback, transitions, rivals), self, scale)

    def episodic(
        self,
        feedback: str,
        transitions: str = "known",
        *,
        layers: int = 5,
        T: int | None = None,
    ) -> Episodic:
        """Return the first `T` seasons of `layers` days, by default all the whole ones.

        A season starts with no stock. What is left on its last evening is sold for `salvage`,
        and is not held overnight.
        """
        mdp = self._layered(layers)
        rewards, scale = self._adversary(self._season, len(mdp.layers), T)
        return stamp(Episodic(mdp, rewards, feedback, transitions), self, scale)

    def experts(self, feedback: str, *, layers: int = 5, T: int | None = None) -> Experts:
        """Return the same seasons as a choice among the base-stock levels, one for each season.

        The reward of a level is its expected profit over the whole season.
        """
        mdp, levels = self._layered(layers), np.arange(self.capacity + 1)
        days = len(mdp.layers)
        visits = mdp.visits(np.tile(np.eye(len(levels)), (mdp.n_states, 1, 1)))
        rewards, scale = self._adversary(lambda p: (self._season(p) * visits).sum(1), days, T)
        return stamp(Experts(rewards, feedback), self, scale)

    def assumptions(self, *, layers: int = 5) -> dict[str, float]:
        """Return ``kappa``, ``mixing_time`` and ``alpha``, and the seasons' ``episodic_alpha``."""
        return constants(self.mdp, self._layered(layers))

    def base_stock(self, level: int, *, reorder_at: int | None = None) -> Learner:
        """Return the rule that orders up to `level`: every day, or at `reorder_at` or below."""
        level = validate.count("level", level, 0, self.capacity)
        s = level - 1
        if reorder_at is not None:
            s = validate.count("reorder_at", reorder_at, 0, s)
        rule = rules.OrderUpTo(self.capacity, level, s)
        rule.name = f"Base stock {level}" if s == level - 1 else f"(s, S) = ({s}, {level})"
        return rule

    def critical_level(self, price: ArrayLike, selling_price: ArrayLike | None = None) -> Any:
        """Return the best base-stock level for prices that never change, with no order fee."""
        return self._level(self._pairs(price, selling_price))

    def tracker(self) -> Learner:
        """Return the rule that plans for the latest prices, which it reads from the data.

        Each day it orders up to yesterday's `critical_level`. In seasons it plays the best policy
        for the last prices of the season before. In the first round it orders nothing.
        """
        return rules.Tracker(self.prices.values, self.capacity, self._planner)

    def account(self, result: Result) -> InventoryAccount:
        """Return a result in money."""
        low, span = terms_of(result, self)
        days = np.prod(result.problem.steps) * result.t[:, None]
        profit = low * days + span * result.reward
        return InventoryAccount(profit, *regret_in_units(result, span))

    def _pairs(self, price: ArrayLike, selling_price: ArrayLike | None) -> Array:
        if selling_price is None:
            if np.ptp(self._extremes[:, 1]) > 0:
                raise ValueError("selling_price is None, but it varies in this model: give one")
            selling_price = self._extremes[0, 1]
        both = validate.finite("price", price), validate.finite("selling_price", selling_price)
        return np.stack(np.broadcast_arrays(*both), axis=-1)

    def _cash(self, prices: Array) -> Array:
        buying, selling = prices[..., 0, None, None], prices[..., 1, None, None]
        return selling * self._day.sold - buying * self._day.bought - self._costs

    def _season(self, prices: Array) -> Array:
        """Return the cash flows ``[t, x, a]`` of seasons with ``prices[t, day, 2]``."""
        cash = self._cash(prices)
        cash[:, -1] += (self.salvage + self.holding) * self._day.left
        return unrolled_rewards(cash, 0)

    def _layered(self, layers: int) -> LayeredMDP:
        return unrolled(self._day.P, 0, validate.count("layers", layers, 1, MAX_DAYS))

    def _adversary(
        self, money: Callable[[Array], Array], days: int, T: int | None
    ) -> tuple[Oblivious, tuple[float, float]]:
        """Scale ``money(prices[t, day, 2])`` into [0, 1]. A reward r is ``low + span * r``."""
        rows = len(self.prices.values)
        if rows < days:
            raise ValueError(f"layers is {days}, but data has only {rows} rows")
        T = rows // days if T is None else validate.count("T", T, 1, rows // days)
        # Money falls with every purchase price and rises with every selling price, so it is
        # largest and smallest when all the days are at the same limits.
        ends = money(self._extremes[:, None].repeat(days, axis=1))
        margin = 1e-12 * (1 + np.abs(ends).max())  # rounding must not take a reward past 0 or 1
        low, span = float(ends.min() - margin), float(np.ptp(ends) + 2 * margin)
        prices = self.prices.values[: T * days].reshape(T, days, 2)

        def block(t: IntArray) -> Array:
            return (money(prices[t])[..., None] - low) / span

        return Oblivious(lambda rng, runs: block, T, ends.shape[1:], shared=True), (low, span)

    def _level(self, prices: Array) -> Any:
        margin = prices[..., 1:] + self.goodwill - prices[..., :1]
        unsold = self.demand[:-1].cumsum()  # the probability that the first, second, ... unit stays
        return (np.maximum(margin, 0) * (1 - unsold) > self.holding * unsold).sum(-1)

    def _planner(self, task: Task) -> Callable[[Array], Array]:
        if task.setting == "continuing":
            C = self.capacity
            policies = [rules.order_up_to(C, level, C) for level in range(C + 1)]
            return lambda prices: policies[self._level(prices)]
        days = len(task.layers)
        mdp = self._layered(days)
        return lambda prices: mdp.solve(self._season(np.tile(prices, (1, days, 1)))[0]).policy

    def __repr__(self) -> str:
        return f"<Inventory: {len(self.prices.values):,} days, capacity {self.capacity}>"

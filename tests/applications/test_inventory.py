import math
from itertools import product

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.applications import Inventory

DEMAND = [0.2, 0.3, 0.1, 0.15, 0.25]  # it can exceed the capacity
SHOP = {
    "demand": DEMAND,
    "capacity": 3,
    "holding": 3,
    "order_fee": 7,
    "goodwill": 5,
    "salvage": 11,
    "max_price": 150,
}
PRICES = np.array([[80, 120], [95, 140], [60, 100], [110, 105]])


def by_the_till(prices, level, reorder_at, top_up, season):
    """Keep the books along every sequence of demands and top-ups, and average."""
    total = 0
    for days in product(product(range(5), (False, True)), repeat=len(prices)):
        stock, cash, chance = 0, 0, 1
        for (buy, sell), (asked, filled) in zip(prices.tolist(), days, strict=True):
            chance *= DEMAND[asked] * (top_up if filled else 1 - top_up)
            order = 3 - stock if filled else level - stock if stock <= reorder_at else 0
            sold = min(stock + order, asked)
            stock += order - sold
            cash += sell * sold - buy * order - 7 * (order > 0) - 5 * (asked - sold) - 3 * stock
        total += chance * (cash + season * (11 + 3) * stock)
    return total


def final_profit(shop, learner, problem):
    return shop.account(om.run(learner, problem)).profit[-1, 0]


@pytest.mark.parametrize(("level", "reorder_at", "top_up"), [(2, 1, 0), (3, 0, 0), (2, 0, 0.3)])
def test_profit_is_what_the_till_says(level, reorder_at, top_up):
    shop = Inventory(PRICES, top_up=top_up, **SHOP)
    rule = shop.base_stock(level, reorder_at=reorder_at)
    walk = by_the_till(PRICES, level, reorder_at, top_up, False)
    assert final_profit(shop, rule, shop.continuing("bandit")) == pytest.approx(walk)
    for days in (1, 2, 3):
        seasons = PRICES[: 4 // days * days].reshape(-1, days, 2)
        books = sum(by_the_till(season, level, reorder_at, top_up, True) for season in seasons)
        assert final_profit(shop, rule, shop.episodic("bandit", layers=days)) == pytest.approx(
            books
        )
        if reorder_at == level - 1:
            assert final_profit(shop, rule, shop.experts("bandit", layers=days)) == pytest.approx(
                books
            )


def test_regret_in_money_is_against_the_best_of_all_policies():
    shop = Inventory(np.random.default_rng(0).uniform(50, 130, 30), capacity=2, order_fee=20)
    problem = shop.continuing("full")
    policies = [om.Fixed(np.eye(3)[list(each)]) for each in product(range(3), repeat=3)]
    best = max(final_profit(shop, policy, problem) for policy in policies)
    result = om.run(om.Uniform(), problem)
    assert (shop.account(result).profit + shop.account(result).regret)[-1, 0] == pytest.approx(best)


def test_a_large_shop_competes_with_the_reorder_rules():
    shop = Inventory([80.0] * 20, capacity=8, demand=3, order_fee=60)
    with pytest.raises(ValueError, match="policies='rules'"):
        shop.continuing("bandit")
    problem = shop.continuing("full", policies="rules")
    results = [
        om.run(shop.base_stock(S, reorder_at=s), problem) for S in range(9) for s in range(S)
    ]
    assert min(shop.account(result).regret[-1, 0] for result in results) == pytest.approx(
        0, abs=1e-8
    )


@pytest.mark.parametrize("policies", ["all", "rules"])
def test_the_shops_comparator_is_the_general_one(policies):
    prices = np.random.default_rng(1).uniform(50, 130, 700)
    shop = Inventory(prices, demand=0.4, order_fee=30, top_up=0.02)
    quick = shop.continuing("bandit", policies=policies)
    plain = om.Continuing(shop.mdp, quick.adversary, policies=np.moveaxis(quick.policies, -1, 0))
    assert om.run(om.Uniform(), quick).regret == pytest.approx(om.run(om.Uniform(), plain).regret)


def test_a_bound_is_converted_like_the_regret():
    shop = Inventory([80, 90, 70, 100])
    result = om.run(om.OREPS(), shop.episodic("bandit", layers=2))
    assert shop.account(result).bound / result.bound == pytest.approx(
        shop.account(result).regret[-1, 0] / result.final_regret[0]
    )
    assert shop.account(om.run(om.Uniform(), shop.episodic("bandit", layers=2))).bound is None


@pytest.mark.parametrize("seed", range(8))
def test_the_critical_level_is_optimal_among_all_policies(seed):
    rng = np.random.default_rng(seed)
    demand, holding, goodwill, price = rng.uniform([0.5, 1, 0, 40], [4, 20, 10, 140])
    shop = Inventory([80], demand=demand, capacity=6, holding=holding, goodwill=goodwill)
    cash, rule = shop.cash_flow(price), [shop.critical_level(price)] * 7
    assert shop.mdp.evaluate(rule, cash).gain == pytest.approx(shop.mdp.solve(cash).gain)


@pytest.mark.parametrize("top_up", [0, 0.1, 0.5])
def test_assumptions_have_their_closed_forms(top_up):
    shop = Inventory([80], top_up=top_up)
    poisson = [math.exp(-2) * 2**k / math.factorial(k) for k in range(4)]
    found = shop.assumptions()
    assert shop.demand[:-1] == pytest.approx(poisson)
    assert found["kappa"] == pytest.approx((1 - top_up) * sum(poisson))
    assert found["episodic_alpha"] == pytest.approx(top_up * poisson[0])
    assert found["alpha"] == pytest.approx(top_up * poisson[0] / (1 - (1 - top_up) * poisson[0]))


@pytest.mark.parametrize(
    ("setting", "days", "learner"),
    [
        ("continuing", 1, lambda shop: om.MDPExp3(eta=0.1, gamma=0.1, delay=2)),
        ("continuing", 1, Inventory.tracker),
        ("episodic", 5, lambda shop: om.OREPS()),
        ("episodic", 5, Inventory.tracker),
        ("experts", 5, lambda shop: om.Exp3()),
    ],
)
def test_the_future_changes_no_past_decision(setting, days, learner):
    prices = np.random.default_rng(0).uniform(70, 90, 100)
    policies = []
    for data in (prices, np.r_[prices[:50], np.full(50, 129.0)]):
        shop = Inventory(data, top_up=0.2)
        result = om.run(learner(shop), getattr(shop, setting)("bandit"), record=["policy"])
        policies.append(result.history["policy"])
    known = 50 // days + 1  # the first round with a changed price is decided before it is seen
    assert np.array_equal(policies[0][:known], policies[1][:known])
    assert not np.array_equal(*policies)


def test_the_tracker_has_no_regret_after_its_first_season_at_a_steady_price():
    shop = Inventory([85.0] * 25, order_fee=15)
    regret = shop.account(om.run(shop.tracker(), shop.episodic("bandit"))).regret[:, 0]
    assert regret[0] > 0
    assert regret == pytest.approx(regret[0])


def test_the_tracker_follows_yesterdays_price():
    shop = Inventory([60, 120, 85, 85])
    result = om.run(shop.tracker(), shop.continuing("bandit"), record=["action"])
    assert result.history["action"].ravel().tolist() == [0, 4, 2, 3]


def test_prices_at_the_limits_span_the_unit_interval():
    shop = Inventory([[1e-12, 150]] * 2 + [[150, 1e-12]] * 2, **SHOP)
    for problem in (
        shop.continuing("bandit"),
        shop.episodic("bandit", layers=2),
        shop.experts("bandit", layers=2),
    ):
        rewards = problem.adversary.sample()
        assert [rewards.min(), rewards.max()] == pytest.approx([0, 1], abs=1e-9)


def test_an_invoice_is_divided_by_the_rate():
    shop = Inventory(om.data.exchange_rates(), "USD", invoice=100)
    assert shop.prices.values[0] == pytest.approx([100 / 1.1789, 130])


def dated(values):
    return pd.DataFrame({"Cost": values}, pd.date_range("2024-03-01", periods=len(values)))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (dated([80, 131]), {}, "'Cost' gives a price of 131 on 2024-03-02.*raise max_price"),
        (dated([1.2, 0.5]), {"invoice": 100}, "price of 200 on 2024-03-02"),
        (dated([80, np.nan]), {}, "'Cost' is nan on 2024-03-02"),
        (dated([80, 0]), {}, "'Cost' is 0 on 2024-03-02"),
        (PRICES, {}, "give max_price"),
        (PRICES, {"max_price": 150, "selling_price": 9}, "no selling_price"),
        (PRICES, {"max_price": 130}, "'1' gives a price of 140 in row 1"),
        (np.ones((2, 3)), {}, "columns="),
        ([80], {"capacity": 10**9}, "capacity is"),
        ([80], {"demand": [0.5, 0.4]}, "sums to 0.9"),
        ([80], {"demand": 0}, "demand is 0"),
        ([80], {"holding": -1}, "holding is -1"),
        ([80], {"top_up": 2}, "top_up is 2"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(ValueError, match=message):
        Inventory(data, **options)


def test_misuse_is_refused():
    shop, other = Inventory([80] * 6), Inventory([80] * 12)
    for call, message in [
        (lambda: shop.episodic("bandit", layers=7), "only 6 rows"),
        (lambda: shop.continuing("bandit", T=7), "T is 7"),
        (lambda: shop.base_stock(2, reorder_at=2), "reorder_at is 2"),
        (
            lambda: om.run(shop.base_stock(3, reorder_at=0), shop.experts("bandit")),
            "leave out reorder_at",
        ),
        (lambda: om.run(shop.tracker(), other.continuing("bandit")), "the model that made it"),
        (
            lambda: shop.account(om.run(om.Uniform(), other.continuing("bandit"))).profit,
            "this Inventory made",
        ),
        (lambda: Inventory(PRICES, **SHOP).cash_flow(80), "selling_price is None"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()

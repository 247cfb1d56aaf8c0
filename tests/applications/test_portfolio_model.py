"""The portfolio model's books, against a broker who counts shares, and its problems."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import omdp_lib as om
from omdp_lib.applications import Portfolio


def walk(T, d, seed=0, size=0.1):
    return 50 * np.exp(np.random.default_rng(seed).uniform(-size, size, (T + 1, d)).cumsum(0))


def broker(prices, weights, fee, capital):
    """Return the wealth and the fees so far, from numbers of shares and a balance of cash."""
    shares, wealth, fees = capital * weights[0] / prices[0], [capital], [0]
    for price, w in zip(prices[1:-1], weights[1:], strict=True):

        def cash(value, price=price, w=w, shares=shares):
            bought = value * w / price - shares
            return -bought @ price - (fee * np.abs(bought)) @ price

        value = brentq(cash, 0, 2 * shares @ price, xtol=1e-13)
        wealth.append(value), fees.append(fees[-1] + shares @ price - value)
        shares = value * w / price
    return [*wealth, shares @ prices[-1]], [*fees, fees[-1]]


@pytest.mark.parametrize(
    ("d", "fee"), [(2, 0), (2, 0.01), (7, 0.002), (12, 0.5), (3, [0, 0.3, 0.01])]
)
def test_books_match_the_broker(d, fee):
    prices, weights = walk(40, d), np.random.default_rng(1).dirichlet(np.full(d, 0.4), 40)
    account = Portfolio(prices, fee=fee, capital=1000).account(weights)
    wealth, fees = broker(prices, weights, fee, 1000)
    np.testing.assert_allclose(account.wealth, wealth, rtol=1e-9, atol=1e-11)
    np.testing.assert_allclose(account.fees, fees, atol=1e-8)


def test_yearly_figures():
    prices = pd.DataFrame(
        {"A": [1, 2, 1, 3, 3.0], "B": 1.0}, pd.date_range("2020-01-01", periods=5, freq="YS")
    )
    market = Portfolio(prices, "all", fee=0, limits=(0.1, 3))
    account = market.account([[1, 0], [1, 0], [1, 0], [0, 1]])
    assert (account.growth, account.turnover) == pytest.approx((np.log(3) / 4, 2 / 4))
    assert account.drawdown == pytest.approx(0.5)
    assert Portfolio(np.ones((5, 2)), periods_per_year=12).years == pytest.approx(1 / 3)


def logs(market, reward):
    fee = np.max(market.fee)
    floor = np.log(market.limits[0] * (1 - fee) / (1 + fee))
    return market.stake * reward + market.T * floor


def test_switching_costs_understate_wealth_and_fixed_actions_are_exact():
    market = Portfolio(walk(60, 3), fee=0.02, limits=(0.9, 1.11))
    for learner in om.Hedge(), om.Fixed(np.eye(15)[4]):
        result = om.run(learner, market.experts("full"), runs=5, record=["action", "reward"])
        net = result.history["reward"].sum(0) - result.problem.switching_cost * result.switches[-1]
        surplus = np.log(market.account(result).final) - logs(market, net)
        assert (surplus > 0.1).all() if result.switches.any() else np.allclose(surplus, 0)
    best = max(market.rebalanced(w).final for w in market.menu)
    books = market.account(result)
    assert books.regret[-1] == pytest.approx(np.log(best / books.final))
    assert logs(market, result.reward[-1] + result.regret[-1]) == pytest.approx(np.log(best))


def test_mdp_rewards_are_the_brokers_log_growth():
    prices = walk(50, 3)
    market = Portfolio(prices, fee=[0, 0.02, 0.05], menu=3)
    result = om.run(om.Uniform(), market.continuing("full"), runs=2, record=["state", "reward"])
    for run, states in enumerate(result.history["state"].T):
        final = broker(prices, market.menu[states], market.fee, 1)[0][-1]
        assert market.account(result).final[run] == pytest.approx(final)
        assert logs(market, result.history["reward"][:, run].sum()) == pytest.approx(np.log(final))
    np.testing.assert_allclose(market.menu[states[0]], 1 / 3)


def test_stray_orders_are_paid_for():
    market = Portfolio(walk(30, 2, size=0.02), fee=0.05)
    stay = om.Fixed(np.eye(5)[[2] * 5])
    result = om.run(stay, market.continuing("full", stray=0.3), runs=2000, record=["state"])
    made = np.log(market.account(result).final)
    assert abs(made.mean() - logs(market, result.reward[-1, 0])) < 4 * made.std() / 2000**0.5
    assert made.mean() < np.log(market.rebalanced().final) - 0.2


def test_assumptions_and_all_policies():
    market = Portfolio([[1, 1], [1, 2]] * 6, fee=0.01, menu=1)
    assert (market.assumptions()["kappa"], market.assumptions()["alpha"]) == (1, 0)
    mdp, found = market.continuing("full", stray=0.2).mdp, market.assumptions(stray=0.2)
    laws = [mdp.chain(np.eye(2)[[a, b]]).stationary() for a in (0, 1) for b in (0, 1)]
    assert (found["kappa"], found["alpha"]) == pytest.approx((0.8, np.min(laws)))
    few, every = (
        om.run(om.Uniform(), market.continuing("full", policies=p)) for p in ("constant", "all")
    )
    assert every.final_regret >= few.final_regret


def test_the_future_changes_no_past_decision():
    def decisions(prices):
        market = Portfolio(prices, fee=0.01)
        lazy = om.run(om.ShrinkingDartboard(eta=3), market.experts("full"), 3, record=["action"])
        bandit = om.run(om.Exp3(eta=1), market.experts("bandit"), 3, record=["action"])
        mdpe = om.run(om.MDPE(eta=50), market.continuing("full", stray=0.1), 3, record=["state"])
        accounts = [
            market.buy_and_hold(),
            market.rebalanced(band=0.03),
            market.universal(samples=50),
        ]
        accounts += [market.exponentiated_gradient(), *map(market.account, (lazy, bandit, mdpe))]
        return [account.weights for account in accounts]

    for d in (2, 3):
        prices = walk(80, d)
        other = prices.copy()
        other[41:] *= walk(39, d, seed=1, size=0.3) / 50
        for before, after in zip(decisions(prices), decisions(other), strict=True):
            np.testing.assert_array_equal(before[:41], after[:41])
            assert not np.array_equal(before, after)


def test_files_frames_and_arrays_agree(tmp_path):
    frame = pd.DataFrame(walk(9, 3), pd.date_range("2024-03-20", periods=10), list("ABC"))
    frame[::-1].to_csv(tmp_path / "p.csv", sep=";", decimal=",", index_label="Date")
    expected = Portfolio(frame.to_numpy()[:, [2, 0]]).universal().wealth
    for data in (frame, tmp_path / "p.csv"):
        np.testing.assert_allclose(Portfolio(data, ["C", "A"]).universal().wealth, expected)


@pytest.mark.parametrize(
    ("price", "message"),
    [(np.nan, "nan on 2024-01-02"), (0, "0 on 2024-01-02"), (4, "4 on 2024-01-02.*widen limits")],
)
def test_a_bad_price_is_named(price, message):
    frame = pd.DataFrame({"A": 1, "B": [1, price, 1]}, pd.date_range("2024-01-01", periods=3))
    with pytest.raises(ValueError, match=f"'B' .*{message}"):
        Portfolio(frame, "all")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda p: Portfolio(pd.DataFrame(p, columns=["A", "B", "Volume"])),
            "'Volume'.*say which are prices",
        ),
        (lambda p: Portfolio(p, fee=1), "fee is 1"),
        (lambda p: Portfolio(p, fee=[0, 0.1]), "fee has shape"),
        (lambda p: Portfolio(p[:, 0]), "number of assets"),
        (lambda p: Portfolio(p, limits=(1.1, 2)), "limits is"),
        (lambda p: Portfolio(p, menu=1000), "more than 2,000"),
        (lambda p: Portfolio(p, menu=[[1, 1, 0]]), "sums to 2"),
        (lambda p: Portfolio(p, menu=30).continuing("full"), "portfolios in menu"),
        (lambda p: Portfolio(p).continuing("full", stray=2), "stray is 2"),
        (lambda p: Portfolio(p).rebalanced([0.5, 0.5]), "weights has shape"),
        (
            lambda p: Portfolio(p).account(om.run(om.Hedge(), Portfolio(p).experts("full"))),
            "this Portfolio",
        ),
        (lambda p: Portfolio(p).account(om.run(om.Hedge(), om.Experts([[1]]))), "not from"),
        (lambda p: Portfolio(np.ones((9000, 3))).universal(samples=10**6), "fewer samples"),
        (
            lambda p: Portfolio([[1, 1], [1, 1e9]] * 50, limits=(1e-9, 1e9)).rebalanced(),
            "not returns",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(walk(5, 3))

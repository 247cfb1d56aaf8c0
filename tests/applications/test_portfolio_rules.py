"""The field's rules, against published figures, enumeration and their theorems."""

from itertools import product
from math import comb, factorial, prod

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.applications import Portfolio
from omdp_lib.applications.portfolios.account import after_fees
from omdp_lib.applications.portfolios.strategies import uniform_prior, universal


def random_market(T, d, seed, fee=0, size=0.3):
    steps = np.random.default_rng(seed).normal(0, size, (T + 1, d))
    return Portfolio(np.exp(steps.cumsum(0)), fee=fee, limits=(1e-9, 1e9))


def test_two_days_by_hand():
    market = Portfolio([[1, 1], [1, 2], [1, 1]], fee=0)
    best = market.best_rebalanced()
    assert (*best.weights[0], best.final) == pytest.approx((0.5, 0.5, 1.125))
    assert (market.universal().final, market.buy_and_hold().final) == pytest.approx((13 / 12, 1))


def test_published_nyse_figures():
    market = Portfolio(om.data.nyse(), fee=0)
    assert market.best_rebalanced().final == pytest.approx(250.60, abs=0.005)
    assert market.buy_and_hold(np.eye(36)[29]).final == pytest.approx(54.14, abs=0.005)
    assert market.buy_and_hold().final == pytest.approx(14.50, abs=0.005)
    assert market.exponentiated_gradient().final == pytest.approx(27.09, abs=0.005)
    assert market.universal(samples=300).final == pytest.approx(27, abs=1.5)
    best = Portfolio(om.data.nyse(), ["Iroquois", "Kin Ark"], fee=0).best_rebalanced()
    assert best.final == pytest.approx(73.70, abs=0.005)
    assert best.weights[0, 0] == pytest.approx(0.539, abs=0.0005)


@pytest.mark.parametrize(("T", "d", "size"), [(1, 2, 1), (3, 9, 3), (200, 5, 0.1), (50, 4, 0)])
def test_best_rebalanced_has_a_certificate(T, d, size):
    for seed in range(5):
        market = random_market(T, d, seed, size=size)
        z, w = market.relatives, market.best_rebalanced().weights[0]
        assert (z.T @ (1 / (z @ w))).max() - T < 1e-5  # by concavity, at least what is left to gain


@pytest.mark.parametrize("fee", [0.002, 0.01, 0.02, 0.05, np.array([0, 0.02, 0.01])])
def test_best_rebalanced_with_fees_beats_a_scan(fee):
    for d, seed in product((2, 3), range(3)):
        prices = random_market(150, d, seed, size=0.1).prices
        market = Portfolio(prices, fee=np.resize(fee, d), menu=100 if d == 2 else 12)
        scan = max(market.rebalanced(w).final for w in market.menu)
        assert market.best_rebalanced().final >= scan * (1 - 1e-5)


@pytest.mark.parametrize(("d", "tolerance"), [(2, 1e-12), (3, 0.01)])
def test_universal_is_the_dirichlet_sum_over_sequences(d, tolerance):
    T, total = 6, 0
    market = random_market(T, d, 0)
    for picks in product(range(d), repeat=T):
        counts = np.bincount(picks, minlength=d)
        moment = factorial(d - 1) * prod(map(factorial, counts)) / factorial(T + d - 1)
        assert moment * comb(T + d - 1, d - 1) >= np.prod((counts / T) ** counts) - 1e-12
        total += moment * market.relatives[range(T), picks].prod()
    assert market.universal().final == pytest.approx(total, rel=tolerance)


def test_quadrature_resolves_a_long_horse_race():
    # One asset pays and the other is lost, so the integral is a beta function.
    T = 400
    for wins in (0, 1, 37, 200):
        z = np.where((np.arange(T) < wins)[:, None], [1, 0], [0, 1.0])
        growth = (universal(z, *uniform_prior(T, 2, 1, 0)) * z).sum(1).prod()
        assert growth * (T + 1) * comb(T, wins) == pytest.approx(1, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_regret_bounds(seed):
    T, market = 100, random_market(100, 2, seed)
    best, z = market.best_rebalanced().final, market.relatives
    assert market.universal().final <= best <= (T + 1) * market.universal().final
    spread = (z.max(1) / z.min(1)).max() - 1
    for eta in (0.05, 0.5):
        regret = np.log(best / market.exponentiated_gradient(eta=eta).final)
        assert regret <= np.log(2) / eta + eta * T * spread**2 / 8


def test_exponentiated_gradient_is_the_multiplicative_update():
    market, w = random_market(30, 4, 0), np.full(4, 0.25)
    for held, z in zip(
        market.exponentiated_gradient(eta=0.7).weights, market.relatives, strict=True
    ):
        np.testing.assert_allclose(held, w)
        w = w * np.exp(0.7 * z / (w @ z))
        w /= w.sum()
    assert np.isfinite(market.exponentiated_gradient(eta=1e6).wealth).all()


def test_calendars_and_bands():
    market = random_market(30, 3, 0, fee=0.01)
    hold = market.buy_and_hold()
    assert hold.final == pytest.approx(market.relatives.prod(0).mean())
    np.testing.assert_allclose(market.rebalanced(band=1).wealth, hold.wealth)
    assert np.flatnonzero(market.rebalanced(every=7).traded > 1e-12).tolist() == [6, 13, 20, 27]
    banded = market.rebalanced(band=0.15)
    drifted = banded.weights * market.relatives
    off = np.abs(drifted / drifted.sum(1, keepdims=True) - 1 / 3).max(1)
    np.testing.assert_array_equal(banded.traded[:-1] > 1e-12, off[:-1] > 0.15)


def test_no_trade_costs_more_than_selling_everything():
    held, w = np.random.default_rng(0).dirichlet(np.full(4, 0.1), (2, 2000)).transpose(0, 2, 1)
    N = after_fees(held, w, 0.2)
    np.testing.assert_allclose(N, 1 - 0.2 * np.abs(N * w - held).sum(0))
    assert N.min() == pytest.approx(0.8 / 1.2)


def test_the_universal_portfolio_earns_its_funds_mean_wealth_across_blocks():
    relatives = np.exp(np.random.default_rng(0).normal(0, 0.2, (100, 3)))
    funds, shares = uniform_prior(100, 3, 5000, 0)  # so many that a block has 26 days
    wealth = (universal(relatives, funds, shares) * relatives).sum(1).prod()
    assert wealth == pytest.approx((relatives @ funds.T).prod(0) @ shares)

"""Which codes each coder chooses, against the chapter's rules worked on a table of errors."""

import math

import numpy as np
import pytest
from scipy import special

from omdp_lib.coding import Differential, Quantizer, linder_lugosi, transmit
from omdp_lib.coding.codec import agree
from omdp_lib.coding.dartboard import dartboard_plan
from omdp_lib.coding.plan import Plan
from omdp_lib.coding.pool import Listed

CODES = [Quantizer([0, 0.1]), Quantizer([0.9, 1]), Quantizer([0.3, 0.4])]


def errors_of(z):
    return np.array([(code.decode(code.encode(z)) - z) ** 2 for code in CODES]).T


def watch_draws(monkeypatch):
    """Make a listed pool note the exponents of each draw, and go round its codes in turn."""
    exponents = []

    def draw(self, tally, eta, rng):
        exponents.append(eta * tally)
        return (len(exponents) - 1) % self.size

    monkeypatch.setattr(Listed, "draw", draw)
    return exponents


def test_a_listed_pool_draws_from_hedges_law():
    pool, totals, rng = Listed(CODES, 2, 1), np.array([3.0, 0, 1]), np.random.default_rng(0)
    shares = np.bincount([pool.draw(totals, 0.5, rng) for _ in range(1000)]) / 1000
    assert shares == pytest.approx(special.softmax(-0.5 * totals), abs=0.06)


@pytest.mark.parametrize("start", [0, 17])
@pytest.mark.parametrize("seed", range(10))
def test_the_darts_are_kept_by_the_ratio_of_weights_since_their_start(monkeypatch, start, seed):
    z, exponents = np.random.default_rng(seed).random(60).round(), watch_draws(monkeypatch)
    pool = Listed(CODES, 2, 60)
    pool.load(z)
    plan = dartboard_plan(pool, Plan(), start, 1.5, np.random.default_rng(seed))

    losses = errors_of(z)[start:]
    past, t = losses.cumsum(0) - losses, np.arange(1, len(losses) + 1)[:, None]
    eta = 1.5 / np.sqrt(t)
    w, throws = np.exp(eta * (t - 1 - past) - eta.cumsum(0)), [0]
    for k, coin in enumerate(np.random.default_rng(seed).spawn(2)[0].random(len(w) - 1)):
        if coin >= (w[k + 1] / w[k])[(len(throws) - 1) % 3]:
            throws.append(k + 1)
    assert plan.starts == [start + k for k in throws]
    np.testing.assert_allclose(exponents, (eta * past)[throws], atol=1e-12)


def test_the_marker_is_uniform():
    markers = [transmit(np.zeros(4), 2, s, scheme="dartboard", codes=CODES) for s in range(200)]
    counts = np.bincount([x.symbols[:2] @ [2, 1] for x in markers], minlength=4)
    assert np.abs(counts - 50).max() < 25


def test_the_price_of_a_switch_includes_the_longest_memory():
    codes = [*CODES, Differential(2, 0.1, frame=8)]
    assert agree(1024, 2, None, "dartboard", codes).channel.c == 10 + 2 + 7


def test_thrift_hands_over_at_the_first_check_at_which_its_charged_regret_is_too_large(monkeypatch):
    handed = []

    def watch(pool, plan, start, eta_1, rng):
        handed.append((start, eta_1))
        return plan

    monkeypatch.setattr("omdp_lib.coding.thrifty.dartboard_plan", watch)
    T, c, b, scale = 2500, 12 + 2, 100, 2
    z = 1.0 - np.arange(T) // b % 2  # each check finds a leader that is about to fail
    coder = agree(T, 2, None, "thrifty", CODES)
    coder.pool.load(z)
    monkeypatch.setattr(coder, "plan_bound", lambda scale: math.inf)
    plan = coder.plan(np.random.default_rng(0), scale)
    losses, chosen = errors_of(z), np.array([plan.at(t) for t in range(T)])
    charged = losses[np.arange(T), chosen] + c * (np.diff(chosen, prepend=0) != 0)
    regret = (charged.cumsum() - losses.cumsum(0).min(1))[b - 1 : -1 : b]
    assert not handed and len(plan.codes) > 2
    for budget in np.unique(regret)[:-1] + 1e-6:
        monkeypatch.setattr(coder, "plan_bound", lambda scale, budget=budget: budget)
        coder.plan(np.random.default_rng(0), scale)
        start, eta_1 = handed.pop()
        assert start == b * (1 + (regret > budget).argmax())
        assert eta_1 == pytest.approx(scale * math.sqrt(math.log(3) / (2 * c + 1 / 4)))


def test_the_timetable_is_hedge_on_the_means_of_blocks(monkeypatch):
    T, exponents = 1000, watch_draws(monkeypatch)
    z, b = np.random.default_rng(0).random(T), agree(T, 2, None, "weissman-merhav", CODES).block
    sent = transmit(z, 2, scheme="weissman-merhav", codes=CODES)
    losses, n = errors_of(z) / b, math.ceil(T / b)
    past = (losses.cumsum(0) - losses)[::b]
    np.testing.assert_allclose(exponents, math.sqrt(8 * math.log(3) / n) * past, atol=1e-12)
    assert b == pytest.approx((8 * 2**2 * T / math.log(3)) ** (1 / 3), rel=0.1)
    assert T * sent.bound == pytest.approx(b * math.sqrt(n * math.log(3) / 2) + 2 * n)


def test_the_shared_learner_is_told_the_histogram_of_all_the_earlier_blocks(monkeypatch):
    told = []

    class Listening(linder_lugosi.SharedHedge):
        def draw(self):
            told.append(self.counts.tolist())
            return 0

    monkeypatch.setattr(linder_lugosi, "SharedHedge", Listening)
    z = np.random.default_rng(0).beta(2, np.linspace(1, 9, 1024))
    transmit(z, 2, scheme="linder-lugosi")  # 4 cells, and blocks of 16
    histograms = [np.histogram(z[:t], 4, (0, 1))[0].tolist() for t in range(0, 1024, 16)]
    assert told == 2 * histograms  # the encoder's copy, and then the decoder's


@pytest.mark.parametrize("levels", [16, 18, 20, 24])
def test_the_dartboard_plans_with_codes_whose_numbers_pass_63_bits(levels):
    coder = agree(3000, levels, None, "dartboard", None)
    coder.pool.load(np.random.default_rng(0).random(3000))
    plan = coder.plan(np.random.default_rng(0), 30.0)
    assert len(plan.codes) > 10 and max(plan.codes) > 2**62
    assert all(type(code) is int and 0 <= code < coder.pool.size for code in plan.codes)

"""The steps of the proofs in the chapter on lossy coding."""

import itertools
import math

import numpy as np
import pytest
from scipy import special, stats

import omdp_lib as om
from omdp_lib.coding import Differential, Quantizer, best_quantizer, integers, paths, uniform
from omdp_lib.coding.channel import Channel
from omdp_lib.coding.codec import agree
from omdp_lib.coding.dartboard import dartboard_plan
from omdp_lib.coding.grid import Grid
from omdp_lib.coding.plan import Plan
from omdp_lib.coding.pool import Listed
from omdp_lib.coding.shared_hedge import SharedHedge
from omdp_lib.coding.thrifty import Thrifty
from omdp_lib.learners.switching.dartboard import keep_probability


def loaded(pool, z):
    pool.load(z)
    return pool


def all_errors(z, M, K):
    """errors[code, t] of every quantizer on the grid, in the order of their indices."""
    subsets = sorted(itertools.combinations(range(K), M), key=lambda subset: subset[::-1])
    return ((z[:, None, None] - (np.array(subsets) + 0.5) / K) ** 2).min(2).T


def plan_cost(pool, plan, c):
    ideal = sum(pool.total(code, pool.tally(span)) for code, span in plan.spans())
    return ideal + c * (len(plan.codes) - 1)


def fits(draws, law):
    counts = np.bincount(draws, minlength=len(law))
    return stats.chisquare(counts, law * len(draws)).pvalue > 1e-4


@pytest.mark.parametrize(("M", "K"), [(2, 2), (2, 7), (3, 9), (5, 8)])
def test_weight_pushing_equals_enumeration(M, K):
    z = np.append(np.random.default_rng(K).beta(2, 5, 60), [0, 0.5, 1])
    grid, totals = loaded(Grid(M, K), z), all_errors(z, M, K).sum(1)
    tally = grid.tally(slice(0, 20)) + grid.tally(slice(20, None))
    assert [grid.total(code, tally) for code in range(grid.size)] == pytest.approx(totals)
    assert grid.best(tally) == totals.argmin()
    for eta in (0, 0.3, 1e4):
        ahead = paths.push(*grid.graph(tally, eta), M, paths.softmin)
        assert -paths.softmin(ahead[0]) == pytest.approx(special.logsumexp(-eta * totals))


def test_a_sample_from_anywhere_is_a_uniform_one():
    grid = loaded(Grid(3, 21), (np.arange(42_000) + 0.5) / 42_000)
    assert grid.anywhere() == pytest.approx(grid.tally(slice(None)) / 42_000)
    assert grid.best(grid.anywhere()) == grid.home
    assert grid.points(grid.home).tolist() == uniform(3).points.tolist()


def test_the_darts_have_hedges_law_and_the_predicted_switches():
    z, eta_1, runs = np.random.default_rng(0).beta(1, 6, 30), 0.6, 1500
    grid, errors = loaded(Grid(2, 4), z), all_errors(z, 2, 4).T
    past, t = errors.cumsum(0) - errors, np.arange(1, 31)[:, None]
    eta = eta_1 / np.sqrt(t)
    p = special.softmax(-eta * past, axis=1)
    keep = keep_probability(errors, t - 1 - past, eta, eta_1 / np.sqrt(t + 1))[:-1]
    dropped = p[:-1] * (1 - keep)
    assert p[:-1] * keep + dropped.sum(1, keepdims=True) * p[1:] == pytest.approx(p[1:], abs=1e-14)

    plans = [dartboard_plan(grid, Plan(), 0, eta_1, np.random.default_rng(s)) for s in range(runs)]
    assert fits([plan.at(29) for plan in plans], p[29])
    switches = [len(plan.codes) - 1 for plan in plans]
    expected = (dropped * (1 - p[1:])).sum()
    assert abs(np.mean(switches) - expected) < 4 * stats.sem(switches)


def test_the_chance_of_a_redraw_and_hedges_regret_at_falling_rates():
    rng, t = np.random.default_rng(0), np.arange(1.0, 501)
    for eta_1 in (0.01, 0.5, 20):
        eta = eta_1 / np.sqrt(t)
        assert (1 - keep_probability(1.0, t - 1, eta, eta_1 / np.sqrt(t + 1)) <= 1.5 * eta).all()
        assert eta.sum() <= 2 * eta_1 * math.sqrt(500)
        for losses in (rng.random((500, 5)), 1 - om.instances.alternating(500, 5), np.eye(500, 5)):
            p = special.softmax(-eta[:, None] * (losses.cumsum(0) - losses), axis=1)
            regret = (p * losses).sum() - losses.sum(0).min()
            assert regret <= math.log(5) / eta[-1] + eta.sum() / 8


def test_whole_number_hedge_draws_from_hedges_law():
    counts, block, blocks = np.array([40, 5, 0, 10, 25]), 20, 4000
    hedge = SharedHedge(Grid(3, 5), block, blocks, seed=1)
    hedge.counts += 100 * counts
    totals = all_errors((np.arange(5) + 0.5) / 5, 3, 5) @ hedge.counts
    eta = math.sqrt(8 * 0.7 * (10).bit_length() / blocks) / block
    assert fits([hedge.draw() for _ in range(blocks)], special.softmax(-eta * totals))


@pytest.mark.parametrize("key", [0, 3])
def test_the_price_of_a_plan_over_all_markers_with_many_false_alarms(key):
    rng, T = np.random.default_rng(key), 400
    codes = [uniform(2), Quantizer([0.1, 0.5]), Differential(2, 0.1, frame=3)]
    z = rng.random(T)
    pool, plan = loaded(Listed(codes, 2, T), z), Plan()
    for step in [0, *np.sort(rng.choice(np.arange(1, T), 12, replace=False)).tolist()]:
        plan.use(int(rng.integers(3)), step)
    ideal = np.array([code.decode(code.encode(z)) for code in codes])
    ideal = ideal[[plan.at(t) for t in range(T)], np.arange(T)]
    channel, alarms = Channel(pool, T=16, base=2, key=key), []  # a marker that is far too short
    for marker in itertools.product([0, 1], repeat=channel.h):
        sent = channel.send(plan, bytes(marker))
        wrong = channel.receive(sent.symbols) != ideal
        assert not wrong[np.convolve(sent.signalling, np.ones(3))[:T] == 0].any()
        announced = key + channel.c * len(plan.codes)
        assert wrong.sum() <= announced + (channel.B + pool.memory) * sent.false_alarms
        alarms.append(sent.false_alarms)
    assert 5 < np.mean(alarms) <= T / 2**channel.h + bool(key)


def test_a_signal_that_spells_the_key_costs_one_announcement():
    coder, T = agree(3000, 4, None, "thrifty", None), 3000
    z = uniform(4).decode(coder.channel.scrambler(T) + 2 * (np.arange(T) % 2))
    x = om.coding.transmit(z)
    assert x.false_alarms >= 1 and x.signalling[coder.channel.key]
    assert (x.output == z)[~x.signalling].all()
    assert x.signalling.sum() == coder.channel.h + coder.channel.B * x.false_alarms


@pytest.mark.parametrize("scheme", ["thrifty", "dartboard", "weissman-merhav"])
def test_the_bounds_hold_where_they_are_not_vacuous(scheme):
    z = (np.arange(200_000) // 700 % 3 > 0).astype(float)
    codes = [Quantizer([0, 0.01]), Quantizer([0.99, 1])]
    runs = [om.coding.transmit(z, 2, seed, scheme=scheme, codes=codes) for seed in range(3)]
    redundancy = np.mean([x.distortion for x in runs]) - codes[1].distortion(z)
    assert redundancy < runs[0].bound < 0.16


def test_the_constants_are_the_theorems():
    T, N = 10**6, math.comb(36, 4)
    darts, thrifty = (agree(T, 4, None, scheme, None) for scheme in ("dartboard", "thrifty"))
    assert (darts.channel.h, darts.channel.B, thrifty.channel.c) == (10, 8, 36)
    assert darts.rate(1) == pytest.approx(math.sqrt(math.log(N) / 36.25))
    assert darts.bound(1) == pytest.approx(2 * math.sqrt(36.25 * T * math.log(N)) + 36)
    root = math.sqrt(72.25 * T * math.log(N))
    assert thrifty.bound(1) == pytest.approx(4 * root + 2000 + 30 + 4 * 36)


def test_thrift_gives_way_to_the_darts_as_soon_as_it_is_over_budget(monkeypatch):
    handed = []

    def watch(pool, plan, start, *rest):
        past = pool.tally(slice(0, start))
        spent = plan_cost(loaded(Grid(2, 14), pool.signal[:start]), plan, coder.channel.c)
        handed.append((start, spent - pool.total(pool.best(past), past)))
        return dartboard_plan(pool, plan, start, *rest)

    monkeypatch.setattr("omdp_lib.coding.thrifty.dartboard_plan", watch)
    monkeypatch.setattr(Thrifty, "plan_bound", lambda self, scale: 60.0)
    z = (np.arange(10_000) // 1000 % 2).astype(float)
    coder = agree(len(z), 2, None, "thrifty", None)
    x = om.coding.transmit(z, 2)
    ((start, regret),) = handed
    assert 60 < regret <= 60 + coder.interval + coder.channel.c
    assert (x.switches[x.switches > start] % coder.interval).any()
    prefix = om.coding.encode(z[: start + 300], 2, horizon=len(z))
    np.testing.assert_array_equal(prefix, x.symbols[: start + 300])


def test_the_best_quantizer_equals_enumeration_and_the_grid_is_close():
    rng = np.random.default_rng(0)
    for n, M in itertools.product([1, 3, 5, 8, 13, 16, 17], [2, 3, 5]):
        z = np.sort(rng.beta(0.5, 1, n).round(2))
        splits = (np.split(z, cuts) for cuts in itertools.combinations(range(1, n), min(M, n) - 1))
        least = min(sum(len(cell) * cell.var() for cell in cells) for cells in splits) / n
        assert best_quantizer(rng.permutation(z), M).distortion(z) == pytest.approx(least)
        for K in (M, 2 * M + 1):
            assert least - 1e-12 <= all_errors(z, M, K).mean(1).min() <= least + 1 / (4 * K**2)


def test_a_differential_code_is_its_recursion_and_forgets():
    rng, code = np.random.default_rng(0), Differential(3, 0.2, frame=7)
    z, expected = rng.random(60), []
    for t, sample in enumerate(z):
        moves = uniform(3).points if t % 7 == 0 else expected[-1] + 0.2 * np.arange(-1, 2)
        expected.append(np.clip(moves[np.abs(moves - sample).argmin()], 0, 1))
    y = code.encode(z)
    assert code.decode(y) == pytest.approx(expected)
    for t in range(1, 20):
        spoilt = np.append(2 - y[:t], y[t:])
        assert (code.decode(spoilt) == code.decode(y))[t + code.memory :].all()


def test_an_index_is_no_longer_than_the_proof_says():
    for N, M in itertools.product([1, 2, 16, 17, 10**9], [2, 4, 7]):
        assert integers.width(N, M) < 1 + math.log(N, M) + 1e-9

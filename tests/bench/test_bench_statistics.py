"""The intervals cover what they claim to, in simulations whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from omdp_lib.bench.reports import statistics

HORIZONS = np.array([250, 500, 1000, 2000])


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_the_paired_interval_is_scipys():
    a, b = np.random.default_rng(0).normal(size=(2, 12))
    wanted = stats.ttest_rel(a, b).confidence_interval()
    assert statistics.mean(a - b)[1:3] == pytest.approx(tuple(wanted), abs=1e-3)


@pytest.mark.parametrize("runs", [3, 40])
def test_the_mean_covers_and_is_seldom_flagged(runs):
    found = [statistics.mean(x) for x in np.random.default_rng(1).normal(2, 5, (2000, runs))]
    assert 0.935 < np.mean([covers(one, 2) for one in found]) < 0.965
    assert np.mean([bool(one.note) for one in found]) < 0.03


def test_rare_disasters_are_flagged_when_the_interval_misses():
    found = [statistics.mean(x) for x in 1.0 * (np.random.default_rng(2).random((500, 40)) < 0.03)]
    missed = [one for one in found if not covers(one, 0.03)]
    assert len(missed) > 100
    assert all(one.note for one in missed)


@pytest.mark.parametrize(("q", "runs"), [(0.9, 36), (0.9, 200), (0.99, 368), (0.1, 40), (0.5, 6)])
@pytest.mark.parametrize("law", [stats.lognorm(2), stats.poisson(3)], ids=["heavy", "ties"])
def test_the_quantile_covers_for_any_law(q, runs, law):
    samples, truth = law.rvs((600, runs), random_state=3), law.ppf(q)
    assert np.mean([covers(statistics.quantile(x, q), truth) for x in samples]) > 0.935


def test_the_quantiles_interval_is_scipys_and_too_few_runs_are_refused():
    x = np.random.default_rng(4).random(100)
    wanted = stats.quantile_test(x, p=0.9).confidence_interval()
    assert statistics.quantile(x, 0.9)[1:3] == tuple(wanted)
    with pytest.raises(ValueError, match=r"100 runs cannot support.*runs=368"):
        statistics.quantile(x, 0.99)
    with pytest.raises(ValueError, match="strictly between"):
        statistics.quantile(x, 1)


@pytest.mark.parametrize(("runs", "shape"), [(5, 30), (40, 1), (40, 10)])
def test_the_exponent_covers(runs, shape):
    draws = np.random.default_rng(5).gamma(shape, size=(800, 4, runs)) * HORIZONS[:, None] ** 0.6
    found = [statistics.exponent(HORIZONS, list(x)) for x in draws]
    found = [one for one in found if one.value is not None]
    assert len(found) > 780
    assert 0.925 < np.mean([covers(one, 0.6) for one in found]) < 0.98
    assert np.mean([statistics.BENT in one.note for one in found]) < 0.08


def test_no_exponent_is_given_unless_regret_is_clearly_positive():
    noise = np.random.default_rng(6).normal(size=(4, 40))
    for means in ([5, 5, 0, 5], [5, 5, -5, 5]):
        found = statistics.exponent(HORIZONS, list(noise + np.array(means)[:, None]))
        assert found == (None, None, None, "regret is not clearly positive at T = 1000")
    assert statistics.exponent(HORIZONS, list(np.zeros((4, 2)))).value is None
    assert statistics.exponent([10], [noise[0] + 9]).value is None


def test_a_bend_is_flagged():
    bent = statistics.exponent(HORIZONS, [np.full(2, float(min(T, 500))) for T in HORIZONS])
    assert bent.note == statistics.BENT


def test_a_best_learner_stays_bold_among_many_equals_and_a_worse_one_does_not():
    runs = np.random.default_rng(7).normal(size=(300, 12, 40))
    runs[:, 1] += 2
    runs[:, 2] = 100 * runs[:, 2]  # so noisy that it is separated from nobody
    kept = np.array([statistics.unbeaten(list(x)) for x in runs])
    assert kept[:, 0].mean() > 0.95
    assert not kept[:, 1].any()

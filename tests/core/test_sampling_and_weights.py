import numpy as np
import pytest
from scipy import special, stats

from omdp_lib.core.sampling import Streams, draw
from omdp_lib.core.statistics import mean_interval, student_quantile
from omdp_lib.core.weights import leaders, softmax


@pytest.mark.parametrize("n", [1, 2, 7, 48, 300])
@pytest.mark.parametrize("width", [3, 500])
def test_draw_inverts_the_distribution_function(n, width):
    rng = np.random.default_rng(n)
    law, u = rng.dirichlet(np.ones(n), width).T, rng.random(width)
    wanted = [np.searchsorted(p.cumsum(), x, "right") for p, x in zip(law.T, u, strict=True)]
    assert draw(law, u).tolist() == wanted


@pytest.mark.parametrize("width", [8, 1000])
def test_an_entry_of_probability_zero_is_never_drawn_even_on_the_edges(width):
    rng = np.random.default_rng(0)
    law = rng.random((13, width)) * (rng.random((13, width)) < 0.5)
    law[5] += 0.1
    law *= (1 + rng.uniform(-1e-7, 1e-7, width)) / law.sum(0)
    edges = [np.zeros(width), *(law.cumsum(0) / law.sum(0))]
    for edge in edges:
        for ulps in range(-9, 10):
            u = np.clip(edge + ulps * 2.0**-53, 0, 1 - 2**-53)
            assert (law[draw(law, u), np.arange(width)] > 0).all()


def test_streams_differ_from_one_another_and_repeat():
    firsts = [rng.random() for rng in Streams.from_seed(3)]
    assert len(set(firsts)) == 4
    assert firsts == [rng.random() for rng in Streams.from_seed(3)]


def test_softmax_matches_scipy_on_huge_scores():
    scores = np.random.default_rng(0).normal(size=(4, 5, 6)) * 1e3
    for axis in range(3):
        assert np.allclose(softmax(scores, axis), special.softmax(scores, axis))


def test_leaders_tell_rounding_from_a_real_lead():
    assert leaders(np.array([0.3, 0.1 + 0.2])).tolist() == [0.5, 0.5]
    assert leaders(np.array([1e-20, 2e-20])).tolist() == [0, 1]
    assert leaders(np.array([1e6, 1e6 + 1e-3])).tolist() == [0, 1]


def test_intervals_are_students():
    for freedom in [*range(1, 40), 1000]:
        assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-3)
    samples = np.random.default_rng(0).normal(size=12)
    wanted = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_interval(samples) == pytest.approx(tuple(wanted), abs=1e-4)

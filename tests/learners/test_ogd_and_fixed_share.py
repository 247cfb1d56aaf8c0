"""Gradient descent against bisection, and fixed share against Hedge over all sequences."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import brentq

import omdp_lib as om
from omdp_lib.learners.experts.ogd import nearest_law


def laws(learner, rewards):
    return om.run(learner, om.Experts(rewards), record=["policy"]).history["policy"][..., 0]


@pytest.mark.parametrize("learner", [om.OGD(), om.FixedShare(), om.FixedShare(switches=0)])
def test_the_checker_passes(learner):
    om.check_learner(learner)


@pytest.mark.parametrize("A", [1, 2, 5, 40])
def test_no_corner_makes_an_acute_angle_at_the_nearest_law(A):
    w = np.random.default_rng(A).normal(size=(A, 300)) * np.geomspace(0.01, 100, 300)
    w[:, ::2] = w[:, ::2].round()
    p = nearest_law(w)
    assert p.min() >= 0 and np.allclose(p.sum(0), 1)
    assert ((w - p).max(0) <= ((w - p) * p).sum(0) + 1e-9).all()


def test_ogd_matches_a_projection_found_by_root_finding():
    rewards = np.random.default_rng(0).random((60, 4))
    p = np.full(4, 0.25)
    for law, r in zip(laws(om.OGD(eta=0.7), rewards), rewards, strict=True):
        assert np.allclose(law, p)
        w = p + 0.7 * r
        p = np.maximum(w - brentq(lambda x, w=w: np.maximum(w - x, 0).sum() - 1, -2, 2), 0)


def test_a_huge_step_keeps_the_law_among_tied_actions():
    played = laws(om.OGD(eta=1e100), [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 0]])
    assert np.allclose(played[1:], [[1, 0, 0], [1, 0, 0], [0, 0.5, 0.5]])


@pytest.mark.parametrize("share", [0.01, 0.4, 1])
def test_fixed_share_is_hedge_over_all_sequences(share):
    T, A, eta = 6, 3, 1.3
    rewards = np.random.default_rng(1).random((T, A))
    sequences = np.array(list(product(range(A), repeat=T)))
    stays = np.diff(sequences) == 0
    prior = (share / A + (1 - share) * stays).prod(1) / A
    earned = rewards[np.arange(T), sequences]
    weights = prior[:, None] * np.exp(eta * (earned.cumsum(1) - earned))
    learner = om.FixedShare(share=share, eta=eta)
    for t, law in enumerate(laws(learner, rewards)):
        assert np.allclose(law, np.bincount(sequences[:, t], weights[:, t]) / weights[:, t].sum())
    played = om.run(learner, om.Experts(rewards)).learner
    for m in range(T + 1):
        assert np.isclose(played.code_length(m), -np.log(prior[(~stays).sum(1) <= m].min()))


def test_with_no_switches_fixed_share_is_hedge():
    rewards = np.random.default_rng(2).random((50, 3))
    assert np.allclose(laws(om.FixedShare(switches=0), rewards), laws(om.Hedge(), rewards))


@pytest.mark.parametrize("share", [-0.1, 1.5, np.nan, 5e-324])
def test_a_bad_share_is_named(share):
    with pytest.raises(ValueError, match="share"):
        om.FixedShare(share=share)

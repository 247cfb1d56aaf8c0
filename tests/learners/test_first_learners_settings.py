"""The experts and bandit learners: their kinds of bound, their scale, and play across blocks."""

from math import log, sqrt

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.engine import environment

T, A = 40, 3
REWARDS = np.random.default_rng(0).random((T, A))


def play(learner, feedback="full"):
    return om.run(learner, om.Experts(REWARDS, feedback), record="policy")


@pytest.mark.parametrize(
    ("learner", "bound", "kind"),
    [
        (om.Hedge(eta=0.3), log(A) / 0.3 + 0.3 * T / 8, "always"),
        (om.FPL(eta=0.3), (1 + log(A)) / 0.3 + 0.3 * T, "expected"),
        (om.AdaHedge(), sqrt(T * log(A)) + 2, "always"),
        (om.OGD(eta=0.3), (1 - 1 / A) / 0.6 + 0.3 * A * T / 8, "always"),
        (
            om.FixedShare(switches=5, share=0.3, eta=2),
            (log(A) - (T - 1) * log(0.8)) / 2 + 2 * T / 8,
            "always",
        ),
    ],
)
def test_the_bound_and_its_kind_are_the_theorems(learner, bound, kind):
    result = play(learner)
    assert (result.bound, result.bound_kind) == (pytest.approx(bound), kind)


def test_bounds_without_a_horizon_hold_round_by_round():
    t = np.arange(1, T + 1)
    assert np.allclose(play(om.AdaHedge()).bound_curve, np.sqrt(t * log(A)) + 2)
    assert np.allclose(play(om.TsallisINF(), "bandit").bound_curve, 4 * np.sqrt(A * t))


def test_follow_the_leader_plays_the_largest_total():
    played = play(om.FollowTheLeader()).history["policy"][1:, :, 0]
    assert np.array_equal(played, np.eye(A)[REWARDS.cumsum(0)[:-1].argmax(1)])


def test_scale_multiplies_adahedges_rate_and_voids_its_bound():
    result = play(om.AdaHedge(scale=3))
    gap = REWARDS[0].max() - REWARDS[0].mean()
    weights = np.exp(3 * log(A) / gap * REWARDS[0])
    assert np.allclose(result.history["policy"][1, :, 0], weights / weights.sum())
    assert result.bound is None


@pytest.mark.parametrize(
    ("scaled", "plain"),
    [
        (om.Exp3(gamma=0.1, scale=3), om.Exp3(gamma=0.3, eta=0.1)),
        (om.Exp3(gamma=0.5, scale=3), om.Uniform()),
        (om.Exp3IX(eta=0.1, gamma=0.02, scale=3), om.Exp3IX(eta=0.3, gamma=0.06)),
        (om.TsallisINF(scale=3), om.TsallisINF(eta=6)),
    ],
)
def test_scale_multiplies_the_rate_and_the_exploration(scaled, plain):
    assert np.allclose(*(play(one, "bandit").history["policy"] for one in (scaled, plain)))


@pytest.mark.parametrize("learner", [om.OGD(eta=0.3), om.FixedShare(switches=3)])
def test_each_block_starts_where_the_last_ended(learner, monkeypatch):
    """The first block pays each run differently, and the later ones pay all runs alike."""
    first = np.random.default_rng(1).random((7, A, 2))

    def start(rng, runs):
        return lambda t: first[t] if t[0] < 7 else REWARDS[t, :, None]

    alone = [np.vstack([first[..., run], REWARDS[7:]]) for run in range(2)]
    wanted = [om.run(learner, om.Experts(r), record="policy").history["policy"] for r in alone]
    monkeypatch.setattr(environment, "BLOCK_ROUNDS", 7)
    result = om.run(learner, om.Experts(om.Oblivious(start, T, A)), 2, record="policy")
    assert np.allclose(result.history["policy"], np.concatenate(wanted, axis=2))

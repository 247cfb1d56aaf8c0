"""The first learners against their formulas, written again with plain loops and decimals."""

from decimal import Decimal

import numpy as np
import pytest
from scipy import integrate

import omdp_lib as om

REWARDS = np.random.default_rng(0).random((60, 3))


def laws(learner, rewards, runs=1):
    return om.run(learner, om.Experts(rewards), runs, record="policy").history["policy"]


def test_hedge_on_large_totals():
    hedge = om.run(om.Hedge(eta=1), om.Experts([[1, 1]] * 1000 + [[0, 1]])).learner
    assert hedge.act()[:, 0] == pytest.approx([0.2689, 0.7311], abs=1e-4)


def test_hedge_is_the_multiplicative_update():
    p = np.full(3, 1 / 3)
    for r, played in zip(REWARDS, laws(om.Hedge(eta=0.1, scale=3), REWARDS), strict=True):
        assert np.allclose(played[:, 0], p)
        p = p * np.exp(0.3 * r) / (p @ np.exp(0.3 * r))


def test_exp3_after_many_rounds():
    problem = om.Experts(om.instances.constant(10**5, [1, 0]), "bandit")
    assert om.run(om.Exp3(gamma=0.5), problem).learner.act()[:, 0] == pytest.approx([0.75, 0.25])


def test_exp3_is_the_published_update():
    result = om.run(
        om.Exp3(gamma=0.3), om.Experts(REWARDS, "bandit"), 4, record=["policy", "action"]
    )
    w = np.ones(3)
    for r, p, a in zip(REWARDS, result.history["policy"], result.history["action"], strict=True):
        assert np.allclose(p[:, 2], 0.7 * w / w.sum() + 0.1)
        w[a[2]] *= np.exp(0.3 * r[a[2]] / p[a[2], 2] / 3)


@pytest.mark.parametrize("learner", [om.FollowTheLeader(), om.Hedge(), om.AdaHedge()])
def test_totals_that_differ_by_rounding_are_tied(learner):
    assert laws(learner, [[0.3, 0.1 + 0.2], [0, 0]])[1, :, 0] == pytest.approx([0.5, 0.5])


def test_fpl_has_the_law_that_integration_gives():
    G, eta = np.array([0.9, 0.2, 0.5]), 1.5

    def density(z, a):
        others = np.delete(G, a)
        return eta * np.exp(-eta * z) * np.prod(1 - np.exp(-eta * np.maximum(G[a] + z - others, 0)))

    wanted = [
        integrate.quad(density, 0, 30, args=(a,), points=[0.3, 0.4, 0.7])[0] for a in range(3)
    ]
    assert laws(om.FPL(eta=eta), [G, G], 40_000)[1].mean(1) == pytest.approx(wanted, abs=0.01)


def test_adahedge_against_decimal_arithmetic():
    G, gaps = [Decimal(0)] * 3, Decimal(0)
    for row, played in zip(REWARDS, laws(om.AdaHedge(), REWARDS), strict=True):
        r = [Decimal(x) for x in row]
        if gaps == 0:
            p, mix = [Decimal(1) / 3] * 3, max(r)
        else:
            eta = Decimal(3).ln() / gaps
            w = [(eta * g).exp() for g in G]
            p = [x / sum(w) for x in w]
            mix = sum(x * (eta * y).exp() for x, y in zip(p, r, strict=True)).ln() / eta
        assert played[:, 0] == pytest.approx([float(x) for x in p])
        gaps += mix - sum(x * y for x, y in zip(p, r, strict=True))
        G = [g + x for g, x in zip(G, r, strict=True)]


def test_default_bounds_are_the_theorems():
    T, A = 10_000, 10
    problem = om.Experts(om.instances.coins(T, A))
    wanted = {
        om.Hedge: np.sqrt(T * np.log(A) / 2),
        om.FPL: 2 * np.sqrt(T * (1 + np.log(A))),
        om.Exp3: 2 * np.sqrt((np.e - 1) * T * A * np.log(A)),
    }
    for learner, bound in wanted.items():
        assert om.run(learner(), problem).bound == pytest.approx(bound)


def test_exp3_promises_nothing_outside_its_theorem():
    assert om.run(om.Exp3(), om.Experts(om.instances.punisher(20))).bound is None
    assert om.run(om.Exp3(gamma=0.1, eta=0.5), om.Experts(REWARDS)).bound is None


@pytest.mark.parametrize("learner", [om.Hedge, om.FPL, om.Exp3])
@pytest.mark.parametrize("eta", [1e-100, 1e100])
def test_extreme_rates_give_finite_regret(learner, eta):
    assert np.isfinite(om.run(learner(eta=eta), om.Experts(REWARDS), 3).regret).all()


def test_exp3_keeps_its_bound_when_eta_passes_gamma_over_A_by_rounding():
    assert om.run(om.Exp3(gamma=0.3, eta=0.1), om.Experts(REWARDS)).bound is not None

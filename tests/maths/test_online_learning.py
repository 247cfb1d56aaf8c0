"""The steps of the proofs about Hedge, FPL, AdaHedge and the lower bound."""

import itertools

import numpy as np
import pytest
from scipy import integrate, special, stats

import omdp_lib as om


def potential(G, eta):
    return (special.logsumexp(eta * G) - np.log(len(G))) / eta


@pytest.mark.parametrize("seed", range(20))
def test_be_the_leader_and_the_potential(seed):
    rng = np.random.default_rng(seed)
    r, eta = rng.random((30, 4)).round(seed % 3), 10 ** rng.uniform(-2, 1)
    G = r.cumsum(0)
    assert r[np.arange(30), G.argmax(1)].sum() >= G[-1].max() - 1e-12
    for before, now in zip(G - r, r, strict=True):
        gap = potential(before + now, eta) - potential(before, eta) - om.softmax(eta * before) @ now
        assert -1e-10 <= gap <= min(1, eta / 8) + 1e-10
    assert G[-1].max() - np.log(4) / eta - 1e-10 <= potential(G[-1], eta)
    assert potential(G[-1], eta) <= potential(G[-1], 2 * eta) + 1e-10 <= G[-1].max() + 2e-10


def test_the_bounds_hold_on_every_short_binary_sequence():
    table = np.array(list(itertools.product([0, 1], repeat=14))).T.reshape(7, 2, -1)
    problem = om.Experts(om.Oblivious(lambda rng, runs: lambda t: table[t], 7, 2))
    hedge = om.run(om.Hedge(), problem, 2**14)
    assert hedge.regret.min() >= -1e-12
    assert 0.75 * hedge.bound < hedge.final_regret.max() <= hedge.bound
    ada = om.run(om.AdaHedge(), problem, 2**14, record="snapshot")
    gaps, t = ada.history["snapshot"]["gaps"], ada.t[:, None]
    assert (ada.regret <= 2 * gaps + 1e-12).all()
    assert (gaps**2 <= t * np.log(2) / 4 + gaps + 1e-12).all()
    assert (2 * gaps <= ada.bound_curve[:, None]).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_perturbed_leader_is_stable(seed):
    rng = np.random.default_rng(seed)
    G, r, eta = 3 * rng.random(3), rng.random(3).round(), rng.uniform(0.1, 2)

    def law(G):
        z = np.linspace(0, 30 / eta, 40_001)
        beaten = 1 - np.exp(-eta * np.maximum((G[:, None] - G)[..., None] + z, 0))
        beaten[np.eye(3, dtype=bool)] = 1
        return integrate.trapezoid(eta * np.exp(-eta * z) * beaten.prod(1), z)

    assert law(G).sum() == pytest.approx(1, abs=1e-5)
    assert (law(G) >= np.exp(-eta) * law(G + r) - 1e-5).all()


@pytest.mark.parametrize(("k", "T"), [(1, 1), (1, 2), (2, 5), (3, 9), (2, 11)])
def test_the_lower_bound_by_enumerating_the_coins(k, T):
    n = T // k
    actions = np.array(list(itertools.product([0, 1], repeat=k))).repeat(n, axis=1)
    tosses = np.array(list(itertools.product([0, 1], repeat=k * n)))
    regret = (tosses[:, None] == actions).sum(2).max(1).mean() - k * n / 2
    walk = stats.binom(n, 0.5).expect(lambda heads: abs(2 * heads - n))
    assert regret == pytest.approx(k * walk / 2)
    assert regret + 1e-12 >= k * np.sqrt(n / 8) >= np.sqrt(T * k) / 4


@pytest.mark.parametrize("seed", range(5))
def test_the_leader_loses_only_when_the_lead_changes(seed):
    r = np.random.default_rng(seed).random((40, 3))
    changes = 1 + np.count_nonzero(np.diff(r.cumsum(0).argmax(1)))
    assert om.run(om.FollowTheLeader(), om.Experts(r)).final_regret[0] <= changes


@pytest.mark.parametrize("A", [1, 2, 7])
def test_the_penalty_of_the_perturbed_leader(A):
    rng, eta = np.random.default_rng(A), 0.4
    r, Z = rng.random((25, A)), rng.exponential(1 / eta, (300, A))
    cheat = r[np.arange(25), (r.cumsum(0) + Z[:, None]).argmax(2)].sum(1)
    assert (r.sum(0).max() - cheat <= Z.max(1) + 1e-12).all()
    largest = integrate.quad(lambda z: 1 - (1 - np.exp(-eta * z)) ** A, 0, np.inf)[0]
    assert eta * largest == pytest.approx((1 / np.arange(1, A + 1)).sum())
    assert eta * largest <= 1 + np.log(A) + 1e-9


@pytest.mark.parametrize("eta", [0.01, 0.5, 20])
def test_small_losses(eta):
    loss = np.random.default_rng(0).random((200, 4)) ** [40, 3, 1, 1]
    result, least = om.run(om.Hedge(eta=eta), om.Experts(1 - loss)), loss.sum(0).min()
    first = (eta * least + np.log(4)) / -np.expm1(-eta) - least
    assert result.final_regret[0] <= first <= np.log(4) / eta + eta * least + np.log(4)


def test_the_doubling_trick():
    lengths = 2.0 ** np.arange(40)
    assert 3.41 < (np.sqrt(lengths).cumsum() / np.sqrt(lengths)).max() <= 3.42


def test_regret_bounds_the_share_of_the_best_stocks_wealth():
    growth = np.random.default_rng(0).uniform(0.7, 1.4, (30, 4))
    result = om.run(om.Hedge(), om.Experts(np.log2(growth / 0.7)), record="policy")
    wealth = (result.history["policy"][..., 0] * growth).sum(1).prod()
    assert wealth >= 2 ** -result.final_regret[0] * growth.prod(0).max()

"""Each step of the proofs about adversarial bandits, and that their constants are the library's."""

import itertools
from functools import cache
from math import e, log, sqrt

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import rel_entr

import omdp_lib as om
from omdp_lib.learners.bandits.tsallis_inf import tsallis_law

seeds = pytest.mark.parametrize("seed", range(4))


def bandit(rewards):
    return om.Experts(rewards, feedback="bandit")


def one_round(rng, A):
    """Return a law with some very rare actions, and rewards that reach both ends of [0, 1]."""
    p = rng.dirichlet(np.full(A, 0.3)) + 1e-9
    return p / p.sum(), rng.uniform(-0.3, 1.3, A).clip(0, 1)


def mean_over_the_draw(f, p):
    mdp = om.LayeredMDP([np.ones((1, len(p), 1))])
    return om.expectation(lambda walk: f(np.arange(len(p)) == walk.action[0]), mdp, [p])


def game(learner, seed, T=120, A=4):
    """Return the learner, and its laws, draws (one-hot) and the rewards as [t, a, run]."""
    rng = np.random.default_rng(seed)
    rewards = rng.random((T, A)) ** rng.uniform(0.2, 4, A)
    rewards[T // 2 :] = rewards[T // 2 :, ::-1].copy()
    result = om.run(learner, bandit(rewards), runs=16, seed=seed, record=["policy", "action"])
    drawn = result.history["action"][:, None] == np.arange(A)[:, None]
    return result.learner, result.history["policy"], drawn, rewards[..., None]


def before(estimates):
    return np.concatenate([0 * estimates[:1], estimates.cumsum(0)[:-1]])


def total(terms):
    return terms.sum((0, 1))


def psi(p):
    return -4 * np.sqrt(p).sum(-2)


def bregman(u, w):
    return psi(u) - psi(w) + (2 / np.sqrt(w) * (u - w)).sum(-2)


@seeds
def test_importance_weighting(seed):
    p, r = one_round(np.random.default_rng(seed), 5)
    assert np.allclose(mean_over_the_draw(lambda drawn: drawn * r / p, p), r)
    assert np.allclose(mean_over_the_draw(lambda drawn: (drawn * r / p) ** 2, p), r**2 / p)
    assert np.isclose(mean_over_the_draw(lambda drawn: p @ (drawn * r / p) ** 2, p), r @ r)


@seeds
def test_a_guess_keeps_the_estimate_unbiased_and_no_larger(seed):
    rng = np.random.default_rng(seed)
    (p, r), (_, y) = one_round(rng, 5), one_round(rng, 5)
    estimates = y + np.eye(5) * (r - y) / p  # [action drawn, a]
    assert np.allclose(p @ estimates, r) and (p * estimates <= 1 + 1e-12).all()
    assert np.allclose(p @ estimates**2, r**2 + (r - y) ** 2 * (1 / p - 1))
    assert (p * (p @ estimates**2) <= 1 + 1e-12).all()


@seeds
def test_the_mean_local_norm_of_the_square_root(seed):
    p, loss = one_round(np.random.default_rng(seed), 5)
    norm = mean_over_the_draw(lambda drawn: p**1.5 @ (drawn * loss / p) ** 2, p)
    assert np.isclose(norm, np.sqrt(p) @ loss**2) and norm <= np.sqrt(p).sum() <= sqrt(5)


@seeds
@pytest.mark.parametrize("gamma", [0.05, 0.4, 0.9])
def test_exp3_in_every_run(seed, gamma):
    learner, p, drawn, r = game(om.Exp3(gamma=gamma), seed)
    eta, A, r_hat = learner.eta, p.shape[1], drawn * r / p
    w = om.softmax(eta * before(r_hat), axis=1)
    assert np.allclose(p, (1 - gamma) * w + gamma / A)
    assert (eta * r_hat <= 1 + 1e-12).all()
    best = r_hat.sum(0).max(0)
    for law, share in [(w, 1), (p, 1 - gamma)]:
        stability = (e - 2) * eta * total(law * r_hat**2)
        assert (share * best - total(law * r_hat) <= log(A) / eta + stability).all()


@seeds
def test_implicit_exploration_has_exponential_moment_at_most_one(seed):
    rng = np.random.default_rng(seed)
    for _ in range(500):
        (p, loss), (other, weights) = one_round(rng, 3), one_round(rng, 3)
        gamma = 10 ** rng.uniform(-3, 1)
        for p_bar in (p, other):
            estimate, mean = weights * loss / (p_bar + gamma), weights @ (loss * p / p_bar)
            assert p @ np.exp(2 * gamma * (estimate - mean)) <= 1 + 1e-12


def test_the_unbiased_estimate_has_no_such_moment():
    p, gamma = np.array([0.01, 0.99]), 0.05
    assert p @ np.exp(2 * gamma * (np.array([1 / p[0], 0]) - 1)) > 100


@seeds
@pytest.mark.parametrize(("eta", "gamma"), [(0.05, 0.025), (1, 0.01), (0.1, 0.5), (0.1, 0)])
def test_exp3_ix_in_every_run(seed, eta, gamma):
    _, p, drawn, r = game(om.Exp3IX(eta=eta, gamma=gamma), seed)
    loss_hat = drawn * (1 - r) / (p + gamma)
    assert np.allclose(p, om.softmax(-eta * before(loss_hat), axis=1))
    suffered, estimated = total(drawn * (1 - r)), total(loss_hat)
    assert np.allclose(total(p * loss_hat), suffered - gamma * estimated)
    assert ((p * loss_hat**2).sum(1) <= loss_hat.sum(1) + 1e-9).all()
    slack = log(p.shape[1]) / eta + (eta / 2 + gamma) * estimated
    assert (suffered - loss_hat.sum(0).min(0) <= slack).all()


@seeds
def test_the_tsallis_law_is_the_regularised_leader(seed):
    rng = np.random.default_rng(seed)
    losses, eta = rng.exponential(10.0**seed, 6), 0.3
    lag = eta / 2 * (losses - losses.min())[:, None]

    def law(multiplier):
        return 4 / (eta * (losses - multiplier)) ** 2

    root = brentq(lambda x: law(x).sum() - 1, losses.min() - 100, losses.min() - 1)
    for guess in (1.0, 2.0, 1e6):
        p, _ = tsallis_law(lag, np.array([guess]))
        assert np.allclose(p[:, 0], law(root), rtol=1e-8, atol=0)
    rivals = 0.99 * p + 0.01 * rng.dirichlet(np.ones(6), 500).T
    assert (losses @ rivals + psi(rivals) / eta > losses @ p + psi(p) / eta).all()


@seeds
@pytest.mark.parametrize("eta", [0.3, 2, 10])
def test_tsallis_inf_in_every_run(seed, eta):
    learner, p, drawn, r = game(om.TsallisINF(eta=eta), seed)
    T, A, _ = p.shape
    loss_hat, rates = drawn * (1 - r) / p, eta / np.sqrt(np.arange(1, T + 1))[:, None]
    multiplier = before(loss_hat) - 2 / (rates[..., None] * np.sqrt(p))
    assert np.allclose(multiplier, multiplier[:, :1])

    after = np.concatenate([p[1:], learner.act()[None]])
    stability = ((p - after) * loss_hat).sum(1) - bregman(after, p) / rates
    assert (stability <= rates / 2 * (p**1.5 * loss_hat**2).sum(1) + 1e-9).all()
    regret = total(p * loss_hat) - loss_hat.sum(0).min(0)
    assert (regret <= 4 * (sqrt(A) - 1) / rates[-1] + stability.sum(0)).all()
    assert (rates[:, 0] / 2 * sqrt(A)).sum() <= eta * sqrt(A * T)


def test_the_bounds_are_the_theorems():
    T, A, eta, gamma, delta = 300, 5, 0.02, 0.2, 0.01
    tail = (1 + sqrt(A * T / (2 * log(A)))) * log(2 / delta)
    implicit = (eta / 2 + gamma) * (A * T + log(2 / delta) / (2 * gamma))
    expected = [
        (om.Exp3(gamma=gamma, eta=eta), gamma * T + log(A) / eta + (e - 2) * eta * A * T),
        (om.Exp3(), 2 * sqrt((e - 1) * T * A * log(A))),
        (om.Exp3IX(eta=eta, gamma=0), log(A) / eta + eta * A * T / 2),
        (om.Exp3IX(gamma=0), sqrt(2 * T * A * log(A))),
        (om.TsallisINF(eta=3), (4 / 3 + 3) * sqrt(A * T)),
        (om.TsallisINF(), 4 * sqrt(A * T)),
    ]
    likely = [
        (om.Exp3IX(delta=delta), 2 * sqrt(2 * A * T * log(A)) + tail),
        (
            om.Exp3IX(eta=eta, gamma=gamma, delta=delta),
            log(A) / eta + log(2 * A / delta) / (2 * gamma) + implicit,
        ),
    ]
    oblivious, adaptive = bandit(om.instances.coins(T, A)), bandit(om.instances.punisher(T, A))
    for learner, bound in expected:
        result = om.run(learner, oblivious)
        assert (result.bound, result.bound_kind) == (pytest.approx(bound), "expected")
        assert om.run(learner, adaptive).bound is None
    for (learner, bound), problem in itertools.product(likely, [oblivious, adaptive]):
        result = om.run(learner, problem)
        assert (result.bound, result.bound_kind) == (pytest.approx(bound), "high probability")
    assert om.run(om.Exp3(gamma=gamma, eta=1.01 * gamma / A), oblivious).bound is None


@seeds
def test_the_worlds_differ_only_where_the_better_coin_is_played(seed):
    rng = np.random.default_rng(seed)
    T, A, gap = 4, 3, 0.25
    learner = cache(lambda past: rng.dirichlet(np.full(A, 0.5)))
    paths = list(itertools.product(itertools.product(range(A), (0, 1)), repeat=T))
    fair = np.array([np.prod([learner(h[:t])[h[t][0]] / 2 for t in range(T)]) for h in paths])
    action, reward = np.moveaxis(np.array(paths), 2, 0)
    for b in range(A):
        biased = fair * (1 + 2 * gap * (action == b) * (2 * reward - 1)).prod(1)
        count = (action == b).sum(1)
        assert np.isclose(biased.sum(), 1)
        assert np.isclose(rel_entr(fair, biased).sum(), -log(1 - 4 * gap**2) / 2 * fair @ count)
        assert rel_entr(fair, biased).sum() <= 2.31 * gap**2 * fair @ count
        assert biased @ count <= fair @ count + 1.08 * gap * T * sqrt(fair @ count)


def least_shortfall(T, A, gap):
    """Return what the Bayes-optimal learner loses to the better coin, by dynamic programming."""

    @cache
    def pulls(left, odds):
        if left == 0:
            return 0.0
        weights = [(1 + 2 * gap) ** heads * (1 - 2 * gap) ** tails for heads, tails in odds]
        values = []
        for a, (heads, tails) in enumerate(odds):
            belief, others = weights[a] / sum(weights), odds[:a] + odds[a + 1 :]
            up, down = (
                pulls(left - 1, tuple(sorted([*others, seen])))
                for seen in [(heads + 1, tails), (heads, tails + 1)]
            )
            values.append(belief + down + (0.5 + gap * belief) * (up - down))
        return max(values)

    return gap * (T - pulls(T, ((0, 0),) * A))


@pytest.mark.parametrize(("T", "A"), [(1, 2), (2, 2), (20, 2), (2, 5), (10, 3), (8, 6)])
def test_even_the_best_learner_obeys_the_lower_bound(T, A):
    def bound(gap):
        return gap * T * (1 - 1 / A - 1.08 * gap * sqrt(T / A))

    hardest = min(1, sqrt(A / T)) / 4
    for gap in (0.01, hardest, 0.25):
        assert bound(gap) <= least_shortfall(T, A, gap) <= gap * T * (1 - 1 / A) + 1e-12
    assert bound(hardest) >= min(T, sqrt(A * T)) / 18


@pytest.mark.parametrize(("T", "A", "gap"), [(64, 4, 1 / 16), (2, 4, 1 / 4)])
def test_the_library_builds_the_theorems_adversary(T, A, gap):
    adversary = om.instances.bandit_lower_bound(T, A)
    tosses = adversary.start(np.random.default_rng(0), 200)(np.arange(8000)).mean(0)
    better = tosses > 0.5 + gap / 2
    assert (better.sum(0) == 1).all() and (abs(better.mean(1) - 1 / A) < 0.12).all()
    assert tosses[better].mean() == pytest.approx(0.5 + gap, abs=0.002)
    assert tosses[~better].mean() == pytest.approx(0.5, abs=0.002)

"""The steps and the constants of the chapter on mirror descent, checked numerically."""

import numpy as np
import pytest
from scipy.optimize import brentq, linprog
from scipy.special import kl_div, xlogy

import omdp_lib as om
from omdp_lib.learners.experts.ogd import nearest_law

REGULARISERS = {  # f, f' and f'' of one coordinate
    "square": (lambda y: y * y / 2, lambda y: y, np.ones_like),
    "entropy": (lambda y: xlogy(y, y) - y, np.log, lambda y: 1 / y),
    "root": (lambda y: -4 * np.sqrt(y), lambda y: -2 / np.sqrt(y), lambda y: y**-1.5),
}
seeds = pytest.mark.parametrize("seed", range(8))


def bregman(name, u, w):
    f, slope, _ = REGULARISERS[name]
    return (f(u) - f(w) - slope(w) * (u - w)).sum(-1)


def capped(w, cap):
    """Return the entropic projection on the vectors that sum to 2 and have no entry above cap."""
    shift = brentq(lambda x: np.minimum(w * np.exp(x), cap).sum() - 2, -300, 300, xtol=1e-14)
    return np.minimum(w * np.exp(shift), cap)


def regularised_leader(name, G, eta):
    if name == "entropy":
        return om.softmax(eta * G)
    lag = eta * (G.max() - G) / 2
    return (lag + brentq(lambda x: ((lag + x) ** -2.0).sum() - 1, 0.5, len(G), xtol=1e-14)) ** -2.0


@pytest.mark.parametrize("name", REGULARISERS)
def test_the_law_of_cosines(name):
    u, w, far = np.random.default_rng(0).exponential(size=(3, 100, 4))
    slope = REGULARISERS[name][1]
    left = bregman(name, u, w) + bregman(name, w, far) - bregman(name, u, far)
    assert np.allclose(left, ((slope(far) - slope(w)) * (u - w)).sum(1))
    assert np.allclose(bregman("entropy", u, w), kl_div(u, w).sum(1))


@seeds
def test_pythagoras(seed):
    rng = np.random.default_rng(seed)
    far, laws = rng.exponential(size=5), rng.dirichlet(np.ones(5), 30)

    def slack(name, u, w):
        return bregman(name, u, far) - bregman(name, u, w) - bregman(name, w, far)

    assert slack("square", laws, nearest_law(far[:, None])[:, 0]).min() > -1e-12
    inside = np.array([capped(law, 0.5) for law in laws])
    assert slack("entropy", inside, capped(far, 0.5)).min() > -1e-10
    assert np.allclose(slack("entropy", laws, far / far.sum()), 0)


@seeds
@pytest.mark.parametrize("losses", [True, False])
def test_mirror_descent_and_local_norms_on_changing_sets(seed, losses):
    rng, eta = np.random.default_rng(seed), 0.3
    u = capped(np.array([50, 20, 1, 1, 1.0]), 0.6)
    w = rng.exponential(size=5)
    penalty, regret, steps, norms = kl_div(u, w).sum() / eta, 0, 0, 0
    for _ in range(40):
        g = -rng.exponential([0.2, 0.2, 1, 2, 3]) if losses else rng.uniform([0, 0, -3, -3, -3], 3)
        far = w * np.exp(eta * g)
        regret += (u - w) @ g
        steps += kl_div(w, far).sum() / eta
        norms += eta * (0.5 if losses else np.e - 2) * w @ g**2
        assert regret <= penalty + steps + 1e-9 and steps <= norms
        w = capped(far, rng.uniform(0.6, 1))


def test_one_huge_reward_breaks_the_local_norm_bound():
    g = np.array([[1.0, 0]] * 20 + [[0, 100]])
    p = om.softmax(g.cumsum(0) - g, axis=1)
    assert 100 - (p * g).sum() > 79 and np.log(2) + (np.e - 2) * (p * g**2).sum() < 16


@seeds
@pytest.mark.parametrize("name", ["entropy", "root"])
def test_varying_rates_round_by_round(seed, name):
    rng, A = np.random.default_rng(seed), 4
    f, slope, curvature = REGULARISERS[name]
    G, earned, stability = np.zeros(A), 0, 0
    for eta in np.sort(rng.uniform(0.05, 2, 30))[::-1]:
        loss = rng.exponential(np.arange(1, A + 1) / 4)
        p = regularised_leader(name, G, eta)
        assert np.ptp(G - slope(p) / eta) < 1e-7
        best = regularised_leader(name, slope(p) / eta - loss, eta)
        most = (p - best) @ loss - bregman(name, best, p) / eta
        assert -1e-9 <= most <= eta / 2 * (loss**2 / curvature(p)).sum()
        assert name == "root" or most <= eta * np.ptp(loss) ** 2 / 8 + 1e-12
        G, earned, stability = G - loss, earned - p @ loss, stability + most
        height = np.log(A) if name == "entropy" else 4 * (np.sqrt(A) - 1)
        assert np.isclose(height, f(np.eye(A)[0]).sum() - A * f(1 / A))
        assert G.max() - earned <= height / eta + stability + 1e-9


@pytest.mark.parametrize("A", [2, 3, 20])
def test_the_bound_of_gradient_descent_is_the_librarys(A):
    T = 300
    for rewards in (om.instances.alternating(T, A), om.instances.coins(T, A, 0.3)):
        result = om.run(om.OGD(), om.Experts(rewards), runs=4)
        assert np.isclose(result.learner.eta, 2 / A * np.sqrt((A - 1) / T))
        assert np.isclose(result.bound, np.sqrt((A - 1) * T) / 2)
        assert result.final_regret.max() <= result.bound


@pytest.mark.parametrize(("A", "m"), [(2, 1), (2, 99), (5, 4), (30, 20)])
def test_the_switching_bounds(A, m):
    T = 200
    rewards = om.instances.switching(T, A, m, gap=1).sample()
    best = om.best_switching(rewards, m).totals[-1]
    result = om.run(om.FixedShare(switches=m), om.Experts(rewards))
    share = m / (T - 1) * A / (A - 1)
    C = np.log(A) + m * np.log(A / share) - (T - 1 - m) * np.log(1 - share + share / A)
    assert np.isclose(result.learner.share, share)
    assert np.isclose(result.learner.switching_bound(m), np.sqrt(T * C / 2))
    assert np.less_equal(C, (m + 1) * np.log(A) + m * np.log(np.e * (T - 1) / m))
    assert best - result.reward[-1, 0] <= np.sqrt(T * C / 2)
    ogd = om.run(om.OGD(eta=np.sqrt(8 * (m + 1) / (A * T))), om.Experts(rewards))
    assert best - ogd.reward[-1, 0] <= np.sqrt((m + 1) * A * T / 2)


def test_online_to_batch_on_coins():
    T, delta, means = 400, 0.1, np.array([0.7, 0.5, 0.4])
    problem = om.Experts(om.instances.iid(T, means))
    history = om.run(om.Hedge(), problem, runs=400, record=["policy", "rewards"]).history
    p, r = history["policy"], history["rewards"]
    error = means[0] - means @ p.mean(0)
    noise = error - (r[:, 0] - (p * r).sum(1)).mean(0)
    assert abs(noise.mean()) < 4 * noise.std() / np.sqrt(400)
    assert (noise > np.sqrt(2 * np.log(1 / delta) / T)).mean() <= delta


@seeds
def test_hedge_against_best_replies_brackets_the_value_of_the_linear_program(seed):
    T, A, columns = 500, 5, 12
    M = np.random.default_rng(seed).random((A, columns))
    eta, G, paid, total = np.sqrt(8 * np.log(A) / T), np.zeros(A), np.zeros(columns), 0
    for _ in range(T):
        p = om.softmax(eta * G)
        r = M[:, (p @ M).argmin()]
        G, paid, total = G + r, paid + p @ M, total + p @ r
    value = 1 / linprog(np.ones(A), -M.T, -np.ones(columns)).fun
    assert paid.min() / T - 1e-9 <= value <= G.max() / T + 1e-9
    assert total <= paid.min() + 1e-9
    assert (G.max() - paid.min()) / T <= np.sqrt(np.log(A) / (2 * T))


@seeds
def test_gradient_descent_on_a_box_with_any_gradients(seed):
    rng = np.random.default_rng(seed)
    (u, w), eta = rng.random((2, 3)), 10 ** rng.uniform(-2, 1)
    regret, bound = 0, (u - w) @ (u - w) / (2 * eta)
    for g in rng.normal(u - 0.5, 1, (50, 3)):
        regret, bound = regret + (u - w) @ g, bound + eta / 2 * g @ g
        w = np.clip(w + eta * g, 0, 1)
        assert regret + (u - w) @ (u - w) / (2 * eta) <= bound + 1e-12


@pytest.mark.parametrize("A", [2, 5])
def test_hedge_with_a_falling_rate_at_every_horizon(A):
    t = np.arange(1, 401)
    eta = 2 * np.sqrt(np.log(A) / t)
    bound = np.log(A) / eta + eta.cumsum() / 8
    assert (bound <= np.sqrt(t * np.log(A))).all()
    for r in (np.eye(A)[t % A], np.eye(A)[1 * (t > 100)], np.eye(A)[t % A * (t < 300)]):
        p = om.softmax(eta[:, None] * (r.cumsum(0) - r), axis=1)
        assert (r.cumsum(0).max(1) - (p * r).sum(1).cumsum() <= bound).all()


@seeds
def test_the_gap_of_the_averages_is_the_sum_of_the_regrets(seed):
    rng = np.random.default_rng(seed)
    M, rows, columns = rng.random((3, 5)), rng.dirichlet([1] * 3, 20), rng.dirichlet([1] * 5, 20)
    games = [(rows, columns @ M.T), (columns, 1 - rows @ M)]
    regrets = sum(r.sum(0).max() - (p * r).sum() for p, r in games)
    assert (M @ columns.mean(0)).max() - (rows.mean(0) @ M).min() == pytest.approx(regrets / 20)


@seeds
def test_a_price_on_risk_gives_the_entropic_projection(seed):
    rng = np.random.default_rng(seed)
    far, z, laws = rng.exponential(size=4), rng.random(4), rng.dirichlet(np.ones(4), 2000)
    w = om.softmax(np.log(far) - rng.uniform(0, 3) * z)
    allowed = laws[laws @ z <= w @ z]
    slack = bregman("entropy", allowed, far) - bregman("entropy", allowed, w)
    assert slack.min() >= bregman("entropy", w, far) - 1e-12

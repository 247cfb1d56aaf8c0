"""The steps of the proofs for UCB and UCRL2, checked on real runs."""

from itertools import product
from math import log, log2, sqrt

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.learners.confidence.balls import optimistic_rows

T, X, A, DELTA, RUNS = 4000, 3, 2, 0.05, 8
IOTA, THETA = log(5 * X * A * T / DELTA), 1 / sqrt(T)


def test_ucb_pulls_and_regret_are_below_their_bounds():
    gaps = np.array([0, 0.2, 0.5, 0.8])
    result = om.run(om.UCB(), om.Experts(om.instances.iid(T, 0.9 - gaps), "bandit"), runs=32)
    pulls, limits = result.learner.N.mean(1)[1:], 8 * log(T) / gaps[1:] ** 2 + 2
    assert (limits / 10 < pulls).all() and (pulls < limits).all()
    assert result.bound == pytest.approx(sqrt(4 * T * (8 * log(T) + 2)) + sqrt(T / 2 * log(4)))
    assert (result.regret.mean(1) < result.bound_curve).all()


def test_a_difference_of_means_is_at_most_half_distance_times_span():
    rng = np.random.default_rng(0)
    (p, q), v = rng.dirichlet(np.ones(3), (2, 2000)), rng.normal(size=(2000, 3))
    ratio = ((p - q) * v).sum(1) / (np.abs(p - q).sum(1) * np.ptp(v, axis=1) / 2)
    assert 0.99 < ratio.max() <= 1 + 1e-12


@pytest.fixture(scope="module", params=["river", "random"])
def game(request):
    rng = np.random.default_rng(0)
    mdp, r = om.instances.river_swim(X), np.array([[0.1, 0], [0, 0], [0, 0.9]])
    if request.param == "random":
        mdp, r = om.MDP(rng.dirichlet(np.full(X, 0.3), (X, A))), rng.random((X, A))
    problem = om.Continuing(mdp, om.instances.iid(T, r), "bandit")
    result = om.run(
        om.UCRL2(delta=DELTA), problem, RUNS, record=["snapshot", "state", "action", "reward"]
    )
    return mdp, r, result, result.history["snapshot"]


def test_the_sets_have_the_stated_radii_and_cover_the_truth(game):
    mdp, _, _, inside = game
    N, radius = inside["N"], inside["radius"]
    assert np.allclose(radius[N > 0], np.sqrt(2 * (X * log(2) + IOTA) / N[N > 0]))
    assert (np.abs(inside["P_hat"] - mdp.P[..., None]).sum(3) <= radius).all()


def test_the_plans_are_optimistic_and_their_span_is_below_the_diameter(game):
    mdp, r, _, inside = game
    span = np.ptp(inside["u"], axis=1)
    assert span.max() <= (1 + THETA) * mdp.diameter
    assert mdp.solve(r).gain <= inside["gain"].min() and inside["gain"].max() <= 1 + THETA
    assert (mdp.solve(r, horizon=50).v[0].max() <= 50 * inside["gain"] + span).all()


def test_epochs_and_the_sum_of_radii(game):
    _, _, result, inside = game
    assert inside["epoch"].max() <= 1 + X * A * log2(1 + 2 * T / (X * A))
    x, a = result.history["state"], result.history["action"]
    N = np.concatenate([0 * inside["N"][:1], inside["N"][:-1]])
    for run, y, b in np.ndindex(RUNS, X, A):
        here = (x[:, run] == y) & (a[:, run] == b)
        total = (np.maximum(N[here, y, b, run], 1) ** -0.5).sum()
        assert sqrt(here.sum()) <= total <= (1 + sqrt(2)) * sqrt(here.sum())


def test_each_step_obeys_the_decomposition(game):
    mdp, r, result, inside = game
    span, runs = (1 + THETA) * mdp.diameter, np.arange(RUNS)
    for t in range(1, T, 13):
        u, gain, N, P_hat, radius = (
            inside[k][t - 1] for k in ("u", "gain", "N", "P_hat", "radius")
        )
        x, a = result.history["state"][t], result.history["action"][t]
        hoped = optimistic_rows(P_hat, radius, u)[x, a, :, runs]
        wishful = ((hoped - mdp.P[x, a]) * u.T).sum(1)
        assert (wishful <= span * radius[x, a, runs]).all()
        bonus = np.sqrt(IOTA / (2 * np.maximum(N[x, a, runs], 1)))
        reward = np.minimum(r[x, a] + 2 * bonus, 1)
        assert (gain <= THETA + reward + (hoped * u.T).sum(1) - u[x, runs] + 1e-9).all()


def test_the_bound_is_the_theorems(game):
    mdp, r, result, _ = game
    D = (1 + THETA) * mdp.diameter
    U = (1 + sqrt(2)) * (sqrt(2 * IOTA) + D * sqrt(2 * (X * log(2) + IOTA))) * sqrt(X * A * T)
    U += (D + 1) * sqrt(T * IOTA / 2) + D * (1 + X * A * log2(1 + 2 * T / (X * A))) + sqrt(T)
    assert result.bound == pytest.approx(U + D + sqrt(1.5 * X * A * T * IOTA) + 1)
    assert (T * mdp.solve(r).gain - result.history["reward"].sum(0)).max() <= U


def test_rounding_a_policy_changes_its_total_by_at_most_a_half():
    n, rng = 12, np.random.default_rng(0)
    for _ in range(20):
        mdp, r = om.MDP(np.eye(X)[rng.integers(X, size=(X, A))]), rng.integers(2, size=(n, X, A))
        first = rng.random(X)
        rounded = np.floor(first * A * n**2) / (A * n**2)
        one, other = (mdp.evaluate(np.c_[p, 1 - p], r, horizon=n).value for p in (first, rounded))
        assert abs(one - other) <= 0.5


def test_ucb_pulls_a_well_tried_arm_only_in_unlucky_rounds():
    n, means = 1500, np.array([0.9, 0.3])
    problem = om.Experts(om.instances.iid(n, means), "bandit")
    history = om.run(om.UCB(), problem, RUNS, record=["snapshot", "action"]).history
    N, mean = (history["snapshot"][name][:-1] for name in ("N", "mean"))
    t = np.arange(2, n + 1)[:, None]
    bonus = np.sqrt(2 * np.log(t)[:, None] / np.maximum(N, 1e-9))
    lucky = (mean[:, 1] < means[1] + bonus[:, 1]) & (mean[:, 0] > means[0] - bonus[:, 0])
    pulled = lucky & (history["action"][1:] == 1)
    assert 0.1 < (N[:, 1] * 0.6**2 / (8 * np.log(t)))[pulled].max() <= 1
    assert (2 * np.arange(2.0, 1e5) ** -3).sum() < 1


@pytest.mark.parametrize("seed", range(4))
def test_the_lemma_on_epochs_holds_for_any_order_of_visits(seed):
    rng = np.random.default_rng(seed)
    pairs = 1 + 2 * seed
    N, n, epochs, sums = np.zeros(pairs), np.zeros(pairs), 1, np.zeros(pairs)
    for t, pair in enumerate(rng.choice(pairs, 600, p=rng.dirichlet(np.ones(pairs))), 1):
        sums[pair] += 1 / sqrt(max(1, N[pair]))
        n[pair] += 1
        if n[pair] == max(1, N[pair]):
            N, n, epochs = N + n, 0 * n, epochs + 1
        assert epochs <= 1 + pairs * log2(1 + 2 * t / pairs)
        assert (sums <= (1 + sqrt(2)) * np.sqrt(N + n)).all()


def test_the_union_bound_over_the_grid_of_policies():
    for states, actions, n, delta in product([1, 7], [1, 2, 50], [1, 10**6], [1, 1e-9]):
        iota, pairs = log(5 * states * actions * n / delta), states * actions
        assert pairs * log(actions * n**2 + 1) + log(5 / delta) <= 3 * pairs * iota

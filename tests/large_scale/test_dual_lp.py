"""The two approximate linear programs against dense linear algebra and exact minima."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

import omdp_lib as om
from omdp_lib import large_scale as ls


def small_problem(seed, X=6, A=2, d=4):
    rng = np.random.default_rng(seed)
    P, cost = rng.dirichlet(np.ones(X), (X, A)), rng.random((X, A))
    Phi = rng.dirichlet(np.ones(X * A), d).T.reshape(X, A, d)
    return ls.Listed(om.MDP(P)), ls.table_features(Phi, cost), P, Phi


def flow(P, Phi):
    return np.einsum("xay,xaj->yj", P, Phi) - Phi.sum(1)


def test_hat_features_match_their_dense_table():
    network = ls.QueueNetwork((4, 2, 1, 3), "literal")
    features, x = ls.hat_features(network, [1, 3], 0.6), network.states()
    columns, values = features.at_states(x)
    Phi = np.zeros((len(x), 4, features.d))
    np.put_along_axis(Phi, columns, values, 2)
    np.testing.assert_allclose(Phi.sum((0, 1)), 1)
    np.testing.assert_allclose(network.cost(x) @ Phi.sum(1), features.costs)
    np.testing.assert_allclose(features.policy(features.start)(x), 0.25)
    theta = np.random.default_rng(0).normal(size=features.d)
    V = np.maximum(-Phi @ theta, 0).sum() + np.abs(flow(network.mdp.P, Phi) @ theta).sum()
    assert ls.Surrogate(network, features, x).violation(theta) == pytest.approx(V)

    drawn, p = features.draw(np.random.default_rng(0), 100_000)
    index = np.ravel_multi_index(tuple(drawn.T), network.shape)
    assert np.abs(np.bincount(index)[index] / len(p) - p).max() < 0.003


@pytest.mark.parametrize("seed", range(3))
def test_sampled_subgradients_are_unbiased_by_full_summation(seed):
    model, features, _, _ = small_problem(seed)
    theta = 3 * np.random.default_rng(seed).normal(size=4)
    drawn, p = features.draw(np.random.default_rng(0), 2000)
    states, first = np.unique(drawn, return_index=True)
    assert p[first].sum() == pytest.approx(1)
    mean = sum(
        p[i] * ls.Surrogate(model, features, drawn[[i]], 1 / p[[i]]).subgradient(theta, 5)
        for i in first
    )
    f = ls.Surrogate(model, features, states).value
    slopes = [(f(theta + step, 5) - f(theta - step, 5)) / 2e-6 for step in 1e-6 * np.eye(4)]
    np.testing.assert_allclose(mean, slopes, atol=1e-6)


@pytest.mark.parametrize(("radius", "eta"), [(None, 0.05), (3, 0.01)])
def test_descent_reaches_the_exact_minimum(radius, eta):
    model, features, P, Phi = small_problem(0)
    F, M = flow(P, Phi), Phi.reshape(12, 4)
    slack = -np.eye(18)
    rows = np.block([[F, slack[:6]], [-F, slack[:6]], [-M, slack[6:]]])
    bounds = [(None if radius else 0, None)] * 4 + [(0, None)] * 18
    objective, total = np.r_[features.costs, np.full(18, 2)], [[1] * 4 + [0] * 18]
    best = linprog(objective, rows, np.zeros(24), total, [1], bounds)
    assert np.linalg.norm(best.x[:4]) < 3
    design = ls.dual_lp(model, features, penalty=2, eta=eta, T=3000, batch=32, radius=radius)
    f = ls.Surrogate(model, features, np.arange(6)).value
    assert -1e-9 <= f(design.theta, 2) - best.fun < (f(features.start, 2) - best.fun) / 10


@pytest.mark.parametrize("burn_in", [0, 0.5])
@pytest.mark.parametrize("radius", [None, 3])
def test_each_step_and_the_average_match_a_dense_calculation(radius, burn_in):
    model, table, P, Phi = small_problem(3)
    F, theta = flow(P, Phi), np.array([0.1, 0.2, 0.3, 0.4])

    def every_state(rng, n):
        return np.arange(n), np.full(n, 1 / 6)

    features, iterates = ls.Features(table.rows, table.costs, every_state, 2, theta), []
    for _ in range(8):
        iterates.append(theta)
        g = table.costs + 2 * (np.sign(F @ theta) @ F - Phi[Phi @ theta < 0].sum(0))
        theta = theta - 0.3 * (g - g.mean()) if radius else theta * np.exp(-0.3 * g)
        theta = theta / theta.sum()
        assert np.linalg.norm(theta) < 3
    settings = {"penalty": 2, "eta": 0.3, "T": 8, "batch": 6, "radius": radius, "burn_in": burn_in}
    design = ls.dual_lp(model, features, **settings)
    np.testing.assert_allclose(design.theta, np.mean(iterates[int(8 * burn_in) :], 0))


def test_the_primal_program_is_best_where_it_is_told_to_be():
    # Nothing moves, so v* is (2, 0, 4), and the highest line below it depends on the weights.
    model, x, cost = ls.Listed(om.MDP(np.eye(3)[:, None])), np.arange(3), np.array([1, 0, 2])
    for relevance, v in [([0.8, 0.1, 0.1], [2, 0, -2]), ([0.1, 0.1, 0.8], [-4, 0, 4])]:
        fit = ls.primal_lp(model, lambda x: cost[x], lambda x: np.c_[x**0, x], x, relevance, 0.5)
        np.testing.assert_allclose(fit.v(x), v, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e25])
@pytest.mark.parametrize("penalty", [1, 1e12])
def test_the_primal_program_is_exact_in_any_units(unit, penalty):
    model, _, P, _ = small_problem(2)
    cost, x = unit * np.random.default_rng(0).random((6, 2)), np.arange(6)
    cost[0, 0] *= penalty
    basis = np.diag(10.0 ** np.arange(-15, 15, 5))
    fit = ls.primal_lp(model, lambda x: cost[x], lambda x: basis[x], x, discount=0.9)
    np.testing.assert_allclose(fit.v(x), -om.MDP(P).solve(-cost, discount=0.9).v, rtol=1e-9)


def test_a_primal_program_that_loses_a_tiny_probability_is_refused():
    """The true value of state 0 is about 2e3, nearly all of it from the rare move."""
    model, x = ls.Listed(om.MDP([[[1, 1e-12, 0]], [[0, 1, 0]], [[0, 0, 1]]])), np.arange(3)
    cost = np.array([1, 1e15, 1])
    with pytest.raises(om.ConvergenceError, match="fails the conditions of optimality"):
        ls.primal_lp(model, lambda x: cost[x], lambda x: np.eye(3)[x], x, [1, 0, 0], 0.5)


def test_projection_is_the_nearest_point():
    for theta in np.random.default_rng(0).normal(size=(5, 3)):
        limits = [
            {"type": "eq", "fun": lambda w: w.sum() - 1},
            {"type": "ineq", "fun": lambda w: 1 - w @ w},
        ]
        near = minimize(lambda w, t=theta: ((w - t) ** 2).sum(), np.ones(3) / 3, constraints=limits)
        np.testing.assert_allclose(ls.project(theta, 1), near.x, atol=1e-3)


def test_a_checkpoint_is_what_a_shorter_run_returns():
    model, features, _, _ = small_problem(1)
    long = ls.dual_lp(model, features, penalty=2, eta=0.1, T=100, checkpoints=3)
    short = ls.dual_lp(model, features, penalty=2, eta=0.1, T=10)
    assert long.t.tolist() == [1, 10, 100]
    np.testing.assert_allclose(long.thetas[:2], [features.start, short.theta])


def test_a_trillion_states_are_never_listed():
    network = ls.QueueNetwork([999] * 4)
    design = ls.dual_lp(network, ls.hat_features(network), penalty=1000, eta=5e-4, T=200, pool=10)
    laws = design.policy(np.array([[0, 0, 0, 0], [999, 999, 999, 999]]))
    np.testing.assert_allclose(laws.sum(1), 1)
    assert np.ptp(laws[1]) > 0  # The mass has not underflowed, which would leave it uniform.


def test_the_primal_program_is_exact_with_a_full_basis_and_else_a_lower_bound():
    model, _, P, _ = small_problem(2)
    cost, x = np.random.default_rng(0).random((6, 2)), np.arange(6)
    exact = om.MDP(P).solve(-cost, discount=0.9)
    full = ls.primal_lp(model, lambda x: cost[x], lambda x: np.eye(6)[x], x, discount=0.9)
    np.testing.assert_allclose(full.v(x), -exact.v)
    np.testing.assert_allclose(full.policy(x), exact.policy)
    line = ls.primal_lp(model, lambda x: cost[x], lambda x: np.c_[x**0, x], x, discount=0.9)
    assert (line.v(x) <= -exact.v + 1e-9).all()


@pytest.mark.parametrize(
    "bad", [{"eta": 0}, {"penalty": -1}, {"T": 0.5}, {"radius": 0.1}, {"pool": 0}, {"burn_in": 1}]
)
def test_bad_settings_are_named(bad):
    model, features, _, _ = small_problem(0)
    with pytest.raises(ValueError, match=f"{next(iter(bad))} is"):
        ls.dual_lp(model, features, **{"penalty": 1, "eta": 0.1, "T": 5} | bad)


def test_states_and_features_of_another_network_are_refused():
    small, large = ls.QueueNetwork((2, 2, 2, 2)), ls.QueueNetwork((4, 3, 3, 4))
    for network, other in [(small, large), (large, small)]:
        with pytest.raises(ValueError, match="outside the buffers"):
            ls.dual_lp(network, ls.hat_features(other), penalty=1, eta=0.1, T=5)
    features = ls.hat_features(small)
    policy = features.policy(features.start)
    with pytest.raises(ValueError, match=r"state \[-1, 1, 0, 1\]"):
        policy([[-1, 1, 0, 1]])
    with pytest.raises(ValueError, match=r"shape \(n, 4\)"):
        policy([0, 1, 0, 1])
    with pytest.raises(ValueError, match="policy is None"):
        small.average_cost(None)


def test_arguments_of_the_wrong_kind_are_named():
    model, features, P, Phi = small_problem(0)
    with pytest.raises(ValueError, match="model is of type MDP"):
        ls.dual_lp(om.MDP(P), features, penalty=1, eta=0.1, T=5)
    with pytest.raises(ValueError, match="features is of type ndarray"):
        ls.dual_lp(model, Phi, penalty=1, eta=0.1, T=5)
    with pytest.raises(ValueError, match="eta is 1e"):
        ls.dual_lp(model, features, penalty=1, eta=1e200, T=5, radius=2)

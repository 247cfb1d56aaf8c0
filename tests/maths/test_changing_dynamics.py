"""The steps of the proofs about changing dynamics."""

import itertools
import math

import numpy as np
import pytest

import omdp_lib as om

CONSTANT = [[0, 0], [1, 1]]
GO = np.array([np.eye(2), np.eye(2)])


def sticky(rng, T, X=3, A=2, N=3):
    stay = rng.random()
    P = stay * np.eye(X)[:, None] + (1 - stay) * rng.dirichlet(np.ones(X), (T, X, A))
    return P, rng.random((T, X, A)).round(), rng.dirichlet(np.full(A, 0.2), (N, X))


@pytest.mark.parametrize("seed", range(10))
def test_a_switch_costs_at_most_H(seed):
    rng = np.random.default_rng(seed)
    P, r, policies = sticky(rng, 60)
    kappa = om.Changing(P, r, policies).kappa
    sequence = np.cumsum(rng.random(60) < 0.1) % 3
    nu, shadows, d = np.eye(3)[0], np.eye(3)[[0, 0, 0]], []
    for t, n in enumerate(sequence):
        d.append(np.abs(nu - shadows[n]).sum() / 2)
        assert (shadows[n] - nu) @ (policies[n] * r[t]).sum(1) <= d[t] + 1e-12
        assert t == 0 or d[t] <= kappa * d[t - 1] + (n != sequence[t - 1]) + 1e-12
        chains = np.einsum("nxa,xay->nxy", policies, P[t])
        nu, shadows = nu @ chains[n], np.einsum("nx,nxy->ny", shadows, chains)
    assert sum(d) <= np.count_nonzero(np.diff(sequence)) / (1 - kappa) + 1e-9


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("eta", [None, 0.01, 3.0])
def test_each_term_keeps_its_bound_and_the_library_adds_them(seed, eta):
    problem = om.Changing(*sticky(np.random.default_rng(seed), 150))
    exact = om.exact_regret(om.PolicyDartboard(eta=eta), problem)
    result = om.run(om.PolicyDartboard(eta=eta), problem)
    rate, H, tau = result.learner.eta, 1 / (1 - problem.kappa), problem.mixing_time
    hedge = om.run(
        om.Hedge(eta=rate), om.Experts(np.diff(exact.totals, axis=0, prepend=0).clip(0, 1))
    )
    assert np.isclose(exact.choosing[-1], hedge.final_regret[0])
    assert exact.lag[-1] <= H * exact.switches[-1] <= H * rate * 150
    assert np.isclose(result.bound, hedge.bound + H * rate * 150)
    if eta is None:
        root = math.sqrt(150 * math.log(3))
        assert exact.regret[-1] <= result.bound <= (17 / 8 + tau) * root <= (4 + 2 * tau**2) * root


@pytest.mark.parametrize("eta", [0.01, 1, 100])
def test_redrawing_loses_half_of_the_steps(eta):
    r = np.array([np.ones((2, 2))] + [np.eye(2)] * 20)
    problem = om.Changing([GO] * 21, r, CONSTANT)
    assert problem.kappa == 0
    assert np.isclose(
        om.exact_regret(om.PolicyDartboard(eta=eta, redraw=True), problem).regret[-1], 10
    )
    assert np.isclose(om.exact_regret(om.PolicyDartboard(eta=eta), problem).regret[-1], 0)


@pytest.mark.parametrize("tau", [0.5, 2.5, 6])
def test_the_lower_bound_holds_on_average_over_the_coins(tau):
    n, K, kappa = math.ceil(tau), 4, math.exp(-1 / tau)
    drift = np.repeat((kappa * np.eye(2) + (1 - kappa) / 2)[:, None], 2, axis=1)
    regrets = []
    for coins in itertools.product((0, 1), repeat=K):
        r = np.zeros((K, n + 1, 2, 2))
        r[range(K), 1:, coins] = 1
        problem = om.Changing(([GO] + [drift] * n) * K, r.reshape(-1, 2, 2), CONSTANT)
        regrets.append(om.exact_regret(om.PolicyDartboard(), problem).regret[-1])
    assert np.isclose(problem.mixing_time, tau)
    S = (1 - kappa**n) / (1 - kappa)
    assert np.isclose(np.mean(regrets), S / 2 * 1.5)  # four signs sum to 1.5 in absolute mean
    assert np.mean(regrets) >= (1 - 1 / math.e) * tau * math.sqrt(K / 8)


def test_a_perfect_policy_leaves_constant_regret():
    P, r, _ = sticky(np.random.default_rng(0), 500)
    r[:, :, 0] = 1
    problem = om.Changing(P, r)
    exact = om.exact_regret(om.PolicyDartboard(eta=1.0), problem)
    assert exact.switches[-1] <= math.log(8) and exact.choosing[-1] <= 1.6 * math.log(8)


@pytest.mark.parametrize("learner", [om.Uniform(), om.PolicyDartboard()])
def test_without_mixing_the_first_action_costs_half_of_the_steps(learner):
    stay, regrets = np.eye(2)[:, None].repeat(2, axis=1), []
    for b in (0, 1):
        r = np.zeros((21, 2, 2))
        r[1:, b] = 1
        problem = om.Changing([GO] + [stay] * 20, r, CONSTANT)
        regrets.append(om.run(learner, problem, runs=8).final_regret)
    assert problem.kappa == 1
    assert np.allclose(np.mean(regrets, axis=0), 10)


@pytest.mark.parametrize("seed", range(5))
def test_every_chain_of_the_class_contracts_by_kappa_and_one_by_no_more(seed):
    rng = np.random.default_rng(seed)
    P, r, policies = sticky(rng, 10)
    laws = np.vstack([np.eye(3), rng.dirichlet(np.ones(3), 10)])
    gaps = np.array([u - w for u, w in itertools.combinations(laws, 2)])
    after = np.abs(np.einsum("kx,nxa,txay->tnky", gaps, policies, P)).sum(-1)
    assert (after / np.abs(gaps).sum(-1)).max() == pytest.approx(om.Changing(P, r, policies).kappa)


@pytest.mark.parametrize("seed", range(5))
def test_a_switch_costs_at_most_2n_if_n_steps_halve_distances(seed):
    # Only every third step mixes. The others permute the states, so kappa is 1.
    rng, n = np.random.default_rng(seed), 3
    P = np.eye(3)[rng.permuted(np.tile(range(3), (60, 2, 1)), axis=2)]  # [t, policy, x, y]
    P[::n] = P[::n] / 2 + 1 / 6
    nu, shadows, since, d = np.eye(3)[0], np.eye(3)[[0, 0]], math.inf, []
    for t, chains in enumerate(P):
        policy, since = t // 20 % 2, 0 if t in (20, 40) else since + 1
        d.append(np.abs(nu - shadows[policy]).sum() / 2)
        assert d[-1] <= 0.5 ** np.floor(since / n) + 1e-12
        nu, shadows = nu @ chains[policy], np.einsum("nx,nxy->ny", shadows, chains)
    assert 0 < sum(d) <= 2 * n * 2


def test_the_shadows_set_out_from_the_learners_first_state():
    # Nobody ever moves, and the action that pays is the number of the state.
    stay = np.eye(2)[:, None].repeat(2, axis=1)
    problem = om.Changing([stay] * 5, [np.eye(2)] * 5, CONSTANT, start=1)
    assert om.run(om.PolicyDartboard(), problem).learner.board.G.ravel().tolist() == [0, 5]

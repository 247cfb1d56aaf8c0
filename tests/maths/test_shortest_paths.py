"""The identities and inequalities behind the chapter on online shortest paths."""

from itertools import product
from math import comb, log, sqrt

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import minimize
from scipy.special import kl_div

import omdp_lib as om
from omdp_lib.learners.projection.known_transitions import project

SIZES = [[1], [1, 3], [1, 2, 3, 2]]


def random_policy(mdp, rng):
    return rng.dirichlet(np.ones(mdp.n_actions), mdp.n_states)


def walked_value(mdp, policy, r):
    return om.expectation(lambda walk: r[walk.state, walk.action].sum(), mdp, policy)


def kl(u, w):
    return kl_div(u, w).sum()


def projection(mdp, w):
    return np.exp(project(mdp, np.log(w)))


@pytest.fixture(params=SIZES, ids=str)
def mdp(request):
    return om.instances.random_layered(request.param, 3, seed=1, concentration=0.5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_performance_difference_against_all_walks(mdp, rng):
    r = rng.normal(size=(mdp.n_states, 3))
    yours, hers = random_policy(mdp, rng), random_policy(mdp, rng)
    values = mdp.evaluate(yours, r)
    shares = mdp.occupancy(hers) * (values.q - values.v[:, None])
    assert shares.sum() == pytest.approx(walked_value(mdp, hers, r) - walked_value(mdp, yours, r))


@pytest.mark.parametrize(
    "learner",
    [om.Uniform(), om.OREPS(), om.PerState(om.FPL()), om.PerState(om.Hedge(), feed="rewards")],
)
def test_shares_add_up_to_any_learners_regret(mdp, learner):
    problem = om.Episodic(mdp, om.instances.drifting(40, (mdp.n_states, 3)))
    result = om.run(learner, problem, runs=3, record=["policy", "rewards"])
    assert om.regret_by_state(result).sum((0, 1)) == pytest.approx(result.final_regret)


def test_per_state_is_the_formula_and_each_layer_keeps_its_bound(mdp, rng):
    T, L = 60, len(mdp.layers)
    rewards = rng.random((T, mdp.n_states, 3)) ** rng.uniform(0.1, 5, (mdp.n_states, 3))
    result = om.run(
        om.PerState(om.Hedge()), om.Episodic(mdp, rewards), record=["policy", "rewards"]
    )
    to_come = np.repeat(np.arange(L, 0, -1), [len(P) for P in mdp.P])[:, None]
    totals = np.zeros(rewards.shape[1:])
    for r, played in zip(rewards, result.history["policy"][..., 0], strict=True):
        assert played == pytest.approx(om.softmax(sqrt(8 * log(3) / T) * totals / to_come, axis=1))
        totals += mdp.evaluate(played, r).q
    shares, each = om.regret_by_state(result).sum(0), sqrt(T * log(3) / 2)
    assert all(shares[layer].sum() <= (L - k) * each for k, layer in enumerate(mdp.layers))
    assert result.bound == pytest.approx(L * (L + 1) / 2 * each)


def test_every_solution_of_the_flow_equations_is_a_policys_occupancy(mdp, rng):
    inside = mdp.occupancy(np.full((mdp.n_states, 3), 1 / 3))
    directions = null_space(mdp.flow_matrix.T)
    move = (directions @ rng.normal(size=directions.shape[1])).reshape(inside.shape)
    omega = inside + 0.9 * move / (-move / inside).max()
    assert mdp.occupancy(omega / omega.sum(1, keepdims=True)) == pytest.approx(omega)
    assert [omega[layer].sum() for layer in mdp.layers] == pytest.approx([1] * len(mdp.layers))


def test_the_projection_agrees_with_a_search_over_policies(mdp, rng):
    w = rng.uniform(0.1, 2, (mdp.n_states, 3))

    def occupancy(logits):
        return mdp.occupancy(om.softmax(logits.reshape(w.shape), axis=1))

    found = minimize(lambda logits: kl(occupancy(logits), w), np.zeros(w.size))
    assert projection(mdp, w) == pytest.approx(occupancy(found.x), abs=1e-4)


def test_pythagoras_is_exact_and_layers_may_be_scaled(mdp, rng):
    w = rng.uniform(0.1, 2, (mdp.n_states, 3))
    nearest, omega = projection(mdp, w), mdp.occupancy(random_policy(mdp, rng))
    assert kl(omega, w) == pytest.approx(kl(omega, nearest) + kl(nearest, w))
    for layer in mdp.layers:
        w[layer] *= rng.uniform(0.1, 10)
    assert projection(mdp, w) == pytest.approx(nearest)


@pytest.mark.parametrize("eta", [0.01, 0.5, 3.0])
def test_each_step_of_the_proof_for_oreps(mdp, rng, eta):
    L, shape = len(mdp.layers), (mdp.n_states, 3)
    rewards = (rng.random((15, *shape)) < 0.5).astype(float)
    result = om.run(om.OREPS(eta=eta), om.Episodic(mdp, rewards), record=["policy"])
    best = mdp.occupancy(mdp.solve(rewards.sum(0)).policy)
    omega = projection(mdp, np.ones(shape))
    C = sum(log(len(P) * 3) for P in mdp.P)
    assert kl(best, omega) <= C + 1e-9 <= L * log(mdp.n_states * 3 / L) + 2e-9
    for r, policy in zip(rewards, result.history["policy"][..., 0], strict=True):
        assert mdp.occupancy(policy) == pytest.approx(omega, abs=1e-8)
        after = projection(mdp, omega * np.exp(eta * r))
        fall = kl(best, omega) - kl(best, after)
        assert fall >= eta * ((best - omega) * r).sum() - eta**2 * L / 8 - 1e-8
        omega = after
    assert omega == pytest.approx(projection(mdp, np.exp(eta * (rewards - 0.5).sum(0))), abs=1e-7)
    assert result.bound == pytest.approx(C / eta + eta * L * 15 / 8)
    tuned = om.run(om.OREPS(), om.Episodic(mdp, rewards))
    assert tuned.bound == pytest.approx(sqrt(L * 15 * C / 2))


@pytest.mark.parametrize(("L", "A", "d"), [(1, 2, 0), (3, 2, 0), (4, 2, 1), (4, 3, 1), (3, 2, 2)])
@pytest.mark.parametrize("learner", [om.Uniform(), om.PerState(om.FollowTheLeader())])
def test_the_lower_bound_is_the_mean_regret_of_its_construction(L, A, d, learner):
    T, k = 13, (A ** (d + 1)).bit_length() - 1
    n = T // k
    luck = sum(comb(n, heads) * abs(2 * heads - n) for heads in range(n + 1)) / 2**n
    exact = (L - d) * k * luck / 2
    problem = om.Episodic(*om.instances.episodic_lower_bound(T, L, A, d))
    regret = om.run(learner, problem, runs=4000).final_regret
    assert abs(regret.mean() - exact) < 4 * regret.std() / sqrt(len(regret))
    assert exact >= (L - d) * k * sqrt(n / 8) >= (L - d) * sqrt(T * k) / 4


def test_the_bounds_are_within_a_factor_of_seven():
    for L, A, d in product(range(1, 13), range(2, 18), range(7)):
        if d <= L / 2:
            k = (A ** (d + 1)).bit_length() - 1
            C = sum((min(layer, d) + 1) * log(A) for layer in range(L))
            assert sqrt(L * C / 2) < 7 * (L - d) * sqrt(k) / 4


@pytest.mark.parametrize("learner", [om.Hedge(), om.AdaHedge(), om.FixedShare()])
def test_immediate_rewards_lose_linearly(learner):
    T, r = 2000, [[0, 0.2], [1, 0.6], [0, 0.4]]
    local = om.run(learner, om.Experts([r[0]] * T)).final_regret[0]
    problem = om.Episodic(om.instances.fork(L=2), [r] * T)
    regret = om.run(om.PerState(learner, feed="rewards"), problem).final_regret[0]
    assert regret >= 0.16 * (T - 5 * local) > 0.1 * T


@pytest.mark.parametrize(("L", "T"), [(1, 1), (5, 5), (23, 100), (8, 3000)])
def test_hedge_per_state_pays_the_square_in_a_corridor(L, T):
    problem = om.Episodic(om.LayeredMDP([np.ones((1, 2, 1))] * L), [[[1, 0]] * L] * T)
    assert sqrt(8 * log(2) * T) >= L
    assert om.run(om.PerState(om.Hedge()), problem).final_regret[0] >= 0.08 * L * (L + 1) * sqrt(T)


def test_hedge_per_state_depends_on_the_order_of_the_days():
    def start_law(days):
        problem = om.Episodic(om.instances.fork(L=2), [[[0, 0], day, [0, 0]] for day in days])
        return om.run(om.PerState(om.Hedge()), problem).learner.act()[0, 0, 0]

    assert start_law([[1, 0], [1, 0], [0, 1]]) > start_law([[1, 0], [0, 1], [1, 0]]) + 0.01


def tilted(mdp, w, v):
    """Return the exponent g_v, the dual F(v), and the flows of w_v into and out of each state."""
    g, inflow = np.zeros(w.shape) - v[:, None], np.eye(len(v))[0]
    for P, here, there in zip(mdp.P, mdp.layers, mdp.layers[1:], strict=False):
        g[here] += P @ v[there]
        inflow[there] = np.einsum("xa,xay->y", w[here] * np.exp(g[here]), P)
    outflow = (w * np.exp(g)).sum(1)
    return g, v[0] + outflow.sum(), inflow, outflow


def test_the_exponent_telescopes_and_the_duals_gradient_is_the_net_flow(mdp, rng):
    w, v = rng.uniform(0.1, 2, (mdp.n_states, 3)), rng.normal(size=mdp.n_states)
    g, F, inflow, outflow = tilted(mdp, w, v)
    assert walked_value(mdp, random_policy(mdp, rng), g) == pytest.approx(-v[0])
    slopes = [(tilted(mdp, w, v + step)[1] - F) / 1e-7 for step in 1e-7 * np.eye(len(v))]
    assert slopes == pytest.approx(inflow - outflow, abs=1e-4)


def test_a_balancing_step_lowers_the_dual(mdp, rng):
    w, v = np.exp(2 * rng.normal(size=(mdp.n_states, 3))), rng.normal(size=mdp.n_states)
    for _ in range(30):
        _, F, inflow, outflow = tilted(mdp, w, v)
        v = v + np.log(outflow / inflow) / 4
        assert tilted(mdp, w, v)[1] <= F - ((inflow**0.5 - outflow**0.5) ** 2).sum() / 2 + 1e-12


def test_action_values_ignore_the_policy_in_their_own_layer_and_before(mdp, rng):
    r, policy = rng.random((mdp.n_states, 3)), random_policy(mdp, rng)
    q = mdp.evaluate(policy, r).q
    for layer in mdp.layers:
        policy[layer] = random_policy(mdp, rng)[layer]
        assert mdp.evaluate(policy, r).q[layer] == pytest.approx(q[layer])


@pytest.mark.parametrize("A", [1, 2, 5])
def test_the_potential_of_regret_matching_grows_by_at_most_A(A, rng):
    S = np.zeros(A)
    for _ in range(200):
        before = np.maximum(S, 0)
        p = before / before.sum() if before.any() else np.full(A, 1 / A)
        r = 1.0 * (p < rng.random())  # pays what the learner neglects
        S += r - p @ r
        assert (np.maximum(S, 0) ** 2).sum() <= before @ before + A

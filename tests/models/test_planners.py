"""The three criteria, against enumeration in exact arithmetic, the LP and published values."""

import functools
import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omdp_lib.models.mdp import MDP
from omdp_lib.models.planners import choice, comparison
from omdp_lib.models.policies import policy_of
from omdp_lib.models.solution import ConvergenceError
from tests.models import oracles
from tests.models.oracles import all_policies, awkward, both, restricted

CRITERIA = [{}, {"discount": 0.9}, {"horizon": 5}]
SEEDS = range(40)


@pytest.mark.parametrize("seed", SEEDS)
def test_average_reward_is_the_best_of_all_policies_from_every_state(seed):
    P, r = awkward(seed)
    gains = [oracles.exact_gain_and_bias(*restricted(P, r, pi))[0] for pi in all_policies(P)]
    for mdp in both(P, start=len(P) - 1):
        best = mdp.solve(r)
        assert_allclose(best.gains, np.max(gains, 0), atol=1e-12)
        assert best.gain == best.gains[-1]
        again = mdp.evaluate(best.policy, r)
        assert_allclose(again.gains, best.gains, atol=1e-12)
        assert_allclose(again.v, best.v, atol=1e-11)
        keeps_gain = mdp.expect(best.gains) > best.gains[:, None] - 1e-9
        assert_allclose(np.where(keeps_gain, best.q, -np.inf).max(1), best.v, atol=1e-11)


@pytest.mark.parametrize("seed", SEEDS)
def test_discounted_value_is_the_best_of_all_policies(seed):
    P, r = awkward(seed)
    b = [0.0, 0.5, 127 / 128, 1 - 2**-30][seed % 4]
    v = np.max([oracles.exact_value(*restricted(P, r, pi), b) for pi in all_policies(P)], 0)
    q = oracles.exact(r) + oracles.exact(b * P) @ v
    for mdp in both(P):
        best = mdp.solve(r, discount=b)
        assert_allclose(best.v, v.astype(float), atol=1e-13 / (1 - b))
        assert_allclose(best.q, q.astype(float), atol=1e-13 / (1 - b))
        if b < 0.999:
            tied = (q == v[:, None]).astype(float)
            assert_allclose(best.policy, tied / tied.sum(1, keepdims=True))


@pytest.mark.parametrize("seed", range(12))
def test_finite_horizon_is_the_best_of_all_plans(seed):
    P, _ = awkward(seed, most_states=2)
    rng, (X, A, _) = np.random.default_rng(seed), P.shape
    r, terminal, b = rng.normal(size=(3, X, A)), rng.normal(size=X), [1, 0.5][seed % 2]

    def total(plan):
        nu, earned = np.eye(X)[0], 0
        for t, pi in enumerate(plan):
            moves, rewards = restricted(P, r[t], pi)
            nu, earned = b * nu @ moves, earned + nu @ rewards
        return earned + nu @ terminal

    plans = list(itertools.product(all_policies(P), repeat=3))
    for mdp in both(P):
        problem = {"r": r, "discount": b, "horizon": 3, "terminal": terminal}
        best = mdp.solve(**problem)
        assert best.value == pytest.approx(max(map(total, plans)))
        assert (best.policy.shape, best.q.shape, best.v.shape) == (r.shape, r.shape, (4, X))
        assert_allclose(mdp.evaluate(best.policy, **problem).v, best.v)
        assert mdp.evaluate(plans[-1][0], **problem).value == pytest.approx(total(plans[-1]))


@pytest.mark.parametrize("shape", [(6, 2), (4, 6, 2)])
def test_a_plan_read_later_ignores_what_the_caller_has_overwritten(shape):
    P, _ = oracles.river_swim(6)
    for mdp in both(P):
        r = np.random.default_rng(0).random(shape)
        plan = mdp.solve(r, discount=0.5, horizon=4)
        q = r + 0.5 * np.einsum("xay,ty->txa", P, plan.v[1:])
        r[:] = 0
        with pytest.raises(ValueError, match="read-only"):
            plan.v[:] = 0
        for copy in pickle.loads(pickle.dumps(plan)), plan:
            assert "policy of shape (4, 6, 2)" in repr(copy)
            assert_allclose(copy.q, q)
            assert_array_equal(copy.policy, np.eye(2)[q.argmax(2)])


def test_an_action_value_that_overflows_is_refused_when_it_is_read():
    plan = MDP([[[1], [1]]]).solve([[-5e307, -1.5e308]], horizon=2)
    assert plan.value == -1e308
    assert_array_equal(plan.policy, [[[1, 0]]] * 2)
    with pytest.raises(ValueError, match="overflow"):
        _ = plan.q


@pytest.mark.parametrize("seed", SEEDS)
def test_evaluation_and_occupancy_of_a_random_policy(seed):
    P, r = awkward(seed, most_states=7)
    X, A = r.shape
    pi = np.random.default_rng(seed).multinomial(2, np.ones(A) / A, X) / 2
    chain, rewards = np.einsum("xa,xay->xy", pi, P), (pi * r).sum(1)
    gains, bias = oracles.exact_gain_and_bias(chain, rewards)
    v = oracles.exact_value(chain, rewards, 0.75).astype(float)
    time_in = np.array([oracles.exact_gain_and_bias(chain, e)[0][-1] for e in np.eye(X)])
    for mdp in both(P, start=X - 1):
        values = mdp.evaluate(pi, r)
        assert_allclose(values.gains, gains, atol=1e-12)
        assert_allclose(values.v, bias, atol=1e-11)
        assert_allclose((pi * values.q).sum(1), bias, atol=1e-11)
        assert_allclose(mdp.evaluate(pi, r, discount=0.75).v, v, atol=1e-12)
        assert_allclose(mdp.occupancy(pi), time_in[:, None] * pi, atol=1e-13)
        assert (mdp.occupancy(pi, 0.75) * r).sum() == pytest.approx(0.25 * v[-1])


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("b", [None, 0.9])
def test_the_linear_program_and_its_dual_agree_with_policy_iteration(seed, b):
    P, r = awkward(seed, most_states=12)
    mdp = both(P)[seed % 2]
    lp, best = mdp.solve_lp(r, b), mdp.solve(r, b)
    omega = lp.occupancy
    if b is None:
        assert lp.objective == pytest.approx(best.gains.max())
        assert_allclose(mdp.push(omega), omega.sum(1), atol=1e-9)
        slack = lp.objective + lp.v[:, None] - r - mdp.expect(lp.v)
    else:
        assert_allclose([lp.v[0], lp.objective / (1 - b)], best.value, atol=1e-8)
        assert_allclose(mdp.occupancy(policy_of(omega), b), omega, atol=1e-9)
        slack = lp.v[:, None] - r - b * mdp.expect(lp.v)
    assert slack.min() > -1e-8
    assert abs((omega * slack).sum()) < 1e-8


def test_river_swim_has_its_known_gain():
    P, r = oracles.river_swim(6)
    for mdp in both(P):
        assert mdp.solve(r).gain == pytest.approx(0.428622, abs=5e-7)
        assert_array_equal(mdp.solve(r).policy, [[0, 1]] * 6)


def test_a_long_river_is_swum_although_poor_policies_have_astronomical_bias():
    P, r = oracles.river_swim(420)
    for mdp in both(P):
        assert mdp.solve(r).gain == pytest.approx(3 / 7)


def test_forest_management_matches_pymdptoolbox():
    wait = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]]
    r = [[0, 0], [0, 1], [4, 2]]
    for mdp in both(np.stack([wait, [[1, 0, 0]] * 3], axis=1)):
        assert_allclose(mdp.solve(r, discount=0.9).v, [26.244, 29.484, 33.484])
        assert_allclose(mdp.solve(r, discount=0.9, horizon=3).v[0], [2.6973, 5.9373, 9.9373])


def test_burning_a_habitat_matches_a_plain_recursion():
    """Abundance x falls to 0 for good; the years f since a fire set the habitat's quality."""

    def moves(x, f, burn):
        quality = 0.2 * f if f <= 5 else max(0.5, 1.5 - 0.1 * f)
        steps = [(x, 0.5), (min(x + 1, 6), quality / 2), (x - 1, (1 - quality) / 2)]
        for y, p in steps if x else [(0, 1)]:
            yield ((max(y - 1, 0), 0) if burn else (y, min(f + 1, 12))), p

    @functools.cache
    def survival(x, f, years):
        if years == 0:
            return x > 0
        return max(sum(p * survival(*y, years - 1) for y, p in moves(x, f, a)) for a in (0, 1))

    P = np.zeros((7, 13, 2, 7, 13))
    for pair in np.ndindex(7, 13, 2):
        for y, p in moves(*pair):
            P[pair][y] += p
    alive = np.arange(91) >= 13
    for mdp in both(P.reshape(91, 2, 91), start=6 * 13):
        best = mdp.solve(np.zeros((91, 2)), horizon=50, terminal=alive)
        assert best.value == pytest.approx(survival(6, 0, 50), rel=1e-12)
        assert mdp.solve(np.column_stack([alive, alive])).gain == 0


@pytest.mark.parametrize("criterion", CRITERIA)
def test_rewards_that_differ_by_rounding_are_tied(criterion):
    P = [[[0.5, 0.5], [0.1, 0.9], [1, 0]], [[0.3, 0.7], [1, 0], [0, 1]]]
    for mdp in both(P):
        policy = mdp.solve([[0.3, 0.1 + 0.2, 0.2], [0.1 + 0.2, 0.3, 0.2]], **criterion).policy
        assert (policy == [0.5, 0.5, 0]).all()


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("scale", [1e-300, 1e-14, 3e9, 1e300])
def test_the_scale_of_rewards_does_not_matter(criterion, scale):
    for seed in range(8):
        P, r = awkward(seed, most_states=6)
        plain, scaled = MDP(P).solve(r, **criterion), MDP(P).solve(scale * r, **criterion)
        assert_array_equal(scaled.policy, plain.policy)
        assert_allclose(scaled.v / scale, plain.v, atol=1e-11)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_huge_penalty_on_one_action_does_not_blur_the_others(criterion):
    P, r = oracles.river_swim(6)
    barred = MDP(np.concatenate([P, P[:, :1]], axis=1))
    best = barred.solve(np.column_stack([r, np.full(6, -1e30)]), **criterion)
    assert_allclose(best.v, MDP(P).solve(r, **criterion).v)


def test_a_tie_in_reward_is_not_shared_if_it_loses_gain():
    P = [[[0, 1, 0], [0, 0, 1]], [[0, 1, 0]] * 2, [[0, 0, 1]] * 2]
    best = MDP(P).solve([[0, 1e12], [1, 1], [0.999, 0.999]])
    assert_array_equal(best.policy, [[1, 0], [0.5, 0.5], [0.5, 0.5]])
    assert_array_equal(best.gains, [1, 1, 0.999])


def test_a_move_of_tiny_probability_still_decides_the_gain():
    loop = [[[0, 1, 0], [0, 1, 1e-17]], [[1, 0, 0]] * 2, [[0, 0, 1]] * 2]
    for mdp in both(loop):
        assert mdp.solve([[0.5, 0], [0.5, 0.5], [1, 1]]).gain == pytest.approx(1)


def test_an_astronomical_bias_does_not_hide_a_better_reward():
    for mdp in both([[[1, 1e-17]] * 2, [[2e-17, 1]] * 2]):
        assert mdp.solve([[0, 3e-7], [1, 0.5]]).gain == pytest.approx(1 / 3 + 2e-7, rel=1e-12)


@pytest.mark.parametrize("ends", [(0.0, 0.0), (0.2, 0.6), (0.6, 0.2)])
def test_gains_are_found_although_absorption_can_be_put_off_almost_for_ever(ends):
    """The best chance of ending at the better end is that of the gambler's ruin."""
    X = 80
    P = oracles.corridor(X, [(0.8, 0, 0.2), (0.2, 0, 0.8)]).toarray().reshape(X, 2, X)
    r = np.ones((X, 2))
    for x, reward in zip((0, -1), ends, strict=True):
        P[x], r[x] = np.eye(X)[x], reward
    win = (1 - 0.25 ** np.arange(X)) / (1 - 0.25 ** (X - 1))
    gains = min(ends) + np.ptp(ends) * (win if ends[1] > ends[0] else win[::-1])
    for mdp in both(P):
        assert_allclose(mdp.solve(r).gains, gains, atol=1e-10)


def test_a_choice_that_rounding_hides_is_found_or_reported(monkeypatch):
    P = np.kron(np.eye(2), [[0.5, 0.5], [0.5, 0.5]]) + 1e-17 * np.eye(4)[::-1]
    r = [[0, 0.1, -1e30], [0, 0.1, -1e30], [1, 0.9, -1e30], [1, 0.9, -1e30]]
    mdp = MDP(np.stack([P] * 3, axis=1))
    assert mdp.solve(r).gain == pytest.approx(0.55)
    monkeypatch.setattr(comparison, "MOST_REFERENCES", 1)
    with pytest.raises(ConvergenceError, match="rounding errors hide"):
        mdp.solve(r)


def test_one_state_one_action_one_step():
    for mdp in both([[[1]]]):
        assert mdp.solve([[3]]).gain == mdp.solve([[3]], horizon=1).value == 3
        assert mdp.solve_lp([[3]]).objective == 3
        assert mdp.solve([[3]], discount=0.5).value == 6
        assert (mdp.alpha, mdp.kappa, mdp.mixing_time, mdp.diameter) == (1, 0, 0, 0)


@pytest.mark.parametrize("criterion", CRITERIA[:2])
def test_a_solver_that_runs_out_of_iterations_says_so(monkeypatch, criterion):
    monkeypatch.setattr(choice, "MAX_ITERATIONS", 1)
    P, r = oracles.river_swim(60)
    for kind in ConvergenceError, RuntimeError, ValueError:
        with pytest.raises(kind, match="did not converge"):
            MDP(P).solve(r, **criterion)


def test_policy_iteration_reports_a_cycle_that_no_margin_resolves():
    with pytest.raises(ConvergenceError, match="rounding errors hide"):
        choice.policy_iteration(np.eye(2), lambda policy: policy, lambda policy, tie: policy == 0)

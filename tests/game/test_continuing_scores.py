"""Comparators, expected rewards and the three terms of the continuing setting, by brute force."""

import copy
import itertools

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.engine import environment, loop
from omdp_lib.game.settings import continuing, stationary_policies

RECORD = ("policy", "rewards")


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(environment, "BLOCK_ROUNDS", 7)
    monkeypatch.setattr(loop, "CHECKPOINTS", 9)


def random_mdp(seed, X=3, A=2, stay=0.0):
    rows = np.random.default_rng(seed).dirichlet(np.full(X, 0.5), (X, A))
    return om.MDP(stay * np.eye(X)[:, None] + (1 - stay) * rows, start=X - 1)


def totals(mdp, policies, rewards):
    """Return the expected total after each step of policies[t, x, a] on rewards[t, x, a]."""
    nu, earned = np.eye(mdp.n_states)[mdp.start], []
    for policy, r in zip(np.broadcast_to(policies, rewards.shape), rewards, strict=True):
        earned.append(nu @ (policy * r).sum(1))
        nu = np.einsum("x,xa,xay->y", nu, policy, mdp.P)
    return np.cumsum(earned)


def best_totals(mdp, rewards):
    choices = itertools.product(np.eye(mdp.n_actions), repeat=mdp.n_states)
    return np.max([totals(mdp, np.array(policy), rewards) for policy in choices], axis=0)


def play(learner, mdp, T=90, runs=2, **options):
    coins = om.instances.drifting(T, (mdp.n_states, mdp.n_actions))
    return om.run(learner, om.Continuing(mdp, coins, **options), runs, record=RECORD)


CYCLE = om.MDP(np.eye(3)[[[1, 0], [2, 1], [0, 0]]])


@pytest.mark.parametrize("mdp", [random_mdp(0), random_mdp(1, 2, 3, 0.9), CYCLE])
def test_the_comparator_is_the_best_deterministic_policy(mdp):
    result = play(om.Uniform(), mdp)
    assert result.bracket is None
    for run in range(2):
        best = best_totals(mdp, result.history["rewards"][..., run])[result.t - 1]
        np.testing.assert_allclose((result.regret + result.reward)[:, run], best, atol=1e-10)


def test_given_policies_are_the_comparators():
    mdp, policies = random_mdp(0), [np.full((3, 2), 0.5), np.eye(2)[[1, 0, 1]]]
    result = play(om.Uniform(), mdp, runs=1, policies=policies)
    best = np.max([totals(mdp, pi, result.history["rewards"][..., 0]) for pi in policies], axis=0)
    np.testing.assert_allclose((result.regret + result.reward)[:, 0], best[result.t - 1])


@pytest.mark.parametrize("head", [3, 256])
@pytest.mark.parametrize("stay", [0, 0.9])
@pytest.mark.parametrize("seed", range(3))
def test_the_bracket_holds_the_best_total(monkeypatch, seed, stay, head):
    monkeypatch.setattr(continuing, "MAX_ENUMERATED", 0)
    monkeypatch.setattr(stationary_policies, "HEAD_STEPS", head)
    mdp = random_mdp(seed, stay=stay)
    result = play(om.Uniform(), mdp)
    for run in range(2):
        rewards = result.history["rewards"][..., run]
        low, high = ((end + result.reward)[:, run] for end in result.bracket)
        best = best_totals(mdp, rewards)[result.t - 1]
        assert (low <= best + 1e-10).all() and (best <= high + 1e-10).all()
        assert (high - low).max() <= 2 / (1 - mdp.kappa)
        if head > len(rewards):
            omega = mdp.solve_lp(rewards.sum(0)).occupancy
            planned = omega / omega.sum(1, keepdims=True)
            assert low[-1] == pytest.approx(totals(mdp, planned, rewards)[-1], abs=1e-7)


def test_a_large_mdp_that_does_not_mix_needs_policies():
    mdp = om.MDP(np.eye(20)[:, None].repeat(2, axis=1))
    with pytest.raises(ValueError, match="kappa is 1"):
        om.Continuing(mdp, np.zeros((5, 20, 2)))


@pytest.mark.parametrize("learner", [om.Uniform(), om.MDPE(eta=1), om.LazyFPL()])
def test_reward_is_averaged_over_the_whole_walk(learner):
    mdp = random_mdp(2, stay=0.5)
    result = play(learner, mdp)
    for run in range(2):
        exact = totals(mdp, *(result.history[name][..., run] for name in RECORD))
        np.testing.assert_allclose(result.reward[:, run], exact[result.t - 1], atol=1e-10)


class Stays(om.Uniform):
    """Repeats its first action for ever, which it knows only from its trajectory."""

    def update(self, observation):
        self.laws = np.broadcast_to(np.eye(2)[:, observation.action], self.laws.shape)


def test_a_learner_that_watches_its_walk_is_scored_where_it_is():
    rewards = om.instances.constant(30, [[1, 1], [0, 0]])
    result = om.run(Stays(), om.Continuing(om.instances.continuing_fork(), rewards), runs=4)
    np.testing.assert_array_equal(result.regret, result.realised_regret)


def test_an_adaptive_adversary_meets_the_real_state():
    def pay_where_it_was(past):
        return np.eye(2)[past.states[-1:]].sum(0)[:, None].repeat(2, axis=1)

    problem = om.Continuing(
        om.instances.continuing_fork(9), om.Adaptive(pay_where_it_was, 30, (2, 2))
    )
    result = om.run(om.Uniform(), problem, runs=4)
    np.testing.assert_array_equal(result.regret, result.realised_regret)


@pytest.mark.parametrize("runs", [1, 5, 100])
@pytest.mark.parametrize("learner", [om.Uniform(), om.MDPE(eta=1), om.LazyFPL()])
def test_blocks_walk_as_single_steps_do(learner, runs):
    one_by_one = copy.copy(learner)
    one_by_one.act_block = None
    problem = om.Continuing(random_mdp(3), np.random.default_rng(0).random((40, 3, 2)))
    names = ("state", "action", "reward")
    results = om.compare({"blocks": learner, "steps": one_by_one}, problem, runs, record=names)
    for name in names:
        np.testing.assert_array_equal(*(result.history[name] for result in results.values()))
    np.testing.assert_allclose(*(result.regret for result in results.values()), atol=1e-10)


@pytest.mark.parametrize("learner", [om.MDPE(eta=1), om.LazyFPL(), Stays()])
def test_three_terms_add_up_to_the_regret(learner):
    result = play(learner, random_mdp(4, stay=0.5))
    np.testing.assert_allclose(om.three_terms(result).total, result.regret, atol=1e-10)


def test_each_term_is_what_it_is_defined_to_be():
    mdp, rival = random_mdp(5, stay=0.5), np.eye(2)[[0, 1, 1]]
    result = play(om.MDPE(eta=1), mdp, T=30, runs=1)
    policies, rewards = (result.history[name][..., 0] for name in RECORD)
    theirs = np.cumsum([mdp.evaluate(rival, r).gain for r in rewards])
    ours = np.cumsum([mdp.evaluate(pi, r).gain for pi, r in zip(policies, rewards, strict=True)])
    wanted = (
        totals(mdp, rival, rewards) - theirs,
        theirs - ours,
        ours - totals(mdp, policies, rewards),
    )
    terms = om.three_terms(result, rival)
    for got, want in zip((terms.start, terms.stationary, terms.lag), wanted, strict=True):
        np.testing.assert_allclose(got[:, 0], want[result.t - 1], atol=1e-10)


def test_three_terms_says_what_it_lacks():
    with pytest.raises(ValueError, match="not a continuing game"):
        om.three_terms(om.run(om.Uniform(), om.Experts([[0, 1]])))
    with pytest.raises(ValueError, match="record="):
        om.three_terms(om.run(om.Uniform(), om.Continuing(CYCLE, np.ones((2, 3, 2)))))
    with pytest.raises(ValueError, match="policy="):
        om.three_terms(play(om.Uniform(), random_mdp(0, X=20), T=5))

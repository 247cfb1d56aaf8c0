"""The steps of the proofs for shortest paths with bandit feedback, by listing every walk."""

import copy
from itertools import product
from math import e, log, sqrt

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.protocol import Observation

RANDOM = om.instances.random_layered([1, 3, 2], 2, concentration=3)
GRAPH = om.LayeredMDP([[np.eye(2)], np.eye(3)[[[0, 1], [1, 2]]], np.ones((3, 2, 1))])
REWARDS = np.random.default_rng(0).random((30, 6, 2))
R = REWARDS[0]


def walks(mdp, policy):
    """Yield the probability, states and actions of every possible walk."""
    for states in product(*(range(layer.start, layer.stop) for layer in mdp.layers)):
        local = [x - layer.start for x, layer in zip(states, mdp.layers, strict=True)] + [0]
        for actions in product(range(mdp.n_actions), repeat=len(states)):
            moves = [P[local[k], actions[k], local[k + 1]] for k, P in enumerate(mdp.P)]
            if chance := np.prod(moves) * policy[states, actions].prod():
                yield chance, np.array(states), np.array(actions)


def next_episode(learner, mdp):
    """Return a practised learner, its policy, and each walk's chance with the learner after it."""
    before = om.run(learner, om.Episodic(mdp, REWARDS, "bandit")).learner
    policy, outcomes = before.act()[..., 0], []
    for chance, x, a in walks(mdp, policy):
        after = copy.deepcopy(before)
        seen = {"state": x[:, None], "action": a[:, None], "reward": R[x, a][:, None]}
        after.update(Observation(seen | {"policy": policy[..., None]}, {}))
        outcomes.append((chance, after))
    return before, policy, outcomes


def test_estimated_action_values():
    learner, policy, outcomes = next_episode(om.BanditOSSP(gamma=0.3), RANDOM)
    left, mu = np.array([3, 2, 2, 2, 1, 1])[:, None], RANDOM.occupancy(policy).sum(1)
    estimates = [(chance, after.q_hat[..., 0]) for chance, after in outcomes]
    assert sum(c * q for c, q in estimates) == pytest.approx(
        RANDOM.evaluate(policy, R).q, abs=1e-12
    )
    assert max((learner.eta * q / left).max() for _, q in estimates) <= 1
    assert (sum(c * policy * (q / left) ** 2 for c, q in estimates).sum(1) <= 2 / mu).all()
    weights = om.softmax(learner.eta * learner.G_hat[..., 0] / left, axis=1)
    assert policy == pytest.approx(0.7 * weights + 0.15)


def test_each_state_keeps_its_inequality_in_every_run():
    problem = om.Episodic(RANDOM, REWARDS.round(), "bandit")
    result = om.run(om.BanditOSSP(gamma=0.3), problem, runs=50, record=["policy", "snapshot"])
    g = result.history["snapshot"]["q_hat"] / np.array([3, 2, 2, 2, 1, 1])[:, None, None]
    pi, eta = result.history["policy"], result.learner.eta
    regret = 0.7 * g.sum(0).max(1) - (pi * g).sum((0, 2))
    assert (regret <= log(2) / eta + (e - 2) * eta * (pi * g**2).sum((0, 2))).all()


@pytest.mark.parametrize("mdp", [RANDOM, GRAPH])
def test_a_step_of_oreps_in_expectation(mdp):
    learner, policy, outcomes = next_episode(om.OREPS(eta=0.1), mdp)
    omega = mdp.occupancy(policy)
    assert np.exp(learner.log_omega[..., 0]) == pytest.approx(omega, rel=1e-8)
    for actions in product(range(2), repeat=6):
        best = mdp.occupancy(list(actions))
        nearer = sum(
            c * (best * (a.log_omega - learner.log_omega)[..., 0]).sum() for c, a in outcomes
        )
        assert ((best - omega) * R).sum() <= nearer / 0.1 + 0.1 / 2 * ((1 - R) ** 2).sum()


def test_weight_pushing_is_exponential_weights_over_paths():
    learner, policy, outcomes = next_episode(om.PathExp3(eta=0.3), GRAPH)
    paths = list(walks(GRAPH, policy))
    totals = np.array([learner.losses[x, a, 0].sum() for _, x, a in paths])
    assert [p for p, _, _ in paths] == pytest.approx(om.softmax(-0.3 * totals), rel=1e-12)
    estimates = [(c, (after.losses - learner.losses)[..., 0]) for c, after in outcomes]
    assert sum(c * loss for c, loss in estimates) == pytest.approx(1 - R, abs=1e-12)
    second = sum(c * p * loss[x, a].sum() ** 2 for c, loss in estimates for p, x, a in paths)
    assert second <= 3 * ((1 - R) ** 2).sum()


def test_the_whole_return_has_a_bias_that_is_the_same_for_all_actions():
    policy = om.softmax(REWARDS[1], axis=1)
    mean = np.zeros((6, 2))
    for chance, x, a in walks(RANDOM, policy):
        mean[x, a] += chance * R[x, a].sum()
    bias = mean / RANDOM.occupancy(policy) - RANDOM.evaluate(policy, R).q
    assert bias[:, 0] == pytest.approx(bias[:, 1]) and (bias[1:] > 0).all()


def test_the_theorems_constants_are_the_librarys():
    T, L, X, A, C = 400, 3, 6, 2, log(2 * 6 * 4)

    def bound(learner, mdp):
        return om.run(learner, om.Episodic(mdp, np.ones((T, X, A)), "bandit")).bound

    per_state = L * (L + 1) * sqrt((e - 1) * T * A * log(A) / RANDOM.alpha)
    assert bound(om.BanditOSSP(), RANDOM) == pytest.approx(per_state)
    assert bound(om.OREPS(), RANDOM) == pytest.approx(sqrt(2 * C * X * A * T))
    assert bound(om.PathExp3(), GRAPH) == pytest.approx(L * sqrt(2 * X * A * T * log(A)))
    assert sqrt(2 * C * X * A * T) <= L * sqrt(2 * T * A * log(A / RANDOM.alpha) / RANDOM.alpha)


@pytest.mark.parametrize("eta", [0.05, 1.0])
def test_oreps_keeps_its_inequality_in_every_run(eta):
    problem = om.Episodic(RANDOM, REWARDS.round(), "bandit")
    result = om.run(om.OREPS(eta=eta), problem, runs=4, record=["policy", "state", "action"])
    for run in range(4):
        policies, x, a = (result.history[key][..., run] for key in ("policy", "state", "action"))
        omega, t = np.array([RANDOM.occupancy(pi) for pi in policies]), np.arange(30)[:, None]
        loss = np.zeros(omega.shape)
        loss[t, x, a] = (1 - REWARDS.round())[t, x, a] / omega[t, x, a]
        regret = (omega * loss).sum() + RANDOM.solve(-loss.sum(0)).value
        assert regret <= log(2 * 6 * 4) / eta + eta / 2 * (omega * loss**2).sum()


@pytest.mark.parametrize(("L", "A", "d"), [(2, 2, 1), (4, 2, 2), (3, 3, 1)])
def test_corridors_are_the_arms_of_a_bandit(L, A, d):
    rng = np.random.default_rng(0)
    tree = om.instances.episodic_lower_bound(10, L, A, d)[0]
    arms, r = rng.random(A**d), np.zeros((tree.n_states, A))
    for layer in tree.layers[d:]:
        r[layer] = arms[:, None]
    policy = rng.dirichlet(np.ones(A), tree.n_states)
    p = tree.visits(policy)[tree.layers[d]]
    regret = tree.solve(r).value - sum(c * r[x, a].sum() for c, x, a in walks(tree, policy))
    assert regret == pytest.approx((L - d) * (arms.max() - p @ arms))
    assert (L - d) * sqrt(A**d) >= sqrt(L * tree.n_states) / 2


def test_evaluating_estimated_rewards_is_unbiased():
    policy = om.softmax(REWARDS[1], axis=1)
    omega, mean = RANDOM.occupancy(policy), 0
    for chance, x, a in walks(RANDOM, policy):
        r_hat = np.zeros((6, 2))
        r_hat[x, a] = R[x, a] / omega[x, a]
        mean += chance * RANDOM.evaluate(policy, r_hat).q
    assert mean == pytest.approx(RANDOM.evaluate(policy, R).q)


def test_the_soft_bellman_policy_maximises_reward_plus_entropy():
    def score(policy):
        return sum(c * (R - np.log(policy))[x, a].sum() for c, x, a in walks(RANDOM, policy))

    v, q = RANDOM.sweep(R, lambda layer, q: np.logaddexp.reduce(q, axis=1))
    assert score(om.softmax(q, axis=1)) == pytest.approx(v[0])
    assert all(score(om.softmax(q + 0.1 * noise, axis=1)) < v[0] for noise in REWARDS[:10])


def test_each_run_divides_by_its_own_occupancy_measure():
    problem, record = om.Episodic(RANDOM, REWARDS, "bandit"), ["policy", "state", "action"]
    history = om.run(
        om.BanditOSSP(gamma=0.3), problem, runs=3, record=[*record, "snapshot"]
    ).history
    for run in range(3):
        policy, x, a = (history[key][-1, ..., run] for key in record)
        weighted = history["snapshot"]["q_hat"][-1, ..., run] * RANDOM.occupancy(policy)
        assert weighted[x, a] == pytest.approx([REWARDS[-1, x, a][k:].sum() for k in range(3)])

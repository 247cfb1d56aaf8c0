"""The learners that seldom switch, against plain loops, Hedge's law and their own bounds."""

import copy

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib import instances

LAZY = {
    "dartboard": om.ShrinkingDartboard(),
    "falling": om.ShrinkingDartboard(falling=True),
    "lazy": om.LazyLeader(),
    "walk": om.RandomWalkFPL(),
}


@pytest.mark.parametrize("falling", [False, True])
def test_the_dartboard_plays_hedges_law(falling):
    rewards, runs = np.random.default_rng(0).random((12, 3)).round(), 20_000
    result = om.run(
        om.ShrinkingDartboard(eta=1.5, falling=falling), om.Experts(rewards), runs, 0, ["policy"]
    )
    eta = 1.5 / np.sqrt(np.arange(1, 13))[:, None] if falling else 1.5
    hedge = om.softmax(eta * (rewards.cumsum(0) - rewards), axis=1)
    assert np.abs(result.history["policy"].mean(-1) - hedge).max() < 4.5 * 0.5 / np.sqrt(runs)


@pytest.mark.parametrize("name", LAZY)
@pytest.mark.parametrize("rewards", [instances.coins(1100, 4, 0), instances.alternating(1100, 3)])
def test_blocks_play_as_single_rounds_do(name, rewards):
    single = copy.copy(LAZY[name])
    single.act_block = None
    a, b = om.compare(
        {"a": LAZY[name], "b": single}, om.Experts(rewards), 3, 0, ["action"]
    ).values()
    assert (a.history["action"] == b.history["action"]).all()


def test_the_walk_follows_the_leader_and_keeps_a_tied_action():
    rewards = instances.coins(400, 4, 0).sample()
    history = om.run(om.RandomWalkFPL(), om.Experts(rewards), 5, 0, ["action", "snapshot"]).history
    scores, action = history["snapshot"]["scores"][:-1], history["action"]
    assert (np.abs(np.diff(scores, axis=0) - rewards[1:-1, :, None]) == 0.5).all()
    leads = scores == scores.max(1, keepdims=True)
    assert np.take_along_axis(leads, action[1:, None], 1).all()
    still_leads = np.take_along_axis(leads, action[:-1, None], 1)[:, 0]
    assert (still_leads == (action[1:] == action[:-1])).all()
    assert (still_leads & (leads.sum(1) > 1)).any()


def test_the_walks_steps_are_fair_and_uncorrelated():
    learner = om.RandomWalkFPL()
    learner.start(om.Experts(np.zeros((1, 23))).task(3, np.random.default_rng(0)))
    signs = 2 * learner.steps(10_000).reshape(-1, 69).T  # more than one word a round
    assert np.abs(signs.mean(1)).max() < 0.05
    assert np.abs(signs @ signs.T / 10_000 - np.eye(69)).max() < 0.05


def test_the_walk_breaks_ties_in_blocks_as_in_single_rounds_among_many_experts():
    single = om.RandomWalkFPL()
    single.act_block = None
    problem = om.Experts(instances.coins(1500, 60, 0))
    a, b = om.compare({"a": om.RandomWalkFPL(), "b": single}, problem, 8, 0, ["action"]).values()
    assert (a.history["action"] == b.history["action"]).all()


@pytest.mark.parametrize("name", ["lazy", "walk"])
def test_blocks_play_as_single_rounds_do_on_subsets(name):
    single = copy.copy(LAZY[name])
    single.act_block = None
    problem = om.Combinatorial(om.Subsets(7, 3), instances.coins(300, 7, 0))
    a, b = om.compare({"a": LAZY[name], "b": single}, problem, 3, 0, ["action"]).values()
    assert (a.history["action"] == b.history["action"]).all()


@pytest.mark.parametrize("in_a_block", [True, False])
def test_the_lazy_leader_asks_the_oracle_only_when_its_point_moves(in_a_block):
    asked = []
    oracle = om.Oracle(lambda w: asked.append(w) or w > 0, 3, 3)
    rewards = np.random.default_rng(0).random((200, 3))
    learner = om.LazyLeader(eta=0.05)
    learner.start(om.Combinatorial(oracle, rewards).task(1, np.random.default_rng(0)))
    if in_a_block:
        learner.act_block(rewards.T[..., None])
    else:
        for r in rewards:
            learner.update(om.Observation({"rewards": r[:, None]}, {}))
    assert 3 < len(asked) <= 1 + np.ceil(0.05 * rewards.sum(0)).sum()
    assert np.abs(asked[-1] - 0.05 * rewards.sum(0)).max() <= 0.5


@pytest.mark.parametrize("c", [0, 1, 30])
@pytest.mark.parametrize(
    "rewards", [instances.alternating(600, 6), instances.coins(600, 6, 0), np.zeros((600, 6))]
)
def test_switches_and_regret_are_under_their_bounds(rewards, c):
    results = list(om.compare(LAZY, om.Experts(rewards, switching_cost=c), 64).values())
    for actions in (om.Subsets(6, 3), om.Matchings(2, 3), om.SpanningTrees.complete(4)):
        problem = om.Combinatorial(actions, rewards, c)
        results += [om.run(LAZY[name], problem, 4) for name in ("lazy", "walk")]
    for result in results:
        assert result.switches[-1].mean() <= result.learner.switch_bound
        assert result.final_regret.mean() <= result.bound


def test_no_bound_is_given_outside_the_theorems():
    watched = om.Experts(instances.punisher(20))
    for result in om.compare(LAZY | {"batched": om.BatchedExp3()}, watched).values():
        assert result.bound is None
    assert om.run(om.RandomWalkFPL(eta=2), om.Experts(np.zeros((9, 2)))).bound is None
    uneven = om.Combinatorial(om.Paths([(0, 1), (1, 2), (0, 2)]), np.zeros((9, 3)))
    assert om.run(om.RandomWalkFPL(), uneven).bound is None
    assert om.run(om.LazyLeader(), uneven).bound > 0


@pytest.mark.parametrize("learner", [LAZY["falling"], om.BatchedExp3(batch=7)])
def test_the_variants_pass_the_checker(learner):
    assert om.check_learner(learner).settings


def test_batched_exp3_is_exp3_on_the_means_of_batches():
    rewards = np.random.default_rng(0).random((60, 3))
    result = om.run(
        om.BatchedExp3(batch=5), om.Experts(rewards, "bandit"), 1, 0, ["action", "policy"]
    )
    actions = result.history["action"].reshape(12, 5)
    assert (actions == actions[:, :1]).all()
    gamma, G = np.sqrt(3 * np.log(3) / ((np.e - 1) * 12)), np.zeros(3)
    for k, a in enumerate(actions[:, 0]):
        p = (1 - gamma) * om.softmax(gamma / 3 * G) + gamma / 3
        assert np.allclose(result.history["policy"][5 * k, :, 0], p)
        G[a] += rewards[5 * k : 5 * k + 5, a].mean() / p[a]


def test_the_multiscale_walk_is_its_recursion_however_it_is_cut_into_blocks():
    T, adversary = 100, instances.multiscale_walk(100, 3, gap=0.02, noise=0.2)
    rng = np.random.default_rng(0)
    best, steps = rng.integers(3, size=2), rng.normal(0, 0.2, (T, 2))
    level = np.full((T + 1, 2), 0.5)
    for t in range(1, T + 1):
        level[t] = level[t & (t - 1)] + steps[t - 1]
    wanted = np.clip(level[1:] + 0.02 * (np.arange(3)[:, None, None] == best), 0, 1)
    for cuts in ([0, T], [0, 1, 7, 8, 33, 64, T], range(T + 1)):
        block = adversary.blocks(np.random.default_rng(0), 2)
        assert np.allclose(np.hstack(list(map(block, cuts[:-1], cuts[1:]))), wanted)


def test_the_lazy_leader_has_the_law_of_a_leader_perturbed_on_a_square():
    rewards, eta, runs = np.tile([1.0, 0.25], (12, 1)), 0.1, 10_000
    record = ["action", "snapshot"]
    history = om.run(om.LazyLeader(eta=eta), om.Experts(rewards), runs, 0, record).history
    assert (history["action"][1:] == history["snapshot"]["point"][:-1].argmax(1)).all()
    behind = (1 - eta * 0.75 * np.arange(12)) ** 2 / 2  # the tail of a triangular law
    assert np.abs(history["action"].mean(1) - behind).max() < 4.5 * 0.5 / np.sqrt(runs)


@pytest.mark.parametrize("eta", [0.25, 1])
def test_the_walks_have_made_t_steps_of_the_stated_size_by_round_t(eta):
    still = np.zeros((4, 50))
    for problem, step in [
        (om.Experts(still), 0.5 / eta),
        (om.Combinatorial(om.Subsets(50, 2), still), 1 / eta),
    ]:
        history = om.run(om.RandomWalkFPL(eta=eta), problem, 200, 0, ["snapshot"]).history
        spread = (history["snapshot"]["scores"] ** 2).mean((1, 2))
        assert spread == pytest.approx(step**2 * np.arange(2, 6), rel=0.06)


def test_a_short_last_batch_counts_as_a_batch():
    problem = om.Experts(np.zeros((25, 30)), "bandit")
    result = om.run(om.BatchedExp3(batch=10), problem, runs=16)
    assert result.switches[-1].max() == result.learner.switch_bound == 2


def test_the_default_batch_is_the_propositions():
    for c in (8, 200):
        problem = om.Experts(np.zeros((500, 2)), "bandit", switching_cost=c)
        best = (c**2 * 500 / ((np.e - 1) * 2 * np.log(2))) ** (1 / 3)
        assert best <= om.run(om.BatchedExp3(), problem).learner.batch < best + 1

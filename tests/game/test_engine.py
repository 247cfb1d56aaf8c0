"""The engine's scores, recomputed from its own record with plain loops."""

import itertools
import tracemalloc

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.core import progress
from omdp_lib.game.engine import environment, loop

RECORD = ("action", "reward", "rewards", "policy")


class PlainHedge(om.Learner):
    def start(self, task):
        self.G, self.eta = np.zeros(task.n_actions), np.sqrt(8 * np.log(task.n_actions) / task.T)

    def act(self):
        return list(om.softmax(self.eta * self.G))

    def update(self, observation):
        self.G += observation.rewards

    def snapshot(self):
        return {"G": self.G}


@pytest.mark.parametrize("learner", [om.Hedge(), om.FPL(), om.Exp3(), PlainHedge()])
@pytest.mark.parametrize("runs", [3, 130])
@pytest.mark.parametrize(
    "rewards",
    [
        np.random.default_rng(0).random((400, 3)),
        om.instances.drifting(400, 3),
        om.instances.punisher(400, 3, 4),
    ],
    ids=["array", "generator", "adaptive"],
)
def test_scores_follow_from_the_record(learner, rewards, runs):
    result = om.run(learner, om.Experts(rewards, switching_cost=0.25), runs, record=RECORD)
    action, reward, r, p = (result.history[name] for name in RECORD)
    at = result.t - 1
    assert (reward == np.take_along_axis(r, action[:, None], 1)[:, 0]).all()
    switches = (np.diff(action, axis=0, prepend=action[:1]) != 0).cumsum(0)
    best = r.cumsum(0).max(1) + 0.25 * switches
    assert (result.switches == switches[at]).all()
    assert np.allclose(result.regret, (best - (p * r).sum(1).cumsum(0))[at])
    assert np.allclose(result.realised_regret, (best - reward.cumsum(0))[at])
    assert result.bound is None


@pytest.mark.parametrize("learner", [om.PerState(om.Hedge()), om.PerState(om.AdaHedge())])
def test_episodic_regret_against_enumeration(learner):
    mdp = om.instances.random_layered([1, 3, 2], seed=1)
    problem = om.Episodic(mdp, om.instances.drifting(12, (6, 2)))
    result = om.run(learner, problem, runs=2, record=(*RECORD, "state"))
    r, pi = result.history["rewards"][..., 1], result.history["policy"][..., 1]

    def value(policy, rewards):
        return om.expectation(lambda walk: rewards[walk.state, walk.action].sum(), mdp, policy)

    earned = np.cumsum([value(*pair) for pair in zip(pi, r, strict=True)])
    for t in (1, 5, 12):
        best = max(value(policy, r[:t].sum(0)) for policy in itertools.product([0, 1], repeat=6))
        assert result.regret[t - 1, 1] == pytest.approx(best - earned[t - 1], abs=1e-10)
    x, a = result.history["state"][..., 1], result.history["action"][..., 1]
    walked = r[np.arange(12)[:, None], x, a].sum()
    assert result.realised_regret[-1, 1] == pytest.approx(best - walked)


@pytest.mark.parametrize("feedback", ["full", "bandit"])
def test_walks_have_the_policys_occupancy(feedback):
    mdp = om.instances.random_layered([1, 3, 2], n_actions=3, seed=2)
    policy = np.random.default_rng(0).dirichlet(np.ones(3), 6)
    problem = om.Episodic(mdp, np.zeros((500, 6, 3)), feedback)
    history = om.run(om.Fixed(policy), problem, 100, record=("state", "action")).history
    counts = np.zeros((6, 3))
    np.add.at(counts, (history["state"], history["action"]), 1)
    assert np.abs(counts / 50_000 - mdp.occupancy(policy)).max() < 0.01


@pytest.mark.parametrize("learner", [om.Hedge(), om.FPL(), om.Exp3()])
def test_the_size_of_a_block_changes_nothing(learner, monkeypatch):
    problem = om.Experts(om.instances.coins(700, 3))
    whole = om.run(learner, problem, 4, record="action")
    monkeypatch.setattr(environment, "BLOCK_ROUNDS", 3)
    pieces = om.run(learner, problem, 4, record="action")
    assert (whole.history["action"] == pieces.history["action"]).all()
    assert np.allclose(whole.regret, pieces.regret)


def test_compare_gives_each_learner_what_run_gives_and_the_same_rewards():
    problem = om.Experts(om.instances.coins(200, 3))
    learners = {"fpl": om.FPL(), "exp3": om.Exp3(), "plain": PlainHedge(), "hedge": om.Hedge()}
    results = om.compare(learners, problem, 3, seed=5, record="rewards")
    rewards = results["fpl"].history["rewards"]
    for name, learner in learners.items():
        assert (results[name].regret == om.run(learner, problem, 3, seed=5).regret).all()
        assert (results[name].history["rewards"] == rewards).all()
    assert np.allclose(results["plain"].regret, results["hedge"].regret)
    assert (rewards[..., 0] != rewards[..., 1]).any()
    assert (results["fpl"].regret != om.run(om.FPL(), problem, 3, seed=6).regret).any()


def test_sample_shows_what_a_single_run_meets():
    adversary = om.instances.bandit_lower_bound(3000, 4)
    met = om.run(om.Uniform(), om.Experts(adversary), seed=7, record="rewards").history["rewards"]
    assert (adversary.sample(7) == met[..., 0]).all()


def test_a_learner_is_left_untouched_and_a_finished_one_is_retuned():
    hedge = om.Hedge()
    used = om.run(hedge, om.Experts(np.ones((10, 2)))).learner
    assert not hasattr(hedge, "eta")
    again = om.run(used, om.Experts(np.ones((1000, 2)))).learner
    assert again.eta == pytest.approx(used.eta / 10)


def test_changing_the_array_afterwards_changes_nothing():
    rewards = np.array([[1.0, 0.0]])
    problem = om.Experts(rewards)
    rewards[0] = np.nan
    assert om.run(om.Uniform(), problem).final_regret == 0.5


def test_a_subclass_that_changes_the_rule_is_really_played_and_loses_the_bound():
    class Contrary(om.Hedge):
        def update(self, observation):
            self.G = self.G - observation.rewards

    class Noisy(om.Hedge):
        def start(self, task):
            super().start(task)
            self.rng = task.rng

        def law(self, G):
            return om.leaders(G + self.rng.gumbel(size=G.shape) / self.eta)

    problem = om.Experts([[1, 0]] * 200)
    contrary, noisy = om.run(Contrary(), problem), om.run(Noisy(), problem, runs=8)
    assert contrary.final_regret > 150 and contrary.bound is None
    assert noisy.final_regret.std() > 0 and noisy.bound is None


def test_an_adaptive_adversary_sees_exactly_the_past_and_each_run_has_its_own():
    class Counter:
        calls = 0

        def __call__(self, past):
            self.calls += 1
            assert self.calls == past.t == len(past.actions) + 1
            return np.arange(3) == past.actions.sum() % 3

    result = om.run(om.Uniform(), om.Experts(om.Adaptive(Counter(), 50, 3)), 4, record=RECORD)
    action = result.history["action"]
    assert (result.history["rewards"].argmax(1) == (action.cumsum(0) - action) % 3).all()


def test_an_adaptive_adversary_of_episodes_sees_the_walks():
    def shun(past):
        rewards = np.ones((5, 2))
        rewards[past.states[-1:], past.actions[-1:]] = 0
        return rewards

    problem = om.Episodic(om.instances.fork(), om.Adaptive(shun, 30, (5, 2)))
    h = om.run(om.OREPS(), problem, record=("state", "action", "rewards")).history
    r, x, a = h["rewards"][1:, ..., 0], h["state"][:-1, :, 0], h["action"][:-1, :, 0]
    assert (r[np.arange(29)[:, None], x, a] == 0).all() and (r.sum((1, 2)) == 7).all()


@pytest.mark.parametrize("learner", [om.Hedge(), PlainHedge()])
def test_snapshots_are_taken_after_every_round(learner):
    rewards = np.random.default_rng(0).random((20, 3))
    G = om.run(learner, om.Experts(rewards), 2, record="snapshot").history["snapshot"]["G"]
    assert np.allclose(G, rewards.cumsum(0)[..., None]) and G.shape == (20, 3, 2)


@pytest.mark.parametrize("T", [1, 2, 300, 301, 12_345, 10**12])
def test_checkpoints_rise_from_1_to_T(T):
    t = loop.checkpoints(T)
    assert t[0] == 1 and t[-1] == T and (np.diff(t) > 0).all() and len(t) <= 300


def test_memory_does_not_grow_with_T():
    def peak(T):
        tracemalloc.start()
        om.run(om.Hedge(), om.Experts(om.instances.coins(T, 4)), runs=8)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    # The first run, and a progress bar, would count the modules that they import.
    with progress.listening(lambda fraction, preview: None):
        peak(100)
        assert peak(200_000) < 1.3 * peak(20_000)


def test_progress_comes_with_partial_charts():
    heard = []

    def listen(fraction, preview):
        heard.append((fraction, preview and preview().panels[0].marks[0]["x"][-1]))

    with progress.listening(listen):
        om.run(om.Hedge(), om.Experts(om.instances.coins(5000)))
    assert len(heard) > 3 and heard[-1] == (1, None)
    assert all(0.95 * 5000 * part < reached <= 5000 * part for part, reached in heard[:-1])


def test_a_long_run_shows_a_bar_and_a_short_one_does_not(monkeypatch, capsys):
    problem = om.Experts(om.instances.coins(5000))
    monkeypatch.setattr(progress, "PATIENCE", np.inf)
    om.run(om.Hedge(), problem)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "PATIENCE", -1)
    om.run(om.Hedge(), problem)
    assert "/5000" in capsys.readouterr().err

"""What the learner is told is kept apart from what is scored."""

import numpy as np
import pytest

import omdp_lib as om

RNG = np.random.default_rng(0)
LAYERED, MIXING = om.instances.random_layered([1, 3, 2]), om.MDP(RNG.dirichlet([2] * 3, (3, 2)))
PROBLEMS = {
    "experts": om.Experts(RNG.random((40, 3))),
    "bandit": om.Experts(RNG.random((40, 3)), "bandit", switching_cost=0.5),
    "episodic": om.Episodic(LAYERED, RNG.random((40, 6, 2)), "bandit"),
    "continuing": om.Continuing(MIXING, RNG.random((40, 3, 2))),
}
CHANGES = {
    "delayed": lambda problem: om.delayed(problem, 3),
    "summed": om.summed,
    "corrupted": lambda problem: om.corrupted(problem, lambda r, t, rng: rng.random(r.shape)),
}


class Listener(om.Learner):
    """Plays policies that depend on the round alone, and keeps what it is told."""

    batched = True

    def start(self, task):
        self.shape, self.heard, self.t = (*task.shape, task.runs), [], 0

    def act(self):
        self.t += 1
        return om.softmax(np.random.default_rng(self.t).random(self.shape), axis=-2)

    def update(self, observation):
        self.heard.append((self.t, observation))


def listen(problem):
    return om.run(Listener(), problem, 4, record=["action", "reward", "policy"])


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_score_is_that_of_the_problem_itself(name, change):
    plain, changed = listen(PROBLEMS[name]), listen(CHANGES[change](PROBLEMS[name]))
    np.testing.assert_array_equal(changed.regret, plain.regret)
    np.testing.assert_array_equal(changed.realised_regret, plain.realised_regret)
    assert not PROBLEMS[name].feedbacks


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_late_observation_carries_the_policy_that_was_played(name):
    result = listen(om.delayed(PROBLEMS[name], 3))
    assert [(now, seen.t) for now, seen in result.learner.heard] == [
        (t + 3, t) for t in range(1, 38)
    ]
    for _, seen in result.learner.heard:
        for key in ("action", "reward", "policy"):
            np.testing.assert_array_equal(getattr(seen, key), result.history[key][seen.t - 1])


def test_summed_feedback_shows_the_total_and_nothing_that_it_was_made_of():
    result = listen(om.summed(om.Episodic(LAYERED, RNG.random((10, 6, 2)))))
    totals = [seen.total for _, seen in result.learner.heard]
    np.testing.assert_allclose(totals, result.history["reward"].sum(1))
    for key in ("reward", "rewards"):
        with pytest.raises(om.SettingError, match=r"observation\.total"):
            getattr(result.learner.heard[0][1], key)


@pytest.mark.parametrize("change", ["delayed", "corrupted"])
def test_a_bound_is_dropped_when_the_feedback_is_changed(change):
    problem = PROBLEMS["experts"]
    assert om.run(om.Hedge(), problem).bound is not None
    assert om.run(om.Hedge(), CHANGES[change](problem)).bound is None


def test_delayed_hedge_plays_the_weights_of_earlier_totals():
    rewards = RNG.random((30, 3))
    played = om.run(om.Hedge(eta=0.7), om.delayed(om.Experts(rewards), 4), record="policy")
    weights = np.exp([0.7 * rewards[: max(t - 4, 0)].sum(0) for t in range(30)])
    np.testing.assert_allclose(played.history["policy"][..., 0], weights / weights.sum(1)[:, None])


def test_bandit_oreps_learns_behind_a_delay():
    means = np.where(np.arange(2) == 0, 0.9, 0.1) * np.ones((6, 1))
    problem = om.delayed(om.Episodic(LAYERED, om.instances.iid(600, means), "bandit"), 25)
    results = om.compare({"ours": om.OREPS(), "uniform": om.Uniform()}, problem, 4)
    assert results["ours"].final_regret.mean() < 0.5 * results["uniform"].final_regret.mean()


def test_each_learner_has_its_own_queue_and_its_own_corruption():
    calls = []

    def lie(rewards, t, rng):
        calls.append(t)
        return 1 - rewards if len(calls) < 10 else rewards

    problem = om.delayed(om.corrupted(PROBLEMS["experts"], lie), 2)
    both = om.compare({"a": om.Hedge(), "b": om.Hedge()}, problem)
    np.testing.assert_array_equal(both["a"].regret, both["b"].regret)
    np.testing.assert_array_equal(both["a"].regret, om.run(om.Hedge(), problem).regret)


@pytest.mark.parametrize(
    ("lie", "complaint"),
    [
        (lambda r, t, rng: r + 1, r"round 1.*\[0, 1\]"),
        (lambda r, t, rng: r * np.nan, r"round 1.*nan"),
        (lambda r, t, rng: r[0], r"round 1.*shape"),
    ],
)
def test_a_bad_corruption_is_refused(lie, complaint):
    with pytest.raises(ValueError, match=complaint):
        om.run(om.Hedge(), om.corrupted(PROBLEMS["experts"], lie))

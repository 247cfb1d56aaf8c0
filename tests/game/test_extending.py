"""What a reader's own code can do to the library's classes, and must get a true answer for."""

import pickle

import numpy as np
import pytest

import omdp_lib as om

FIRST_PAYS = om.Experts([[1, 0]] * 400)
FORK = om.Episodic(om.instances.fork(), om.instances.fork_rewards(120))


def test_an_update_from_a_mixin_is_played_and_drops_the_bound():
    class Backwards:
        def update(self, observation):
            self.G = self.G - observation.rewards

    class Mixed(Backwards, om.Hedge):
        pass

    result = om.run(Mixed(), FIRST_PAYS)
    assert result.final_regret > 350 and result.bound is None


def test_any_overridden_method_drops_the_bound_but_a_snapshot_does_not():
    class Myopic(om.PerState):
        def fed(self, *args):
            return 0 * super().fed(*args)

    class Watched(om.Hedge):
        def snapshot(self):
            return {"lead": self.G[0] - self.G[1]}

    assert om.run(Myopic(om.Hedge()), FORK).bound is None
    assert om.run(Watched(), FIRST_PAYS).bound == om.run(om.Hedge(), FIRST_PAYS).bound


def test_a_law_that_would_see_later_rounds_is_refused():
    class Normalises(om.CumulativeLearner):
        def law(self, G):
            return om.softmax(G / (1 + G.max()))

    with pytest.raises(ValueError, match="depend on later rounds"):
        om.run(Normalises(), FIRST_PAYS)


def test_a_generator_that_ignores_the_seed_is_found():
    class Stubborn(om.Learner):
        def start(self, task):
            self.rng, self.A = np.random.default_rng(0), task.n_actions

        def act(self):
            return om.leaders(self.rng.random(self.A))

    with pytest.raises(om.LearnerError, match="rng ignores the seed"):
        om.check_learner(Stubborn, learns=False)


@pytest.mark.parametrize("rule", [om.leaders, om.softmax])
def test_infinite_scores_lead_and_nan_is_refused(rule):
    assert rule([np.inf, 1, 2]).tolist() == [1, 0, 0]
    assert rule([np.inf, -np.inf, np.inf]).tolist() == [0.5, 0, 0.5]
    assert rule([[np.inf, 3], [0, 3]]).tolist() == [[1, 0.5], [0, 0.5]]
    assert rule([1e300, 0]).tolist() == [1, 0]
    with pytest.raises(ValueError, match=r"scores\[1\] is nan"):
        rule([0, np.nan])


@pytest.mark.parametrize(
    "name", ["coins", "drifting", "switching", "bandit_lower_bound", "punisher"]
)
def test_a_result_survives_pickling_with_its_problem(name):
    result = om.run(om.Exp3(), om.Experts(getattr(om.instances, name)(30)), runs=2)
    loaded = pickle.loads(pickle.dumps(result))
    assert (om.run(loaded.learner, loaded.problem, runs=2).regret == result.regret).all()


def test_errors_say_which_learner_and_what_to_record():
    with pytest.raises(om.SettingError, match=r"^second: observation\.rewards"):
        om.compare({"first": om.Exp3(), "second": om.Hedge()}, om.Experts([[1, 0]], "bandit"))
    with pytest.raises(KeyError, match="pass record="):
        om.run(om.Hedge(), FIRST_PAYS).history["action"]


def test_a_vacuous_bound_goes_in_the_legend_and_not_on_the_axis():
    (line,) = om.run(om.Hedge(eta=100), FIRST_PAYS).panel().marks
    assert line["label"] == "Hedge (bound 5,000, vacuous)"


def test_random_walks_favour_no_index():
    result = om.run(om.RandomWalkFPL(), om.Experts(np.ones((1, 5))), 5000, record="action")
    assert np.bincount(result.history["action"][0]) / 5000 == pytest.approx([0.2] * 5, abs=0.025)


SHORTCUTS = [
    (om.OREPS, (), FORK),
    (om.PerState, (om.Hedge(),), FORK),
    (om.Hedge, (), FIRST_PAYS),
    (om.LazyLeader, (), FIRST_PAYS),
    (om.RandomWalkFPL, (), FIRST_PAYS),
    (om.ShrinkingDartboard, (), FIRST_PAYS),
    (om.UCRL2, (), om.Continuing(om.instances.continuing_fork(), [[[0, 1], [1, 0]]] * 400)),
]


@pytest.mark.parametrize(("parent", "args", "problem"), SHORTCUTS)
def test_a_subclass_plays_its_own_rule_and_not_its_parents_shortcut(parent, args, problem):
    class Contrary(parent):
        def update(self, observation):
            flipped = {"reward": 1 - observation.reward, "rewards": 1 - observation.rewards}
            super().update(observation.replace(**flipped))

    quick, slow = (om.run(Contrary(*args), problem, 2, record=r) for r in ((), "snapshot"))
    np.testing.assert_array_equal(quick.regret, slow.regret)
    assert quick.bound is None
    assert not np.allclose(quick.regret, om.run(parent(*args), problem, 2).regret)


def test_a_problem_with_another_play_has_no_bound_and_is_scored_by_it():
    class Slippery(om.Experts):
        def play(self, policy, rewards, u, w, batch, last):
            return super().play(policy[::-1], rewards, u, w, batch, last)

    class Renamed(om.Experts):
        unit = "Day"

    result = om.run(om.Hedge(), Slippery([[1, 0]] * 400), 3, record="reward")
    assert result.bound is None and result.final_regret.min() > 350
    np.testing.assert_array_equal(result.reward[-1], result.history["reward"].sum(0))
    assert om.run(om.Hedge(), Renamed([[1, 0]] * 400)).bound == om.run(om.Hedge(), FIRST_PAYS).bound


def test_a_new_setting_needs_only_its_round_and_its_comparator():
    class Pairs(om.Problem):
        """The chosen action pays the smaller of its own reward and its neighbour's."""

        setting, has_states = "experts", False

        def __init__(self, rewards):
            super().__init__(rewards, "bandit", a=None)

        def play(self, policy, rewards, u, w, batch, last):
            action = om.draw(policy, u)
            paid = np.minimum(rewards, np.roll(rewards, 1, axis=0))
            return {"action": action, "reward": paid[action, *batch]}

        def comparator(self):
            return om.best_of_totals(lambda G: np.minimum(G, np.roll(G, 1, axis=0)).max(0))

    ours = om.run(om.Exp3(), Pairs([[0.9, 0.7, 0.1]] * 200), 3)
    same = om.run(om.Exp3(), om.Experts([[0.1, 0.7, 0.1]] * 200, "bandit"), 3)
    np.testing.assert_allclose(ours.regret, same.realised_regret, atol=1e-9)
    assert ours.bound is None


COUNTS = np.zeros(2)


def in_a_global(past):
    COUNTS[past.actions[-1:]] += 1
    return 1.0 * (COUNTS.min() >= COUNTS)


def in_a_default(past, seen=[]):  # noqa: B006
    seen.extend(past.actions[-1:])
    counts = np.bincount(seen, minlength=2)
    return 1.0 * (counts <= counts.min())


def in_a_closure():
    counts = np.zeros(2)

    def choose(past):
        nonlocal counts
        counts = counts + np.bincount(past.actions[-1:], minlength=2)
        return 1.0 * (counts <= counts.min())

    return choose


@pytest.mark.parametrize("choose", [in_a_global, in_a_default, in_a_closure()])
def test_an_adversary_remembers_only_its_own_game(choose):
    def from_the_past(past):
        counts = np.bincount(past.actions, minlength=2)
        return 1.0 * (counts <= counts.min())

    learners = {"Hedge": om.Hedge(), "Leader": om.FollowTheLeader()}
    results = om.compare(learners, om.Experts(om.Adaptive(choose, 40, 2)), 3)
    for name, learner in learners.items():
        alone = om.run(learner, om.Experts(om.Adaptive(from_the_past, 40, 2)), 3)
        np.testing.assert_array_equal(results[name].regret, alone.regret)


@pytest.mark.parametrize("batched", [False, True])
def test_what_a_setting_reveals_reaches_every_run_whole(batched):
    hints = np.random.default_rng(0).dirichlet([1, 1, 1], 6)

    class Hinted(om.Experts):
        def revealed(self, begin, end):
            return {"hint": hints[begin:end]}

    class Obedient(om.Learner):
        def start(self, task):
            self.p = np.full((3, task.runs) if batched else 3, 1 / 3)

        def act(self):
            return self.p

        def update(self, observation):
            self.p = observation.hint

    Obedient.batched = batched
    played = om.run(Obedient(), Hinted(np.zeros((6, 3))), runs=3, record=["policy"])
    assert np.allclose(played.history["policy"][1:], hints[:-1, :, None])

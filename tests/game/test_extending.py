"""What a reader's own code can do to the library's classes, and must get a true answer for."""

import pickle

import numpy as np
import pytest

import omdp_lib as om

FIRST_PAYS = om.Experts([[1, 0]] * 400)


def test_an_update_from_a_mixin_is_played_and_drops_the_bound():
    class Backwards:
        def update(self, observation):
            self.G = self.G - observation.rewards

    class Mixed(Backwards, om.Hedge):
        pass

    result = om.run(Mixed(), FIRST_PAYS)
    assert result.final_regret > 350 and result.bound is None


def test_any_overridden_method_drops_the_bound_but_a_snapshot_does_not():
    class Unshifted(om.LazyLeader):
        def nearest(self, G):
            return G + 0 * self.shift

    class Watched(om.Hedge):
        def snapshot(self):
            return {"lead": self.G[0] - self.G[1]}

    assert om.run(Unshifted(), FIRST_PAYS).bound is None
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

"""The learners for shortest paths with bandit feedback, as a user meets them."""

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.checker import arenas


def ridge(alpha, T=1500):
    return om.Episodic(om.instances.ridge(alpha), om.instances.ridge_rewards(T), "bandit")


@pytest.mark.parametrize("alpha", [0, 1e-9, 0.1, 0.5])
@pytest.mark.parametrize("L", [2, 3, 6])
def test_the_ridge_has_the_alpha_that_was_asked_for(alpha, L):
    assert om.instances.ridge(alpha, L).alpha == pytest.approx(alpha, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("learner", "alpha"), [(om.BanditOSSP(), 0.3), (om.OREPS(), 0), (om.PathExp3(), 0)]
)
def test_it_beats_uniform_play_and_keeps_its_bound(learner, alpha):
    ours, uniform = om.compare({"": learner, "u": om.Uniform()}, ridge(alpha), runs=8).values()
    assert ours.final_regret.mean() < min(ours.bound, 0.6 * uniform.final_regret.mean())
    assert ours.bound_kind == "expected"


def test_with_one_layer_bandit_ossp_is_exp3():
    rewards = np.random.default_rng(0).random((200, 3))
    one_state = om.Episodic(om.LayeredMDP([np.ones((1, 3, 1))]), rewards[:, None], "bandit")
    ours = om.run(om.BanditOSSP(), one_state, runs=3)
    exp3 = om.run(om.Exp3(), om.Experts(rewards, "bandit"), runs=3)
    assert ours.regret == pytest.approx(exp3.regret) and ours.bound == pytest.approx(exp3.bound)


def test_in_a_corridor_oreps_is_exp3_over_paths():
    rewards = np.random.default_rng(0).random((60, 4, 3))
    problem = om.Episodic(om.LayeredMDP([np.ones((1, 3, 1))] * 4), rewards, "bandit")
    results = om.compare({"o": om.OREPS(eta=0.05), "p": om.PathExp3(eta=0.05)}, problem, runs=3)
    assert results["o"].regret == pytest.approx(results["p"].regret)


def test_no_bound_outside_the_theorems():
    assert om.run(om.BanditOSSP(eta_scale=2), ridge(0.1, 20)).bound is None
    assert om.run(om.BanditOSSP(eta_scale=0.5), ridge(0.1, 20)).bound is not None
    reacting = om.Adaptive(lambda past: np.zeros((5, 2)), 5, (5, 2))
    for learner, alpha in [(om.BanditOSSP(), 0.1), (om.OREPS(), 0.1), (om.PathExp3(), 0)]:
        problem = om.Episodic(om.instances.ridge(alpha), reacting, "bandit")
        assert om.run(learner, problem).bound is None


@pytest.mark.parametrize(
    ("learner", "alpha"),
    [
        (om.BanditOSSP(gamma=0, eta=1e100), 0.1),
        (om.BanditOSSP(), 1e-300),
        (om.PathExp3(eta=1e100), 0),
    ],
)
def test_extreme_parameters_still_give_policies(learner, alpha):
    assert np.isfinite(om.run(learner, ridge(alpha, 50), runs=4).regret).all()


LATE_DICE = om.LayeredMDP([[np.eye(2)], [np.eye(2), [[1, 0], [0.5, 0.5]]], np.ones((2, 2, 1))])
AVOIDABLE = om.LayeredMDP([[[[0.5, 0.5], [1, 0]]], np.ones((2, 2, 1))])
ERRORS = {
    "never visits state 2. om.OREPS": lambda: om.run(
        om.BanditOSSP(), om.Episodic(AVOIDABLE, np.zeros((4, 3, 2)), "bandit")
    ),
    "action 1 in state 2 can lead to 2 states. om.OREPS": lambda: om.run(
        om.PathExp3(), om.Episodic(LATE_DICE, np.zeros((4, 5, 2)), "bandit")
    ),
    "gamma is 0": lambda: om.BanditOSSP(gamma=0),
    "gamma is 2": lambda: om.BanditOSSP(gamma=2),
    "alpha is 0.6": lambda: om.instances.ridge(0.6),
    "L is 1": lambda: om.instances.ridge(L=1),
    "gap is 0.7": lambda: om.instances.ridge_rewards(10, gap=0.7),
}


@pytest.mark.parametrize("message", ERRORS)
def test_errors_name_the_cause(message):
    with pytest.raises(ValueError, match=message):
        ERRORS[message]()


def test_path_exp3_passes_the_checker_on_deterministic_graphs(monkeypatch):
    def likeliest_moves(*args, **options):
        random = om.instances.random_layered(*args, **options)
        return om.LayeredMDP([np.eye(P.shape[2])[P.argmax(2)] for P in random.P])

    monkeypatch.setattr(arenas, "random_layered", likeliest_moves)
    assert om.check_learner(om.PathExp3()).settings == ("episodic, bandit feedback",)

"""UCB and UCRL2: their play, when they give a bound, and the MDPs that they are tried on."""

import math

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib import instances


def river(T, X=4, **options):
    rewards = instances.river_swim_rewards(T, X)
    return om.Continuing(instances.river_swim(X), rewards, "bandit", **options)


@pytest.mark.parametrize("learner", [om.UCB, om.UCRL2])
def test_they_pass_the_checker(learner):
    assert "bandit feedback" in om.check_learner(learner).settings[0]


def test_ucb_plays_the_largest_index():
    rewards = np.random.default_rng(0).random((200, 3))
    result = om.run(om.UCB(), om.Experts(rewards, "bandit"), runs=3, record=["action"])
    for actions in result.history["action"].T:
        seen = [[], [], []]
        for t, a in enumerate(actions, 1):
            index = [np.mean(s) + (2 * math.log(t) / len(s)) ** 0.5 if s else np.inf for s in seen]
            assert index[a] == max(index)
            seen[a].append(rewards[t - 1, a])


def test_only_iid_adversaries_declare_it():
    assert all(one.stochastic for one in (instances.coins(9), instances.constant(9, [0, 1])))
    assert not any(one.stochastic for one in (instances.drifting(9), instances.switching(9)))
    with pytest.raises(ValueError, match="stochastic is 'no'"):
        om.Oblivious(instances.coins(9).start, 9, 2, stochastic="no")


def test_ucb_has_a_bound_only_under_its_theorem():
    def bound(rewards, width=1, **options):
        return om.run(om.UCB(width=width), om.Experts(rewards, "bandit", **options)).bound

    coins = instances.coins(20)
    assert 0 < bound(coins) < bound(coins, width=2)
    assert bound(coins, width=0.9) is None
    assert bound(coins, switching_cost=1) is None
    for rewards in (coins.sample(), instances.switching(20), om.Adaptive(lambda _: [0, 1], 20, 2)):
        assert bound(rewards) is None


def test_ucrl2_has_a_bound_only_under_its_theorem():
    problem = river(20)
    result = om.run(om.UCRL2(), problem)
    assert result.bound == result.learner.guarantee(problem.mdp.diameter) > 0
    assert result.bound_kind == "high probability"
    for learner in (om.UCRL2(width=0.9), om.UCRL2(radii="paper")):
        assert om.run(learner, problem).bound is None
    changing = om.Continuing(problem.mdp, instances.switching(20, (4, 2)))
    trap = om.Continuing(om.MDP([[[0, 1]], [[0, 1]]]), instances.constant(20, [[1], [0]]))
    assert om.run(om.UCRL2(), changing).bound is None
    assert om.run(om.UCRL2(), trap).bound is None


def test_ucrl2_plays_alike_whether_or_not_it_may_see_the_mdp():
    known, unknown = (om.run(om.UCRL2(), river(500, transitions=t)) for t in ("known", "unknown"))
    assert (known.regret == unknown.regret).all()


def test_ucrl2_crosses_the_river_and_uniform_play_does_not():
    results = om.compare({"UCRL2": om.UCRL2(), "uniform": om.Uniform()}, river(5000), runs=8)
    assert results["UCRL2"].final_regret.max() < results["uniform"].final_regret.min() / 2


def test_the_papers_radii():
    learner = om.run(om.UCRL2(delta=0.1, radii="paper"), river(1)).learner
    wanted = (7 * math.log(2 * 8 * 50 / 0.1) / 18) ** 0.5, (56 * math.log(4 * 50 / 0.1) / 9) ** 0.5
    assert learner.widths(np.array(9.0), 50) == pytest.approx(wanted)


@pytest.mark.parametrize("width", [1e-6, 1e-2, 1e6])
@pytest.mark.parametrize("seed", range(4))
def test_ucrl2_plans_in_periodic_and_disconnected_mdps(width, seed):
    rng = np.random.default_rng(seed)
    mdp = om.MDP(np.eye(6)[rng.integers(6, size=(6, 2))])
    problem = om.Continuing(mdp, instances.iid(600, rng.integers(3, size=(6, 2)) / 2), "bandit")
    gain = om.run(om.UCRL2(width=width), problem, runs=4).learner.gain
    assert ((gain >= 0) & (gain <= 1 + 600**-0.5)).all()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: om.UCB(width=-1), "width is -1"),
        (lambda: om.UCRL2(width=0), "width is 0"),
        (lambda: om.UCRL2(delta=2), "delta is 2"),
        (lambda: om.UCRL2(radii="wide"), "radii is 'wide'"),
        (lambda: instances.river_swim(1), "n_states is 1"),
        (lambda: instances.mdp_lower_bound(9, n_states=3), "must be even"),
        (lambda: instances.mdp_lower_bound(9, n_states=4), "n_actions is 2"),
        (lambda: instances.mdp_lower_bound(9, gap=0.95), "gap is 0.95"),
    ],
)
def test_bad_arguments_are_named(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()


@pytest.mark.parametrize(("X", "A"), [(2, 3), (6, 4), (14, 6)])
def test_the_lower_bound_mdp_has_the_gain_of_its_best_pair(X, A):
    mdp = instances.mdp_lower_bound(100, X, A, wait=8, gap=0.05, seed=X)
    r = instances.mdp_lower_bound_rewards(1, X, A).sample()[0]
    assert mdp.solve(r).gain == pytest.approx((1 / 8 + 0.05) / (2 / 8 + 0.05))
    assert 8 - 1e-9 <= mdp.diameter <= 16 + 2 * math.log2(X)


def test_the_bound_needs_only_to_be_shown_the_mdp():
    problem = river(20, transitions="unknown")
    learner, task = om.run(om.UCRL2(), problem).learner, problem.task(1, None)
    assert learner.bound(task) is None
    assert learner.bound(task.replace(mdp=problem.mdp)).value == om.run(learner, river(20)).bound

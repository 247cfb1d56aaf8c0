"""The engine's quick ways must give what its plain ways give."""

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.core import progress
from omdp_lib.core.sampling import draw
from omdp_lib.core.sums import accumulate
from omdp_lib.game.engine import loop
from omdp_lib.game.settings import episodic

WALK = ("state", "action", "reward", "policy")


def same_walks(one, other):
    return all((one.history[name] == other.history[name]).all() for name in WALK)


def river(T):
    rewards = om.instances.iid(T, np.random.default_rng(0).random((3, 2)))
    return om.Continuing(om.instances.river_swim(3), rewards, "bandit", "unknown")


@pytest.mark.parametrize(("runs", "radii"), [(1, "book"), (3, "paper")])
def test_trials_play_the_same_walk_as_single_steps(runs, radii):
    class Stepwise(om.UCRL2):
        def update(self, observation):
            assert observation.state.shape == (runs,)
            super().update(observation)

    class Counting(om.UCRL2):
        trials = 0

        def held_for(self, trial):
            self.trials += 1
            return super().held_for(trial)

    quick, plain = (
        om.run(cls(width=0.2, radii=radii), river(1500), runs, record=WALK)
        for cls in (Counting, Stepwise)
    )
    assert quick.learner.trials > 10 and same_walks(quick, plain)
    for name, value in plain.learner.snapshot().items():
        assert (quick.learner.snapshot()[name] == value).all()


def test_a_policy_cannot_be_held_for_no_steps():
    class Stuck(om.UCRL2):
        def held_for(self, trial):
            return 0

    with pytest.raises(ValueError, match=r"Stuck.held_for\(\) is 0"):
        om.run(Stuck(), river(100))


@pytest.mark.parametrize("runs", [1, 5])
def test_drawing_from_every_state_gives_the_same_episodes(runs, monkeypatch):
    mdp = om.instances.random_layered([1, 4, 2, 3], n_actions=3)
    problem = om.Episodic(mdp, om.instances.drifting(60, (10, 3)), "bandit")
    quick = om.run(om.BanditOSSP(), problem, runs, record=WALK)
    monkeypatch.setattr(episodic, "MAX_TABULATED", 0)
    assert same_walks(quick, om.run(om.BanditOSSP(), problem, runs, record=WALK))


@pytest.mark.parametrize("rewards", [om.instances.coins(700), om.instances.punisher(700)])
def test_reports_come_early_and_change_no_result(rewards, monkeypatch):
    learners, problem = {"hedge": om.Hedge(), "exp3": om.Exp3()}, om.Experts(rewards)
    reports = []
    with progress.listening(lambda done, preview: reports.append((done, preview and preview()))):
        cut = om.compare(learners, problem, 2)
    assert [round(700 * done) for done, _ in reports] == [*loop.EARLY_REPORTS, 700]
    for done, chart in reports[:-1]:
        ends = [mark["x"][-1] for mark in chart.panels[0].marks if len(mark["x"]) > 1]
        assert len(ends) >= 2 and all(700 * done - 5 < end <= round(700 * done) for end in ends)
    monkeypatch.setattr(loop, "EARLY_REPORTS", ())
    for name, whole in om.compare(learners, problem, 2).items():
        assert np.allclose(cut[name].regret, whole.regret, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("n", "laws"), [(5, 1), (40, 1), (5, 100), (60, 100), (300, 600)])
def test_every_way_to_draw_inverts_the_distribution_function(n, laws):
    rng = np.random.default_rng(0)
    for _ in range(1 if laws > 1 else 50):
        p, u = rng.dirichlet(np.full(n, 0.1), laws), rng.random(laws)
        wanted = [np.searchsorted(row.cumsum(), x, "right") for row, x in zip(p, u, strict=True)]
        assert draw(p.T, u).tolist() == wanted


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_accumulate_is_cumsum_to_the_last_bit(axis):
    values = np.random.default_rng(0).random((40, 20, 25))
    assert (accumulate(values.copy(), axis) == values.cumsum(axis)).all()

"""What a sweep plays, on which seeds, and what it says when a learner goes wrong."""

import random

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.bench.sweeps import jobs


def sweep(learners, suites="experts/coins", **options):
    usual = {"horizons": [30, 60], "runs": 6, "baselines": [om.Uniform], "quiet": True}
    return om.bench.sweep(learners, suites, **usual | options)


class Greedy(om.Learner):
    def start(self, task):
        self.G = np.zeros(task.n_actions)

    def act(self):
        return om.leaders(self.G)

    def update(self, observation):
        self.G = self.G + observation.rewards


class Tiring(Greedy):
    def update(self, observation):
        if observation.t > 40:
            raise KeyError("tired")


@pytest.mark.parametrize("name", ["coins", "lower bound", "piecewise", "adaptive"])
def test_each_number_is_what_run_gives_for_the_saved_seed(name):
    report = sweep(Greedy, f"experts/{name}", switches=2)
    (instance,) = [one for one in om.bench.SUITES["experts-v1"].instances if one.name == name]
    for cell in report.cells:
        learner = {"Greedy": Greedy(), "Uniform": om.Uniform()}[cell.learner]
        result = om.run(learner, instance.at(cell.T), 6, *cell.seeds, record=["rewards"])
        assert (cell.values["regret"] == result.final_regret).all()
        assert (cell.values["realised_regret"] == result.realised_regret[-1]).all()
        best = om.best_switching(result.history["rewards"], 2).totals[-1]
        assert cell.values["switching_regret"] == pytest.approx(best - result.reward[-1])


def test_pseudo_regret_is_the_gap_times_the_plays_of_worse_arms():
    arms = om.bench.Instance("arms", lambda T: om.Experts(om.instances.iid(T, [0.5, 0.4])))
    report = sweep(om.Fixed([0, 1]), [arms, "bandits/alternating"], horizons=[100])
    assert report.cell("own/arms", "Fixed", 100).values["pseudo_regret"] == pytest.approx([10] * 6)
    uniform = report.summary("pseudo_regret").query("learner == 'Uniform'").set_index("instance")
    assert uniform["mean"]["own/arms"] == pytest.approx(5)
    assert uniform.note["bandits-v1/alternating"] == "no declared means"
    with pytest.raises(ValueError, match="declares its means"):
        report.chart("bandits-v1", "pseudo_regret")
    assert report.table("arms", "pseudo_regret").rows[0][1] == "10.0"


@pytest.mark.parametrize("suite", ["bandits-v1", "episodic-bandit-known-v1"])
def test_the_suites_means_are_the_means_of_their_rewards(suite):
    adversaries = [one.at(400).adversary for one in om.bench.SUITES[suite].instances]
    declared = [one for one in adversaries if getattr(one, "means", None)]
    assert len(declared) >= 2
    for adversary in declared:
        rewards, means = (
            one.blocks(np.random.default_rng(0), 200)(0, 400)
            for one in (adversary, adversary.means)
        )
        # Means in another order than the rewards would leave errors that go with the means.
        products = (rewards - means) * (means - means.mean())
        assert abs(products.sum()) <= 4 * np.sqrt((products**2).sum())


def test_learners_meet_the_same_rewards():
    report = sweep(Greedy, baselines=[om.FollowTheLeader, om.Uniform])
    paired = report.paired().set_index(["against", "T"])
    assert (paired.loc["FollowTheLeader", ["difference", "low", "high"]] == 0).all(axis=None)
    means = report.summary().set_index(["learner", "T"])["mean"]
    wanted = means["Greedy", 60] - means["Uniform", 60]
    assert paired.difference["Uniform", 60] == pytest.approx(wanted)


def test_no_two_runs_share_a_stream(monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 4)
    drawn = []

    def start(rng, runs):
        drawn.extend(rng.random(runs))
        return lambda t: np.zeros((len(t), 2, 1))

    noted = [om.bench.Instance(n, lambda T: om.Experts(om.Oblivious(start, T, 2))) for n in "ab"]
    monkeypatch.setattr("omdp_lib.bench.sweeps.sweep.require_seeded", lambda *_: None)
    for seed in (0, 1):
        tuned = om.bench.Tuned(om.Hedge, eta=[1])
        sweep(tuned, noted, runs=10, tuning_runs=5, seed=seed, baselines=())
    assert len(set(drawn)) == len(drawn) == 2 * 2 * 2 * (10 + 5)


def test_tuning_chooses_on_its_own_seeds_and_reports_on_the_others():
    etas = [0.01, 0.5, 30]
    both = {"tuned": om.bench.Tuned(om.Hedge, eta=etas), "all": om.bench.Grid(om.Hedge, eta=etas)}
    report = sweep(both, ["experts/coins", "experts/alternating"])
    for cell in (cell for cell in report.cells if cell.learner == "tuned"):
        assert not set(cell.seeds) & set(cell.tuning_seeds)
        assert cell.tried[cell.choice] == min(cell.tried.values())
        same = report.cell(cell.instance, f"all({cell.choice})", cell.T)
        assert (cell.values["regret"] == same.values["regret"]).all()
        assert bool(cell.edges) == (cell.choice != "eta=0.5")
    assert report.cell("experts-v1/alternating", "tuned", 60).choice == "eta=0.01"
    assert report.tuning().chosen.sum() == 4


def test_tuned_baselines_try_their_scales():
    report = sweep(om.Uniform, "changing/drift", baselines="tuned", horizons=[20])
    assert set(report.tuning().learner) == {"PolicyDartboard"}
    rivals = ["PolicyDartboard", "PolicyAdaHedge", "Uniform (baseline)"]
    assert list(report.learners) == ["Uniform", *rivals]


@pytest.mark.parametrize("best", [4.0**-3, 4.0, 4.0**4, 4.0**9])
def test_a_grid_widens_until_its_best_point_is_inside(best):
    def make(scale):
        wrong = 1 - 1 / (1 + abs(np.log(scale / best)))
        return om.Fixed([1 - wrong, wrong])

    game = om.bench.Instance("one good action", lambda T: om.Experts([[1, 0]] * T))
    report = sweep({"mine": om.bench.Widening(make)}, game, horizons=[5], baselines=())
    (cell,) = report.cells
    tried = [float(label.removeprefix("scale=")) for label in cell.tried]
    low, high = min(1 / 4, best / 4), min(4096, max(16, 4 * best))
    assert np.allclose(tried, np.geomspace(low, high, len(tried)), rtol=1e-5)
    assert np.allclose(np.diff(np.log2(tried)), 2, atol=1e-4)
    assert cell.choice == f"scale={min(best, 4096):.6g}" and bool(cell.edges) == (best > 4096)


@pytest.mark.parametrize(
    ("learner", "suites"),
    [
        (Greedy, ["experts-v1", "switching-full-v1"]),
        (om.Exp3, ["bandits-v1", "switching-bandit-v1"]),
        (om.OREPS, ["episodic-bandit-known-v1"]),
        (om.MDPE, ["continuing-full-known-v1"]),
    ],
)
def test_the_default_suites_reveal_least(learner, suites):
    assert list(sweep(learner, None, horizons=[8], baselines=()).suites) == suites


def test_baselines_that_do_not_fit_are_left_out_with_the_reason():
    report = sweep(om.Exp3, "bandits/coins", baselines=[om.Hedge, om.OREPS, om.UCB])
    reasons = report.left_out().set_index("learner").reason
    assert "with bandit feedback" in reasons["Hedge"].iloc[0]
    assert "plays episodic problems" in reasons["OREPS"].iloc[0]
    assert [row[0] for row in report.table().rows] == ["Exp3", "UCB"]
    assert "Left out of bandits-v1: Hedge (observation.rewards" in repr(report)
    assert not report.failures


def test_a_crash_costs_only_its_own_games():
    with pytest.warns(UserWarning, match=r"Tiring failed.*T = 60: KeyError.*test_sweep.py, line"):
        report = sweep([Tiring, Greedy])
    means = report.summary().set_index(["learner", "T"])["mean"]
    assert means.isna().to_dict() == {key: key == ("Tiring", 60) for key in means.index}
    assert report.exponents().note[0].startswith("failed")
    assert report.table().rows[0][1] == "failed"
    report.plot()


def test_the_survivors_of_a_failed_batch_are_not_reported(monkeypatch):
    class Shy(om.Hedge):
        def start(self, task):
            assert task.runs != 2
            super().start(task)

    monkeypatch.setattr(jobs, "BATCH", 4)
    with pytest.warns(UserWarning, match="Shy failed in 2"):
        assert "Shy" not in set(sweep([Shy, Greedy]).frame().learner)


class Heavy(Greedy):
    def act(self):
        return np.ones(len(self.G))


class Global(Greedy):
    def start(self, task):
        np.random.seed(0)  # noqa: NPY002
        self.G = np.random.random(task.n_actions)  # noqa: NPY002


class Stubborn(Greedy):
    def start(self, task):
        self.rng = np.random.default_rng(0)
        self.G = self.rng.random(task.n_actions)


class Reseeding(Greedy):
    def start(self, task):
        random.seed(0)
        self.G = np.array([random.random() for _ in range(task.n_actions)])


class Nested(Greedy):
    def start(self, task):
        self.parts = {"noise": [np.random.default_rng(0)]}
        self.G = self.parts["noise"][0].random(task.n_actions)


def unseeded(T):
    def start(rng, runs):
        return lambda t: np.random.default_rng().random((len(t), 2, runs))

    return om.Experts(om.Oblivious(start, T, 2))


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (Heavy, {"suites": None}, r"(?s)Heavy gets through no suite.*round 1.*sums to 8"),
        (Heavy, {}, r"(?s)No learner got through.*sums to 8"),
        (Greedy, {"suites": "bandits"}, r"(?s)No learner got through.*bandit feedback"),
        (Global, {}, "the seed does not fix the game of Global"),
        (Global, {"suites": None}, "the seed does not fix the game of Global"),
        (Reseeding, {}, "the seed does not fix the game of Reseeding"),
        (Stubborn, {}, "self.rng ignores the seed"),
        (Nested, {}, r"self.parts\['noise'\]\[0\] ignores the seed"),
        (om.PerState(Stubborn()), {"suites": "episodic-full-known/fork"}, "rng ignores the seed"),
        (type("Odd", (Greedy,), {"settings": ("expert",)}), {"suites": None}, "of .'experts'"),
        (om.Hedge, {"suites": om.bench.Instance("x", unseeded)}, "does not fix the game.*'x'"),
        (om.Fixed, {}, "cannot make Fixed.*law"),
        ([Greedy, Greedy()], {}, "'Greedy' 2 times"),
        ([], {}, "at least one"),
        ("Greedy", {}, "om.Learner"),
        (Greedy, {"suites": "expert"}, "experts-v1"),
        (Greedy, {"suites": "experts/dice"}, "alternating"),
        (Greedy, {"suites": om.bench.Instance("x", lambda T: unseeded(5))}, "that horizon"),
        (Greedy, {"horizons": [10, 10]}, "10 2 times"),
        (Greedy, {"horizons": [0]}, r"horizons\[0\]"),
        (Greedy, {"runs": 1}, "runs is 1"),
        (Greedy, {"runs": 10**13}, "GiB"),
        (Greedy, {"n_jobs": 0}, "n_jobs"),
        (Greedy, {"backend": "torch"}, "backend is 'torch'"),
    ],
)
def test_what_cannot_give_sound_numbers_is_refused(learner, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(learner, **options)


def test_a_generator_that_follows_the_seed_is_accepted_and_global_ones_are_left_alone():
    class Noisy(Greedy):
        def __init__(self):
            self.rng, self.spare = np.random.default_rng(0), np.random.default_rng(1)

        def start(self, task):
            self.rng = task.rng
            self.G = self.rng.random(task.n_actions)

    before = random.getstate(), repr(np.random.get_state())  # noqa: NPY002
    assert not sweep(om.PerState(Noisy()), "episodic-full-known/fork", horizons=[5]).failures
    assert before == (random.getstate(), repr(np.random.get_state()))  # noqa: NPY002


@pytest.mark.parametrize(
    ("settings", "failed"),
    [
        (om.Learner.settings, {"switching"}),
        (("experts", "episodic"), {"switching", "episodic"}),
    ],
)
def test_a_crash_in_one_suite_is_reported_and_not_passed_over(settings, failed):
    class Frail(Greedy):
        def start(self, task):
            assert not task.switching_cost
            super().start(task)

    Frail.settings = settings
    with pytest.warns(UserWarning, match="Frail failed"):
        report = sweep(Frail, None, horizons=[8], baselines="none")
    assert list(report.suites) == ["experts-v1"]
    assert {name.partition("-")[0] for name in report.left_out().query("failed").instance} == failed


def test_what_would_mislead_in_a_tuned_or_idle_learner_is_said():
    class Idle(om.Learner):
        def __init__(self, size):
            self.size = size

        def act(self):
            return np.full(self.size, 1 / self.size)

    data = om.bench.Instance("data", lambda T: om.Experts(np.eye(8)[np.arange(T) % 8]))
    report = sweep(om.bench.Tuned(Idle, size=[0, 8]), [data, "experts/coins"])
    said = " ".join(repr(report).split())
    assert "size=0. ZeroDivisionError" in said and "Idle has no update()" in said
    assert "On data, those runs had the same rewards" in report.table("own").caption
    assert "same rewards" not in report.table("experts-v1").caption
    assert report.summary()["mean"].notna().all() and not report.failures


def test_the_caption_owns_up_to_a_noisy_learner_in_bold():
    report = sweep(Greedy, baselines=[om.Uniform, om.Hedge], horizons=[10], runs=2)
    for noisy, said in (([0.0, 20.0], True), ([0.0, 3.0], False)):
        for cell, runs in zip(report.cells, (noisy, [1.0, 1.0], [2.0, 2.0]), strict=True):
            cell.values["regret"] = np.array(runs)
        assert ("hard to beat" in report.table().caption) == said


def test_a_figure_of_one_horizon_shows_the_intervals():
    report = sweep(Greedy, horizons=[30])
    bars = [mark for mark in report.chart().panels[0].marks if len(mark["x"]) == 2]
    wanted = report.summary()[["low", "high"]].to_numpy()[::-1]
    assert np.array([bar["y"] for bar in bars]) == pytest.approx(wanted, rel=1e-3)
    assert bars[0]["x"][0] < bars[1]["x"][0]
    assert list(report.plot().axes[0].get_xticks()) == [30]


def test_a_curve_that_stops_early_does_not_win_the_figure():
    with pytest.warns(UserWarning, match="Tiring failed"):
        chart = sweep(Tiring, horizons=[2, 200]).chart()
    assert "Least: Uniform" in chart.alt and "have no point: Tiring" in chart.caption


def test_a_bracket_is_shown_and_a_missing_comparator_is_named():
    mdp = om.MDP(np.random.default_rng(0).dirichlet(np.ones(14), (14, 2)))
    big = om.bench.Instance("big", lambda T: om.Continuing(mdp, om.instances.drifting(T, (14, 2))))
    report = sweep(om.Uniform, [big, "experts/coins"], baselines=())
    summary = report.summary().set_index("instance")
    assert (summary.at_least["own/big"] < summary["mean"]["own/big"]).all()
    assert summary.note["own/big"].str.contains("high end").all()
    assert report.table("big").rows[0][1].startswith("≤")
    assert "at most" in report.chart("big").panels[0].ylabel
    absent = report.summary("switching_regret").query("instance == 'own/big'")
    assert absent["mean"].isna().all() and set(absent.note) == {"no switching comparator"}
    with pytest.raises(ValueError, match="only for experts"):
        report.table("big", "switching_regret")

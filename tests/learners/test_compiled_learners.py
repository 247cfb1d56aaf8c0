"""The learners under the compiler: the shared checks, and numpy's game on the same seed."""

import numpy as np
import pytest

import omdp_lib as om

pytest.importorskip("jax")

RNG = np.random.default_rng(0)
COINS = om.instances.coins(200, 3)
LAYERS = om.instances.random_layered([1, 3, 2]), RNG.random((200, 6, 2))
MIXING = om.MDP(RNG.dirichlet(np.full(4, 5), (4, 2))), om.instances.drifting(200, (4, 2))

FULL = om.Hedge(), om.AdaHedge(), om.FixedShare(), om.FollowTheLeader(), om.OGD(), om.FPL()
LAZY = om.ShrinkingDartboard(scale=5, falling=True), om.RandomWalkFPL()
BANDIT = om.Exp3(), om.Exp3IX(), om.TsallisINF(), om.UCB()
CASES = [
    *((learner, om.Experts(COINS)) for learner in FULL + LAZY),
    *((learner, om.Experts(COINS, "bandit")) for learner in BANDIT),
    (om.BatchedExp3(batch=7), om.Experts(COINS, "bandit", switching_cost=1)),
    (om.PerState(om.AdaHedge()), om.Episodic(*LAYERS)),
    (om.OREPS(), om.Episodic(*LAYERS)),
    (om.OREPS(), om.Episodic(*LAYERS, "bandit")),
    (om.BanditOSSP(), om.Episodic(*LAYERS, "bandit")),
    (om.DilatedPO(eta=0.05, width=0.2), om.Episodic(*LAYERS, "bandit", "unknown")),
    (om.FPOP(width=0.3), om.Episodic(*LAYERS, transitions="unknown")),
    (om.CoupledAdaHedge(), om.Experts(COINS, switching_cost=0.1)),
    (om.TsallisSwitch(), om.Experts(COINS, "bandit", switching_cost=1)),
    (om.SoftVI(), om.Continuing(*MIXING)),
    (om.TsallisVI(), om.FiniteHorizon(MIXING[0], 3, MIXING[1], "bandit", initial=[0.25] * 4)),
    (om.MDPE(), om.Continuing(*MIXING)),
    (om.MDPExp3(scale=5), om.Continuing(*MIXING, "bandit")),
]
CHECKED = *BANDIT, om.AdaHedge(), om.FixedShare(), om.PerState(om.Hedge()), om.BanditOSSP()


@pytest.mark.parametrize(
    "learner", [*CHECKED, om.OREPS(), om.MDPE(), om.MDPExp3()], ids=lambda one: one.name
)
def test_it_passes_check_learner_when_compiled(learner):
    assert om.check_learner(learner, backend="jax").settings


def test_the_checker_reports_what_cannot_be_compiled():
    class Impatient(om.Hedge):
        def law(self, G):
            return om.leaders(G) if G.max() > 3 else super().law(G)

    with pytest.raises(om.LearnerError, match=r"G\.max\(\) > 3"):
        om.check_learner(Impatient, backend="jax")


@pytest.mark.parametrize(("learner", "problem"), CASES, ids=[case[0].name for case in CASES])
def test_both_back_ends_play_the_same_game(learner, problem):
    plain, compiled = (
        om.run(learner, problem, 3, record=["action", "policy"], backend=backend)
        for backend in ("numpy", "jax")
    )
    np.testing.assert_array_equal(compiled.history["action"], plain.history["action"])
    np.testing.assert_allclose(compiled.history["policy"], plain.history["policy"], atol=1e-9)
    np.testing.assert_allclose(compiled.regret, plain.regret, atol=1e-7)
    assert compiled.bound == plain.bound


@pytest.mark.parametrize(
    ("draw", "complaint"),
    [
        (lambda rng, G: rng.normal(G), "same in every round"),
        (
            lambda rng, G: om.until(
                lambda s: (s[0] > 1e9).all(), lambda s: (s[0] + rng.random(),), (G,), 2
            )[0],
            "before om.until",
        ),
    ],
)
def test_draws_that_cannot_be_made_ahead_are_refused(draw, complaint):
    class Noisy(om.FPL):
        def law(self, G):
            return om.leaders(draw(self.rng, G))

    with pytest.raises(om.CompileError, match=complaint):
        om.run(Noisy(), om.Experts(COINS), backend="jax")

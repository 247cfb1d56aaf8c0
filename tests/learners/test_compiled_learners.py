"""Learners that batch rounds, keep confidence sets or draw noise play alike on both back ends."""

import numpy as np
import pytest

import omdp_lib as om

pytest.importorskip("jax")

COINS = om.instances.coins(200, 3)
LAYERS = om.instances.random_layered([1, 3, 2]), np.random.default_rng(0).random((200, 6, 2))
CASES = [
    (om.BatchedExp3(batch=7), om.Experts(COINS, "bandit", switching_cost=1)),
    (om.DilatedPO(eta=0.05, width=0.2), om.Episodic(*LAYERS, "bandit", "unknown")),
    (om.FPOP(width=0.3), om.Episodic(*LAYERS, transitions="unknown")),
    (om.ShrinkingDartboard(scale=5, falling=True), om.Experts(COINS)),
    (om.RandomWalkFPL(), om.Experts(COINS)),
    (om.FPL(), om.Experts(COINS)),
]


@pytest.mark.parametrize(("learner", "problem"), CASES, ids=[case[0].name for case in CASES])
def test_both_back_ends_play_the_same_game(learner, problem):
    plain, compiled = (
        om.run(learner, problem, 3, record=["action", "policy"], backend=backend)
        for backend in ("numpy", "jax")
    )
    np.testing.assert_array_equal(compiled.history["action"], plain.history["action"])
    np.testing.assert_allclose(compiled.history["policy"], plain.history["policy"], atol=1e-9)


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

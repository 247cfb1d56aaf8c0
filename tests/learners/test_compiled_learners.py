"""Learners that batch their rounds or keep confidence sets play alike on both back ends."""

import numpy as np
import pytest

import omdp_lib as om

pytest.importorskip("jax")

COINS = om.instances.coins(200, 3)
LAYERS = om.instances.random_layered([1, 3, 2]), np.random.default_rng(0).random((200, 6, 2))
CASES = [
    (om.BatchedExp3(batch=7), om.Experts(COINS, "bandit", switching_cost=1)),
    (om.DilatedPO(eta=0.05, width=0.2), om.Episodic(*LAYERS, "bandit", "unknown")),
]


@pytest.mark.parametrize(("learner", "problem"), CASES, ids=[case[0].name for case in CASES])
def test_both_back_ends_play_the_same_game(learner, problem):
    plain, compiled = (
        om.run(learner, problem, 3, record=["action", "policy"], backend=backend)
        for backend in ("numpy", "jax")
    )
    np.testing.assert_array_equal(compiled.history["action"], plain.history["action"])
    np.testing.assert_allclose(compiled.history["policy"], plain.history["policy"], atol=1e-9)

"""PerState against a plain recursion, by blocks and round by round, and the limits of its bound."""

import numpy as np
import pytest

import omdp_lib as om

MDP = om.instances.random_layered([1, 3, 2], 2, seed=1)
REWARDS = np.random.default_rng(0).random((12, 6, 2))
REACTING = om.Adaptive(lambda past: REWARDS[0], 12, (6, 2))


class HedgeByRounds(om.Hedge):
    act_block = None


@pytest.mark.parametrize("feed", ["values", "rewards"])
@pytest.mark.parametrize("hedge", [om.Hedge, HedgeByRounds])
def test_each_state_is_fed_the_values_of_the_policy_that_was_played(hedge, feed):
    learner = om.PerState(hedge(eta=2.0), feed=feed)
    result = om.run(learner, om.Episodic(MDP, REWARDS), runs=2, record=["policy"])
    to_come, totals = np.array([3, 2, 2, 2, 1, 1])[:, None], np.zeros((6, 2))
    for r, played in zip(REWARDS, result.history["policy"][..., 1], strict=True):
        assert played == pytest.approx(om.softmax(2 * totals, axis=1))
        totals += MDP.evaluate(played, r).q / to_come if feed == "values" else r


def test_no_bound_outside_the_theorem():
    def bound(learner, adversary):
        return om.run(learner, om.Episodic(MDP, adversary)).bound

    assert bound(om.PerState(om.Hedge(), feed="rewards"), REWARDS) is None
    assert bound(om.PerState(om.FPL()), REACTING) is None
    assert bound(om.PerState(om.FPL()), REWARDS) is not None
    assert bound(om.PerState(om.Hedge()), REACTING) is not None


def test_a_bound_for_all_rounds_is_multiplied_like_the_last():
    alone = om.run(om.AdaHedge(), om.Experts(REWARDS[:, 0]))
    copied = om.run(om.PerState(om.AdaHedge()), om.Episodic(MDP, REWARDS))
    assert copied.bound_curve == pytest.approx(6 * alone.bound_curve)

"""Regret against the adversary's means."""

import itertools

import numpy as np
import pytest

import omdp_lib as om


@pytest.mark.parametrize("feedback", ["full", "bandit"])
@pytest.mark.parametrize("seed", range(3))
def test_the_worse_arm_costs_its_gap_whatever_is_drawn(seed, feedback):
    problem = om.Experts(om.instances.iid(100, [0.5, 0.4]), feedback)
    result = om.run(om.Fixed([0, 1]), problem, 5, seed)
    np.testing.assert_allclose(result.pseudo_regret, np.tile(0.1 * result.t[:, None], 5))
    assert np.ptp(result.final_regret) > 0


def test_it_is_the_gaps_weighted_by_the_probabilities_played():
    means = np.array([0.2, 0.7, 0.5])
    problem = om.Experts(om.instances.iid(250, means), "bandit")
    result = om.run(om.Exp3(), problem, 3, record="policy")
    wanted = np.einsum("tar,a->tr", result.history["policy"], 0.7 - means).cumsum(0)
    np.testing.assert_allclose(result.pseudo_regret, wanted)


def test_in_episodes_it_is_the_regret_on_the_means_themselves():
    mdp, means = om.instances.random_layered([1, 2, 2]), np.random.default_rng(0).random((5, 2))
    noisy = om.run(om.Uniform(), om.Episodic(mdp, om.instances.iid(50, means)), 3)
    values = []
    for actions in itertools.product(range(2), repeat=5):
        values.append((mdp.occupancy(np.eye(2)[list(actions)]) * means).sum())
    uniform = (mdp.occupancy(np.full((5, 2), 0.5)) * means).sum()
    np.testing.assert_allclose(noisy.pseudo_regret[-1], 50 * (max(values) - uniform))


def test_an_inexact_comparator_brackets_it_too():
    rng = np.random.default_rng(0)
    mdp, means = om.MDP(rng.dirichlet(np.ones(20), (20, 2))), rng.random((20, 2))
    noisy = om.run(om.Uniform(), om.Continuing(mdp, om.instances.iid(60, means)), 2)
    exact = om.run(om.Uniform(), om.Continuing(mdp, np.tile(means, (60, 1, 1))), 2)
    assert exact.bracket is not None
    np.testing.assert_allclose(noisy.pseudo_bracket, exact.bracket, atol=1e-9)


def test_it_is_saved_and_is_absent_without_means(tmp_path):
    result = om.run(om.UCB(), om.Experts(om.instances.iid(50, [0.5, 0.4]), "bandit"), 2)
    result.save(tmp_path / "ucb.npz")
    loaded = om.Results.load(tmp_path / "ucb.npz")["UCB"]
    np.testing.assert_array_equal(loaded.pseudo_regret, result.pseudo_regret)

    plain = om.run(om.Hedge(), om.Experts([[1, 0]] * 5))
    assert plain.pseudo_regret is None
    with pytest.raises(ValueError, match="declares its means"):
        plain.chart("pseudo_regret")

"""The steps of the proof for UCBVI."""

from math import e, exp, log

import numpy as np
import pytest
from scipy.stats import binom

import omdp_lib as om


@pytest.mark.parametrize("L", [1, 2, 7])
def test_a_frequency_seldom_passes_its_limit(L):
    p, N, iota = np.geomspace(1e-3, 1, 40)[:, None], np.arange(1, 3000, 7), 2.0
    chance = binom.sf(np.floor(N * p * (1 + 1 / L) + L * iota), N, p)
    assert exp(-iota) / 100 < chance.max() <= exp(-iota)


@pytest.mark.parametrize("seed", range(3))
def test_optimism_and_the_recursion_on_a_real_run(seed):
    (L, W, X, A), T = (3, 2, 5, 2), 3000
    mdp, means = om.instances.random_layered([1, 2, 2], A, seed), np.full((X, A), 0.1)
    means += np.random.default_rng(seed).random((X, A)) / 2
    problem = om.Episodic(mdp, om.instances.iid(T, means), "bandit", "unknown")
    result = om.run(om.UCBVI(bonus="hoeffding"), problem, seed=seed)
    learner, iota = result.learner, log((W + 2) * X * A * T**2)
    assert learner.model.iota == pytest.approx(iota)
    values = [None]
    for k in reversed(range(L)):
        values.insert(0, learner.backup(k, values[0])[1])
    v, policy = np.concatenate(values[:-1])[:, 0], learner.act()[..., 0]
    assert (v >= mdp.solve(means).v).all() and v[0] < L

    N, d = learner.model.visits[..., 0], v - mdp.evaluate(policy, means).v
    root = L * np.sqrt(2 * iota / N)
    assert d[0] <= e * (mdp.occupancy(policy) * root).sum()  # even without the second term
    assert result.final_regret[0] < result.bound


def test_the_sum_over_the_visits_of_a_pair():
    N = np.arange(1, 10_000)
    assert (np.cumsum(N**-0.5) <= 2 * np.sqrt(N + 1)).all()
    assert (np.cumsum(1 / N) <= 1 + np.log(N + 1)).all()

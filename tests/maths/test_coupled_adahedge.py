"""The steps of the proof for coupled AdaHedge."""

from math import log

import numpy as np
import pytest
from scipy.special import logsumexp

import omdp_lib as om
from omdp_lib.learners.switching.coupled_adahedge import maximal_coupling

T = 400
SEQUENCES = {
    "alternating": om.instances.alternating(T),
    "noise": np.random.default_rng(0).random((T, 6)).round(),
    "switching": om.instances.switching(T, 3, 5, 0.9).sample(),
}


def distance(p, q):
    return np.abs(p - q).sum(0) / 2


def test_the_coupling_keeps_the_distribution_and_moves_least():
    p, q = np.array([[0.5], [0.3], [0.2], [0]]), np.array([[0.1], [0.4], [0.15], [0.35]])
    u, w = (np.indices((300, 90)).reshape(2, -1) + 0.5) / [[300], [90]]
    moves = [maximal_coupling(np.full(len(u), a), p, q, u, w) for a in range(3)]
    joint = p[:3] * [np.bincount(after, minlength=4) / len(u) for after in moves]
    assert np.allclose(joint.sum(0), q[:, 0]) and np.isclose(1 - joint.trace(), distance(p, q))


@pytest.mark.parametrize("c", [0.01, 1, 30])
@pytest.mark.parametrize("name", SEQUENCES)
def test_every_inequality(name, c):
    rewards = SEQUENCES[name]
    A = rewards.shape[1]
    G, M, earned, movement, sums = np.zeros(A), c, 0, 0, []
    for r in rewards:
        eta = log(A) / M
        p, tilde = om.softmax(eta * G), om.softmax(eta * (G + r))
        gap = (logsumexp(eta * (G + r)) - logsumexp(eta * G)) / eta - p @ r
        before, G, M, earned = M, G + r, M + gap + c * distance(p, tilde), earned + p @ r
        after = om.softmax(log(A) / M * G)
        assert distance(p, tilde) <= eta / 4 and M - before <= 1 + c
        assert distance(tilde, after) <= log(A) * log(M / before) + 1e-12
        movement += distance(p, after)
        sums.append(M)
    regret = G.max() - earned + c * movement
    assert regret <= 2 * M + c * log(A) * log(M / c)
    assert np.sqrt((1 / 4 + c / 2) * T * log(A)) + 1 + c >= M

    problem = om.Experts(rewards, switching_cost=c)
    result = om.run(om.CoupledAdaHedge(), problem, 400, record=["snapshot"])
    assert np.allclose(result.history["snapshot"]["gaps"][:, 0], sums)
    assert result.learner.movement[0] == pytest.approx(movement)
    error = 5 * result.final_regret.std() / 20 + c * distance(p, after)
    assert abs(result.final_regret.mean() - regret) <= error and regret <= result.bound


def test_the_guarantee_over_policies():
    problem = om.instances.two_shores(T)
    result = om.run(om.PolicyAdaHedge(), problem, 200)
    sums = result.learner.snapshot()
    limit = (2 * sums["gaps"] + sums["movement"] / (1 - problem.kappa)).mean()
    assert 0 < result.final_regret.mean() <= limit < T / 4

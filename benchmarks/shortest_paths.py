"""Time O-REPS against a cvxpy projection, and BanditOSSP against a numpy loop, for an episode."""

import math
from collections.abc import Callable
from functools import partial

import cvxpy as cp
import numpy as np

import omdp_lib as om
from benchmarks.timing import seconds, table
from omdp_lib.core.types import Array

SHAPES = [([1] + [6] * 4, 4), ([1] + [11] * 9, 4), ([1] + [3] * 33, 2), ([1, 4, 20, 40, 15], 3)]
"""The states in each layer, and the actions. The first two are the headline."""

PEER_EPISODES, BANDIT_EPISODES, FULL_EPISODES = 10, 200, 2000


def cvxpy_oreps(mdp: om.LayeredMDP, eta: float, rewards: Array) -> Callable[[], Array]:
    """Return a function that makes O-REPS's updates, with a problem that is compiled only once."""
    B = mdp.flow_matrix
    omega, log_weights = cp.Variable(len(B)), cp.Parameter(len(B))
    distance = -cp.sum(cp.entr(omega)) - omega @ log_weights
    problem = cp.Problem(cp.Minimize(distance), [omega @ B == -np.eye(mdp.n_states)[0]])

    def play() -> Array:
        for total in rewards.cumsum(0):
            log_weights.value = eta * total.ravel()
            problem.solve(solver=cp.CLARABEL)
        return np.reshape(np.asarray(omega.value), rewards.shape[1:])

    return play


def looped_ossp(mdp: om.LayeredMDP, rewards: Array) -> float:
    """One run of BanditOSSP as one would first write it. It neither scores regret nor checks."""
    (T, X, A), L = rewards.shape, len(mdp.layers)
    gamma = min(1, math.sqrt(A * math.log(A) / ((math.e - 1) * mdp.alpha * T)))
    rng, scores, earned = np.random.default_rng(0), np.zeros((X, A)), 0.0
    for r in rewards:
        weights = np.exp(scores - scores.max(1, keepdims=True))
        policy = (1 - gamma) * weights / weights.sum(1, keepdims=True) + gamma / A
        mu, i, walk = np.ones(1), 0, []
        for P, layer in zip(mdp.P, mdp.layers, strict=True):
            x = layer.start + i
            a = rng.choice(A, p=policy[x])
            walk.append((x, a, mu[i] * policy[x, a]))
            mu = np.einsum("x,xa,xay->y", mu, policy[layer], P)
            i = rng.choice(len(mu), p=P[i, a])
        ahead = 0.0
        for k in reversed(range(L)):
            x, a, chance = walk[k]
            ahead += r[x, a]
            scores[x, a] += gamma * mdp.alpha / (A * (L - k)) * ahead / chance
        earned += ahead
    return earned


def main() -> None:
    oreps, ossp = [], []
    for sizes, A in SHAPES:
        mdp = om.instances.random_layered(sizes, A)
        rewards = np.random.default_rng(0).random((FULL_EPISODES, mdp.n_states, A))
        full = om.Episodic(mdp, rewards)
        bandit = om.Episodic(mdp, rewards[:BANDIT_EPISODES], "bandit")
        size = [mdp.n_states, len(sizes), A]

        eta, first = 0.1, rewards[:PEER_EPISODES]
        peer = cvxpy_oreps(mdp, eta, first)
        ours = om.run(om.OREPS(eta=eta), om.Episodic(mdp, first)).learner.snapshot()["omega"]
        np.testing.assert_allclose(peer(), ours[..., 0], atol=1e-4)
        theirs = seconds(peer) / PEER_EPISODES
        games = [(full, 1, 3), (bandit, 1, 2), (bandit, 16, 1)]
        ratios = [
            theirs * game.T * runs / seconds(partial(om.run, om.OREPS(), game, runs), repeats)
            for game, runs, repeats in games
        ]
        oreps.append([*size, *ratios])

        theirs = seconds(partial(looped_ossp, mdp, rewards[:BANDIT_EPISODES]))
        play = partial(om.run, om.BanditOSSP(), bandit)
        ossp.append([*size, *(theirs * n / seconds(partial(play, n)) for n in (1, 32, 256))])
    header = ["X", "L", "A", "full information", "bandit, 1 run", "bandit, 16 runs"]
    table("O-REPS: cvxpy's time for a projection over ours for an episode", header, oreps)
    header = ["X", "L", "A", "1 run", "32 runs", "256 runs"]
    table("BanditOSSP: a numpy loop's time for an episode over ours", header, ossp)


if __name__ == "__main__":
    main()

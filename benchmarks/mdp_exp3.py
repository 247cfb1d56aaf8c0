"""Time MDP-Exp3 against a numpy loop that multiplies out the last N chains in every step."""

from functools import partial

import numpy as np

import omdp_lib as om
from benchmarks.timing import seconds, table
from omdp_lib.core.types import Array

SHAPES = [(2, 2, 20), (10, 4, 20), (10, 4, 100), (50, 4, 20), (200, 2, 20)]
"""States, actions and delay."""

T, ETA, GAMMA = 400, 1e-3, 0.1


def looped(P: Array, rewards: Array, N: int) -> float:
    """One run as one would first write it. It neither scores regret nor checks."""
    X, A, _ = P.shape
    rng, Q, x, earned = np.random.default_rng(0), np.zeros((X, A)), 0, 0.0
    rows: list[Array] = []
    chains: list[Array] = []
    waiting: list[Array] = []
    for t, r in enumerate(rewards):
        w = np.exp(ETA * (Q - Q.max(1, keepdims=True)))
        policy = (1 - GAMMA) * w / w.sum(1, keepdims=True) + GAMMA / A
        a, chain = rng.choice(A, p=policy[x]), np.einsum("xa,xay->xy", policy, P)
        if t >= N:
            nu = rows[-N]
            for earlier in chains[t - N + 1 :]:
                nu = nu @ earlier
            r_hat = np.zeros((X, A))
            r_hat[x, a] = r[x, a] / (nu[x] * policy[x, a])
            h = np.linalg.solve(np.eye(X) - chain + 1 / X, (policy * r_hat).sum(1))
            waiting.append(r_hat + P @ h)
        if len(waiting) == N:
            Q += waiting.pop(0)
        rows.append(P[x, a])
        chains.append(chain)
        earned, x = earned + r[x, a], rng.choice(X, p=P[x, a])
    return earned


def main() -> None:
    ratios = []
    for X, A, N in SHAPES:
        rng = np.random.default_rng(0)
        P, rewards = rng.dirichlet(np.ones(X), (X, A)), rng.random((T, X, A))
        problem = om.Continuing(om.MDP(P), rewards, "bandit", policies=[np.zeros(X)])
        play = partial(om.run, om.MDPExp3(eta=ETA, gamma=GAMMA, delay=N), problem)
        theirs = seconds(partial(looped, P, rewards, N))
        ratios.append([X, A, N, *(theirs * n / seconds(partial(play, n), 2) for n in (1, 32))])
    header = ["X", "A", "N", "1 run", "32 runs"]
    table("MDP-Exp3: a numpy loop's time for a step over ours", header, ratios)


if __name__ == "__main__":
    main()

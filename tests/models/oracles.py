"""Random models, and answers in exact rational arithmetic that share no code with the planners."""

import itertools
from fractions import Fraction

import numpy as np
from scipy import sparse

from omdp_lib.models.mdp import MDP

ALMOST_ONE = 1 - Fraction(1, 10**100)


def both(P, start=0):
    """The same MDP, dense and sparse."""
    P = np.asarray(P)
    return MDP(P, start), MDP(sparse.csr_array(P.reshape(-1, len(P))), start)


def awkward(seed, most_states=4):
    """A small MDP in quarters, rich in zeros, ties, cycles and closed sets, and its rewards."""
    rng = np.random.default_rng(seed)
    X, A = rng.integers(1, most_states + 1), rng.integers(1, 4)
    laws = rng.dirichlet(np.full(X, rng.choice([0.02, 0.2, 2])), (X, A))
    P = rng.multinomial(4, laws) / 4
    P[rng.random(X) < 0.1] = np.eye(X)[0]
    for x in np.flatnonzero(rng.random(X) < 0.2):
        P[x] = np.eye(X)[x]
    return P, rng.integers(-2, 3, (X, A)) / 2


def random_sparse(seed, X, A, successors):
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.ones(successors), X * A).ravel()
    rows = np.repeat(np.arange(X * A), successors)
    return sparse.csr_array((p, (rows, rng.integers(0, X, len(p)))), (X * A, X))


def corridor(X, moves):
    """A sparse birth-death model; moves[a] holds the chances to go back, stay and go forward."""
    x, A = np.arange(X), len(moves)
    parts = [
        (np.broadcast_to(p, X), x * A + a, np.clip(x + step, 0, X - 1))
        for a in range(A)
        for step, p in zip((-1, 0, 1), moves[a], strict=True)
    ]
    p, rows, y = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((p, (rows, y)), (X * A, X))


def river_swim(X):
    P = corridor(X, [(1.0, 0, 0), (0.05, 0.6, 0.35)]).toarray().reshape(X, 2, X)
    P[0, 1, :2], P[-1, 1, -2:] = (0.4, 0.6), (0.4, 0.6)
    r = np.zeros((X, 2))
    r[0, 0], r[-1, 1] = 0.005, 1
    return P, r


def all_policies(P):
    return [np.array(pi) for pi in itertools.product(range(P.shape[1]), repeat=len(P))]


def exact(array):
    return np.vectorize(Fraction, otypes=[object])(array)


def exact_rows(P):
    """P[x, a, y] in fractions. The probability of staying makes each row sum to exactly 1."""
    P, x = exact(P), np.arange(len(P))
    P[x, :, x] += 1 - P.sum(2)
    return P


def badly_scaled(seed):
    """An awkward MDP in two parts with rare moves between, or with huge penalties, or both."""
    P, r = awkward(seed)
    rng, x = np.random.default_rng([seed, 1]), np.arange(len(P))
    if seed % 3 != 0:
        side = rng.integers(0, 2, len(P))
        P = P * np.where(side[:, None] == side, 1, 10.0 ** -rng.integers(3, 14))[:, None]
        P[x, :, x] += 1 - P.sum(2)
    if seed % 3 != 1:
        barred = rng.random((len(P), rng.choice([1, r.shape[1]]))) < 0.3
        r = np.where(barred, -(10.0 ** rng.integers(6, 16)), r)
    return P, r


def exact_value(P, r, discount):
    """Solve v = r + discount P v for a chain, by Gauss-Jordan elimination in fractions."""
    system = np.column_stack([exact(np.eye(len(P))) - Fraction(discount) * exact(P), exact(r)])
    for k in range(len(P)):
        row = system[k] / system[k, k]
        system -= np.outer(system[:, k], row)
        system[k] = row
    return system[:, -1]


def exact_gain_and_bias(P, r):
    """The first two terms of v = gain / (1 - b) + bias + O(1 - b), for any chain."""
    e = 1 - ALMOST_ONE
    near, nearer = exact_value(P, r, 1 - 2 * e), exact_value(P, r, 1 - e)
    return (2 * e * (nearer - near)).astype(float), (2 * near - nearer).astype(float)


def restricted(P, r, actions):
    x = np.arange(len(P))
    return P[x, actions], r[x, actions]

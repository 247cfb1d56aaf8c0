"""The field's online rules. Each maps ``relatives[t, asset]`` to ``weights[t, asset]``.

A row of weights depends on the earlier rows of relatives alone.
"""

import math

import numpy as np

from omdp_lib.applications.portfolios.account import drift
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax

BLOCK_FLOATS = 2**17
"""The universal portfolio follows its funds in blocks of about this many numbers."""


def buy_and_hold(relatives: Array, w: Array) -> Array:
    """Start at `w` and never trade."""
    return drift(w[:, None], np.vstack([np.ones_like(w), relatives[:-1]]).cumprod(0).T)[1].T


def rebalanced(relatives: Array, w: Array, every: int, band: float) -> Array:
    """Return to `w` after each `every` periods, if some weight is off by more than `band`."""
    weights = np.tile(w, (len(relatives), 1))
    if every > 1 or band > 0:
        for t, z in enumerate(relatives[:-1], 1):
            held = drift(weights[t - 1], z)[1]
            if t % every or np.abs(held - w).max() <= band:
                weights[t] = held
    return weights


def exponentiated_gradient(relatives: Array, eta: float) -> Array:
    """Run exponential weights on the gradients ``z / <w, z>`` of log growth."""
    weights, G = np.empty(relatives.shape), np.zeros(relatives.shape[1])
    for t, z in enumerate(relatives):
        weights[t] = w = softmax(eta * G)
        G = G + z / (w @ z)
    return weights


def uniform_prior(T: int, d: int, samples: int, seed: int) -> tuple[Array, Array]:
    """Return ``funds[k, asset]`` and ``shares[k]`` that stand for the uniform prior on mixes.

    Two assets get Gauss-Legendre nodes, enough to resolve the narrowest peak that T periods can
    give wealth. More get `samples` random points.
    """
    if d == 2:
        nodes, shares = np.polynomial.legendre.leggauss(n_nodes(T))
        return np.column_stack([1 + nodes, 1 - nodes]) / 2, shares / 2
    return np.random.default_rng(seed).dirichlet(np.ones(d), samples), np.full(samples, 1 / samples)


def n_nodes(T: int) -> int:
    """Return the number of funds that the integral over two assets takes."""
    return 3 * math.isqrt(T) + 8


def universal(relatives: Array, funds: Array, shares: Array) -> Array:
    """Hold the mean of the constant rebalanced `funds`, weighted by their wealth before fees."""
    weights, logs = np.empty(relatives.shape), np.log(shares)
    rows = max(BLOCK_FLOATS // len(funds), 1)
    for t in range(0, len(relatives), rows):
        totals = np.vstack([logs, np.log(relatives[t : t + rows] @ funds.T)]).cumsum(0)
        weights[t : t + rows], logs = softmax(totals[:-1], axis=1) @ funds, totals[-1]
    return weights

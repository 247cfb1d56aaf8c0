"""The best constant rebalanced portfolio, with numpy alone."""

import numpy as np

from omdp_lib.applications.portfolios.account import after_fees, drift
from omdp_lib.core.types import Array

BARRIERS = 10.0 ** -np.arange(1, 10, 2)
"""Weights of the barrier. The last, times the number of assets, bounds the loss in log wealth."""


def log_optimal(z: Array, charge: Array) -> Array:
    """Maximise the concave ``sum(log(z @ w)) - charge @ w`` on the simplex.

    Newton's method follows a logarithmic barrier. Its steps are relative changes of the weights.
    """
    d = z.shape[1]

    def value(w: Array, mu: float) -> float:
        return float(np.log(z @ w).sum() - charge @ w + mu * np.log(w).sum())

    w = np.full(d, 1 / d)
    for mu in BARRIERS:
        while True:
            excess = w * (z / (z @ w)[:, None] - 1)
            gradient = excess.sum(0) - w * (charge - charge @ w) + mu
            curvature = excess.T @ excess + np.outer(w, w) + mu * np.eye(d)
            free, normal = np.linalg.solve(curvature, np.column_stack([gradient, w])).T
            step = free - normal * (w @ free) / (w @ normal)
            if gradient @ step < mu / 100:
                break
            step /= max(1, -step.min() / 0.99)
            before = value(w, mu)
            trials = (w * (1 + step / 2**k) for k in range(30))
            better = next((u for u in trials if value(u / u.sum(), mu) > before), None)
            if better is None:  # what is left to gain is below rounding
                break
            w = better / better.sum()
    return w


def best_rebalanced(relatives: Array, fee: float | Array) -> Array:
    """Return the fixed mix with the most wealth at the end: with a fee, the best that we find.

    Given which assets are sold in each period, log wealth is a concave function less another.
    The search starts at the optimum without fees and repeatedly replaces the second function by
    its tangent. Single assets, which pay no fees, are tried too.
    """
    d, z = relatives.shape[1], relatives.T

    def net(w: Array) -> tuple[float, Array]:
        """Return log wealth, and the cost ``[t, asset]`` of a dollar more of each asset."""
        growth, held = drift(w[:, None], z)
        N = after_fees(held, w[:, None], fee)
        N[-1] = 1
        price = 1 + fee * np.sign(N * growth - z).T
        price[-1] = 1
        return float(np.log(growth * N).sum()), price

    w = log_optimal(relatives, np.zeros(d))
    best, price = net(w)
    while np.any(fee):
        trial = log_optimal(relatives * price, (price / (price @ w)[:, None]).sum(0))
        value, price = net(trial)
        if value < best + 1e-7:
            break
        w, best = trial, value
    alone = np.log(relatives).sum(0)
    return np.eye(d)[alone.argmax()] if alone.max() > best else w

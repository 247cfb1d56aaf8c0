"""Evaluation by summing ``r + b P r + b^2 P^2 r + ...``, for chains that mix fast.

Once the chain has forgotten where it began, the terms are the same in every state, and the rest
of the series is known. That takes a few dozen products, however close the discount b is to 1.
Every later term lies between the least and the greatest entry of the last, which bounds the error
of a gain or a discounted value. A bias or a stationary distribution also needs `mixes_fast`.
"""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.kernel import Kernel

BATCH = 8
"""Terms between two looks at the progress."""

WIDEST_RANGE = 1e5
"""All states share the rounding error of the largest, so none may be smaller by more than this."""


def relative_values(chain: Kernel, r: Array, discount: float) -> tuple[float, Array] | None:
    """Solve ``rho + h = r + discount * P h`` to rounding, or return None if a series cannot.

    With a discount of 1, the number rho is the gain and ``h[x]`` is the bias.
    """
    P, budget = chain.matrix, chain.solve_cost
    if budget <= 3 * BATCH:
        return None
    h, term, size = np.zeros(len(r)), r.copy(), np.abs(r).max()
    goal = 2e-16 * size
    rho, previous, offset = 0.0, np.inf, 0.0
    for done in range(0, budget, BATCH):
        level = term[0]  # The part that all states share belongs to rho.
        term -= level
        rho, offset, span = rho + level, offset + done * level, term.max() - term.min()
        if span <= goal:
            even = size <= WIDEST_RANGE * np.abs(rho + (1 - discount) * h).min()
            # A value that is small because rewards of both signs cancel has no digits to lose.
            if even or (r.min() < 0 < r.max() and relative_values(chain, abs(r), discount)):
                # The first `done` terms each held `level` too much, for every level found later.
                return rho, h - offset if discount == 1 else h
            break
        if done >= 2 * BATCH and span * min(span / previous, 1) ** ((budget - done) / BATCH) > goal:
            break  # At this rate the budget would not be enough.
        previous = span
        for _ in range(BATCH):
            h += term
            term = P @ term
            if discount != 1:
                term *= discount
    return None


def mixes_fast(chain: Kernel) -> bool:
    """Tell whether the chain forgets where it began within the few hundred steps of a series.

    The test is that the terms of a random reward level out. If two starts still led to different
    distributions, their means of that reward would have to agree to 16 digits by chance.
    """
    return relative_values(chain, np.random.default_rng(0).random(chain.n_states), 1.0) is not None


def power_iteration(chain: Kernel, nu: Array) -> Array | None:
    """Return the limit of ``nu P^t`` if the chain `mixes_fast`, and otherwise None."""
    backwards = chain.matrix.T
    for _ in range(0, chain.solve_cost if mixes_fast(chain) else 0, BATCH):
        before = nu
        for _ in range(BATCH):
            nu = backwards @ nu
        nu /= nu.sum()
        if (np.abs(nu - before) <= 1e-14 * nu).all():
            return nu
    return None

"""Evaluation by summing ``r + b P r + b^2 P^2 r + ...``, for chains that mix fast.

Once the chain has forgotten where it began, the terms are the same in every state, and the rest
of the series is known. That takes a few dozen products, however close the discount b is to 1.
"""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.kernel import Kernel

BATCH = 8
"""Terms between two looks at the progress."""


def relative_values(
    chain: Kernel, r: Array, discount: float, guess: Array | None = None
) -> tuple[float, Array] | None:
    """Solve ``rho + h = r + discount * P h`` to rounding, or return None if that would be slow.

    With a discount of 1 and no `guess`, the number rho is the gain and ``h[x]`` is the bias.
    """
    P, budget = chain.matrix, chain.solve_cost()
    if budget <= 3 * BATCH:
        return None
    if guess is None:
        h, term = np.zeros(len(r)), r.copy()
    else:
        h, term = guess.copy(), r + discount * (P @ guess) - guess
    goal = 2e-16 * (np.abs(r).max() + np.abs(h).max())
    rho, previous, offset = 0.0, np.inf, 0.0
    for done in range(0, budget, BATCH):
        level = term[0]  # The part that all states share belongs to rho.
        term -= level
        rho, offset, span = rho + level, offset + done * level, term.max() - term.min()
        if span <= goal:
            # The first `done` terms each held `level` too much, for every level found later.
            return rho, h - offset if discount == 1 else h
        if done >= 2 * BATCH and span * min(span / previous, 1) ** ((budget - done) / BATCH) > goal:
            break  # At this rate the budget would not be enough.
        previous = span
        for _ in range(BATCH):
            h += term
            term = P @ term
            if discount != 1:
                term *= discount
    return None


def settled_law(chain: Kernel, nu: Array) -> Array | None:
    """Return the limit of ``nu P^t`` if the chain mixes fast, and otherwise None.

    A law may stand almost still far from its limit. So the series of a random reward is summed
    first: its terms level out only if the chain forgets where it began.
    """
    if relative_values(chain, np.random.default_rng(0).random(len(nu)), 1.0) is None:
        return None
    backwards = chain.matrix.T
    for _ in range(0, chain.solve_cost(), BATCH):
        before = nu
        for _ in range(BATCH):
            nu = backwards @ nu
        nu /= nu.sum()
        if (np.abs(nu - before) <= 1e-14 * nu).all():
            return nu
    return None

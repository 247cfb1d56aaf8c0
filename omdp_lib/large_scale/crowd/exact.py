"""Exact errors of tiny labelling jobs, by listing their states."""

import math

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import IntArray
from omdp_lib.large_scale.crowd.policies import Policy, checked
from omdp_lib.large_scale.crowd.votes import MOST_VOTES, Votes, tables

MOST_WORK = 2e7
"""The largest number of states times the square of the number of items."""


def optimal_error(items: int, budget: int) -> float:
    """Return the least expected number of wrong items, over all policies.

    The job has ``C(budget + 2 * items, budget)`` states. If that number times ``items**2``
    passes 20 million, it is refused.

    Examples
    --------
    >>> round(optimal_error(items=3, budget=6) * 48, 9)
    31.0
    """
    items, budget = validate.count("items", items), validate.count("budget", budget, 0)
    _require_small(items, budget)
    table = tables()
    cells: IntArray = np.zeros((items, 1), dtype=np.intp)
    layers = []
    for _ in range(budget):
        following = _following(cells)
        # Neither the order of the items nor which side leads matters to the optimum.
        following -= np.maximum(table.yes[following] - table.no[following], 0)
        distinct, index = _distinct(np.sort(following, axis=0))
        layers.append((table.chance[cells], index.reshape(2, *cells.shape)))
        cells = distinct
    value = table.doubt[cells].sum(0)
    for chance, (no, yes) in reversed(layers):
        value = (chance * value[yes] + (1 - chance) * value[no]).min(0)
    return float(value[0])


def exact_error(policy: Policy, items: int, budget: int) -> float:
    """Return the expected number of items that `policy` gets wrong, with no sampling.

    It has the size limit of `optimal_error`.

    Examples
    --------
    >>> from omdp_lib.large_scale.crowd import KG
    >>> round(exact_error(KG(), items=3, budget=6), 9)
    0.6875
    """
    items, budget = checked(policy, items, budget)
    _require_small(items, budget)
    cells: IntArray = np.zeros((items, 1), dtype=np.intp)
    law = np.ones(1)
    for t in range(budget):
        chance = tables().chance[cells]
        flow = (law * policy.law(Votes(cells, t)) * np.array([1 - chance, chance])).ravel()
        cells, index = _distinct(_following(cells)[:, flow > 0])
        law = np.bincount(index, flow[flow > 0]).astype(float)
    return float(Votes(cells).doubt.sum(0) @ law)


def _require_small(items: int, budget: int) -> None:
    n = budget + 2 * items
    log_states = math.lgamma(n + 1) - math.lgamma(budget + 1) - math.lgamma(2 * items + 1)
    if (digits := log_states / math.log(10)) > math.log10(MOST_WORK / items**2):
        size = f"{math.comb(n, budget):,}" if digits < 12 else f"about 10^{digits:.0f}"
        raise ValueError(
            f"a job of {items:,} items and {budget:,} labels has {size} states, but with so many "
            f"items at most {MOST_WORK // items**2:,.0f} can be listed: use simulate"
        )
    validate.count("budget", budget, 0, MOST_VOTES)


def _following(cells: IntArray) -> IntArray:
    """Return ``[item, successor]``, the successors ordered by label, item asked, and state."""
    asked = np.eye(len(cells), dtype=bool)[:, None, :, None]
    following = np.where(asked, tables().after[:, cells], cells[:, None, None])
    return following.reshape(len(cells), -1)


def _distinct(cells: IntArray) -> tuple[IntArray, IntArray]:
    """Like ``np.unique(cells, axis=1, return_inverse=True)``, which is many times slower."""
    order = np.lexsort(cells)
    ordered = cells[:, order]
    new = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(0))
    index = np.empty(len(order), dtype=np.intp)
    index[order] = new.cumsum() - 1
    return ordered[:, new], index

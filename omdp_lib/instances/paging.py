"""Paging as an online MDP: the cache is the state, and the requests set the rewards."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Oblivious
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.models.mdp import MDP

MAX_CACHES = 128
"""The most caches to list. The transitions and the comparators each take its cube in numbers."""


def caches(n_pages: int, size: int) -> Array:
    """Return ``holds[x, page]``, 1 or 0, for each way to choose `size` pages. At most 128 ways.

    >>> caches(3, 2)
    array([[1., 1., 0.],
           [1., 0., 1.],
           [0., 1., 1.]])
    """
    n_pages = validate.count("n_pages", n_pages, 1, MAX_CACHES)
    size = validate.count("size", size, 1, n_pages)
    if (count := math.comb(n_pages, size)) > MAX_CACHES:
        raise ValueError(
            f"n_pages is {n_pages} and size is {size}, which make {count:,} caches, "
            f"but there must be at most {MAX_CACHES}"
        )
    return np.eye(n_pages)[np.array(list(combinations(range(n_pages), size)))].sum(1)


def paging(requests: ArrayLike, n_pages: int, size: int, fetch: float = 0.5) -> Continuing:
    """Return the problem of serving ``requests[t]`` from a cache, against the best fixed cache.

    States and actions are the rows of `caches`, and the start is row 0. The state is the cache
    as the last step left it. The action, taken before the request is seen, is the cache to hold
    now. It earns ``1 - fetch`` if it holds the page requested, plus `fetch` times the share of
    its pages that did not have to be fetched. A page that is missed need not enter the cache.

    Examples
    --------
    >>> import omdp_lib as om
    >>> om.run(om.Fixed([[1, 0], [1, 0]]), paging([1, 1, 1, 1], n_pages=2, size=1)).final_regret
    array([1.5])
    """
    holds, fetch = caches(n_pages, size), validate.number("fetch", fetch, 0, 1)
    X, n_pages = holds.shape
    given = validate.finite("requests", requests)
    validate.shaped("requests", given, t=None)
    unknown = ~np.isin(given, np.arange(n_pages))
    validate.refuse("requests", given, unknown, f"it must be a page from 0 to {n_pages - 1}")
    pages, kept = given.astype(np.int64), holds @ holds.T / size
    by_page = (1 - fetch) * holds.T[:, None, :] + fetch * kept

    def block(t: IntArray) -> Array:
        return by_page[pages[t], ..., None]

    mdp = MDP(np.broadcast_to(np.eye(X), (X, X, X)))
    rewards = Oblivious(lambda rng, runs: block, len(pages), (X, X), shared=True)
    return Continuing(mdp, rewards, policies=[np.full(X, a) for a in range(X)])

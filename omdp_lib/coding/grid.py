"""The pool of all scalar quantizers whose points lie on a grid."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from omdp_lib.coding import integers, paths
from omdp_lib.coding.checks import Symbols
from omdp_lib.coding.pool import Pool
from omdp_lib.core.types import Array


def grid_size(levels: int, horizon: int) -> int:
    """Return the least odd multiple of `levels`, from 7, whose fourth power reaches `horizon`.

    An odd multiple puts the uniform quantizer on the grid.

    >>> grid_size(4, 10**5), grid_size(4, 10**6)
    (28, 36)
    """
    return levels * (max(7, -(-integers.root(horizon, 4) // levels)) | 1)


@lru_cache(maxsize=4096)
def _code(code: int, levels: int, K: int) -> tuple[Array, Symbols, Array]:
    """Return a code's points, its symbol for each cell, and what it pays for a tally's entries."""
    path = np.array(integers.unrank(code, levels, K))
    points = (path + 0.5) / K
    table = (path[:-1] + path[1:]).searchsorted(np.arange(2 * K)).astype(np.uint8)
    return points, table, np.concatenate([points[table] ** 2, -2 * points[table], [1]])


class Grid(Pool):
    """All choices of `levels` points from ``(k + 1/2) / K``, numbered by `integers.rank`.

    Every border between two points is a multiple of ``1 / (2 K)``. So a tally need only hold the
    count and the sum of the samples in each of 2 K cells, and the sum of all their squares.
    """

    memory = 0

    def __init__(self, levels: int, K: int) -> None:
        self.levels, self.K, self.size = levels, K, math.comb(K, levels)
        self.home = integers.rank([(2 * m + 1) * K // (2 * levels) for m in range(levels)])
        i, j = np.ogrid[:K, :K]
        self._grid = (np.arange(K) + 0.5) / K
        self._borders = np.arange(1, 2 * K + 1) / (2 * K)
        self._between, self._gaps = i + j, (j - i) / K
        self._wall = np.where(i < j, 0.0, paths.WALL)

    def points(self, code: int) -> Array:
        """Return the points of `code`, in increasing order."""
        return _code(code, self.levels, self.K)[0]

    def load(self, signal: Array) -> None:
        self.signal = signal
        self._cells = np.minimum((signal * (2 * self.K)).astype(np.int16), 2 * self.K - 1)

    def encode(self, code: int, span: slice) -> Symbols:
        return _code(code, self.levels, self.K)[1].take(self._cells[span])

    def decode(self, symbols: Symbols, spans: Sequence[tuple[int, slice]]) -> Array:
        return np.concatenate([self.points(code).take(symbols[span]) for code, span in spans])

    def tally(self, span: slice) -> Array:
        z, cells, n = self.signal[span], self._cells[span].astype(np.intp), 2 * self.K
        return np.concatenate([np.bincount(cells, None, n), np.bincount(cells, z, n), [z @ z]])

    def anywhere(self) -> Array:
        share = np.full(2 * self.K, 1 / (2 * self.K))
        return np.concatenate([share, share * (self._borders - share / 2), [1 / 3]])

    def total(self, code: int, tally: Array) -> float:
        return float(_code(code, self.levels, self.K)[2] @ tally)

    def graph(self, tally: Array, eta: float = 1.0) -> tuple[Array, Array]:
        """Return the costs ``edges[i, j]`` and ``last[j]`` that add up to `eta` times a total."""
        counts, sums = tally[:-1].reshape(2, -1).cumsum(1)
        U = self._borders * counts - sums
        edges = self._gaps * (-2 * eta * U).take(self._between) + self._wall
        last = tally[-1] - 2 * self._grid * sums[-1] + self._grid**2 * counts[-1]
        return edges, eta * last

    def best(self, tally: Array) -> int:
        edges, last = self.graph(tally)
        ahead = paths.push(edges, last, self.levels, lambda costs: costs.min(-1))
        return integers.rank(paths.follow(edges, ahead, np.ndarray.argmin))

    def draw(self, tally: Array, eta: float, rng: np.random.Generator) -> int:
        edges, last = self.graph(tally, eta)
        ahead = paths.push(edges, last, self.levels, paths.softmin)
        # The least cost after Gumbel noise is subtracted falls on i with odds exp(-costs[i]).
        path = paths.follow(edges, ahead, lambda costs: (costs - rng.gumbel(size=self.K)).argmin())
        return integers.rank(path)

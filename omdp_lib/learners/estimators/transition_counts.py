"""Counts of the moves seen, in memory that grows with their number and not with X squared."""

import math
from typing import Any

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.protocol import Observation
from omdp_lib.learners.estimators.stages import Stages


class TransitionCounts:
    """``N(s, a, y)`` for every run, as a sorted list of the moves that have occurred.

    Attributes
    ----------
    N : array [s, a, run]
        The moves from each pair. An episode's last step has no successor, and is not counted.
    """

    def __init__(self, stages: Stages) -> None:
        self.stages, self.N = stages, np.zeros(stages.shape)
        self._keys, self._counts = np.zeros(0, np.int64), np.zeros(0)
        self._pairs = self._successors = np.zeros(0, np.intp)

    def add(self, observation: Observation) -> None:
        """Count the moves of a round."""
        stages, (S, A, runs) = self.stages, self.N.shape
        moves = slice(-1 if stages.episodic else None)
        s, a, run = stages.visited(observation)
        pairs: Any = (s[moves].astype(np.int64) * A + a[moves]) * runs + run
        keys = (pairs * S + stages.row(stages.along(observation.next_state)[moves])).ravel()
        at = self._keys.searchsorted(keys)
        if (at == len(self._keys)).any() or (self._keys[at] != keys).any():
            self._insert(keys)
            at = self._keys.searchsorted(keys)
        np.add.at(self._counts, at, 1.0)
        np.add.at(self.N, (s[moves], a[moves], run), 1.0)

    def _insert(self, keys: IntArray) -> None:
        S, _, runs = self.N.shape
        keys = np.unique(keys)
        new = keys[self._keys.searchsorted(keys) == self._keys.searchsorted(keys, "right")]
        at = self._keys.searchsorted(new)
        self._keys, self._counts = np.insert(self._keys, at, new), np.insert(self._counts, at, 0.0)
        self._pairs = np.insert(self._pairs, at, new // S)
        self._successors = np.insert(self._successors, at, new % S * runs + new // S % runs)

    def total(self, k: int, v: Array) -> Array:
        """Return ``sum_y N(x, a, y) v[y, run]`` for the states of stage k. v is on the next one."""
        rows, (S, A, runs) = self.stages.rows, self.N.shape
        everywhere = np.zeros((S, runs))
        everywhere[rows[(k + 1) % len(rows)]] = v
        low, shape = rows[k][0], (rows[k][-1] + 1 - rows[k][0], A, runs)
        first, size = low * A * runs, math.prod(shape)
        moves = slice(*self._pairs.searchsorted((first, first + size)))
        terms = self._counts[moves] * everywhere.take(self._successors[moves])
        return np.bincount(self._pairs[moves] - first, terms, size).reshape(shape)[rows[k] - low]

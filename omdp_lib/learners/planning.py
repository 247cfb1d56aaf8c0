"""Planning again and again in one MDP, for rewards that change little from call to call."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import shortfall
from omdp_lib.models.mdp import MDP
from omdp_lib.models.planners.poisson import PoissonSolver

STEADY = 1e-13
"""Rewards that have moved by less than this differ by rounding alone, and keep their plan."""


class OptimalValues:
    """A function from ``r[x, a, run]`` to its optimal action values for the average reward.

    An action that gives up gain for good has the value ``-inf``.
    """

    def __init__(self, mdp: MDP) -> None:
        self._mdp, self._solver = mdp, PoissonSolver(mdp)
        self._policy: Array | None = None
        self._r: Array | None = None

    def __call__(self, r: Array) -> Array:
        if not self._solver.mixes:
            return np.stack([self._without_mixing(one) for one in np.moveaxis(r, -1, 0)], axis=-1)
        self._policy, q = self._solver.optimal(r, self._policy)
        return q

    def _without_mixing(self, r: Array) -> Array:
        if self._r is None or np.abs(r - self._r).max() > STEADY:
            best = self._mdp.solve(r)
            loses_gain = shortfall(self._mdp.expect(best.gains), axis=1) > 0
            self._r, self._q = r, np.where(loses_gain, -np.inf, best.q)
        return self._q

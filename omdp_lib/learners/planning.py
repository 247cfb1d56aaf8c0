"""What learners ask of the planners: best actions, optimal values, and ways to join a route."""

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import one_hot, shortfall
from omdp_lib.game.protocol import Task
from omdp_lib.models.action_sets.base import ActionSet
from omdp_lib.models.action_sets.subsets import Subsets
from omdp_lib.models.deterministic import catching_up, routes
from omdp_lib.models.mdp import MDP
from omdp_lib.models.planners.poisson import PoissonSolver

STEADY = 1e-13
"""Rewards that have moved by less than this differ by rounding alone, and keep their plan."""


def action_set(task: Task) -> ActionSet:
    """Return the task's actions. Experts are the subsets with one element."""
    return task.action_set if task.setting == "combinatorial" else Subsets(task.n_actions, 1)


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


class Routes:
    """The routes from `start` of a deterministic MDP with the successors ``moves[x, a]``.

    Attributes
    ----------
    policies : array [x, n]
        The actions of one policy for each route, of which there may be at `most` so many.
    d
        The number of steps in which a learner can join any route.
    ahead : array [n]
        Where each policy, followed from the start, will be d steps from now.
    """

    def __init__(self, moves: IntArray, start: int, most: int) -> None:
        self._moves, self.policies = moves, routes(moves, start, most)
        self._reach = catching_up(moves, start)
        self.d, self.ahead = len(self._reach) - 1, np.full(self.policies.shape[1], start)
        for _ in range(self.d):
            self.advance()

    def advance(self) -> None:
        """Let one step pass."""
        x = self.ahead
        self.ahead = self._moves[x, self.policies[x, np.arange(len(x))]]

    def towards(self, target: IntArray, steps: int, preferred: Array) -> Array:
        """Return a policy that is at ``target[run]`` in so many steps: the preferred, if it can."""
        on_time = self._reach[steps - 1][:, target][self._moves]
        return one_hot((on_time * (1 + preferred)).argmax(1), on_time.shape[1]).swapaxes(0, 1)

"""Lazy FPL: plan for the mean reward so far, but only now and then."""

from math import ceil, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders, shortfall
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.tuning import LARGEST
from omdp_lib.models.planners.poisson import PoissonSolver

STEADY = 1e-13
"""Mean rewards that have moved by less than this differ by rounding alone, and keep their plan."""


class LazyFPL(Learner):
    """Follow the perturbed leader, with the optimal action values for the mean past reward.

    It plans at the start of each phase. In every step it adds fresh noise to those values,
    uniform within ``1 / sqrt(last step of the phase)`` of zero, and takes the best action.
    The original algorithm has regret of order ``T ** (3/4 + epsilon)``, up to logarithms. The
    phase lengths and noise here may differ from the paper's, so there is no `bound`.

    Parameters
    ----------
    growth
        Phase m lasts ``ceil(m ** growth)`` steps. With 0 it plans in every step.
    scale
        Multiplies the noise. ``LazyFPL(growth=0, scale=0)`` is follow the leader.

    References
    ----------
    Yu, Mannor and Shimkin, Markov decision processes with arbitrary reward processes,
    Mathematics of Operations Research 34(3), 2009.

    Examples
    --------
    >>> import omdp_lib as om
    >>> rewards = om.instances.constant(500, [[0.7, 0.8], [0.4, 0.5]])
    >>> result = om.run(om.LazyFPL(), om.Continuing(om.instances.continuing_fork(), rewards))
    >>> result.learner.act()[..., 0]
    array([[1., 0.],
           [1., 0.]])
    """

    batched = True
    settings = ("continuing",)
    ignores_trajectory = True
    color = "green"

    def __init__(self, *, growth: float = 1 / 3 - 0.01, scale: float = 1.0) -> None:
        self.growth = validate.number("growth", growth, 0, 1)
        self.scale = validate.number("scale", scale, 0, LARGEST)
        if growth == scale == 0:
            self.name, self.color = "Follow the leader", "red"

    def start(self, task: Task) -> None:
        self.mdp, self.solver, self.rng = task.mdp, PoissonSolver(task.mdp), task.rng
        self.G = np.zeros((*task.shape, task.runs))
        self.t = self.phase = self.phase_end = 0
        self.leader: Array | None = None
        self.planned: Array | None = None
        self._next_phase()

    def act(self) -> Array:
        return self._perturbed(1)[:, :, 0]

    def update(self, observation: Observation) -> None:
        self._see(observation.rewards[:, :, None])

    def act_block(self, rewards: Array) -> Array:
        policies = []
        while rewards.shape[2]:
            steps = min(self.phase_end - self.t, rewards.shape[2])
            policies.append(self._perturbed(steps))
            self._see(rewards[:, :, :steps])
            rewards = rewards[:, :, steps:]
        return np.concatenate(policies, axis=2)

    def _perturbed(self, steps: int) -> Array:
        """Return the policies ``[x, a, t, run]`` of the next `steps` steps of this phase."""
        Z = self.rng.uniform(-1, 1, (steps, *self.G.shape[1:])).swapaxes(0, 1)
        return leaders(self.q[:, :, None] + Z * (self.scale / sqrt(self.phase_end)), axis=1)

    def _see(self, rewards: Array) -> None:
        self.G, self.t = self.G + rewards.sum(2), self.t + rewards.shape[2]
        if self.t == self.phase_end:
            self._next_phase()

    def _next_phase(self) -> None:
        self.phase += 1
        self.phase_end += ceil(self.phase**self.growth)
        mean = self.G / max(self.t, 1)
        if self.solver.mixes:
            self.leader, self.q = self.solver.optimal(mean, self.leader)
        elif self.planned is None or np.abs(mean - self.planned).max() > STEADY:
            self.planned, self.q = mean, self._plans_without_mixing(mean)

    def _plans_without_mixing(self, mean: Array) -> Array:
        """Plan once for each distinct one of ``mean[x, a, run]``."""
        each = np.moveaxis(mean, -1, 0)
        distinct = {r.tobytes(): r for r in each}
        plans = {key: self._plan_without_mixing(r) for key, r in distinct.items()}
        return np.stack([plans[r.tobytes()] for r in each], axis=-1)

    def _plan_without_mixing(self, r: Array) -> Array:
        """Return the optimal action values, ruling out actions that give up gain for good."""
        best = self.mdp.solve(r)
        return np.where(shortfall(self.mdp.expect(best.gains), axis=1) > 0, -np.inf, best.q)

    def snapshot(self) -> dict[str, Any]:
        return {"q": self.q}

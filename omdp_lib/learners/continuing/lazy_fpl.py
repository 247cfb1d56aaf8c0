"""Lazy FPL: plan for the mean reward so far, but only now and then."""

from math import ceil, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.planning import OptimalValues
from omdp_lib.learners.tuning import LARGEST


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
    noise
        Multiplies the size of the noise. ``LazyFPL(growth=0, noise=0)`` is follow the leader.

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

    def __init__(self, *, growth: float = 1 / 3 - 0.01, noise: float = 1.0) -> None:
        self.growth = validate.number("growth", growth, 0, 1)
        self.noise = validate.number("noise", noise, 0, LARGEST)
        if growth == noise == 0:
            self.name, self.color = "Follow the leader", "red"

    def start(self, task: Task) -> None:
        self.optimal_values, self.rng = OptimalValues(task.mdp), task.rng
        self.G = np.zeros((*task.shape, task.runs))
        self.q = self.optimal_values(self.G)
        self.phase = self.phase_end = 1

    def act(self) -> Array:
        Z = self.rng.uniform(-1, 1, self.q.shape[1:]) * (self.noise / sqrt(self.phase_end))
        return leaders(self.q + Z, axis=1)

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards
        if observation.t == self.phase_end:
            self.q = self.optimal_values(self.G / observation.t)
            self.phase += 1
            self.phase_end += ceil(self.phase**self.growth)

    def snapshot(self) -> dict[str, Any]:
        return {"q": self.q}

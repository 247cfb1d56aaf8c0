"""The plausible models of a bandit learner, and the occupancies that they allow."""

from math import log, sqrt

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.confidence.bernstein import bernstein_boxes
from omdp_lib.learners.confidence.occupancy_bounds import greatest_visits, require_room
from omdp_lib.learners.confidence.parameters import Confidence
from omdp_lib.learners.confidence.visits import Visits

_UPPER, _BOTH = np.array([1.0]), np.array([-1.0, 1.0])


class ConfidenceBoxes:
    """The plausible models of each run, renewed whenever a count doubles.

    Attributes
    ----------
    iota
        ``ln(10 X^2 A T / delta)``. At full width, the chance that the boxes ever miss the true
        model is at most ``delta / 5``.
    layers
        The `Boxes` of each layer.
    total_doubt
        At full width, a bound on the sum, over episodes and states, of the most by which a
        plausible model misjudges the chance of a visit. It fails with probability ``delta / 5``.
    """

    def __init__(self, task: Task, confidence: Confidence) -> None:
        X, A, L, T = task.n_states, task.n_actions, len(task.layers), task.T
        require_room([layer.stop - layer.start for layer in task.layers], A, task.runs)
        self.iota = iota = log(10 * X * X * A * T) - log(confidence.delta(task))
        self.total_doubt = 32 * L * X * sqrt(A * T * iota) + 155 * L * X**3 * A * iota**2
        self.visits, self._states, self._width = Visits(task), task.layers, confidence.width
        self._renew()

    def add(self, observation: Observation) -> bool:
        """Count an episode, and tell whether the boxes of some run have been renewed."""
        renewed = bool(self.visits.add(observation).any())
        if renewed:
            self._renew()
        return renewed

    def upper(self, policy: Array) -> Array:
        """Return the upper occupancy bound ``[x, a, run]`` of a policy."""
        return policy * greatest_visits(policy, self.layers, _UPPER)[0, :, None]

    def lower_and_upper(self, policy: Array) -> tuple[Array, Array]:
        """Return the least and the greatest plausible occupancy ``[x, a, run]`` of a policy."""
        both = greatest_visits(policy, self.layers, _BOTH)
        return -policy * both[0, :, None], policy * both[1, :, None]

    def _renew(self) -> None:
        level, N = self._width**2 * self.iota, self.visits.N
        layers = zip(self._states, self.visits.P_hat, strict=True)
        self.layers = [bernstein_boxes(P_hat, N[states], level) for states, P_hat in layers]

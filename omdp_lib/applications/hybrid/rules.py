"""The rule that engineers call a thermostat."""

import numpy as np

from omdp_lib.applications.dynamics import unrolled_states
from omdp_lib.core import validate
from omdp_lib.core.types import Array, BoolArray
from omdp_lib.game.protocol import Task
from omdp_lib.learners.baselines import Fixed


class ChargeThreshold(Fixed):
    """Ask for the engine when the charge falls to `low`, and keep it until the charge is `high`.

    `HybridCar.threshold` makes it. ``policy[x, a]`` is the rule in the car's states.
    """

    ignores_trajectory = deterministic = True
    color = "red"

    def __init__(
        self, low: float, high: float, charge: Array, running: BoolArray, first: int
    ) -> None:
        low = validate.number("low", low, 0, 1)
        high = validate.number("high", high, low, 1)
        wanted = (charge <= low + 1e-9) | (running & (charge < high - 1e-9))
        self.policy, self.first = np.eye(2)[wanted.astype(np.intp)], first

    def start(self, task: Task) -> None:
        self.law = self.policy
        if task.setting == "episodic":
            _, states = unrolled_states(len(self.policy), self.first, len(task.layers))
            self.law = self.policy[states]
        super().start(task)

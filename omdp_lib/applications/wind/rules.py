"""An operator's rule, as a learner."""

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, SettingError, Task


class OpenLoop(Learner):
    """Give ``commands[period]`` at every level. `WindStorage` derives each from earlier periods.

    In a problem by days it gives the command of each block's first period. It then reads the
    meter during the day, which a learner of the episodic setting cannot do.
    """

    batched = True
    settings = ("continuing", "episodic")
    ignores_trajectory = deterministic = True

    def __init__(self, commands: IntArray, name: str, color: str) -> None:
        self.commands, self.name, self.color = commands, name, color

    def start(self, task: Task) -> None:
        layers = task.layers if task.setting == "episodic" else (slice(0, task.n_states),)
        decisions = task.T * len(layers)
        fits = len(self.commands) % decisions == 0 and task.n_actions == 3
        if not fits or (task.setting == "continuing" and len(self.commands) != task.T):
            raise SettingError(
                f"the rule covers {len(self.commands)} periods, which do not fit this problem: "
                "take the rule and the problem from the same WindStorage"
            )
        self.plan = self.commands[:: len(self.commands) // decisions].reshape(task.T, -1)
        self.sizes = [layer.stop - layer.start for layer in layers]
        self.t, self.runs = 0, task.runs

    def act(self) -> Array:
        by_state = self.plan[self.t].repeat(self.sizes)
        return np.eye(3)[by_state, :, None].repeat(self.runs, axis=-1)

    def update(self, observation: Observation) -> None:
        self.t += 1

"""Follow the perturbed leader, with noise that follows the size of the rewards."""

from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.tuning import Rate


class AdaFPL(Learner):
    """Ask the oracle for the leader of ``G + sqrt(V) * Z / 2``, where Z is standard normal.

    V sums ``s**2 + c s / L`` over the rounds, where s is a round's largest reward, c the switching
    cost and L the size of an action. So it needs no horizon and no scale. Z is drawn afresh in each
    round if switches are free, and otherwise only once. The book proves no bound for it.

    Parameters
    ----------
    scale
        Divides the noise.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Combinatorial(om.Subsets(6, 1), om.instances.coins(2000, 6, gap=0.3))
    >>> bool(om.run(om.AdaFPL(), problem, runs=8).final_regret.mean() < 20)
    True
    """

    batched = True
    settings = ("combinatorial",)
    color = "orange"

    def __init__(self, *, scale: float = 1.0) -> None:
        self.rate = Rate(None, scale)

    def start(self, task: Task) -> None:
        self.actions, self.rng = task.action_set, task.rng
        self.cost = task.switching_cost / max(self.actions.L, 1)
        self.G, self.V = np.zeros((self.actions.d, task.runs)), np.zeros(task.runs)
        self.Z: Any = self.rng.standard_normal(self.G.shape)
        self.scores = self.Z

    def act(self) -> Array:
        return self.actions.maximise(self.scores)

    def update(self, observation: Observation) -> None:
        s = observation.rewards.max(0)
        self.G, self.V = self.G + observation.rewards, self.V + s * (s + self.cost)
        if not self.cost:
            self.Z = self.rng.standard_normal(self.G.shape)
        self.scores = self.G + np.sqrt(self.V) * self.Z / (2 * self.rate.scale)

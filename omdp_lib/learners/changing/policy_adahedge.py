"""AdaHedge over a class of policies, with rare switches."""

from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.game.settings.dynamics import CounterfactualRuns
from omdp_lib.learners.switching.coupled_adahedge import CoupledAdaHedge


class PolicyAdaHedge(Learner):
    """`PolicyDartboard` with `CoupledAdaHedge` in place of the dartboard, so it needs no tuning.

    Its guarantee is computed from the run, and so is not a `bound`. With an oblivious adversary and
    ``kappa < 1``, expected regret is at most ``2 * gaps + movement / (1 - kappa)``, in the terms
    of its snapshot.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.PolicyAdaHedge(), om.instances.fishing_spots(1000), runs=8)
    >>> bool(result.final_regret.mean() < 20)
    True
    """

    batched = True
    settings = ("changing",)
    color = "orange"

    def start(self, task: Task) -> None:
        self.policies, self.experts = task.policies, CoupledAdaHedge()
        self.counterfactual = CounterfactualRuns(task.policies, task.start)
        self.experts.start(task.replace(n_actions=task.policies.shape[-1]))

    def act(self) -> Array:
        return self.policies[:, :, self.experts.action]

    def update(self, observation: Observation) -> None:
        omega = self.counterfactual.step(observation.transitions)
        r_bar = np.tensordot(omega, observation.rewards, 2)
        self.experts.update(observation.replace(rewards=r_bar))

    def snapshot(self) -> dict[str, Any]:
        return self.experts.snapshot()

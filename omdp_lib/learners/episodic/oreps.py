"""O-REPS: mirror descent on occupancy measures."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.estimators.importance_weighting import importance_weighted
from omdp_lib.learners.projection.flows import flows_of
from omdp_lib.learners.projection.known_transitions import project
from omdp_lib.learners.projection.warm_start import REACH, UNKNOWNS, warm_start
from omdp_lib.learners.tuning import Rate, regret_bound, tradeoff

BATCH_FLOATS = 2**17
"""Episodes are projected together in arrays of about this size, which stay in cache."""

MAX_ETA = 100.0


class OREPS(Learner):
    """Multiply the occupancy measure by ``exp(eta * reward)``, and project it back.

    With ``C`` the sum over the L layers of ``ln(states in the layer * A)``, regret on every
    sequence is at most ``C / eta + eta * L * T / 8``.

    Under bandit feedback the reward is minus the importance-weighted loss. Against an oblivious
    adversary, expected regret is then at most ``C / eta + eta * X * A * T / 2``.

    Parameters
    ----------
    eta
        The learning rate, at most 100. The default, ``sqrt(8 C / (L T))``, gives
        ``sqrt(L T C / 2)``. Under bandit feedback it is ``sqrt(2 C / (X A T))``, which gives
        ``sqrt(2 C X A T)``.
    scale
        Multiplies the rate.

    References
    ----------
    Zimin and Neu, Online learning in episodic Markovian decision processes by relative entropy
    policy search, Advances in Neural Information Processing Systems 26, 2013.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(om.instances.fork(), om.instances.fork_rewards(2000))
    >>> result = om.run(om.OREPS(), problem)
    >>> bool(result.final_regret[0] < result.bound)
    True
    """

    batched = True
    settings = ("episodic",)
    color = "purple"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.mdp, self.bandit = task.mdp, task.feedback == "bandit"
        self.C = sum(log((layer.stop - layer.start) * task.n_actions) for layer in task.layers)
        per_episode = task.n_states * task.n_actions / 2 if self.bandit else len(task.layers) / 8
        self.stability = per_episode * task.T
        self.eta = self.rate(sqrt(self.C / self.stability))
        validate.number("eta, times scale,", self.eta, 0, MAX_ETA)
        first = project(self.mdp, np.zeros((*task.shape, 1)))
        self.log_omega = np.repeat(first, task.runs, axis=-1)

    def act(self) -> Array:
        self.policy = softmax(self.log_omega, axis=1)
        return self.policy

    def update(self, observation: Observation) -> None:
        if self.bandit:
            loss = importance_weighted(self.mdp, self.policy, observation, 1 - observation.reward)
            self.log_omega = self._step(self.log_omega, -loss)
        else:
            self.log_omega = self._step(self.log_omega, observation.rewards - 0.5)

    def _step(self, log_omega: Array, rewards: Array) -> Array:
        return project(self.mdp, log_omega + self.eta * rewards)

    def act_block(self, rewards: Array) -> Array:
        # Projecting after each of several steps ends where projecting their sum would.
        rounds, width = rewards.shape[2:]
        shared = width == 1 and (self.log_omega[..., :1] == self.log_omega).all()
        runs = 1 if shared else self.log_omega.shape[-1]
        logs = np.empty((*rewards.shape[:2], rounds + 1, runs))
        logs[:, :, 0] = self.log_omega[..., :runs]
        flows = flows_of(self.mdp)
        stride = max(1, BATCH_FLOATS // (flows.size * runs))
        warm = flows.reachable.size in UNKNOWNS and 0 < self.eta <= REACH / 4
        if warm:
            stride = int(min(2 * REACH / self.eta, max(8, BATCH_FLOATS // flows.size)))
        for t in range(0, rounds, stride):
            totals = np.cumsum(rewards[:, :, t : t + stride] - 0.5, axis=2)
            if warm:
                changes = np.broadcast_to(self.eta * totals, (*totals.shape[:3], runs))
                each = [warm_start(flows, logs[:, :, t, i], changes[..., i]) for i in range(runs)]
                totals = np.stack(each, axis=-1) / self.eta
            logs[:, :, t + 1 : t + 1 + stride] = self._step(logs[:, :, t : t + 1], totals)
        self.log_omega = np.broadcast_to(logs[:, :, -1], self.log_omega.shape).copy()
        return softmax(logs[:, :, :-1], axis=1)

    def bound(self, task: Task) -> Bound | None:
        if self.bandit and task.adaptive:
            return None
        value = tradeoff(self.C, self.stability, self.eta)
        return regret_bound(task, value, "expected" if self.bandit else "always")

    def snapshot(self) -> dict[str, Any]:
        return {"omega": np.exp(self.log_omega)}

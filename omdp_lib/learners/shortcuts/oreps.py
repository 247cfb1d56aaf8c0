"""O-REPS for a block of episodes: projecting each step ends where projecting their sum does."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.episodic.oreps import OREPS
from omdp_lib.learners.projection.flows import flows_of
from omdp_lib.learners.projection.known_transitions import project
from omdp_lib.learners.projection.warm_start import REACH, UNKNOWNS, warm_start

BATCH_FLOATS = 2**17
"""Episodes are projected together in arrays of about this size, which stay in cache."""


@shortcut(OREPS)
def act_block(learner: OREPS, rewards: Array) -> Array:
    eta, flows, runs = learner.eta, flows_of(learner.mdp), learner.log_omega.shape[-1]
    logs = np.empty((*rewards.shape[:2], rewards.shape[2] + 1, runs))
    logs[:, :, 0] = learner.log_omega
    stride = max(1, BATCH_FLOATS // (flows.size * runs))
    warm = flows.reachable.size in UNKNOWNS and 0 < eta <= REACH / 4
    if warm:
        stride = int(min(2 * REACH / eta, max(8, BATCH_FLOATS // flows.size)))
    for t in range(0, rewards.shape[2], stride):
        changes = eta * np.cumsum(rewards[:, :, t : t + stride] - 0.5, axis=2)
        if warm:
            changes = np.broadcast_to(changes, (*changes.shape[:3], runs))
            each = [warm_start(flows, logs[:, :, t, i], changes[..., i]) for i in range(runs)]
            changes = np.stack(each, axis=-1)
        logs[:, :, t + 1 : t + 1 + stride] = project(learner.mdp, logs[:, :, t : t + 1] + changes)
    learner.log_omega = logs[:, :, -1].copy()
    return softmax(logs[:, :, :-1], axis=1)

"""The lazy leader for a block of rounds, with one call of the oracle for all points that moved."""

import numpy as np

from omdp_lib.core.sums import running_totals
from omdp_lib.core.types import Array
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.switching.lazy_leader import LazyLeader


@shortcut(LazyLeader)
def act_block(learner: LazyLeader, rewards: Array) -> Array:
    G, shift = running_totals(learner.G, rewards), learner.shift[:, None]
    point = np.rint(learner.eta * G - shift) + shift
    moved = np.vstack([np.zeros_like(shift[0], bool), (point[:, 1:] != point[:, :-1]).any(0)])
    answers = np.hstack([learner.action, learner.actions.maximise(point[:, moved])])
    latest = np.indices(moved.shape)[1]
    latest[moved] = np.arange(moved.shape[1], answers.shape[1])
    actions = answers.take(np.maximum.accumulate(latest), axis=1)
    learner.G, learner.point, learner.action = (x[:, -1].copy() for x in (G, point, actions))
    return actions[:, :-1]

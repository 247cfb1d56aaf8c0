"""A fixed policy for a whole block of rounds."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.baselines import Fixed, Uniform


@shortcut(Fixed)
@shortcut(Uniform)
def act_block(learner: Fixed, rewards: Array) -> Array:
    return np.broadcast_to(learner.law[..., None, None], rewards.shape)

"""Random-walk FPL for a block of rounds."""

import numpy as np

from omdp_lib.core.sums import running_totals
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.switching.random_walk import RandomWalkFPL


@shortcut(RandomWalkFPL)
def act_block(learner: RandomWalkFPL, rewards: Array) -> Array:
    d, rounds, _ = rewards.shape
    scores = running_totals(learner.scores, rewards + learner.steps(rounds).swapaxes(0, 1))
    scores, learner.scores = scores[:, :-1], scores[:, -1].copy()
    if not learner.coins:
        return learner.actions.maximise(scores)
    t = np.arange(1.0, rounds + 1)[:, None]
    trailed = np.where(scores < scores.max(0), t, -learner.led[:, None])
    led = t - np.maximum.accumulate(trailed, axis=1)
    learner.led = led[:, -1].copy()
    return one_hot((led - learner.rank[:, None]).argmax(0), d)

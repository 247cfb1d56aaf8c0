"""UCRL2 holds its policy for an epoch, so the engine may play many steps in one trial."""

import numpy as np

from omdp_lib.game.learner import shortcut
from omdp_lib.game.protocol import Observation
from omdp_lib.learners.continuing.ucrl2 import UCRL2


@shortcut(UCRL2)
def held_for(learner: UCRL2, trial: Observation) -> int:
    """Return how many of the steps ``[t, run]`` it takes to end an epoch, or else all."""
    N, N_now = learner.visits.N, learner.visits.N_now
    pairs = np.ravel_multi_index((trial.state, trial.action, learner.runs), N.shape).ravel()
    counts = np.bincount(pairs, minlength=N.size)
    needed = np.maximum(2 * N - N_now, 1).astype(np.intp).ravel()
    (doubling,) = (counts >= needed).nonzero()
    if not len(doubling):
        return len(trial.state)
    # Sorted, each pair's visits stand together, in the order of time.
    decisive = (counts.cumsum() - counts + needed - 1)[doubling]
    return int(pairs.argsort(kind="stable")[decisive].min()) // len(learner.runs) + 1

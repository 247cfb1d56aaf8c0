"""The dartboard for a block of rounds: tabulate its step from every action, and follow that."""

from typing import Any

import numpy as np

from omdp_lib.core.sampling import draw
from omdp_lib.core.sums import running_totals
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot, softmax
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.switching.dartboard import ShrinkingDartboard, dartboard_step


@shortcut(ShrinkingDartboard)
def act_block(learner: ShrinkingDartboard, rewards: Array) -> Array:
    (A, rounds, _), runs = rewards.shape, learner.runs
    G = running_totals(learner.G, rewards)
    u, w = np.moveaxis(learner.rng.random((rounds, len(runs), 2)), -1, 0)

    def hedge(rate: Any) -> Any:
        return draw(softmax(rate * G[:, 1:]), w)

    eta, next_eta = learner.rates(learner.t + np.arange(1, rounds + 1)[:, None])
    every = np.broadcast_to(np.arange(A)[:, None, None], (A, *u.shape))
    after = dartboard_step(every, 1 - rewards, G[:, :-1], eta, next_eta, u, hedge)
    actions = np.empty(u.shape, np.intp)
    for t in range(rounds):
        actions[t], learner.action = learner.action, after[learner.action, t, runs]
    learner.G, learner.t = G[:, -1].copy(), learner.t + rounds
    return one_hot(actions, A)

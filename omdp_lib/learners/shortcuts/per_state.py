"""`PerState` for a block of episodes. A layer's values depend on later layers only."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.learner import shortcut
from omdp_lib.learners.episodic.per_state import PerState
from omdp_lib.learners.experts.inner import InnerExperts


@shortcut(PerState)
def act_block(learner: PerState, rewards: Array) -> Array:
    policies = np.empty((*rewards.shape[:-1], learner.experts[0].runs))
    rewards = np.broadcast_to(rewards, policies.shape)

    def value(k: int, q: Array) -> Array:
        layer = learner.layers[k]
        policies[layer] = _play(learner.experts[k], learner.fed(k, q))
        return (policies[layer] * q).sum(1)

    if learner.feed == "values":
        learner.mdp.sweep(rewards, value)
    else:
        for k, layer in enumerate(learner.layers):
            value(k, rewards[layer])
    return policies


def _play(experts: InnerExperts, rewards: Array) -> Array:
    """Return the policies ``[x, a, t, run]`` of one layer, which is fed these rewards."""
    if experts.learner.act_block is not None:
        experts.t += rewards.shape[2]
        return experts.unfold(experts.learner.act_block(experts.fold(rewards)))
    policies = np.empty(rewards.shape)
    for t in range(rewards.shape[2]):
        policies[:, :, t] = experts.act()
        experts.update(rewards[:, :, t])
    return policies

"""The regret of an episodic game, split among the states."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.results import Result
from omdp_lib.game.settings.episodic import Episodic


def regret_by_state(result: Result) -> Array:
    """Return ``shares[t, x, run]``, the part of episode t's regret that arises in state x.

    A share is the probability that the best policy visits x, times the advantage of that policy's
    action there under the learner's own values. The best policy is the one for the whole game.
    Whatever the learner, a run's shares add up to its final regret.

    Parameters
    ----------
    result
        From an `Episodic` problem, run with ``record=["policy", "rewards"]``.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(om.instances.fork(L=2), [[[0, 0.2], [1, 0.6], [0, 0.4]]])
    >>> result = om.run(om.Uniform(), problem, record=["policy", "rewards"])
    >>> om.regret_by_state(result)[0, :, 0].round(2), result.final_regret.round(2)
    (array([0.08, 0.16, 0.04]), array([0.28]))
    """
    policies, rewards = _recorded(result)
    mdp = result.problem.mdp
    _, totals = mdp.sweep(rewards.sum(2, keepdims=True), lambda k, q: q.max(1))
    best = leaders(totals, axis=1)
    v, q = mdp.sweep(rewards, lambda k, q: (policies[mdp.layers[k]] * q).sum(1))
    return np.moveaxis(mdp.visits(best) * ((best * q).sum(1) - v), 1, 0)


def _recorded(result: Result) -> tuple[Array, Array]:
    """Return the policies and the rewards, each as ``[x, a, t, run]``."""
    if not isinstance(result, Result) or not isinstance(result.problem, Episodic):
        raise ValueError(f"result is {result!r}, but it must be one Result of an Episodic problem")
    if not {"policy", "rewards"} <= result.history.keys():
        raise ValueError(
            f"result.history has {sorted(result.history)}: "
            "run the game with record=['policy', 'rewards']"
        )
    return np.moveaxis(result.history["policy"], 0, 2), np.moveaxis(result.history["rewards"], 0, 2)

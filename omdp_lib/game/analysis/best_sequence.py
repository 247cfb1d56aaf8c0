"""A stronger comparator: the best sequence of actions with a limited number of switches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array, IntArray


@dataclass(frozen=True, eq=False)
class BestSequence:
    """What `best_switching` finds. Both arrays end in a run axis if the rewards do.

    Attributes
    ----------
    totals
        ``totals[t - 1]`` is the most that a sequence can earn in the first t rounds. As with
        `Result.regret`, each t has a best sequence of its own.
    actions
        ``actions[t - 1]`` is the action in round t of a sequence that earns ``totals[-1]``.
    """

    totals: Array
    actions: IntArray


def best_switching(rewards: ArrayLike, switches: int) -> BestSequence:
    """Return the best sequence of actions that changes action at most `switches` times.

    It is exact. Dynamic programming takes time of order ``(switches + 1) * T * A`` for each run.

    Parameters
    ----------
    rewards
        ``rewards[t, a]`` in [0, 1], or ``rewards[t, a, run]`` as ``record=["rewards"]`` keeps them.
    switches
        With 0 the comparator is the best fixed action.

    Examples
    --------
    >>> import omdp_lib as om
    >>> rewards = [[1, 0], [1, 0], [0, 1], [0, 1], [0.5, 0]]
    >>> best = best_switching(rewards, switches=1)
    >>> best.actions.tolist(), best.totals.tolist()
    ([0, 0, 1, 1, 1], [1.0, 2.0, 3.0, 4.0, 4.0])

    A learner's switching regret at its checkpoints:

    >>> result = om.run(om.Uniform(), om.Experts(rewards))
    >>> best.totals[result.t - 1] - result.reward[:, 0]
    array([0.5 , 1.  , 1.5 , 2.  , 1.75])
    """
    table = validate.unit_interval("rewards", rewards)
    switches = validate.count("switches", switches, 0)
    if table.ndim != 3:
        validate.shaped("rewards", table, t=None, a=None)
        return BestSequence(*_solve(table, switches))
    validate.shaped("rewards", table, t=None, a=None, run=None)
    totals, actions = zip(*(_solve(run, switches) for run in np.moveaxis(table, 2, 0)), strict=True)
    return BestSequence(np.stack(totals, axis=1), np.stack(actions, axis=1))


def _solve(rewards: Array, switches: int) -> tuple[Array, IntArray]:
    T, A = rewards.shape
    greedy = rewards.argmax(axis=1)
    if np.count_nonzero(np.diff(greedy)) <= switches:
        return rewards.max(axis=1).cumsum(), greedy
    memory.require(
        (switches + 2 + 4 * A) * (T + 1), f"switches = {switches:,} with T = {T:,}", "lower either"
    )
    G = np.zeros((A, T + 1))
    np.cumsum(rewards.T, axis=1, out=G[:, 1:])

    # best[k, t] is the most that at most k constant stretches earn in the first t rounds.
    best = np.full((switches + 2, T + 1), -np.inf)
    best[0, 0] = 0
    for k in range(switches + 1):
        best[k + 1] = (G + np.maximum.accumulate(best[k] - G, axis=1)).max(axis=0)

    actions, end = np.empty(T, np.intp), T
    for k in range(switches, -1, -1):
        ahead = best[k, : end + 1] - G[:, : end + 1]
        action = (G[:, end] + ahead.max(axis=1)).argmax()
        begin = int(ahead[action].argmax())
        actions[begin:end], end = action, begin
    return best[-1, 1:].copy(), actions

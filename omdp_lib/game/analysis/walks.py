"""Exact expectations for a short continuing game, by playing every possible walk at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.engine.players import law_of, require_learner, started
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Observation
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.models.mdp import MDP

MAX_WALKS = 2**18


@dataclass(frozen=True, repr=False, eq=False)
class Walks:
    """Everything that can happen in a game, with one walk for each entry of the last axis.

    Attributes
    ----------
    probability
        ``[walk]``, which sums to 1.
    state, action
        ``[t, walk]``.
    policy
        ``[t, x, a, walk]``.
    snapshot
        The learner's snapshots after each step, as arrays ``[t, ..., walk]`` by name.
    """

    probability: Array
    state: IntArray
    action: IntArray
    policy: Array
    snapshot: dict[str, Array]

    def mean(self, values: ArrayLike, given: int = 0) -> Array:
        """Return the mean of ``values[..., walk]`` given the first `given` states and actions.

        The last axis of the answer runs over the beginnings that have positive probability.
        """
        array = validate.finite("values", values)
        if array.shape[-1:] != self.probability.shape:
            walks = len(self.probability)
            raise ValueError(f"values has shape {array.shape}, but it must end in {walks} walks")
        k = validate.count("given", given, 0, len(self.state))
        parts = (np.diff(np.vstack([self.state[:k], self.action[:k]])) != 0).any(0)
        firsts = np.flatnonzero(np.r_[True, parts])
        mass = np.add.reduceat(self.probability, firsts)
        totals = np.add.reduceat(array * self.probability, firsts, axis=-1)
        return totals[..., mass > 0] / mass[mass > 0]


def all_walks(learner: Learner, mdp: MDP, rewards: ArrayLike) -> Walks:
    """Play every walk of a bandit game with ``rewards[t, x, a]``, and return the `Walks`.

    The expectations are exact if the learner draws nothing itself. There are up to ``(X A)**T``
    walks, and more than 262,144 are refused.

    Examples
    --------
    >>> import omdp_lib as om
    >>> walks = om.all_walks(om.Uniform(), om.instances.continuing_fork(), np.ones((3, 2, 2)))
    >>> walks.mean(walks.state[1] == 0, given=1).round(6)
    array([0.8, 0.2])
    """
    r = validate.unit_interval("rewards", rewards)
    problem = Continuing(mdp, r, "bandit")
    P = mdp.expect(np.eye(mdp.n_states))
    state, action = _possible(P, mdp.start, len(r))
    n = state.shape[1]
    memory.require(8 * r.size * n, f"recording {n:,} walks", "use fewer steps")
    task = problem.task(n, Streams.from_seed(0).learner)
    player = started(require_learner("learner", learner), task)

    probability, walk = np.ones(n), np.arange(n)
    policies, snapshots = [], []
    for t, (x, a) in enumerate(zip(state, action, strict=True)):
        policies.append(law_of(player, (*task.shape, n)).copy())
        last = t + 1 == len(r)
        y = P[x, a].argmax(1) if last else state[t + 1]
        probability *= policies[t][x, a, walk] * (1 if last else P[x, a, y])
        seen = {"t": t + 1, "state": x, "action": a, "reward": r[t, x, a]}
        player.update(Observation(seen | {"next_state": y}, problem.withheld))
        snapshots.append({key: np.array(value) for key, value in player.snapshot().items()})
    snapshot = {key: np.array([one[key] for one in snapshots]) for key in snapshots[0]}
    return Walks(probability, state, action, np.array(policies), snapshot)


def _possible(P: Array, start: int, T: int) -> tuple[IntArray, IntArray]:
    """Return the states and actions ``[t, walk]``. Walks that begin alike are neighbours."""
    X, A, _ = P.shape
    follows = np.repeat(P.reshape(X * A, X) > 0, A, axis=1)
    pairs = start * A + np.arange(A)[None]
    for t in range(2, T + 1):
        if follows.sum(1)[pairs[-1]].sum() > MAX_WALKS:
            raise ValueError(
                f"rewards has {T} steps, but there are over {MAX_WALKS:,} walks of {t} steps"
            )
        walk, pair = np.nonzero(follows[pairs[-1]])
        pairs = np.vstack([pairs[:, walk], pair])
    return pairs // A, pairs % A

"""Exact expectations for a short continuing game, by playing every possible walk at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.engine import run
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Batch, Outcome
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
    problem = _EveryWalk(mdp, r)
    state, action = problem.state[:-1], problem.action
    n = state.shape[1]
    memory.require(8 * r.size * n, f"recording {n:,} walks", "use fewer steps")
    history = run(learner, problem, n, record=("policy", "snapshot")).history
    chosen = history["policy"][np.arange(len(r))[:, None], state, action, np.arange(n)]
    moved = problem.P[state[:-1], action[:-1], state[1:]]
    probability = chosen.prod(0) * moved.prod(0)
    return Walks(probability, state, action, history["policy"], history["snapshot"])


class _EveryWalk(Continuing):
    """A game whose runs are the possible walks: `u` and `w` dictate each action and successor."""

    def __init__(self, mdp: MDP, rewards: Array) -> None:
        any_policy = np.zeros(getattr(mdp, "n_states", 0), int)
        super().__init__(mdp, rewards, "bandit", policies=[any_policy])
        self.P = mdp.expect(np.eye(mdp.n_states))
        state, self.action = _possible(self.P, mdp.start, self.T)
        self.state = np.vstack([state, self.P[state[-1], self.action[-1]].argmax(1)])
        self.dealt = 0

    def uniforms(self, streams: Streams, rounds: int, runs: int) -> tuple[Any, Any]:
        first, self.dealt = self.dealt, self.dealt + rounds
        return self.action[first : self.dealt], self.state[first + 1 : self.dealt + 1]

    def play(
        self, policy: Array, rewards: Array, u: Any, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        x = self.state[0] if last is None else last["next_state"]
        return {"state": x, "action": u, "reward": rewards[x, u, *batch], "next_state": w}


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

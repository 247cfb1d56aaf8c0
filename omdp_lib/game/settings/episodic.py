"""The loop-free stochastic shortest-path setting: one walk through the layers an episode."""

from functools import cached_property
from typing import Any

import numpy as np

from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Comparator, Outcome, Problem, best_of_totals
from omdp_lib.models.layered import LayeredMDP

MAX_TABULATED = 2000
"""Up to this many probabilities a layer, over all runs, an episode draws from every state."""


class Episodic(Problem):
    """Choose a policy for every episode, and compete with the best fixed policy.

    Parameters
    ----------
    mdp
        A `LayeredMDP`.
    rewards
        An array ``rewards[t, x, a]`` in [0, 1] that all runs share, or an `Oblivious` or
        `Adaptive` adversary.
    feedback
        ``"full"`` reveals the whole reward function after an episode, ``"bandit"`` only the
        rewards along the walk.
    transitions
        ``"known"`` or ``"unknown"``: whether the learner may look at ``task.mdp``.
    """

    setting = "episodic"
    unit = "Episode"

    def __init__(
        self, mdp: LayeredMDP, rewards: Rewards, feedback: str = "full", transitions: str = "known"
    ) -> None:
        if not isinstance(mdp, LayeredMDP):
            raise ValueError(f"mdp has type {type(mdp).__name__}, but Episodic needs a LayeredMDP")
        super().__init__(rewards, feedback, x=mdp.n_states, a=mdp.n_actions)
        self._disclose(mdp, transitions)
        self.known["layers"] = mdp.layers
        self.steps = (len(mdp.layers),)
        self._draws = mdp.n_states * (mdp.n_actions + max(map(len, mdp.P)))

    def play(
        self, law: Array, rewards: Array, u: Array, w: Any, batch: tuple[IntArray, ...], last: Any
    ) -> Outcome:
        by_action = law.swapaxes(0, 1)
        if law.shape != rewards.shape:
            by_action = np.broadcast_to(law, rewards.shape).swapaxes(0, 1)
        states = np.zeros((len(u) + 1, *u.shape[1:]), np.intp)
        if u.ndim == 2 and self._draws * u.shape[1] <= MAX_TABULATED * len(u):
            actions = self._walk(states, by_action, u, w, *batch)
        else:
            actions = np.empty(u.shape, np.intp)
            for k in range(len(u)):
                actions[k] = draw(by_action[:, states[k], *batch], u[k])
                states[k + 1] = self.mdp.step(k, states[k], actions[k], w[k])
        return {
            "state": states[:-1],
            "action": actions,
            "reward": rewards[states[:-1], actions, *batch],
            "next_state": states[1:],
        }

    def _walk(self, states: IntArray, laws: Array, u: Array, w: Array, run: IntArray) -> IntArray:
        """Fill in an episode's `states`, by drawing from every state, and return its actions."""
        P, x, layer, following = self._padded
        actions = draw(laws, u.take(layer, 0))
        # One index stands for a state and a run, so that a step of all runs is one look-up.
        moves = ((following + draw(P[:, x, actions], w.take(layer, 0))) * len(run) + run).ravel()
        place = states[0] = run
        for k in range(1, len(states)):
            place = states[k] = moves[place]
        taken = actions.take(states[:-1])
        states //= len(run)
        return taken

    @cached_property
    def _padded(self) -> tuple[Array, IntArray, IntArray, IntArray]:
        """``P[y, x, a]``, with y counted within its layer; each x, its layer, and the first y."""
        mdp, sizes = self.mdp, [len(P) for P in self.mdp.P]
        padded = np.zeros((max(sizes), *self.shape))
        for P, here in zip(mdp.P, mdp.layers, strict=True):
            padded[: P.shape[2], here] = P.transpose(2, 0, 1)
        layer = np.repeat(np.arange(len(sizes)), sizes)
        return padded, np.arange(len(layer))[:, None], layer, np.cumsum(sizes)[layer, None]

    def expected(self, laws: Array, rewards: Array, outcome: Outcome) -> Array:
        return np.einsum("x...,xa...,xa...->...", self.mdp.visits(laws), laws, rewards)

    def comparator(self) -> Comparator:
        return best_of_totals(lambda G: self.mdp.sweep(G, lambda k, q: q.max(1))[0][0])

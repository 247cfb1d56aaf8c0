"""Episodes of a fixed length in one MDP, as Gymnasium and most papers have them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import (
    Adaptive,
    Blocks,
    Oblivious,
    Past,
    Rewards,
    as_adversary,
    checked_response,
)
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.models.mdp import MDP
from omdp_lib.models.unrolled import START, UnrolledMDP


class FiniteHorizon(Episodic):
    """Episodes of `horizon` steps, in which all steps share the transitions and the rewards.

    It is an `Episodic` problem on an `UnrolledMDP`, so policies may differ from step to step, and
    every episodic learner fits. ``task.original`` tells a learner which states are copies of one.

    Parameters
    ----------
    mdp
        An `MDP`, dense or sparse.
    horizon
        The number of steps in an episode.
    rewards
        An array ``rewards[t, x, a]`` or an adversary, on the states of `mdp`. Episode t pays
        ``rewards[t]`` at each step. An `Adaptive` one sees ``past.states[t, step]`` as states of
        `mdp` too.
    feedback, transitions
        As for `Episodic`.
    initial
        The distribution ``[x]`` of the first state. By default it is ``mdp.start``.

    Examples
    --------
    >>> import omdp_lib as om
    >>> river, rewards = om.instances.river_swim(), om.instances.river_swim_rewards(500)
    >>> problem = om.FiniteHorizon(river, 20, rewards, "bandit", "unknown")
    >>> results = om.compare({"ours": om.recommend(problem), "uniform": om.Uniform()}, problem)
    >>> bool(results["ours"].final_regret < 0.1 * results["uniform"].final_regret)
    True
    """

    def __init__(
        self,
        mdp: MDP,
        horizon: int,
        rewards: Rewards,
        feedback: str = "full",
        transitions: str = "known",
        initial: ArrayLike | None = None,
    ) -> None:
        layers = UnrolledMDP(mdp, horizon, initial)
        given = as_adversary(rewards, x=mdp.n_states, a=mdp.n_actions)
        adversary: Oblivious | Adaptive
        if isinstance(given, Adaptive):
            choose = _EveryStep(given.choose, given.shape, layers.states)
            adversary = Adaptive(choose, given.T, (layers.n_states, mdp.n_actions), given.batched)
        else:
            adversary = _in_every_step(given, layers.states)
        super().__init__(layers, adversary, feedback, transitions)
        self.known["original"] = layers.states


def _in_every_step(source: Oblivious, states: IntArray) -> Oblivious:
    means = None if source.means is None else partial(_start, source.means, states)
    start, shape = partial(_start, source, states), (len(states), source.shape[1])
    return Oblivious(start, source.T, shape, source.stochastic, means=means, shared=source.shared)


def _start(source: Oblivious, states: IntArray, rng: np.random.Generator, runs: int) -> Blocks:
    block = source.blocks(rng, runs)
    return lambda t: np.moveaxis(_copied(block(int(t[0]), int(t[-1]) + 1), states), -2, 0)


def _copied(rewards: Array, states: IntArray) -> Array:
    copies = rewards[states]
    copies[states == START] = 0
    return copies


@dataclass
class _EveryStep:
    """An adaptive adversary on the original states, as one on the layers."""

    choose: Callable[[Past], ArrayLike]
    shape: tuple[int, ...]
    states: IntArray
    seen: IntArray | None = None

    def __call__(self, past: Past) -> Array:
        lead, n = int(self.states[0] == START), past.t - 1
        # The past is translated a row at a time, into an array that doubles when it is full.
        if self.seen is None or len(self.seen) < n:
            self.seen = np.tile(self.states[past.states[:, lead:]].T, 2).T
        self.seen[n - 1 : n] = self.states[past.states[-1:, lead:]]
        states = self.seen[:n]
        states.flags.writeable = False
        given = self.choose(replace(past, actions=past.actions[:, lead:], states=states))
        shape = (*self.shape, *past.states.shape[2:])
        return _copied(checked_response(past.t, given, shape), self.states)

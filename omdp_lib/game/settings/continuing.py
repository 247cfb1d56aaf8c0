"""The continuing setting: one long walk through an MDP whose rewards change at every step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core.loops import Loop, Row
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import one_hot
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Batch, Comparator, Occupancy, Outcome, Problem
from omdp_lib.game.settings.stationary_policies import SETTLED, BestPolicy, Bracket, start_law
from omdp_lib.models.mdp import MDP
from omdp_lib.models.policies import as_policy, deterministic_policies

MAX_ENUMERATED = 2**17
"""All deterministic policies are followed if they have at most this many entries together."""

MAX_TABULATED = 256
"""Up to this many states times runs, a block of steps is drawn for every state in advance."""


class Continuing(Problem):
    """Act for T steps with no restart, and compete with the best deterministic stationary policy.

    Each policy is credited with its exact expected reward over the same steps, from the same
    start. That takes following every policy, which is possible up to 12 states with two actions.
    Beyond that, an MDP that mixes (``kappa < 1``) gets a bracket around the best total, in
    ``result.bracket``, and any other needs `policies`.

    The learner's own total is averaged over its whole walk if it sets `ignores_trajectory` and
    the adversary is oblivious. Otherwise it is averaged over the actions in the states visited.

    Parameters
    ----------
    mdp
        An `MDP`.
    rewards
        An array ``rewards[t, x, a]`` in [0, 1] that all runs share, or an `Oblivious` or
        `Adaptive` adversary.
    feedback
        ``"full"`` reveals the whole reward function after a step, ``"bandit"`` only the reward
        that was earned.
    transitions
        ``"known"`` or ``"unknown"``: whether the learner may look at ``task.mdp``.
    policies
        Compete with the best of these policies instead. If any of them is randomised,
        ``task.randomised_comparator`` is True, and a learner whose theorem covers only
        deterministic policies states no bound.
    """

    setting = "continuing"
    unit = "Step"
    bounds_hold = plays_blocks = True

    def __init__(
        self,
        mdp: MDP,
        rewards: Rewards,
        feedback: str = "full",
        transitions: str = "known",
        policies: Sequence[ArrayLike] | None = None,
    ) -> None:
        if not isinstance(mdp, MDP):
            raise ValueError(f"mdp has type {type(mdp).__name__}, but Continuing needs an MDP")
        X, A = mdp.n_states, mdp.n_actions
        super().__init__(rewards, feedback, x=X, a=A)
        self._disclose(mdp, transitions)
        self.known["randomised_comparator"] = False
        self.policies: Array | None = None
        if policies is not None:
            if len(policies) == 0:
                raise ValueError("policies is empty, but the comparator needs at least one")
            each = [as_policy(f"policies[{k}]", pi, X, A) for k, pi in enumerate(policies)]
            self.policies = np.stack(each, axis=-1)
            self.known["randomised_comparator"] = bool((self.policies > 0).sum(1).max() > 1)
        elif A**X * X * A <= MAX_ENUMERATED:
            self.policies = deterministic_policies(X, A)
        elif mdp.kappa >= 1:
            raise ValueError(
                f"mdp has {A}^{X} deterministic policies, too many to follow, and its kappa is 1, "
                "so mixing gives no bracket around the best: pass policies=[...] to compete with"
            )

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        x = np.full(u.shape[-1], self.mdp.start) if last is None else last["next_state"]
        if u.ndim == 2:
            policy = np.broadcast_to(policy, rewards.shape)
            x = self._walk(x, policy, u, w)
        a = draw(policy.swapaxes(0, 1)[:, x, *batch], u)
        y = self.mdp.step(x, a, w)
        return {"state": x, "action": a, "reward": rewards[x, a, *batch], "next_state": y}

    def _walk(self, x: IntArray, laws: Array, u: Array, w: Array) -> IntArray:
        """Return the states ``[t, run]`` of a block of steps that begins in the states `x`."""
        by_action, run = laws.swapaxes(0, 1), np.arange(len(x))
        states = np.empty(u.shape, np.intp)
        if self.n_states * len(x) > MAX_TABULATED:
            for t in range(len(u)):
                states[t] = x
                x = self.mdp.step(x, draw(by_action[:, x, t, run], u[t]), w[t])
            return states
        y = self.mdp.step(np.arange(self.n_states)[:, None, None], draw(by_action, u), w)
        # One index stands for a state and a run, so that a step of all runs is one look-up.
        place = x * len(x) + run
        for t, moves in enumerate((y * len(x) + run).swapaxes(0, 1).reshape(len(u), -1)):
            states[t] = place
            place = moves[place]
        return states // len(x)

    def occupancy(self, policies: Array, outcome: Outcome) -> Array:
        return one_hot(outcome["state"], self.n_states)[:, None] * policies

    def occupancies(self, ignores_trajectory: bool, loop: type[Loop[Any]]) -> Occupancy:
        return _WholeWalk(self.mdp, loop) if ignores_trajectory else self.occupancy

    def comparator(self) -> Comparator:
        if self.policies is None:
            return Bracket(self.mdp)
        return BestPolicy(self.mdp, self.policies)


class _WholeWalk:
    """Averages over the walk, by following the distribution of the state from block to block."""

    def __init__(self, mdp: MDP, loop: type[Loop[Any]]) -> None:
        self.mdp, self.loop = mdp, loop(_push, {"mdp": mdp, "nu": start_law(mdp, 1)})

    def __call__(self, policies: Array, outcome: Outcome) -> Array:
        by_step = np.moveaxis(policies, 2, 0)
        nu = self.loop.current()["nu"]
        if (by_step[-1] == by_step[0]).all() and (by_step == by_step[0]).all():
            moved = self.mdp.push(nu[:, None] * by_step[0]) - nu
            if np.abs(moved).max() <= SETTLED:
                return nu[:, None, None] * policies
        return np.moveaxis(self.loop({"policy": by_step})["nu"], 0, 1)[:, None] * policies


def _push(walk: Row, step: Row) -> Row:
    nu = walk["nu"] + 0 * step["policy"][:, 0]
    after = walk["mdp"].push(nu[:, None] * step["policy"])
    walk["nu"] = after / np.add.reduce(after)
    return {"nu": nu}

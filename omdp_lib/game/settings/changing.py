"""The changing setting: one long walk, on which transitions change as well as rewards."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import one_hot
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Batch, Comparator, Outcome, Problem, best_of_totals
from omdp_lib.game.settings.continuing import MAX_ENUMERATED
from omdp_lib.game.settings.dynamics import CounterfactualRuns, Dynamics, Transitions
from omdp_lib.models.policies import as_policy, deterministic_policies

MAX_TABULATED = 1024
"""Up to this many pairs of states times runs, a block's moves are drawn from every state."""


class Changing(Problem):
    """Act for T steps while rewards and transitions change, and compete with the best of a class.

    After each step the learner sees ``observation.rewards`` and ``observation.transitions``,
    which is ``[x, a, y]`` and has no run axis. Beforehand it knows ``task.policies``, as
    ``[x, a, n]``, and ``task.start``. Each policy is credited with its exact expected reward from
    the start. The learner's total is averaged over its actions in the states that it visited.

    Parameters
    ----------
    transitions
        An array ``P[t, x, a, y]``, or a function that takes an array of consecutive round
        indices, counted from 0, and returns those rows of it. With a function, memory does not
        grow with T. It may be asked for a round more than once, and must give the same answer.
    rewards
        An array ``rewards[t, x, a]`` in [0, 1], or an `Oblivious` or `Adaptive` adversary.
    policies
        The class, each as actions ``[x]`` or probabilities ``[x, a]``. By default all the
        deterministic policies, which is possible up to 12 states with two actions.
    start
        The first state.

    Examples
    --------
    >>> import omdp_lib as om
    >>> stay, swap = np.eye(2), np.eye(2)[::-1]
    >>> P = np.array([stay, swap, stay])[:, :, None].repeat(2, axis=2)
    >>> problem = om.Changing(P, [[[1, 0], [0, 1]]] * 3, policies=[[0, 0], [0, 1]])
    >>> om.run(om.Fixed([[1, 0], [1, 0]]), problem).final_regret
    array([1.])
    """

    setting = "changing"
    unit = "Step"
    bounds_hold = plays_blocks = True

    def __init__(
        self,
        transitions: Transitions,
        rewards: Rewards,
        policies: Sequence[ArrayLike] | None = None,
        start: int = 0,
    ) -> None:
        super().__init__(rewards, "full", x=None, a=None)
        X, A = self.shape
        self.start = validate.count("start", start, 0, X - 1)
        if policies is None:
            if A**X * X * A > MAX_ENUMERATED:
                raise ValueError(
                    f"policies is None, but the {A}^{X} deterministic policies are too many to "
                    "follow: pass policies=[...] to compete with"
                )
            self.policies = deterministic_policies(X, A)
        else:
            self.policies = _stacked(policies, X, A)
        self.policies.flags.writeable = False
        self.dynamics = Dynamics(transitions, self.T, X, A)
        self.known |= {"policies": self.policies, "start": self.start}
        self.withheld |= {
            "mdp": "the transitions change; each round's are in observation.transitions",
            "transitions": "they are revealed after each round, in observation.transitions",
            "kappa": "it depends on transitions that are still to come; only bound() may use it",
        }

    @cached_property
    def kappa(self) -> float:
        """The largest total variation between two rows of one policy's chain in one round.

        If that takes over 200 million comparisons, it is an upper bound.
        """
        return self.dynamics.kappa(self.policies)

    @property
    def mixing_time(self) -> float:
        """``-1 / ln(kappa)``, which is infinite if `kappa` is 1."""
        if self.kappa == 1:
            return math.inf
        return -1 / math.log(self.kappa) if self.kappa else 0.0

    def hidden(self) -> dict[str, Any]:
        return {"kappa": self.kappa}

    def revealed(self, begin: int, end: int) -> dict[str, Array]:
        return {"transitions": self.dynamics.block(begin, end)}

    def round_floats(self, runs: int) -> int:
        X, A, N = self.policies.shape
        return max(X * A * runs, N * runs // 4, X * A * max(X, N) // 4)

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        before = 0 if last is None else int(last["t"][0])
        x = np.full(u.shape[-1], self.start) if last is None else last["next_state"]
        by_action = np.broadcast_to(policy, rewards.shape).swapaxes(0, 1)
        P = self.dynamics.block(before, before + u.size // len(x)).transpose(3, 0, 1, 2)
        t = batch[0] if u.ndim == 2 else 0
        if u.ndim == 2:
            x = _walk(x, by_action, P, u, w)
        a = draw(by_action[:, x, *batch], u)
        y = draw(P[:, t, x, a], w)
        done = np.full(x.shape, before + t + 1)
        reward = rewards[x, a, *batch]
        return {"t": done, "state": x, "action": a, "reward": reward, "next_state": y}

    def occupancy(self, policies: Array, outcome: Outcome) -> Array:
        return one_hot(outcome["state"], self.n_states)[:, None] * policies

    def comparator(self) -> Comparator:
        fixed, played = CounterfactualRuns(self.policies, self.start), 0
        best = best_of_totals(lambda G: G.max(0))

        def comparator(rewards: Array, ends: IntArray) -> tuple[Array, Array]:
            nonlocal played
            begin, played = played, played + rewards.shape[-2]
            return best(fixed.advance(rewards, self.dynamics.block(begin, played)), ends)

        return comparator


def _stacked(policies: Iterable[ArrayLike], X: int, A: int) -> Array:
    """Check a class of policies, and return it as ``[x, a, n]``."""
    if isinstance(policies, Mapping):
        raise ValueError("policies is a mapping, but it must be a list: pass its values")
    listed = list(policies) if np.iterable(policies) and isinstance(policies, Sized) else []
    if not listed:
        raise ValueError(f"policies is {policies!r}, but it must list at least one policy")
    if np.isscalar(listed[0]):
        raise ValueError(
            f"policies[0] is {listed[0]!s}, but it must be a whole policy: "
            "for a class of one, pass [policy]"
        )
    checked = [as_policy(f"policies[{n}]", one, X, A) for n, one in enumerate(listed)]
    return np.stack(checked, axis=-1)


def _walk(x: IntArray, laws: Array, P: Array, u: Array, w: Array) -> IntArray:
    """Return the states ``[t, run]`` from `x` on, by ``laws[a, x, t, run]``, ``P[y, t, x, a]``."""
    X, run = len(P), np.arange(len(x))
    states = np.empty(u.shape, np.intp)
    moves = None
    if X * X * len(x) <= MAX_TABULATED:
        moves = draw(
            P[:, np.arange(len(u))[:, None], np.arange(X)[:, None, None], draw(laws, u)], w
        )
    for t in range(len(u)):
        states[t] = x
        if moves is None:
            x = draw(P[:, t, x, draw(laws[:, x, t, run], u[t])], w[t])
        else:
            x = moves[x, t, run]
    return states

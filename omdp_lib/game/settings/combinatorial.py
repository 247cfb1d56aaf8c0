"""Online combinatorial optimisation: an action is a set of components, and earns their sum."""

from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Batch, Comparator, Outcome, Problem, best_of_totals
from omdp_lib.models.action_sets.base import ActionSet


class Combinatorial(Problem):
    """Choose a subset, path, matching or tree in every round, and compete with the best fixed one.

    The actions are never listed. A learner declares ``settings = ("combinatorial",)`` and finds
    the oracle in ``task.action_set``. Its `act` returns the action itself, a vector of 0 and 1.
    It then sees every component's reward in ``observation.rewards``.

    Parameters
    ----------
    action_set
        `Subsets`, `Paths`, `Matchings`, `SpanningTrees` or an `Oracle`.
    rewards
        An array ``rewards[t, i]`` in [0, 1], one for each component, that all runs share, or an
        `Oblivious` or `Adaptive` adversary.
    switching_cost
        Charged once whenever the action differs from the one before, in however many components.
        Regret includes it.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Combinatorial(om.Subsets(100, 20), om.instances.coins(500, 100))
    >>> result = om.run(om.LazyLeader(), problem, record=["action"])
    >>> result.history["action"].shape, int(result.history["action"][-1].sum())
    ((500, 100, 1), 20)
    """

    setting = "combinatorial"
    has_states = False
    bounds_hold = plays_blocks = True

    def __init__(self, action_set: ActionSet, rewards: Rewards, switching_cost: float = 0) -> None:
        if not isinstance(action_set, ActionSet):
            raise ValueError(
                f"action_set has type {type(action_set).__name__}, but it must be a set such as "
                "om.Subsets(d, L). Wrap a function of your own as om.Oracle(function, d, L)"
            )
        super().__init__(rewards, "full", i=action_set.d)
        self.action_set = self.known["action_set"] = action_set
        self.switching_cost = validate.number("switching_cost", switching_cost, 0, 1e100)
        self.steps = self.shape
        self.withheld["n_actions"] = "the actions are not listed; see task.action_set"

    def uniforms(self, streams: Streams, rounds: int, runs: int) -> tuple[Array, Array]:
        unused = np.zeros((rounds, runs))
        return unused, unused

    def check(self, name: str, laws: Array, before: int) -> None:
        new = np.ones(laws.shape[1:], bool)
        new[1:] = (laws[:, 1:] != laws[:, :-1]).any(0)
        bad = np.zeros_like(new)
        bad[new] = ~self.action_set.contains(laws[:, new])
        if bad.any():
            t, run = validate.first(bad)
            where, action = f"{name}.act() in round {before + t + 1}, run {run}", laws[:, t, run]
            odd = (action != 0) & (action != 1)
            validate.refuse(f"{where}: action", action, odd, "it must be 0 or 1")
            raise ValueError(
                f"{where}: the components {np.flatnonzero(action).tolist()} are not an action: "
                "the oracle does not return them when they alone have positive weight"
            )

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        action = np.broadcast_to(policy == 1, rewards.shape)
        return {"action": action.astype(np.intp), "reward": action * rewards}

    def occupancy(self, policies: Array, outcome: Outcome) -> Array:
        return policies

    def comparator(self) -> Comparator:
        return best_of_totals(lambda G: (self.action_set.maximise(G) * G).sum(0))

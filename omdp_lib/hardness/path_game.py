"""Shortest paths whose edges change, as a problem for `om.run`, and the base of its learners."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import leaders
from omdp_lib.game.adversary import Rewards
from omdp_lib.game.problem import Batch, Comparator, Outcome, Problem, RunningTotal
from omdp_lib.game.protocol import Observation
from omdp_lib.hardness.graphs import AllPolicies, action_values, earnings, occupancy, targets, walk
from omdp_lib.hardness.listing import best_member
from omdp_lib.hardness.shown import ShownLearner, advance
from omdp_lib.models.layered import as_layers


class Rewired(Problem):
    """See the episode's graph, walk through it, and then see all its rewards.

    The comparator is the best fixed policy, which takes the same action in a state wherever that
    leads. It is found by listing all ``A ** X`` policies, and more than 2^22 are refused.

    Parameters
    ----------
    sizes
        The number of states in each layer, starting with 1. States are numbered layer by layer.
    graphs
        ``graphs[t, x, a]`` is the state of the next layer that action a leads to from x. From
        the last layer it is X, the end. All runs share the graphs.
    rewards
        An array ``rewards[t, x, a]`` in [0, 1], or an `Oblivious` or `Adaptive` adversary.
    means
        ``means[x, a]`` declares that the rewards are drawn afresh in each episode with these
        means, whatever the graphs. That is taken on trust, and the learner is not told the means.
        The comparator then takes each episode's best path for the means, and nothing is listed.

    Examples
    --------
    >>> import omdp_lib as om
    >>> means = np.array([[0.5, 0.5], [0.9, 0.7], [0.1, 0.2]])
    >>> graphs = om.hardness.random_graphs([1, 2], T=500)
    >>> problem = Rewired([1, 2], graphs, om.instances.iid(500, means), means)
    >>> result = om.run(om.hardness.FollowTheMeans(), problem, runs=8)
    >>> bool(result.final_regret.mean() < result.bound)
    True
    """

    setting = "rewired"
    unit = "Episode"
    bounds_hold = True

    def __init__(
        self,
        sizes: Sequence[int],
        graphs: ArrayLike,
        rewards: Rewards,
        means: ArrayLike | None = None,
    ) -> None:
        self.layers = as_layers(sizes)
        super().__init__(rewards, "full", x=self.layers[-1].stop, a=None)
        X, A = self.n_states, validate.count("the number of actions", self.n_actions, 2)
        wiring = validate.finite("graphs", graphs)
        validate.shaped("graphs", wiring, t=self.T, x=X, a=A)
        first, stop = targets(self.layers)
        astray = (wiring < first) | (wiring >= stop) | (wiring % 1 != 0)
        rule = f"it must be a state of the next layer, or {X} from the last layer"
        validate.refuse("graphs", wiring, astray, rule)
        self.graphs = wiring.astype(np.intp)
        self.graphs.flags.writeable = False
        self.means = None if means is None else validate.unit_interval("means", means).copy()
        if self.means is not None:
            validate.shaped("means", self.means, x=X, a=A)
        self.steps = (len(self.layers),)
        self.known |= {"layers": self.layers, "shown": self.graphs[0]}
        self.known["against_means"] = means is not None
        self.withheld["mdp"] = "the edges change in every episode, so there is no one MDP"

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        t, ahead = advance(last, self.graphs, u.shape[1])
        return walk(self.graphs[t], policy, rewards, u) | ahead

    def occupancy(self, policies: Array, outcome: Outcome) -> Array:
        graphs = np.moveaxis(self.graphs[outcome["played"][:, 0] - 1], 0, -1)
        return occupancy(self.layers, graphs, policies)

    def comparator(self) -> Comparator:
        if self.means is not None:
            return self._best_paths(self.means)
        advice = "use a smaller graph, or give means if the rewards are stochastic"
        listed = AllPolicies(self.layers, self.n_actions, advice)
        return best_member(self.graphs, lambda g, r: earnings(listed.paths(g), r), listed.size)

    def _best_paths(self, means: Array) -> Comparator:
        totals, played = RunningTotal(), 0

        def comparator(rewards: Array, ends: IntArray) -> tuple[Array, Array]:
            nonlocal played
            begin, played = played, played + rewards.shape[-2]
            wiring = np.moveaxis(self.graphs[begin:played], 0, -1)
            mean = np.broadcast_to(means[..., None, None], (*wiring.shape, 1))
            policy = leaders(action_values(self.layers, wiring, mean), axis=1)
            best = totals((occupancy(self.layers, wiring, policy) * rewards).sum((0, 1)), ends)
            return best, best

        return comparator


class PathLearner(ShownLearner):
    """A learner for `Rewired`: write `route` and `learn`, and `begin` if it needs to prepare."""

    settings = ("rewired",)

    def route(self, graph: IntArray) -> Array:
        """Return a policy for ``graph[x, a]``: ``[x, a]`` for all runs, or ``[x, a, run]``."""
        raise NotImplementedError(f"{type(self).__name__} must define route(graph)")

    def learn(self, observation: Observation) -> None:
        """Learn from the walk and from ``observation.rewards[x, a, run]``."""

    def policy_for(self, graph: IntArray) -> Array:
        """Return `route` with a run axis."""
        policy = validate.floats(f"what {self.name}.route() returns", self.route(graph))
        if policy.shape == graph.shape:
            return policy[..., None].repeat(self.runs, -1)
        X, A = graph.shape
        validate.shaped(f"{self.name}.route()", policy, x=X, a=A, run=self.runs)
        return policy

    def act(self) -> Array:
        return self.policy_for(self.shown)

    def update(self, observation: Observation) -> None:
        self.learn(observation)
        super().update(observation)

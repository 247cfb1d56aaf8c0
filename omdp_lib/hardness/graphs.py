"""Layered graphs. ``graph[x, a]`` is the state that action a leads to, and X is the end."""

from collections.abc import Sequence

import numpy as np

from omdp_lib.core import memory, validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.problem import Outcome
from omdp_lib.hardness.listing import class_size
from omdp_lib.models.layered import Layers, as_layers


def targets(layers: Layers) -> tuple[IntArray, IntArray]:
    """Return columns ``[x, 1]`` with the first state that x may lead to, and one past the last."""
    sizes, stops = [each.stop - each.start for each in layers], [each.stop for each in layers]
    return np.repeat(stops, sizes)[:, None], np.repeat([*stops[1:], stops[-1] + 1], sizes)[:, None]


def random_graphs(sizes: Sequence[int], T: int, n_actions: int = 2, seed: int = 0) -> IntArray:
    """Return ``graphs[t, x, a]`` in which each edge leads to a uniform state of the next layer.

    >>> random_graphs([1, 1], T=1).tolist()
    [[[1, 1], [2, 2]]]
    """
    layers = as_layers(sizes)
    shape = (validate.count("T", T), layers[-1].stop, validate.count("n_actions", n_actions, 2))
    memory.require(shape[0] * shape[1] * shape[2], "the graphs", "lower T or sizes")
    return np.random.default_rng(validate.count("seed", seed, 0)).integers(*targets(layers), shape)


def action_values(layers: Layers, graphs: IntArray, r: Array, policy: Array | None = None) -> Array:
    """Return ``q[x, a, t, run]`` of a policy of that shape, or of the best one, unchecked.

    `r` has that shape too, and ``graphs[x, a, t]`` holds one graph for each t.
    """
    q = np.array(r, float)
    v, t = np.zeros((len(q) + 1, *q.shape[2:])), np.arange(q.shape[2])
    for layer in reversed(layers):
        q[layer] += v[graphs[layer], t]
        v[layer] = q[layer].max(1) if policy is None else (policy[layer] * q[layer]).sum(1)
    return q


def occupancy(layers: Layers, graphs: IntArray, policy: Array) -> Array:
    """Return a policy's ``omega[x, a, t, run]``. The shapes are as in `action_values`."""
    mu, t = np.zeros((len(policy) + 1, *policy.shape[2:])), np.arange(policy.shape[2])
    mu[0] = 1
    for layer in layers:
        np.add.at(mu, (graphs[layer], t), mu[layer, None] * policy[layer])
    return mu[:-1, None] * policy


def walk(graph: IntArray, policy: Array, rewards: Array, u: Array) -> Outcome:
    """Follow ``policy[x, a, run]`` with the uniform numbers ``u[layer, run]``, unchecked."""
    runs = np.arange(u.shape[1])
    states, actions = np.zeros((len(u) + 1, len(runs)), np.intp), np.empty(u.shape, np.intp)
    for k in range(len(u)):
        actions[k] = draw(policy[states[k], :, runs].T, u[k])
        states[k + 1] = graph[states[k], actions[k]]
    reward = rewards[states[:-1], actions, runs]
    return {"state": states[:-1], "action": actions, "reward": reward, "next_state": states[1:]}


class AllPolicies:
    """The ``A ** X`` ways to give each state an action."""

    def __init__(self, layers: Layers, A: int, advice: str) -> None:
        self.L, X = len(layers), layers[-1].stop
        self.size = class_size(A, X, "policies", advice)
        actions = np.indices((A,) * X, np.min_scalar_type(X * A)).reshape(X, -1)
        self.edge = (actions + A * np.arange(X, dtype=actions.dtype)[:, None]).ravel()

    def paths(self, graph: IntArray) -> IntArray:
        """Return ``edges[layer, policy]``, the number ``x * A + a`` of each edge walked."""
        rows, each = graph.ravel() * self.size, np.arange(self.size)
        edges = np.empty((self.L, self.size), np.intp)
        edges[0] = self.edge[: self.size]
        for k in range(1, self.L):
            edges[k] = self.edge.take(rows.take(edges[k - 1]) + each)
        return edges


def earnings(paths: IntArray, rewards: Array) -> Array:
    """Return the total ``[policy, run]`` of ``rewards[x, a, run]`` along each of these paths."""
    flat = rewards.reshape(-1, rewards.shape[-1])
    return sum((flat.take(edges, 0) for edges in paths[1:]), flat.take(paths[0], 0))

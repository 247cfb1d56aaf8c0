"""The first steps of an MDP as layers, which all share its one kernel."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import memory, validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.models.layered import LayeredMDP, as_layers
from omdp_lib.models.mdp import MDP
from omdp_lib.models.policies import as_policy

MAX_HORIZON = 10_000

START = -1
"""Stands for a state before the first step, from which every action leads to a random start."""


class UnrolledMDP(LayeredMDP):
    """A `LayeredMDP` with a copy of each state of `mdp` for every step at which it can be reached.

    No transitions are copied unless `P` is read. If the start is random, one more layer comes
    first: its only state pays nothing, and every action there draws the start.

    Parameters
    ----------
    mdp
        An `MDP`, dense or sparse.
    horizon
        The number of steps.
    initial
        The distribution ``[x]`` of the first state. By default it is ``mdp.start``.

    Attributes
    ----------
    states, steps
        For each state of the layers, the state of `mdp` and the step, counted from 0. Both are -1
        for the state that draws the start.

    Examples
    --------
    >>> UnrolledMDP(MDP([[[0.5, 0.5]], [[0.0, 1.0]]]), 3).states.tolist()
    [0, 0, 1, 0, 1]
    """

    def __init__(self, mdp: MDP, horizon: int, initial: ArrayLike | None = None) -> None:
        if not isinstance(mdp, MDP):
            raise ValueError(f"mdp has type {type(mdp).__name__}, but it must be an om.MDP")
        X, A = mdp.n_states, mdp.n_actions
        self.base, self.horizon = mdp, validate.count("horizon", horizon, 1, MAX_HORIZON)
        memory.require((4 + A) * X * horizon, f"unrolling {horizon:,} steps", "lower the horizon")
        first = np.eye(1, X, mdp.start)[0] if initial is None else initial
        self.initial = validate.probabilities("initial", first)
        validate.shaped("initial", self.initial, x=X)
        reached = [self.initial > 0]
        while len(reached) < self.horizon:
            reached.append(mdp.push(np.outer(reached[-1], np.ones(A))) > 0)
        self.steps, self.states = np.nonzero(reached)
        self._reached = np.array(reached)
        self._place = np.maximum(self._reached.cumsum(1) - 1, 0)  # of a state within its layer
        self._lead = int(reached[0].sum() > 1)
        if self._lead:
            self.states, self.steps = np.append(START, self.states), np.append(START, self.steps)
        self.layers = as_layers([1] * self._lead + self._reached.sum(1).tolist())
        self.n_states, self.n_actions, self.start = len(self.states), A, 0

    @cached_property
    def P(self) -> tuple[Array, ...]:  # type: ignore[override]
        """A dense array for each layer, as `LayeredMDP` takes them."""
        A, sizes = self.n_actions, self.sizes
        floats = 2 * sum(x * A * y for x, y in pairwise(sizes))
        memory.require(floats, f"copying the transitions {self.horizon:,} times", "lower horizon")
        ends = np.ones((sizes[-1], A, 1))
        arrays = (*(self.expect(k, np.eye(n)) for k, n in enumerate(sizes[1:])), ends)
        for array in arrays:
            array.flags.writeable = False
        return arrays

    def expect(self, layer: int, v: Array) -> Array:
        if layer < self._lead:
            mean = np.tensordot(self.initial[self._reached[0]], v, 1)
            return np.broadcast_to(mean, (1, self.n_actions, *v.shape[1:]))
        # A state that the next layer lacks gets some other's value, and has probability 0.
        everywhere = v[self._place[layer + 1 - self._lead]]
        return self.base.expect(everywhere)[self.states[self.layers[layer]]]

    def push(self, layer: int, omega: Array) -> Array:
        trailing = (1,) * (omega.ndim - 2)
        if layer < self._lead:
            return self.initial[self._reached[0]].reshape(-1, *trailing) * omega.sum(1)
        step = layer - self._lead
        everywhere = omega[self._place[step]] * self._reached[step].reshape(-1, 1, *trailing)
        return self.base.push(everywhere)[self._reached[step + 1]]

    def step(self, layer: int, x: IntArray, a: IntArray, u: Array) -> IntArray:
        step = layer + 1 - self._lead
        if step == self.horizon:
            return 0 * x + self.n_states
        if layer < self._lead:
            y = draw(self.initial.reshape(-1, *(1,) * np.ndim(u)), u)
        else:
            y = self.base.step(np.take(self.states, x), a, u)
        return self.layers[layer].stop + np.take(self._place[step], y)

    def spread(self, rewards: ArrayLike) -> Array:
        """Return ``rewards[..., x, a]`` of the original MDP on the states of the layers."""
        r, shape = validate.finite("rewards", rewards), (self.base.n_states, self.n_actions)
        if r.shape[-2:] != shape:
            raise ValueError(f"rewards has shape {r.shape}, but it must end in the model's {shape}")
        return np.where(self.states[:, None] != START, r[..., self.states, :], 0.0)

    def by_step(self, policy: ArrayLike) -> Array:
        """Return a policy of the layers as ``[step, x, a]``, on the original states.

        It is uniform wherever a state cannot be reached at that step.
        """
        pi = as_policy("policy", policy, self.n_states, self.n_actions)
        table = np.full((*self._reached.shape, self.n_actions), 1 / self.n_actions)
        table[self._reached] = pi[self._lead :]
        return table

    def __repr__(self) -> str:
        return f"<UnrolledMDP: {self.horizon} steps, {self.n_states} states>"

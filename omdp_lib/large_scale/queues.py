"""The four-queue network of Rybko and Stolyar, with the rates of de Farias and Van Roy."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.large_scale.kronecker import Bracket, KroneckerMDP
from omdp_lib.large_scale.queue_transitions import (
    RULES,
    SERVED,
    SERVICE,
    kinds,
    line_step,
    move_table,
)
from omdp_lib.models.mdp import MDP

Policy: TypeAlias = str | Callable[[IntArray], ArrayLike] | ArrayLike

DENSE = 1000
"""Up to this many states the exact costs come from a dense `MDP`, with numpy alone."""

MOST_STATES = 5_000_000
"""The largest network whose states may be listed, as the exact costs require."""

BLOCK = 2**14
"""States for which a policy is asked at a time."""


def _actions(serve_1: NDArray[np.floating], serve_2: NDArray[np.floating]) -> Array:
    """Return ``[n, a]`` from the independent chances of serving queue 1 and queue 2."""
    chances = np.stack([serve_1, serve_2, 1 - serve_2, 1 - serve_1], -1)
    return np.stack([chances[..., served].prod(-1) for served in SERVED], -1)


def lbfs(x: IntArray) -> Array:
    """Last buffer first served: a server takes the queue that jobs leave by, unless it is empty."""
    return _actions(1.0 * (x[..., 3] == 0), 1.0 * (x[..., 1] > 0))


def longer(x: IntArray) -> Array:
    """Each server takes the longer of its two queues, and tosses a coin at a tie."""
    return _actions(*((1 + np.sign(x[..., i] - x[..., j])) / 2 for i, j in [(0, 3), (1, 2)]))


def threshold(k: int, m: int) -> Callable[[IntArray], Array]:
    """Return LBFS, except that a server feeds the other when that is about to run dry.

    Queue 1 is served while queue 2 holds fewer than k jobs, and queue 3 while queue 4 holds
    fewer than m. ``threshold(0, 0)`` is LBFS.
    """
    k, m = validate.count("k", k, 0), validate.count("m", m, 0)

    def policy(x: IntArray) -> Array:
        x1, x2, x3, x4 = np.moveaxis(x, -1, 0)
        serve_1 = (x4 == 0) | ((x1 > 0) & (x2 < k))
        return _actions(1.0 * serve_1, 1.0 * ((x2 > 0) & ((x3 == 0) | (x4 >= m))))

    return policy


def _coarse_grid(size: int) -> Array:
    """Return the indicators ``[length, block]`` of at most 8 blocks of about 4 lengths."""
    blocks = min(1 + size // 4, 8 if size > 30 else 6)
    return np.eye(blocks)[np.arange(size + 1) * blocks // (size + 1)]


HEURISTICS = {"LBFS": lbfs, "LONGER": longer}


class QueueNetwork:
    """Two servers and four queues. A step costs the number of jobs in the network.

    Jobs pass through queues 1 and 2, or through 3 and 4. One server chooses between queues 1 and
    4, the other between 2 and 3: the actions 0 to 3 serve (1, 2), (1, 3), (4, 2) and (4, 3).
    In a step a job arrives at each of queues 1 and 3 with probability 0.08, and a served queue
    finishes one with probability 0.12 (queues 1, 2) or 0.28 (queues 3, 4). The changes are added
    up, and jobs beyond a buffer are lost. A state is the four lengths, along a last axis.

    Parameters
    ----------
    buffers
        The four largest lengths. Nothing of the size of the state space is built until `states`,
        `mdp` or an exact cost asks for it; these refuse more than 5 million states.
    rule
        Under "guarded" an empty queue finishes nothing. Under "literal", the equation as
        Abbasi-Yadkori, Bartlett and Malek (2014) print it, it may, which creates a job downstream.

    Examples
    --------
    >>> network = QueueNetwork((9, 6, 6, 9), rule="guarded")
    >>> network.n_states, round(network.optimal_cost(), 3), round(network.average_cost("LBFS"), 3)
    (4900, 7.201, 8.148)
    """

    n_actions = 4

    def __init__(self, buffers: Sequence[int] = (9, 6, 6, 9), rule: str = "guarded") -> None:
        validate.shaped("buffers", validate.finite("buffers", buffers), queue=4)
        self.buffers = tuple(
            validate.count(f"buffers[{i}]", size, 1, 10**6) for i, size in enumerate(buffers)
        )
        self.rule = validate.one_of("rule", rule, RULES)
        self.shape = tuple(size + 1 for size in self.buffers)
        self.n_states = math.prod(self.shape)
        self._full = np.array(self.buffers)
        self._action, self._change, self._chance = move_table(rule)

    def __repr__(self) -> str:
        return f"QueueNetwork({self.buffers}, rule={self.rule!r})"

    def checked(self, x: ArrayLike) -> IntArray:
        """Return `x` as states ``[n, 4]``, and refuse any that the network does not have."""
        states = np.asarray(x)
        if states.ndim != 2 or states.shape[1] != 4 or states.dtype.kind not in "iu":
            raise ValueError("states must be integers with shape (n, 4), such as [[0, 1, 0, 2]]")
        outside = (states < 0) | (states > self._full)
        if outside.any():
            raise ValueError(
                f"the state {states[validate.first(outside)[0]].tolist()} lies outside the buffers "
                f"{self.buffers}: features and their policies fit only the network they are for"
            )
        return states

    def cost(self, x: IntArray) -> Array:
        """Return the number of jobs in the states ``[..., 4]``."""
        return np.sum(x, -1, dtype=float)

    def successors(self, x: IntArray) -> tuple[IntArray, IntArray, Array]:
        """List the moves out of ``x[n, 4]``, as in `Model`."""
        x = self.checked(x)
        y = np.clip(x[:, None] + self._change, 0, self._full)
        chance = self._chance[kinds(x, self._full)]
        return y, np.broadcast_to(self._action, chance.shape), chance

    def predecessors(self, y: IntArray) -> tuple[IntArray, IntArray, Array]:
        """List the moves into ``y[n, 4]``, as in `Model`."""
        wanted = self.checked(y)[:, None] - self._change
        x = np.clip(wanted, 0, self._full)
        chance = self._chance[kinds(x, self._full), np.arange(len(self._change))]
        return x, np.broadcast_to(self._action, chance.shape), chance * (x == wanted).all(-1)

    def states(self) -> IntArray:
        """List the states ``[x, 4]``, with the last queue changing fastest."""
        self._require_listable()
        return np.indices(self.shape, np.int32).reshape(4, -1).T

    @cached_property
    def mdp(self) -> MDP:
        """The network as an `MDP` that starts empty: dense up to 1,000 states, else sparse."""
        self._require_listable()
        X = self.n_states
        memory.require(1000 * X, f"the transition matrix of {X:,} states", "use smaller buffers")
        y, a, chance = self.successors(self.states())
        where = (4 * np.arange(X)[:, None] + a, np.ravel_multi_index(tuple(y.T), self.shape).T)
        if X <= DENSE:
            P = np.zeros((4 * X, X))
            np.add.at(P, where, chance)
            return MDP(P.reshape(X, 4, X))
        from scipy.sparse import csr_array

        real = chance > 0
        return MDP(csr_array((chance[real], (where[0][real], where[1][real])), (4 * X, X)))

    def table(self, policy: Policy) -> Array:
        """Return ``policy[x, a]`` from "LBFS", "LONGER", a function of ``x[n, 4]`` or an array."""
        if isinstance(policy, str):
            policy = HEURISTICS[validate.one_of("policy", policy, HEURISTICS)]
        if callable(policy):
            blocks = np.split(self.states(), range(BLOCK, self.n_states, BLOCK))
            policy = np.concatenate([np.atleast_1d(policy(block)) for block in blocks])
        validate.shaped("policy", validate.floats("policy", policy), x=self.n_states, a=4)
        return validate.probabilities("policy", policy)

    def average_cost(self, policy: Policy, tolerance: float = 1e-4) -> float:
        """Return the long-run mean number of jobs under a policy, given as for `table`."""
        if policy is None:
            raise ValueError("policy is None, but it must be a policy: see also optimal_cost()")
        return self.bracket(policy, tolerance).middle

    def optimal_cost(self, tolerance: float = 1e-4) -> float:
        """Return the least long-run mean number of jobs."""
        return self.bracket(None, tolerance).middle

    def bracket(self, policy: Policy | None = None, tolerance: float = 1e-4) -> Bracket:
        """Return bounds, at most `tolerance` apart, on a policy's average cost or on the optimum.

        Raises
        ------
        ConvergenceError
            If they will not close, as when, with more than 1,000 states, the policy's cost
            depends on the first state. With fewer the network starts empty.
        """
        tolerance = validate.positive("tolerance", tolerance)
        if self.n_states <= DENSE:
            jobs = np.repeat(self.cost(self.states())[:, None], 4, 1)
            if policy is None:
                cost = -self.mdp.solve(-jobs).gain
            else:
                cost = float((self.occupancy(policy) * jobs).sum())
            return Bracket(cost, cost)
        if policy is None:
            return self.solver().optimise(self.on_grid("LONGER"), tolerance)
        return self.solver().evaluate(self.on_grid(policy), tolerance)

    def occupancy(self, policy: Policy) -> Array:
        """Return the long-run share ``[x, a]`` of time that a policy spends on each pair."""
        table = self.table(policy)
        if self.n_states <= DENSE:
            return self.mdp.occupancy(table)
        return self.solver().stationary(self.on_grid(table)).reshape(-1, 1) * table

    def solver(self) -> KroneckerMDP:
        """Return the matrix-free solver behind the exact costs of a large network."""
        from scipy.sparse import csr_array

        self._require_listable()
        halves: list[list[Any]] = [[], []]
        jobs = []
        bases: list[Any] = []
        for line, full in enumerate(self._full.reshape(2, 2)):
            lengths = np.indices(tuple(full + 1)).reshape(2, -1).T
            n = len(lengths)
            for served in SERVED:
                service = (SERVICE * served).reshape(2, 2)[line]
                after, chances = line_step(lengths, full, service, self.rule)
                source, event = np.nonzero(chances)
                where = (source, after[source, event] @ [full[1] + 1, 1])
                halves[line].append(csr_array((chances[source, event], where), (n, n)))
            jobs.append(lengths.sum(1, dtype=float))
            bases.append(np.kron(_coarse_grid(full[0]), _coarse_grid(full[1])))
        return KroneckerMDP(halves[0], halves[1], np.add.outer(jobs[0], jobs[1]), bases)

    def on_grid(self, policy: Policy) -> Array:
        """Return a policy as the `solver` takes it: ``[a, first line, second line]``."""
        table = np.ascontiguousarray(self.table(policy).T)
        return table.reshape(4, self.shape[0] * self.shape[1], -1)

    def _require_listable(self) -> None:
        if self.n_states > MOST_STATES:
            raise ValueError(
                f"buffers is {self.buffers}, which makes {self.n_states:,} states, but exact work "
                f"lists them all and takes at most {MOST_STATES:,}"
            )

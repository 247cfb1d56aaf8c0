"""The flow equations of a layered MDP, in logarithms, and Newton's step for them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from omdp_lib.core import memory, validate
from omdp_lib.core.loops import traced
from omdp_lib.core.types import Array, BoolArray
from omdp_lib.learners.projection.tridiagonal import solve_tridiagonal
from omdp_lib.models.layered import LayeredMDP

NOWHERE = -1e300
"""The logarithm of zero. It is finite, so that the difference of two of them is a number."""

TOLERANCE = 1e-10
"""An excess is negligible below this times ``1 + |ln outflow|``: large logs have fewer decimals."""


class Balance(NamedTuple):
    """How some weights stand with the flow equations. Arrays are ``[layer, x, ..., problem]``.

    Attributes
    ----------
    excess
        ``ln(inflow / outflow)``, or 0 in a state that cannot be reached.
    policy, sources
        The share of each action in the outflow and, from layer 1 on, of each pair in the inflow.
    misfit, settled
        For each problem alone, the sum of the squared excesses, and whether all are negligible.
    """

    excess: Array
    policy: Array
    sources: Array
    misfit: Array
    settled: BoolArray


class Flows:
    """The equations for log-weights ``z[x, a, problem]``. Inside, all layers have one width."""

    def __init__(self, mdp: LayeredMDP) -> None:
        L, W, A = self.shape = len(mdp.layers), max(mdp.sizes), mdp.n_actions
        self.size = L * W * W * A
        memory.require(6 * self.size, "the projection", "use smaller layers")
        self.slots = np.concatenate([k * W + np.arange(len(P)) for k, P in enumerate(mdp.P)])
        padded = np.zeros((L - 1, W, A, W))
        self.reachable = np.zeros((L, W), bool)
        self.reachable[0, 0] = True
        for k, P in enumerate(mdp.P[:-1]):
            padded[k, : len(P), :, : P.shape[2]] = P
            self.reachable[k + 1] = padded[k, self.reachable[k]].any((0, 1))
        self.states = np.zeros((L, W), np.intp)
        self.states.flat[self.slots] = np.arange(mdp.n_states)
        self.minus_P = -padded.swapaxes(2, 3)  # [layer, x, y, a]
        self.rows = padded.reshape(L - 1, W * A, W)  # [layer, pair, y]
        into = self.rows.swapaxes(1, 2)
        self.log_into = np.log(into, out=np.full(into.shape, NOWHERE), where=into > 0)[..., None]
        self.into, self.eye = into[:, None].copy(), np.eye(W)[..., None]

    def reachable_part(self, log_weights: Array) -> Array:
        """Check ``[x, a, ...]``, and return ``[x, a, problem]`` with no weight out of reach."""
        if not traced(log_weights):
            log_weights = validate.finite("log_weights", log_weights)
        z = log_weights.reshape(*log_weights.shape[:2], -1)
        memory.require(6 * self.size * z.shape[2], "the projection", "lower runs")
        return np.where(self.reachable.flat[self.slots][:, None, None], z, NOWHERE)

    def pad(self, z: Array, outside: float = NOWHERE) -> Array:
        """Turn ``[x, a, problem]`` into ``[layer, x, a, problem]``, with `outside` out of reach."""
        return np.where(self.reachable[..., None, None], z[self.states], outside)

    def unpad(self, z: Array) -> Array:
        """Turn ``[layer, x, a, problem]`` into ``[x, a, problem]``."""
        return z.reshape(-1, *z.shape[2:])[self.slots]

    def balance(self, z: Array) -> Balance:
        """Compare what enters each state with what leaves it. A flow of 1 enters the start."""
        z = self.pad(z)
        L, W, A, n = z.shape
        log_outflow, policy = _log_total(z)
        log_inflow, sources = _log_total(z[:-1].reshape(L - 1, 1, W * A, n) + self.log_into)
        log_inflow = np.concatenate([np.zeros((1, W, n)), log_inflow])
        excess = np.where(self.reachable[..., None], log_inflow - log_outflow, 0)
        settled = (np.abs(excess) <= TOLERANCE * (1 + np.abs(log_outflow))).all((0, 1))
        return Balance(excess, policy, sources, np.einsum("lxn,lxn->n", excess, excess), settled)

    def derivative(self, balance: Balance) -> tuple[Array, Array, Array]:
        """Return the three bands of blocks of the excess's derivative in v, at ``z + B v``."""
        L, W, A, n = balance.policy.shape
        # The excess of a state changes by the mean of B v over its sources, less the mean over
        # its actions. The weights of these means sum to 1, however little mass the state has.
        sources = balance.sources * self.reachable[1:, :, None, None]
        below = -np.add.reduce(sources.reshape(L - 1, W, W, A, n), 3)
        diagonal = np.concatenate([np.zeros((1, W, W, n)), self.into @ sources]) + self.eye
        return below, diagonal, self.minus_P @ balance.policy[:-1]

    def solve_linearised(self, balance: Balance) -> Array:
        """Return the v for which adding ``B v`` would remove the excess, if that were linear."""
        return solve_tridiagonal(*self.derivative(balance), -balance.excess)

    def B(self, v: Array) -> Array:
        """Return the successor's mean of ``v[layer, x, problem]`` less the state's own."""
        (L, W, A), n = self.shape, v.shape[2]
        ahead = (self.rows @ v[1:]).reshape(L - 1, W, A, n)
        return self.unpad(np.concatenate([ahead, np.zeros((1, W, A, n))]) - v[:, :, None])


flows_of = lru_cache(maxsize=4)(Flows)
"""The `Flows` of an MDP, built once for all the episodes of a game."""


def _log_total(logs: Array) -> tuple[Array, Array]:
    """Return the log of the sum of ``exp(logs)`` over axis 2, and each term's share."""
    top = np.maximum.reduce(logs, 2, keepdims=True)
    shares = np.exp(logs - top)
    total = np.add.reduce(shares, 2, keepdims=True)
    return (top + np.log(total))[:, :, 0], shares / total

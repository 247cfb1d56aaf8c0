"""The relative-entropy projection on to the occupancy measures of all plausible models."""

from typing import Any, NamedTuple

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.types import Array, BoolArray
from omdp_lib.game.protocol import Task
from omdp_lib.learners.confidence.balls import Balls
from omdp_lib.learners.confidence.boxes import Boxes
from omdp_lib.learners.projection.rows import TINY, nearest_rows

TOLERANCE = 1e-9
"""The projection stops when inflow and outflow agree this closely in every state."""

RIDGE = 1e-13
"""Keeps the Hessian invertible when no plausible model reaches some state."""

FLOOR = 1e-30
"""Smaller masses and probabilities are raised to this, so that the values v stay moderate.
That adds no more than the extra mass to any relative entropy in a regret bound."""

MAX_STEPS = 500
MAX_HALVINGS = 50

REACH = 2.0
"""The most that one step of Newton's method moves the value of a state."""


class _Point(NamedTuple):
    """The dual function at some values v, and the measure that they give."""

    height: Array
    log_omega: Array
    omega: Array
    p: Array
    groups: list[BoolArray]


class MoveMeasures:
    """Measures ``omega(x, a, y)`` on the moves of a layered MDP whose transitions are unknown.

    A measure is kept as two arrays, ``log_omega[x, a, run]`` and the rows ``p[x, a, y, run]``,
    and is ``exp(log_omega) * p``. Here y is counted within the next layer, and rows are padded
    with zeros to the widest layer.

    Attributes
    ----------
    real : array [x, 1, y, 1]
        True where y is a successor and not padding.
    entropy
        That of the `uniform` measure: the sum over the layers of the logarithm of their moves.
    """

    def __init__(self, task: Task) -> None:
        X, A, self.layers = task.n_states, task.n_actions, task.layers
        self._sizes = np.array([layer.stop - layer.start for layer in self.layers])
        self._firsts = np.array([layer.start for layer in self.layers])
        widths = np.repeat([*self._sizes[1:], 1], self._sizes)[:, None]
        self.entropy = float(np.log(self._sizes * A * widths[self._firsts, 0]).sum())
        y = np.arange(widths.max())
        numbers = X * task.runs * (3 * X + 4 * A * (len(y) + 2) ** 2)
        memory.require(numbers, "the projection", "use fewer states or runs")
        self._shape = (X, A, len(y), task.runs)
        self.real = (y < widths)[:, None, :, None]
        # The terminal state, whose value is 0, has the number X. So has the padding.
        after = np.repeat(self._firsts + self._sizes, self._sizes)[:, None]
        self._successor = np.where(y < widths, after + y, X)
        # A state's part of the Hessian concerns its successors and, last, the state itself.
        near = np.column_stack([self._successor, range(X)])
        run = np.arange(task.runs)[:, None, None] * (X + 1)
        self._entries = (run + near).ravel()
        self._cells = ((run + near)[..., None] * (X + 1) + near[:, None]).ravel()

    def uniform(self) -> tuple[Array, Array]:
        """Return the measure that is uniform on the moves of each layer."""
        p = np.broadcast_to(self.real / self.real.sum(2, keepdims=True), self._shape).copy()
        return self._normalised(np.zeros_like(p[:, :, 0])), p

    def project(self, log_omega: Array, p: Array, sets: Balls | Boxes) -> tuple[Array, Array]:
        """Return the nearest measure that conserves flow and has every row in `sets`.

        Given values v, each row ``w = p * exp(v(y))`` is replaced by the nearest row p' of its
        set, and the pair's mass is multiplied by ``exp(-KL(p' || w) - v(x))``. The right v
        minimises the convex function ``v(x0) + total mass``, whose gradient is inflow minus
        outflow. Newton's method finds it, halving any step that does not descend.
        """
        log_omega = np.maximum(self._normalised(log_omega), np.log(FLOOR))
        v = np.zeros((len(p) + 1, p.shape[-1]))
        point = self._dual(v, log_omega, p, sets)
        for _ in range(MAX_STEPS):
            moves = self._moves(point)
            gradient = self._gradient(point, moves)
            if np.abs(gradient).max() <= TOLERANCE:
                return point.log_omega, point.p * self.real
            # Without this, a state with almost no mass could take a huge step and stall the rest.
            hessian = self._hessian(point, moves, RIDGE + np.abs(gradient) / REACH)
            step = np.linalg.solve(hessian, -gradient[..., None])[..., 0].T
            step /= np.maximum(np.abs(step).max(0) / REACH, 1)
            before = point.height + 1e-13 * len(self.layers)  # allow for rounding
            v[:-1] += step
            for _ in range(MAX_HALVINGS):
                point = self._dual(v, log_omega, p, sets)
                too_far = point.height > before + 0.1 * (gradient.T * step).sum(0)
                if not too_far.any():
                    break
                step[:, too_far] /= 2
                v[:-1] -= step * too_far
        raise ValueError(
            f"the projection has not converged after {MAX_STEPS} steps: "
            f"inflow and outflow still differ by {np.abs(gradient).max():.3g}"
        )

    def _normalised(self, log_omega: Array) -> Array:
        """Give each layer the mass 1, which does not change the projection."""
        totals = np.logaddexp.reduceat(np.logaddexp.reduce(log_omega, 1), self._firsts)
        return log_omega - totals.repeat(self._sizes, 0)[:, None]

    def _dual(self, v: Array, log_omega: Array, p: Array, sets: Balls | Boxes) -> _Point:
        ahead = v[self._successor][:, None]
        top = ahead.max(2, keepdims=True, where=self.real, initial=-np.inf)
        w = np.maximum(p, FLOOR) * np.exp((ahead - top) * self.real) * self.real
        total = w.sum(2, keepdims=True)
        w = np.maximum(w / total, TINY)
        nearest, groups = nearest_rows(w, sets)
        divergence = (nearest * np.log(np.maximum(nearest, TINY) / w)).sum(2)
        log_omega = log_omega + (np.log(total) + top)[:, :, 0] - divergence - v[:-1, None]
        omega = np.exp(log_omega)
        return _Point(v[0] + omega.sum((0, 1)), log_omega, omega, nearest, groups)

    def _moves(self, point: _Point) -> Array:
        """Return ``[run, x, a, y]``: each pair's row, and then -1 for the state that it leaves."""
        X, A, Y, runs = point.p.shape
        moves = np.empty((runs, X, A, Y + 1))
        moves[..., :Y], moves[..., Y] = point.p.transpose(3, 0, 1, 2), -1
        return moves

    def _gradient(self, point: _Point, moves: Array) -> Array:
        """Return inflow minus outflow, ``[run, x]``."""
        gradient = self._by_state(np.einsum("xar,rxay->rxy", point.omega, moves))
        gradient[:, 0] += 1
        return gradient

    def _hessian(self, point: _Point, moves: Array, damping: Array) -> Array:
        """Return the Hessian ``[run, x, x]``, with `damping` added to its diagonal."""
        runs, X = damping.shape
        # A row moves with v too, which adds the covariance of the successor in each of its groups.
        rows = np.zeros((1 + len(point.groups), *moves.shape))
        rows[0] = moves
        for part, group in zip(rows[1:], point.groups, strict=True):
            part[..., :-1] = (point.p * group).transpose(3, 0, 1, 2)
        weighted = rows * point.omega.transpose(2, 0, 1)[..., None]
        diagonal = self._by_state(np.einsum("grxay->rxy", weighted[1:])) + damping
        weighted[1:] /= -np.maximum(np.einsum("grxay->grxa", rows[1:]), TINY)[..., None]
        blocks = np.add.reduce(weighted.mT @ rows)
        hessian: Any = np.bincount(self._cells, blocks.ravel(), runs * (X + 1) ** 2)
        hessian.reshape(runs, -1)[:, : -1 : X + 2] += diagonal
        return hessian.reshape(runs, X + 1, X + 1)[:, :X, :X]

    def _by_state(self, values: Array) -> Array:
        """Add up ``values[run, x, y]``, laid out like `_moves`, by the state that y stands for."""
        runs, X, _ = values.shape
        totals: Any = np.bincount(self._entries, values.ravel(), runs * (X + 1))
        return totals.reshape(runs, X + 1)[:, :X]

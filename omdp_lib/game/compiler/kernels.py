"""JAX's side of the calls for which `jax.numpy` differs from numpy, or is slow on small arrays.

A round makes a few dozen calls on arrays of a few dozen numbers. XLA can turn a whole loop of them
into one function, but only if none calls a library such as LAPACK.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

SHORT = 16
"""A running sum of so many terms is written out, and a matrix product of twice as many."""

SOLVED_INLINE = 600
"""Linear systems with more coefficients than this, over all runs, go to LAPACK."""


def _getitem(array: Any, index: Any) -> Any:
    # An index out of range gives NaN, which sends the engine to numpy for its IndexError.
    return jnp.asarray(array).at[index].get(mode="fill")


def _setitem(array: Any, index: Any, values: Any) -> Any:
    array = jnp.asarray(array)
    values = jnp.asarray(values, array.dtype)
    parts = index if isinstance(index, tuple) else (index,)
    if index is ...:
        return jnp.broadcast_to(values, array.shape)
    if not any(isinstance(part, jax.Array) for part in parts):
        places = np.arange(array.size).reshape(array.shape)[index]
        source = np.full(array.size, -1)
        source[places.ravel()] = np.arange(places.size)
        source = source.reshape(array.shape)
        new = jnp.broadcast_to(values, places.shape).ravel()
        return jnp.where(source >= 0, new[source], array) if places.size else array
    *whole, last = parts
    if all(isinstance(part, slice) and part == slice(None) for part in whole) and _integer(last):
        shape = array.shape[: len(whole)] + array.shape[len(parts) :]
        return lax.dynamic_update_index_in_dim(
            array, jnp.broadcast_to(values, shape), last, len(whole)
        )
    if isinstance(index, jax.Array) and index.dtype == bool and not values.ndim:
        return jnp.where(
            index.reshape(index.shape + (1,) * (array.ndim - index.ndim)), values, array
        )
    places = jnp.arange(array.size).reshape(array.shape)[index]
    new, places = jnp.broadcast_to(values, places.shape).ravel(), places.ravel()

    def assign(k: Any, flat: Any) -> Any:
        return lax.dynamic_update_index_in_dim(flat, new[k], places[k], 0)

    return lax.fori_loop(0, len(places), assign, array.ravel()).reshape(array.shape)


def _integer(index: Any) -> bool:
    return isinstance(index, jax.Array) and not index.ndim and index.dtype != bool


def _cumsum(array: Any, axis: int | None = None, **options: Any) -> Any:
    """Add in numpy's order, so that a term of zero leaves the sum exactly as it was."""
    if axis is None or options or array.dtype != float:
        return jnp.cumsum(array, axis, **options)
    terms = jnp.moveaxis(array, axis, 0)
    if len(terms) <= SHORT:
        reached = np.tri(len(terms), dtype=bool).T.reshape(len(terms), -1, *(1,) * (terms.ndim - 1))
        sums = reduce(lax.add, (jnp.where(*pair, 0) for pair in zip(reached, terms, strict=True)))
    else:
        sums = lax.scan(lambda total, term: (total + term,) * 2, 0 * terms[0], terms)[1]
    return jnp.moveaxis(sums, 0, axis)


def _matmul(left: Any, right: Any) -> Any:
    if min(left.ndim, right.ndim) < 2 or not 0 < left.shape[-1] <= 2 * SHORT:
        return jnp.matmul(left, right)
    terms = (left[..., k, None] * right[..., k, None, :] for k in range(left.shape[-1]))
    return reduce(jnp.add, terms)


def _solve(matrix: Any, right: Any) -> Any:
    """Gauss-Jordan elimination with partial pivoting, with the systems side by side."""
    n = matrix.shape[-1]
    if matrix.size > SOLVED_INLINE or matrix.shape[:-1] != right.shape[:-1]:
        return jnp.linalg.solve(matrix, right)
    both = jnp.concatenate([matrix, right], -1, dtype=float)
    rows = jnp.moveaxis(both.reshape(math.prod(matrix.shape[:-2]), n, -1), 0, -1)
    row, free, order = np.arange(n)[:, None], jnp.ones(rows[:, 0].shape, bool), []
    for _ in range(n):  # Each step drops its column, and no row changes its place.
        size = jnp.where(free, jnp.abs(rows[:, 0]), -1)
        chosen = row == jnp.where(size == size.max(0), row, n).min(0)
        pivot = jnp.where(chosen[:, None], rows, 0).sum(0)
        pivot = pivot[1:] / pivot[0]
        rows = jnp.where(chosen[:, None], pivot, rows[:, 1:] - rows[:, :1] * pivot)
        free = free & ~chosen
        order.append(chosen)
    rows = jnp.where(jnp.stack(order)[:, :, None], rows, 0).sum(1)
    return jnp.moveaxis(rows, -1, 0).reshape(right.shape)


KERNELS: dict[str, Callable[..., Any]] = {
    "getitem": _getitem,
    "setitem": _setitem,
    "matmul": _matmul,
    "linalg.solve": _solve,
    "cumsum": _cumsum,
    "add.accumulate": lambda array, axis=0: _cumsum(array, axis),
    "add.reduce": lambda array, axis=0, **options: jnp.sum(array, axis, **options),
    "maximum.reduce": lambda array, axis=0, **options: jnp.max(array, axis, **options),
    "minimum.reduce": lambda array, axis=0, **options: jnp.min(array, axis, **options),
}

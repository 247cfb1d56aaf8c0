"""JAX's side of the calls for which `jax.numpy` differs from numpy, or is slow on small arrays."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp

SHORT = 32
"""A running sum along at most so many entries is written out, in numpy's order."""


def _getitem(array: Any, index: Any) -> Any:
    # An index out of range gives NaN, which sends the engine to numpy for its IndexError.
    return jnp.asarray(array).at[index].get(mode="fill")


def _setitem(array: Any, index: Any, values: Any) -> Any:
    array = jnp.asarray(array)
    values = jnp.asarray(values, array.dtype)
    return jnp.broadcast_to(values, array.shape) if index is ... else array.at[index].set(values)


def _cumsum(array: Any, axis: int | None = None, **options: Any) -> Any:
    if axis is None or options or array.shape[axis] > SHORT or array.dtype != float:
        return jnp.cumsum(array, axis, **options)
    return jnp.stack(list(itertools.accumulate(jnp.unstack(array, axis=axis))), axis)


def _reduce(function: Callable[..., Any], array: Any, axis: Any = 0, **options: Any) -> Any:
    return function(array, axis, **options)


KERNELS: dict[str, Callable[..., Any]] = {
    "getitem": _getitem,
    "setitem": _setitem,
    "cumsum": _cumsum,
    "add.accumulate": lambda array, axis=0: _cumsum(array, axis),
    "add.reduce": partial(_reduce, jnp.sum),
    "maximum.reduce": partial(_reduce, jnp.max),
    "minimum.reduce": partial(_reduce, jnp.min),
}

"""Checks for the library's boundary. Each error names the argument, the index and the value."""

import math
import numbers
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import labels
from omdp_lib.core.types import Array, BoolArray

ROW_TOLERANCE = 1e-6
"""How far from 1 a probability vector may sum. Wide enough for float32."""


def entry(name: str, index: Sequence[Any]) -> str:
    """Spell an entry the way it is indexed, such as ``rewards[3, 1]``."""
    return f"{name}[{', '.join(map(str, index))}]" if len(index) else name


def first(mask: BoolArray) -> tuple[int, ...]:
    """Return the index of the first true entry."""
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), mask.shape))


def refuse(name: str, values: Array, bad: BoolArray, rule: str) -> None:
    """Raise for the first entry of `values` that `bad` marks, if there is one."""
    if bad.any():
        index = first(bad)
        raise ValueError(f"{entry(name, index)} is {float(values[index])!r}, but {rule}")


def floats(name: str, values: ArrayLike) -> Array:
    """Return `values` as an array of float64, which may still hold NaN."""
    if hasattr(values, "iloc"):
        labels.require_positional(name, values)
    elif isinstance(values, list | tuple) and values and hasattr(values[0], "iloc"):
        labels.require_alike(name, values)
    try:
        array = np.asarray(np.ma.filled(values, np.nan) if np.ma.is_masked(values) else values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its entries have type {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None


def finite(name: str, values: ArrayLike) -> Array:
    """Return `values` as an array of finite floats."""
    array = floats(name, values)
    refuse(name, array, ~np.isfinite(array), "it must be a finite number")
    return array


def shaped(name: str, array: Any, **axes: int | None) -> None:
    """Require one non-empty axis for each keyword, of the given length unless that is None.

    >>> shaped("rewards", np.zeros((5, 2)), t=None, a=3)
    Traceback (most recent call last):
    ValueError: rewards has shape (5, 2), but rewards[t, a] must have shape (any, 3)
    """
    pairs = list(zip(array.shape, axes.values(), strict=False))
    if array.ndim != len(axes) or any(want not in (None, got) for got, want in pairs):
        wanted = ", ".join("any" if n is None else str(n) for n in axes.values())
        raise ValueError(
            f"{name} has shape {array.shape}, "
            f"but {entry(name, list(axes))} must have shape ({wanted})"
        )
    for axis, length in zip(axes, array.shape, strict=True):
        if length == 0:
            raise ValueError(f"{name} has shape {array.shape}, but axis {axis} must not be empty")


def unit_interval(name: str, values: ArrayLike) -> Array:
    """Return `values` as an array of floats in [0, 1]."""
    array = floats(name, values)
    if array.size and not (array.min() >= 0 and array.max() <= 1):
        refuse(name, array, ~((array >= 0) & (array <= 1)), "it must lie in [0, 1]")
    return array


def probabilities(name: str, values: ArrayLike, axis: int = -1) -> Array:
    """Return a copy of `values` whose sums along `axis`, already within 1e-6 of 1, are exact."""
    array = finite(name, values)
    if array.ndim == 0:
        raise ValueError(f"{name} is the number {float(array)!r}, but it must be an array")
    refuse(name, array, array < 0, "a probability cannot be negative")
    totals = array.sum(axis, keepdims=True)
    off = np.abs(totals - 1) > ROW_TOLERANCE
    if off.any():
        index = first(off)
        row = [":" if k == axis % array.ndim else i for k, i in enumerate(index)]
        raise ValueError(
            f"{entry(name, row)} sums to {totals[index]:.10g}, but probabilities must sum to 1"
        )
    return array / totals


def count(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """Return `value` as a whole number from `least` to `most`. A float such as 1e4 will do."""
    whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0
    if not whole or not least <= value <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} is {value!r}, but it must be a whole number {limits}")
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high]."""
    real = isinstance(value, numbers.Real) and math.isfinite(value)
    if not real or not low <= value <= high:
        raise ValueError(f"{name} is {value!r}, but it must be a finite number in [{low}, {high}]")
    return float(value)


def positive(name: str, value: Any) -> float:
    """Return `value` as a finite float above zero."""
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise ValueError(f"{name} is {value!r}, but it must be a finite number above 0")
    return float(value)


def positive_probability(name: str, value: Any) -> float:
    """Return `value` as a probability above zero."""
    return number(name, positive(name, value), 0, 1)


def flag(name: str, value: Any) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool):
        raise ValueError(f"{name} is {value!r}, but it must be True or False")
    return value


def one_of(name: str, value: Any, options: Collection[str]) -> str:
    """Return `value` if it is among `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {value!r}, but it must be one of {list(options)}")
    return value

"""What a signal and a stream of symbols must be."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from omdp_lib.core import validate
from omdp_lib.core.types import Array

Symbols: TypeAlias = NDArray[np.uint8]

MAX_LEVELS = 64
MAX_HORIZON = 10**8

BYTES = (bytes, bytearray, memoryview)
RAW_BYTES = (
    "Raw bytes do not say what they hold. If they came from symbols.tobytes(), pass "
    "np.frombuffer(data, dtype) with that array's dtype, which for encode's is np.uint8"
)


def _row(name: str, values: ArrayLike) -> Array:
    array = validate.floats(name, values)
    if array.ndim != 1:
        raise ValueError(
            f"{name} has shape {array.shape}, but it must have one axis: flatten it with ravel()"
        )
    return array


def levels(value: Any) -> int:
    """Return the number of channel symbols."""
    return validate.count("levels", value, 2, MAX_LEVELS)


def samples(values: ArrayLike, name: str = "signal") -> Array:
    """Return a sequence, perhaps empty, of numbers in [0, 1]."""
    return validate.unit_interval(name, _row(name, values))


def symbols(values: ArrayLike, levels: int, name: str = "symbols") -> Symbols:
    """Return a sequence, perhaps empty, of whole numbers below `levels`."""
    if isinstance(values, str):
        raise ValueError(f"{name} is text, but it must hold numbers: read it with np.loadtxt")
    if isinstance(values, BYTES):
        raise ValueError(f"{name} must be an array or a list. {RAW_BYTES}")
    array = _row(name, values)
    good = (array >= 0) & (array < levels) & (array == np.rint(array))
    validate.refuse(name, array, ~good, f"it must be a whole number from 0 to {levels - 1}")
    return array.astype(np.uint8)

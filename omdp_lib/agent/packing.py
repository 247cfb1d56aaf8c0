"""A learner's state as JSON and plain arrays. `unpacking` is the way back.

A value that JSON holds exactly stands for itself, and any other is ``[tag, ...]``. What can change
is numbered in the order in which it is first met, and is ``["same", number]`` from then on.
"""

import inspect
import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from functools import cached_property, partial
from typing import Any

import numpy as np

from omdp_lib.agent import names
from omdp_lib.agent.rollback import is_plain

NUMERIC = "biufcmMU"
"""The kinds of dtype whose bytes mean the same in another process."""


class Packer:
    """Turns values into JSON.

    Attributes
    ----------
    arrays
        The blocks of memory that arrays lie in, each once.
    classes
        For each class met, the attributes that its code sets.
    """

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self.classes: dict[str, list[str]] = {}
        self._code = names.library(sparse="scipy.sparse" in sys.modules)
        self._numbers: dict[int, tuple[int, Any]] = {}
        self._blocks: dict[int, tuple[str, Any]] = {}

    def pack(self, value: Any, path: str) -> Any:
        """Return `value` as JSON. Errors call it `path`."""
        kind = type(value)
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if math.isfinite(value) else ["float", str(value)]
        if isinstance(value, np.generic) and value.dtype.kind in NUMERIC:
            return ["scalar", value.dtype.str, value.tobytes().hex()]
        if kind in (slice, range):
            return [kind.__name__, self._each((value.start, value.stop, value.step), path)]
        if kind in (tuple, frozenset):
            return [kind.__name__, self._each(value, path)]
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return ["record", self._name(kind, path), self._named(value._asdict(), path)]
        if kind is partial:
            return ["partial", self._each((value.func, value.args, value.keywords), path)]
        if isinstance(value, type) or _is_function(value):
            return ["code", self._name(value, path)]
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)][0]]
        self._numbers[id(value)] = len(self._numbers), value
        return self._mutable(value, path)

    def _mutable(self, value: Any, path: str) -> list[Any]:
        kind = type(value)
        if kind is np.ndarray and value.dtype.kind in NUMERIC:
            return ["array", *self._view(value)]
        if kind in (list, set):
            return [kind.__name__, self._each(value, path)]
        if kind is deque:
            return ["deque", self._each(value, path), value.maxlen]
        if kind in (dict, OrderedDict, Counter, defaultdict):
            factory = self.pack(getattr(value, "default_factory", None), f"{path}.default_factory")
            items = [[self.pack(k, path), self.pack(v, f"{path}[{k!r}]")] for k, v in value.items()]
            return ["mapping", kind.__name__, factory, items]
        if kind is np.random.Generator and type(value.bit_generator) is np.random.PCG64:
            bits: Any = value.bit_generator
            return ["generator", bits.state, self._named(bits.seed_seq.state, path)]
        if kind.__name__ == "csr_array":
            return ["csr", self._each((value.data, value.indices, value.indptr, value.shape), path)]
        if not is_plain(kind) or kind.__module__.startswith("scipy."):
            raise ValueError(
                f"{path} is a {kind.__name__}, which cannot be saved: "
                "keep a learner's state in numbers, numeric arrays, lists, dicts and plain objects"
            )
        name, held = self._name(kind, path), vars(value)
        if kind.__module__.startswith("omdp_lib.models."):  # a model's caches are made anew
            held = {
                k: v for k, v in held.items() if type(getattr(kind, k, 0)) is not cached_property
            }
        return ["object", name, self._named(held, path)]

    def _each(self, values: Any, path: str) -> list[Any]:
        return [self.pack(value, f"{path}[{k}]") for k, value in enumerate(values)]

    def _named(self, values: dict[str, Any], path: str) -> dict[str, Any]:
        return {name: self.pack(value, f"{path}.{name}") for name, value in values.items()}

    def _name(self, code: Any, path: str) -> str:
        name = f"om.{code.__name__}"
        if self._code.get(name) is not code:
            name = code.__name__
            if name == "<lambda>" or getattr(code, "__closure__", None):
                raise ValueError(
                    f"{path} is a lambda or a closure, which cannot be saved: "
                    "use a function that is defined at the top of a file, or a method"
                )
            if self._code.setdefault(name, code) is not code:
                raise ValueError(f"{path} is one of two different things named {name}: rename one")
        if isinstance(code, type):
            self.classes[name] = sorted(names.assigned(code))
        return name

    def _view(self, array: Any) -> list[Any]:
        """Say where `array` lies in its block, so that views stay views, with the same strides."""
        owner = below = array
        while (below := getattr(below, "base", None)) is not None:
            owner = below if isinstance(below, np.ndarray) else owner
        writeable, block = array.flags.writeable, np.asarray(owner).ravel("K")
        if block.dtype.kind not in NUMERIC or not np.may_share_memory(block, array):
            owner = array = array.copy()  # it is empty, or its memory is another library's
            block = owner.ravel()
        key, _ = self._blocks.setdefault(id(owner), (str(len(self._blocks)), owner))
        self.arrays[key] = block
        offset = _address(array) - _address(block) if array.size else 0
        return [key, array.dtype.str, array.shape, offset, array.strides, writeable]


def _address(array: Any) -> int:
    return array.__array_interface__["data"][0]


def _is_function(value: Any) -> bool:
    """Tell whether `value` is a function that is bound to no object."""
    if inspect.isbuiltin(value):
        return inspect.ismodule(value.__self__)
    return inspect.isfunction(value) or isinstance(value, np.ufunc | type(np.sum))

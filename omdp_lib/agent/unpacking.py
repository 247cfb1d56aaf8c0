"""The inverse of `packing`. It calls no constructor of a class that a file names."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from omdp_lib.agent import names
from omdp_lib.agent.packing import NUMERIC

MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter, defaultdict)}


class Unpacker:
    """Rebuilds values from a `Packer`'s JSON, `arrays` and `classes`, with the caller's `code`."""

    def __init__(
        self, arrays: Mapping[str, Any], classes: Mapping[str, list[str]], code: Sequence[Any]
    ) -> None:
        self._arrays, self._classes = arrays, classes
        self._code = names.library(sparse="om.SparseKernel" in classes)
        self._code |= {one.__name__: one for one in code}
        self._made: list[Any] = []

    def unpack(self, packed: Any) -> Any:
        """Return the value that `packed` stands for."""
        match packed:
            case None | bool() | int() | float() | str():
                return packed
            case ["float", text]:
                return float(text)
            case ["scalar", dtype, digits]:
                return np.frombuffer(bytes.fromhex(digits), _numeric(dtype))[0]
            case ["slice" | "range" as tag, ends]:
                return (slice if tag == "slice" else range)(*self._each(ends))
            case ["tuple" | "frozenset" as tag, items]:
                return (tuple if tag == "tuple" else frozenset)(self._each(items))
            case ["record", name, fields]:
                kind, held = self._class(name, fields), self._named(fields)
                defaults = kind._field_defaults
                return tuple.__new__(kind, [(defaults | held)[field] for field in kind._fields])
            case ["partial", parts]:
                function, args, keywords = self._each(parts)
                return partial(function, *args, **keywords)
            case ["code", name]:
                return self._find(name)
            case ["same", number]:
                return self._made[number]
        number = len(self._made)
        self._made.append(None)
        self._made[number] = value = self._mutable(packed)
        return value

    def _mutable(self, packed: Any) -> Any:
        # A container is entered before it is filled, since its contents may refer to it.
        made: Any
        match packed:
            case ["array", block, dtype, shape, offset, strides, writeable]:
                memory = self._arrays[block]
                made = np.ndarray(shape, _numeric(dtype), memory, offset, strides)
                made.flags.writeable = writeable
            case ["list", items]:
                made = self._made[-1] = []
                made.extend(self._each(items))
            case ["set", items]:
                made = self._made[-1] = set()
                made.update(self._each(items))
            case ["deque", items, limit]:
                made = self._made[-1] = deque(maxlen=limit)
                made.extend(self._each(items))
            case ["mapping", kind, factory, items]:
                made = self._made[-1] = MAPPINGS[kind]()
                if factory is not None:
                    made.default_factory = self.unpack(factory)
                for key, value in map(self._each, items):
                    made[key] = value
            case ["generator", state, seeds]:
                made = np.random.Generator(
                    np.random.PCG64(np.random.SeedSequence(**self._named(seeds)))
                )
                made.bit_generator.state = state
            case ["csr", parts]:
                from scipy import sparse

                *entries, shape = self._each(parts)
                made = sparse.csr_array(tuple(entries), shape)
                made.check_format()
            case ["object", name, held]:
                made = self._made[-1] = object.__new__(self._class(name, held))
                vars(made).update(self._named(held))
            case _:
                raise ValueError(f"{packed!r:.60} stands for nothing")
        return made

    def _each(self, items: list[Any]) -> list[Any]:
        return [self.unpack(item) for item in items]

    def _named(self, items: dict[str, Any]) -> dict[str, Any]:
        return {name: self.unpack(item) for name, item in items.items()}

    def _class(self, name: str, held: Mapping[str, Any]) -> Any:
        kind = self._find(name)
        names.require_fit(name, kind, self._classes[name], held)
        return kind

    def _find(self, name: str) -> Any:
        if name in self._code:
            return self._code[name]
        if name.startswith("om."):
            raise names.UnfitError(f"it uses {name}, which this omdp_lib lacks: upgrade it")
        own = dict.fromkeys([name, *(one for one in self._classes if not one.startswith("om."))])
        raise names.UnfitError(
            f"it uses {name}, and a file is never allowed to import code. "
            f"Pass it, as in om.Agent.load(path, {', '.join(own)})"
        )


def _numeric(text: str) -> Any:
    dtype = np.dtype(text)
    if dtype.kind not in NUMERIC:
        raise ValueError(f"an array has the type {dtype}")
    return dtype

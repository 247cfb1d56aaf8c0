"""A deep copy that also copies what functions remember."""

import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

Thing = TypeVar("Thing")


def isolated(thing: Thing) -> Thing:
    """Return a copy of `thing` whose calls change nothing that the original can see.

    Unlike `copy.deepcopy`, it copies a function's closure, defaults and attributes, and the global
    variables that it names. Classes, modules, the functions of other modules and read-only arrays
    are shared.

    >>> def counter():
    ...     calls = []
    ...     return lambda: calls.append(0) or len(calls)
    >>> count = counter()
    >>> isolated(count)(), isolated(count)(), count()
    (1, 1, 1)
    """
    file = io.BytesIO()
    writer = _Writer(file)
    writer.dump(thing)
    file.seek(0)
    return _Reader(file, writer.shared).load()


class _Shared:
    def __init__(self, value: Any) -> None:
        self.value = value


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.shared: list[Any] = []
        self.namespaces: dict[int, dict[str, Any]] = {}

    def persistent_id(self, value: Any) -> int | None:
        frozen = isinstance(value, np.ndarray) and not value.flags.writeable
        own = any(value is helper for helper in (_blank, _cell, _fill_cell, _fill))
        if frozen or own or isinstance(value, type | ModuleType | CodeType | _Shared):
            self.shared.append(value.value if isinstance(value, _Shared) else value)
            return len(self.shared) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CellType):
            with suppress(ValueError):
                return _cell, (), (value.cell_contents,), None, None, _fill_cell
            return _cell, ()
        if not isinstance(value, FunctionType):
            return NotImplemented
        module = value.__globals__
        named = {name: module[name] for name in _names(value.__code__) if name in module}
        copied = {k: v for k, v in named.items() if getattr(v, "__globals__", module) is module}
        namespace = self.namespaces.setdefault(id(module), dict(module))
        state = copied, value.__defaults__, value.__kwdefaults__, vars(value)
        parts = value.__code__, _Shared(namespace), value.__closure__
        return _blank, parts, state, None, None, _fill


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: list[Any]) -> None:
        super().__init__(file)
        self.shared = shared

    def persistent_load(self, index: int) -> Any:
        return self.shared[index]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _blank(code: CodeType, namespace: dict[str, Any], closure: Any) -> FunctionType:
    return FunctionType(code, namespace, closure=closure)


def _fill(function: FunctionType, state: tuple[Any, ...]) -> None:
    named, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(named)
    vars(function).update(attributes)


def _cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, state: tuple[Any]) -> None:
    (cell.cell_contents,) = state

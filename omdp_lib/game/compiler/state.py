"""The numbers and arrays inside a game's objects, found by path and replaced in a copy."""

from collections import deque
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import jax
import numpy as np
from scipy import sparse

from omdp_lib.game.compiler.arrays import Symbolic, call
from omdp_lib.game.protocol import CompileError

NUMBERS = (np.ndarray, np.generic, int, float, Symbolic)
UNCHANGING = (
    *(type(None), str, bytes, slice, range, frozenset, Enum, np.dtype),
    *(type, ModuleType, FunctionType, BuiltinFunctionType, MethodType, partial, np.ufunc),
)
RESIZING = ("append", "appendleft", "extend", "insert", "pop", "popleft", "remove", "clear")


def replaced(state: Any, leaf: Callable[[str, Any], Any], rigid: bool = False) -> Any:
    """Return a copy of `state` with ``leaf(path, value)`` for each value that has no parts.

    In a `rigid` copy, lists cannot change their length.
    """
    copies: dict[int, Any] = {}

    def visit(node: Any, path: str) -> Any:
        if isinstance(node, (*NUMBERS, *UNCHANGING, Opaque, Sparse)) or sparse.issparse(node):
            return leaf(path, node)
        if isinstance(node, list | tuple | deque):
            items = [visit(item, f"{path}[{k}]") for k, item in enumerate(node)]
            if isinstance(node, tuple):
                return getattr(node, "_make", tuple)(items)
            kind: Any = deque if isinstance(node, deque) else list
            limit = [node.maxlen] if isinstance(node, deque) else []
            return (_rigid(kind) if rigid else kind)(items, *limit)
        if type(node) is dict:
            return {key: visit(item, f"{path}[{key!r}]") for key, item in node.items()}
        if id(node) not in copies:
            try:
                parts, copies[id(node)] = vars(node), object.__new__(type(node))
            except TypeError:
                return leaf(path, node)
            vars(copies[id(node)]).update({k: visit(v, f"{path}.{k}") for k, v in parts.items()})
        return copies[id(node)]

    return visit(state, "")


def leaves(state: Any) -> dict[str, Any]:
    """Return the values in `state` that have no parts, by path."""
    found: dict[str, Any] = {}
    replaced(state, found.setdefault)
    return found


def stand_in(path: str, value: Any) -> Any:
    """Return what a traced round is given for a value that is the same in every round."""
    if isinstance(value, np.ndarray):
        return Symbolic(value)
    if sparse.issparse(value):
        return Sparse(value)
    return value if isinstance(value, NUMBERS + UNCHANGING) else Opaque(type(value))


class Sparse:
    """A sparse matrix, which can multiply a traced array."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix

    def __matmul__(self, array: Any) -> Any:
        entries = self.matrix.tocoo()

        def product(x: Any) -> Any:
            terms = (x[entries.col].T * entries.data).T
            return jax.ops.segment_sum(terms, entries.row, entries.shape[0])

        return call(self.matrix.__matmul__, product, array)


class Opaque:
    """Stands for an object whose changes cannot be followed, and refuses every use."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def _refuse(self, *args: Any) -> NoReturn:
        raise CompileError(f"this uses a {self._kind.__name__}: keep numbers in arrays")

    __getattr__ = __getitem__ = __setitem__ = __iter__ = __next__ = __bool__ = __len__ = _refuse


@cache
def _rigid(kind: type) -> type:
    def refuse(*args: Any) -> NoReturn:
        raise CompileError(f"this changes the length of a {kind.__name__}: use a fixed array")

    return type(kind.__name__, (kind,), dict.fromkeys(RESIZING, refuse))

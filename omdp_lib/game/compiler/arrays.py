"""The arrays that a round is given while it is traced. They turn numpy's calls into JAX's."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from omdp_lib.core.loops import Traced
from omdp_lib.game.compiler.kernels import KERNELS
from omdp_lib.game.protocol import CompileError

IN_PLACE = ("sort", "fill", "put", "partition", "resize")
"""Methods that change a numpy array. JAX lacks them, or returns a new array."""

NOT_A_NUMBER = (
    "this needs the value of something that changes from round to round. Use np.where for `if`, "
    "om.until for `while`, and numpy's functions for those of `math`"
)
NOT_AN_ARRAY = (
    "this puts something that changes from round to round into an ordinary array, or indexes one "
    "with it. Make that array in start(), or with np.zeros_like, np.stack or om.one_hot"
)


class Symbolic(NDArrayOperatorsMixin, Traced):
    """Stands for a numpy array or a number.

    Every call is made twice. Numpy makes it on `example`, the value in one real round, which
    settles the shape, the type and whether the result is a view. JAX makes it on `tracer`, which
    is None for a value that is the same in every round.
    """

    def __init__(self, example: Any, tracer: Any = None, base: "Symbolic | None" = None) -> None:
        self.example, self._tracer = example, tracer
        self.base = base
        self.writes: int = 0 if base is None else base.writes

    @property
    def tracer(self) -> Any:
        if self.base is not None and self.base.writes != self.writes:
            raise CompileError("this reads a view of an array that has since changed: copy it")
        return self._tracer

    def value(self) -> Any:
        """Return what JAX is given for it."""
        return self.example if self.tracer is None else self.tracer

    def _constant(self, complaint: str = NOT_A_NUMBER) -> Any:
        if self.tracer is not None:
            raise CompileError(complaint)
        return self.example

    def _become(self, new: Any) -> "Symbolic":
        if self.base is not None:
            raise CompileError("this writes through a view: assign to the array that it is of")
        new = new if isinstance(new, Symbolic) else Symbolic(new)
        self.example, self._tracer, self.writes = new.example, new.tracer, self.writes + 1
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        (out,) = options.pop("out", (None,))
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        if method == "at":
            out = args[0]
            result = call(partial(_at, ufunc), partial(_jax_at, ufunc.__name__), *args)
        else:
            result = call(getattr(ufunc, method), _counterpart(name), *args, **options)
        if out is None or (isinstance(out, Symbolic) and not isinstance(out.example, np.ndarray)):
            return result
        if isinstance(out, Symbolic):
            out[...] = result
        else:
            out[...] = np.asarray(result)
        return out

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function in (np.shape, np.ndim, np.size):
            return function(self.example, *args[1:], **options)
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        return call(function, _counterpart(name), *args, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        if name in ("shape", "ndim", "size", "dtype"):
            return getattr(np.asarray(self.example), name)
        if name in IN_PLACE:
            raise CompileError(f".{name}() changes an array in place: use a function that does not")
        if name in ("item", "tolist", "flat"):
            return getattr(self._constant(), name)
        if not callable(getattr(np.ndarray, name)):
            return call(operator.attrgetter(name), operator.attrgetter(name), self)

        def method(x: Any, *args: Any, **options: Any) -> Any:
            return getattr(x, name)(*args, **options)

        def compiled(x: Any, *args: Any, **options: Any) -> Any:
            return KERNELS.get(name, method)(jnp.asarray(x), *args, **options)

        return partial(call, method, compiled, self)

    def __getitem__(self, index: Any) -> Any:
        return call(operator.getitem, KERNELS["getitem"], self, index)

    def __setitem__(self, index: Any, values: Any) -> None:
        self._become(call(_assigned, KERNELS["setitem"], self, index, values))

    def __len__(self) -> int:
        return len(self.example)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self._constant())

    def __float__(self) -> float:
        return float(self._constant())

    def __int__(self) -> int:
        return int(self._constant())

    def __index__(self) -> int:
        return operator.index(self._constant())

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self._constant(NOT_AN_ARRAY), dtype)

    def __copy__(self) -> "Symbolic":
        return Symbolic(self.example, self.tracer)

    def copy(self) -> "Symbolic":
        return Symbolic(np.copy(self.example), self.tracer)

    def setflags(self, write: bool) -> None:
        """Do nothing: a write to a read-only array has already failed in the rounds of numpy."""

    def until(self, done: Any, step: Any, state: Any, limit: int) -> Any:
        leaves, shape = jax.tree.flatten(state)
        examples = [example_of(leaf) for leaf in leaves]

        def rebuilt(tracers: list[Any]) -> Any:
            return jax.tree.unflatten(shape, map(Symbolic, examples, tracers))

        def values(state: Any) -> list[Any]:
            return [typed(*pair) for pair in zip(jax.tree.leaves(state), examples, strict=True)]

        def advance(carry: Any) -> Any:
            after = step(rebuilt(carry[2]))
            return carry[0] + 1, typed(done(after), True), values(after)

        first = 0, self.tracer, values(state)
        return rebuilt(jax.lax.while_loop(lambda c: (c[0] < limit) & ~c[1], advance, first)[2])


def example_of(value: Any) -> Any:
    return value.example if isinstance(value, Symbolic) else value


def value_of(value: Any) -> Any:
    return value.value() if isinstance(value, Symbolic) else value


def typed(value: Any, like: Any) -> Any:
    """Return `value` for JAX, with the type that numpy gives `like`."""
    return jnp.asarray(value_of(value), np.asarray(like).dtype)


def call(
    plain: Callable[..., Any], compiled: Callable[..., Any], *args: Any, **options: Any
) -> Any:
    """Make one call under numpy and, unless all its arguments are constant, under JAX."""
    leaves, shape = jax.tree.flatten((args, options))
    operands = [leaf for leaf in leaves if isinstance(leaf, Symbolic)]

    def apply(function: Callable[..., Any], arguments: Any) -> Any:
        args, options = jax.tree.unflatten(shape, arguments)
        return function(*args, **options)

    def wrapped(example: Any, tracer: Any = None) -> Any:
        if not isinstance(example, np.ndarray):
            return example if tracer is None else Symbolic(example, typed(tracer, example))
        viewed = (one for one in operands if np.may_share_memory(example, one.example))
        base = next((one if one.base is None else one.base for one in viewed), None)
        return Symbolic(example, None if tracer is None else typed(tracer, example), base)

    examples = apply(plain, map(example_of, leaves))
    if all(one.tracer is None for one in operands):
        return jax.tree.map(wrapped, examples)
    tracers = apply(compiled, map(value_of, leaves))
    if getattr(tracers, "dtype", None) == np.float32 != np.asarray(examples).dtype:
        # JAX takes the mean or the logarithm of small integers in single precision.
        floats = [typed(leaf, 1.0) if isinstance(leaf, Symbolic) else leaf for leaf in leaves]
        tracers = apply(compiled, floats)
    pairs = zip(jax.tree.leaves(examples), jax.tree.leaves(tracers), strict=True)
    return jax.tree.unflatten(jax.tree.structure(examples), [wrapped(*pair) for pair in pairs])


def _counterpart(name: str) -> Callable[..., Any]:
    def compiled(*args: Any, **options: Any) -> Any:
        return (KERNELS.get(name) or operator.attrgetter(name)(jnp))(*args, **options)

    return compiled


def _assigned(array: Any, index: Any, values: Any) -> Any:
    array = array.copy()
    array[index] = values
    return array


def _at(ufunc: np.ufunc, array: Any, *args: Any) -> Any:
    array = array.copy()
    ufunc.at(array, *args)
    return array


def _jax_at(name: str, array: Any, index: Any, values: Any) -> Any:
    update = {"maximum": "max", "minimum": "min"}.get(name, name)
    return getattr(jnp.asarray(array).at[index], update)(values)

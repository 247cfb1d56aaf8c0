"""A `Loop` whose step is traced once, and then run by XLA for a block of rounds at a time."""

import os
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from omdp_lib.core.loops import Loop, Row, State
from omdp_lib.game.compiler.arrays import Symbolic, example_of, typed, value_of
from omdp_lib.game.compiler.draws import Draws
from omdp_lib.game.compiler.state import NUMBERS, leaves, replaced, stand_in
from omdp_lib.game.engine.by_value import is_installed
from omdp_lib.game.protocol import CompileError

CONFIRMED = 16
"""So many of the first compiled rounds are also played under numpy, and the two must agree."""

COMPILER, _, LIBRARY = map(str, Path(__file__).parents[:3])

ONE_FUNCTION = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1048576"
"""XLA makes one function of a loop that touches so few bytes, where it would dispatch each of its
operations. A single run is then about three times as quick."""


@cache
def _processor() -> Any:
    """Start JAX. XLA reads its flags once in a process, and the user's own take precedence."""
    with patch.dict(os.environ, XLA_FLAGS=f"{ONE_FUNCTION} {os.environ.get('XLA_FLAGS', '')}"):
        return jax.devices("cpu")[0]


class _Changes(Exception):
    """The step changed values, at these paths, that were taken to be constant, or drew."""


class CompiledLoop(Loop[State]):
    """Carries the values that `step` changes through a compiled loop. The others are constants.

    The first rounds are played under numpy, so that every attribute exists and has its shape.
    """

    warm_up = 2

    def __init__(self, step: Callable[[State, Row], Row], state: State) -> None:
        super().__init__(step, state)
        self.played = self.capacity = 0
        self.carry: dict[str, Any] = {}
        self.compiled: dict[Any, Any] = {}
        self.draws = Draws()

    def __call__(self, given: Row) -> Row:
        n = len(next(iter(given.values())))
        self.played += n
        if self.played - n < self.warm_up:
            return super().__call__(given)
        first = not self.compiled
        self.capacity = max(self.capacity, self.played if first else n)
        padded = {name: _padded(values, self.capacity) for name, values in given.items()}
        key = tuple(values.shape for values in padded.values())
        with jax.enable_x64(True), jax.default_device(_processor()):
            if key not in self.compiled:
                self.compiled[key] = self._compile(padded, {k: v[0] for k, v in given.items()})
            padded |= self.draws.deal(n, self.capacity)
            carry, buffers = self.compiled[key](n, self.carry, padded)
        rows = {name: np.asarray(kept)[:n] for name, kept in zip(self.names, buffers, strict=True)}
        if any(np.isnan(values.sum()) for name, values in rows.items() if isinstance(name, str)):
            self._confirm(given, rows, n)
        elif first:
            self._confirm(given, rows, CONFIRMED)
        self.carry = carry
        return rows

    def current(self) -> State:
        def restored(path: str, old: Any) -> Any:
            if path not in self.carry:
                return old
            new = np.array(self.carry[path])
            return new if isinstance(old, np.ndarray) else type(old)(new)

        return replaced(self.state, restored)

    def _confirm(self, given: Row, rows: Row, n: int) -> None:
        """Play the first `n` rounds again under numpy, which raises whatever went wrong."""
        self.state = self.current()
        plain = Loop(self.step, self.current())
        try:
            with self.draws.rewound():
                wanted = plain({name: values[:n] for name, values in given.items()})
        except Exception:
            self.state, self.rows = plain.state, plain.rows
            raise
        for name, values in wanted.items():
            if not np.allclose(rows[name][:n], values, rtol=1e-6, atol=1e-9, equal_nan=True):
                raise CompileError(
                    f"the compiled rounds give another {name} than numpy does. Keep all that "
                    "changes in attributes, with no two sharing an array that is changed in place, "
                    "and use neither global variables nor np.random"
                )

    def _compile(self, padded: Row, first: Row) -> Any:
        self.state = self.current()
        known = leaves(self.state)

        def block(n: Any, carry: Row, given: Row) -> Any:
            def at(t: Any) -> Row:
                return {k: lax.dynamic_index_in_dim(v, t, keepdims=False) for k, v in given.items()}

            def advance(t: Any, before: Any) -> Any:
                t = t.astype(np.uint32)
                after, row = step(before[0], at(t))
                return after, jax.tree.map(partial(_written, t), before[1], row)

            step = jax.jit(lambda carry, row: self._trace(known, carry, row, first))
            _, row = step.eval_shape(carry, at(np.uint32(0)))
            buffers = [jnp.empty((self.capacity, *a.shape), a.dtype) for a in row]
            return lax.fori_loop(0, n, advance, (carry, buffers))

        while True:
            try:
                given = padded | self.draws.blank(self.capacity)
                return jax.jit(block).lower(1, self.carry, given).compile()
            except _Changes as changes:
                self.carry |= {path: np.asarray(known[path]) for path in changes.args[0]}

    def _trace(self, known: Row, carry: Row, row: Row, first: Row) -> tuple[Row, list[Any]]:
        """Play a round on symbolic arrays, and return the new carry and the round's row."""
        before = {
            path: Symbolic(value, carry[path]) if path in carry else stand_in(path, value)
            for path, value in known.items()
        }
        used: list[str] = []
        for path, value in known.items():
            if isinstance(value, np.random.Generator):
                before[path] = self.draws.stand_in(value, row, used)
        state = replaced(self.state, lambda path, _: before[path], rigid=True)
        try:
            with np.errstate(all="ignore"):
                result = self.step(state, {k: Symbolic(first[k], row[k]) for k in first})
        except Exception as error:
            raise CompileError(f"cannot compile {_culprit(error)}\n{error}") from error
        after = leaves(state)
        for path in sorted(known.keys() | after.keys()):
            _require_steady(path, known, before, after)
        changed = [
            path
            for path, new in after.items()
            if path not in carry and isinstance(new, NUMBERS) and not _same(new, known[path])
        ]
        if changed or set(used) - row.keys():
            raise _Changes(changed)
        self.names = list(result)
        kept = {path: typed(after[path], known[path]) for path in carry}
        return kept, [jnp.asarray(value_of(value)) for value in result.values()]


def _written(t: Any, buffer: Any, row: Any) -> Any:
    return lax.dynamic_update_index_in_dim(buffer, row, t, 0)


def _same(new: Any, old: Any) -> bool:
    return value_of(new) is old or (type(new) is type(old) and np.array_equal(new, old))


def _require_steady(path: str, known: Row, before: Row, after: Row) -> None:
    """Raise unless a round leaves this value in place, or a number of the same shape and type."""

    def kind(values: Row) -> str:
        value = example_of(values.get(path, "nothing"))
        if not isinstance(value, NUMBERS):
            return repr(value)
        return f"{np.asarray(value).dtype} of shape {np.shape(value)}"

    if after.get(path, after) is not before.get(path) and kind(known) != kind(after):
        raise CompileError(
            f"a round turns {path[1:]} from {kind(known)} into {kind(after)}, but only numbers "
            "may change, and they must keep their shape and type"
        )


def _culprit(error: Exception) -> str:
    """Return the innermost line that led to `error`, and the reader's own if there is one."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [f for f in frames if f.filename.startswith(LIBRARY)]
    theirs = [f for f in frames if f not in ours and not is_installed(f.filename)]
    frame = (theirs or [f for f in ours if not f.filename.startswith(COMPILER)])[-1]
    return f"{frame.name}(), line {frame.lineno} of {Path(frame.filename).name}:\n    {frame.line}"


def _padded(values: Any, capacity: int) -> Any:
    array = np.arange(values.start, values.stop) if isinstance(values, range) else values
    missing = [(0, capacity - len(array)), *[(0, 0)] * (array.ndim - 1)]
    return array if len(array) == capacity else np.pad(array, missing)

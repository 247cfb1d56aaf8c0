"""A round's draws from ``task.rng``. Numpy makes them ahead, in the order in which it would."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import get_opaque_trace_state

from omdp_lib.core.loops import Row
from omdp_lib.game.compiler.arrays import Symbolic
from omdp_lib.game.protocol import CompileError

NOT_DRAWS = ("bit_generator", "bytes", "shuffle", "spawn")


class Draws:
    """The calls that every round makes of its generators, as a trace has found them."""

    def __init__(self) -> None:
        self.calls: dict[str, Any] = {}
        self.examples: dict[str, Any] = {}
        self.generators: list[np.random.Generator] = []

    def stand_in(self, rng: np.random.Generator, row: Row, used: list[str]) -> Any:
        """Return a generator for a trace. It answers from `row`, and names its calls in `used`."""
        outermost = get_opaque_trace_state()

        def draw(method: str, *args: Any, **options: Any) -> Symbolic:
            if method in NOT_DRAWS or "out" in options:
                raise CompileError("only a draw that returns numbers can be compiled")
            if get_opaque_trace_state() != outermost:
                raise CompileError("every round must make the same draws: draw before om.until")
            used.append(name := f"draw {len(used)}")
            if name not in self.calls:
                args, options = jax.tree.map(_constant, (args, options))
                self.calls[name] = partial(getattr(rng, method), *args, **options)
                self.examples[name] = np.asarray(copy.deepcopy(self.calls[name])())
                self.generators.append(rng)
            else:
                jax.tree.map(_constant, (args, options))
            return Symbolic(self.examples[name], jnp.asarray(row.get(name, self.examples[name])))

        return _Generator(draw)

    def blank(self, rounds: int) -> Row:
        """Return room for the draws of so many rounds."""
        return {k: np.zeros((rounds, *one.shape), one.dtype) for k, one in self.examples.items()}

    def deal(self, rounds: int, room: int) -> Row:
        """Make the draws of so many rounds."""
        self.before = [rng.bit_generator.state for rng in self.generators]
        drawn = self.blank(room)
        pairs = [(drawn[name], call) for name, call in self.calls.items()]
        for t in range(rounds if pairs else 0):
            for values, call in pairs:
                values[t] = call()
        return drawn

    @contextmanager
    def rewound(self) -> Iterator[None]:
        """Put the generators back to where they were before the last `deal`, for a while."""
        after = [rng.bit_generator.state for rng in self.generators]
        for rng, state in zip(self.generators, self.before, strict=True):
            rng.bit_generator.state = state
        yield
        for rng, state in zip(self.generators, after, strict=True):
            rng.bit_generator.state = state


class _Generator:
    __slots__ = ("_draw",)

    def __init__(self, draw: Any) -> None:
        self._draw = draw

    def __getattr__(self, method: str) -> Any:
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(self._draw, method)


def _constant(value: Any) -> Any:
    if isinstance(value, Symbolic) and value.tracer is not None:
        raise CompileError(
            "the arguments of a draw must be the same in every round: draw uniform or standard "
            "numbers, and transform them"
        )
    return value.example if isinstance(value, Symbolic) else value

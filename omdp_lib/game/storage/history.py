"""The round-by-round record that a run keeps on request."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from omdp_lib.core import memory, validate
from omdp_lib.game.problem import Problem

RECORDABLE = ("action", "state", "reward", "rewards", "policy", "snapshot")


def recorded_shapes(problem: Problem, record: Collection[str]) -> dict[str, tuple[int, ...]]:
    """Return the shape that each name in `record` takes in one round of one run."""
    for name in record:
        validate.one_of("an entry of record", name, RECORDABLE)
    if "state" in record and not problem.has_states:
        raise ValueError(f"record has 'state', but {type(problem).__name__} has no states")
    whole = {"rewards": problem.shape, "policy": problem.law_shape}
    return {n: whole.get(n, problem.steps) for n in record if n != "snapshot"}


class _Record(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise KeyError(f"{name!r} was not recorded: pass record=[{name!r}] to run or compare")


class History:
    """Arrays ``[t, ..., run]`` by name, in `data`."""

    def __init__(self, problem: Problem, runs: int, record: Collection[str]) -> None:
        self.names, self.T = record, problem.T
        self.data: dict[str, Any] = _Record(
            {
                name: np.empty(
                    (self.T, *shape, runs), np.intp if name in ("action", "state") else float
                )
                for name, shape in recorded_shapes(problem, record).items()
            }
        )

    def add(self, before: int, block: Mapping[str, Any]) -> None:
        """Keep the arrays ``[..., t, run]`` of the rounds that follow round `before`."""
        for name in self.data.keys() - {"snapshot"}:
            values = np.moveaxis(block[name], -2, 0)
            self.data[name][before : before + len(values)] = values

    def add_snapshots(self, before: int, block: Mapping[Any, Any]) -> None:
        """Keep a learner's snapshots ``[t, ...]`` from the rounds that follow round `before`."""
        if before == 0:
            shapes = {key: (self.T, *values.shape[1:]) for key, values in block.items()}
            size = sum(math.prod(shape) for shape in shapes.values())
            memory.require(size, "recording snapshots", "lower T or runs")
            self.data["snapshot"] = {key: np.empty(shape) for key, shape in shapes.items()}
        for key, kept in self.data["snapshot"].items():
            values = validate.floats(f"snapshot()[{key!r}]", block[key])
            kept[before : before + len(values)] = values

"""Short games before a sweep, to find randomness that the seed does not set."""

import copy
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from omdp_lib.bench.suites import SUITES, Instance, Suite
from omdp_lib.bench.sweeps.entries import Entry
from omdp_lib.bench.sweeps.jobs import SHORT, Fault, trial
from omdp_lib.checker.checks import GENERATORS
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem

DEPTH, BREADTH = 12, 100
"""How far into a learner's attributes its generators are looked for."""


def require_seeded(entries: Sequence[Entry], suites: Sequence[Suite], shortest: int) -> None:
    """Raise if a learner or an instance of the user's has randomness that the seed does not set."""
    games = [
        (suite, one.name, _short(one, shortest)) for suite in suites for one in suite.instances
    ]
    for entry in filter(_is_users, entries):
        any(_seeded(entry, name, problem) for _, name, problem in games)
    for suite, name, problem in games:
        if suite.name not in SUITES:
            any(_seeded(entry, name, problem) for entry in entries)


def _short(instance: Instance, otherwise: int) -> Problem:
    try:
        return instance.at(SHORT)
    except ValueError:  # the user's function need not know so short a horizon
        return instance.at(otherwise)


def _is_users(entry: Entry) -> bool:
    """Tell whether the learner, or one that it wraps as `PerState` does, is not the library's."""
    parts = [entry.first, *(one for one in vars(entry.first).values() if isinstance(one, Learner))]
    return any(not type(one).__module__.startswith("omdp_lib.") for one in parts)


def _seeded(entry: Entry, instance: str, problem: Problem) -> bool:
    """Return whether the entry gets through the problem, having raised if it ignores the seed."""
    before = _global_states()
    first = trial(entry.first, problem)
    if isinstance(first, Fault):
        return False
    after = _global_states()
    # Only a game that seeds a global generator can undo these draws.
    np.random.random(), random.random()  # noqa: NPY002
    again, other = trial(entry.first, problem), trial(entry.first, problem, seed=1)
    reseeded = any(repr(a) == repr(b) for a, b in zip(after, _global_states(), strict=True))
    np.random.set_state(before[0])  # noqa: NPY002
    random.setstate(before[1])
    if isinstance(again, Fault) or isinstance(other, Fault):
        return False
    drawn = repr(before[0]) != repr(after[0])
    if drawn or reseeded or not np.allclose(first.reward, again.reward, 0, 1e-7):
        raise ValueError(
            f"the seed does not fix the game of {entry.name} on {instance!r}, so its numbers could "
            "not be reproduced. A learner draws from task.rng and an adversary from the rng that "
            "it is given, never from np.random or random, and neither keeps state in global "
            "variables or class attributes"
        )
    unused = {draw for _, draw in _next_draws(entry.first)}
    others = dict(_next_draws(other.learner))
    for name, draw in _next_draws(first.learner):
        # A wrapper's template, or a part that was drawn once and for all, keeps an idle generator.
        idle = draw in unused and name.removeprefix("self.") not in vars(first.learner)
        if draw == others.get(name) and not idle:
            raise ValueError(
                f"in {entry.name}, {name} ignores the seed, so runs would share their "
                "random numbers and intervals would be too narrow. Draw from task.rng"
            )
    return True


def _global_states() -> tuple[Any, Any]:
    return np.random.get_state(), random.getstate()  # noqa: NPY002


def _next_draws(learner: Learner) -> Iterator[tuple[str, float]]:
    """Yield the place of each generator that the learner holds, and what it would draw next."""
    level: dict[str, Any] = {"self": learner}
    seen = set()
    for _ in range(DEPTH):
        things, level = level, {}
        for name, thing in things.items():
            if id(thing) in seen or isinstance(thing, type | ModuleType | random.SystemRandom):
                continue
            seen.add(id(thing))
            if isinstance(thing, GENERATORS):
                yield name, copy.deepcopy(thing).random()
            elif isinstance(thing, Mapping | list | tuple):
                items = thing.items() if isinstance(thing, Mapping) else enumerate(thing)
                level |= {f"{name}[{k!r}]": part for k, part in islice(items, BREADTH)}
            else:
                level |= {f"{name}.{k}": part for k, part in getattr(thing, "__dict__", {}).items()}

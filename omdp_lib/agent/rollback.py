"""Putting a learner back as it was, after an update that failed half-way."""

import copy
import operator
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from omdp_lib.models.layered import LayeredMDP
from omdp_lib.models.mdp import MDP

UNCHANGING = (type(None), int, float, str, slice, np.number, np.bool_, MDP, LayeredMDP)
HOOKS = ("__new__", "__reduce__", "__reduce_ex__", "__getstate__")


def is_plain(kind: type) -> bool:
    """Tell whether all that an instance of `kind` holds is in its ``vars``."""
    usual = all(getattr(kind, hook) is getattr(object, hook) for hook in HOOKS)
    slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    return usual and not slots and kind.__dictoffset__ != 0


def checkpoint(root: Any) -> Callable[[], None]:
    """Return a function that undoes every change made since to what `root` holds.

    Contents are put back in place, so arrays that share memory still do. An object whose insides
    are hidden is exchanged for a deep copy, if Python can make one.

    >>> totals = {"G": np.zeros(2)}
    >>> undo = checkpoint(totals)
    >>> totals["G"] += 1
    >>> undo()
    >>> totals
    {'G': array([0., 0.])}
    """
    seen: dict[int, Any] = {}
    contents: list[tuple[Any, Any]] = []
    hidden, waiting = [], [root]
    for thing in waiting:
        kind: Any = type(thing)
        way = _way(kind)
        if way == "unchanging" or id(thing) in seen:
            continue
        if way == "hidden":
            hidden.append(thing)
            continue
        seen[id(thing)] = thing
        if way == "array":
            if thing.flags.writeable:
                contents.append((thing, thing.copy()))
        elif way == "generator":
            bits = thing.bit_generator
            contents.append((thing, (bits.state, bits.seed_seq.n_children_spawned)))
        elif way == "tuple":
            waiting += thing
        elif way == "collection":
            contents.append((thing, list(thing)))
            waiting += thing
        else:
            mapping = thing if way == "mapping" else vars(thing)
            contents.append((mapping, dict(mapping)))
            waiting += mapping.values()
    copies = {}
    for thing in hidden:
        with suppress(TypeError):  # an open file, say
            copies[id(thing)] = copy.deepcopy(thing, seen)

    def undo() -> None:
        for thing, before in contents:
            _put_back(thing, before, copies)

    return undo


@cache
def _way(kind: type) -> str:
    if issubclass(kind, UNCHANGING):
        return "unchanging"
    if kind in (np.ndarray, np.random.Generator):
        return "array" if kind is np.ndarray else "generator"
    if issubclass(kind, tuple):
        return "tuple"
    if issubclass(kind, list | deque | set | dict):
        return "mapping" if issubclass(kind, dict) else "collection"
    return "object" if is_plain(kind) else "hidden"


def _put_back(thing: Any, before: Any, copies: dict[int, Any]) -> None:
    def exchanged(value: Any) -> Any:
        if isinstance(value, tuple):
            items = list(map(exchanged, value))
            same = all(map(operator.is_, items, value))
            return value if same else getattr(value, "_make", tuple)(items)
        return copies.get(id(value), value)

    if isinstance(thing, np.ndarray):
        thing.flags.writeable = True
        thing[...] = before
    elif isinstance(thing, np.random.Generator):
        bits: Any = thing.bit_generator
        bits.state, spawned = before
        bits.seed_seq.__init__(**bits.seed_seq.state | {"n_children_spawned": spawned})
    elif isinstance(thing, dict):
        thing.clear()
        for key, value in before.items():
            thing[key] = exchanged(value)
    else:
        thing.clear()
        (thing.update if isinstance(thing, set) else thing.extend)(map(exchanged, before))

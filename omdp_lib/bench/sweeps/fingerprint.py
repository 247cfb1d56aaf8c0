"""A digest of an object's settings and code: of what a worker would be sent in order to play it."""

import hashlib
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import cloudpickle

from omdp_lib.game.engine.by_value import CACHED, is_local, late_imports, local_modules_by_value

_KNOWN = frozenset({"omdp_lib", "numpy", "scipy", "cloudpickle", *sys.stdlib_module_names})
"""Packages whose versions are part of every batch's key."""


class Fingerprint(NamedTuple):
    """The `digest`, and whether the object has `user_code`, which may read anything."""

    digest: str
    user_code: bool


def fingerprint(thing: Any) -> Fingerprint:
    """Return the fingerprint of a learner or a problem, or raise if it cannot be pickled.

    Comments, line numbers and the place of a file leave it alone.

    >>> import omdp_lib as om
    >>> fingerprint(om.Hedge()) == fingerprint(om.Hedge()) != fingerprint(om.Hedge(scale=2))
    True
    """
    digest = hashlib.sha256()
    with local_modules_by_value() as local:
        pickler = _Pickler(SimpleNamespace(write=digest.update), local)
        pickler.dump(thing)
    for name in sorted(pickler.modules):
        module = sys.modules.get(name)
        if module is not None and not is_local(module):
            with suppress(AttributeError, TypeError, OSError):  # it may have no file
                digest.update(Path(str(module.__file__)).read_bytes())
    return Fingerprint(digest.hexdigest(), bool(pickler.modules))


class _Pickler(cloudpickle.Pickler):
    """Writes the same bytes in every process. They are only hashed, and could not be loaded."""

    def __init__(self, file: Any, local: dict[str, ModuleType]) -> None:
        super().__init__(file)
        self.local = local
        self.modules: set[str] = set()

    def persistent_id(self, obj: Any) -> int | None:
        # Pickle would show which equal strings are one object, and the order of a set.
        if type(obj) in (set, frozenset):
            obj = repr(sorted(map(_member, obj)))
        if type(obj) is str:
            return int.from_bytes(hashlib.sha256(ascii(obj).encode()).digest())
        return None

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType | type | FunctionType):
            name = str(obj.__name__ if isinstance(obj, ModuleType) else obj.__module__)
            if name.partition(".")[0] not in _KNOWN:
                self.modules.add(name)
        contents = self._contents(obj)
        # Written as an object's state, the contents may refer back to the object.
        return NotImplemented if contents is None else (object, (), contents)

    def _contents(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType):
            return obj.__name__, _defined(obj) if is_local(obj) else None
        if isinstance(obj, CodeType):
            return _instructions(obj)
        if isinstance(obj, cached_property):
            return obj.func
        if isinstance(obj, CACHED):
            return obj.__wrapped__
        reduced = super().reducer_override(obj)
        if isinstance(obj, FunctionType) and reduced is not NotImplemented:
            used = sorted(reduced[2][1]["__globals__"].items())
            imported = late_imports(obj, self.local)
            defaults = obj.__defaults__, obj.__kwdefaults__
            return obj.__code__, defaults, obj.__closure__, vars(obj), used, imported
        if isinstance(obj, type):
            # The library's classes are opened too, since a method may have been replaced in memory.
            ours = str(obj.__module__).startswith("omdp_lib.")
            if ours or reduced is not NotImplemented:
                return obj.__qualname__, obj.__bases__, _defined(obj)
        return None


def _member(value: Any) -> str:
    return repr(value) if type(value) in (str, int, float) else fingerprint(value).digest


def _defined(owner: type | ModuleType) -> list[tuple[str, Any]]:
    """Return what a class or a module defines, without what Python notes about it."""
    return [
        (name, value)
        for name, value in sorted(vars(owner).items())
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    ]


def _instructions(code: CodeType) -> list[Any]:
    names = code.co_names, code.co_varnames, code.co_freevars
    constants = [repr(one) if type(one) is tuple else one for one in code.co_consts]
    return [repr((code.co_code, code.co_exceptiontable, names)), constants]

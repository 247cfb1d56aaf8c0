"""A digest of an object and of all the code and data that it can reach, as they are in memory.

Comments, line numbers and the place of a file leave it alone. When in doubt it gives up.
"""

import copyreg
import dis
import hashlib
import importlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from omdp_lib.bench.sweeps.library import Opaque, package_digest
from omdp_lib.game.engine.workers import is_local

OUTSIDE = frozenset(
    {"open", "input", "eval", "exec", "globals", "__globals__", "__import__", "import_module"}
    | {"modules", "environ", "getenv", "argv", "load", "loadtxt", "loadmat", "load_npz", "File"}
    | {"genfromtxt", "fromfile", "memmap", "imread", "connect", "urlopen", "subprocess", "popen"}
    | {"read", "listdir", "glob", "exists", "CDLL", "run_path", "exec_module", "getline"}
)
"""Code that uses one of these names, or one that starts with read_, may look outside itself."""

_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl", "__module__"}
    | {"__annotations__", "__annotate_func__", "__annotations_cache__", "__annotate__", "__doc__"}
    | {"__dataclass_fields__", "__dataclass_params__", "__orig_bases__", "__parameters__"}
    | {"__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"}
    | {"__warningregistry__"}
)
_ATOMS = (type(None), bool, int, float, complex, str, bytes, type(...), type(NotImplemented))


@dataclass(frozen=True)
class Fingerprint:
    """The `digest`, or else the `doubt` that prevents one; and the local modules imported late."""

    digest: str | None
    doubt: str | None
    imports: dict[str, ModuleType]


def fingerprint(thing: Any) -> Fingerprint:
    """Return the fingerprint of a learner or a problem.

    >>> import omdp_lib as om
    >>> fingerprint(om.Hedge()) == fingerprint(om.Hedge()) != fingerprint(om.Hedge(scale=2))
    True
    """
    walk = _Walk()
    try:
        walk.visit(thing)
        walk.put(*map(package_digest, sorted(walk.packages)))
    except Opaque as error:
        walk.doubts.append(str(error))
    except Exception as error:  # objects describe themselves, and may fail in any way
        walk.doubts.append(f"{type(error).__name__}: {error}")
    if walk.doubts:
        return Fingerprint(None, walk.doubts[0], walk.imports)
    return Fingerprint(walk.hash.hexdigest(), None, walk.imports)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals(code: CodeType) -> list[str]:
    """Return the names that the code looks up among global variables."""
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return sorted({s.argval for s in steps if "GLOBAL" in s.opname or s.opname == "LOAD_NAME"})


def _imported(code: CodeType, package: str | None) -> Iterator[str]:
    """Yield the modules that import statements name, and whatever they take from them."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for k, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            name = resolve_name("." * steps[k - 2].argval + step.argval, package)
            yield from [name.partition(".")[0], name]
            yield from (f"{name}.{taken}" for taken in steps[k - 1].argval or ())


class _Walk:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.seen: dict[int, tuple[int, Any]] = {}
        self.packages = {"numpy"}
        self.imports: dict[str, ModuleType] = {}
        self.doubts: list[str] = []

    def put(self, *facts: Any) -> None:
        self.hash.update(ascii(facts).encode())

    def visit(self, *things: Any) -> None:
        self.put(len(things))
        for thing in things:
            if type(thing) in _ATOMS:
                self.put(thing)
            elif type(thing) is tuple:
                self.visit(*thing)
            elif id(thing) in self.seen:
                self.put("again", self.seen[id(thing)][0])
            else:
                self.seen[id(thing)] = len(self.seen), thing
                self.put(type(thing).__name__)
                self.open(thing)

    def open(self, thing: Any) -> None:
        if type(thing) is list:
            self.visit(*thing)
        elif type(thing) in (dict, MappingProxyType):
            self.visit(*thing.items())
        elif type(thing) in (set, frozenset):
            self.visit(*sorted(thing, key=repr))
        elif type(thing) is np.ndarray and not thing.dtype.hasobject:
            self.put(str(thing.dtype), thing.shape)
            self.hash.update(thing.tobytes())
        elif isinstance(thing, ModuleType):
            self.module(thing)
        elif isinstance(thing, type):
            self.cls(thing)
        elif isinstance(thing, FunctionType):
            self.function(thing)
        elif isinstance(thing, CodeType):
            counts = thing.co_argcount, thing.co_posonlyargcount, thing.co_kwonlyargcount
            self.put(thing.co_code, thing.co_exceptiontable, thing.co_flags, counts)
            self.put(thing.co_names, thing.co_varnames, thing.co_freevars, thing.co_cellvars)
            self.visit(*thing.co_consts)
        elif isinstance(thing, MethodType):
            self.visit(thing.__func__, thing.__self__)
        elif isinstance(thing, property):
            self.visit(thing.fget, thing.fset, thing.fdel)
        elif isinstance(thing, cached_property):
            self.visit(thing.func)
        elif isinstance(thing, staticmethod | classmethod):
            self.visit(thing.__func__)
        else:
            self.instance(thing)

    def installed(self, name: Any) -> bool:
        """Tell whether a module of this name is installed, and remember its package if so."""
        module = sys.modules.get(name)
        if module is None or is_local(module):
            return False
        self.packages.add(name.partition(".")[0])
        return True

    def names(self, namespace: Any) -> None:
        self.visit(*((k, v) for k, v in sorted(namespace.items()) if k not in _BOOKKEEPING))

    def module(self, module: ModuleType) -> None:
        self.put(module.__name__)
        if not is_local(module):
            self.packages.add(module.__name__.partition(".")[0])
        elif Path(vars(module).get("__file__") or "").suffix in ("", ".py"):
            self.names(vars(module))
        else:
            self.doubts.append(f"{module.__name__} is a compiled module of your own")

    def cls(self, cls: type) -> None:
        self.put(cls.__qualname__)
        # The library's classes are opened too, since a method may have been replaced in memory.
        if self.installed(cls.__module__) and not cls.__module__.startswith("omdp_lib."):
            self.put(cls.__module__)
            if getattr(sys.modules[cls.__module__], cls.__name__, None) is cls:
                return
            if cls.__flags__ & 1 << 8:  # an immutable type, written in C
                return
        self.visit(type(cls), cls.__bases__)
        self.names(vars(cls))

    def function(self, function: FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        home = sys.modules.get(scope.get("__name__", ""))
        foreign = home is not None and vars(home) is scope and self.installed(scope["__name__"])
        if foreign:
            self.put(scope["__name__"], code.co_qualname, code.co_firstlineno)
            if code.co_qualname in OUTSIDE or code.co_qualname.startswith("read_"):
                self.doubts.append(f"{code.co_qualname} may read outside data")
            if not scope["__name__"].startswith("omdp_lib.") and not function.__closure__:
                return
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self.visit(function.__defaults__, function.__kwdefaults__, vars(function), *cells)
        if foreign:
            return
        self.visit(code)
        used = sorted({name for part in _nested(code) for name in part.co_names})
        for name in used:
            if name in OUTSIDE or name.startswith("read_"):
                self.doubts.append(f"{code.co_qualname} uses {name!r}, so may read outside data")
        self.visit(*((name, scope[name]) for name in _globals(code) if name in scope))
        for part in _nested(code):
            for name in _imported(part, scope.get("__package__")):
                self.late_import(name)

    def late_import(self, name: str) -> None:
        parent = name.rpartition(".")[0]
        if name not in sys.modules:
            has_parts = not parent or hasattr(sys.modules.get(parent), "__path__")
            if not has_parts or find_spec(name) is None:
                return self.put("absent", name)
        module = importlib.import_module(name)
        if is_local(module):
            self.imports[name] = module
        self.visit(module)

    def instance(self, thing: Any) -> None:
        kind = type(thing)
        if kind.__name__ in ("member_descriptor", "getset_descriptor", "_tuplegetter"):
            return
        reducer = copyreg.dispatch_table.get(kind)
        parts = reducer(thing) if reducer else thing.__reduce_ex__(4)
        if isinstance(parts, str):
            # It is known by its name alone, which tells all only if it is installed.
            home = getattr(thing, "__module__", None) or kind.__module__
            self.put(parts, home)
            if hasattr(thing, "__wrapped__"):
                self.visit(thing.__wrapped__)
            elif not self.installed(home):
                self.doubts.append(f"{parts} does not show its contents")
            if parts in OUTSIDE:
                self.doubts.append(f"{parts} may read outside data")
            return
        self.visit(kind, *parts[:3], *(list(items or ()) for items in parts[3:5]))
        if kind.__module__ != "builtins" and not self.installed(kind.__module__):
            # A class of the user's may keep more than it pickles.
            self.visit(getattr(thing, "__dict__", None))

"""Which modules are the caller's own, and so travel whole to other processes."""

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

CACHED: Any = type(cache(len))
"""The type of a function under `functools.cache`, which pickle knows by its name alone."""


@cache
def is_installed(file: str) -> bool:
    """Tell whether `file` is part of Python or of a package that an installer put there.

    That need not be this interpreter's own folder: clusters add packages through PYTHONPATH.
    """
    path = Path(file).absolute()
    if {"site-packages", "dist-packages"} & {*path.parts, *path.resolve().parts}:
        return True
    if path.resolve().is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        return True
    return any(part.name in _recorded(part.parent) for part in (path, *path.parents))


@cache
def _recorded(folder: Path) -> frozenset[str]:
    """Return the files and folders that ``pip install --target`` wrote directly into `folder`."""
    from importlib.metadata import distributions

    records = (one.read_text("RECORD") or "" for one in distributions(path=[str(folder)]))
    lines = (line for record in records for line in record.splitlines())
    return frozenset(line.partition(",")[0].partition("/")[0] for line in lines)


def is_local(module: ModuleType) -> bool:
    """Tell whether `module` is the caller's own, and not Python's, this library's or installed."""
    names = vars(module)
    if str(names.get("__name__")).partition(".")[0] == "omdp_lib":
        return False
    if names.get("__name__") == "__main__":
        return True
    file = names.get("__file__") or next(iter(names.get("__path__") or ()), None)
    if not isinstance(file, str):
        return names.get("__spec__") is None
    return not is_installed(file)


@contextmanager
def local_modules_by_value() -> Iterator[dict[str, ModuleType]]:
    """Have cloudpickle take local modules whole, and yield them by name.

    A worker may lack their files, or remember an older version.
    """
    import cloudpickle

    modules = {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and module.__name__ == name
        if str(vars(module).get("__file__")).endswith(".py") and is_local(module)
    }
    added = modules.keys() - cloudpickle.list_registry_pickle_by_value()
    for name in added:
        cloudpickle.register_pickle_by_value(modules[name])
    try:
        yield modules
    finally:
        for name in added:
            cloudpickle.unregister_pickle_by_value(modules[name])


def late_imports(
    function: FunctionType, local: dict[str, ModuleType]
) -> list[tuple[str, ModuleType]]:
    """Return the `local` modules that `function` may import when it is called, with their names."""
    words = _words(function.__code__)
    parents = {function.__globals__.get("__package__"), *(words & local.keys())}
    names = words | {word.partition(".")[0] for word in words}
    names |= {f"{parent}.{word}" for parent in parents for word in words}
    return [(name, local[name]) for name in sorted(names & local.keys())]


def _words(code: CodeType) -> set[str]:
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*map(_words, inner))

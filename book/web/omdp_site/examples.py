"""The examples in docstrings, as a reader can paste them: with the imports that they need.

In its file an example may use any name of its module. The reference and the tests both add an
import for each such name, from the package in which users find it.
"""

import doctest
import functools
import symtable
from collections.abc import Iterator
from types import ModuleType

import omdp_lib


def with_imports(lines: list[str], module: ModuleType) -> list[str]:
    """Return the `lines` of a docstring of `module`, with imports before its first example."""
    examples = doctest.DocTestParser().get_examples("\n".join(lines))
    if not examples:
        return lines
    names = unbound("".join(example.source for example in examples)) & set(vars(module))
    first = examples[0]
    imports = [f"{' ' * first.indent}>>> {line}" for line in _imports(sorted(names), module)]
    return [*lines[: first.lineno], *imports, *lines[first.lineno :]]


def unbound(code: str) -> set[str]:
    """Return the global names that `code` reads and never binds."""
    top = symtable.symtable(code, "example", "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    read, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        read |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
        scopes += scope.get_children()
    return {name for name in read - bound if not name.startswith("__")}


def _imports(names: list[str], module: ModuleType) -> Iterator[str]:
    homes: dict[str, list[str]] = {}
    for name in names:
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            yield f"import {value.__name__}" + (f" as {name}" if value.__name__ != name else "")
        else:
            public = (p for p in _packages() if name in p.__all__ and getattr(p, name) is value)
            homes.setdefault(next(public, module).__name__, []).append(name)
    for home in sorted(homes):
        yield f"from {home} import {', '.join(homes[home])}"


@functools.cache
def _packages() -> list[ModuleType]:
    """Return `omdp_lib` and the packages that it exports, the outer ones first."""
    packages: list[ModuleType] = [omdp_lib]
    for package in packages:
        members = (getattr(package, name) for name in package.__all__)
        packages += [m for m in members if isinstance(m, ModuleType) and hasattr(m, "__all__")]
    return packages

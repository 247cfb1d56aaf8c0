"""Digests of the code that is not the user's own: this library and the installed packages."""

import hashlib
import sys
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
IMPORTED = time.time()

_PLAYING = ("core", "models", "game", "instances", "learners")
_CODE = (".py", ".so", ".pyd")


class Opaque(Exception):
    """Something that the numbers may depend on cannot be fingerprinted."""


def _contents(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for name, file in sorted((file.relative_to(ROOT).as_posix(), file) for file in files):
        digest.update(hashlib.sha256(name.encode() + file.read_bytes()).digest())
    return digest.hexdigest()


def _unchanged(name: str, files: list[Path]) -> list[Path]:
    if any(IMPORTED < file.stat().st_mtime <= time.time() for file in files):
        raise Opaque(f"{name} has changed on disk since Python started")
    return files


@cache
def playing_digest() -> str:
    """Return a digest of the parts of the library that play, which workers must share."""
    return _contents(file for part in _PLAYING for file in (ROOT / part).rglob("*.py"))


@cache
def library_digest() -> str:
    """Return a digest of the library's code and data."""
    files = [file for file in ROOT.rglob("*.*") if file.suffix in (".py", ".npz")]
    return _contents(_unchanged("omdp_lib", files))


@cache
def package_digest(name: str) -> str:
    """Return a digest of the sizes and dates of an installed package's code.

    A version number would miss a package that was installed again without a new one.
    """
    module = sys.modules.get(name)
    if name in sys.stdlib_module_names or name == "omdp_lib" or module is None:
        return ""
    places = vars(module).get("__path__") or []
    files = [file for place in places for file in Path(place).rglob("*") if file.suffix in _CODE]
    if not places and vars(module).get("__file__"):
        files = [Path(vars(module)["__file__"])]
    stats = [(file.name, file.stat()) for file in sorted(_unchanged(name, files))]
    facts = [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats]
    return hashlib.sha256(repr(facts).encode()).hexdigest()

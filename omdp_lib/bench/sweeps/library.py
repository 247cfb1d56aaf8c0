"""Digests of this library's files."""

import hashlib
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
IMPORTED = time.time()

_PLAYING = ("core", "models", "game", "instances", "learners")


def _contents(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for name, file in sorted((file.relative_to(ROOT).as_posix(), file) for file in files):
        digest.update(hashlib.sha256(name.encode() + file.read_bytes()).digest())
    return digest.hexdigest()


@cache
def playing_digest() -> str:
    """Return a digest of the parts of the library that play, which workers must share."""
    return _contents(file for part in _PLAYING for file in (ROOT / part).rglob("*.py"))


@cache
def library_digest() -> str | None:
    """Return a digest of the library's code and data, or None if they changed after its import."""
    files = [file for file in ROOT.rglob("*.*") if file.suffix in (".py", ".npz")]
    if any(IMPORTED < file.stat().st_mtime <= time.time() for file in files):
        return None
    return _contents(files)

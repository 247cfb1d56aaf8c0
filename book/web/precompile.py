"""Run in Pyodide by precompile.js: repack three archives with bytecode for what a start imports.

Compiling Python's source is most of a cold start, and only this interpreter writes its bytecode.
"""

import importlib.util
import marshal
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import omdp_lib as om
import omdp_lib.view.browser

UNUSED = re.compile(r"/(tests|include|f2py|_examples)/|_tests\.cpython|\.(pyi|pxd|a)$")
"""The parts of numpy that serve only to test it, or to compile against it."""

UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
"""The header of bytecode that is taken on trust, with no look at its source (PEP 552)."""


def repack(name: str, home: str, entries: Iterator[tuple[str, bytes]], sources: bool) -> None:
    """Write `entries`, which get installed in `home`. Bytecode replaces source, or joins it."""
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with zipfile.ZipFile(f"/out/{name}", "w") as packed:
        for entry, data in entries:
            files, path = {entry: data}, f"{home}/{entry}"
            if entry.endswith(".py") and path in loaded:
                code = marshal.dumps(compile(data, path, "exec", dont_inherit=True))
                bytecode = importlib.util.MAGIC_NUMBER + UNCHECKED + code
                place = importlib.util.cache_from_source(entry) if sources else f"{entry}c"
                files = (files if sources else {}) | {place: bytecode}
            for place, content in files.items():
                packed.writestr(zipfile.ZipInfo(place), content, zipfile.ZIP_DEFLATED)


def unpacked(path: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the bytes of each entry of an archive."""
    with zipfile.ZipFile(path) as archive:
        yield from ((name, archive.read(name)) for name in archive.namelist())


# A run imports more than the library does.
om.race({}, next(iter(om.RACES)), T=10).to_dict()

stdlib = next(path for path in sys.path if path.endswith(".zip"))
numpy = (entry for entry in unpacked("/in/numpy.zip") if not UNUSED.search(entry[0]))
repack("python_stdlib.zip", stdlib, unpacked(stdlib), sources=False)
repack("numpy.zip", str(Path.cwd()), numpy, sources=False)
repack("omdp_lib.zip", str(Path.cwd()), unpacked("/in/omdp_lib.zip"), sources=True)

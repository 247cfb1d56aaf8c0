"""The files of the site's script and of the browser's Python, with bytecode for a quick start."""

import hashlib
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.errors import ExtensionError

WEB = Path(__file__).parents[1]

COMPILED = WEB / "compiled"
"""Holds the latest archives, since making them takes several seconds."""


def digest(data: bytes) -> str:
    """Return a short name that changes with `data`."""
    return hashlib.sha256(data).hexdigest()[:12]


def install(folder: Path, library: bytes) -> dict[str, str]:
    """Fill `folder`, and return the attributes by which the page's script finds its Python."""
    wheels = list(WEB.glob("wheels/numpy-*.whl"))
    if len(wheels) != 1 or not (WEB / "dist/site.js").exists():
        raise ExtensionError("the site's script or numpy for the browser is missing: run make web")
    for source in (WEB / "dist", _compiled(wheels[0], library)):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    files = {
        "stdlib": "python_stdlib.zip",
        "numpy": "numpy.zip",
        "library": "omdp_lib.zip",
        "worker": "worker.js",
    }
    # An address changes with its file, so that no browser keeps an old one.
    return {
        f"data-{key}": f"{name}?v={digest((folder / name).read_bytes())}"
        for key, name in files.items()
    }


def _compiled(wheel: Path, library: bytes) -> Path:
    """Return a folder with the standard library, numpy and `library`, each precompiled."""
    tools = [wheel, WEB / "package-lock.json", *sorted(WEB.glob("precompile.*"))]
    folder = COMPILED / digest(library + b"".join(path.read_bytes() for path in tools))
    if folder.exists():
        return folder
    COMPILED.mkdir(exist_ok=True)
    for stale in set(COMPILED.glob("[0-9a-f]*")) - {folder}:
        shutil.rmtree(stale, ignore_errors=True)
    with TemporaryDirectory(dir=COMPILED) as name:
        given, made = Path(name), Path(name, "made")
        made.mkdir()
        shutil.copy(wheel, given / "numpy.zip")
        (given / "omdp_lib.zip").write_bytes(library)
        command = ["node", str(WEB / "precompile.js"), str(given), str(made)]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode:
            raise ExtensionError(f"the browser's Python cannot load omdp_lib:\n{run.stderr}")
        with suppress(OSError):  # another build was quicker
            made.rename(folder)
    return folder

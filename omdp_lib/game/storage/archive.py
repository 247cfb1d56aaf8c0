"""The file format of saved work: a zip of plain arrays and one JSON header, with no pickle."""

import io
import json
import math
import os
import platform
import sys
import uuid
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

FORMAT = 1

File: TypeAlias = str | os.PathLike[str]
Built = TypeVar("Built")
Builder: TypeAlias = Callable[[dict[str, Any], dict[str, Any]], Built]

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError)


def versions() -> dict[str, str]:
    """Return the versions of what the numbers depend on."""
    library = sys.modules["omdp_lib"].__version__
    return {"omdp_lib": library, "numpy": np.__version__, "python": platform.python_version()}


def write_bytes(path: File, data: bytes, overwrite: bool = False) -> None:
    """Write a file that appears whole or not at all, and replaces another only on request."""
    path = Path(path)
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists: choose another name, or pass overwrite=True")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(
    path: File, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any], overwrite: bool
) -> None:
    """Save `arrays`, and a `header` that says what they are."""
    text = json.dumps({"format": FORMAT, "kind": kind, **header}, allow_nan=False)
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    file = io.BytesIO()
    np.savez_compressed(file, **members)
    write_bytes(path, file.getvalue(), overwrite)


def read(
    path: File,
    builders: Mapping[str, Builder[Built]],
    what: str = "a file of results",
    newest: int = FORMAT,
) -> Built:
    """Return what the builder for the file's kind makes of its header and arrays.

    A kind that numbers its own formats writes ``"format"`` in its header, and passes `newest`.
    """
    data = Path(path).read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as members:
            # Reading a member to its end is what compares it with its checksum.
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(members.read(name)))
                for name in members.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        version, kind = header.pop("format"), header.pop("kind")
        if version == newest and kind in builders:
            return builders[kind](header, arrays)
        newer = version > newest
    except (*_DAMAGE, ValueError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged, or is not {what} from omdp_lib ({type(error).__name__}: {error})"
        ) from None
    if newer:
        raise ValueError(
            f"{path} has format {version}, but omdp_lib {versions()['omdp_lib']} reads up to "
            f"format {newest}: upgrade the library"
        )
    raise ValueError(f"{path} holds {kind!r} in format {version}, not {' or '.join(builders)}")


def plain(value: Any, depth: int = 2) -> Any:
    """Describe `value` for a header: numbers and text as they are, an object by its attributes."""
    if isinstance(value, np.generic | np.ndarray):
        if value.size > 16:
            return f"<array of shape {value.shape}>"
        value = value.tolist()
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, list | tuple) and len(value) <= 16:
        return [plain(item, depth - 1) for item in value] if depth >= 0 else "<list>"
    if hasattr(value, "__qualname__"):
        return f"<{value.__qualname__}>"
    if depth <= 0 or not hasattr(value, "__dict__"):
        return f"<{type(value).__name__}>"
    public = {name: item for name, item in vars(value).items() if not name.startswith("_")}
    return {"class": type(value).__name__} | {k: plain(v, depth - 1) for k, v in public.items()}

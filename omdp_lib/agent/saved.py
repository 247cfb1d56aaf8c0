"""The file of a saved agent: an `archive` whose header holds the packed state."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from omdp_lib.agent.names import UnfitError
from omdp_lib.agent.packing import Packer
from omdp_lib.agent.unpacking import Unpacker
from omdp_lib.game.storage import archive

KIND, FORMAT = "agent", 1

Built = TypeVar("Built")


def write(path: archive.File, state: Mapping[str, Any], overwrite: bool) -> None:
    """Save the values in `state`. Without `overwrite`, only a saved agent is replaced."""
    packer = Packer()
    packed = {name: packer.pack(value, name) for name, value in state.items()}
    if not overwrite and Path(path).exists():
        try:
            _read(path, lambda header, arrays: None)
        except ValueError as error:
            raise FileExistsError(f"{error}. To replace it, pass overwrite=True") from None
    header = {"format": FORMAT, "versions": archive.versions(), "classes": packer.classes}
    archive.write(path, KIND, header | {"state": packed}, packer.arrays, overwrite=True)


def read(
    path: archive.File, code: Sequence[Any], build: Callable[[dict[str, Any]], Built]
) -> Built:
    """Return ``build(state)``. Beyond the library's own, the file may name only this `code`."""
    for one in code:
        if not (callable(one) and hasattr(one, "__name__")):
            raise ValueError(f"load takes classes and functions, but it was given {one!r}")

    def unpacked(header: dict[str, Any], arrays: dict[str, Any]) -> Built:
        unpacker = Unpacker(arrays, header["classes"], code)
        try:
            return build({name: unpacker.unpack(one) for name, one in header["state"].items()})
        except UnfitError as error:
            version = header["versions"]["omdp_lib"]
            raise UnfitError(f"{path} was saved with omdp_lib {version}, and {error}") from None

    try:
        return _read(path, unpacked)
    except UnfitError as error:
        raise ValueError(str(error)) from None


def _read(path: archive.File, builder: archive.Builder[Built]) -> Built:
    return archive.read(path, {KIND: builder}, "a saved agent", FORMAT)

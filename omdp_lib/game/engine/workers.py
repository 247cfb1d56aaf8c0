"""Run calls on joblib's workers, which get the caller's own code along with the arguments."""

import io
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from types import FunctionType, ModuleType
from typing import Any

from omdp_lib.core import progress, validate
from omdp_lib.game.engine.by_value import CACHED, is_local, late_imports, local_modules_by_value

_MAIN = ModuleType("__main__")

_SENT: dict[tuple[int, str], Callable[[], Any]] = {}
"""The calls under way, for a worker that is a thread of this process and needs no copy."""


def require_jobs(n_jobs: Any) -> int:
    """Return `n_jobs` as joblib counts it: that many workers, or -1 for one on each core."""
    if n_jobs == -1:
        return -1
    return validate.count("n_jobs, unless it is -1 for all cores,", n_jobs)


def parallel_calls(calls: Sequence[Callable[[], Any]], n_jobs: int) -> Iterator[tuple[int, Any]]:
    """Yield the index and the value of each call, as soon as it is done."""
    if n_jobs == 1 or not calls:
        for index, call in enumerate(calls):
            yield index, _quietly(call)
        return

    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    batch = uuid.uuid4().hex
    with local_modules_by_value() as local:
        parcels = [_pack(call, local) for call in calls]
    _SENT.update({(os.getpid(), f"{batch}{k}"): call for k, call in enumerate(calls)})
    tasks = [delayed(_work)(k, f"{batch}{k}", blob) for k, (blob, _) in enumerate(parcels)]
    try:
        if get_active_backend()[0].supports_return_generator:
            done = Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(tasks)
        else:
            done = _in_waves(Parallel(n_jobs), tasks, effective_n_jobs(n_jobs))
        for index, value in done:
            yield index, value.open(parcels[index][1]) if isinstance(value, _Reply) else value
    finally:
        for k in range(len(calls)):
            del _SENT[os.getpid(), f"{batch}{k}"]


def _in_waves(parallel: Any, tasks: list[Any], size: int) -> Iterator[Any]:
    with parallel:
        for begin in range(0, len(tasks), size):
            yield from parallel(tasks[begin : begin + size])


def _quietly(call: Callable[[], Any]) -> Any:
    with progress.listening(lambda *_: None):
        return call()


def _pack(call: Callable[[], Any], local: dict[str, ModuleType]) -> tuple[bytes, list[Any]]:
    """Return the call as bytes, and the classes and functions that travel in it."""
    import cloudpickle

    code: list[Any] = []
    imported: list[tuple[str, ModuleType]] = []

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            if isinstance(obj, CACHED) and is_local(sys.modules.get(obj.__module__, _MAIN)):
                # A cached function would otherwise travel by its name alone.
                return _cached, (obj.__wrapped__, obj.cache_parameters())
            if type(obj) is cached_property:  # in Python 3.11 it holds a lock
                return cached_property, (obj.func,), {"attrname": obj.attrname}
            reduced = super().reducer_override(obj)
            if reduced is not NotImplemented and isinstance(obj, type | FunctionType):
                code.append(obj)
                if isinstance(obj, FunctionType):
                    imported.extend(late_imports(obj, local))
            return reduced

    file = io.BytesIO()
    try:
        # The lists are written after the call, which fills them.
        Packer(file).dump((call, imported, code))
    except (pickle.PicklingError, TypeError) as error:
        raise ValueError(
            f"a learner or the problem cannot be sent to other processes ({error}): "
            "create such things in start(), or use n_jobs=1"
        ) from None
    return file.getvalue(), code


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _work(index: int, token: str, blob: bytes) -> tuple[int, Any]:
    if (os.getpid(), token) in _SENT:
        return index, _quietly(_SENT[os.getpid(), token])
    call, imported, code = pickle.loads(blob)
    sys.modules.update(imported)
    return index, _Reply(_quietly(call), code)


class _Reply:
    """A value on its way back, in which the sender's classes and functions are only named.

    Sent whole, a class would overwrite the original's methods with copies that no longer follow
    the sender's global variables.
    """

    def __init__(self, value: Any, code: list[Any]) -> None:
        import cloudpickle

        places = {id(obj): place for place, obj in enumerate(code)}

        class Packer(cloudpickle.Pickler):
            def persistent_id(self, obj: Any) -> int | None:
                return places.get(id(obj))

        file = io.BytesIO()
        Packer(file).dump(value)
        self.blob = file.getvalue()

    def open(self, code: list[Any]) -> Any:
        class Opener(pickle.Unpickler):
            def persistent_load(self, place: int) -> Any:
                return code[place]

        return Opener(io.BytesIO(self.blob)).load()

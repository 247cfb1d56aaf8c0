"""Run calls on joblib's workers, which get the caller's own code along with the arguments."""

import io
import os
import pickle
import site
import sys
import sysconfig
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from types import FunctionType, ModuleType
from typing import Any

from omdp_lib.core import progress, validate

_SENT: dict[tuple[int, str], Callable[[], Any]] = {}
"""The calls under way, for a worker that is a thread of this process and needs no copy."""


def require_jobs(n_jobs: Any) -> int:
    """Return `n_jobs` as joblib counts it: that many workers, or -1 for one on each core."""
    if n_jobs == -1:
        return -1
    return validate.count("n_jobs, unless it is -1 for all cores,", n_jobs)


@cache
def _installed() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


_real = cache(os.path.realpath)
_MAIN = ModuleType("__main__")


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
    return not _real(file).startswith(_installed())


def parallel_calls(calls: Sequence[Callable[[], Any]], n_jobs: int) -> Iterator[tuple[int, Any]]:
    """Yield the index and the value of each call, as soon as it is done."""
    if n_jobs == 1 or not calls:
        for index, call in enumerate(calls):
            yield index, _quietly(call)
        return

    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    batch = uuid.uuid4().hex
    with _by_value():
        parcels = [_pack(call) for call in calls]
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


@contextmanager
def _by_value() -> Iterator[None]:
    """Send local modules whole: a worker may lack their files, or remember an older version."""
    import cloudpickle

    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and module.__name__ == name and name not in already
        if str(vars(module).get("__file__")).endswith(".py") and is_local(module)
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _pack(call: Callable[[], Any]) -> tuple[bytes, list[Any]]:
    """Return the call as bytes, and the classes and functions that travel in it."""
    import cloudpickle

    code: list[Any] = []

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            if type(obj) is type(_real) and is_local(sys.modules.get(obj.__module__, _MAIN)):
                # A cached function would otherwise travel by its name alone.
                return _cached, (obj.__wrapped__, obj.cache_parameters())
            reduced = super().reducer_override(obj)
            if reduced is not NotImplemented and isinstance(obj, type | FunctionType):
                code.append(obj)
            return reduced

    file = io.BytesIO()
    try:
        # The list is written after the call, by which time it is complete.
        Packer(file).dump((call, code))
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
    call, code = pickle.loads(blob)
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

"""Watch a reader's code run, for the exercises that forbid a loop or a part of the library.

Reading its text would miss a helper or an alias, and blame a function that only shares a name.
"""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

_NOT_THE_READERS = (str(Path(__file__).parents[1]), str(Path(np.__file__).parent))


def is_readers(filename: str) -> bool:
    """Tell whether the code of a file is neither the library's nor numpy's."""
    return not filename.startswith(_NOT_THE_READERS)


@contextmanager
def _tracing(on_call: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


@contextmanager
def noting_calls(parts: Mapping[str, Any], called: set[str]) -> Iterator[None]:
    """Add to `called` the name of each of `parts`, a function or a package, whose code runs."""
    codes = {part.__code__: name for name, part in parts.items() if inspect.isfunction(part)}
    packages = {f"{part.__name__}.": name for name, part in parts.items() if inspect.ismodule(part)}

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        module = f"{frame.f_globals.get('__name__')}."
        called.update(name for package, name in packages.items() if module.startswith(package))
        if frame.f_code in codes:
            called.add(codes[frame.f_code])

    with _tracing(on_call):
        yield


def lines_run(function: Callable[..., Any], *args: Any) -> int:
    """Return how many lines of the reader's code a call runs, counting each pass of a loop.

    Examples
    --------
    >>> scope = {}
    >>> exec("def count(n):\\n    for k in range(n):\\n        pass", scope)
    >>> lines_run(scope["count"], 10) - lines_run(scope["count"], 0)
    20
    """
    lines = 0

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += event == "line"
        return on_event if is_readers(frame.f_code.co_filename) else None

    with _tracing(on_event):
        inspect.unwrap(function)(*args)
    return lines

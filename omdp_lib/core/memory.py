"""Refuse work that cannot fit in memory, before any of it is allocated."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

UNKNOWN_MEMORY = 16 * 2**30
"""Bytes assumed where the system does not tell (Windows)."""

SMALL = 2**24
"""Work of up to so many bytes goes ahead without a look at the limits, which takes longer."""

PROCESS, CGROUPS = Path("/proc/self"), Path("/sys/fs/cgroup")


def capacity() -> tuple[int, str]:
    """Return the bytes that this process may use, and what sets that limit."""
    if sys.platform == "emscripten":
        return 2 * 2**30, "a browser's Python has"
    if sys.platform == "win32":
        return UNKNOWN_MEMORY, "on Windows the library allows itself"
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([(physical, "this machine has"), *_process_limits(), *_cgroup_limits()])


def require(floats: float, what: str, advice: str) -> None:
    """Raise a ValueError with the estimated size unless this many float64 numbers fit."""
    if 8 * floats <= SMALL:
        return
    limit, source = capacity()
    if 8 * floats > limit:
        raise ValueError(
            f"{what} needs about {_size(8 * floats)} of memory, "
            f"but {source} {_size(limit)}: {advice}"
        )


def _size(count: float) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:,.0f} MiB"


def _process_limits() -> Iterator[tuple[int, str]]:
    """Yield what ``ulimit`` leaves. Loaded libraries alone can take most of such a limit."""
    import resource

    pages = [0] * 6
    with suppress(OSError):  # only Linux has the file
        pages = [int(field) for field in (PROCESS / "statm").read_text().split()]
    kinds = {"-v": (resource.RLIMIT_AS, pages[0]), "-d": (resource.RLIMIT_DATA, pages[5])}
    for flag, (kind, used) in kinds.items():
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield max(0, limit - used * resource.getpagesize()), f"ulimit {flag} leaves"


def _cgroup_limits() -> Iterator[tuple[int, str]]:
    """Yield the limits of this process's control group and of those above it, v1 or v2.

    Inside a container the group's own folder may be absent, because it is mounted as the root.
    """
    lines = []
    with suppress(OSError):
        lines = (PROCESS / "cgroup").read_text().splitlines()
    for line in lines:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # absent, or "max"
                limit = int((CGROUPS / controllers / folder / name).read_text())
                yield limit, "this container or job (cgroup) is limited to"

"""From a learner to a paper's experiment section, as ``om.bench.<name>``. Start with `sweep`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# It notes when Python loaded the library. The rest is imported when it is first used.
from omdp_lib.bench.sweeps import library as library

if TYPE_CHECKING:
    from omdp_lib.bench.reports.report import Report, load
    from omdp_lib.bench.suites import SUITES, Instance
    from omdp_lib.bench.sweeps.entries import Grid, Tuned, Widening
    from omdp_lib.bench.sweeps.sweep import sweep

__all__ = ["SUITES", "Grid", "Instance", "Report", "Tuned", "Widening", "load", "sweep"]

_MODULES = {
    "SUITES": "suites",
    "Instance": "suites",
    "Grid": "sweeps.entries",
    "Tuned": "sweeps.entries",
    "Widening": "sweeps.entries",
    "sweep": "sweeps.sweep",
    "Report": "reports.report",
    "load": "reports.report",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"om.bench has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

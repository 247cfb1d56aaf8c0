"""What `run` and `compare` return, laid out as a header and arrays, and put together again."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from omdp_lib.game.storage.archive import plain, versions
from omdp_lib.game.storage.history import _Record

KIND = "comparison"

_ARRAYS = ("t", "regret", "realised_regret", "pseudo_regret", "reward", "switches", "bound_curve")
_PAIRS = ("bracket", "pseudo_bracket")
_VALUES = ("name", "seed", "bound", "bound_kind")


class Described(SimpleNamespace):
    """The settings of a learner or a problem that was saved. Without code, it cannot play."""


def flatten(results: Mapping[Any, Any], made_with: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and the arrays of each learner's `Result`."""
    entries = []
    arrays: dict[str, Any] = {}
    for k, (key, result) in enumerate(results.items()):
        own = {name: getattr(result, name) for name in _ARRAYS + _PAIRS}
        own |= {f"history.{n}": value for n, value in result.history.items() if n != "snapshot"}
        snapshots = result.history.get("snapshot")
        own |= {f"snapshot.{j}": value for j, value in enumerate((snapshots or {}).values())}
        own = {name: value for name, value in own.items() if value is not None}
        arrays |= {f"{k}.{name}": value for name, value in own.items()}
        entries.append(
            {name: getattr(result, name) for name in _VALUES}
            | {
                "key": key if isinstance(key, int | float) else str(key),
                "arrays": list(own),
                "snapshots": None if snapshots is None else [str(name) for name in snapshots],
                "learner": _settings(result.learner, "name", "color"),
                "problem": _settings(result.problem, "setting", "unit", "steps"),
            }
        )
    return {"versions": made_with or versions(), "results": entries}, arrays


def _settings(thing: Any, *names: str) -> dict[str, Any]:
    if isinstance(thing, Described):
        return vars(thing)
    return plain(thing) | {name: plain(getattr(thing, name)) for name in names}


def fields(header: dict[str, Any], arrays: dict[str, Any]) -> dict[Any, dict[str, Any]]:
    """Return the fields of each learner's `Result`: the inverse of `flatten`."""
    results = {}
    for k, entry in enumerate(header["results"]):
        own = {name: arrays[f"{k}.{name}"] for name in entry["arrays"]}
        history = _Record({n[8:]: value for n, value in own.items() if n.startswith("history.")})
        if entry["snapshots"] is not None:
            names = enumerate(entry["snapshots"])
            history["snapshot"] = {name: own[f"snapshot.{j}"] for j, name in names}
        results[entry["key"]] = (
            {name: entry[name] for name in _VALUES}
            | {name: own.get(name) for name in _ARRAYS}
            | {name: Described(**entry[name]) for name in ("learner", "problem")}
            | {name: tuple(own[name]) if name in own else None for name in _PAIRS}
            | {"history": history}
        )
    return results

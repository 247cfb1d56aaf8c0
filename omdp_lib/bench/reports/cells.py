"""The data of a report: a cell for each learner, instance and horizon."""

from dataclasses import dataclass, field
from typing import Any, Self

from omdp_lib.bench.reports import statistics
from omdp_lib.bench.reports.statistics import Estimate
from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.game.storage import archive

KIND = "sweep"
_HEADER = ("settings", "learners", "problems", "notes")

METRICS = {
    "regret": "Expected regret",
    "realised_regret": "Realised regret",
    "pseudo_regret": "Pseudo-regret",
    "switching_regret": "Switching regret",
}

SLACKS = {"regret": "slack", "realised_regret": "slack", "pseudo_regret": "pseudo_slack"}
"""For each metric whose comparator may be a bracket, the values that hold its width."""

ABSENT = {"switching_regret": "no switching comparator", "pseudo_regret": "no declared means"}

NOT_OFFERED = {
    "pseudo_regret": "there is a pseudo-regret only if the adversary declares its means",
    "switching_regret": "there is a switching comparator only if switches is set, and only for "
    "experts, bandits and episodic problems with few policies",
}

NOT_COMPILED = "not compiled"
"""How the reason begins for a game that the compiler declined."""


@dataclass(eq=False)
class Cell:
    """The runs of one game, or the reason why there are none.

    Attributes
    ----------
    values
        Arrays ``[run]``: each of `METRICS` that is offered; its `SLACKS`, by how much it may be
        overstated where the comparator is bracketed; and ``"seconds"`` of processor time.
    seeds, tuning_seeds
        The seed of each batch, as `run` takes it.
    reason, misfit
        Why there are no values, and whether the learner or the compiler declined the game.
        Beside values, `reason` is the error of a point that failed in the tuning.
    tried, choice, edges
        For a tuned learner: each point's mean regret on the tuning seeds (None if it failed), the
        point chosen, and its parameters that lie at an end of the grid.
    """

    learner: str
    instance: str
    T: int
    values: dict[str, Array] = field(default_factory=dict)
    seeds: list[int] = field(default_factory=list)
    reason: str = ""
    misfit: bool = False
    tuning_seeds: list[int] = field(default_factory=list)
    tried: dict[str, float | None] = field(default_factory=dict)
    choice: str = ""
    edges: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        """Whether an error, and no misfit, left the game without numbers."""
        return not self.values and not self.misfit

    @property
    def seconds_per_round(self) -> float | None:
        """The processor time of the game, over the rounds of all its runs."""
        return float(self.values["seconds"].mean() / self.T) if self.values else None

    def bracketed(self, metric: str) -> bool:
        """Tell whether `metric` is only the high end of a bracket."""
        return bool(SLACKS.get(metric) in self.values and self.values[SLACKS[metric]].max() > 1e-9)

    def missing(self, metric: str) -> Estimate | None:
        """Return an empty estimate that says why the cell lacks this metric, if it does."""
        if not self.values:
            return Estimate(note=f"{'left out' if self.misfit else 'failed'}: {self.reason}")
        return None if metric in self.values else Estimate(note=ABSENT[metric])

    def mean(self, metric: str) -> Estimate:
        """Return the mean over the runs."""
        return self.missing(metric) or statistics.mean(self.values[metric])

    def quantile(self, metric: str, q: float) -> Estimate:
        """Return the `q` quantile over the runs."""
        return self.missing(metric) or statistics.quantile(self.values[metric], q)

    def difference(self, other: Self, metric: str) -> Estimate:
        """Return the mean of this cell less `other`, paired run by run."""
        missing = self.missing(metric) or other.missing(metric)
        return missing or statistics.mean(self.values[metric] - other.values[metric])


@dataclass(eq=False, repr=False)
class Cells:
    """All the cells of a sweep, to be looked up and saved. `Report` describes the fields."""

    settings: dict[str, Any]
    learners: dict[str, dict[str, Any]]
    problems: dict[str, dict[str, Any]]
    cells: list[Cell]
    notes: list[str]

    def __post_init__(self) -> None:
        self._series: dict[tuple[str, str], list[Cell]] = {}
        for cell in sorted(self.cells, key=lambda cell: cell.T):
            self._series.setdefault((cell.instance, cell.learner), []).append(cell)

    @property
    def own(self) -> list[str]:
        """The names of the learners that are not baselines."""
        return [name for name, facts in self.learners.items() if facts["own"]]

    @property
    def suites(self) -> dict[str, list[str]]:
        """For each suite, the full names of the instances on which there are numbers."""
        played = {cell.instance for cell in self.cells if cell.values}
        suites: dict[str, list[str]] = {}
        for name in filter(played.__contains__, self.problems):
            suites.setdefault(name.partition("/")[0], []).append(name)
        return suites

    @property
    def failures(self) -> list[str]:
        """A line for each learner that failed on some instance."""
        failed: dict[str, list[Cell]] = {}
        for cell in self.cells:
            if cell.failed:
                failed.setdefault(cell.learner, []).append(cell)
        return [
            f"{name} failed in {len(cells)} game(s), first on {cells[0].instance} at "
            f"T = {cells[0].T}: {cells[0].reason}"
            for name, cells in failed.items()
        ]

    def series(self, instance: str, learner: str) -> list[Cell]:
        """Return a learner's cells on an instance, from the shortest horizon to the longest."""
        return self._series.get((instance, learner), [])

    def cell(self, instance: str, learner: str, T: int) -> Cell | None:
        """Return one cell, if that game was asked for."""
        return next((cell for cell in self.series(instance, learner) if cell.T == T), None)

    def instances(self, name: str | None) -> list[str]:
        """Return the instances of the suite `name`, or the one instance that it names."""
        suites = self.suites
        if name is None and len(suites) == 1:
            (name,) = suites
        full = [one for names in suites.values() for one in names]
        short = [one for one in full if one.partition("/")[2] == name]
        if name not in (*suites, *full) and len(short) == 1:
            return short
        name = validate.one_of("name", name, [*suites, *full])
        return suites.get(name, [name])

    def require(self, metric: str, instances: list[str] | None = None) -> None:
        """Raise unless some game on these instances, or on any, has this metric."""
        validate.one_of("metric", metric, METRICS)
        names = set(self.problems if instances is None else instances)
        if not any(metric in cell.values for cell in self.cells if cell.instance in names):
            raise ValueError(f"metric is {metric!r}, but {NOT_OFFERED[metric]}")

    def save(self, path: archive.File, overwrite: bool = False) -> None:
        """Save every run with the settings, seeds and versions, without pickle. See `load`."""
        cells = [vars(cell) | {"values": list(cell.values)} for cell in self.cells]
        header = {name: getattr(self, name) for name in _HEADER}
        arrays = {f"{k}.{n}": v for k, c in enumerate(self.cells) for n, v in c.values.items()}
        archive.write(path, KIND, header | {"cells": cells}, arrays, overwrite)

    @classmethod
    def _rebuild(cls, header: dict[str, Any], arrays: dict[str, Any]) -> Self:
        cells = [
            Cell(**cell | {"values": {name: arrays[f"{k}.{name}"] for name in cell["values"]}})
            for k, cell in enumerate(header["cells"])
        ]
        return cls(cells=cells, **{name: header[name] for name in _HEADER})

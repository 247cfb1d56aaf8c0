"""A report's statistics as DataFrames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from omdp_lib.bench.reports import statistics
from omdp_lib.bench.reports.cells import METRICS, SLACKS, Cell, Cells
from omdp_lib.bench.reports.statistics import Estimate
from omdp_lib.core import validate

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]

UPPER = "high end of a bracket"

_NUMBERS = ("mean", "difference", "quantile", "exponent", "low", "high", "at_least", *METRICS)
_KEYS = ["instance", "T", "learner"]


class Frames(Cells):
    """The part of `Report` that gives DataFrames."""

    def frame(self) -> "DataFrame":
        """Return a row for every run, with each metric that is offered."""
        rows = []
        for cell in self.cells:
            names = [name for name in (*METRICS, *SLACKS.values()) if name in cell.values]
            for run, values in enumerate(zip(*map(cell.values.__getitem__, names), strict=True)):
                rows.append(_key(cell) | {"run": run} | dict(zip(names, values, strict=True)))
        return _frame(rows)

    def summary(self, metric: str = "regret") -> "DataFrame":
        """Return each mean with its interval, and the processor time per round of one run."""
        return _frame(_summary(cell, metric) for cell in self._shown(metric))

    def paired(self, learner: str | None = None, metric: str = "regret") -> "DataFrame":
        """Return `learner`'s regret less each other's, run by run. Below 0, `learner` is better.

        By default `learner` is the first of your own.
        """
        learner = self.own[0] if learner is None else learner
        validate.one_of("learner", learner, self.learners)
        rows = []
        for other in self._shown(metric):
            cell = self.cell(other.instance, learner, other.T)
            if cell and cell is not other:
                # Against an oblivious adversary both have one comparator, and its bracket cancels.
                upper = _upper(metric, cell, other) * self.problems[cell.instance]["adaptive"]
                row = _row("difference", cell.difference(other, metric), upper)
                rows.append(_key(cell) | {"against": other.learner, "metric": metric} | row)
        return _frame(rows)

    def quantiles(self, q: float = 0.9, metric: str = "realised_regret") -> "DataFrame":
        """Return the `q` quantile over the runs, or refuse if there are too few to support it."""
        return _frame(
            _key(cell)
            | {"metric": metric, "q": q}
            | _row("quantile", cell.quantile(metric, q), _upper(metric, cell))
            for cell in self._shown(metric)
        )

    def exponents(self, metric: str = "regret") -> "DataFrame":
        """Return the slope of log mean regret against log horizon, with its interval."""
        rows = []
        for instance, name in dict.fromkeys((c.instance, c.learner) for c in self._shown(metric)):
            series = self.series(instance, name)
            row = _row("exponent", exponent(series, metric), _upper(metric, *series))
            span = {"from_T": series[0].T, "to_T": series[-1].T}
            rows.append({"instance": instance, "learner": name, "metric": metric} | span | row)
        return _frame(rows)

    def tuning(self) -> "DataFrame":
        """Return each point that a `Tuned` learner tried, with its regret on the tuning seeds."""
        return _frame(
            _key(cell)
            | {"point": label, "mean": score, "chosen": label == cell.choice}
            | {"note": "failed" * (score is None)}
            for cell in self.cells
            if not cell.misfit
            for label, score in cell.tried.items()
        )

    def left_out(self) -> "DataFrame":
        """Return the games that have no numbers, each with the reason."""
        empty = [cell for cell in self.cells if not cell.values]
        return _frame(_key(c) | {"failed": c.failed, "reason": c.reason} for c in empty)

    def _shown(self, metric: str) -> list[Cell]:
        """Return the cells, but for baselines that do not fit."""
        self.require(metric)
        return [c for c in self.cells if not c.misfit or self.learners[c.learner]["own"]]


def exponent(series: list[Cell], metric: str) -> Estimate:
    """Return the exponent of one learner's cells on one instance, if all have numbers."""
    for cell in series:
        if missing := cell.missing(metric):
            return missing
    return statistics.exponent([c.T for c in series], [c.values[metric] for c in series])


def _frame(rows: Iterable[Row]) -> "DataFrame":
    """Return the rows as a DataFrame, with floats even in a column that has no number."""
    import pandas

    listed = list(rows)
    table = pandas.DataFrame(listed, columns=None if listed else _KEYS)
    return table.astype({name: float for name in _NUMBERS if name in table})


def _key(cell: Cell) -> Row:
    return {name: getattr(cell, name) for name in _KEYS}


def _row(name: str, estimate: Estimate, *notes: str) -> Row:
    note = "; ".join(filter(None, [estimate.note, *notes]))
    return {name: estimate.value, "low": estimate.low, "high": estimate.high, "note": note}


def _upper(metric: str, *cells: Cell) -> str:
    return UPPER * any(cell.bracketed(metric) for cell in cells)


def _summary(cell: Cell, metric: str) -> Row:
    mean, upper = cell.mean(metric), _upper(metric, cell)
    least = (cell.values[metric] - cell.values[SLACKS[metric]]).mean() if upper else mean.value
    return (
        _key(cell)
        | {"metric": metric, "runs": len(cell.values.get(metric, ())), "choice": cell.choice}
        | {"seconds_per_round": cell.seconds_per_round}
        | _row("mean", mean, upper, "tuned to an end of the grid" * bool(cell.edges))
        | {"at_least": least}
    )

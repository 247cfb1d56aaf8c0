"""A report's statistics as rows, ready for a DataFrame."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from omdp_lib.bench.reports import statistics
from omdp_lib.bench.reports.cells import METRICS, SLACKS, Cell, Cells
from omdp_lib.bench.reports.statistics import Estimate
from omdp_lib.core import validate

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]

UPPER = "high end of a bracket"
ABSENT = {"switching_regret": "no switching comparator", "pseudo_regret": "no declared means"}

_NUMBERS = ("mean", "difference", "quantile", "exponent", "low", "high", "at_least", *METRICS)
_KEYS = ["instance", "T", "learner"]


def frame(rows: Iterable[Row]) -> "DataFrame":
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


def _missing(cell: Cell, metric: str) -> Estimate | None:
    """Return an empty estimate that says why the cell lacks this metric, if it does."""
    if metric in cell.values:
        return None
    reason = f"{'left out' if cell.misfit else 'failed'}: {cell.reason}"
    return Estimate(None, None, None, ABSENT[metric] if cell.values else reason)


def _upper(metric: str, *cells: Cell) -> str:
    return UPPER * any(metric in cell.values and cell.bracketed(metric) for cell in cells)


def _shown(report: Cells, metric: str) -> list[Cell]:
    """Return the cells, but for baselines that do not fit."""
    report.require(metric)
    return [c for c in report.cells if not c.misfit or report.learners[c.learner]["own"]]


def runs(report: Cells) -> Iterator[Row]:
    for cell in report.cells:
        columns = {
            name: cell.values[name] for name in (*METRICS, *SLACKS.values()) if name in cell.values
        }
        for run, values in enumerate(zip(*columns.values(), strict=True)):
            yield _key(cell) | {"run": run} | dict(zip(columns, values, strict=True))


def summary(report: Cells, metric: str) -> Iterator[Row]:
    for cell in _shown(report, metric):
        estimate = _missing(cell, metric) or statistics.mean(cell.values[metric])
        upper = _upper(metric, cell)
        least = (
            (cell.values[metric] - cell.values[SLACKS[metric]]).mean() if upper else estimate.value
        )
        yield (
            _key(cell)
            | {"metric": metric, "runs": len(cell.values.get(metric, ())), "choice": cell.choice}
            | {"seconds_per_round": cell.seconds_per_round if cell.values else None}
            | _row("mean", estimate, upper, "tuned to an end of the grid" * bool(cell.edges))
            | {"at_least": least}
        )


def difference(cell: Cell, other: Cell, metric: str) -> Estimate:
    """Return the mean of `cell` less `other`, paired run by run."""
    missing = _missing(cell, metric) or _missing(other, metric)
    return missing or statistics.mean(cell.values[metric] - other.values[metric])


def paired(report: Cells, learner: str | None, metric: str) -> Iterator[Row]:
    name = validate.one_of(
        "learner", report.own[0] if learner is None else learner, report.learners
    )
    for other in _shown(report, metric):
        cell = report.cell(other.instance, name, other.T)
        if cell is None or cell is other:
            continue
        # Against an oblivious adversary both have one comparator, and its bracket cancels.
        upper = _upper(metric, cell, other) * report.problems[cell.instance]["adaptive"]
        row = _row("difference", difference(cell, other, metric), upper)
        yield _key(cell) | {"against": other.learner, "metric": metric} | row


def quantiles(report: Cells, q: float, metric: str) -> Iterator[Row]:
    for cell in _shown(report, metric):
        estimate = _missing(cell, metric) or statistics.quantile(cell.values[metric], q)
        row = _row("quantile", estimate, _upper(metric, cell))
        yield _key(cell) | {"metric": metric, "q": q} | row


def growth(series: list[Cell], metric: str) -> Estimate:
    """Return the exponent of one learner's cells on one instance, if all have numbers."""
    for cell in series:
        if missing := _missing(cell, metric):
            return missing
    return statistics.exponent([c.T for c in series], [c.values[metric] for c in series])


def exponents(report: Cells, metric: str) -> Iterator[Row]:
    for instance, name in dict.fromkeys((c.instance, c.learner) for c in _shown(report, metric)):
        series = report.series(instance, name)
        row = _row("exponent", growth(series, metric), _upper(metric, *series))
        span = {"from_T": series[0].T, "to_T": series[-1].T}
        yield {"instance": instance, "learner": name, "metric": metric} | span | row


def tuning(report: Cells) -> Iterator[Row]:
    for cell in report.cells:
        for label, score in cell.tried.items() if not cell.misfit else ():
            note = "failed" * (score is None)
            point = {"point": label, "mean": score, "chosen": label == cell.choice, "note": note}
            yield _key(cell) | point


def left_out(report: Cells) -> Iterator[Row]:
    for cell in report.cells:
        if not cell.values:
            yield _key(cell) | {"failed": not cell.misfit, "reason": cell.reason}

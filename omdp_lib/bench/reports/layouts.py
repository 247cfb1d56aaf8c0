"""What goes into a report's tables: a suite at a glance, or one instance in full."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np

from omdp_lib.bench.reports import frames, statistics
from omdp_lib.bench.reports.cells import METRICS, NOT_COMPILED, Cell, Cells
from omdp_lib.bench.reports.statistics import BENT, SKEWED, Estimate
from omdp_lib.bench.reports.table import Bold, Table

NONE, FAILED = "–", "failed"
TAIL = 0.9

_MARKS = {
    "†": "†: the runs are skewed, so the interval may be too narrow.",
    "‡": "‡: the means do not follow one power of T.",
    "≤": "≤: the comparator is only bracketed, and this is the high end.",
    NONE: f"{NONE}: the learner does not fit, or the number cannot be given.",
}


def short(instance: str) -> str:
    """Return an instance's name without its suite."""
    return instance.partition("/")[2]


def title(report: Cells, metric: str) -> str:
    """Return the name of a metric in a caption."""
    if metric == "switching_regret":
        return f"Expected regret against the best sequence with at most {_switches(report)}"
    return f"{METRICS[metric]} against the best fixed choice"


def uncompiled(report: Cells, instances: list[str]) -> str:
    """Return a caption's sentence on who is missing from these instances for want of compiling."""
    cells = (c for c in report.cells if c.instance in instances and not c.values)
    names = dict.fromkeys(c.learner for c in cells if c.reason.startswith(NOT_COMPILED))
    return f" Left out where they cannot be compiled: {', '.join(names)}." if names else ""


def _switches(report: Cells) -> str:
    m = report.settings["switches"]
    return f"{m} switch{'es' * (m != 1)}"


def table(report: Cells, name: str | None, metric: str, T: int | None) -> Table:
    """Return the table that `Report.table` describes."""
    instances = report.instances(name)
    report.require(metric, instances)
    horizons = sorted({cell.T for cell in report.cells if cell.instance in instances})
    T = horizons[-1] if T is None else T
    if T not in horizons:
        raise ValueError(f"T is {T!r}, but the horizons played are {horizons}")
    grid = {}
    for n in report.learners:
        row = [report.cell(one, n, T) or Cell(n, one, T, misfit=True) for one in instances]
        if n in report.own or not all(cell.misfit for cell in row):
            grid[n] = row
    games = list(zip(*grid.values(), strict=True))
    columns = {short(one): _means(games[k], metric, ranked=True) for k, one in enumerate(instances)}
    caption = (
        f"{title(report, metric)} on {instances[0].partition('/')[0]}"
        f"{f'/{short(instances[0])}' * (len(instances) == 1)} at T = {T:,}: mean of "
        f"{report.settings['runs']} runs ± half its 95% interval, if the runs differ. Bold: beaten "
        "by no other, in paired 95% intervals widened for the number of rivals (Bonferroni)."
    )
    if any(_bold_behind(*pair, metric) for pair in zip(games, columns.values(), strict=True)):
        caption += " Bold need not mean a low mean: widely varying runs are hard to beat."
    if len(instances) == 1:
        (means,) = columns.values()
        more, words = _details(report, games[0], metric)
        columns, caption = {METRICS[metric]: means} | more, f"{caption} {words}"
    names = [n + " (tuned)" * report.learners[n]["tuned"] for n in grid]
    if any(report.learners[n]["tuned"] for n in grid):
        others = report.settings["tuning_runs"]
        caption += f" Tuned: for each instance and horizon, on {others} other runs."
        if fixed := [short(one) for one in instances if report.problems[one].get("array")]:
            caption += f" On {', '.join(fixed)}, those runs had the same rewards as these."
    if any(report.problems[one]["adaptive"] for one in instances):
        caption += " An adaptive adversary gives each learner rewards of its own."
    caption += uncompiled(report, instances)
    shown = "".join(text for column in columns.values() for text in column)
    caption = " ".join([caption, *(words for mark, words in _MARKS.items() if mark in shown)])
    body = list(zip(names, *columns.values(), strict=True))
    return Table(["Learner", *columns], body, caption, len(grid.keys() & set(report.own)))


def _bold_behind(cells: Sequence[Cell], texts: list[str], metric: str) -> bool:
    """Tell whether a bold mean is higher than one that is not bold."""
    ranked = sorted(
        (cell.values[metric].mean(), not isinstance(text, Bold))
        for cell, text in zip(cells, texts, strict=True)
        if metric in cell.values
    )
    beaten = [flag for _, flag in ranked]
    return beaten != sorted(beaten)


def _details(report: Cells, cells: Sequence[Cell], metric: str) -> tuple[dict[str, list[str]], str]:
    first, horizons = cells[0], [c.T for c in report.series(cells[0].instance, cells[0].learner)]
    columns, words = {}, []
    if len(cells) > 1:
        columns["Difference"] = ["", *_formatted([c.difference(first, metric) for c in cells[1:]])]
        words.append(f"Difference: this row less {first.learner}, paired run by run.")
    if report.settings["runs"] >= statistics.runs_needed(TAIL):
        tails = [cell.quantile("realised_regret", TAIL) for cell in cells]
        columns["90% quantile"] = _capped(_formatted(tails, ends=True), cells, "realised_regret")
        words.append("The quantile is of realised regret, with its 95% interval.")
    if metric != "switching_regret" and any("switching_regret" in cell.values for cell in cells):
        columns[_switches(report)] = _means(cells, "switching_regret")
        words.append(
            f"{_switches(report)}: expected regret against sequences with at most so many."
        )
    if len(horizons) > 1:
        slopes = [frames.exponent(report.series(c.instance, c.learner), metric) for c in cells]
        columns["Exponent"] = _formatted(slopes, decimals=2)
        words.append(
            "Exponent: slope of log mean against log T over separate games at "
            f"T = {', '.join(map(str, horizons))}, where the means are clearly positive."
        )
    seconds = [cell.seconds_per_round for cell in cells]
    columns["µs"] = [NONE if s is None else f"{float(f'{1e6 * s:.2g}'):g}" for s in seconds]
    compiling = " and JAX's compiling" * (report.settings.get("backend") == "jax")
    words.append(f"µs: processor time per round and run, the engine's{compiling} included.")
    return columns, " ".join(words)


def _means(cells: Sequence[Cell], metric: str, ranked: bool = False) -> list[str]:
    texts = _capped(_formatted([cell.mean(metric) for cell in cells]), cells, metric)
    samples = {k: cell.values[metric] for k, cell in enumerate(cells) if metric in cell.values}
    for k, unbeaten in zip(samples, statistics.unbeaten(list(samples.values())), strict=True):
        if ranked and unbeaten:
            texts[k] = Bold(texts[k])
    return [FAILED if cell.failed else text for cell, text in zip(cells, texts, strict=True)]


def _capped(texts: list[str], cells: Sequence[Cell], metric: str) -> list[str]:
    return ["≤ " * cell.bracketed(metric) + text for cell, text in zip(cells, texts, strict=True)]


def _formatted(
    column: list[Estimate], decimals: int | None = None, ends: bool = False
) -> list[str]:
    """Write a column with one number of decimals. A half-width is rounded up."""
    if decimals is None:
        sizes = [abs(one.value) for one in column if one.value]
        decimals = max(1, min(6, 1 - math.floor(math.log10(np.median(sizes or [1]) * 2))))

    def number(value: float) -> str:
        return f"{value:z.{decimals}f}".replace("-", "−")

    def entry(one: Estimate) -> str:
        if one.value is None or one.low is None or one.high is None:
            return NONE
        text = number(one.value)
        if one.high > one.low and ends:
            text += f" [{number(one.low)}, {number(one.high)}]"
        elif one.high > one.low:
            text += f" ± {number(math.ceil((one.high - one.value) * 10**decimals) / 10**decimals)}"
        return text + "†" * (SKEWED in one.note) + "‡" * (BENT in one.note)

    return [entry(one) for one in column]


def overview(report: Cells) -> str:
    """Return a table for each suite, who was left out and why, and the report's notes."""
    parts = [repr(table(report, suite, "regret", None)) for suite in report.suites]
    lines = _misfits(report)
    for name in report.learners:
        cells = [cell for cell in report.cells if cell.learner == name and cell.choice]
        if broken := [cell for cell in cells if cell.values and None in cell.tried.values()]:
            points = dict.fromkeys(k for c in broken for k, v in c.tried.items() if v is None)
            lines.append(
                f"{name} was tuned without points that failed in {len(broken)} game(s): "
                f"{'; '.join(points)}. {broken[0].reason}"
            )
    if edged := dict.fromkeys(cell.learner for cell in report.cells if cell.edges):
        lines.append(f"Tuned to an end of the grid in some games: {', '.join(edged)}.")
    lines += [*report.notes, *report.failures]
    notes = "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)
    return "\n\n".join(filter(None, [*parts, notes]))


def _misfits(report: Cells) -> list[str]:
    """Say who is left out of what, with the first sentence of the reason."""
    places: dict[tuple[str, str], dict[str, None]] = {}
    for name in report.learners:
        for cell in (cell for cell in report.cells if cell.learner == name and cell.misfit):
            why = cell.reason.removeprefix(name).lstrip(": ").partition(". ")[0]
            places.setdefault((name, why), {})[cell.instance] = None
    groups: dict[tuple[str, str], list[str]] = {}
    for (name, why), left in places.items():
        whole = [suite for suite, names in report.suites.items() if left.keys() >= set(names)]
        where = ", ".join(whole + [p for p in left if p.partition("/")[0] not in whole])
        groups.setdefault((where, why), []).append(name)
    return [
        f"Left out of {where}: {', '.join(who)} ({why})." for (where, why), who in groups.items()
    ]

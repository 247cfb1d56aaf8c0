"""Check that the rows of a table are evenly spaced, by whatever in it tells the time."""

from contextlib import suppress

import numpy as np

from omdp_lib.applications.inputs import clocks, row_name
from omdp_lib.applications.source import Source
from omdp_lib.applications.units import stated_units
from omdp_lib.core.types import Array
from omdp_lib.data.series import Series
from omdp_lib.reading.table import Column

SECONDS = {"ms": 0.001, "s": 1, "minutes": 60, "h": 3600}
_SPELLINGS = {"ms": "ms(ec)?", "s": "s|secs?|seconds?", "minutes": "min(utes?)?", "h": "h(ours?)?"}


def require_spacing(
    source: Source, series: Series, keyword: str, spacing: float, unit: str, given: bool
) -> None:
    """Refuse rows that are not `spacing` apart, to within one part in a hundred.

    `series` holds the columns that the model uses. Any other that rises in every row is taken for
    a clock, if it has a unit of time or the caller has not `given` the spacing.
    """
    index = source.table.index
    if series.dates is not None or (index is not None and index.dtype.kind == "m"):
        times = index.to_numpy() if series.dates is None else series.dates.astype("datetime64[us]")
        by = "" if series.dates is not None else f"by {index.name!r}, "
        steps = np.diff(times) / np.timedelta64(1, "s") / SECONDS[unit]
        _require(steps, spacing, series, by, keyword, unit)
        return
    for clock in _undated_clocks(source, series, given):
        steps, by = np.diff(source.numbers(clock)), f"by {clock.label!r}, "
        if stated := stated_units(clock, _SPELLINGS):
            steps = steps * SECONDS[stated[0]] / SECONDS[unit]
        elif given and len(steps) and np.median(steps) > 0:
            steps = steps * spacing / np.median(steps)  # in whatever unit, they must be even
        _require(steps, spacing, series, by, keyword, unit)


def _undated_clocks(source: Source, series: Series, given: bool) -> list[Column]:
    """Return the columns, and the index, by which the spacing of undated rows can be told."""
    index, found = source.table.index, clocks(source, series.names)
    numbered = index is not None and index.dtype.kind in "iuf"
    if numbered and (index.name or (np.diff(index) != 1).any()):
        found.append(Column(str(index.name or "index"), 0, index.to_numpy(float), index))
    if len(found) > 1 and given:  # of days and hours, neither is a clock alone
        return [column for column in found if _rises(source, column)]
    others = [c for c in source.table.columns if c.label not in series.names and _rises(source, c)]
    return found or [c for c in others if not given or stated_units(c, _SPELLINGS)]


def _rises(source: Source, column: Column) -> bool:
    with suppress(ValueError):  # a flaw in a column that is not used does not matter
        return bool((np.diff(source.numbers(column)) > 0).all())
    return False


def _require(
    steps: Array, spacing: float, series: Series, by: str, keyword: str, unit: str
) -> None:
    for t in np.flatnonzero(~(np.abs(steps - spacing) <= spacing / 100)).tolist():
        if np.isnan(steps[t]):
            raise ValueError(f"data: {by}a time is missing in row {t} or {t + 1}")
        zone = series.dates is not None and not series.utc and unit == "minutes"
        advice = ". If the clocks changed, give om.read_series their timezone=" if zone else ""
        raise ValueError(
            f"data: {by}the reading {row_name(series, t + 1)} comes {steps[t]:g} {unit} after the "
            f"last, but {keyword} is {spacing:g}: pass {keyword}=, "
            f"or resample the rows evenly{advice}"
        )

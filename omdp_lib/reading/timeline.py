"""Choose the columns that tell the time of the rows, and put the rows in order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omdp_lib.core.labels import TIME
from omdp_lib.reading.cells import DATE_NAME, GAPS, SAMPLE, as_text, kind, split_stamp
from omdp_lib.reading.dates import SERIAL, read_clocks, read_dates
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import Column, named

_YEAR, _MONTH = r"(?:1[89]|20)\d\d", r"(?:0[1-9]|1[0-2])"
_COMPACT = rf"{_YEAR}{_MONTH}[0-3]\d(?:[ T].*|(?:\d\d){{1,3}})?"
_CALENDAR = re.compile(r"(?i)time|day|week|month|year|period|tag|monat|jahr|zeit|mois|année")
_HOUR = re.compile(r"(?i)\W*(?:hour(?:[\W_]*(?:end|begin|start).*)?|he|hr|stunde|hora|heure)\W*")
_PARTS = ("year", "month", "day", "hour", "minute")


def _sample(column: Column) -> list[str]:
    return [text for text in map(as_text, column.cells[:SAMPLE]) if text not in GAPS]


def _mostly(column: Column, what: str) -> bool:
    """Say whether most cells are of the kind `what`, or match it as a pattern."""
    texts = _sample(column)
    return 2 * sum(kind(t) == what or bool(re.fullmatch(what, t)) for t in texts) > len(texts)


def _holds_dates(column: Column, monthly: bool) -> bool:
    """Say whether a column's heading or place makes dates of cells that look like numbers."""
    if DATE_NAME.fullmatch(column.name) and DATE_NAME.fullmatch(column.name.split()[0]):
        return bool(_sample(column)) and not _mostly(column, "clock")
    pattern = _COMPACT if column.name else f"{_COMPACT}|{_YEAR}{_MONTH}"
    if column.position == 0 and _mostly(column, pattern):
        return True
    if not _CALENDAR.fullmatch(column.name):
        return False
    if column.name.lower() in ("year", "jahr", "année"):
        return _mostly(column, _YEAR) and (monthly or len(set(column.cells)) == len(column.cells))
    if _mostly(column, SERIAL) and _mostly(column, r"4.*"):
        column.refuse(
            0, f"could be a spreadsheet's date: pass dates={column.name!r} or dates=False"
        )
    return _mostly(column, rf"{_YEAR}{_MONTH}|{_COMPACT}|1\d{{9}}(\d{{3}})?")


def _time_columns(columns: Sequence[Column], dates: Any) -> tuple[list[Column], str]:
    """Return the columns that tell the time, and the pattern that joins their cells."""
    names = [dates] if isinstance(dates, str) else dates or []
    by_name = {column.name.lower(): column for column in columns}
    days = [named(columns, name) for name in names] or [c for c in columns if _mostly(c, "date")]
    day = next(chain(days, (c for c in columns if _holds_dates(c, "month" in by_name))), None)
    times = days[1:] if len(names) == 2 else [c for c in columns if _mostly(c, "clock")]
    if day is None or (times and times[0] is day):
        return [c for c in times if c is day or c is columns[0] or TIME.match(c.name)][:1], ""
    if day.name.lower() == "year" and "month" in by_name:
        count = next((k for k, name in enumerate(_PARTS) if name not in by_name), 5)
        parts = [by_name[name] for name in _PARTS[:count]]
        pattern = "{0}-{1}-{2}" if _mostly(parts[1], "number") else "{2} {1} {0}"
        ending = {4: " {3}:00", 5: " {3}:{4:0>2}"}.get(count, "")
        return parts, pattern.replace("{2}", "1") if count == 2 else pattern + ending
    stamped = {split_stamp(text)[1] for text in _sample(day)} - {""}
    if len(stamped) < 2 and len(set(day.cells)) < len(day.cells):
        times = times or [column for column in columns if _HOUR.fullmatch(column.name)]
    elif stamped:
        times = []
    if not times:
        return [day], "{}"
    return [day, times[0]], "{} {}" if _mostly(times[0], "clock") else "{} {}:00"


def find_times(columns: Sequence[Column], options: Options) -> tuple[Any, list[Column]]:
    """Return the time of each row, or None, and the columns that tell it."""
    parts, pattern = ([], "") if options.dates is False else _time_columns(columns, options.dates)
    if not parts:
        return None, []
    if not pattern:
        return _times_of_day(parts[0]), parts
    texts = [list(map(as_text, part.cells)) for part in parts]
    if len(parts) > 1:
        texts[0] = [split_stamp(text)[0] for text in texts[0]]
    rows = zip(*texts, strict=True)
    dates = replace(parts[0], cells=np.array([pattern.format(*row) for row in rows], dtype=object))
    name = "Date" if pattern.startswith(("{0}", "{2}", "1")) else dates.name or None
    return read_dates(dates, options.date_order, options.timezone).rename(name), parts


def _times_of_day(clock: Column) -> Any:
    """Return the times since the first midnight. A step back by half a day or more is another."""
    seconds, _ = read_clocks(clock, np.array(list(map(as_text, clock.cells)), object))
    steps = np.diff(seconds)
    way = -1 if 2 * np.sum((steps < 0) & (steps > -43200)) >= len(steps) > 0 else 1
    for k in np.flatnonzero((way * steps < 0) & (np.abs(steps) < 43200)):
        clock.refuse(k + 1, "is out of order: add dates, or pass dates=False to ignore the times")
    seconds += 86400 * way * np.r_[0, np.cumsum(way * steps < 0)]
    seconds -= seconds.min() // 86400 * 86400
    return pd.Index(np.round(1e6 * seconds).astype("timedelta64[us]"), name=clock.name or None)


def in_order(index: Any, source: Column, timezone: str | None) -> tuple[Any, NDArray[Any]]:
    """Return the times sorted, and the row of each, refusing a time that comes twice."""
    rows = np.arange(len(index))[:: -1 if index[0] > index[-1] else 1]
    index, dated = index[rows], isinstance(index, pd.DatetimeIndex)
    if timezone and dated and index.tz is not None:
        index = index.tz_convert(timezone)
    elif timezone and dated:
        # When clocks go back, the first of two equal times is the one in summer time.
        index = index.tz_localize(timezone, ambiguous=~index.duplicated(), nonexistent="NaT")
        for k in np.flatnonzero(index.isna()):
            source.refuse(rows[k], f"is skipped by the clocks of {timezone}")
    for again in np.flatnonzero(index.duplicated()):
        first, second = sorted(rows[[np.argmax(index == index[again]), again]])
        hint = "keep one row for each, or pass dates=False to read the rows as they stand"
        if dated and (index == index.normalize()).all():
            hint = f"if a column has hours, pass dates=[{source.label!r}, its name]; else {hint}"
        elif dated and index.tz is None:
            hint = f'if the clocks went back, pass timezone= (such as "Europe/Berlin"); else {hint}'
        source.refuse(second, f"repeats the time of line {source.lines[first]}: {hint}")
    order = index.argsort()
    return index[order].as_unit("us"), rows[order]

"""Read the moments in a column of dates: days, times of day, and offsets from UTC."""

import datetime
import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omdp_lib.core.types import Array
from omdp_lib.reading.cells import CLOCK, as_text, match_day, months, split_stamp
from omdp_lib.reading.table import Column

SERIAL = r"[2-6]\d{4}(?:[.,]\d+)?"
"""Days since 30 December 1899, as a spreadsheet counts them, from 1954 to 2091."""
COMPACT_TIME = re.compile(r"((?:19|20)\d{6}|\d{4}-\d\d-\d\d)[T ]?(\d\d)(\d\d)?(\d\d)?")

_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2}
_ZONES |= {"EEST": 3, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def read_dates(column: Column, order: str | None, timezone: str | None) -> pd.DatetimeIndex:
    """Return the moment of each row, in the file's own offset from UTC if it has just one."""
    texts = list(map(as_text, column.cells))
    if all(re.fullmatch(SERIAL, text) for text in texts):
        counts = np.array([text.replace(",", ".") for text in texts], dtype=np.float64)
        return pd.Timestamp("1899-12-30") + pd.to_timedelta(np.round(86400 * counts), unit="s")
    if COMPACT_TIME.fullmatch(texts[0]):
        texts = [
            "{} {}:{}:{}".format(*found.groups("00")) if (found := COMPACT_TIME.fullmatch(t)) else t
            for t in texts
        ]
    elif all(len(text) in (9, 10, 12, 13) and text.isdigit() for text in texts):
        unit = "datetime64[s]" if len(texts[0]) < 12 else "datetime64[ms]"
        return pd.DatetimeIndex(np.array(texts, dtype=np.int64).astype(unit), tz="UTC")
    parts = np.array(list(map(split_stamp, texts)), dtype=object)
    days = _read_days(column, parts[:, 0], order)
    seconds, offsets = read_clocks(column, np.where(parts[:, 1] == "", "0:00", parts[:, 1]))
    local = pd.DatetimeIndex(days + np.round(1e6 * seconds).astype("timedelta64[us]"))
    naive = np.isnan(offsets)
    if naive.any() and not naive.all():
        column.refuse(np.argmax(naive), "has no time zone, but other rows have one")
    # Midnights in summer time and in winter time stand for days, which no one offset would keep.
    if naive.all() or (np.ptp(offsets) and not seconds.any() and not timezone):
        return local
    zone = datetime.timezone(datetime.timedelta(seconds=0 if np.ptp(offsets) else offsets[0]))
    return (local - offsets.astype("timedelta64[s]")).tz_localize("UTC").tz_convert(zone)


def read_clocks(column: Column, texts: NDArray[np.object_]) -> tuple[Array, Array]:
    """Return each row's seconds since midnight, and its offset from UTC or else NaN."""
    which, distinct = pd.factorize(texts)
    seconds, offsets = np.array([_clock(text.partition(" - ")[0]) for text in distinct])[which].T
    if np.isnan(seconds).any():
        column.refuse(
            np.argmax(np.isnan(seconds)),
            "has an unknown time of day or time zone (dates=False reads no times)",
        )
    if len(distinct) > 2 and np.ptp((seconds + offsets) % 86400) == 0:
        offsets[:] = np.nan  # 00:00-01:00, 01:00-02:00 and so on are spans, and not offsets
    return seconds, offsets


def _clock(text: str) -> tuple[float, float]:
    found = CLOCK.fullmatch(text)
    if not found or (found["zone"] and found["zone"] not in _ZONES):
        return np.nan, np.nan
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    second = float((found["second"] or "0").replace(",", "."))
    if minute > 59 or second >= 60 or (found["half"] and hour > 12):
        return np.nan, np.nan
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] in "Pp")
    offset = 3600.0 * _ZONES.get(found["zone"], np.nan)
    if found["east"]:
        offset = int(found["east"] + "60") * (60 * int(found["hours"]) + int(found["minutes"] or 0))
    seconds = 3600 * hour + 60 * minute + second
    return seconds if seconds <= 86400 else np.nan, offset


def _read_days(
    column: Column, cells: NDArray[np.object_], order: str | None
) -> NDArray[np.datetime64]:
    """Return each row's day, with one order of day, month and year for the whole column."""
    which, distinct = pd.factorize(cells)
    texts, firsts = list(distinct), column.take(np.unique(which, return_index=True)[1])

    def under(order: str) -> NDArray[np.datetime64]:
        return np.array([_day(text, order) for text in texts], dtype="datetime64[D]")

    if all(re.fullmatch(r"(?!18|19|20)\d{6}", text) for text in texts):
        # 240103 is a day with a short year, and not March 2401.
        texts = [f"{text[:2]}/{text[2:4]}/{text[4:]}" for text in texts]
    readings = {o: under(o) for o in ([order] if order else ["dmy", "mdy"])}
    if match_day(texts[0]):
        for days in readings.values():
            days[list(map(str.isdigit, texts))] = None
    valid = {o: days for o, days in readings.items() if not np.isnat(days).any()}
    if not valid:
        gaps = min((np.isnat(days) for days in readings.values()), key=np.sum)
        how = f"with date_order={order!r}" if order else "like the others"
        firsts.refuse(np.argmax(gaps), f"is not a date {how} (dates=False reads no dates)")
    days = next(iter(valid.values()))
    short_years = not any(re.search(r"\d{4}", text) for text in texts)
    # Most dates with a short year also read year first, but then scatter over decades.
    if order is None and short_years and np.ptp(under("ymd")) < np.ptp(days):
        valid["ymd"] = under("ymd")
    for other in valid.values():
        for k in np.flatnonzero(other != days):
            options = " or ".join(f'date_order="{o}"' for o in valid)
            firsts.refuse(k, f"could be {days[k]} or {other[k]}: pass {options}")
    steps = np.diff(days).astype(np.int64)
    for k in np.flatnonzero(short_years & (np.abs(steps) > 50 * 365)):
        firsts.refuse(k + 1, "could be in either century: write the years with four digits")
    short = all(re.fullmatch(r"\D+\d\d?", text) for text in texts)
    if short and 2 * len({text[:3] for text in texts}) <= min(len(texts), 12):
        firsts.refuse(0, "could be a month and a year or a month and a day: write the year in full")
    if len({text[:4].isdigit() for text in texts}) > 1 and steps.min() < 0 < steps.max():
        # A spreadsheet turns 03/01 into a date in its own order, and leaves 13/01 as text.
        firsts.refuse(
            1 + max(np.argmax(steps < 0), np.argmax(steps > 0)),
            "is out of order among dates of two styles: some may have day and month swapped",
        )
    return days[which]


def _day(text: str, order: str) -> datetime.date | None:
    parts = re.findall(r"\d+", text)
    if re.fullmatch(r"\d{4}(\d\d){0,2}", text):
        parts = [text[:4], text[4:6] or "1", text[6:] or "1"]
    elif not (found := match_day(text)) or (found["month"] and len(parts) > 2):
        return None
    elif found["month"]:
        parts = parts if len(parts) == 2 else ["1", *parts]
        year_first = len(parts[0]) == 4 or (order == "ymd" and len(parts[1]) < 4)
        year, day = parts if year_first and parts[0] != "1" else parts[::-1]
        parts = [year, str(months()[found["month"].lower()]), day]
    elif len(parts) == 2:
        year, month = sorted(parts, key=len, reverse=True)
        parts = [year, str(3 * int(month) - 2) if "Q" in text else month, "1"]
    elif len(parts[0]) < 4:
        parts = [parts[order.index(letter)] for letter in "ymd"]
    y, m, d = map(int, parts)
    if len(parts[0]) <= 2:  # the latest such year that is at most ten years from now
        latest = datetime.date.today().year + 10
        y = latest - (latest - y) % 100
    try:
        return datetime.date(y, m, d) if y >= 1000 else None
    except (ValueError, OverflowError):
        return None

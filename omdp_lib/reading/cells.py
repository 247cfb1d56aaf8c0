"""What a single cell looks like: a gap, a number, a date, a time of day or a label."""

import datetime
import numbers
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

Row = Sequence[Any]
"""Cells are stripped text, except that the numbers of a workbook are floats."""

SAMPLE = 300
"""How many rows show the layout of a file. The table must start among them."""

GAPS = frozenset(
    spelling
    for word in ("", "n/a", "na", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "null", "none", "nd")
    for spelling in (word, word.upper(), word.title())
) | {
    "NaN",
    "-",
    "--",
    "---",
    "–",
    "—",
    "−",
    ".",
    "..",
    "...",
    "…",
    ":",
    "?",
    "k.A.",
    "missing",
    "n/e",
}

_MONEY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|[SND][EOK]K|kr\.?|zł|Kč)"
NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s*(?P<before>{_MONEY})?\s*(?P<inner>[-+−–(])?\s*"
    r"(?P<digits>[.,]?[0-9](?:[0-9]|[.,'’\s][0-9])*[.,]?)(?P<power>[eE][-+−]?[0-9]+)?"
    rf"(?P<late>\))?\s*(?P<after>%|{_MONEY})?(?P<close>[-−)])?"
)
CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?|(?=\s*[AaPp]\.?[Mm]))"
    r"\s*(?:(?P<half>[AaPp])\.?[Mm]\.?)?\s*\(?(?P<zone>Z|[A-Z]{3,4})?\)?\s*"
    r"(?:(?P<east>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_STAMP = re.compile(r"(.{5,}?)(?:T|,?\s+)(\d\d?(?::\d\d|\s*[AaPp]\.?[Mm])(?:[^,;|\t]|,\d)*)")
_WORD = r"[^\W\d_]{3,}"
_DAY = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d)"
    r"|\d{4}[-/M]\d\d?|\d\d?[-/]\d{4}|\d{4}[- ]?Q[1-4]|Q[1-4][- /]\d{4}|\d{4}年\d\d?月\d\d?日"
    rf"|(?:{_WORD}\.?,? )?(?:\d+(?:st|nd|rd|th|er)?[-/. ]*)?(?P<month>{_WORD})"
    r"(?:[-/., ]*\d{1,4}(?:st|nd|rd|th)?(?!\d)){1,2}"
)
DATE_NAME = re.compile(r"(?i)(?:.*[ _]|<)?(?:date|datum|fecha|timestamp|date.?time)s?(?:[ _(>].*)?")
NEARLY_NUMBER = re.compile(
    r"(?i)[-+−(<>~≈$€£='\"\s]*(?:[.,]?\d[\d.,\s]*\S{0,5}|inf(?:inity)?)|#[A-Z#¡¿].*|\D{1,4}\d+[.,]\d+"
)
"""A label that is meant as a number, such as ``1.2M``, ``<5`` or ``#DIV/0!``."""


@cache
def months() -> dict[str, int]:
    """Return the number of each month by its name, long or short, in seven languages."""
    from babel.dates import get_month_names

    return {"sept": 9, "mrz": 3} | {
        name.lower().rstrip("."): number
        for language in ("pt", "nl", "it", "es", "fr", "de", "en")
        for names in (
            get_month_names("wide", locale=language),
            get_month_names("abbreviated", locale=language),
        )
        for number, name in names.items()
    }


def split_stamp(cell: str) -> tuple[str, str]:
    """Return the day and the time of day, which may be empty, at which a moment or span begins."""
    start = cell.partition(" - ")[0]
    found = _STAMP.fullmatch(start)
    return (found[1], found[2]) if found else (start, "")


def match_day(text: str) -> re.Match[str] | None:
    """Match a day, a month or a quarter, without asking whether the calendar has it."""
    found = _DAY.fullmatch(text)
    return None if found and found["month"] and found["month"].lower() not in months() else found


@lru_cache(maxsize=4096)
def kind(cell: Any) -> str:
    """Return "gap", "number", "date", "clock" or "label"."""
    if not isinstance(cell, str):
        return "number"
    if cell in GAPS:
        return "gap"
    if len(cell) > 80:
        return "label"
    if match_day(split_stamp(cell)[0]):
        return "date"
    if NUMBER.fullmatch(cell):
        return "number"
    return "clock" if CLOCK.fullmatch(cell.partition(" - ")[0]) else "label"


def has_data(row: Row) -> bool:
    """Say whether a row holds a number or a date."""
    return any(kind(cell) in ("number", "date") for cell in row)


def as_cell(value: Any) -> str | float:
    """Return a value of a workbook or a DataFrame as a cell. Times and booleans become text."""
    if isinstance(value, float | numbers.Real | Decimal) and not isinstance(value, bool):
        return float(value)
    return value.isoformat() if isinstance(value, datetime.date) else str(value).strip()


def as_text(cell: Any) -> str:
    """Return a cell as text, a whole number without its ``.0``."""
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


def used(row: Row) -> int:
    """Return the length of a row without the empty cells at its end."""
    return next((k for k in range(len(row), 0, -1) if row[k - 1] != ""), 0)

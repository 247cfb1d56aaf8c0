"""Read numbers: settle a file's decimal mark, then hold every cell to it."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.reading.cells import GAPS, NUMBER, kind
from omdp_lib.reading.table import Column, Table

# Digits stand alone, in groups of three, or in the Indian groups of 12,34,567.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<by>[{other}'’\s])(?:\d{{3}}(?P=by))*\d{{3}}"
        rf"|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}(?<=,\d{{3}}))(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {mark: re.compile(rf"-?[0-9]+(?:[{mark}][0-9]+)?") for mark in ".,"}


def fitting_marks(cell: Any) -> list[str]:
    """Return the decimal marks under which a text cell is a number."""
    found = isinstance(cell, str) and kind(cell) == "number" and NUMBER.fullmatch(cell)
    return [mark for mark in ".," if _DIGITS[mark].fullmatch(found["digits"])] if found else []


def evident_mark(columns: Sequence[Column]) -> str | None:
    """Return the decimal mark of the first number that can be read in one way only."""
    rows = zip(*(column.cells for column in columns if not column.is_text), strict=True)
    telling = (c for row in rows for c in row if isinstance(c, str) and ("." in c or "," in c))
    return next((marks[0] for marks in map(fitting_marks, telling) if len(marks) == 1), None)


def _read(cell: str, mark: str) -> tuple[float, str] | None:
    """Return the value of a cell and its currency or percent sign."""
    found = NUMBER.fullmatch(cell)
    if not found or not _DIGITS[mark].fullmatch(found["digits"]):
        return None
    signs = "".join(found[part] or "" for part in ("open", "sign", "inner", "late", "close"))
    if signs not in ("", "+", "-", "−", "–", "()") or (found["before"] and found["after"]):
        return None
    digits = re.sub(rf"[^0-9{mark}]", "", found["digits"]).replace(",", ".")
    power = int((found["power"] or "e0")[1:].replace("−", "-")) - 2 * (found["after"] == "%")
    value = float(f"{digits}e{power}")
    return value if signs in ("", "+") else -value, found["before"] or found["after"] or ""


def read_numbers(table: Table, column: Column) -> Array:
    """Return a column as floats, with NaN for its gaps."""
    if column.cells.dtype != object:
        return column.cells.astype(np.float64, copy=False)
    values, mark = [], table.mark
    units: dict[str, int] = {}
    for row, cell in enumerate(column.cells):
        if not isinstance(cell, str) or cell in GAPS:
            values.append(np.nan if isinstance(cell, str) else cell)
            continue
        if mark is None:
            column.refuse(row, "is text, not a number: convert it, or use om.read_series")
        if table.doubtful and any(c in cell for c in table.doubtful) and fitting_marks(cell):
            column.refuse(row, 'may have decimals or thousands: pass decimal="." or decimal=","')
        if _PLAIN[mark].fullmatch(cell):
            value, unit = float(cell.replace(",", ".")), ""
        elif read := _read(cell, mark):
            value, unit = read
        elif fitting_marks(cell):
            column.refuse(row, f"does not fit the decimal mark {mark!r} of the other numbers")
        else:
            column.refuse(row, "is not a number: correct it, or choose other columns with columns=")
        if math.isinf(value):
            column.refuse(row, "is too large for a float")
        values.append(value)
        if value:
            units.setdefault(unit, row)
    if len(units) > 1 and ("%" in units or len(set(units) - {""}) > 1):
        first, *_, last = units.values()
        column.refuse(last, f"is not in the unit of {column.cells[first]!r}")
    return np.array(values, dtype=np.float64)

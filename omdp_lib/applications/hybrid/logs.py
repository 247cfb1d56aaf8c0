"""Check a log of speed and grade, and bring it to SI units."""

from dataclasses import replace

import numpy as np

from omdp_lib.applications.inputs import read_columns, row_name
from omdp_lib.applications.source import Source
from omdp_lib.applications.spacing import require_spacing
from omdp_lib.applications.units import stated_units, unit_of
from omdp_lib.core import labels, validate
from omdp_lib.core.types import Array
from omdp_lib.data.series import Series

SPEED_UNITS = {"km/h": 1 / 3.6, "m/s": 1.0, "mph": 0.44704}
MAX_SPEED, MAX_GRADE, MAX_ACCELERATION = 100.0, 40.0, 12.0
"""In m/s, per cent and m/s². A reading beyond them is a fault, or in another unit."""

MAX_ROWS = 10**7

_SPELLINGS = {
    "km/h": "km/?hr?|kph|km_h",
    "m/s": "m/s|mps|m_s",
    "mph": "mph|mi/h",
    "knots": "knots|kn|kts?",
    "ft/s": "ft/s",
}


def read_log(
    source: Source, speed_unit: str | None, grade_unit: str | None, interval: float, given: bool
) -> Series:
    """Return the speed in m/s and the grade as rise over run, under the names they came with.

    `given` says whether the `interval` is the caller's own.
    """
    names = source.roles("HybridCar", ("speed", "grade"), 1)
    for name in filter(labels.TIME.fullmatch, names):
        raise ValueError(f"data: {name!r} is a time: name the other columns with columns=")
    log = read_columns(source, names, rows=2)
    validate.count("the number of rows of data", len(log.values), 2, MAX_ROWS)
    require_spacing(source, log, "interval", interval, "s", given)
    unit = SPEED_UNITS[unit_of(source, names[0], _SPELLINGS, SPEED_UNITS, "HybridCar", speed_unit)]
    speed = unit * read_columns(source, names[:1], least=0, most=MAX_SPEED / unit).values[:, 0]
    if (sudden := np.abs(np.diff(speed)) > MAX_ACCELERATION * interval).any():
        row = int(sudden.argmax())
        raise ValueError(
            f"data: {names[0]!r} jumps from {log.values[row, 0]:g} to {log.values[row + 1, 0]:g} "
            f"{row_name(log, row + 1)}, which no car can do: check it, unit and interval"
        )
    if grade_unit is not None:
        validate.one_of("grade_unit", grade_unit, ("%", "ratio"))
    grade = _grade(source, names[1], grade_unit) if len(names) == 2 else np.zeros(len(speed))
    values = np.column_stack([speed, grade])
    return replace(log, values=values, names=(*names, "grade")[:2], units=("m/s", ""))


def _grade(source: Source, name: str, unit: str | None) -> Array:
    """Return rise over run. A cell that says 5% is read as 0.05, so small values are in doubt."""
    steepest = np.abs(read_columns(source, [name]).values).max()
    if stated_units(source.column(name), {"degrees": "°|deg(rees)?"}):
        raise ValueError(f"data: {name!r} is in degrees: convert it to per cent")
    if unit is None and not source.credit and 0 < steepest <= MAX_GRADE / 100:
        raise ValueError(
            f"data: {name!r} never exceeds {steepest:g}, which could be {steepest:g}% or "
            f"{100 * steepest:g}%: pass grade_unit='%' for the first, or 'ratio' for the second"
        )
    if unit is None and steepest > 0:
        unit = unit_of(source, name, {"%": "%"}, ("%", "ratio"), "HybridCar", None, "grade_unit")
    full = 1 if unit == "ratio" else 100
    most = full * MAX_GRADE / 100
    return read_columns(source, [name], least=-most, most=most).values[:, 0] / full

"""Check a farm's output and schedule."""

from dataclasses import replace

import numpy as np

from omdp_lib.applications.inputs import read_columns, refuse
from omdp_lib.applications.source import Source
from omdp_lib.applications.units import unit_of
from omdp_lib.data.series import Series

MAX_PERIODS = 1_000_000

_SPELLINGS = {unit: unit for unit in ("kW", "MW", "GW", "Wh", "kWh", "MWh", "GWh")}
_SPELLINGS |= {"W": r"(?<=[(\[])W", "share": "share( of capacity)?"}


def megawatts(source: Source, given: str | None, capacity: float, minutes: int) -> Series:
    """Return the output and the schedule in MW. `given` is the caller's unit."""
    series = read_columns(source, source.roles("WindStorage", ("output", "schedule|forecast"), 2))
    values = series.values
    if len(values) > MAX_PERIODS:
        raise ValueError(f"data has {len(values):,} rows, but the limit is {MAX_PERIODS:,}")
    unit, other = (
        unit_of(source, name, _SPELLINGS, ("share", "MW"), "WindStorage", given)
        for name in series.names
    )
    if unit != other:
        raise ValueError(f"data: {list(series.names)} are in {unit} and {other}: convert one")
    full = 1.0 if unit == "share" else capacity
    advice = "raise capacity=" if unit == "MW" else "for megawatts, pass unit='MW'"
    rule = f"its size must be at most {full:g}, the farm's capacity: {advice}"
    refuse("data", series, np.abs(values) > full, rule)  # an idle farm draws a little power
    if unit == "MW" and len(values) * minutes >= 24 * 60 and 0 < values.max() <= 1 < capacity / 10:
        raise ValueError(
            f"data never exceeds {values.max():g}, but unit is 'MW' and capacity is {capacity:g}: "
            "for shares of capacity pass unit='share', and for a small farm lower capacity="
        )
    return replace(series, values=values * (capacity / full), units=("MW", "MW"))

"""Named columns of numbers that run through time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from omdp_lib.core import validate
from omdp_lib.core.types import Array


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """A table with the oldest row first. ``series["name"]`` is one of its columns.

    Attributes
    ----------
    values
        ``values[t, column]``.
    names, units
        The name and the unit of each column.
    dates
        The date of each row, or None if the source gives none.
    credit
        Who made the data, in words fit for a caption.
    utc
        Whether the dates are times that came with a zone, and are now in UTC.
    """

    values: Array
    names: tuple[str, ...]
    dates: NDArray[np.datetime64] | None
    units: tuple[str, ...]
    credit: str
    utc: bool = False

    def __getitem__(self, name: str) -> Array:
        return self.values[:, self.names.index(validate.one_of("name", name, self.names))]

    @property
    def years(self) -> Array:
        """The dates as numbers, for the axis of a chart: July 2008 is about 2008.5."""
        if self.dates is None:
            raise ValueError("dates is None, so this series has no years: number its rows instead")
        year = self.dates.astype("datetime64[Y]")
        day, start, end = (
            dates.astype("datetime64[D]")
            for dates in (self.dates, year, year + np.timedelta64(1, "Y"))
        )
        return 1970 + year.astype(np.float64) + (day - start) / (end - start)

    def __repr__(self) -> str:
        span = "" if self.dates is None else f", {self.dates[0]} to {self.dates[-1]}"
        return f"<Series: {len(self.values):,} rows{span}; columns {', '.join(self.names)}>"

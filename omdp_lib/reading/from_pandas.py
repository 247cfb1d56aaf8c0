"""A pandas DataFrame or Series as a `Table`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from omdp_lib.reading.cells import as_cell
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import Column, Table
from omdp_lib.reading.timeline import find_times


def from_pandas(data: Any, wanted: Sequence[str] = ()) -> Table:
    """Return the rows as they stand. Their times are the index, or a column not `wanted`."""
    if isinstance(data, pd.Series):
        data = data.to_frame([*wanted, 0][0] if data.name is None else data.name)
    levels = [data.index.get_level_values(k) for k in range(data.index.nlevels)]
    parts = [(level.name or "index", level) for level in levels] + list(data.items())
    keys = [key if isinstance(key, tuple) else (key,) for key, _ in parts]
    names = [" ".join(map(str, key)).strip() for key in keys]
    subheadings, rows = data.attrs.get("subheadings", {}), data.index

    def column(k: int) -> Column:
        return Column(names[k], k, _cells(parts[k][1]), rows, subheadings.get(names[k], ()), "row")

    first = len(levels)
    free = [k for k, name in enumerate(names) if k < first or name not in wanted]
    indexes = {k: pd.Index(parts[k][1], name=names[k]) for k in free}
    for kind in (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex):
        for k, index in indexes.items():
            if isinstance(index, kind):
                times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
                return Table([column(j) for j in range(first, len(parts)) if j != k], times)
    columns = list(map(column, range(len(parts))))
    counted = data.index.equals(pd.RangeIndex(len(data)))
    times, spent = find_times([columns[k] for k in free if k or not counted], Options())
    others = [c for c in columns[first:] if not any(c is each for each in spent)]
    return Table(others, data.index if times is None else times)


def _cells(values: Any) -> Any:
    if values.dtype.kind == "b" and not values.hasnans:
        return values.to_numpy(dtype=bool)
    if values.dtype.kind in "iuf":
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.array(["" if pd.isna(one) is True else as_cell(one) for one in values], dtype=object)

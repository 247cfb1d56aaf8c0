"""The one path from a file to a `Table`."""

import os
from pathlib import Path

import numpy as np

from omdp_lib.reading.layout import cut_columns
from omdp_lib.reading.numbers import evident_mark
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import Table
from omdp_lib.reading.text import text_rows
from omdp_lib.reading.timeline import find_times, in_order
from omdp_lib.reading.workbook import sheet_rows

MAX_BYTES = 200_000_000
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(name: str | os.PathLike[str], options: Options, most: int = MAX_BYTES) -> Table:
    """Return the table, oldest row first, in a text file or a workbook of at `most` these bytes."""
    path = Path(name).expanduser()
    size = path.stat().st_size
    if not path.is_file():
        raise ValueError(f"it is {'a directory, ' if path.is_dir() else ''}not a regular file")
    if not 0 < size <= most:
        raise ValueError(
            f"it has {size:,} bytes, but the limit is {most:,}" if size else "it is empty"
        )
    data = path.read_bytes()
    if data.startswith(WORKBOOKS):
        rows, delimiter = list(enumerate(sheet_rows(data, options.sheet), 1)), ""
    else:
        rows, delimiter = text_rows(data, options)
    whole = cut_columns(rows, options)
    filled = np.any([column.cells != "" for column in whole], axis=0)
    columns = [column.take(filled) for column in whole]
    index, spent = find_times(columns, options)
    if index is not None:
        index, order = in_order(index, spent[0], options.timezone)
        columns = [c.take(order) for c in columns if not any(c is each for each in spent)]
    elif options.empty_rows == "gaps":
        columns = whole
    elif options.empty_rows is None and not filled.all():
        raise ValueError(
            f"line {whole[0].lines[filled.argmin()]} is empty, and there are no dates to show "
            'whether it is a gap: pass empty_rows="gaps" or empty_rows="skip"'
        )
    mark = options.decimal or evident_mark(columns)
    return Table(columns, index, mark or ".", "" if mark else "," if delimiter == "," else ".,")

"""`read_series`: the way in. It loads pandas and the other readers only when called."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from omdp_lib.reading.numbers import read_numbers
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import named

if TYPE_CHECKING:
    import pandas as pd


def read_series(
    path: str | os.PathLike[str],
    columns: str | Sequence[str] | None = None,
    *,
    dates: str | Sequence[str] | bool | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    header: int | bool | None = None,
    sheet: str | None = None,
    table: int | None = None,
    empty_rows: str | None = None,
    encoding: str | None = None,
) -> "pd.DataFrame":
    """Read a CSV, TSV or Excel file of at most 200 MB as floats, with the oldest row first.

    Titles, totals and columns of text are left out, and gaps become NaN. The options are needed
    only where a file can be read in two ways, and the error then names the one to pass.

    Parameters
    ----------
    columns
        The names of the columns to read. By default, all that hold numbers.
    dates
        The name of the column of dates, the names of those of days and of hours, or False to
        keep the rows as they stand.
    date_order
        "dmy", "mdy" or "ymd", for dates such as 01/02/2024.
    timezone
        The zone of the file's clock, such as "Europe/Berlin".
    decimal, delimiter
        The decimal mark, "." or ",", and the character between fields.
    header
        The line of the column names, counted from 1, or False if there are none.
    sheet, table
        The name of a workbook's sheet, and which of several tables to read, counted from 1.
    empty_rows
        Whether the empty rows of a file without dates are "gaps", or rows to "skip".
    encoding
        For text that is not UTF-8 or UTF-16, such as "cp1252".

    Returns
    -------
    pandas.DataFrame
        Indexed by date, by time of day, or else from 0. ``attrs["text_columns"]`` names the
        columns of text that were left out, and ``attrs["subheadings"]`` holds each column's
        other header rows, such as its unit.

    Raises
    ------
    ValueError
        Naming the file, the line and the cause.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path has type {type(path).__name__}, but it must be the name of a file")
    import pandas as pd

    from omdp_lib.reading.files import read_table

    options = Options(
        dates, date_order, timezone, decimal, delimiter, header, sheet, table, empty_rows, encoding
    )
    try:
        found = read_table(path, options)
        texts = [column.label for column in found.columns if column.is_text]
        if columns is None:
            columns = [column.label for column in found.columns if not column.is_text]
        names = [columns] if isinstance(columns, str) else list(map(str, columns))
        index_name = getattr(found.index, "name", None)
        wanted = [named(found.columns, name) for name in names if name != index_name]
        if not wanted:
            raise ValueError(f"it has no column of numbers, only {texts}")
        values = np.column_stack([read_numbers(found, column) for column in wanted])
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    frame = pd.DataFrame(values, found.index, [column.label for column in wanted])
    frame.attrs["text_columns"] = texts
    frame.attrs["subheadings"] = {c.label: c.subheadings for c in wanted if c.subheadings}
    return frame

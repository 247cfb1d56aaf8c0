"""Open what a reader passes to a model, and settle which of its columns plays which role."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from omdp_lib.core import labels, validate
from omdp_lib.core.types import Array
from omdp_lib.data.series import Series
from omdp_lib.reading.numbers import read_numbers
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import Column, Table, named

Columns: TypeAlias = str | Sequence[str] | None


class Source:
    """An array, a DataFrame, a `Series` or a file, as one kind of table.

    Attributes
    ----------
    asked
        The columns that the caller named, or None.
    dated, labelled
        Whether the rows have dates, and the columns headings. Without headings, position decides.
    credit
        That of a `Series`. Only the library's own data have one.
    """

    def __init__(self, data: Any, columns: Columns = None, name: str = "data") -> None:
        listed = [columns] if isinstance(columns, str | int) else columns
        self.asked = None if listed is None else list(map(str, listed))
        self.name, self.credit = name, data.credit if isinstance(data, Series) else ""
        self.path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
        pandas = sys.modules.get("pandas")
        if self.path is not None:
            from omdp_lib.reading.files import read_table

            with self._blamed():
                self.table = read_table(self.path, Options())
        elif pandas and isinstance(data, pandas.DataFrame | pandas.Series):
            from omdp_lib.reading.from_pandas import from_pandas

            with self._blamed():
                self.table = from_pandas(data, self.asked or ())
        else:
            self.table = _from_array(name, data)
        names, index = [column.name for column in self.table.columns], self.table.index
        self.dated = index is not None and index.dtype.kind == "M"
        self.labelled = any(names) and not labels.unnamed(names)
        self._by_label: dict[str, list[Column]] = {}
        for column in self.table.columns:
            self._by_label.setdefault(column.label, []).append(column)

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            options = re.search(r"\b(?!columns)\w+=", str(error))
            advice = ". Options go to om.read_series, whose result the model takes" * bool(options)
            where = f"{self.name}: {self.path}" if self.path else self.name
            raise ValueError(f"{where}: {error}{advice}") from None

    def column(self, name: str) -> Column:
        """Return the column of this name."""
        with self._blamed():
            return named(self._by_label.get(name, self.table.columns), name)

    def numbers(self, column: Column) -> Array:
        """Return a column as floats."""
        with self._blamed():
            return read_numbers(self.table, column)

    def headings(self) -> list[str]:
        """Return the names of the columns that are not text, nor the clocks of undated rows."""
        columns = [c for c in self.table.columns if not c.is_text]
        return [c.label for c in columns if self.dated or not labels.TIME.fullmatch(c.name)]

    def roles(self, model: str, roles: Sequence[str], required: int) -> list[str]:
        """Return the columns for `roles`, of which the first `required` must be filled.

        A role may be spelt ``"one|other"``. Headings settle it only by being its very name.
        """
        offered = self.headings()
        bare = {name: re.sub(r"\s*[(\[].*", "", name).lower() for name in offered}
        found = [[name for name in offered if bare[name] in role.split("|")] for role in roles]
        if self.asked is not None:
            chosen = self.asked
        elif all(len(names) == 1 for names in found):
            chosen = [names[0] for names in found]
        else:
            alone = len(offered) == 1 and not any(found[1:])
            chosen = offered if alone or not self.labelled else []
        if not required <= len(chosen) <= len(roles):
            slots = [f"<{role.split('|')[0]}>" for role in roles]
            calls = (f"columns=[{', '.join(slots[:n])}]" for n in range(required, len(roles) + 1))
            raise ValueError(
                f"{self.name} has the columns {labels.shown(self.asked or offered)}: say which is "
                f"which, with {' or '.join(f'{model}(data, {call})' for call in calls)}"
            )
        return chosen


def _from_array(name: str, data: Any) -> Table:
    if not isinstance(data, Series):
        values = validate.floats(name, data)
        values = values[:, None] if values.ndim == 1 else values
        validate.shaped(name, values, t=None, column=None)
        data = Series(values, ("",) * values.shape[1], None, ("",) * values.shape[1], "")
    rows = np.arange(len(data.values))
    columns = [
        Column(heading, k, data.values[:, k], rows, (unit,) if unit else (), "row")
        for k, (heading, unit) in enumerate(zip(data.names, data.units, strict=True))
    ]
    return Table(columns, data.dates)

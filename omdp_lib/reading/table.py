"""A table whose rows and columns are settled, and whose cells become numbers when asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from omdp_lib.reading.cells import GAPS, NEARLY_NUMBER, as_text, kind


@dataclass(frozen=True)
class Column:
    """A name (empty if the file gives none), the cells, and the line that each is on.

    `cells` holds objects, or the floats or booleans of an array. `subheadings` are the column's
    other labels, such as its unit. The `lines` of a DataFrame are its index.
    """

    name: str
    position: int
    cells: NDArray[Any]
    lines: Any
    subheadings: tuple[str, ...] = ()
    counted: str = "line"

    @property
    def label(self) -> str:
        """The name in the result: the position, from 0, for a column without one."""
        return self.name or str(self.position)

    @property
    def is_text(self) -> bool:
        """Whether it holds words, dates or times, and nothing that is meant as a number."""
        if self.cells.dtype != object or any(kind(cell) == "number" for cell in self.cells):
            return False
        nearly = [c for c in self.cells if kind(c) == "label" and NEARLY_NUMBER.fullmatch(c)]
        failed = any(cell[0] == "#" for cell in nearly) or GAPS.issuperset(self.cells)
        return 2 * len(nearly) < len(self.cells) and not failed

    def take(self, rows: NDArray[Any]) -> "Column":
        """Return these rows of the column."""
        return replace(self, cells=self.cells[rows], lines=self.lines[rows])

    def refuse(self, row: int | np.integer, cause: str) -> NoReturn:
        """Raise an error that names the line, the column and the cell."""
        where = f"{self.counted} {self.lines[row]}, column {self.label!r}"
        raise ValueError(f"{where}: {as_text(self.cells[row])[:60]!r} {cause}")


@dataclass(frozen=True)
class Table:
    """The columns, less those that went into the `index`: dates, times or other labels of rows.

    `mark` is the decimal mark, or None if text may not stand for numbers. A number that contains
    one of the characters in `doubtful` can be read in two ways.
    """

    columns: Sequence[Column]
    index: Any = None
    mark: str | None = None
    doubtful: str = ""


def named(columns: Sequence[Column], name: str) -> Column:
    """Return the one column that has this label."""
    found = [column for column in columns if column.label == name]
    if not found:
        raise ValueError(f"it has no column {name!r}, only {[c.label for c in columns]}")
    if len(found) > 1:
        raise ValueError(
            f"it has {len(found)} columns named {name!r}: "
            "rename them, or choose other columns with columns="
        )
    return found[0]

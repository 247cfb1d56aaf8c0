"""The labels of pandas objects that are read by position. Nothing here imports pandas."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

BY_POSITION = "pass .to_numpy() to have it read by position"

TIME = re.compile(
    r"(?i)\W*(?:(?:elapsed.?)?time(?:stamp)?|elapsed|date|year|month|week|day|hour|minute|seconds?"
    r"|secs?|period|round|row|index|unnamed: 0|zeit|(?-i:t))(?:[\W_]+(?:m?s(?:ec)?|min|h))?\W*|#"
)
"""The heading of a column that tells the time or counts the rows."""


def unnamed(headings: Iterable[Any]) -> bool:
    """Say whether these are the headings 0, 1, 2, ... of a table that was given none."""
    return all(str(heading) == str(k) for k, heading in enumerate(headings))


def shown(labels: Iterable[Any]) -> str:
    """Return the first few labels, for an error."""
    texts = list(map(str, labels))
    return str(texts) if len(texts) <= 12 else f"{str(texts[:12])[:-1]}, ...]"


def require_positional(name: str, data: Any) -> None:
    """Refuse a DataFrame or a Series whose labels say something other than its positions do."""
    rows = data.index
    if data.ndim == 1 and rows.inferred_type == "string":
        raise ValueError(
            f"{name} has the labels {shown(rows)}, but there are no names to match them with: "
            f"check their order, and {BY_POSITION}"
        )
    if data.ndim == 2:
        columns = data.columns
        if list(map(str, rows[: len(columns) + 1])) == list(map(str, columns)):
            return
        if rows.inferred_type == "string" and not set(columns).isdisjoint(rows):
            require_same_axes(name, data)
        if columns.dtype.kind in "iufMm" and not columns.is_monotonic_increasing:
            raise ValueError(
                f"{name} has the columns {shown(columns)}, out of order: "
                f"call .sort_index(axis=1), or {BY_POSITION}"
            )
        flags = [dtype.kind == "b" for dtype in data.dtypes]
        for heading, flag in zip(columns, flags, strict=True):
            if TIME.fullmatch(str(heading)) or (flag and not all(flags)):
                what = "True and False among numbers" if flag else "times or row numbers"
                raise ValueError(
                    f"{name} has a column {heading!r} of {what}: "
                    f"call .drop(columns={heading!r}), or {BY_POSITION}"
                )
    if not rows.is_monotonic_increasing:
        raise ValueError(
            f"{name} has the index {shown(rows[:13])}, out of order: "
            f"call .sort_index(), or {BY_POSITION}"
        )


def require_alike(name: str, parts: Sequence[Any]) -> None:
    """Refuse a list of DataFrames or Series that cannot be stacked by position."""
    for k, part in enumerate(parts):
        if hasattr(part, "iloc"):
            require_positional(f"{name}[{k}]", part)
            if part.ndim == parts[0].ndim == 2 and not part.columns.equals(parts[0].columns):
                raise ValueError(
                    f"{name}[{k}] has the columns {shown(part.columns)}, but {name}[0] has "
                    f"{shown(parts[0].columns)}: match them, or {BY_POSITION}"
                )


def require_same_axes(name: str, data: Any) -> None:
    """Refuse a DataFrame of transitions whose rows and columns name different states."""
    if hasattr(data, "columns"):
        rows, columns = (list(map(str, axis)) for axis in data.axes)
        numbered = [axis for axis in (rows, columns) if all(map(str.isdigit, axis))]
        one_named = len(numbered) == 1 and unnamed(numbered[0])
        if rows != columns and not one_named:
            raise ValueError(
                f"{name} has the rows {shown(rows)} but the columns {shown(columns)}: match them "
                f"with {name}.reindex(columns={name}.index, fill_value=0), or {BY_POSITION}"
            )

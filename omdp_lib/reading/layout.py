"""Cut a table's columns out from among titles, comments, totals, footnotes and other tables."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from omdp_lib.reading.cells import SAMPLE, Row, as_text, has_data, kind, used
from omdp_lib.reading.header import COMMENT, find_header, headings, typical_row
from omdp_lib.reading.options import Options
from omdp_lib.reading.table import Column

_TOTAL = re.compile(
    r"(?i)(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|somme|gesamt|average|mean|moyenne"
    r"|mittelwert|median|minimum|maximum)(?::| [\d(].*)?"
)


def cut_columns(numbered: Sequence[tuple[int, Row]], options: Options) -> list[Column]:
    """Return the columns of the data, refusing a row that does not fit them.

    A row of empty cells stays, since only the dates can tell whether it is a gap.
    """
    numbered = _one_table([pair for pair in numbered if pair[0] >= (options.header or 0)], options)
    lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
    if options.header is None:
        headers, start = find_header(rows[:SAMPLE], lines)
    elif options.header:
        headers, start = rows[:1], 1
    else:
        headers, start = [], next((i for i, row in enumerate(rows) if has_data(row)), 0)
    sample = [row for row in rows[start : start + SAMPLE] if has_data(row)]
    _, kinds = typical_row(sample)
    dated = kinds.index("date") if "date" in kinds else None
    width = Counter(map(used, sample)).most_common(1)[0][0]
    while len(headers) > 1 and used(headers[0]) > max(map(len, sample)):
        headers = headers[1:]  # a title with more fields than the table
    if headers and (names := max(map(len, headers))) < width:
        raise ValueError(
            f"line {lines[start - 1]} names {names} columns, but the rows below it have {width}: "
            "name every column, and quote numbers that contain the delimiter"
        )
    # Names past the end of every row head nothing, if words close the rows and so pin the rest.
    closed = headers and all(len(row) == width and kind(row[-1]) == "label" for row in sample)
    width = width if closed else max(width, *map(used, headers or sample))
    margin = min(next(k for k, cell in enumerate(row) if cell != "") for row in headers + sample)

    def is_aside(row: Row) -> bool:
        first = as_text(row[margin]) if margin < len(row) else ""
        marked = bool(COMMENT.match(first) or _TOTAL.fullmatch(first))
        return marked and not (dated and dated < len(row) and kind(row[dated]) == "date")

    end = len(rows)
    while end > start and (is_aside(rows[end - 1]) or _is_footnote(rows, end, width, kinds)):
        end -= 1
    body = []
    for line, row in numbered[start:end]:
        if row in headers or is_aside(row) or (len(row) < 2 <= width and not used(row)):
            continue
        if len(row) != width and used(row) and (len(row) < width or used(row) > width):
            raise ValueError(
                f"line {line} has {min(len(row), max(used(row), width))} fields, "
                f"but the table has {width} columns: {list(row)!r:.80}"
            )
        body.append((line, row[:width] if len(row) >= width else ("",) * width))
    if not body:
        raise ValueError("it has no rows of data")
    where, grid = np.array([line for line, _ in body]), np.array([r for _, r in body], object)
    columns = [
        Column(name, k, grid[:, k], where, subheadings)
        for k, (name, subheadings) in enumerate(headings(headers, width, dated or 0))
    ]
    return [column for column in columns if not _is_filler(column, bool(headers) and width > 1)]


def _one_table(numbered: list[tuple[int, Row]], options: Options) -> list[tuple[int, Row]]:
    """Return the chosen table. Another begins where new names stand between rows of data."""
    starts, body = [0], list[Row]()
    names: list[Row] = []
    between: list[tuple[int, Row]] = []
    for i, (_, row) in enumerate(numbered):
        first = as_text(next((cell for cell in row if cell != ""), ""))
        if not first or COMMENT.match(first) or (row in names and not between):
            continue
        if not (first[0].isdigit() or has_data(row)):
            between.append((i, row))
            continue
        if new := [r for _, r in between if used(r) >= max(used(row), 2) and _all_words(r)]:
            if _is_table(body[:SAMPLE], bool(names), row):
                starts.append(between[0][0])
            names, body = new, []
        between = []
        body.append(row)
    if options.table is None and len(starts) > 1:
        line, row = numbered[starts[1]]
        raise ValueError(
            f"line {line}, {list(row)!r:.80}, is not data, and may begin a second table: "
            f"correct it, or choose with table=1 to table={len(starts)}"
        )
    chosen = int(options.table or 1)
    if chosen > len(starts):
        raise ValueError(f"table is {chosen}, but it has only {len(starts)}")
    return numbered[starts[chosen - 1] : [*starts, len(numbered)][chosen]]


def _is_table(rows: Sequence[Row], headed: bool, below: Row) -> bool:
    """Tell data from titles such as ``Height,80``. `below` is the next table's first row."""
    values = [[kind(cell) in ("number", "date") for cell in row if cell != ""] for row in rows]
    if sum(row[0] for row in values) + headed > 1:
        return True
    alike = kind(below[0]) == "label"
    return headed and sum(alike or sum(row) > 1 for row in values) > 1


def _all_words(row: Row) -> bool:
    return all(cell == "" or kind(cell) == "label" for cell in row)


def _is_footnote(rows: Sequence[Row], end: int, width: int, kinds: list[str]) -> bool:
    """Say whether the row before `end` is empty or a note, below cells of these `kinds`."""
    row, k = rows[end - 1], kinds.index("date") if "date" in kinds else 0
    key = as_text(row[k]) if k < len(row) else ""
    if not used(row) or kind(key) == "date" or key[:1].isdigit():
        return not used(row)
    if "date" not in kinds:
        # Where the rows have names, words alone may be a row of gaps.
        prose = kinds[0] != "label" and (" " in key or used(row) < width)
        apart = ":" in key or len(row) < width or not used(rows[end - 2])
        return (prose or apart) and kind(key) == "label" and not has_data(row)
    labelled = kind(key) == "label" and (key.endswith(":") or len(row) < width)
    return labelled or not any(kind(cell) == "number" for cell in row)


def _is_filler(column: Column, headed: bool) -> bool:
    """Say whether a nameless column is empty, or the row numbers that pandas and R write."""
    if column.name:
        return False
    filled = [as_text(cell) for cell in column.cells if cell != ""]
    counts = (list(map(str, range(k, k + len(filled)))) for k in (0, 1))
    return not filled or (headed and column.position == 0 and filled in counts)

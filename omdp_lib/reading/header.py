"""Find the rows that head a table, and what they call its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, zip_longest

from omdp_lib.reading.cells import DATE_NAME, NEARLY_NUMBER, Row, as_text, has_data, kind, used

COMMENT = re.compile(r"#(?![A-Z/0]+$|N/A\b|[^\sa-z]+[!?]$|#|\d)")
"""The start of a comment, as against a spreadsheet's ``#N/A`` or ``####``."""


def typical_row(rows: Sequence[Row]) -> tuple[int, list[str]]:
    """Return the first row of the commonest shape among those with numbers, and its kinds."""
    kinds = {
        i: list(map(kind, row))
        for i, row in enumerate(rows)
        if has_data(row) and not COMMENT.match(as_text(row[0]))
    }
    shapes = {
        i: ("dated", k.index("date")) if "date" in k else (len(k), k.count("number"))
        for i, k in kinds.items()
    }
    usual = Counter(reversed(shapes.values())).most_common(1)
    found = [i for i in shapes if "number" in kinds[i]]
    if not found:
        raise ValueError("there are no numbers in its first rows: give their line with header=")
    first = next((i for i in found if shapes[i] == usual[0][0]), found[0])
    return first, kinds[first]


def find_header(rows: Sequence[Row], lines: Sequence[int]) -> tuple[list[Row], int]:
    """Return the header rows, and the index of the first row of the body.

    The header ends with the last row that has words above the data. Whatever lies below that is
    data, so that a flawed first row is an error and never vanishes.
    """
    first, kinds = typical_row(rows)
    dated = kinds.index("date") if "date" in kinds else None
    if dated is None and _counts_up(rows[first]) and not any(map(used, rows[:first])):
        if rows[first][0] == "":
            return [rows[first]], first + 1
        line = lines[first]
        raise ValueError(f"line {line} could be names or data: pass header={line} or header=False")

    def heads(i: int) -> bool:
        row = rows[i]
        if dated is not None:
            day = as_text(row[dated]) if dated < len(row) else ""
            if day[:1].isdigit() and used(row) > 1:
                return False
            # Numbers beside a word are names, such as heights, unless names stand above them.
            alone = kind(day) == "label" and (i == 0 or used(rows[i - 1]) < 2)
            if DATE_NAME.fullmatch(day) or alone or not has_data(row):
                return True
        if has_data(row):
            return row[0] == "" and _counts_up(row[1:])
        pairs = zip(map(kind, row), kinds, strict=False)
        return any(top == "label" and below in ("number", "date") for top, below in pairs)

    above = [i for i in range(first) if used(rows[i])]
    last = next(filter(heads, reversed(above)), -1)
    single = sum(cell != "" for cell in rows[first]) == len(kinds) == 1
    wide = [i for i in above if i <= last and (single or used(rows[i]) > 1)]
    if not wide:
        return [], next(i for i in [*above, first] if i > last)
    top = wide[-1]
    while top - 1 in wide:
        top -= 1
    headers = [rows[i] for i in above if top <= i <= last and len(rows[i]) >= min(len(kinds), 2)]
    if dated is None:
        below = rows[last + 1]
        if used(below) and set(below) <= {"", "-", "--", "---"}:
            raise ValueError(
                f"line {lines[last + 1]} could be a rule, units or gaps: delete it, "
                f"or pass header={lines[last]}"
            )
        words = [as_text(cell) for cell in rows[last] if cell != ""]
        flawed = (NEARLY_NUMBER.fullmatch(w) or re.search(r"\s\d+$", w) for w in words)
        if len(headers) > 1 and all(flawed):
            raise ValueError(
                f"line {lines[last]} could be names or flawed numbers, {words!r:.80}: "
                "correct it, or give the line of the names with header="
            )
    return headers[::-1] if single else headers, last + 1


def _counts_up(row: Row) -> bool:
    """Say whether a row is 0, 1, 2, ... or a run of years, as the names of columns often are."""
    cells = [as_text(cell) for cell in row if kind(cell) == "number"]
    if len(cells) < 2 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + k) for k in range(len(cells))]


def headings(headers: Sequence[Row], width: int, key: int) -> list[tuple[str, tuple[str, ...]]]:
    """Return each column's name and its other labels. Column `key` labels the rows.

    The names are the one header row that tells the columns apart, or else all rows joined.
    """
    cells = zip_longest(range(width), *headers, fillvalue="")
    stacks = [[" ".join(as_text(cell).split()) for cell in stack[1:]] for stack in cells][:width]
    stacks[0] = [cell.removeprefix("#").strip() or cell for cell in stacks[0]]
    rows = list(zip(*stacks, strict=True))
    named = [k for k in range(width) if k != key and any(stacks[k])]
    enough = [row for row in rows if len({row[k] for k in named} - {""}) == len(named)]
    if enough:
        best = max(
            enough, key=lambda r: (bool(DATE_NAME.fullmatch(r[key])), not has_data(r), r[key] != "")
        )
        names = list(best)
    else:
        # A merged cell has its text in its first column only.
        merged: list[Row] = [list(accumulate(row, lambda a, b: b or a)) for row in rows[:-1]]
        layers = [*(row for row in merged if len({row[k] for k in named}) > 1), *rows[-1:]]
        names = [" ".join(row[k] for row in layers if row[k]) for k in range(width)]
    names[key] = next(filter(DATE_NAME.fullmatch, stacks[key]), names[key])
    return [
        (name, tuple(cell for cell in stack if cell != name and kind(cell) != "gap"))
        for name, stack in zip(names, stacks, strict=True)
    ]

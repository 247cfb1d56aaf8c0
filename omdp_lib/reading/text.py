"""Split the bytes of a text file into rows of cells."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice

from omdp_lib.reading.cells import SAMPLE, Row, has_data
from omdp_lib.reading.numbers import fitting_marks
from omdp_lib.reading.options import Options

_MARKUP = re.compile(r"(?i)\s*(<(!|\?xml|html|head|meta|body|table|div)|%PDF|\[?\s*\{\s*\")")


def text_rows(data: bytes, options: Options) -> tuple[list[tuple[int, Row]], str]:
    """Return the rows, each with the line on which it starts, and the delimiter."""
    try:
        text = data.decode(options.encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {error.encoding.upper()}: save the file as CSV UTF-8, or pass its "
            'encoding, such as encoding="cp1252" for Windows in western Europe and the Americas'
        ) from None
    if "\0" in text or _MARKUP.match(text):
        raise ValueError("it holds HTML, XML, JSON, PDF or binary data: save it as CSV or xlsx")
    text = re.sub("\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\n\x1a")
    delimiter = options.delimiter
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*(?=\n)', text):
        delimiter, text = delimiter or declared[1], text[declared.end() :]
    delimiter = delimiter or _delimiter(text[: 2**20], options.decimal)
    if delimiter == " ":
        text = re.sub(r"(?m)^# +", "#", text)
    rows = list(_records(text, delimiter))
    ends = [line for line, _ in rows[1:]] + [0]
    for (line, row), end in zip(rows, ends, strict=False):
        inner = [] if end == line + 1 else [s for cell in row for s in cell.split("\n")[1:]]
        if any(s.count(delimiter) >= max(len(row) - 1, 1) and re.search(r"\d", s) for s in inner):
            raise ValueError(f"line {line} has a quote that is not closed on that line")
    return rows, delimiter


def _records(text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, tuple(map(str.strip, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} may have a quote that is never closed: {error}") from None


def _delimiter(text: str, decimal: str | None) -> str:
    """Return the character outside quotes that sets numbers and dates apart in the most rows.

    `csv.Sniffer` counts characters instead, so titles and decimal commas mislead it.
    """
    lines = [line.strip() for line in islice(io.StringIO(text), SAMPLE) if line.strip()]
    head = "\n".join(lines)
    split = {
        mark: sum(len(row) > 1 and has_data(row) for _, row in _records(head, mark))
        for mark in "\t;|,"
        if mark in re.sub(r'"[^"\n]*"', "", head)
    }
    numbers = [line for line in lines if fitting_marks(line.strip('"'))]
    best = max(split.values(), default=0)
    if best and 3 * best >= len(numbers):
        # Commas also occur inside numbers, so any other mark that does nearly as well wins.
        found = next(mark for mark, count in split.items() if 2 * count > best)
    else:
        spaced = sum(has_data(line.split()[1:]) for line in lines)
        found = " " if 2 * spaced >= len(lines) else ";"
    parted = [line for line in numbers if found in line and not line.startswith('"')]
    if found not in ", " or not parted or len(numbers) < split.get(found, len(lines) / 2):
        return found
    # Each line reads as one number, such as 1,5 or 1 234, and also as several.
    above = lines[: lines.index(numbers[0])]
    if (above and found not in above[-1]) or (decimal == "," and not above):
        return ";"
    if found == "," and above and above[-1].count(",") == parted[0].count(","):
        return found
    raise ValueError(
        f"line {text[: text.index(parted[0])].count(chr(10)) + 1}: {parted[0]!r} could be one "
        f'number or several: pass delimiter=";" for one, or delimiter="{found}" for several'
    )

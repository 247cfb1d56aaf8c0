"""Read one sheet of a workbook: xlsx, xls, xlsb or ods."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from omdp_lib.reading.cells import SAMPLE, Row, as_cell, kind

MAX_UNPACKED_BYTES = 400_000_000
MAX_CELLS = 20_000_000


def _place(letters: bytes, digits: bytes) -> tuple[int, int]:
    """Return the row and the column, from 1, of a reference such as AB12."""
    return int(digits), sum((letter - 64) * 26**k for k, letter in enumerate(letters[::-1]))


def _inspect(data: bytes) -> list[tuple[bytes, bytes]]:
    """Refuse an archive that is too large, and return the formulas that were never computed."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise ValueError(
                f"it unpacks to {size:,} bytes, but the limit is {MAX_UNPACKED_BYTES:,}"
            )
        names = archive.namelist()
        # Programs that write formulas leave the result out, or store 0 and ask for recalculation.
        stale = "xl/workbook.xml" in names and b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
        uncomputed = re.compile(
            rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)'
            rb"(?:<v ?/>|<v>%b</v>)?</c>" % (b"0?" if stale else b"")
        )
        found = []
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, names):
            xml = archive.read(name)
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096]):
                height, width = _place(corner[1], corner[2])
                if height * width > MAX_CELLS:
                    raise ValueError(
                        f"a sheet spans {height * width:,} cells, but the limit is {MAX_CELLS:,}"
                    )
            if b"</f>" in xml:
                found += uncomputed.findall(xml)
        return found


def _rows(book: CalamineWorkbook, sheet: str, most: int | None = None) -> list[Row]:
    page = book.get_sheet_by_name(sheet, load_merged_cells=False)
    cells = page.to_python(False, most, preserve_errors=True)
    return [
        tuple(as_cell(c.value if isinstance(c, CellError) else c) for c in row) for row in cells
    ]


def _choose(book: CalamineWorkbook, sheet: str | None) -> str:
    names = book.sheet_names
    if sheet is not None:
        if sheet not in names:
            raise ValueError(f"sheet is {sheet!r}, but the workbook has the sheets {names}")
        return sheet
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) > 1:
        shown = [
            name
            for name in shown
            if any(kind(cell) == "number" for row in _rows(book, name, SAMPLE) for cell in row)
        ]
    if len(shown) > 1:
        raise ValueError(f"the sheets {shown} all hold numbers: choose one with sheet=")
    return (shown or names)[0]


def sheet_rows(data: bytes, sheet: str | None) -> list[Row]:
    """Return the cells of this sheet, or of the only visible one that has numbers."""
    try:
        uncomputed = _inspect(data) if data.startswith(b"PK") else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        rows = _rows(book, _choose(book, sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ValueError(
            f"it is damaged, has a password, or is an archive but no workbook ({error})"
        ) from None
    for letters, digits in uncomputed:
        i, k = _place(letters, digits)
        if i > len(rows) or k > len(rows[0]) or rows[i - 1][k - 1] in ("", 0):
            raise ValueError(
                f"cell {(letters + digits).decode()} has a formula with no stored result: "
                "open the file in a spreadsheet program and save it again"
            )
    return rows

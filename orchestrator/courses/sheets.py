"""The cells of a small table, from CSV or from an XLSX workbook."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import openpyxl

from games.text import decode_text
from orchestrator.errors import Invalid
from workers.contract import MB

MAX_MB = 3
MAX_UNPACKED_MB = 20
MAX_ROWS = 5000
MAX_BLANK_ROWS = 10_000
"""Reading stops after so many. A sheet whose columns are formatted may have a million."""
MAX_COLUMNS = 100
"""Those further right are not read. A gradebook has its people on the left."""
MAX_SHEETS = 10
SEPARATORS = ",;\t|"
JOINERS = "\u200c\u200d"
"""Invisible, but part of how Persian and Indic names are spelt."""

Sheet = Iterator[tuple[int, list[str]]]
"""The rows that hold anything, each with its number."""


def sheets_in(content: bytes) -> list[Sheet]:
    """A workbook's visible sheets, or a text as each separator would part it. A sheet is read only as it is used."""
    if len(content) > MAX_MB * MB:
        raise Invalid(f"The file is larger than the limit of {MAX_MB} MB.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid("The file is an old XLS workbook, or has a password. Save it as XLSX or CSV, without one.")
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content)
    text = decode_text(content)
    return [_filled(_records(text, separator)) for separator in SEPARATORS]


def _filled(rows: Iterable[Iterable[str]]) -> Sheet:
    blanks = 0
    for number, row in enumerate(rows, start=1):
        if any(cells := [cell and _tidied(cell) for cell in row]):
            yield number, cells
        elif (blanks := blanks + 1) > MAX_BLANK_ROWS:
            return
        if number - blanks > 2 * MAX_ROWS:
            raise Invalid(f"The file has more than {MAX_ROWS:,} rows, which is the limit.")


def _tidied(cell: str) -> str:
    return "".join(each for each in " ".join(cell.split()) if each.isprintable() or each in JOINERS).strip()


def _records(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any("\n" in cell and cell.count(separator) >= len(cells) > 1 for cell in cells):
                raise Invalid(f"A quotation mark before line {reader.line_num} is not closed, and joins rows together.")
            yield cells[:MAX_COLUMNS]
    except csv.Error as error:
        raise Invalid(f"Line {reader.line_num} is not valid CSV: {error}.") from None


def _workbook(content: bytes) -> list[Sheet]:
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > MAX_UNPACKED_MB * MB:
            raise Invalid(f"The workbook unpacks to more than {MAX_UNPACKED_MB} MB. Save the roster's sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    except Invalid:
        raise
    except Exception:  # openpyxl passes on whatever zipfile, zlib or its XML parser raises.
        raise _damaged() from None
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [_filled(_rows(sheet)) for sheet in visible[:MAX_SHEETS]]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a size that is smaller than what they write.
    try:
        for row in sheet.iter_rows(max_col=MAX_COLUMNS):
            yield [_text(cell) for cell in row]
    except Exception:
        raise _damaged() from None


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, int | float) and value == int(value):
        # A format such as 000000 is how a spreadsheet keeps an id's leading zeros.
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(width)
    return str(value)


def _damaged() -> Invalid:
    return Invalid("The file is not an XLSX workbook, or is damaged. Save it again, as XLSX or CSV.")

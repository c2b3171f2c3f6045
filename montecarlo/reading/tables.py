"""CSV, TSV and xlsx files as numbered rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from montecarlo.errors import InputError
from montecarlo.reading.number_formats import Shown
from montecarlo.reading.text import read_text, without_fence

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 5000, 500, 500_000
TOO_LONG = f"This is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells."
# Titles, headings, sums and notes do not count as a roster's rows.
_SPARE_ROWS = 1000
_DELIMITERS = ",;\t|"
_TABLE_FILE = re.compile(r"(.+\.(csv|tsv|tab|txt|xlsx|xlsm|xls|ods|numbers))(?:#(.+))?", re.IGNORECASE)


class Cell(NamedTuple):
    text: str
    # In a workbook: "text", "number", "date", or "formula" for one that was saved without its result.
    kind: str = ""
    # What its number format makes of it, if that adds anything.
    shown: Shown | None = None
    # Whether it is a formula that sums up other rows of its column.
    is_summary: bool = False
    # Each place in a merged cell has its value. These tell the places after the first.
    from_above: bool = False
    from_left: bool = False

    @property
    def is_own(self) -> bool:
        """Whether something was typed in this very place."""
        return bool(self.text) and not (self.from_above or self.from_left)


Row = tuple[int, list[Cell]]


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet of a workbook, or its text cut at one delimiter."""

    # The rows that are not empty, numbered as a spreadsheet shows them.
    rows: list[Row]
    sheet: str = ""
    delimiter: str = ""
    # Why the rows stop short of the end, if they do.
    fault: str = ""

    @classmethod
    def of(cls, rows: Iterable[Row], *, sheet: str = "", delimiter: str = "") -> "Grid":
        kept: list[Row] = []
        cells = 0
        try:
            for number, row in rows:
                cells += len(row)
                if len(kept) > MOST_ROWS + _SPARE_ROWS or cells > MOST_CELLS:
                    raise InputError(TOO_LONG)
                if any(cell.text for cell in row[MOST_COLUMNS:]):
                    raise InputError(f"row {number}: This is past the limit of {MOST_COLUMNS} columns.")
                if any(cell.text for cell in row):
                    kept.append((number, row[:MOST_COLUMNS]))
        except InputError as error:
            return cls(kept[:MOST_ROWS], sheet, delimiter, str(error))
        return cls(kept, sheet, delimiter)


def is_table_file(name: str) -> bool:
    return _TABLE_FILE.fullmatch(name.strip()) is not None


def read_grids(name: str) -> list[Grid]:
    """Each way to read the file. "forces.xlsx#Orcs" means one sheet of a workbook."""
    found = _TABLE_FILE.fullmatch(name.strip())
    if found is None or found[2].casefold() in ("xls", "ods", "numbers"):
        raise InputError(f"{name}: A roster is a .csv, .tsv or .xlsx file. Save it as one of those.")
    if found[2].casefold() in ("xlsx", "xlsm"):
        from montecarlo.reading.workbooks import read_workbook

        return read_workbook(Path(found[1]), found[3])
    if found[3]:
        raise InputError(f"{name}: Only a workbook has sheets. Leave out #{found[3]}.")
    text = without_fence(read_text(found[1]))
    return [Grid.of(_cut(text, mark), delimiter=mark) for mark in _DELIMITERS if mark in text or mark == ","]


def _cut(text: str, delimiter: str) -> Iterator[Row]:
    # The empty line shows up a quote that is still open at the end.
    lines = list(io.StringIO(text.rstrip("\n") + "\n\n"))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = first_line = 0
    try:
        for number, row in enumerate(reader, start=1):
            spanned, first_line = lines[first_line : reader.line_num], reader.line_num
            if len(spanned) > 1 and not _is_well_quoted(spanned, delimiter):
                raise InputError(f'row {number}: A quote (") opens a cell here and does not close it.')
            yield number, [Cell(cell.strip()) for cell in row]
    except csv.Error:
        raise InputError(f'row {number + 1}: A cell here is too long. Is a quote (") left open?') from None


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False

"""CSV, TSV and xlsx files as numbered rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from montecarlo.disk.grid import Cell, Grid, Row
from montecarlo.disk.text import read_text, without_fence
from montecarlo.errors import InputError

_DELIMITERS = ",;\t|"
_TABLE_FILE = re.compile(r"(.+\.(csv|tsv|tab|txt|xlsx|xlsm|xls|ods|numbers))(?:#(.+))?", re.IGNORECASE)


def is_table_file(name: str) -> bool:
    return _TABLE_FILE.fullmatch(name.strip()) is not None


def read_grids(name: str) -> list[Grid]:
    """Each way to read the file. "forces.xlsx#Orcs" means one sheet of a workbook."""
    found = _TABLE_FILE.fullmatch(name.strip())
    if found is None or found[2].casefold() in ("xls", "ods", "numbers"):
        raise InputError(f"{name}: A roster is a .csv, .tsv or .xlsx file. Save it as one of those.")
    if found[2].casefold() in ("xlsx", "xlsm"):
        from montecarlo.disk.workbooks import read_workbook

        return read_workbook(Path(found[1]), found[3])
    if found[3]:
        raise InputError(f"{name}: Only a workbook has sheets. Leave out #{found[3]}.")
    # An unseen U+FEFF, left by joining or saving files again, would spoil a heading or a name.
    text = without_fence(read_text(found[1]).replace("\ufeff", ""))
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

"""A worksheet or a CSV file as numbered rows of cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from montecarlo.disk.number_formats import Shown
from montecarlo.errors import InputError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 5000, 500, 500_000
TOO_LONG = f"This is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
# Titles, headings, sums and notes do not count as a roster's rows.
_SPARE_ROWS = 1000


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
                if len(kept) > MAX_ROWS + _SPARE_ROWS or cells > MAX_CELLS:
                    raise InputError(TOO_LONG)
                if any(cell.text for cell in row[MAX_COLUMNS:]):
                    raise InputError(f"row {number}: This is past the limit of {MAX_COLUMNS} columns.")
                if any(cell.text for cell in row):
                    kept.append((number, row[:MAX_COLUMNS]))
        except InputError as error:
            return cls(kept[:MAX_ROWS], sheet, delimiter, str(error))
        return cls(kept, sheet, delimiter)

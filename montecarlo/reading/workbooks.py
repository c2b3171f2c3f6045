"""The sheets of an xlsx workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from montecarlo.errors import InputError, suggest
from montecarlo.reading.tables import MOST_ROWS, Cell, Grid, Row
from montecarlo.reading.text import MEGABYTE, read_bytes

MOST_WORKBOOK_BYTES = 20 * MEGABYTE
_ROWS_IN_A_SHEET = 1 << 20
_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")


def read_workbook(path: Path, sheet_name: str | None) -> list[Grid]:
    """The sheet of that name, or else every sheet that is not hidden."""
    data = read_bytes(path, MOST_WORKBOOK_BYTES)
    try:
        # zipfile never unpacks more than these sizes promise.
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_WORKBOOK_BYTES:
            raise InputError(
                f"{path}: This unpacks past the limit of {MOST_WORKBOOK_BYTES // MEGABYTE} MB. "
                "Save the roster's sheet alone, or as CSV."
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which are not read
            results, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only)
                for only in (True, False)
            )
            titles = _wanted(path, results.worksheets, sheet_name)
            return [Grid.of(_rows(results[title], formulas[title]), sheet=title) for title in titles]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets a damaged file raise almost anything
        raise InputError(
            f"{path}: This cannot be read as an xlsx workbook ({error}). "
            "Open it and save it again as .xlsx or .csv, with no password."
        ) from None


def _wanted(path: Path, sheets: list[Any], name: str | None) -> list[str]:
    if name is None:
        return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    titles = [sheet.title for sheet in sheets]
    if found := [title for title in titles if title.strip().casefold() == name.strip().casefold()]:
        return found[:1]
    raise InputError(f"{path}: There is no sheet {name!r}. {suggest(name, titles)}")


def _rows(results: Any, formulas: Any) -> Iterator[Row]:
    # Some programs state a sheet's size wrongly.
    results.reset_dimensions()
    formulas.reset_dimensions()
    merged, above = _merged_downwards(results), dict[int, Cell]()
    pairs = islice(zip(results.iter_rows(), formulas.iter_rows(), strict=True), _ROWS_IN_A_SHEET)
    for number, (shown, written) in enumerate(pairs, start=1):
        row = list(map(_cell, shown, written))
        if any(cell.text for cell in row):
            for column, top, bottom in merged:
                row += [Cell("")] * (column + 1 - len(row)) if top <= number <= bottom else []
                if number == top:
                    above[column] = row[column]
                elif top < number <= bottom:
                    row[column] = above.get(column, Cell(""))
        yield number, row


def _merged_downwards(sheet: Any) -> list[tuple[int, int, int]]:
    """The column, first row and last row of each cell that several rows share."""
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        spans: list[Any] = [
            range_boundaries(ref.decode()) for ref in _MERGED.findall(source.read())[:MOST_ROWS]
        ]
    return [(left - 1, top, bottom) for left, top, right, bottom in spans if left == right]


def _cell(shown: Any, written: Any) -> Cell:
    value = shown.value
    if value is None:
        # A formula whose result is empty text is saved with the type "str".
        unsaved = written.data_type == "f" and shown.data_type not in ("s", "str")
        return Cell(str(written.value), "formula") if unsaved else Cell("")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Cell(str(value).removesuffix(" 00:00:00"), "date")
    if isinstance(value, int | float) and not isinstance(value, bool):
        is_percent = "%" in (shown.number_format or "")
        return Cell(f"{value * 100:.13g}%" if is_percent else f"{value:.15g}", "number")
    return Cell(str(value).strip(), "text")

"""The sheets of an xlsx workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils import range_boundaries

from montecarlo.disk.grid import MAX_COLUMNS, Cell, Grid, Row
from montecarlo.disk.number_formats import shown_as
from montecarlo.disk.text import MEGABYTE, read_bytes
from montecarlo.errors import InputError, UnknownNameError, suggest

MAX_WORKBOOK_BYTES = 20 * MEGABYTE
_ROWS_IN_A_SHEET = 1 << 20
_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_SUMMARY = re.compile(
    r"=(?:(?:ROUND\w*|INT|IFERROR)\()*(?:SUM|AVERAGEA?|MEDIAN|MIN|MAX|COUNTA?|STDEV[.\w]*|SUBTOTAL)"
    r"\((?:\d+,)?(?:([A-Z]+)\d+:\1\d+|\w*\[[^\]]+\])\)(?:,[^()]*\)|\))*"
)


def read_workbook(path: Path, sheet_name: str | None) -> list[Grid]:
    """The sheet of that name, or else every sheet that is not hidden."""
    data = read_bytes(path, MAX_WORKBOOK_BYTES)
    try:
        # zipfile never unpacks more than these sizes promise.
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{path}: This unpacks past the limit of {MAX_WORKBOOK_BYTES // MEGABYTE} MB. "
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
    raise UnknownNameError(f"{path}: There is no sheet {name!r}. {suggest(name, titles)}")


def _rows(results: Any, formulas: Any) -> Iterator[Row]:
    # Some programs state a sheet's size wrongly.
    results.reset_dimensions()
    formulas.reset_dimensions()
    waiting, spans = _merged(results), list[tuple[_Span, Cell]]()
    pairs = islice(zip(results.iter_rows(), formulas.iter_rows(), strict=True), _ROWS_IN_A_SHEET)
    for number, (shown, written) in enumerate(pairs, start=1):
        row = list(map(_cell, shown, written))
        while waiting and waiting[-1].top <= number:
            span = waiting.pop()
            spans.append((span, row[span.left] if span.left < len(row) else Cell("")))
        if any(cell.text for cell in row):
            spans = [(span, first) for span, first in spans if number <= span.bottom]
            if sum(span.right - span.left + 1 for span, _ in spans) > MAX_COLUMNS:
                raise InputError(f"row {number}: Merged cells overlap here. Unmerge them.")
            for span, first in spans:
                row += [Cell("")] * (span.right + 1 - len(row))
                for column in range(span.left, span.right + 1):
                    row[column] = first._replace(from_above=number > span.top, from_left=column > span.left)
        yield number, row


class _Span(NamedTuple):
    """A merged cell. Rows count from 1, and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


def _merged(sheet: Any) -> list[_Span]:
    """The sheet's merged cells, the lowest first."""
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        bounds: list[Any] = [range_boundaries(ref.decode()) for ref in _MERGED.findall(source.read())]
    spans = (_Span(top, bottom, left - 1, min(right, MAX_COLUMNS) - 1) for left, top, right, bottom in bounds)
    return sorted((span for span in spans if span.left <= span.right), reverse=True)


def _cell(saved: Any, written: Any) -> Cell:
    formula = str(written.value).upper().replace("$", "")[:200] if written.data_type == "f" else ""
    found = _SUMMARY.fullmatch(formula)
    is_summary = found is not None and found[1] in (None, written.column_letter) and "[@" not in formula
    return _content(saved, written)._replace(is_summary=is_summary)


def _content(saved: Any, written: Any) -> Cell:
    value = saved.value
    if value is None:
        # A formula whose result is empty text is saved with the type "str".
        unsaved = written.data_type == "f" and saved.data_type not in ("s", "str")
        return Cell(str(written.value), "formula") if unsaved else Cell("")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Cell(str(value).removesuffix(" 00:00:00"), "date")
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    text = f"{value:.15g}" if is_number else str(value).strip()
    shown = shown_as(value if is_number else text, saved.number_format or "")
    if is_number and "%" in shown.before + shown.after:
        return Cell(f"{shown.value}%", "number")
    adds = shown.before.strip() or shown.after.strip() or shown.is_cut
    return Cell(text, "number" if is_number else "text", shown if adds else None)

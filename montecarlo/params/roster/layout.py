"""Which of a roster's rows are its headings, and which its members."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import BaseModel

from montecarlo.disk.grid import Cell, Grid, Row
from montecarlo.errors import InputError, InputWarning
from montecarlo.params.fields import FieldType, field_at
from montecarlo.params.names import fold
from montecarlo.params.roster.cells import is_blank
from montecarlo.params.roster.headers import Header, read_headers, stacked
from montecarlo.params.roster.summaries import Line, Verdict, verdicts
from montecarlo.params.units import is_unit, plain_number

# "Number" and "#" are left out, since they as often just number the rows.
_COUNTS = ("count", "quantity", "qty", "how many", "number appearing", "no. appearing")


@dataclass(frozen=True)
class Layout:
    """A grid, with one of its rows taken as the headings."""

    model: type[BaseModel]
    name: str
    grid: Grid
    # The place of the headings among the grid's rows.
    top: int

    @cached_property
    def headings(self) -> list[Header]:
        headings = read_headers(self.model, self._heading_texts())
        return [
            replace(heading, unit=heading.unit or self._units.get(place, ""))
            for place, heading in enumerate(headings)
        ]

    def _heading_texts(self) -> list[str]:
        number, cells = self.grid.rows[self.top]
        texts = ["" if cell.from_left else cell.text for cell in cells]
        upper_number, upper = self.grid.rows[max(self.top - 1, 0)]
        # One cell across the whole row above is a title.
        is_tier = upper_number == number - 1 and sum(cell.is_own for cell in upper) > 1
        is_tier = is_tier or (upper_number == number - 1 and not upper[0].text)
        if not is_tier or not any(cell.from_left or cell.from_above for cell in (*upper, *cells)):
            return texts
        texts += [""] * (len(upper) - len(texts))
        for place, over in enumerate(upper):
            is_shared = place < len(cells) and (cells[place].from_above or cells[place].from_left)
            if not is_shared and (texts[place] or not over.from_left):
                texts[place] = stacked(self.model, over.text, texts[place])
        return texts

    @cached_property
    def _units(self) -> dict[int, str]:
        """The units, by column, if the row under the headings holds nothing else."""
        cells = [cell for _, row in self.grid.rows[self.top + 1 : self.top + 2] for cell in row]
        units = {place: cell.text.strip("()[]") for place, cell in enumerate(cells) if not is_blank(cell)}
        return units if all(map(is_unit, units.values())) else {}

    @cached_property
    def fit(self) -> int:
        """How many parameters its headings name."""
        return len({heading.keys for heading in self.headings if heading.keys})

    @cached_property
    def _count_place(self) -> int | None:
        """The column that says how many there are of each row, unless the group has such a parameter."""
        extras = ((place, each) for place, each in enumerate(self.headings) if not each.keys)
        return next((place for place, each in extras if fold(each.text).rstrip(":.?") in _COUNTS), None)

    def _member_rows(self) -> Iterator[Row]:
        rows = list(self._filled_rows())
        lines = [self._line(cells) for _, cells in rows]
        for (number, cells), line, verdict in zip(rows, lines, verdicts(lines), strict=True):
            row = f"{self._place(number)}: This row" + (f", {line.label[:40]!r}," if line.label else "")
            if verdict is Verdict.SUMMARY:
                self._warn(f"{row} is left out: it sums up other rows. If it is someone, rename or move it.")
                continue
            if verdict is Verdict.DOUBTFUL:
                self._warn(f"{row} is read as someone, but may sum up other rows. If so, call it Total.")
            if (name := self._name_in(cells)).text and name.from_above:
                self._warn(
                    f"{row} is read as one more, though a merged cell gives it the name of the row above. "
                    "If the two are one, put them in one row."
                )
            yield number, cells

    def _filled_rows(self) -> list[Row]:
        rows: list[Row] = []
        titles = [fold(each.text) for each in self.headings if each.text]
        own_titles = [fold(cell.text) for cell in self.grid.rows[self.top][1] if cell.is_own]
        for number, typed in self.grid.rows[self.top + 1 + bool(self._units) :]:
            texts, cells = [cell.text for cell in typed if cell.is_own], self._under_headings(typed)
            if not texts or list(map(fold, texts)) in (titles, own_titles):
                continue
            if len(texts) == 1 and texts[0].startswith("#"):
                continue
            used = self._used(cells)
            # A caption is one cell, merged from the name across other columns.
            is_caption = len(texts) == 1 and sum(cell.text == texts[0] for cell in used.values()) > 1
            is_caption = is_caption and self._name_in(cells).text == texts[0]
            if rows and self._name_in(cells).from_above and self._only_lists(cells):
                rows[-1] = (rows[-1][0], self._continued(rows[-1][1], cells))
            elif is_caption or all(map(is_blank, used.values())):
                self._warn(f"{self._place(number)}: This row, {texts[0][:40]!r}, is left out: it is no one.")
            else:
                rows.append((number, cells))
        return rows

    def _used(self, cells: list[Cell]) -> dict[int, Cell]:
        """The cells under headings that name a parameter, by column."""
        return {place: cells[place] if place < len(cells) else Cell("") for place in self._fields}

    @cached_property
    def _fields(self) -> dict[int, FieldType]:
        keys = {place: heading.keys[0] for place, heading in enumerate(self.headings) if heading.keys}
        return {place: field for place, key in keys.items() if (field := field_at(self.model, key))}

    def _name_in(self, cells: list[Cell]) -> Cell:
        used = self._used(cells).items()
        return next((cell for place, cell in used if self.headings[place].keys == ("name",)), Cell(""))

    def _under_headings(self, cells: list[Cell]) -> list[Cell]:
        """The cells under one merged heading are one value, as 20 and kg are under Load."""
        cells, first = list(cells), 0
        for place, heading in enumerate(self.grid.rows[self.top][1][: len(cells)]):
            if not heading.from_left:
                first = place
            elif first in self._fields and not cells[place].from_left:
                cells[first] = _joined(cells[first], cells[place], self._fields[first])
        return cells

    def _only_lists(self, cells: list[Cell]) -> bool:
        own = (place for place, cell in self._used(cells).items() if cell.is_own and not is_blank(cell))
        return all(self._fields[place].takes_list or self._fields[place].is_table for place in own)

    def _continued(self, above: list[Cell], cells: list[Cell]) -> list[Cell]:
        """Someone whose name is merged over several rows may have a trait or a skill in each."""
        above = above + [Cell("")] * (len(cells) - len(above))
        for place, cell in self._used(cells).items():
            if cell.is_own:
                above[place] = _joined(above[place], cell, self._fields[place])
        return above

    def _line(self, cells: list[Cell]) -> Line:
        name, used = self._name_in(cells), self._used(cells)
        first = next(cell for cell in cells if cell.text)
        label = next((cell for cell in (name, first) if cell.text and math.isnan(_number(cell))), name)
        values = [Cell("") if cell.text == label.text else cell for cell in used.values()]
        filled = [cell for cell in values if not is_blank(cell)]
        place = self._count_place
        copies = _number(cells[place]) if place is not None and place < len(cells) else math.nan
        return Line(
            label.text,
            [_number(cell) for cell in values],
            has_words=any(math.isnan(_number(cell)) for cell in filled),
            is_computed=2 * sum(cell.is_summary for cell in filled) > len(filled),
            copies=1 if math.isnan(copies) else copies,
        )

    def _place(self, number: int, heading: Header | None = None) -> str:
        return f"{self.name}, row {number}" + (f", column {heading.text!r}" if heading else "")

    def _warn(self, message: str) -> None:
        warnings.warn(message, InputWarning, stacklevel=2)


def _number(cell: Cell) -> float:
    """NaN for a cell that is no number. A unit after it is passed over."""
    with suppress(InputError):
        figure, _, unit = cell.text.rpartition(" ")
        number = plain_number(figure if is_unit(unit) else cell.text)
        return math.nan if number is None else number
    return math.nan


def _joined(first: Cell, second: Cell, field: FieldType) -> Cell:
    if is_blank(first) or is_blank(second):
        return first if is_blank(second) else second
    # "Hiking" beside 12 is one entry.
    is_item = (field.takes_list or field.is_table) and math.isnan(_number(second))
    return first._replace(text=first.text + ("; " if is_item else " ") + second.text, shown=None)

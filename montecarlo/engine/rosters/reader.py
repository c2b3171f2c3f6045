"""Reads a roster into a table of overrides for each row. Every fault names its file, row and column."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError

from montecarlo.engine.complaints import faults_of, listed
from montecarlo.engine.fields import FieldType, field_at
from montecarlo.engine.leftovers import RosterRow
from montecarlo.engine.names import fold
from montecarlo.engine.overrides import MOST_ITEMS
from montecarlo.engine.rosters.cells import cell_value, is_blank
from montecarlo.engine.rosters.headings import Heading, column_keys, read_headings, stacked
from montecarlo.engine.rosters.summaries import Line, Verdict, verdicts
from montecarlo.engine.units import is_unit, plain_number
from montecarlo.errors import InputError, InputWarning, suggest
from montecarlo.reading.tables import MOST_ROWS, TOO_LONG, Cell, Grid, Row, read_grids

MOST_TITLE_ROWS = 30
_TOO_MANY_TITLES = f"The headings may have at most {MOST_TITLE_ROWS} rows of titles above them."
# How far headings are sought past that limit, so that a title is not taken for them.
_ROWS_SEARCHED = 200
# "Number" and "#" are left out, since they as often just number the rows.
_COUNTS = ("count", "quantity", "qty", "how many", "number appearing", "no. appearing")


def read_roster(model: type[BaseModel], name: str) -> list[dict[str, Any]]:
    return find_roster(model, name, read_grids(name)).members()


def readings(model: type[BaseModel], name: str, grids: list[Grid]) -> Iterator["Roster"]:
    """Each grid, headed by the first of its rows that names the most parameters."""
    for grid in grids:
        rosters = [Roster(model, name, grid, top) for top in range(min(len(grid.rows), _ROWS_SEARCHED))]
        if rosters:
            best = max(rosters[: MOST_TITLE_ROWS + 1], key=_rank)
            yield best if best.fit > 1 else max(rosters, key=_rank)


def _rank(roster: "Roster") -> tuple[int, bool]:
    """Headings that are merged over two rows end in the lower one."""
    cells = zip(roster.grid.rows[roster.top][1], roster.headings, strict=False) if roster.fit else ()
    return roster.fit, any(cell.from_above and heading.keys for cell, heading in cells)


def find_roster(model: type[BaseModel], name: str, grids: list[Grid]) -> "Roster":
    best = list(readings(model, name, grids))
    found = sorted((roster for roster in best if roster.fit), key=lambda roster: -roster.fit)
    if not found:
        fault = next((grid.fault for grid in grids if grid.fault), "")
        needed = f"No row names the columns. It needs headings such as {', '.join(column_keys(model)[:6])}."
        if any(len(grid.rows) > MOST_TITLE_ROWS + 1 for grid in grids):
            needed += f" {_TOO_MANY_TITLES}"
        raise InputError(f"{name}: {fault or (needed if best else 'This is empty.')}")
    # A sheet of notes may well have one heading that matches.
    sheets = [each.grid.sheet for each in found if each.grid.sheet and each.fit >= min(2, found[0].fit)]
    if len(sheets) > 1:
        raise InputError(
            f"{name}: The sheets {', '.join(map(repr, sheets))} could each be the roster. "
            f"Name one, as in {name}#{sheets[0]}"
        )
    return found[0]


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


@dataclass(frozen=True)
class Roster:
    model: type[BaseModel]
    name: str
    grid: Grid
    # The place of the headings among the grid's rows.
    top: int

    @cached_property
    def headings(self) -> list[Heading]:
        headings = read_headings(self.model, self._heading_texts())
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

    def members(self) -> list[dict[str, Any]]:
        faults = [f"{self.name}: {self.grid.fault}"] if self.grid.fault else list(self._heading_faults())
        members: list[dict[str, Any]] = []
        columns = {heading.keys[0] for heading in self.headings if heading.keys}
        rows = [] if faults else list(self._member_rows())
        if len(rows) > MOST_ROWS:
            raise InputError(f"{self.name}: {TOO_LONG}")
        for number, cells in rows:
            member, wrong = self._member(number, cells)
            faults += wrong
            try:
                members += [
                    RosterRow(each, self.name, number, columns) for each in self._copies(member, cells)
                ]
            except InputError as error:
                faults.append(f"{self._place(number)}: {error}")
            if len(members) > MOST_ITEMS:
                raise InputError(f"{self.name}: This lists past the limit of {MOST_ITEMS:,}.")
        if faults or not members:
            raise InputError(listed(faults) or f"{self.name}: There is no one under the headings.")
        self._warn_of_extra_columns()
        return members

    @cached_property
    def _count_place(self) -> int | None:
        """The column that says how many there are of each row, unless the group has such a parameter."""
        extras = ((place, each) for place, each in enumerate(self.headings) if not each.keys)
        return next((place for place, each in extras if fold(each.text).rstrip(":.?") in _COUNTS), None)

    def _copies(self, member: dict[str, Any], cells: list[Cell]) -> list[dict[str, Any]]:
        place = self._count_place
        if place is None or place >= len(cells) or is_blank(cells[place]):
            return [member]
        text = cells[place].text
        if not (text.isdecimal() and len(text) < 10 and int(text) <= MOST_ITEMS):
            raise InputError(
                f"{text[:40]!r} will not do under {self.headings[place].text!r}: "
                f"it must be a whole number from 0 to {MOST_ITEMS:,}."
            )
        if int(text) == 1 or "name" not in member:
            return [member] * int(text)
        return [{**member, "name": f"{member['name']} {copy + 1}"} for copy in range(int(text))]

    def _heading_faults(self) -> Iterator[str]:
        if self.top > MOST_TITLE_ROWS:
            yield f"{self._place(self.grid.rows[self.top][0])}: {_TOO_MANY_TITLES} These have {self.top}."
        seen: dict[str, str] = {}
        for heading in self.headings:
            place = self._place(self.grid.rows[self.top][0], heading)
            if len(heading.keys) > 1:
                yield f"{place}: This could be {' or '.join(heading.keys)}. Head it with one of those."
            elif heading.keys and (key := fold(heading.keys[0])) in seen:
                yield f"{place}: The column {seen[key]!r} gives {heading.keys[0]} too. Keep only one."
            elif heading.keys:
                seen[key] = heading.text

    def _member_rows(self) -> Iterator[Row]:
        rows = list(self._filled_rows())
        lines = [self._line(cells) for _, cells in rows]
        for (number, cells), line, verdict in zip(rows, lines, verdicts(lines), strict=True):
            row = f"{self._place(number)}: This row" + f", {line.label[:40]!r}," * bool(line.label)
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
        return Line(
            label.text,
            [_number(cell) for cell in values],
            has_words=any(math.isnan(_number(cell)) for cell in filled),
            is_computed=2 * sum(cell.is_summary for cell in filled) > len(filled),
        )

    def _member(self, number: int, cells: list[Cell]) -> tuple[dict[str, Any], list[str]]:
        if fault := self._shape_fault(number, cells):
            return {}, [f"{self._place(number)}: {fault}"]
        member, faults = {}, []
        for heading, cell in zip(self.headings, cells, strict=False):
            if heading.keys and not is_blank(cell) and (field := field_at(self.model, heading.keys[0])):
                try:
                    member[heading.keys[0]] = cell_value(
                        cell, field, unit=heading.unit, decimal_commas=self.grid.delimiter == ";"
                    )
                except InputError as error:
                    faults.append(f"{self._place(number, heading)}: {error}")
        return member, faults + list(self._value_faults(number, member))

    def _shape_fault(self, number: int, cells: list[Cell]) -> str:
        texts, width = [cell.text for cell in cells if cell.text], len(self.headings)
        if len(texts) == 1 and self.fit > 2:
            return (
                f"This row has only {texts[0][:60]!r}. If that is someone, fill in another cell. "
                "If it is a note, take it out or begin it with #."
            )
        if self.grid.delimiter and any(cell.text for cell in cells[width:]):
            return (
                f"This row has {len(cells)} cells under {width} headings. "
                f"Put quotes round any cell that has {self.grid.delimiter!r} in it."
            )
        if self.grid.delimiter and any(heading.keys for heading in self.headings[len(cells) :]):
            self._warn(
                f"{self._place(number)}: This row is short of cells. Its last ones are taken as blank."
            )
        return ""

    def _value_faults(self, number: int, member: dict[str, Any]) -> Iterator[str]:
        try:
            self.model.model_validate(member)
        except ValidationError as error:
            # A fault in no one column may be mended by the defaults that the row is laid over.
            for key, cause in faults_of(error):
                for heading in self.headings:
                    if (
                        heading.keys
                        and heading.keys[0] in member
                        and f"{key}.".startswith(f"{heading.keys[0]}.")
                    ):
                        yield f"{self._place(number, heading)}: {cause}"

    def _warn_of_extra_columns(self) -> None:
        rows, keys = self.grid.rows[self.top + 1 :], column_keys(self.model)
        filled = {place for _, cells in rows for place, cell in enumerate(cells) if cell.is_own}
        named = dict(enumerate(self.headings))
        merged = {place for place, cell in enumerate(self.grid.rows[self.top][1]) if cell.from_left}
        extras = []
        for place in sorted(filled | {place for place, heading in named.items() if heading.text}):
            heading = named.get(place, Heading(""))
            if place in merged:
                continue
            if not heading.text:
                extras.append(f"column {place + 1}, which has no heading")
            elif not heading.keys and place != self._count_place:
                near = [
                    key
                    for key in keys
                    if fold(key)[:3] in fold(heading.text) or fold(heading.text) in fold(key)
                ]
                hint = suggest(heading.text, near)
                extras.append(f"{heading.text!r} ({hint})" if hint.startswith("Did") else repr(heading.text))
        if extras:
            self._warn(f"{self.name}: These columns name no parameter, and are ignored: {', '.join(extras)}.")

    def _place(self, number: int, heading: Heading | None = None) -> str:
        return f"{self.name}, row {number}" + (f", column {heading.text!r}" if heading else "")

    def _warn(self, message: str) -> None:
        warnings.warn(message, InputWarning, stacklevel=2)

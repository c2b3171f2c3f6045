"""Reads a roster into a table of overrides for each row. Every fault names its file, row and column."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError

from montecarlo.engine.complaints import faults_of, listed
from montecarlo.engine.fields import field_at
from montecarlo.engine.leftovers import RosterRow
from montecarlo.engine.names import fold
from montecarlo.engine.overrides import MOST_ITEMS
from montecarlo.engine.rosters.cells import cell_value, is_blank
from montecarlo.engine.rosters.headings import Heading, column_keys, read_headings
from montecarlo.engine.units import is_unit
from montecarlo.errors import InputError, InputWarning, suggest
from montecarlo.reading.tables import Cell, Grid, Row, read_grids

MOST_TITLE_ROWS = 30
_SUMS = ("total", "totals", "grand total", "subtotal", "sum", "average", "mean")
# "Number" and "#" are left out, since they as often just number the rows.
_COUNTS = ("count", "quantity", "qty", "how many", "number appearing", "no. appearing")


def read_roster(model: type[BaseModel], name: str) -> list[dict[str, Any]]:
    return find_roster(model, name, read_grids(name)).members()


def readings(model: type[BaseModel], name: str, grids: list[Grid]) -> Iterator["Roster"]:
    """Each grid, headed by the first of its rows that names the most parameters."""
    for grid in grids:
        if tops := range(min(len(grid.rows), MOST_TITLE_ROWS + 1)):
            yield max((Roster(model, name, grid, top) for top in tops), key=lambda roster: roster.fit)


def find_roster(model: type[BaseModel], name: str, grids: list[Grid]) -> "Roster":
    best = list(readings(model, name, grids))
    found = sorted((roster for roster in best if roster.fit), key=lambda roster: -roster.fit)
    if not found:
        fault = next((grid.fault for grid in grids if grid.fault), "")
        needed = f"No row names the columns. It needs headings such as {', '.join(column_keys(model)[:6])}."
        raise InputError(f"{name}: {fault or (needed if best else 'This is empty.')}")
    # A sheet of notes may well have one heading that matches.
    sheets = [each.grid.sheet for each in found if each.grid.sheet and each.fit >= min(2, found[0].fit)]
    if len(sheets) > 1:
        raise InputError(
            f"{name}: The sheets {', '.join(map(repr, sheets))} could each be the roster. "
            f"Name one, as in {name}#{sheets[0]}"
        )
    return found[0]


@dataclass(frozen=True)
class Roster:
    model: type[BaseModel]
    name: str
    grid: Grid
    # The place of the headings among the grid's rows.
    top: int

    @cached_property
    def headings(self) -> list[Heading]:
        headings = read_headings(self.model, [cell.text for cell in self.grid.rows[self.top][1]])
        return [
            replace(heading, unit=heading.unit or self._units.get(place, ""))
            for place, heading in enumerate(headings)
        ]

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
        for number, cells in [] if faults else self._member_rows():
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
        for number, cells in self.grid.rows[self.top + 1 + bool(self._units) :]:
            texts = [cell.text for cell in cells if cell.text]
            used = [cell for cell, heading in zip(cells, self.headings, strict=False) if heading.keys]
            repeats = list(map(fold, texts)) == [fold(each.text) for each in self.headings if each.text]
            if repeats or (len(texts) == 1 and texts[0].startswith("#")):
                continue
            if fold(texts[0]).rstrip(":") in _SUMS or all(map(is_blank, used)):
                self._warn(f"{self._place(number)}: This row, {texts[0][:40]!r}, is left out: it is no one.")
            else:
                yield number, cells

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
        filled = {place for _, cells in rows for place, cell in enumerate(cells) if cell.text}
        named = dict(enumerate(self.headings))
        extras = []
        for place in sorted(filled | {place for place, heading in named.items() if heading.text}):
            heading = named.get(place, Heading(""))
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

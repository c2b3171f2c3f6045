"""Reads a roster into a table of overrides for each row. Every fault names its file, row and column."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from montecarlo.disk.grid import MAX_ROWS, TOO_LONG, Cell, Grid
from montecarlo.disk.spreadsheets import read_grids
from montecarlo.errors import InputError, nearest, suggest
from montecarlo.params.fields import field_at
from montecarlo.params.leftovers import RosterRow
from montecarlo.params.messages import faults_of, listed
from montecarlo.params.names import fold
from montecarlo.params.overrides import MAX_ITEMS
from montecarlo.params.roster.cells import cell_value, is_blank
from montecarlo.params.roster.headers import Header, column_keys
from montecarlo.params.roster.layout import Layout

MAX_TITLE_ROWS = 30
_TOO_MANY_TITLES = f"The headings may have at most {MAX_TITLE_ROWS} rows of titles above them."
# How far headings are sought past that limit, so that a title is not taken for them.
_ROWS_SEARCHED = 200


def read_roster(model: type[BaseModel], name: str) -> list[dict[str, Any]]:
    return find_roster(model, name, read_grids(name)).members()


def readings(model: type[BaseModel], name: str, grids: list[Grid]) -> Iterator["Roster"]:
    """Each grid, headed by the first of its rows that names the most parameters."""
    for grid in grids:
        rosters = [Roster(model, name, grid, top) for top in range(min(len(grid.rows), _ROWS_SEARCHED))]
        if rosters:
            best = max(rosters[: MAX_TITLE_ROWS + 1], key=_rank)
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
        if any(len(grid.rows) > MAX_TITLE_ROWS + 1 for grid in grids):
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


class Roster(Layout):
    """The values in a layout's rows."""

    def members(self) -> list[dict[str, Any]]:
        faults = [f"{self.name}: {self.grid.fault}"] if self.grid.fault else list(self._heading_faults())
        members: list[dict[str, Any]] = []
        columns = {heading.keys[0] for heading in self.headings if heading.keys}
        rows = [] if faults else list(self._member_rows())
        if len(rows) > MAX_ROWS:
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
            if len(members) > MAX_ITEMS:
                raise InputError(f"{self.name}: This lists past the limit of {MAX_ITEMS:,}.")
        if faults or not members:
            raise InputError(listed(faults) or f"{self.name}: There is no one under the headings.")
        self._warn_of_extra_columns()
        return members

    def _copies(self, member: dict[str, Any], cells: list[Cell]) -> list[dict[str, Any]]:
        place = self._count_place
        if place is None or place >= len(cells) or is_blank(cells[place]):
            return [member]
        text = cells[place].text
        if not (text.isdecimal() and len(text) < 10 and int(text) <= MAX_ITEMS):
            raise InputError(
                f"{text[:40]!r} will not do under {self.headings[place].text!r}: "
                f"it must be a whole number from 0 to {MAX_ITEMS:,}."
            )
        if int(text) == 1 or "name" not in member:
            return [member] * int(text)
        return [{**member, "name": f"{member['name']} {copy + 1}"} for copy in range(int(text))]

    def _heading_faults(self) -> Iterator[str]:
        if self.top > MAX_TITLE_ROWS:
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
            heading = named.get(place, Header(""))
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
                extras.append(
                    f"{heading.text!r} ({hint})" if nearest(heading.text, near) else repr(heading.text)
                )
        if extras:
            self._warn(f"{self.name}: These columns name no parameter, and are ignored: {', '.join(extras)}.")

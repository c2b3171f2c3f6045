"""Merges overrides into parameters, in the same way for Python, a file and the command line.

Nothing here raises: a fault is left in the draft as a Problem, so that all are reported together.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from montecarlo.errors import InputError, InputWarning, UnknownKeyError
from montecarlo.params.fields import FieldType, field_at, fields_of
from montecarlo.params.leftovers import RosterRow, warn_of_filled_blanks, warn_of_fixed_dice
from montecarlo.params.messages import MARK, Problem, as_input_error, no_such_parameter, shown
from montecarlo.params.names import NameTable, fold
from montecarlo.params.tactic import as_tactic
from montecarlo.params.values import as_list, is_left_out, tidied

MAX_ITEMS = 10_000


class _Draft(dict[str, Any]):
    """A group's values on their way to validation, already merged with its defaults."""

    def __init__(self, model: type[BaseModel], origin: BaseModel | None = None) -> None:
        super().__init__({} if origin is None else _values(origin))
        self.model, self.origin = model, origin
        self.given: set[str] = set()
        self.row: RosterRow | None = None

    def lay(self, changes: Mapping[Any, Any]) -> "_Draft":
        seen: dict[str, str] = {}
        self.row = changes if isinstance(changes, RosterRow) else self.row
        # Whole values go first, so that "character" and "character.ht" work in either order.
        for key, value in sorted(((str(key), value) for key, value in changes.items()), key=_depth):
            head, _, rest = key.partition(".")
            try:
                if seen.setdefault(fold(key), key) != key:
                    raise InputError(f"This is given twice, as {seen[fold(key)]!r} and as {key!r}.")
                field = self._field(head)
                old = self.get(field.name, field.default)
                self[field.name] = _merged(field, old, {rest: value} if rest else value)
                self.given.add(field.name)
            except InputError as error:
                self[f"{head}{MARK}{len(self)}"] = Problem(error)
        return self

    def _field(self, typed: str) -> FieldType:
        if (field := fields_of(self.model).get(fold(typed))) is None:
            raise UnknownKeyError(no_such_parameter(self.model, typed))
        return field

    def given_keys(self) -> Iterator[str]:
        for name in self.given:
            value = self[name]
            yield from (
                (f"{name}.{key}" for key in value.given_keys()) if isinstance(value, _Draft) else [name]
            )

    def warn_of_leftovers(self) -> None:
        if self.origin is not None:
            warn_of_fixed_dice(self.origin, self, self.given)
        for name in sorted(self.given):
            field, value = fields_of(self.model)[fold(name)], self[name]
            drafts = [
                each for each in (value if type(value) is list else [value]) if isinstance(each, _Draft)
            ]
            if rows := [(each.row, list(each.given_keys())) for each in drafts if each.row is not None]:
                warn_of_filled_blanks(field.group, field.default, rows)


def _depth(change: tuple[str, Any]) -> tuple[int, bool]:
    return change[0].count("."), any(part.isdecimal() for part in change[0].split("."))


def _values(group: BaseModel) -> dict[str, Any]:
    return {name: getattr(group, name) for name in type(group).model_fields}


def layered(base: BaseModel | type[BaseModel], layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Each set of overrides laid over the last, so that only their sum has to be valid."""
    draft = _Draft(base) if isinstance(base, type) else _Draft(type(base), base)
    for changes in layers:
        draft.lay(changes)
    return draft


def dotted(table: Mapping[str, Any], opens: Callable[[str], Any] = bool, prefix: str = "") -> dict[str, Any]:
    """With a dotted key for each value, in place of the tables within it whose keys it `opens`."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        key = f"{prefix}{name}"
        flat |= (
            dotted(value, opens, f"{key}.")
            if isinstance(value, Mapping) and value and opens(key)
            else {key: value}
        )
    return flat


def flattened(model: type[BaseModel], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The same overrides, dotted as far as the model has groups and tables."""
    return dotted(changes, lambda key: (field := field_at(model, key)) and (field.group or field.is_table))


def prepared(model: Any, given: Any) -> Any:
    """What pydantic should validate, for a group given as a table or by a name."""
    if isinstance(given, str | PathLike):
        given = _only_one(given, model.from_text(fspath(given)))
    if isinstance(given, BaseModel) and issubclass(model, type(given)):
        given = _values(given)
    if not isinstance(given, Mapping):
        return given
    draft = given if isinstance(given, _Draft) else _Draft(model).lay(given)
    draft.warn_of_leftovers()
    groups = {field.name: field.group for field in fields_of(model).values()}
    return {key: _as_begun(groups[key], value) if groups.get(key) else value for key, value in draft.items()}


def _as_begun(declared: type[BaseModel], value: Any) -> Any:
    """Builds a group that was begun from a subclass, which pydantic would take for the declared class."""
    if isinstance(value, _Draft) and value.model is not declared:
        try:
            return value.model.model_validate(value)
        except ValidationError as error:
            return Problem(as_input_error(error))
    if type(value) is dict:
        return {name: _as_begun(declared, entry) for name, entry in value.items()}
    return [_as_begun(declared, item) for item in value] if type(value) is list else value


def _merged(field: FieldType, old: Any, new: Any) -> Any:
    if isinstance(field.default, NameTable) or isinstance(old, NameTable):
        return _merged_table(field, old, new)
    if is_left_out(field, new):
        return None
    if field.is_tactic and isinstance(new, list | tuple | Mapping):
        return as_tactic(new, lambda use: None if is_left_out(field, use) else tidied(field, use))
    new = as_list(field, new)
    if _names_a_group(field, new):
        old, new = field.default, _from_text(field, new)
    if isinstance(new, list | tuple | range | np.ndarray) and field.takes_list:
        return _fresh_list(field, new)
    if isinstance(new, Mapping):
        if (
            field.takes_list
            and isinstance(old, BaseModel | _Draft)
            and any(str(key)[:1].isdecimal() for key in new)
        ):
            old = [old]
        if isinstance(old, list | tuple):
            return _merged_list(field, old, new)
        if field.group and not field.is_table:
            return _merged_group(field.group, old, new)
        if not field.is_table and Any not in field.leaves:
            raise UnknownKeyError(f"This is a single value, so it has no {shown.repr(next(iter(new), ''))}.")
        return {**old, **new} if isinstance(old, Mapping) else new
    value = tidied(field, new)
    return [value] if isinstance(new, str) and not field.takes_one else value


def _names_a_group(field: FieldType, value: Any) -> bool:
    return bool(field.group) and isinstance(value, str | PathLike) and str not in field.leaves


def _from_text(field: FieldType, name: Any) -> Any:
    found = field.group.from_text(fspath(name))
    return found if field.takes_list else _only_one(name, found)


def _only_one(name: Any, found: Any) -> Any:
    if isinstance(found, list) and len(found) != 1:
        raise InputError(f"{name} lists {len(found):,}, and this takes only one. Sweep over it to try each.")
    return found[0] if isinstance(found, list) else found


def _fresh_list(field: FieldType, items: Any) -> list[Any]:
    if len(items[: MAX_ITEMS + 1]) > MAX_ITEMS:
        raise InputError(f"This list is past the limit of {MAX_ITEMS:,} items.")
    members = []
    for item in items:
        found = _or_problem(field, _from_text, field, item) if _names_a_group(field, item) else item
        # A roster within a list stands for all its rows.
        rows = found if found is not item and isinstance(found, list) else [found]
        members += [_or_problem(field, _fresh_member, field, row) for row in rows]
        if len(members) > MAX_ITEMS:
            raise InputError(f"This list is past the limit of {MAX_ITEMS:,} items.")
    return members


def _or_problem(field: FieldType, make: Callable[..., Any], *arguments: Any) -> Any:
    """The value, or in its place a Problem, which validation reports under the item's own key."""
    try:
        return make(*arguments)
    except InputError as error:
        if Any in field.leaves:
            raise
        return Problem(error)


def _fresh_member(field: FieldType, item: Any) -> Any:
    if _names_a_group(field, item):
        item = _only_one(item, field.group.from_text(fspath(item)))
    if field.group and isinstance(item, Mapping):
        return _merged_group(field.group, field.default, item)
    return tidied(field, item)


def _merged_group(model: type[BaseModel], old: Any, new: Mapping[Any, Any]) -> Any:
    if isinstance(old, Problem):
        return old
    if isinstance(old, _Draft):
        return old.lay(new)
    if isinstance(old, BaseModel):
        return _Draft(type(old) if isinstance(old, model) else model, old).lay(new)
    return _Draft(model).lay(old if isinstance(old, Mapping) else {}).lay(new)


def _merged_list(field: FieldType, old: Any, new: Mapping[Any, Any]) -> list[Any]:
    items = list(old)
    # What is said of all goes first, so that what is said of one wins.
    for key, value in sorted(new.items(), key=lambda change: str(change[0])[:1].isdecimal()):
        head, _, rest = str(key).partition(".")
        if head.isdecimal() and len(head) < 10 and 1 <= int(head) <= len(items):
            change = {rest: value} if rest else value
            if isinstance(change, Mapping) and field.group:
                items[int(head) - 1] = _merged_group(field.group, items[int(head) - 1], change)
            else:
                items[int(head) - 1] = _or_problem(field, _fresh_member, field, change)
        elif head.isdecimal():
            raise UnknownKeyError(f"There is no number {head[:20]}: the list runs from 1 to {len(items)}.")
        elif field.takes_one and field.group:
            items = [_merged_group(field.group, item, {key: value}) for item in items]
        else:
            raise UnknownKeyError(
                f"This is a list. Give all of it (in a file, under [[{field.name}]] with double brackets), "
                f"or number the one to change, as in {field.name}.1.{key}."
            )
    return items


def _merged_table(field: FieldType, old: Any, new: Any) -> Any:
    if isinstance(new, NameTable) or not isinstance(new, Mapping):
        return new
    if len(new) > MAX_ITEMS:
        raise InputError(f"This table is past the limit of {MAX_ITEMS:,} items.")
    entries = dict(old) if isinstance(old, Mapping) else {}
    spellings = {fold(name): name for name in entries}
    seen: dict[str, str] = {}
    for key, value in new.items():
        if seen.setdefault(fold(str(key)), key) != key:
            raise InputError(f"This has one name twice, as {seen[fold(str(key))]!r} and as {key!r}.")
        typed, rest = _entry_and_rest(field, str(key), value)
        if fold(typed) not in spellings:
            _warn_if_misspelt(field, typed)
        name = spellings.setdefault(fold(typed), typed.strip())
        change = {rest: value} if rest else value
        if field.group and isinstance(change, Mapping):
            entries[name] = _merged_group(field.group, entries.get(name), change)
        else:
            entries[name] = _or_problem(field, tidied, field, change)
    return entries


def _entry_and_rest(field: FieldType, key: str, value: Any) -> tuple[str, str]:
    """Parts "1.5 in ice.slip" at the dot that comes before a parameter's name."""
    if field.group:
        for dot in re.finditer(r"\.", key[:200]):
            if field_at(field.group, key[dot.end() :]):
                return key[: dot.start()], key[dot.end() :]
        if "." in key and not isinstance(value, Mapping | BaseModel):
            return key.partition(".")[0], key.partition(".")[2]
    return key, ""


def _warn_if_misspelt(field: FieldType, typed: str) -> None:
    """A new name is added to a table, so a slip of one letter would otherwise change nothing, unseen."""
    alike = {fold(name): name for name in field.default or () if abs(len(name) - len(typed)) <= 1}
    close = get_close_matches(fold(typed), alike, n=1, cutoff=0.88)
    if close and not any(map(str.isdigit, typed)):
        message = f"{typed!r} is added to {field.name} as a new name. Did you mean {alike[close[0]]!r}?"
        warnings.warn(message, InputWarning, stacklevel=2)

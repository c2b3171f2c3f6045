"""Lays overrides over parameters, the same way for Python, a file and the command line.

Nothing here raises: a fault is left in the draft as a Problem, so that all are reported together.
"""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any

import numpy as np
from pydantic import BaseModel

from montecarlo.engine.complaints import MARK, Problem, shown
from montecarlo.engine.fields import FieldType, field_at, fields_of
from montecarlo.engine.names import Table, fold
from montecarlo.errors import InputError, UnknownKeyError, suggest


class _Draft(dict[str, Any]):
    """A group's values on their way to validation, already merged with its defaults."""

    def __init__(self, model: type[BaseModel], values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.model = model

    def lay(self, changes: Mapping[Any, Any]) -> "_Draft":
        seen: dict[str, str] = {}
        # Whole values go first, so that "character" and "character.ht" work in either order.
        for key, value in sorted(((str(key), value) for key, value in changes.items()), key=_depth):
            head, _, rest = key.partition(".")
            try:
                if seen.setdefault(fold(key), key) != key:
                    raise InputError(f"This is given twice, as {seen[fold(key)]!r} and as {key!r}.")
                field = self._field(head)
                old = self.get(field.name, field.default)
                self[field.name] = _merged(field, old, {rest: value} if rest else value)
            except InputError as error:
                self[f"{head}{MARK}{len(self)}"] = Problem(str(error), isinstance(error, UnknownKeyError))
        return self

    def _field(self, typed: str) -> FieldType:
        fields = fields_of(self.model)
        if fold(typed) in fields:
            return fields[fold(typed)]
        deeper = [
            f"{field.name}.{fields_of(field.group)[fold(typed)].name}"
            for field in fields.values()
            if field.group and field.takes_one and fold(typed) in fields_of(field.group)
        ]
        hint = f"Did you mean {' or '.join(map(repr, deeper))}?" if deeper else None
        raise UnknownKeyError(
            f"There is no such parameter. {hint or suggest(typed, self.model.model_fields)}"
        )


def _depth(change: tuple[str, Any]) -> int:
    return change[0].count(".")


def _values(group: BaseModel) -> dict[str, Any]:
    return {name: getattr(group, name) for name in type(group).model_fields}


def overlaid(group: BaseModel, changes: Mapping[str, Any]) -> dict[str, Any]:
    return _Draft(type(group), _values(group)).lay(changes)


def layered(base: BaseModel | type[BaseModel], layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Each set of overrides laid over the last, so that only their sum has to be valid."""
    draft = _Draft(base, {}) if isinstance(base, type) else _Draft(type(base), _values(base))
    for changes in layers:
        draft.lay(changes)
    return draft


def flattened(model: type[BaseModel], changes: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The same overrides, with a dotted key for each value in place of tables within tables."""
    flat = {}
    for name, value in changes.items():
        field = field_at(model, key := f"{prefix}{name}")
        if isinstance(value, Mapping) and value and field and (field.group or field.is_table):
            flat |= flattened(model, value, f"{key}.")
        else:
            flat[key] = value
    return flat


def prepared(model: Any, given: Any) -> Any:
    """What pydantic should validate, for a group given as a table or by a name."""
    if isinstance(given, str | PathLike):
        given = model.from_text(fspath(given))
    if isinstance(given, BaseModel) and issubclass(model, type(given)):
        given = _values(given)
    if isinstance(given, Mapping) and not isinstance(given, _Draft):
        return _Draft(model, {}).lay(given)
    return given


def _merged(field: FieldType, old: Any, new: Any) -> Any:
    if isinstance(field.default, Table):
        return _merged_table(field, old, new)
    if field.group and isinstance(new, str | PathLike) and str not in field.leaves:
        new = field.group.from_text(fspath(new))
        old = field.default
    if isinstance(new, list | tuple | range | np.ndarray) and field.takes_list:
        return [_fresh_member(field, item) for item in new]
    if isinstance(new, Mapping):
        if isinstance(old, list | tuple):
            return _merged_list(field, old, new)
        if field.group:
            return _merged_group(field.group, old, new)
        if not any(leaf in (Any, dict) for leaf in field.leaves) and not isinstance(old, Mapping):
            raise UnknownKeyError(f"This is a single value, so it has no {shown.repr(next(iter(new), ''))}.")
        return {**old, **new} if isinstance(old, Mapping) else new
    tidied = _tidied(field, new)
    return tidied if field.takes_one or not isinstance(tidied, str) else [tidied]


def _fresh_member(field: FieldType, item: Any) -> Any:
    if field.group and isinstance(item, str | PathLike) and str not in field.leaves:
        item = field.group.from_text(fspath(item))
    if field.group and isinstance(item, Mapping):
        return _merged_group(field.group, field.default, item)
    return _tidied(field, item)


def _merged_group(model: type[BaseModel], old: Any, new: Mapping[Any, Any]) -> _Draft:
    if isinstance(old, _Draft):
        return old.lay(new)
    if isinstance(old, BaseModel):
        return _Draft(model, _values(old)).lay(new)
    return _Draft(model, {}).lay(new)


def _merged_list(field: FieldType, old: Any, new: Mapping[Any, Any]) -> list[Any]:
    items = list(old)
    for key, value in new.items():
        head, _, rest = str(key).partition(".")
        if head.isdecimal() and 1 <= int(head) <= len(items):
            change = {rest: value} if rest else value
            if isinstance(change, Mapping) and field.group:
                items[int(head) - 1] = _merged_group(field.group, items[int(head) - 1], change)
            else:
                items[int(head) - 1] = _fresh_member(field, change)
        elif head.isdecimal():
            raise UnknownKeyError(f"There is no number {head}: the list runs from 1 to {len(items)}.")
        elif field.takes_one and field.group:
            items = [_merged_group(field.group, item, {key: value}) for item in items]
        else:
            raise UnknownKeyError(
                f"This is a list. Give all of it (in a file, under [[{field.name}]] with double brackets), "
                f"or number the one to change, as in {field.name}.1.{key}."
            )
    return items


def _merged_table(field: FieldType, old: Any, new: Any) -> Any:
    if isinstance(new, Table) or not isinstance(new, Mapping):
        return new
    entries = dict(old)
    for key, value in new.items():
        typed, _, rest = str(key).partition(".") if field.group else (str(key), "", "")
        name = Table(entries).name_of(typed) or typed.strip()
        change = {rest: value} if rest else value
        if field.group and isinstance(change, Mapping):
            entries[name] = _merged_group(field.group, entries.get(name), change)
        else:
            entries[name] = _tidied(field, change)
    return entries


def _tidied(field: FieldType, value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool) and not {bool, Any} & set(field.leaves) and not _has_choice(field, value):
        wanted = " or ".join(map(repr, field.choices)) or ("text" if str in field.leaves else "a number")
        raise InputError(f"{str(value).lower()} will not do: it must be {wanted}.")
    if isinstance(value, str) and field.choices:
        for choice in field.choices:
            if fold(str(choice)) == fold(value):
                return choice
        if not field.leaves:
            raise InputError(
                f"{shown.repr(value)} is not a choice. {suggest(value, map(str, field.choices))}"
            )
    return value


def _has_choice(field: FieldType, value: bool) -> bool:
    return any(choice is value for choice in field.choices)

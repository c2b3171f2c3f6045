"""Warns of default values that survive an override, where the user probably meant to replace them."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from montecarlo.dice import Dice
from montecarlo.errors import InputWarning, some_of
from montecarlo.params.fields import fields_of

_MAX_NAMED = 3


class RosterRow(dict[str, Any]):
    """One member's overrides, by dotted key, and where they were read."""

    def __init__(self, values: Mapping[str, Any], file: str, number: int, columns: Collection[str]) -> None:
        super().__init__(values)
        self.file, self.number, self.columns = file, number, columns


def warn_of_filled_blanks(
    model: type[BaseModel], default: Any, members: Sequence[tuple[RosterRow, Collection[str]]]
) -> None:
    """Each member is a row, and the keys that it and any later overrides gave."""
    default = default if isinstance(default, BaseModel) else None
    for file in dict.fromkeys(row.file for row, _ in members):
        own = [(row, given) for row, given in members if row.file == file]
        filled: dict[str, list[str]] = defaultdict(list)
        for key, value in _telling_defaults(model, default, own[0][0].columns, ""):
            lacking = [row for row, given in own if not _is_given(key, given)]
            if lacking:
                filled[_named(lacking) if len(lacking) < len(own) else ""].append(f"{key} = {value}")
        if filled:
            parts = [", ".join(filled[who]) + (who and f" for {who}") for who in sorted(filled)]
            message = f"{file}: What it leaves out is taken from the scenario's default: {'; '.join(parts)}."
            warnings.warn(f"{message} To choose these, add a column or fill the cell.", InputWarning, 2)


def _telling_defaults(
    model: type[BaseModel], default: BaseModel | None, columns: Collection[str], prefix: str
) -> Iterator[tuple[str, Any]]:
    """What the scenario chose, what no rule text gives, and what stands in for a blank cell."""
    for field in fields_of(model).values():
        key, value = prefix + field.name, getattr(default, field.name, field.default)
        is_assumed = not prefix and field.kind == "assumed"
        if isinstance(value, BaseModel):
            yield from _telling_defaults(type(value), value, columns, f"{key}.")
        elif isinstance(value, Mapping):
            yield from ((f"{key}.{name}", getattr(part, "written", part)) for name, part in value.items())
        elif value and (value != field.default or is_assumed or key in columns):
            is_list = isinstance(value, tuple)
            yield key, " and ".join(map(str, value)) if is_list else getattr(value, "written", value)


def _is_given(key: str, given: Collection[str]) -> bool:
    return any(f"{key.casefold()}.".startswith(f"{each.casefold()}.") for each in given)


def _named(rows: Sequence[RosterRow]) -> str:
    return some_of(dict.fromkeys(str(row.get("name") or f"row {row.number}") for row in rows), _MAX_NAMED)


def warn_of_fixed_dice(before: BaseModel, after: Mapping[str, Any], given: Collection[str]) -> None:
    """A sheet with its own damage table gives dice outright, unseen, so they do not follow a new ST."""
    follows: Mapping[str, Sequence[str]] = getattr(before, "derived_from", {})
    for source in dict.fromkeys(name for sources in follows.values() for name in sources):
        if source not in given or after[source] == getattr(before, source):
            continue
        kept = {name: after[name] for name in follows if source in follows[name] and name not in given}
        if any(isinstance(value, Dice) for value in kept.values()):
            values = ", ".join(f"{name} = {value}" for name, value in kept.items() if value is not None)
            whose = f" of {name}" if (name := getattr(before, "name", "")) else ""
            message = f"Changing the {source}{whose} leaves these as they were given: {values}."
            warnings.warn(f'{message} Set them too, or make them "auto" to follow it.', InputWarning, 2)

"""Keys typed below a [table] heading that belong above it. TOML gives them to that table."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from montecarlo.errors import InputWarning
from montecarlo.params.fields import field_at
from montecarlo.params.names import fold

TOP = "to the top of the file, above any [table] heading"

# For each folded key of the tables further out, where it goes.
Homes = Mapping[str, str]


def homes(keys: Iterable[str], where: str = TOP) -> dict[str, str]:
    return dict.fromkeys(map(fold, keys), where)


def move_up(key: str, where: str = TOP) -> str:
    return f"{key}: This key does not belong in this table. Move it up, {where}."


def sifted(
    model: type[BaseModel],
    table: Mapping[str, Any],
    outer: Homes,
    where: str = TOP,
    prefix: str = "",
    extra: Iterable[str] = (),
) -> tuple[dict[str, Any], list[str]]:
    """The table less its misplaced keys, and a fault for each.

    `where` is the place of its own keys, which are the model's and any `extra` ones.
    """
    kept, faults = {}, []
    within = {**outer, **homes([*model.model_fields, *extra], where)}
    for key, value in table.items():
        field, place, head = field_at(model, key), prefix + key, fold(key.partition(".")[0])
        if field_at(model, head) is None and head in outer:
            faults.append(move_up(place, outer[head]))
            continue
        kept[key] = value
        if field is None or Any in field.leaves:
            continue
        if field.is_table and isinstance(value, Mapping):
            _warn_of_entries(value, field.default or (), within, place)
        if field.group is None:
            continue
        parts: Any = dict(enumerate(value, start=1)) if isinstance(value, list) else value
        is_many = isinstance(value, list) or (field.is_table and isinstance(value, Mapping))
        items = dict(parts) if is_many else {"": value}
        for name, item in items.items():
            path = f"{place}.{name}".removesuffix(".")
            if isinstance(item, Mapping):
                under = f"to just below the heading of {path}"
                items[name], found = sifted(field.group, item, within, under, f"{path}.")
                faults += found
        kept[key] = list(items.values()) if isinstance(value, list) else items if is_many else items[""]
    return kept, faults


def _warn_of_entries(entries: Iterable[str], usual: Iterable[str], outer: Homes, place: str) -> None:
    """A table of names takes any name, so there a misplaced key would change nothing, unseen."""
    # A study's labels may rename the two sides of a comparison.
    known = {*map(fold, usual), "variant"}
    for name in entries:
        if name.islower() and fold(name) in outer and fold(name) not in known:
            message = f"{name!r} is added to {place} as a new name. If you mean the setting, move it up"
            warnings.warn(f"{message}, {outer[fold(name)]}.", InputWarning, stacklevel=2)

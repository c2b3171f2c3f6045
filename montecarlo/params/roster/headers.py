"""Matches each column header of a roster to a parameter."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from pydantic import BaseModel

from montecarlo.params.fields import FieldType, field_at, fields_of
from montecarlo.params.names import fold
from montecarlo.params.units import is_unit

_DEEPEST = 3
_LONGEST_HEADING = 100
_WITH_UNIT = re.compile(r"(.+?)\s*(?:[(\[](?:in )?([^()\[\]]+)[)\]]|[\s_,](?:in )?(\S+))")
# The ways to name a parameter, the surest first.
_BY_KEY, _BY_MEANING, _BY_LAST_WORD, _OF_ABSENT_GROUP = range(4)


@dataclass(frozen=True)
class Header:
    text: str
    # The keys that it could mean: none for an extra column, and several if it is ambiguous.
    keys: tuple[str, ...] = ()
    unit: str = ""


def read_headers(model: type[BaseModel], texts: Sequence[str]) -> list[Header]:
    """What each means. One that several groups have goes to the group that other columns fill."""
    headings = [_heading(model, text) for text in texts]
    filled = {each.keys[0].rpartition(".")[0] for each in headings if len(each.keys) == 1}
    return [
        replace(each, keys=tuple(key for key in each.keys if key.rpartition(".")[0] in filled) or each.keys)
        for each in headings
    ]


def stacked(model: type[BaseModel], upper: str, lower: str) -> str:
    """The heading of a column that has two, such as Weapon over Skill, or Skills over Hiking."""
    options = (f"{upper} {lower}", f"{upper}: {lower}") if upper else ()
    return next((text.strip() for text in options if _heading(model, text).keys), lower)


def column_keys(model: type[BaseModel]) -> list[str]:
    return list(dict.fromkeys(key for _, _, key in _spellings(model, "", _BY_LAST_WORD)))


def _heading(model: type[BaseModel], text: str) -> Header:
    text = " ".join(unicodedata.normalize("NFKC", text[: 2 * _LONGEST_HEADING]).split())
    if not text or len(text) > _LONGEST_HEADING:
        return Header(text[:_LONGEST_HEADING])
    if keys := _index(model).get(_squashed(text)) or _table_entry(model, text):
        return Header(text, keys)
    if (parts := _WITH_UNIT.fullmatch(text)) and (keys := _index(model).get(_squashed(parts[1]), ())):
        unit, field = (parts[2] or parts[3]).strip(), field_at(model, keys[0])
        if field is not None and field.unit and fold(unit) == fold(field.unit):
            return Header(text, keys)
        if field is not None and field.takes_number and (is_unit(unit) or (parts[2] and is_unit(field.unit))):
            return Header(text, keys, unit)
    return Header(text)


def _table_entry(model: type[BaseModel], text: str) -> tuple[str, ...]:
    """Such as "skills.Hiking", for "Skill: Hiking" or "Skills.Hiking"."""
    if parts := re.fullmatch(r"(\w+) ?[.:] ?(.+)", text):
        fields = fields_of(model)
        field = fields.get(fold(parts[1])) or fields.get(fold(f"{parts[1]}s"))
        if field is not None and field.is_table and not field.group:
            return (f"{field.name}.{parts[2]}",)
    return ()


def _squashed(text: str) -> str:
    return re.sub(r"[\s.:*?\u200b]", "", fold(text))


@cache
def _index(model: type[BaseModel]) -> dict[str, tuple[str, ...]]:
    ranked: dict[str, dict[tuple[int, bool], list[str]]] = defaultdict(lambda: defaultdict(list))
    for rank, spelling, key in _spellings(model, "", _BY_LAST_WORD):
        ranked[_squashed(spelling)][rank, not _is_on_sheets(model, key)].append(key)
    return {spelling: tuple(dict.fromkeys(keys[min(keys)])) for spelling, keys in ranked.items()}


def _is_on_sheets(model: type[BaseModel], key: str) -> bool:
    """A bare "Parry" is the finished figure that a sheet shows, not something added to it."""
    outer, _, name = key.rpartition(".")
    field = field_at(model, outer)
    return name in getattr(field.group if field else model, "derived_from", ())


def _spellings(model: type[BaseModel], prefix: str, bare_rank: int) -> Iterator[tuple[int, str, str]]:
    for field in fields_of(model).values():
        key = prefix + field.name
        if field.name == "count" and getattr(model, "_is_countable", False):
            continue  # a roster's Count repeats its row
        if _is_one_group(field):
            if prefix.count(".") < _DEEPEST:
                rank = _OF_ABSENT_GROUP if field.default is None else bare_rank
                yield from _spellings(field.group, f"{key}.", rank)
            if "name" in fields_of(field.group):
                yield _BY_KEY, key, f"{key}.name"
            continue
        yield _BY_KEY, key, key
        if prefix:
            yield bare_rank, field.name, key
            continue
        # "Hit Points; ST if left out" lets the column be called Hit Points.
        meaning = re.split(r"[;:,.]", model.model_fields[field.name].description or "")[0]
        yield from (
            (_BY_MEANING, spelling, key) for spelling in _other_names(field.name, meaning) if spelling
        )


def _other_names(name: str, meaning: str) -> list[str]:
    plain = name.removeprefix("character_")
    return [meaning, plain, f"character {plain}", "character" if name == "name" else ""]


def _is_one_group(field: FieldType) -> bool:
    return bool(field.group) and field.takes_one and not field.is_table and str not in field.leaves

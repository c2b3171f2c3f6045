"""Normalises a single value, as a user typed it, before validation."""

import re
import unicodedata
from typing import Any

import numpy as np

from montecarlo.errors import InputError, UnknownNameError, suggest
from montecarlo.params import units
from montecarlo.params.fields import FieldType
from montecarlo.params.messages import shown
from montecarlo.params.names import fold

# A comma within brackets belongs to a name, as in "Terrain Adaptation (Ice, Snow)".
_ITEM = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^;,\n])+")
# Rule books print what a thing costs after it, as in "Very Fit [15]" and "ST 12 [20]".
_COST = re.compile(r"(?<=\S) ?[\[{] ?[-+‐-―−]?[\d½][^\[\]{}]{0,20}[\]}][*†‡]*(?:\.$)?")
# A cost ends its item, unless a level such as Per+1 follows.
_LAST_IN_ITEM = re.compile(r"(\d[*†]?\])\.? +(?!Per\b)(?=[A-Z][a-z])")
_BETWEEN_FILES = re.compile(r"(?:(?<=\.(?:gcs|csv|tsv))|(?<=\.xlsx)) *[,;] *", re.IGNORECASE)


def without_cost(text: str) -> str:
    """
    >>> without_cost("Very Fit [15]."), without_cost("Hiking [4]-12"), without_cost("12 [20]")
    ('Very Fit', 'Hiking-12', '12')
    """
    return _COST.sub("", " ".join(text.split()))


def items_of(text: str) -> list[str]:
    """The items of a list that was typed as one piece of text: "Fit, Combat Reflexes", or "none"."""
    text = _LAST_IN_ITEM.sub(r"\1;", text)
    items = [" ".join(item.split()) for item in _ITEM.findall(text)]
    return [] if text.strip().casefold() == "none" else [item for item in items if item]


def as_list(field: FieldType, value: Any) -> Any:
    """Text that lists several names or files, where a list is wanted, as that list."""
    if not isinstance(value, str) or not field.takes_list:
        return value
    if field.group and len(files := _BETWEEN_FILES.split(value)) > 1:
        return [file for file in files if file]
    is_of_names = not field.group and not field.takes_one and set(field.leaves) <= {str}
    return items_of(value) if is_of_names else value


def is_left_out(field: FieldType, value: Any) -> bool:
    """TOML has no None, so "auto" leaves a value to follow others, and "none" takes a group away."""
    words = ("auto", "none") if field.group else ("auto",)
    return field.takes_none and isinstance(value, str) and fold(value) in words and not _choices(field, value)


def tidied(field: FieldType, value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        if {bool, Any} & set(field.leaves) or any(choice is value for choice in field.choices):
            return value
        wanted = " or ".join(map(repr, field.choices)) or ("text" if str in field.leaves else "a number")
        raise InputError(f"{str(value).lower()} will not do: it must be {wanted}.")
    if isinstance(value, int) and field.leaves == (str,) and not field.choices:
        return str(value)
    if not isinstance(value, str):
        return value
    if matching := _choices(field, value):
        return matching[0]
    if field.choices and not field.leaves:
        raise UnknownNameError(
            f"{shown.repr(value)} is not a choice. {suggest(value, map(str, field.choices))}"
        )
    return _number(field, value) if field.takes_number else unicodedata.normalize("NFC", value)


def _choices(field: FieldType, text: str) -> list[Any]:
    return [choice for choice in field.choices if fold(str(choice)) == fold(text)]


def _number(field: FieldType, text: str) -> Any:
    """Text that is neither a number nor an amount is left to the parameter's own validator."""
    text = without_cost(text) if _COST.search(text) else text
    bare = text.strip()
    if field.unit and bare.casefold().endswith(field.unit.casefold()):
        bare = bare[: -len(field.unit)]
    amount = units.plain_number(bare)
    if amount is None and not field.reads_text and units.is_unit(field.unit) and units.has_unit(text):
        amount = units.measure(text, field.unit)
    # Such a validator may give a unit, or a bare number, a meaning of its own.
    if amount is None or (field.reads_text and "," not in text):
        return text
    if not amount.is_integer() and float not in field.leaves:
        whole = f"a whole number of {field.unit}, and is {amount:g}" if field.unit else "a whole number"
        raise InputError(f"{shown.repr(text)} will not do: it must be {whole}.")
    return int(amount) if amount.is_integer() else amount

"""Turns validation errors into plain messages with hints, and reports them all at once."""

import re
import reprlib
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from montecarlo.errors import InputError, kind_of, suggest
from montecarlo.params.fields import fields_of
from montecarlo.params.names import fold

ONE, MANY = "<one>", "<many>"
# Appended to a key so that pydantic refuses it, and so reports its Problem beside the other errors.
MARK = "\0"
_MAX_LISTED = 30
# How pydantic names one type of a union, in the place of an error.
_BRANCH = re.compile(r"constrained-\w+|[a-z-]+\[.*\]")

_WANTED = {
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "string_type": "text, in quotes",
    "tuple_type": "a list, in square brackets",
    "list_type": "a list, in square brackets",
    "dict_type": "a table of names and values",
    "model_type": "a table of names and values",
    "greater_than_equal": "at least {ge:,}",
    "greater_than": "more than {gt:,}",
    "less_than_equal": "at most {le:,}",
    "less_than": "less than {lt:,}",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of at most {max_length:,}",
    "literal_error": "{expected}",
}

shown = reprlib.Repr()
shown.maxstring = shown.maxother = 80
HOUSE_RULES = (
    'House-rule files are laid on as a scenario is loaded: mc.load(scenario, {"house_rules": "my.toml"}), '
    "or --set house_rules=my.toml. To see what they change: "
    'mc.compare(scenario, mc.load_house_rules("my.toml")).'
)
_HOUSE_RULES_TOO_DEEP = "house_rules belongs to the whole scenario. In a file, put it above any [table]."
_A_FILE = (
    "A sheet or a roster is given as the whole value, and any change to it under a key in quotes, as in "
    'character = "dai.gcs" and then "character.ht" = 12.'
)
_FILE_WORDS = ("sheet", "file", "gcs", "path", "roster")


@dataclass(frozen=True)
class Problem:
    error: InputError


def as_input_error(error: ValidationError, prefix: str = "") -> InputError:
    lines = [
        f"{prefix}{key}: {line}" if key else line
        for key, cause in faults_of(error)
        for line in cause.split("\n")
    ]
    causes = (
        item["input"].error if isinstance(item["input"], Problem) else item.get("ctx", {}).get("error")
        for item in error.errors()
    )
    return kind_of(causes)(listed(lines))


def listed(lines: Iterable[str]) -> str:
    """The lines without repeats, cut short if there are very many."""
    kept = list(dict.fromkeys(lines))
    if len(kept) > _MAX_LISTED:
        kept[_MAX_LISTED:] = [f"... and {len(kept) - _MAX_LISTED:,} more"]
    return "\n".join(kept)


def faults_of(error: ValidationError) -> list[tuple[str, str]]:
    """Each fault's dotted key and its cause."""
    found = error.errors(include_url=False)
    # A list whose items failed is also called too short, which would only mislead.
    found = [item for item in found if item["type"] != "too_short" or _is_really_short(item)] or found
    in_unions = {item["loc"][:-1] for item in found if item["loc"] and _is_surely_branch(item)}
    by_key: dict[str, list[Any]] = {}
    for item in found:
        place = item["loc"][:-1] if item["loc"][:-1] in in_unions else item["loc"]
        # People count legs and fighters from 1.
        parts = [str(part + 1) if isinstance(part, int) else part.split(MARK)[0] for part in place]
        key = ".".join(
            part[:100] for part in parts if part not in (ONE, MANY) and not _BRANCH.fullmatch(part)
        )
        by_key.setdefault(key, []).append(item)
    return [(key, cause) for key, items in by_key.items() for cause in _causes(items)]


def _is_really_short(item: Any) -> bool:
    return not isinstance(item["input"], Sized) or len(item["input"]) < item["ctx"]["min_length"]


def _is_surely_branch(item: Any) -> bool:
    """Whether the last part of its place names one type of a union. A parameter may be called `int`."""
    last = str(item["loc"][-1])
    kinds = {"str": "string_type", "float": "float_", "bool": "bool_"}
    return bool(_BRANCH.fullmatch(last)) or item["type"].startswith(kinds.get(last, "?"))


def _causes(items: list[Any]) -> list[str]:
    if told := [
        item for item in items if isinstance(item["input"], Problem) or item["type"] == "value_error"
    ]:
        return list(map(_cause, told))
    if len(items) > 1 and all(item["type"] in _WANTED for item in items):
        return [
            f"{shown.repr(items[0]['input'])} will not do: it must be {', or '.join(map(_wanted, items))}."
        ]
    return list(map(_cause, items))


def _wanted(item: Any) -> str:
    bounds = item.get("ctx", {}).items()
    whole = {name: int(n) if isinstance(n, float) and n.is_integer() else n for name, n in bounds}
    return _WANTED[item["type"]].format(**whole)


def _cause(item: Any) -> str:
    value, context = item["input"], item.get("ctx", {})
    if isinstance(value, Problem):
        return str(value.error)
    if item["type"] == "missing":
        return "This must be given."
    if item["type"] == "value_error":
        return str(context["error"])
    if item["type"] in _WANTED:
        return f"{shown.repr(value)} will not do: it must be {_wanted(item)}."
    return f"{shown.repr(value)} will not do. {item['msg']}."


def no_such_parameter(model: type[BaseModel], typed: str) -> str:
    if fold(typed) == fold("house_rules"):
        return HOUSE_RULES if hasattr(model, "scenario_name") else _HOUSE_RULES_TOO_DEEP
    if fold(typed) in _FILE_WORDS:
        return f"There is no such parameter. {_A_FILE}"
    meant = _deeper(model, typed) or _by_meaning(model, typed)
    hint = f"Did you mean {' or '.join(map(repr, meant))}?" if meant else suggest(typed, model.model_fields)
    return f"There is no such parameter. {hint}"


def _deeper(model: type[BaseModel], typed: str) -> list[str]:
    return [
        f"{field.name}.{fields_of(field.group)[fold(typed)].name}"
        for field in fields_of(model).values()
        if field.group and field.takes_one and fold(typed) in fields_of(field.group)
    ]


def _by_meaning(model: type[BaseModel], typed: str) -> list[str]:
    """Such as `hp` for "hit points", from its meaning, "Hit Points; ST if left out"."""
    meanings = {name: info.description or "" for name, info in model.model_fields.items()}
    return [name for name, text in meanings.items() if fold(typed) in map(fold, re.split("[;:,.]", text))]

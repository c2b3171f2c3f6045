"""Puts validation errors in a game master's words, all of them at once."""

import reprlib
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from montecarlo.errors import InputError, UnknownKeyError

ONE, MANY = "<one>", "<many>"
# Appended to a key so that pydantic refuses it, and so reports its Problem beside the other errors.
MARK = "\0"
_MOST_LISTED = 30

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


@dataclass(frozen=True)
class Problem:
    message: str
    unknown_key: bool = False


def as_input_error(error: ValidationError, prefix: str = "") -> InputError:
    found = error.errors(include_url=False)
    # A list whose items all failed is also called too short, which would only mislead.
    found = [item for item in found if item["type"] != "too_short" or not item["input"]] or found
    lines = list(dict.fromkeys(_line(item, prefix) for item in found))
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"... and {len(lines) - _MOST_LISTED:,} more"]
    unknown = any(isinstance(item["input"], Problem) and item["input"].unknown_key for item in found)
    return (UnknownKeyError if unknown else InputError)("\n".join(lines))


def _line(item: Any, prefix: str) -> str:
    # People count legs and fighters from 1.
    parts = [str(part + 1) if isinstance(part, int) else part.split(MARK)[0] for part in item["loc"]]
    key = ".".join(part for part in parts if part not in (ONE, MANY))
    return f"{prefix}{key}: {_cause(item)}" if key else _cause(item)


def _cause(item: Any) -> str:
    value, context = item["input"], item.get("ctx", {})
    if isinstance(value, Problem):
        return value.message
    if item["type"] == "missing":
        return "This must be given."
    if item["type"] == "value_error":
        return str(context["error"])
    if item["type"] in _WANTED:
        return f"{shown.repr(value)} will not do: it must be {_WANTED[item['type']].format(**context)}."
    return f"{shown.repr(value)} will not do. {item['msg']}."

"""What to say of a key that names no parameter."""

import re

from pydantic import BaseModel

from montecarlo.engine.fields import fields_of
from montecarlo.engine.names import fold
from montecarlo.errors import suggest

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

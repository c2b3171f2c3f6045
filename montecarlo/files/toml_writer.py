"""Writes a scenario as TOML that loads to an equal scenario.

Every setting is one line with its whole dotted key, so that no line depends on a [table] above it.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from montecarlo.files.toml_reader import FORMAT
from montecarlo.params.fields import FieldType, fields_of
from montecarlo.policy.policy import Policy
from montecarlo.scenario import NameTable, Params, Scenario

_WIDTH = 108
_HOW_TO = (
    "Each line that starts with one # is a setting at its default. To change it, take the # away and edit "
    "the value. Then: montecarlo check FILE, montecarlo run FILE, or montecarlo report FILE."
)


def scenario_toml(scenario: Scenario, *, commented: bool = False) -> str:
    """A scenario file with the settings that differ from the defaults.

    With `commented`, every other setting is there too, as a comment, and each has its meaning.
    """
    head = [f"scenario = {toml_value(scenario.scenario_name)}", f"format = {FORMAT}"]
    lines = list(_Writer(scenario, commented).lines(scenario, None, ""))
    if not commented:
        return "\n".join([*head, *lines, ""])
    house = ["", *_prose("Shared house-rule files, by paths relative to this one"), "# house_rules = []"]
    whole = [*_prose(summary_of(type(scenario))), *_prose(_HOW_TO), "", *head, *house, "", *lines]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(whole)).strip() + "\n"


def summary_of(model: type[Params]) -> str:
    """The first paragraph of a class's own docstring."""
    return " ".join((model.__doc__ or "").strip().split("\n\n")[0].split())


def toml_value(value: Any, usual: Any = None) -> str:
    """A value as TOML on one line. A group lists what differs from `usual`, or else from its defaults."""
    if isinstance(value, Policy):
        return toml_value(value.written())
    if isinstance(value, BaseModel):
        fields = fields_of(type(value)).values()
        triples = [(each.name, getattr(value, each.name), _usual(usual, each)) for each in fields]
        return _inline({name: toml_value(new, old) for name, new, old in triples if _differ(new, old)})
    if isinstance(value, Mapping):
        before = usual if isinstance(usual, Mapping) else {}
        return _inline({str(name): toml_value(part, before.get(name)) for name, part in value.items()})
    if isinstance(value, tuple | list):
        member = usual if isinstance(usual, BaseModel) else None
        return f"[{', '.join(toml_value(item, member) for item in value)}]"
    value = _as_written(value)
    plain = to_jsonable_python("auto" if value is None else value, fallback=str) if _is_plain(value) else None
    if isinstance(plain, float) and plain.is_integer() and abs(plain) < 1e15:
        plain = int(plain)
    return json.dumps(str(value) if plain is None else plain, ensure_ascii=False).replace("\x7f", "\\u007f")


def _as_written(value: Any) -> Any:
    """A level such as "DX+2" equals a plain number, but follows an attribute as that number would not."""
    if isinstance(value, BaseModel):
        return type(value), _as_written(dict(value))
    if isinstance(value, Mapping):
        return {name: _as_written(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return tuple(map(_as_written, value))
    return getattr(value, "written", value) if isinstance(value, int) else value


def _differ(new: Any, old: Any) -> bool:
    return bool(_as_written(new) != _as_written(old))


def _is_plain(value: Any) -> bool:
    """Dice, damage and the like are written as their own text."""
    return not hasattr(value, "__get_pydantic_core_schema__")


def _usual(group: Any, field: FieldType) -> Any:
    return getattr(group, field.name, field.default) if isinstance(group, BaseModel) else field.default


def _inline(parts: Mapping[str, str]) -> str:
    return f"{{ {', '.join(f'{_key(name)} = {text}' for name, text in parts.items())} }}" if parts else "{}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)


def _prose(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="## ", subsequent_indent="## ")


class _Writer:
    def __init__(self, scenario: Scenario, commented: bool) -> None:
        self.scenario, self.commented = scenario, commented

    def lines(self, group: Params, usual: Any, prefix: str) -> Iterator[str]:
        derived = group.derived(self.scenario) if self.commented else {}
        # A group's own settings come before those of the groups within it.
        fields = fields_of(type(group)).values()
        for field in sorted(fields, key=lambda each: _place(each.name, getattr(group, each.name))):
            key, value, old = prefix + _key(field.name), getattr(group, field.name), _usual(usual, field)
            if value is None and not field.is_setting:
                continue
            meaning = meaning_of(field)
            if isinstance(value, Params) and (
                isinstance(old, Params) or value != type(value).model_construct()
            ):
                yield from self._heading(f"{key}: {meaning or summary_of(type(value))}")
                yield from self.lines(value, old, f"{key}.")
            elif isinstance(value, NameTable) and value:
                yield from self._heading(f"{key}: {meaning}")
                yield from self._columns(field)
                for name, entry in value.items():
                    before = (old or {}).get(name)
                    text = toml_value(entry, before if _differ(entry, before) else None)
                    yield from self._line(f"{key}.{_key(name)}", text, _differ(entry, before), "")
            else:
                text = toml_value(derived.get(field.name) if value is None and old is None else value, old)
                text = '"none"' if field.group and value is None else text
                if field.group and isinstance(value, tuple):
                    yield from self._heading(f"{key}: {meaning}")
                    yield from self._columns(field)
                    meaning = ""
                # A default may be written as the text of its value, as in die: Dice = "1d6".
                is_default = not _differ(value, old) or (isinstance(old, str) and str(value) == old)
                yield from self._line(key, text, not is_default, meaning)

    def _line(self, key: str, text: str, live: bool, meaning: str) -> Iterator[str]:
        if self.commented:
            setting = f"{'' if live else '# '}{key} = {text}"
            yield f"{setting:<44}  # {meaning}" if meaning else setting
        elif live:
            yield f"{key} = {text}"

    def _heading(self, text: str) -> list[str]:
        return ["", *_prose(text)] if self.commented else []

    def _columns(self, field: FieldType) -> Iterator[str]:
        for inner in fields_of(field.group).values() if self.commented and field.group else ():
            yield f"##   {inner.name}: {meaning_of(inner)}".rstrip(": ")


def _place(name: str, value: Any) -> tuple[bool, bool, bool]:
    return name == "rules", isinstance(value, Params), isinstance(value, NameTable) and bool(value)


def meaning_of(field: FieldType, *, marked: bool = True) -> str:
    parts = [
        field.meaning,
        f"({field.unit})" if field.unit else "",
        f"[{' | '.join(map(toml_value, field.choices))}]" if field.choices else "",
        f"({field.kind})" if marked and field.kind else "",
    ]
    return " ".join(" ".join(parts).split())

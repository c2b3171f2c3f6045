"""The text of `list` and `describe`."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from montecarlo.cli import options
from montecarlo.cli.checks import place_for_roster
from montecarlo.display import TextTable, wrapped
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.errors import InputError, suggest
from montecarlo.files import catalog, load_house_rules, read_toml
from montecarlo.files.house_rules import is_house_rules, listed_files
from montecarlo.files.toml_reader import split_off
from montecarlo.files.toml_writer import meaning_of, summary_of, toml_value
from montecarlo.params.fields import field_at
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.params.model import of_layers
from montecarlo.params.names import fold
from montecarlo.params.overrides import flattened
from montecarlo.params.roster.reader import read_roster
from montecarlo.params.units import amount_text
from montecarlo.policy.policy import DIE, written_option
from montecarlo.scenario import NameTable, Params, Scenario
from montecarlo.tactics.problem import choices_of, shared_key, tactics_of

_WIDEST, _NARROWEST, _WIDEST_SETTING = 140, 80, 50
_MAX_CHOICES = 12
_CONDITIONS = (
    "A choice also takes a list of conditions on what it sees, of which the first that fits is used: "
    '[{ when = "steps >= 5", use = ... }, ...]. `montecarlo best-tactics` finds the best.'
)
_MARKS = {
    "switch": "[switch] The rule text can be read more than one way.",
    "assumed": "[assumed] The rule text gives no number.",
    "limit": "[limit] A cut-off, which is no rule.",
}


def catalog_text() -> str:
    rows = [(name, summary_of(model)) for name, model in catalog.scenario_classes().items()]
    return "\n".join(_two_columns(rows, indent=""))


def source_text(source: str, key: str, settings: Sequence[str] | None) -> str:
    if source.casefold().endswith(".toml") and is_house_rules(read_toml(source)):
        if key or settings:
            raise InputError(f"To see these in a scenario: describe SCENARIO --set house_rules={source}")
        return _house_rules_text(source)
    return _scenario_text(options.load_scenario(source, settings, None), key)


def roster_sheet(file: str) -> TextTable:
    """Each column's parameter, and what each row gives it."""
    model, field = place_for_roster(file, None)
    rows = read_roster(field.group, file)
    keys = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[_cell(row.get(key, "")) for key in keys] for row in rows]
    name, place = model.scenario_name, field.name
    notes = [f"To see the defaults that fill the rest: describe {name} {place} --set {place}={file}"]
    return TextTable(f"{file}, read as `{place}` of {name}", keys, cells, notes)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name} {level}" for name, level in value.items()]
    return "; ".join(value) if isinstance(value, list) else str(value)


def ruling_sheets(
    sheet: str | None, grounds: Sequence[str], settings: Sequence[str] | None
) -> list[TextTable]:
    from montecarlo.gurps import Ruling

    house, changes = split_off(options.parse_settings(settings, Ruling), ["house_rules"])
    named = [options.parse_value(text) if text.startswith("{") else text for text in grounds]
    given = {"ground": named if len(named) > 1 else named[0], **({"character": sheet} if sheet else {})}
    rules = [load_house_rules(file).overrides_for(Ruling) for file in listed_files(house.get("house_rules"))]
    return list(of_layers(Ruling, [*rules, given, changes]).sheets())


def _house_rules_text(path: str) -> str:
    rules = load_house_rules(path)
    lines = [rules.name, *_wrapped(rules.description)]
    for name in rules.check():
        model = catalog.scenario_class(name)
        changes = flattened(model, rules.overrides_for(model))
        lines += ["", f"In {name}", *(f"  {key} = {toml_value(value)}" for key, value in changes.items())]
    return "\n".join(lines)


def _scenario_text(scenario: Scenario, key: str) -> str:
    key = key.strip().removesuffix(".")
    listed = _narrowed(parameters(scenario), key)
    lines = _wrapped(f"{scenario.scenario_name}: {summary_of(type(scenario))}".rstrip(": "))
    # The scenario's own settings come first and its rules last, each group in one piece.
    groups: dict[str, list[Parameter]] = {"": []}
    for each in sorted(listed, key=lambda each: each.key.startswith("rules.")):
        groups.setdefault((_table_of(scenario, each) or each.key).rpartition(".")[0], []).append(each)
    for name, members in groups.items():
        if members:
            lines += ["", name or "Parameters", *_two_columns(list(_rows(scenario, members, key)))]
    if choices := _choice_rows(scenario, {each.key for each in listed}):
        lines += ["", "Choices", *_two_columns(choices), "", *_wrapped(_CONDITIONS)]
    if not key:
        metrics = metrics_of(scenario).values()
        rows = [(info.label, ". ".join(filter(None, (info.meaning, info.caveat)))) for info in metrics]
        lines += ["", "Metrics", *_two_columns(rows)]
    notes = [mark for kind, mark in _MARKS.items() if any(each.kind == kind for each in listed)]
    if not key:
        notes += [*scenario.notes(), "To see one part, or a table in full, add the start of its key."]
    return "\n".join([*lines, "", *(line for note in notes for line in _wrapped(note))]).rstrip()


def _choice_rows(scenario: Scenario, keys: set[str]) -> list[tuple[str, str]]:
    """A choice that sees much the same as an earlier one is described by the difference."""
    rows, sights = dict[str, tuple[str, str]](), dict[str, list[str]]()
    choices = choices_of(scenario) if keys & dict(tactics_of(scenario)).keys() else {}
    for key, choice in sorted(choices.items(), key=lambda entry: entry[0].rpartition(".")[0]):
        if key in keys and shared_key(key) not in rows:
            seen = [*choice.seen, DIE]
            sees = min((", ".join(seen), *(_difference(seen, *each) for each in sights.items())), key=len)
            rows[shared_key(key)] = key, f"{', '.join(map(written_option, choice.options))}. It sees {sees}."
            sights[key] = seen
    return list(rows.values())


def _difference(seen: list[str], key: str, known: list[str]) -> str:
    more, fewer = [name for name in seen if name not in known], [name for name in known if name not in seen]
    words = f"the same as {key}"
    if more:
        words += f", and {', '.join(more)}"
    return f"{words}, but not {', '.join(fewer)}" if fewer else words


def _narrowed(listed: list[Parameter], key: str) -> list[Parameter]:
    if found := [each for each in listed if fold(each.key).startswith(fold(key))]:
        return found
    if found := [each for each in listed if f".{fold(key)}" in fold(each.key)]:
        return found
    starts = (each.key.rsplit(".", cut)[0] for each in listed for cut in (2, 1, 0))
    raise InputError(f"No parameter begins with {key!r}. {suggest(key, starts)}")


def _table_of(scenario: Params, parameter: Parameter) -> str:
    """The key of the table that it is an entry of, if it is one."""
    parts = parameter.key.split(".")
    for end in range(1, len(parts)):
        field = field_at(type(scenario), key := ".".join(parts[:end]))
        if field is not None and isinstance(field.default, NameTable):
            return key
    return ""


def _rows(scenario: Scenario, listed: list[Parameter], asked: str) -> Iterator[tuple[str, str]]:
    """A table takes one row, unless it was asked for."""
    for table, entries in groupby(listed, lambda each: _table_of(scenario, each)):
        if not table or fold(asked) not in ("", fold(table.rpartition(".")[0])):
            yield from map(_row, entries)
        else:
            yield _table_row(scenario, table, list(entries))


def _row(each: Parameter) -> tuple[str, str]:
    value = _amount(each.in_force, each.unit)
    setting = f"{each.key} = {value if each.value is not None or each.in_force is None else f'auto: {value}'}"
    choices = [str(choice) for choice in each.choices if not isinstance(choice, bool)]
    if len(choices) > _MAX_CHOICES and each.key.count("."):
        choices[_MAX_CHOICES:] = [f"and {len(choices) - _MAX_CHOICES} more"]
    parts = [
        f"[{each.kind}]" if each.kind else "",
        each.meaning and each.meaning.rstrip(".") + ".",
        f"One of: {', '.join(choices)}." if choices else "",
        f"Default: {_amount(each.default, each.unit)}." if each.value != each.default else "",
    ]
    return setting, " ".join(filter(None, parts))


def _table_row(scenario: Scenario, table: str, entries: list[Parameter]) -> tuple[str, str]:
    field = field_at(type(scenario), table)
    assert field is not None
    inner = [each.key.removeprefix(f"{table}.") for each in entries]
    if field.group:
        shown = [key.partition(".")[0] for key in inner]
    else:
        shown = [f"{key} {toml_value(each.value)}" for key, each in zip(inner, entries, strict=True)]
    marks = "".join(f"[{kind}] " for kind in _MARKS if any(each.kind == kind for each in entries))
    meaning = meaning_of(field, marked=False).rstrip(".")
    return f"{table}.NAME", f"{marks}{meaning}: {', '.join(dict.fromkeys(shown))}."


def _amount(value: Any, unit: str) -> str:
    if value is None:
        return "(left out)"
    if isinstance(value, float):
        return amount_text(value, unit)
    text = toml_value(value)
    return f"{text} {unit}" if unit else text


def _width() -> int:
    return min(max(shutil.get_terminal_size((120, 0)).columns - 1, _NARROWEST), _WIDEST)


def _wrapped(text: str, width: int | None = None) -> list[str]:
    return wrapped(text, width or _width()) if text.strip() else []


def _two_columns(rows: Sequence[tuple[str, str]], indent: str = "  ") -> Iterator[str]:
    room = min(_WIDEST_SETTING, _width() // 2)
    left = max((len(name) for name, _ in rows if len(name) <= room), default=room)
    for name, text in rows:
        lines = _wrapped(text, _width() - left - len(indent) - 2)
        if len(name) > left or not lines:
            yield indent + name
            name = ""
        for line in lines:
            yield f"{indent}{name:<{left}}  {line}"
            name = ""

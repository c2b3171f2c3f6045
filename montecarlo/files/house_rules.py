"""House-rule files: a named set of `rules` overrides that many scenarios share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from montecarlo.disk import StrPath
from montecarlo.errors import InputError, UnknownKeyError, suggest
from montecarlo.files.catalog import own_scenarios, scenario_classes
from montecarlo.files.misplaced import move_up
from montecarlo.files.paths import beside
from montecarlo.files.toml_reader import in_file, placed, read_toml, split_off
from montecarlo.params.fields import field_at, fields_of
from montecarlo.params.messages import as_input_error, shown
from montecarlo.params.names import fold
from montecarlo.params.overrides import flattened, layered
from montecarlo.scenario import Params, Scenario

MAX_HOUSE_RULE_FILES = 100
_KEYS = ("name", "description", "format", "house_rules", "rules")


@dataclass(frozen=True)
class HouseRules:
    """A house-rule file, with those that it includes."""

    name: str
    description: str
    # Each file's path and rules, the included ones first, so that the later win.
    layers: tuple[tuple[Path, Mapping[str, Any]], ...]

    def overrides_for(self, scenario: Params | type[Params]) -> dict[str, Any]:
        """The rules that this scenario has, as overrides for `replace`. Those of others are skipped."""
        model = scenario if isinstance(scenario, type) else type(scenario)
        changes: dict[str, tuple[str, Any]] = {}
        faults: list[InputError] = []
        for path, rules in self.layers:
            faults += [placed(path, fault) for fault in _faults(rules, model)]
            for key, value in _flat_rules(rules, model).items():
                changes[fold(key)] = (key, value)
        if faults:
            unknown = any(isinstance(fault, UnknownKeyError) for fault in faults)
            raise (UnknownKeyError if unknown else InputError)("\n".join(map(str, faults)))
        return dict(changes.values())

    def check(self) -> list[str]:
        """The known scenarios that it changes. Each of its rules must suit at least one of them."""
        keys = {key for _, rules in self.layers for key in rules}
        suited, unmet, refusals = [], set(keys), []
        for name, model in scenario_classes().items():
            has = {key for key in keys if _has(model, key)}
            try:
                if self.overrides_for(model):
                    suited.append(name)
                    unmet -= has
            except InputError as error:  # two games may use one name for different rules
                refusals.append((has, error))
        if unmet and refusals:
            raise max(refusals, key=lambda refusal: len(refusal[0] & unmet))[1]
        return suited


def load_house_rules(path: StrPath) -> HouseRules:
    """Read a house-rule file. Its keys and values are checked when it is applied to a scenario."""
    return _loaded(Path(path), (), [])


def is_house_rules(document: Mapping[str, Any]) -> bool:
    """Whether a TOML file's tables are house rules, and not a scenario or a study."""
    keys = {fold(key).partition(".")[0] for key in document}
    return "scenario" not in keys and bool(keys & {"rules", fold("house_rules")})


def listed_files(value: Any) -> list[str]:
    """The value of a `house_rules` key, as a list."""
    names = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    if not all(isinstance(name, str | PathLike) and fspath(name) for name in names):
        raise InputError(
            f"house_rules: {shown.repr(value)} will not do: it must be a file's name, or a list of them."
        )
    if len(names) > MAX_HOUSE_RULE_FILES:
        raise InputError(f"house_rules: This is past the limit of {MAX_HOUSE_RULE_FILES} files.")
    return [fspath(name) for name in names]


def _loaded(path: Path, including: tuple[Path, ...], read: list[Path]) -> HouseRules:
    document = read_toml(path)
    if any(path.expanduser().samefile(outer.expanduser()) for outer in including):
        chain = " includes ".join(map(str, (*including, path)))
        raise InputError(f"House-rule files may not include each other: {chain}.")
    read.append(path)
    if len(read) > MAX_HOUSE_RULE_FILES:
        raise InputError(f"{read[0]}: This includes past the limit of {MAX_HOUSE_RULE_FILES} files.")
    with in_file(path):
        known = _known_keys(document)
        names = listed_files(known.get("house_rules"))
    included = [_loaded(beside(path.parent, name), (*including, path), read) for name in names]
    layers = (*(layer for each in included for layer in each.layers), (path, known.get("rules", {})))
    return HouseRules(known.get("name") or path.stem, known.get("description", ""), layers)


def _known_keys(document: Mapping[str, Any]) -> dict[str, Any]:
    known, others = split_off(document, _KEYS)
    if "scenario" in map(fold, others):
        raise InputError("This is a scenario file. A house-rule file has a name and a [rules] table.")
    faults = [
        f"{key}: A house-rule file has no such key. Rules go under [rules]. {suggest(key, _KEYS)}"
        for key in others
    ]
    for key, kind, wanted in (
        ("name", str, "text"),
        ("description", str, "text"),
        ("rules", dict, "a table"),
    ):
        if not isinstance(known.get(key, kind()), kind):
            faults.append(f"{key}: {shown.repr(known[key])} will not do: it must be {wanted}.")
    if not faults and not {"rules", "house_rules"} & set(known):
        faults.append("This has no [rules] table.")
    if faults:
        raise InputError("\n".join(faults))
    return known


def _rules_class(model: type[Params]) -> Any:
    field = field_at(model, "rules")
    return field and field.group


def _has(model: type[Params], key: str) -> bool:
    return _rules_class(model) is not None and fold(key.partition(".")[0]) in fields_of(_rules_class(model))


def _own(rules: Mapping[str, Any], model: type[Params]) -> dict[str, Any]:
    return {key: value for key, value in rules.items() if _has(model, key)}


def _flat_rules(rules: Mapping[str, Any], model: type[Params]) -> dict[str, Any]:
    own = _own(rules, model)
    return flattened(model, {"rules": own}) if own else {}


def _faults(rules: Mapping[str, Any], model: type[Params]) -> Iterator[InputError]:
    if foreign := [key for key in rules if not _has(model, key)]:
        known: list[type[Params | Scenario]] = [model, *scenario_classes().values(), *own_scenarios()]
        names = [name for each in known if _rules_class(each) for name in _rules_class(each).model_fields]
        for key in foreign:
            if any(_has(each, key) for each in known):
                continue
            if fold(key) in map(fold, _KEYS):
                yield UnknownKeyError(move_up(f"rules.{key}"))
            else:
                yield UnknownKeyError(f"rules.{key}: No scenario has this rule. {suggest(key, names)}")
    if own := _own(rules, model):
        try:
            _rules_class(model).model_validate(layered(model, [{"rules": own}])["rules"])
        except ValidationError as error:
            # A rule may be whole only with another file's, so what concerns no one value waits for the rest.
            alone = [item for item in error.errors() if item["loc"] and item["type"] != "missing"]
            if alone:
                yield as_input_error(error, prefix="rules.")

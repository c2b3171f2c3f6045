"""`load`: a scenario from a name or a file, then house rules, then overrides."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from montecarlo.disk import StrPath
from montecarlo.errors import InputError, UnknownKeyError
from montecarlo.files import catalog
from montecarlo.files.house_rules import HouseRules, is_house_rules, listed_files, load_house_rules
from montecarlo.files.misplaced import sifted
from montecarlo.files.paths import resolve_paths
from montecarlo.files.toml_reader import in_file, placed, read_toml, split_off
from montecarlo.params.messages import shown
from montecarlo.params.model import of_layers
from montecarlo.scenario import Scenario
from montecarlo.scenario.base import warn_of_masked_changes
from montecarlo.scenario.function import ScenarioLike, class_of, is_function

_OTHER_FILES = {
    ".gcs": "a character sheet. Name a scenario, and give it the sheet: gurps.march --set character={}",
    **dict.fromkeys(
        (".gca4", ".gca5", ".gct"),
        "a GCA file or a template. Characters are read from GCS sheets (.gcs) and rosters (.csv or .xlsx).",
    ),
    ".py": "Python. Name the scenario that it defines, and add --plugin {}",
    **dict.fromkeys(
        (".csv", ".tsv", ".xlsx"), "a roster. Name a scenario, and give it the roster: gurps.fight --set a={}"
    ),
}


def load(source: StrPath | ScenarioLike, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """A scenario, from a built-in name or a TOML file, with overrides laid over it.

    >>> load("gurps.march", {"character.ht": 12}).character.ht
    12

    The override "house_rules" gives a house-rule file or a list of them, in place of the file's own.
    """
    return ScenarioSource.of(source).load(overrides)


@dataclass(frozen=True)
class ScenarioSource:
    """A scenario as a name or a file gives it, before validation."""

    base: Scenario | type[Scenario]
    settings: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None
    # Faults that are told along with those of the settings.
    misplaced: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Any) -> "ScenarioSource":
        if is_function(source):
            return cls(class_of(source))
        if isinstance(source, Scenario) or (isinstance(source, type) and issubclass(source, Scenario)):
            return cls(source)
        if not isinstance(source, str | os.PathLike):
            raise InputError(
                f"A scenario is a name such as 'gurps.march' or a file, not {shown.repr(source)}."
            )
        if isinstance(source, str):
            try:
                if not source.casefold().endswith((".toml", *_OTHER_FILES)):
                    return cls(catalog.scenario_class(source))
            except InputError:
                if not os.path.exists(source) and Path(source).name == source:  # noqa: PTH110 (it never raises)
                    raise
        return cls.of_file(Path(source))

    @classmethod
    def of_file(cls, path: Path) -> "ScenarioSource":
        if what := _OTHER_FILES.get(path.suffix.casefold()):
            raise InputError(f"{path}: This is no scenario file, but {what.format(path)}")
        document = read_toml(path)
        with in_file(path):
            reserved, settings = split_off(document, ["scenario", "format"])
            if not isinstance(name := reserved.get("scenario"), str):
                raise InputError(_no_scenario(document, path))
            model = catalog.scenario_class(name)
            settings, misplaced = sifted(model, settings, {}, extra=["scenario", "format", "house_rules"])
            return cls(model, resolve_paths(model, settings, path.parent), path, tuple(misplaced))

    @property
    def scenario_class(self) -> type[Scenario]:
        return self.base if isinstance(self.base, type) else type(self.base)

    def load(self, overrides: Mapping[str, Any] | None = None) -> Scenario:
        if overrides is not None and not isinstance(overrides, Mapping):
            raise InputError(f"Overrides are a dict such as {{'pace': 3}}, not {shown.repr(overrides)}.")
        house, changes = split_off(overrides or {}, ["house_rules"])
        try:
            scenario = self._built(house, {})
        except InputError:
            if not changes:
                raise
            # An override may supply or mend what the file alone lacks.
            return self._built(house, changes)
        return scenario.replace(changes) if changes else scenario

    def _built(self, house: Mapping[str, Any], changes: Mapping[str, Any]) -> Scenario:
        layers, faults = [], [self._placed(UnknownKeyError(fault)) for fault in self.misplaced]
        try:
            own_house, settings = split_off(self.settings, ["house_rules"])
            files = _house_rules({**own_house, **house}.get("house_rules"))
        except InputError as error:
            raise self._placed(error) from None
        for file in files:
            try:
                rules = file if isinstance(file, HouseRules) else load_house_rules(file)
                layers.append(rules.overrides_for(self.scenario_class))
            except InputError as error:
                faults.append(error)
        if isinstance(self.base, Scenario) and not (files or changes):
            return self.base
        try:
            scenario = of_layers(self.base, [*layers, settings, changes])
        except InputError as error:
            faults.append(self._placed(error))
        if faults:
            raise type(faults[-1])("\n".join(map(str, faults)))
        if settings:
            with suppress(InputError):  # a scenario of the user's own may have no defaults to compare with
                warn_of_masked_changes(self.scenario_class(), scenario, {**settings, **changes})
        return scenario

    def _placed(self, error: InputError) -> InputError:
        return placed(self.path, error) if self.path else error


def _house_rules(value: Any) -> list[str | HouseRules]:
    """Names of files, and files that have been read already."""
    items = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    names = iter(listed_files([item for item in items if not isinstance(item, HouseRules)]))
    return [item if isinstance(item, HouseRules) else next(names) for item in items]


def _no_scenario(document: Mapping[str, Any], path: Path) -> str:
    if is_house_rules(document) and "name" in map(str.casefold, document):
        return f"These are house rules. Name a scenario to use them in: gurps.march --set house_rules={path}"
    return 'This names no scenario. Begin it with a line such as scenario = "gurps.march", above any [table].'

"""Validates a file of any kind that the program reads."""

import warnings
from pathlib import Path

from montecarlo.disk.grid import Grid
from montecarlo.disk.spreadsheets import is_table_file, read_grids
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.errors import InputError, InputWarning
from montecarlo.files import catalog, load, load_house_rules, read_toml
from montecarlo.files.house_rules import is_house_rules
from montecarlo.files.loader import ScenarioSource
from montecarlo.gurps.gcs.reader import names_a_sheet, read_sheet
from montecarlo.params.fields import FieldType, fields_of
from montecarlo.params.roster.reader import find_roster, read_roster, readings
from montecarlo.scenario import Scenario


def verdict(file: str, scenario: str | None) -> str:
    """What the file is, if it is sound."""
    from montecarlo.report.loader import is_study, read_study
    from montecarlo.report.study.manifest import read_manifest

    path = Path(file)
    if names_a_sheet(file):
        return f"the sheet of {read_sheet(file).character.name}"
    if is_table_file(file):
        model, field = place_for_roster(file, scenario)
        count = len(read_roster(field.group, file))
        return f"a roster of {count:,}, read as `{field.name}` of {model.scenario_name}"
    if path.suffix.casefold() == ".py":
        return f"a plugin with {', '.join(_played(load(each)) for each in catalog.load_plugin(file))}"
    if path.suffix.casefold() == ".json":
        return f"a report's manifest, from version {read_manifest(path, {})[1]}"
    document = read_toml(path)
    if is_study(document):
        read_study(path)
        return "a study"
    if is_house_rules(document):
        rules = load_house_rules(path)
        return f"the house rules {rules.name!r}, for {', '.join(rules.check()) or 'no scenario'}"
    return f"a scenario file for {_played(ScenarioSource.of_file(path).load())}"


def _played(scenario: Scenario) -> str:
    """Some faults show only when the rules are read through."""
    metrics_of(scenario)
    return scenario.scenario_name


def place_for_roster(file: str, scenario: str | None) -> tuple[type[Scenario], FieldType]:
    """The scenario and parameter whose names its headings fit best."""
    models = [ScenarioSource.of(scenario).scenario_class] if scenario else catalog.scenario_classes().values()
    grids = read_grids(file)
    places: list[tuple[int, type[Scenario], FieldType]] = []
    for model in models:
        for field in fields_of(model).values():
            if field.group and field.name != "rules" and not field.is_table and str not in field.leaves:
                fit = max((each.fit for each in readings(field.group, file, grids)), default=0)
                places.append((fit, model, field))
    if not places:
        raise InputError(f"{scenario} has no parameter that takes a roster.")
    best = max(fit for fit, _, _ in places)
    tied = sorted((place for place in places if place[0] == best), key=lambda place: not place[2].takes_list)
    # The games share many headings, and then only the cells tell them apart.
    _, model, field = next((each for each in tied if _reads(each[2], file, grids)), tied[0])
    return model, field


def _reads(field: FieldType, file: str, grids: list[Grid]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            find_roster(field.group, file, grids).members()
    except InputError:
        return False
    return True

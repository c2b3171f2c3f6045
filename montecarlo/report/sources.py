"""Turns what `report` is given into a list of reports to make."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

from montecarlo.balance.cases import Case
from montecarlo.errors import InputError, InputWarning
from montecarlo.files import load, read_toml
from montecarlo.files.catalog import scenario_classes
from montecarlo.files.house_rules import is_house_rules
from montecarlo.files.paths import beside
from montecarlo.files.toml_writer import summary_of
from montecarlo.params.names import fold
from montecarlo.report.loader import DEFAULTS, is_study, read_study
from montecarlo.report.study.manifest import MANIFEST, read_manifest
from montecarlo.report.study.plan import ResolvedQuestion, StudyPlan
from montecarlo.report.study.schema import Question
from montecarlo.scenario.base import Scenario
from montecarlo.version import __version__

FIRST_REPORT = "first-report"


@dataclass(frozen=True)
class ReportSource:
    name: str
    path: Path | None
    # Reading is put off, so that its faults are that one report's alone.
    read: Callable[[], StudyPlan]


def sources_of(given: Any, overrides: Mapping[str, Any], options: Mapping[str, Any]) -> list[ReportSource]:
    if given is None:
        return [ReportSource(FIRST_REPORT, None, partial(_first_report, overrides, options))]
    found = [
        source
        for each in (given if isinstance(given, list | tuple) else [given])
        for source in _sources(each, overrides, options)
    ]
    if not found:
        raise InputError("There is nothing to report on. Give a scenario, a study file or a folder of them.")
    # A file that is named, and is in a named folder too, is built once.
    return list({(each.path.resolve() if each.path else id(each)): each for each in found}.values())


def _sources(given: Any, overrides: Mapping[str, Any], options: Mapping[str, Any]) -> Iterator[ReportSource]:
    if not isinstance(given, str | os.PathLike):
        scenario = load(given, overrides)
        name = scenario.scenario_name
        yield ReportSource(name, None, lambda: scenario_plan(scenario, name, options))
        return
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (it never raises)
    is_file, is_folder = os.path.isfile(path), os.path.isdir(path)  # noqa: PTH112, PTH113 (they never raise)
    if is_folder and not (isinstance(given, str) and given in scenario_classes()):
        for file in _within(path):
            yield ReportSource(file.stem, file, partial(_read, file, overrides, options))
    elif isinstance(given, str) and path.suffix.casefold() not in (".toml", ".json") and not is_file:
        yield ReportSource(given, None, lambda: _named(given, overrides, options))
    else:
        name = path.resolve().parent.name if path.name == MANIFEST else path.stem
        yield ReportSource(name, path, partial(_read, path, overrides, options))


def _within(folder: Path) -> list[Path]:
    """A folder's studies, and the scenario files that none of them uses."""
    files, used = [], set()
    for file in sorted(folder.iterdir(), key=lambda each: each.name):
        if file.suffix.casefold() != ".toml" or file.name.startswith(".") or file.is_dir():
            continue
        with suppress(InputError):  # a file that cannot be read is kept, and fails in its turn
            document = read_toml(file)
            if is_study(document):
                used |= {beside(folder, name).resolve() for name in _scenarios_named(document)}
            elif is_house_rules(document) or file.name == "pyproject.toml":
                continue
        files.append(file)
    if not files:
        raise InputError(
            f"{folder}: This folder has no study or scenario file, with a name that ends in .toml."
        )
    return [file for file in files if file.resolve() not in used]


def _scenarios_named(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if fold(key) == "scenario" and isinstance(value, str) and value.isprintable():
            yield value
        elif fold(key) == "question" and isinstance(value, list):
            yield from (name for each in value if isinstance(each, dict) for name in _scenarios_named(each))


def _read(path: Path, overrides: Mapping[str, Any], options: Mapping[str, Any]) -> StudyPlan:
    is_manifest = path.suffix.casefold() == ".json"
    if not is_manifest and (path.suffix.casefold() != ".toml" or not is_study(read_toml(path))):
        return scenario_plan(load(path, overrides), path.stem, options)
    _refuse_overrides(overrides)
    if not is_manifest:
        return read_study(path, options)
    plan, version = read_manifest(path, options)
    if version != __version__:
        message = (
            f"{path} was made by version {version}, and this is {__version__}, so the numbers may differ."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return plan


def _named(name: str, overrides: Mapping[str, Any], options: Mapping[str, Any]) -> StudyPlan:
    scenario = load(name, overrides)
    return scenario_plan(scenario, scenario.scenario_name, options)


def _first_report(overrides: Mapping[str, Any], options: Mapping[str, Any]) -> StudyPlan:
    _refuse_overrides(overrides)
    with resources.as_file(resources.files("montecarlo") / "studies" / f"{FIRST_REPORT}.toml") as path:
        return read_study(path, options)


def _refuse_overrides(overrides: Mapping[str, Any]) -> None:
    if overrides:
        raise InputError("--set changes a scenario, not a study. In a study file, use its `set` table.")


def scenario_plan(scenario: Scenario, title: str, options: Mapping[str, Any]) -> StudyPlan:
    """A scenario's own page: what happens, how it unfolds, and one trial."""
    running = {**DEFAULTS, **options}
    asked = [
        Question(kind="run", **running),
        *([Question(kind="run", show="timeline", **running)] if scenario.step_limit() > 1 else []),
        Question(kind="narrate", **{**running, "method": "sample", "trials": 1}),
    ]
    # The rest of a docstring is about the defaults, which this scenario may have left.
    about = summary_of(type(scenario)).partition(". ")[0].rstrip(".")
    intro = f"{about}." if about else ""
    title = title if title == scenario.scenario_name else f"{title} ({scenario.scenario_name})"
    questions = [ResolvedQuestion(question, scenario, [Case({}, {}, scenario)]) for question in asked]
    return StudyPlan(title, intro.replace("{", "{{").replace("}", "}}"), "", questions, lists_rules=True)

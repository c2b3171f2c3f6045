"""Reads a study file into a plan, and reports all of its faults at once."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from montecarlo.balance.cases import MAX_CELLS, cells_of, changed, each_warning_once
from montecarlo.balance.phrases import label
from montecarlo.errors import InputError, InputWarning, under_key
from montecarlo.files import load, load_house_rules, read_toml, resolve_paths
from montecarlo.files.loader import ScenarioSource
from montecarlo.files.misplaced import homes, sifted
from montecarlo.files.paths import beside
from montecarlo.files.toml_reader import in_file, split_off
from montecarlo.findings.estimates import VARIANT, CaseKey
from montecarlo.params.fields import field_at
from montecarlo.params.names import fold
from montecarlo.params.overrides import flattened
from montecarlo.report.page.builder import validate
from montecarlo.report.study.faults import Faults
from montecarlo.report.study.plan import DEFAULT_SEED, ResolvedQuestion, StudyPlan
from montecarlo.report.study.schema import MAX_QUESTIONS, Question, Study
from montecarlo.runner.options import DEFAULT_TRIALS
from montecarlo.scenario.base import Scenario

DEFAULTS = {"method": "sample", "trials": DEFAULT_TRIALS, "seed": DEFAULT_SEED}
_STUDY_KEYS = homes([*Study.model_fields, "format"])
_UNDER_QUESTION = "to just below its [[question]] line"
# How a refusal reads when a name is misspelt, and not forbidden by the rules.
_MISSPELT = re.compile(r"Did you mean|Choose from")


def is_study(document: Mapping[str, Any]) -> bool:
    """Whether a TOML file's tables are a study, and not a scenario or house rules."""
    keys = {fold(key) for key in document}
    return bool(keys & {"question", "questions"}) or ("title" in keys and not keys & {"scenario", "rules"})


def read_study(path: Path, options: Mapping[str, Any] | None = None) -> StudyPlan:
    """`options` are a method, trials or seed to use in place of the file's."""
    document = read_toml(path)
    try:
        with each_warning_once():
            return _planned(document, path, options or {})
    except InputError as error:
        raise in_file(path, error) from None


def _planned(document: Mapping[str, Any], path: Path, options: Mapping[str, Any]) -> StudyPlan:
    faults = Faults()
    reserved, top = split_off(document, ["format", "question"])
    study = _salvaged(sifted(Study, top, {})[0], faults)
    tables = reserved.get("question")
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        faults.add("question", "Begin each question with the line [[question]], in double brackets.")
        tables = []
    if len(tables) > MAX_QUESTIONS:
        raise InputError(f"{len(tables):,} questions are past the limit of {MAX_QUESTIONS}. Split the study.")
    questions: list[ResolvedQuestion | str] = []
    for number, table in enumerate(tables, start=1):
        # A faulty question leaves its name, so that the placeholders that use it are not blamed too.
        questions.append(next((str(value) for key, value in table.items() if fold(key) == "name"), ""))
        with faults.under(f"question {number}"):
            kept, misplaced = sifted(Question, table, _STUDY_KEYS, _UNDER_QUESTION)
            faults.add(f"question {number}", "\n".join(misplaced))
            questions[-1] = _resolved(Question(**kept), study, path.parent, options)
    plan = StudyPlan(
        study.title.strip() or path.stem,
        study.intro,
        study.recommendation,
        [each for each in questions if isinstance(each, ResolvedQuestion)],
    )
    with faults.under(""):
        plan = replace(plan, validated=validate(plan, questions))
    faults.raise_any()
    return plan


def _salvaged(top: Mapping[str, Any], faults: Faults) -> Study:
    """The top level less its faulty keys, so that the questions can still be checked."""
    with faults.under(""):
        return Study(**top)
    sound = {}
    for key, value in top.items():
        with suppress(InputError):
            Study(**{key: value})
            sound[fold(key)] = value
    return Study(**sound)


def _resolved(asked: Question, study: Study, folder: Path, options: Mapping[str, Any]) -> ResolvedQuestion:
    faults = Faults(asked.faults())
    given = (options, dict(asked), dict(study), DEFAULTS)
    running = {key: next(each[key] for each in given if each.get(key) is not None) for key in DEFAULTS}
    question = asked.model_copy(update={**running, "labels": {**study.labels, **asked.labels}})
    with faults.under(""):
        resolved = _varied(question, _base(asked, study, folder), folder)
    faults.raise_any()
    return resolved


def _base(question: Question, study: Study, folder: Path) -> Scenario:
    """The study's `set` belongs to the study's scenario, so a question about another does without it."""
    name = question.scenario or study.scenario
    if not name:
        raise InputError(
            'scenario: Name one, here or at the top of the file, as in scenario = "gurps.march".'
        )
    with under_key("scenario"):
        source = ScenarioSource.of(
            beside(folder, name) if name.strip().casefold().endswith(".toml") else name
        )
    shared = study.set if not study.scenario or fold(name) == fold(study.scenario) else {}
    model = source.scenario_class
    _refuse_misplaced(model, shared, question)
    overrides = {
        fold(key): (key, value)
        for settings in (shared, question.set)
        for key, value in flattened(model, resolve_paths(model, settings, folder)).items()
    }
    house = study.house_rules if question.house_rules is None else question.house_rules
    files = {} if house is None else {"house_rules": [beside(folder, file) for file in house]}
    return source.load({**files, **dict(overrides.values())})


def _refuse_misplaced(model: type[Scenario], shared: Mapping[str, Any], question: Question) -> None:
    """The tables of a scenario's parameters may have caught keys of the study, or of each other."""
    outer = _STUDY_KEYS | homes(Question.model_fields, _UNDER_QUESTION)
    tables = [
        ("set", shared, _STUDY_KEYS),
        ("set", question.set, outer),
        ("over", question.over, outer),
        ("variant", question.variant, outer),
        *((f"variants.{name}", table, outer) for name, table in question.variants.items()),
    ]
    faults = Faults()
    for key, table, keys in tables:
        if isinstance(table, Mapping):
            where = f"to just below the heading of {key}"
            own = {name: value for name, value in table.items() if fold(name) != fold("house_rules")}
            faults.add("", "\n".join(sifted(model, own, keys, where, f"{key}.")[1]))
    faults.raise_any()


def _varied(question: Question, base: Scenario, folder: Path) -> ResolvedQuestion:
    if question.kind == "compare" and question.variant is not None:
        with under_key("variant"):
            variant = load(base, _overrides(question.variant, base, folder))
        return ResolvedQuestion(question, base, {"of": [VARIANT]}, {(VARIANT,): variant})
    faults, variants = Faults(), {}
    for name, given in question.variants.items():
        with faults.under(f"variants.{name}"):
            variants[name] = _overrides(given, base, folder)
            if not question.over:
                base.replace(variants[name])
    with faults.under("over"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Setting .* has no effect")  # each case is made again below
        grid = _grid(question.over, base, folder)
    faults.raise_any()
    if len(grid) * len(variants) > MAX_CELLS:
        raise InputError(f"That makes {len(grid) * len(variants):,} cases, and the limit is {MAX_CELLS:,}.")
    axes = {key: list(dict.fromkeys(labels[key] for labels, _ in grid)) for key in grid[0][0]}
    cells: dict[CaseKey, Scenario | str] = {}
    warned: list[tuple[dict[str, Any], list[str]]] = []
    for labels, overrides in grid:
        for name, changes in (variants or {"": {}}).items():
            if twice := {fold(key) for key in changes} & {fold(key) for key in overrides}:
                raise InputError(f"variants.{name}: It sets {min(twice)!r}, which `over` varies. Keep one.")
            with warnings.catch_warnings(record=True, action="always") as raised:
                scenario, reason = changed(base, {**changes, **overrides})
            if scenario is not None:
                warned.append((labels, [str(each.message) for each in raised]))
            if _MISSPELT.search(reason):
                raise InputError(reason)
            cells[(*labels.values(), *([name] if variants else []))] = scenario or reason
    _warn_again(warned)
    for name in variants or [""]:
        its = [case for cell, case in cells.items() if not variants or cell[-1] == name]
        if all(isinstance(case, str) for case in its):
            place = f"variants.{name}" if variants else "over"
            raise InputError(f"{place}: None of these cases is allowed. {its[0]}")
    return ResolvedQuestion(question, base, axes | ({VARIANT: list(variants)} if variants else {}), cells)


def _warn_again(cases: Sequence[tuple[Mapping[str, Any], list[str]]]) -> None:
    """A varied key that has no effect in only some cases is a finding, and no slip of the author's."""
    for message in dict.fromkeys(message for _, messages in cases for message in messages):
        key = next((key for key in cases[0][0] if message.startswith(f"Setting {key} has no effect")), None)
        # One value may be the scenario's own, which is no change and so never warns.
        if key is None or len({labels[key] for labels, messages in cases if message not in messages}) < 2:
            warnings.warn(message, InputWarning, stacklevel=2)


def _grid(
    over: Mapping[str, Any], base: Scenario, folder: Path
) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each combination's labels and overrides."""
    axes = {key: _axis(key, typed, base, folder) for key, typed in _dotted(over)}
    return [(cell.labels, cell.overrides) for cell in cells_of(base, axes)] if axes else [({}, {})]


def _axis(key: str, typed: Any, base: Scenario, folder: Path) -> Any:
    """A file goes by its name as typed, wherever the study lies."""
    placed, field = resolve_paths(type(base), {key: typed}, folder.absolute())[key], field_at(type(base), key)
    if placed == typed or field is None or field.group is None:
        return typed
    if isinstance(placed, str):
        is_roster = isinstance(field.group.from_text(placed), list | tuple)
        return placed if is_roster else {typed: placed}
    for file in (each for each in placed if isinstance(each, str)):
        field.group.from_text(file)  # so that a bad file is a fault, and not a case that the rules forbid
    named = dict(zip(map(label, typed), placed, strict=True))
    if len(named) < len(typed):
        raise InputError(f"{key}: Two of its values read alike. Name each under `variants`.")
    return named


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _overrides(variant: Any, base: Scenario, folder: Path) -> dict[str, Any]:
    """A variant is a house-rule file, or a table of changes."""
    if isinstance(variant, str):
        return load_house_rules(beside(folder, variant)).overrides_for(base)
    if not isinstance(variant, Mapping):
        raise InputError(f"{variant!r} will not do: give a table of changes, or a house-rule file's name.")
    return flattened(type(base), resolve_paths(type(base), variant, folder))

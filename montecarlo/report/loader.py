"""Reads a study file into a plan, and reports all of its faults at once."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from montecarlo.balance.cases import Case, cases_of, each_warning_once, keys_in
from montecarlo.disk.text import read_text
from montecarlo.errors import Faults, InputError, UnknownNameError, raise_any, under_key
from montecarlo.files import load, load_house_rules, read_toml, resolve_paths
from montecarlo.files.house_rules import listed_files
from montecarlo.files.loader import ScenarioSource
from montecarlo.files.misplaced import homes, sifted
from montecarlo.files.paths import beside
from montecarlo.files.toml_reader import in_file, split_off
from montecarlo.findings.estimates import VARIANT
from montecarlo.findings.phrases import label
from montecarlo.params.fields import field_at
from montecarlo.params.names import fold
from montecarlo.params.overrides import dotted, flattened
from montecarlo.report.page.builder import validate
from montecarlo.report.study.plan import DEFAULT_SEED, ResolvedQuestion, StudyPlan
from montecarlo.report.study.schema import MAX_QUESTIONS, Question, Study
from montecarlo.runner.options import DEFAULT_TRIALS
from montecarlo.scenario.base import Scenario

DEFAULTS = {"method": "sample", "trials": DEFAULT_TRIALS, "seed": DEFAULT_SEED}
_STUDY_KEYS = homes([*Study.model_fields, "format"])
_UNDER_QUESTION = "to just below its [[question]] line"


def is_study(document: Mapping[str, Any]) -> bool:
    """Whether a TOML file's tables are a study, and not a scenario or house rules."""
    keys = {fold(key) for key in document}
    return bool(keys & {"question", "questions"}) or ("title" in keys and not keys & {"scenario", "rules"})


def read_study(path: Path, options: Mapping[str, Any] | None = None) -> StudyPlan:
    """`options` are a method, trials or seed to use in place of the file's."""
    document = read_toml(path)
    with in_file(path), each_warning_once():
        return _planned(document, path, options or {})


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
    with faults.under():
        plan = replace(plan, validated=validate(plan, questions))
    raise_any(faults)
    return replace(plan, files=_house_rule_files(study, plan, path.parent))


def _house_rule_files(study: Study, plan: StudyPlan, folder: Path) -> list[tuple[str, str]]:
    """The name and text of each that the study names, and of those that they include."""
    names: list[str] = []
    for question in (each.question for each in plan.questions):
        names += (study.house_rules if question.house_rules is None else question.house_rules) or ()
        for variant in filter(None, (question.variant, *question.variants.values())):
            named = (
                variant
                if isinstance(variant, str)
                else split_off(variant, ["house_rules"])[0].get("house_rules")
            )
            names += listed_files(named)
    paths = [
        path for name in dict.fromkeys(names) for path, _ in load_house_rules(beside(folder, name)).layers
    ]
    return list(dict.fromkeys((path.name, "\n".join(read_text(path).splitlines()) + "\n") for path in paths))


def _salvaged(top: Mapping[str, Any], faults: Faults) -> Study:
    """The top level less its faulty keys, so that the questions can still be checked."""
    with faults.under():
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
    for key in ("tactics", "challenge"):
        running[key] = next((each[key] for each in given if each.get(key) is not None), None)
    if asked.kind == "best_tactics" and asked.method is None and running["method"] == "sample":
        running["method"] = "auto"  # only the question itself can ask for a search where it could be solved
    question = asked.model_copy(update={**running, "labels": {**study.labels, **asked.labels}})
    with faults.under():
        resolved = _varied(question, _base(asked, study, folder), folder)
    raise_any(faults)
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
        ("for_every", question.for_every, outer),
        ("variant", question.variant, outer),
        *((f"variants.{name}", table, outer) for name, table in question.variants.items()),
    ]
    faults = Faults()
    for key, table, keys in tables:
        if isinstance(table, Mapping):
            where = f"to just below the heading of {key}"
            own = {name: value for name, value in table.items() if fold(name) != fold("house_rules")}
            faults.add("", "\n".join(sifted(model, own, keys, where, f"{key}.")[1]))
    raise_any(faults)


def _varied(question: Question, base: Scenario, folder: Path) -> ResolvedQuestion:
    if question.kind == "compare" and question.variant is not None:
        with under_key("variant"):
            variant = load(base, _overrides(question.variant, base, folder))
        return ResolvedQuestion(question, base, [Case({}, {"of": VARIANT}, variant)])
    faults, variants = Faults(), {}
    for name, given in question.variants.items():
        with faults.under(f"variants.{name}"):
            variants[name] = _overrides(given, base, folder)
            if not question.over:
                base.replace(variants[name])
    with faults.under("over"):
        over = {key: _axis(key, typed, base, folder) for key, typed in dotted(question.over).items()}
    with faults.under("for_every"):
        every = {key: _axis(key, typed, base, folder) for key, typed in dotted(question.for_every).items()}
        question = question.model_copy(update={"for_every": dotted(question.for_every)})
    raise_any(faults)
    if not over and not variants:
        return ResolvedQuestion(question, base, [Case({}, {}, base)])
    cases = cases_of(base, over, variants, every)
    for case in cases:
        # A sweep marks the row and goes on. A study is published, so it must not pass a slip off as a rule.
        if isinstance(case.error, UnknownNameError):
            raise InputError(case.reason)
    for name in variants or [""]:
        its = [case for case in cases if not variants or case.labels[VARIANT] == name]
        if all(case.error for case in its):
            place = f"variants.{name}" if variants else "over"
            raise InputError(f"{place}: None of these cases is allowed. {its[0].reason}")
    return ResolvedQuestion(question, base, cases)


def _axis(key: str, typed: Any, base: Scenario, folder: Path) -> Any:
    """A file goes by its name as typed, wherever the study lies."""
    key = keys_in(type(base), key)[0]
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


def _overrides(variant: Any, base: Scenario, folder: Path) -> dict[str, Any]:
    """A variant is a house-rule file, or a table of changes."""
    if isinstance(variant, str):
        return load_house_rules(beside(folder, variant)).overrides_for(base)
    if not isinstance(variant, Mapping):
        raise InputError(f"{variant!r} will not do: give a table of changes, or a house-rule file's name.")
    return flattened(type(base), resolve_paths(type(base), variant, folder))

"""Writes a plan as self-contained JSON, and reads it back."""

import copy
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from montecarlo.balance.cases import Case
from montecarlo.errors import InputError
from montecarlo.files.catalog import scenario_class
from montecarlo.files.toml_reader import in_file
from montecarlo.params.fields import field_at
from montecarlo.report.study.plan import ResolvedQuestion, StudyPlan
from montecarlo.report.study.schema import Question
from montecarlo.scenario.base import Scenario
from montecarlo.version import __version__

MANIFEST, FORMAT = "manifest.json", 1
_KIND = "montecarlo report"
# What a question's resolved scenarios stand in for.
_RESOLVED = {"scenario", "house_rules", "set", "over", "variants", "variant"}


def manifest_of(plan: StudyPlan) -> bytes:
    scenarios: dict[str, Any] = {}
    for resolved in plan.questions:
        scenarios.setdefault(resolved.base.scenario_name, resolved.base.model_dump(mode="json"))
    document = {
        "manifest": _KIND,
        "format": FORMAT,
        "version": __version__,
        "title": plan.title,
        "intro": plan.intro,
        "recommendation": plan.recommendation,
        "lists_rules": plan.lists_rules,
        "files": plan.files,
        "questions": [_stored(resolved, scenarios) for resolved in plan.questions],
        # Each in full. A question holds its changes to one of these, and each case its further changes.
        "scenarios": scenarios,
    }
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def read_manifest(path: Path, options: Mapping[str, Any]) -> tuple[StudyPlan, str]:
    """The plan, and the version that made it."""
    with in_file(path):
        try:
            document = json.loads(path.read_bytes())
            if document["manifest"] != _KIND:
                raise KeyError
            if document["format"] > FORMAT:
                raise InputError(f"This is in format {document['format']}. Install a newer montecarlo.")
            texts = [str(document[key]) for key in ("title", "intro", "recommendation")]
            questions = [_restored(each, document["scenarios"], options) for each in document["questions"]]
            files = [(str(name), str(text)) for name, text in document.get("files", ())]
            plan = StudyPlan(texts[0], texts[1], texts[2], questions, document["lists_rules"], files=files)
            return plan, document["version"]
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"This cannot be read. {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                "This is not a manifest that `montecarlo report` wrote, or it is damaged."
            ) from None


def _stored(resolved: ResolvedQuestion, scenarios: Mapping[str, Any]) -> dict[str, Any]:
    base = resolved.base.model_dump(mode="json")
    cases = [
        {"at": case.key, "refused": case.reason}
        if case.scenario is None
        else {"at": case.key, "changes": dict(_changes(base, case.scenario.model_dump(mode="json"), ""))}
        for case in resolved.cases
    ]
    return {
        "question": resolved.question.model_dump(mode="json", exclude=_RESOLVED, exclude_defaults=True),
        "scenario": resolved.base.scenario_name,
        "changes": dict(_changes(scenarios[resolved.base.scenario_name], base, "")),
        # A list, since their order matters.
        "axes": [{"key": key, "values": values} for key, values in resolved.axes.items()],
        "cases": cases,
    }


def _restored(
    stored: Mapping[str, Any], scenarios: Mapping[str, Any], options: Mapping[str, Any]
) -> ResolvedQuestion:
    model = scenario_class(stored["scenario"])
    base = _patched(scenarios[stored["scenario"]], stored["changes"])
    keys, cases = [axis["key"] for axis in stored["axes"]], []
    for case in stored["cases"]:
        labels = dict(zip(keys, case["at"], strict=True))
        if "refused" in case:
            cases.append(Case({}, labels, None, InputError(case["refused"])))
        else:
            cases.append(Case({}, labels, _built(model, _patched(base, case["changes"]))))
    return ResolvedQuestion(Question(**{**stored["question"], **options}), _built(model, base), cases)


def _built(model: type[Scenario], values: Mapping[str, Any]) -> Scenario:
    """A manifest states every rule of its day, so one that it lacks is set to play as that release did."""
    rules = field_at(model, "rules")
    if former := getattr(rules and rules.group, "_formerly", None):
        values = {**values, "rules": {**former, **values["rules"]}}
    return model(**values)


def _changes(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """The values that differ, each of which replaces its like outright."""
    for key, value in new.items():
        if value == old[key]:
            continue
        alike = isinstance(value, dict) and isinstance(old[key], dict) and list(value) == list(old[key])
        if alike and not any("." in name for name in value):
            yield from _changes(old[key], value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _patched(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    values = copy.deepcopy(dict(base))
    for key, value in changes.items():
        *outer, last = key.split(".")
        table = values
        for name in outer:
            table = table[name]
        table[last] = value
    return values

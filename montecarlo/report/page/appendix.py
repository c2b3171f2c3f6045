"""A report's appendix: its inputs, its readings of the rule text, and its departures from that text."""

from collections.abc import Callable, Iterator, Sequence
from weakref import finalize

from montecarlo.display import TextTable
from montecarlo.findings.phrases import listed, shown
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.params.units import amount_text
from montecarlo.report.study.plan import ResolvedQuestion, StudyPlan
from montecarlo.scenario.base import Scenario

_READINGS = {
    "switch": "Wording that can be read more than one way",
    "assumed": "Numbers that the text does not give, and so are assumed",
    "limit": "Cut-offs that are no part of the rules",
}
_EMPTY: tuple[object, ...] = (None, "", (), {})
_LISTED: dict[int, list[Parameter]] = {}


def changes(plan: StudyPlan) -> list[TextTable]:
    """The rules that differ from the text's, whether throughout a question or in some of its cases."""
    rows = _rows(
        plan, lambda each: is_rule(each) and each.in_force != each.default and each.value is not None
    )
    return [_sheet("Where these rules differ from the text's", rows)] if rows else []


def readings(plan: StudyPlan) -> list[TextTable]:
    return [
        _sheet(title, rows)
        for kind, title in _READINGS.items()
        if (rows := _rows(plan, lambda each, kind=kind: each.kind == kind and each.in_force is not None))  # type: ignore[misc]
    ]


def inputs(plan: StudyPlan) -> list[TextTable]:
    """Each scenario in full where it first comes, and after that only what differs."""
    sheets, first, rows = [], {}, []
    for number, resolved in enumerate(plan.questions, start=1):
        base, name = resolved.base, resolved.base.scenario_name
        if name not in first:
            first[name] = number, base
            where = "" if plan.lists_rules else f", as in question {number}"
            title = f"Every setting of {name}{where}"
            own = [each for each in parameters_of(base) if each.value not in (*_EMPTY, each.default)]
            if plan.lists_rules:
                sheets.append(_listing("Changed from the defaults", own))
            sheets.append(_listing(title, [each for each in parameters_of(base) if not is_rule(each)]))
            if plan.lists_rules:
                sheets.append(
                    _listing("Every number of the rules", list(filter(is_rule, parameters_of(base))))
                )
        elif changed := differences(first[name][1], base):
            rows.append([str(number), f"against question {first[name][0]}", changed])
        rows += [[str(number), *case] for case in _named_cases(resolved)]
    sheets.append(TextTable("What each question and case changes", ["question", "case", "changes"], rows))
    return [sheet for sheet in sheets if sheet.rows]


def differences(base: Scenario, other: Scenario, ignored: Sequence[str] = ()) -> str:
    before = {each.key: each.value for each in parameters_of(base)}
    after = {each.key: each for each in parameters_of(other)}
    changed = [
        f"{key} = {value_text(each.value, each)}"
        for key, each in after.items()
        if key not in ignored
        and each.value != before.get(key)
        and (key in before or each.value not in _EMPTY)
    ]
    if gone := [key for key, value in before.items() if key not in after and value not in _EMPTY]:
        changed.append(f"without {listed(dict.fromkeys('.'.join(key.split('.')[:3]) for key in gone))}")
    return "; ".join(changed)


def _named_cases(resolved: ResolvedQuestion) -> Iterator[tuple[str, str]]:
    """What a variant or a file sets, which its name alone does not say."""
    for key, values in resolved.axes.items():
        for value in values:
            case = next(
                (each.scenario for each in resolved.cases if each.scenario and each.labels[key] == value),
                None,
            )
            if case and isinstance(value, str) and all(each.key != key for each in parameters_of(case)):
                yield value, differences(resolved.base, case, list(resolved.axes)) or "nothing"


def _rows(plan: StudyPlan, wanted: Callable[[Parameter], bool]) -> list[list[str]]:
    """A row for each parameter and value, with the questions in which it has that value."""
    found: dict[tuple[str, ...], list[str]] = {}
    for number, resolved in enumerate(plan.questions, start=1):
        scenarios = resolved.scenarios + ([resolved.base] if resolved.question.kind == "compare" else [])
        keys = {each.key: each for case in scenarios for each in parameters_of(case) if wanted(each)}
        values: dict[str, list[str]] = {key: [] for key in keys}
        for each in (each for case in scenarios for each in parameters_of(case) if each.key in keys):
            values[each.key].append(value_text(each.in_force, each))
        for key, each in keys.items():
            tried = list(dict.fromkeys(values[key]))
            here = tried[0] if len(tried) == 1 else f"tried as {' / '.join(tried)}"
            found.setdefault((key, here, value_text(each.default, each), each.meaning), []).append(
                str(number)
            )
    return [
        [key, here, usual, "all" if len(numbers) == len(plan.questions) else ", ".join(numbers), meaning]
        for (key, here, usual, meaning), numbers in found.items()
    ]


def _sheet(title: str, rows: list[list[str]]) -> TextTable:
    header = ["name", "in force", "by default", "questions", "meaning"]
    if all(row[3] == "all" for row in rows):
        header, *rows = ([*row[:3], row[4]] for row in (header, *rows))
    return TextTable(title, header, rows)


def has_rules(plan: StudyPlan) -> bool:
    return any(is_rule(each) for resolved in plan.questions for each in parameters_of(resolved.base))


def _listing(title: str, listing: Sequence[Parameter]) -> TextTable:
    rows = [[each.key, value_text(each.in_force, each), each.meaning] for each in listing]
    return TextTable(title, ["parameter", "value", "meaning"], rows)


def value_text(value: object, parameter: Parameter) -> str:
    if value is None:
        return "not set"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return amount_text(value, parameter.unit)
    return shown(value)


def is_rule(parameter: Parameter) -> bool:
    return parameter.key.startswith("rules.")


def parameters_of(scenario: Scenario) -> list[Parameter]:
    """Remembered by identity, since a user's scenario need not be hashable."""
    if id(scenario) not in _LISTED:
        _LISTED[id(scenario)] = parameters(scenario)
        finalize(scenario, _LISTED.pop, id(scenario))
    return _LISTED[id(scenario)]

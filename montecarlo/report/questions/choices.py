"""Answers a tune question, by applying `tune`'s ranking to the question's own cases."""

import math
from dataclasses import replace

from montecarlo.balance.goal import Goal, Limit
from montecarlo.balance.tuner import tuned
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import under_key
from montecarlo.findings.estimates import Numbers
from montecarlo.findings.finding import DataTable
from montecarlo.report.questions.context import Answer, Context, blank_numbers, how_found
from montecarlo.report.questions.marks import marks_for
from montecarlo.report.questions.runs import sweep_table
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.report.study.schema import Amount, Question, amount


def blank(resolved: ResolvedQuestion) -> Numbers:
    numbers = blank_numbers(resolved, takes_thresholds=False, is_tuning=True)
    _goal(resolved.question, numbers)
    return replace(numbers, default=numbers.cells()[0])


def answer(context: Context) -> Answer:
    resolved, goal = context.resolved, _goal(context.resolved.question, context.blank)
    names = list(dict.fromkeys([*goal.metrics, *(each.metric for each in context.measures(()))]))
    found = tuned(
        resolved.base, resolved.cases, goal, context.plan, [*names, *(each.metric for each in context.quoted)]
    )
    by_cell = {each.cell.key: each for each in found.standings}
    standings = [by_cell[case.key] for case in resolved.cases]
    for each in standings:
        context.require(each.cell, goal.why_not(each.figures))
    numbers = context.labelled(found.numbers)
    measures = list(map(numbers.measure, names))
    figures = [
        found.chart(numbers, [each], marks_for(resolved.question.marks, numbers, [each])) for each in measures
    ]
    table = sweep_table(context, numbers, measures, found.remarks(numbers))
    verdicts = ["not allowed" if each.cell.scenario is None else each.verdict for each in standings]
    sheet = replace(
        table.sheet,
        header=[*table.sheet.header, "verdict"],
        rows=[[*row, verdict] for row, verdict in zip(table.sheet.rows, verdicts, strict=True)],
    )
    data = table.data.copy()
    data.insert(len(data.columns), "verdict", [each for each in verdicts for _ in numbers.metrics], True)
    return Answer(
        numbers,
        found.choice(numbers, measures)[1],
        figures,
        [DataTable(sheet, data)],
        how_found((each.figures.method for each in standings), context.plan),
        found.run_notes(numbers),
        is_summary=True,
    )


def _goal(question: Question, numbers: Numbers) -> Goal:
    def level(key: str, name: str, given: Amount) -> tuple[MetricInfo, float]:
        with under_key(key):
            info = numbers.measure(name).info
            return info, amount(given, info.name, info.is_chance)

    limits = tuple(
        Limit(*level(key, name, given), is_ceiling=key == "at_most")
        for key, bounds in (("at_most", question.at_most), ("at_least", question.at_least))
        for name, given in bounds.items()
    )
    if question.target is not None:
        return Goal(*level("target", question.metric[0], question.target), limits)
    info = numbers.measure(str(question.minimize or question.maximize)).info
    return Goal(info, -math.inf if question.minimize else math.inf, limits)

"""Answers a tune question, by applying `tune`'s ranking to the question's own cases."""

from dataclasses import replace

from montecarlo.balance.tuning.goal import LEAST, MOST, Goal, aims_of
from montecarlo.balance.tuning.tuner import case_count, tuned
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import under_key
from montecarlo.findings.estimates import Numbers
from montecarlo.findings.finding import DataTable
from montecarlo.report.questions.context import Answer, Context, blank_numbers, how_found
from montecarlo.report.questions.marks import marks_for
from montecarlo.report.questions.runs import sweep_table
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.report.study.schema import Amount, amount
from montecarlo.tactics.goal import Limit


def blank(resolved: ResolvedQuestion) -> Numbers:
    numbers = blank_numbers(
        resolved, takes_thresholds=False, is_tuning=True, every=tuple(resolved.question.for_every)
    )
    _goal(resolved, numbers)
    return replace(numbers, default=numbers.cells()[0])


def answer(context: Context) -> Answer:
    resolved, goal = context.resolved, _goal(context.resolved, context.blank)
    names = list(dict.fromkeys([*goal.metrics, *(each.metric for each in context.measures(()))]))
    also = [*names, *(each.metric for each in context.quoted)]
    found = tuned(resolved.base, resolved.cases, context.blank.every, goal, context.plan, also)
    ran = {
        cell.key: (each, figures)
        for each in found.standings
        for cell, figures in zip(each.cells, each.figures, strict=True)
    }
    for case in resolved.cases:
        context.require(case, goal.why_not([ran[case.key][1]]))
    numbers = context.labelled(found.numbers)
    measures = list(map(numbers.measure, names))
    figures = [
        found.chart(numbers, [each], marks_for(resolved.question.marks, numbers, [each])) for each in measures
    ]
    table = sweep_table(context, numbers, measures, found.remarks(numbers))
    verdicts = [ran[case.key][0].word for case in resolved.cases]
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
        how_found((figures.method for _, figures in ran.values()), context.plan),
        found.run_notes(numbers),
        is_summary=True,
    )


def _goal(resolved: ResolvedQuestion, numbers: Numbers) -> Goal:
    def level(info: MetricInfo, given: Amount) -> float:
        return amount(given, info.name, info.is_chance)

    question, limits = resolved.question, []
    for key, bounds in (("at_most", question.at_most), ("at_least", question.at_least)):
        with under_key(key):
            for name, given in bounds.items():
                info = numbers.measure(name).info
                limits.append(Limit(info, level(info, given), is_ceiling=key == "at_most"))
    if question.minimize or question.maximize:
        wanted = {str(question.minimize or question.maximize): LEAST if question.minimize else MOST}
    else:
        wanted = (
            question.target if isinstance(question.target, dict) else {question.metric[0]: question.target}
        )
    with under_key("minimize" if question.minimize else "maximize" if question.maximize else "target"):
        aimed = [(numbers.measure(name).info, given) for name, given in wanted.items()]
        return Goal(aims_of(aimed, case_count(resolved.cases, numbers.every), level), tuple(limits))

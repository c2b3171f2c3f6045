"""Answers a tune question, by applying `tune`'s ranking to the question's own cases."""

import math
from dataclasses import replace

from montecarlo.balance import Tuning, verdicts
from montecarlo.balance.cases import Case
from montecarlo.balance.goal import Goal, Limit
from montecarlo.balance.measurement import measured
from montecarlo.balance.verdicts import Standing
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError, under_key
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import DataTable
from montecarlo.report.questions import charts
from montecarlo.report.questions.context import Answer, Context, blank_numbers, distinct, how_found
from montecarlo.report.questions.runs import sweep_table
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.report.study.schema import Amount, MarkSpec, Question, amount

_MAX_RIVALS = 3
_SIDES = {True: "at most", False: "at least"}


def blank(resolved: ResolvedQuestion) -> Numbers:
    numbers = blank_numbers(resolved, takes_thresholds=False, is_tuning=True)
    _goal(resolved.question, numbers)
    return replace(numbers, default=numbers.cells()[0])


def answer(context: Context) -> Answer:
    resolved, plan = context.resolved, context.plan
    goal = _goal(resolved.question, context.blank)
    measures = distinct([*map(context.blank.measure, goal.metrics), *context.measures(())])
    candidates = [
        Case(
            {},
            dict(zip(resolved.axes, cell, strict=True)),
            *((None, case) if isinstance(case, str) else (case, "")),
        )
        for cell, case in resolved.cells.items()
    ]
    with plan.pool() as pool:
        found = measured(candidates, plan, pool, [each.metric for each in (*measures, *context.quoted)])
        for candidate, its_figures in zip(candidates, found, strict=True):
            if candidate.scenario is not None and (why := goal.why_not(its_figures)):
                raise InputError(f"{candidate}: {why}")
        standings = verdicts.judged(candidates, found, goal, plan, pool)
    by_cell = {_cell(each): each for each in standings}
    best = _cell(standings[0]) if standings[0].verdict == verdicts.BEST else None
    numbers = replace(
        context.blank,
        default=best,
        read=lambda cell, each: by_cell[cell].fairest[each.metric],
        was_run=lambda cell: by_cell[cell].cell.scenario is not None,
    )
    headline, sentence = _verdict(numbers, goal, standings, measures)
    marks = [*resolved.question.marks, *_marks(goal)]
    figures = [
        charts.sweep_figure(numbers, [each], marks, headline if each is measures[0] else "")
        for each in measures
    ]
    table = sweep_table(context, numbers, measures)
    judgements = [
        "not allowed" if by_cell[cell].cell.scenario is None else by_cell[cell].verdict
        for cell in numbers.cells()
    ]
    remarks = Tuning(resolved.base, goal, candidates, found, standings, plan.seed).remarks()
    sheet = replace(
        table.sheet,
        header=[*table.sheet.header, "verdict"],
        rows=[[*row, verdict] for row, verdict in zip(table.sheet.rows, judgements, strict=True)],
        notes=[*table.sheet.notes, *(remark for remark in remarks if not remark.startswith("Not allowed"))],
    )
    data = table.data.copy()
    data.insert(len(data.columns), "verdict", [each for each in judgements for _ in numbers.metrics], True)
    return Answer(
        numbers,
        charts.passage(sentence, numbers, measures),
        figures,
        [DataTable(sheet, data)],
        how_found((each.method for each in found if each.method), plan),
        [note for each in found for note in each.notes],
        is_summary=True,
    )


def _cell(standing: Standing) -> CaseKey:
    return tuple(standing.cell.labels.values())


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
    info = numbers.measure(question.minimize or question.maximize).info
    return Goal(info, -math.inf if question.minimize else math.inf, limits)


def _marks(goal: Goal) -> list[MarkSpec]:
    levels = [(limit.info, _SIDES[limit.is_ceiling], limit.bound) for limit in goal.limits]
    if math.isfinite(goal.target):
        levels.append((goal.info, "target:", goal.target))
    return [
        MarkSpec(label=f"{words} {phrases.bound(value, info)}", value=value, metric=info.name)
        for info, words, value in levels
    ]


def _verdict(
    numbers: Numbers, goal: Goal, standings: list[Standing], measures: list[Measure]
) -> tuple[str, str]:
    """A headline and a few sentences."""
    first = _cell(standings[0])
    figures = charts.statement(numbers, measures, first).text
    limits = phrases.listed(
        f"{each.info.meaning} {_SIDES[each.is_ceiling]} {phrases.bound(each.bound, each.info)}"
        for each in goal.limits
    )
    if numbers.default is None:
        return (
            "Nothing tried keeps the limits",
            f"Nothing tried keeps {limits}. The nearest is {numbers.describe(first)}. {figures}",
        )
    aim = f"bring {goal.info.meaning} nearest {phrases.bound(goal.target, goal.info)}"
    if math.isinf(goal.target):
        aim = f"make {goal.info.meaning} as {'high' if goal.target > 0 else 'low'} as can be"
    words = f"To {aim}{f', with {limits}' if limits else ''}, choose {numbers.describe(first)}. {figures}"
    if any(limit.is_in_doubt(standings[0].fairest) for limit in goal.limits):
        words += " That is too near a limit to be sure that it keeps it: try more trials."
    for verdict, lead in (
        (verdicts.EQUAL, "Just as good"),
        (verdicts.TOO_CLOSE, "Too close to tell from it"),
    ):
        if rivals := [numbers.describe(_cell(each)) for each in standings if each.verdict == verdict]:
            more = len(rivals) - _MAX_RIVALS
            words += f" {lead}: {'; '.join(rivals[:_MAX_RIVALS])}{f' and {more} more' if more > 0 else ''}."
    return f"The best choice is {numbers.describe(first)}", words

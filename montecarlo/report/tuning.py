"""Answers a tune question, with the judging of `tune` over the question's own cases."""

import math
from dataclasses import replace

from montecarlo.balance import Tuning, judging
from montecarlo.balance.goal import Goal, Limit
from montecarlo.balance.grid import Cell as Candidate
from montecarlo.balance.judging import Standing
from montecarlo.balance.measuring import measured
from montecarlo.engine.scoring import MetricInfo
from montecarlo.errors import InputError, under_key
from montecarlo.report import charts, wording
from montecarlo.report.answer import Answer, Asking, blank_numbers, distinct, how_found
from montecarlo.report.numbers import Cell, Measure, Numbers
from montecarlo.report.page import Table
from montecarlo.report.plan import Inquiry
from montecarlo.report.running import sweep_table
from montecarlo.report.study import Amount, Mark, Question, amount

_MOST_RIVALS = 3
_SIDES = {True: "at most", False: "at least"}


def blank(inquiry: Inquiry) -> Numbers:
    numbers = blank_numbers(inquiry, takes_thresholds=False, is_tuning=True)
    _goal(inquiry.question, numbers)
    return replace(numbers, default=numbers.cells()[0])


def answer(asking: Asking) -> Answer:
    inquiry, plan = asking.inquiry, asking.plan
    goal = _goal(inquiry.question, asking.blank)
    measures = distinct([*map(asking.blank.measure, goal.metrics), *asking.measures(())])
    candidates = [
        Candidate(
            {},
            dict(zip(inquiry.axes, cell, strict=True)),
            *((None, case) if isinstance(case, str) else (case, "")),
        )
        for cell, case in inquiry.cells.items()
    ]
    with plan.crew() as crew:
        found = measured(candidates, plan, crew, [each.metric for each in (*measures, *asking.quoted)])
        for candidate, its_figures in zip(candidates, found, strict=True):
            if candidate.scenario is not None and (why := goal.why_not(its_figures)):
                raise InputError(f"{candidate}: {why}")
        standings = judging.judged(candidates, found, goal, plan, crew)
    by_cell = {_cell(each): each for each in standings}
    best = _cell(standings[0]) if standings[0].verdict == judging.BEST else None
    numbers = replace(
        asking.blank,
        default=best,
        read=lambda cell, each: by_cell[cell].fairest[each.metric],
        was_run=lambda cell: by_cell[cell].cell.scenario is not None,
    )
    headline, sentence = _verdict(numbers, goal, standings, measures)
    marks = [*inquiry.question.marks, *_marks(goal)]
    figures = [
        charts.sweep_figure(numbers, [each], marks, headline * (each is measures[0])) for each in measures
    ]
    table = sweep_table(asking, numbers, measures)
    verdicts = [
        "not allowed" if by_cell[cell].cell.scenario is None else by_cell[cell].verdict
        for cell in numbers.cells()
    ]
    remarks = Tuning(inquiry.base, goal, candidates, found, standings, plan.seed).remarks()
    sheet = replace(
        table.sheet,
        header=[*table.sheet.header, "verdict"],
        rows=[[*row, verdict] for row, verdict in zip(table.sheet.rows, verdicts, strict=True)],
        notes=[*table.sheet.notes, *(remark for remark in remarks if not remark.startswith("Not allowed"))],
    )
    data = table.data.copy()
    data.insert(len(data.columns), "verdict", [each for each in verdicts for _ in numbers.metrics], True)
    return Answer(
        numbers,
        charts.passage(sentence, numbers, measures),
        figures,
        [Table(sheet, data)],
        how_found((each.method for each in found if each.method), plan),
        [note for each in found for note in each.notes],
        is_summary=True,
    )


def _cell(standing: Standing) -> Cell:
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


def _marks(goal: Goal) -> list[Mark]:
    levels = [(limit.info, _SIDES[limit.is_ceiling], limit.bound) for limit in goal.limits]
    levels += [(goal.info, "target:", goal.target)] * math.isfinite(goal.target)
    return [
        Mark(label=f"{words} {wording.bound(value, info)}", value=value, metric=info.name)
        for info, words, value in levels
    ]


def _verdict(
    numbers: Numbers, goal: Goal, standings: list[Standing], measures: list[Measure]
) -> tuple[str, str]:
    """A headline and a few sentences."""
    first = _cell(standings[0])
    figures = charts.statement(numbers, measures, first).text
    limits = wording.listed(
        f"{each.info.meaning} {_SIDES[each.is_ceiling]} {wording.bound(each.bound, each.info)}"
        for each in goal.limits
    )
    if numbers.default is None:
        return (
            "Nothing tried keeps the limits",
            f"Nothing tried keeps {limits}. The nearest is {numbers.describe(first)}. {figures}",
        )
    aim = f"bring {goal.info.meaning} nearest {wording.bound(goal.target, goal.info)}"
    if math.isinf(goal.target):
        aim = f"make {goal.info.meaning} as {'high' if goal.target > 0 else 'low'} as can be"
    words = f"To {aim}{f', with {limits}' * bool(limits)}, choose {numbers.describe(first)}. {figures}"
    if any(limit.is_in_doubt(standings[0].fairest) for limit in goal.limits):
        words += " That is too near a limit to be sure that it keeps it: try more trials."
    for verdict, lead in ((judging.EQUAL, "Just as good"), (judging.TOO_CLOSE, "Too close to tell from it")):
        if rivals := [numbers.describe(_cell(each)) for each in standings if each.verdict == verdict]:
            more = len(rivals) - _MOST_RIVALS
            words += f" {lead}: {'; '.join(rivals[:_MOST_RIVALS])}{f' and {more} more' * (more > 0)}."
    return f"The best choice is {numbers.describe(first)}", words

"""Answers a run or a sweep with timelines: its metrics step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from montecarlo.balance.measurement import Needs
from montecarlo.engine.program.metrics import MetricEvaluator, MetricInfo, metrics_of
from montecarlo.engine.program.program import program_of
from montecarlo.findings import charts
from montecarlo.findings.estimates import Numbers
from montecarlo.findings.timeline import step_by_step
from montecarlo.findings.trend import tabled_steps
from montecarlo.params.names import NameTable
from montecarlo.report.questions.context import (
    Answer,
    Context,
    blank_numbers,
    distinct,
    how_found,
    joined,
    notes_of,
    scope,
)
from montecarlo.report.questions.marks import marks_for
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.result import MAX_TRIALS_FOLLOWED
from montecarlo.scenario.base import Scenario

_ENDED = "A trial that has ended keeps its last value."
_MAX_ROWS, _MAX_UNASKED = 12, 4
# A line is drawn until it is within this share of its range from where it ends.
_SETTLED = 0.002


def blank(resolved: ResolvedQuestion) -> Numbers:
    steps = range(max(case.step_limit() for case in resolved.scenarios) + 1)
    step = resolved.base.step_name
    numbers = blank_numbers(
        resolved,
        _followable,
        axes={step if step not in resolved.axes else f"{step} of the trial": steps, **resolved.axes},
        takes_thresholds=False,
        is_timeline=True,
    )
    return replace(numbers, scope=f"{_ENDED} {scope(resolved.question.given, numbers)}".rstrip())


def answer(context: Context) -> Answer:
    resolved = context.resolved
    metrics = metrics_of(resolved.scenarios[0])
    own = [name for name, info in context.blank.metrics.items() if name not in metrics] or list(
        context.blank.metrics
    )[:1]
    measures = context.measures(own[: 1 if resolved.axes else _MAX_UNASKED])
    names = [each.metric for each in distinct([*measures, *context.quoted])]
    found = context.run(Needs(timelines=names))
    tables = {cell: each.timelines for cell, each in found.items() if each.method}
    followed = NameTable({name: context.blank.metrics[name] for name in names})
    cases = replace(context.blank, axes=resolved.axes, metrics=followed)
    # Placeholders may name any step up to the limit.
    numbers = replace(step_by_step(cases, "", tables), axes=context.blank.axes)
    last = max(
        1,
        *(_last_of_interest(line["estimate"].to_numpy()) for own in tables.values() for line in own.values()),
    )
    drawn = _until(numbers, range(last + 1))
    figures = [
        charts.sweep_chart(drawn, each, marks_for(resolved.question.marks, drawn, each))
        for each in charts.together(drawn, measures)
    ]
    few = _until(numbers, tabled_steps(last))
    table = replace(charts.table(context.title, few, measures), data=charts.table("", drawn, measures).data)
    plan = replace(context.plan, trials=min(context.plan.trials, MAX_TRIALS_FOLLOWED))
    how = how_found((case.method for case in found.values()), plan)
    notes = notes_of(cases, found)
    return Answer(numbers, joined([figure.sentence for figure in figures]), figures, [table], how, notes)


def _followable(scenario: Scenario) -> dict[str, MetricInfo]:
    """What is said of a final mean does not hold on the way there."""
    known = MetricEvaluator(program_of(scenario), timelines=True).metrics
    return {name: replace(info, caveat="") for name, info in known.items()}


def _last_of_interest(values: np.ndarray) -> int:
    moving = np.flatnonzero(np.abs(values - values[-1]) > _SETTLED * np.ptp(values))
    return int(moving[-1]) + 1 if len(moving) else min(len(values) - 1, _MAX_ROWS)


def _until(numbers: Numbers, steps: Sequence[int]) -> Numbers:
    return replace(numbers, axes={**numbers.axes, next(iter(numbers.axes)): steps})

"""Answers a run or a sweep with timelines: its metrics step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from montecarlo.engine.program.metrics import MetricEvaluator, MetricInfo, metrics_of
from montecarlo.engine.program.program import program_of
from montecarlo.findings.estimates import NOT_ALLOWED, CaseKey, Measure, Numbers
from montecarlo.params.names import NameTable
from montecarlo.report.questions import cases, charts
from montecarlo.report.questions.context import Answer, Context, blank_numbers, distinct, how_found, joined
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.result import MAX_TRIALS_FOLLOWED
from montecarlo.scenario.base import Scenario
from montecarlo.stats import Estimate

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
    return replace(numbers, scope=f"{_ENDED} {cases.scope(resolved.question.given, numbers)}".rstrip())


def answer(context: Context) -> Answer:
    resolved = context.resolved
    metrics = metrics_of(resolved.scenarios[0])
    own = [name for name, info in context.blank.metrics.items() if name not in metrics] or list(
        context.blank.metrics
    )[:1]
    measures = context.measures(own[: 1 if resolved.axes else _MAX_UNASKED])
    names = [each.metric for each in distinct([*measures, *context.quoted])]
    found = cases.run_cases(context, cases.Needs(resolved.question.given, timelines=names))

    def read(cell: CaseKey, measure: Measure) -> Estimate:
        if cell[1:] not in found:
            return NOT_ALLOWED
        line = lines[cell[1:], measure.metric]
        return Estimate(*line[min(cell[0], len(line) - 1)].tolist())

    lines = {(cell, name): case.timelines[name].to_numpy() for cell, case in found.items() for name in names}
    followed = NameTable({name: context.blank.metrics[name] for name in names})
    numbers = replace(context.blank, metrics=followed, read=read)
    last = max(1, *(_last_of_interest(line[:, 0]) for line in lines.values()))
    drawn = _until(numbers, range(last + 1))
    figures = [
        charts.sweep_figure(drawn, each, resolved.question.marks) for each in charts.together(drawn, measures)
    ]
    few = _until(numbers, sorted({*range(0, last, -(-last // _MAX_ROWS)), last}))
    table = replace(charts.table(context.title, few, measures), data=charts.table("", drawn, measures).data)
    plan = replace(context.plan, trials=min(context.plan.trials, MAX_TRIALS_FOLLOWED))
    how = how_found((case.result.method for case in found.values()), plan)
    return Answer(numbers, joined([figure.sentence for figure in figures]), figures, [table], how)


def _followable(scenario: Scenario) -> dict[str, MetricInfo]:
    """What is said of a final mean does not hold on the way there."""
    known = MetricEvaluator(program_of(scenario), timelines=True).metrics
    return {name: replace(info, caveat="") for name, info in known.items()}


def _last_of_interest(values: np.ndarray) -> int:
    moving = np.flatnonzero(np.abs(values - values[-1]) > _SETTLED * np.ptp(values))
    return int(moving[-1]) + 1 if len(moving) else min(len(values) - 1, _MAX_ROWS)


def _until(numbers: Numbers, steps: Sequence[int]) -> Numbers:
    return replace(numbers, axes={**numbers.axes, next(iter(numbers.axes)): steps})

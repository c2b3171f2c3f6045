"""Answers a run or a sweep with how its trials unfold, step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from montecarlo.engine.names import Table
from montecarlo.engine.recent import program_of
from montecarlo.engine.result import MOST_TRIALS_FOLLOWED
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import MetricInfo, Scoring, metrics_of
from montecarlo.report import cases, charts
from montecarlo.report.answer import Answer, Asking, blank_numbers, distinct, how_found, joined
from montecarlo.report.numbers import NOT_ALLOWED, Cell, Measure, Numbers
from montecarlo.report.plan import Inquiry
from montecarlo.stats import Estimate

_ENDED = "A trial that has ended keeps its last value."
_MOST_ROWS, _MOST_UNASKED = 12, 4
# A line is drawn until it is within this share of its range from where it ends.
_SETTLED = 0.002


def blank(inquiry: Inquiry) -> Numbers:
    steps = range(max(case.step_limit() for case in inquiry.scenarios) + 1)
    step = inquiry.base.step_name
    numbers = blank_numbers(
        inquiry,
        _followable,
        axes={step if step not in inquiry.axes else f"{step} of the trial": steps, **inquiry.axes},
        takes_thresholds=False,
        is_timeline=True,
    )
    return replace(numbers, scope=f"{_ENDED} {cases.scope(inquiry.question.given, numbers)}".rstrip())


def answer(asking: Asking) -> Answer:
    inquiry = asking.inquiry
    metrics = metrics_of(inquiry.scenarios[0])
    own = [name for name, info in asking.blank.metrics.items() if name not in metrics] or list(
        asking.blank.metrics
    )[:1]
    measures = asking.measures(own[: 1 if inquiry.axes else _MOST_UNASKED])
    names = [each.metric for each in distinct([*measures, *asking.quoted])]
    found = cases.run_cases(asking, cases.Needs(inquiry.question.given, timelines=names))

    def read(cell: Cell, measure: Measure) -> Estimate:
        if cell[1:] not in found:
            return NOT_ALLOWED
        line = lines[cell[1:], measure.metric]
        return Estimate(*line[min(cell[0], len(line) - 1)].tolist())

    lines = {(cell, name): case.timelines[name].to_numpy() for cell, case in found.items() for name in names}
    followed = Table({name: asking.blank.metrics[name] for name in names})
    numbers = replace(asking.blank, metrics=followed, read=read)
    last = max(1, *(_last_of_interest(line[:, 0]) for line in lines.values()))
    drawn = _until(numbers, range(last + 1))
    figures = [
        charts.sweep_figure(drawn, each, inquiry.question.marks) for each in charts.together(drawn, measures)
    ]
    few = _until(numbers, sorted({*range(0, last, -(-last // _MOST_ROWS)), last}))
    table = replace(charts.table(asking.title, few, measures), data=charts.table("", drawn, measures).data)
    plan = replace(asking.plan, trials=min(asking.plan.trials, MOST_TRIALS_FOLLOWED))
    how = how_found((case.result.method for case in found.values()), plan)
    return Answer(numbers, joined([figure.sentence for figure in figures]), figures, [table], how)


def _followable(scenario: Scenario) -> dict[str, MetricInfo]:
    """What is said of a final mean does not hold on the way there."""
    known = Scoring(program_of(scenario), timelines=True).metrics
    return {name: replace(info, caveat="") for name, info in known.items()}


def _last_of_interest(values: np.ndarray) -> int:
    moving = np.flatnonzero(np.abs(values - values[-1]) > _SETTLED * np.ptp(values))
    return int(moving[-1]) + 1 if len(moving) else min(len(values) - 1, _MOST_ROWS)


def _until(numbers: Numbers, steps: Sequence[int]) -> Numbers:
    return replace(numbers, axes={**numbers.axes, next(iter(numbers.axes)): steps})

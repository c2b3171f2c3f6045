"""tune: the values that best meet an aim."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from montecarlo import display, plots
from montecarlo.balance import verdicts
from montecarlo.balance.base import BalanceResult
from montecarlo.balance.cases import Case, axes_of, cases_of, each_warning_once, label_columns
from montecarlo.balance.goal import Goal, Limit, checked_level, checked_limits, chosen_aim
from montecarlo.balance.measurement import Estimates, Needs, blank_numbers, filled, measured, resolve_metrics
from montecarlo.balance.sweeps import has_many_reasons, idle_keys, reasons
from montecarlo.balance.verdicts import Standing
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.findings import phrases
from montecarlo.findings.changes import NO_FIGURE
from montecarlo.findings.charts import sweep_chart
from montecarlo.findings.choice import choice
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, Passage
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario
from montecarlo.stats import Estimate

_MAX_SHOWN = 10


def tune(
    scenario: Scenario,
    over: Mapping[str, Any],
    *,
    metric: str | None = None,
    target: float | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    **options: Any,
) -> "Tuning":
    """Find the values that bring `metric` nearest `target`, or that `minimize` or `maximize` a metric.

    `over` is as for `sweep`. `at_most` and `at_least` put limits on any metrics. A sampled winner is run
    again on fresh dice, and must keep the limits there too. The other keywords are those of `run`.

    >>> from montecarlo.gurps import March
    >>> tune(March(), {"pace": range(1, 7)}, minimize="seconds", at_most={"collapsed": 0.01}, seed=1).best
    {'pace': 3}
    """
    plan, aim = RunOptions.of(options), chosen_aim(metric, target, minimize, maximize)
    bounds = [(name, level, True) for name, level in checked_limits("at_most", at_most).items()]
    bounds += [(name, level, False) for name, level in checked_limits("at_least", at_least).items()]
    metrics_of(scenario)  # refuses what is no scenario
    with each_warning_once():
        cells = cases_of(scenario, over)
        names = [aim, *(name for name, _, _ in bounds)]
        (info, *limited), plan = resolve_metrics(names, plan, scenario, (cell.scenario for cell in cells))
        limits = tuple(
            Limit(each, checked_level(each, level), is_ceiling)
            for each, (_, level, is_ceiling) in zip(limited, bounds, strict=True)
        )
        extreme = math.inf if minimize is None else -math.inf
        goal = Goal(info, extreme if target is None else checked_level(info, target), limits)
        return tuned(scenario, cells, goal, plan)


def tuned(
    scenario: Scenario, cells: Sequence[Case], goal: Goal, plan: RunOptions, also: Sequence[str] = ()
) -> "Tuning":
    """Run the cases and rank them. Figures are needed for the goal's metrics, and for those in `also`."""
    with plan.pool() as pool:
        found = measured(cells, Needs([*goal.metrics, *also]), plan, pool)
        return Tuning(
            scenario, goal, cells, found, verdicts.judged(cells, found, goal, plan, pool), plan.seed
        )


class Tuning(BalanceResult):
    """`best` is the winner's overrides, or None. `table` has a row for each cell, the best first.

    `estimate`, `ci_low` and `ci_high` are those of the metric aimed at. A cell that was checked on fresh
    dice shows those figures, since the ones that got it picked may flatter it.
    """

    def __init__(
        self,
        scenario: Scenario,
        goal: Goal,
        cells: Sequence[Case],
        found: Sequence[Estimates],
        standings: Sequence[Standing],
        seed: int,
    ) -> None:
        super().__init__(scenario, goal.metrics, found, seed, [cell.key for cell in cells])
        self._goal, self._cells, self._found, self._seed = goal, cells, found, seed
        self.standings = standings
        self._winner = standings[0] if standings[0].verdict == verdicts.BEST else None
        self.best = dict(self._winner.cell.overrides) if self._winner else None
        fairest = {each.cell.key: each.fairest for each in standings}
        self.numbers = replace(
            filled(blank_numbers(scenario, axes_of(cells), goal.metrics), fairest),
            is_tuning=True,
            default=self._winner.cell.key if self._winner else None,
            ranking=list(fairest),
        )
        limited = [f"{name}{end}" for name in list(self.metrics)[1:] for end in ("", "_ci_low", "_ci_high")]
        columns = [*Estimate._fields, *limited, "verdict", "method", "trials", "reason"]
        rows = [
            (
                *each.cell.labels.values(),
                *(number for name in self.metrics for number in each.fairest[name]),
                *(each.verdict, each.fairest.method, each.fairest.trials, goal.why_not(each.fairest)),
            )
            for each in standings
        ]
        columns = [*label_columns(cells, columns).values(), *columns]
        self.table = pd.DataFrame(rows, columns=columns).astype({"trials": "Int64"})

    def chart(self, numbers: Numbers, measures: Sequence[Measure], marks: Sequence[plots.Mark] = ()) -> Chart:
        """The metric aimed at, or another, with its target or limits and the winner marked."""
        goal, (measure, *_) = self._goal, measures
        own = [
            plots.Mark(str(limit), limit.bound) for limit in goal.limits if limit.info.name == measure.metric
        ]
        is_aim = measure.metric == goal.info.name
        if is_aim and math.isfinite(goal.target):
            own.append(plots.Mark(f"target: {phrases.bound(goal.target, goal.info)}", goal.target))
        if len(numbers.axes) == 1:
            out = self._that_are(verdicts.BREAKS_LIMIT) + self._that_are(verdicts.FAILED_CHECK)
            own += [
                plots.Mark("breaks a limit", numbers.read(cell, measure).estimate, numbers.name(cell[0]))
                for cell in out
            ]
        chart = sweep_chart(numbers, [measure], [*marks, *own])
        return replace(chart, headline=self.choice(numbers)[0]) if is_aim else chart

    def choice(self, numbers: Numbers, more: Sequence[Measure] = ()) -> tuple[str, Passage]:
        """A headline, and the winner with its figures and how clear the win is."""
        goal, first = self._goal, self.standings[0]
        if first.verdict == NO_FIGURE:
            return "No case could be judged", Passage(
                f"No case could be judged. {goal.why_not(first.figures)}"
            )
        return choice(
            numbers,
            [
                *map(numbers.measure, goal.metrics),
                *(each for each in more if each.metric not in goal.metrics),
            ],
            goal.aim_in_words,
            goal.limits_in_words,
            is_in_doubt=any(limit.is_in_doubt(first.fairest) for limit in goal.limits),
            equal=self._that_are(verdicts.EQUAL),
            close=self._that_are(verdicts.TOO_CLOSE),
        )

    def finding(self, metric: str | None = None) -> str:
        """It is the same for every metric."""
        self._measures(metric)
        return str(self.choice(self.numbers)[1])

    def sheet(self) -> display.TextTable:
        keys = list(self._cells[0].labels)
        rows = [
            [
                *map(phrases.shown, each.cell.labels.values()),
                *(phrases.compact(each.fairest[name], info) for name, info in self.metrics.items()),
                "not allowed" if each.cell.scenario is None else each.verdict,
            ]
            for each in self.standings[:_MAX_SHOWN]
        ]
        more = len(self.standings) - len(rows)
        finding = self.choice(self.numbers)[1].text
        notes = [finding, *([f"The full table has {more:,} more cells."] if more > 0 else []), *self.notes]
        header = [*keys, *(info.label for info in self.metrics.values()), "verdict"]
        title = self._title(f"tuning {' and '.join(keys)}")
        return display.TextTable(
            title,
            header,
            rows,
            notes,
            range(len(keys), len(header) - 1),
            is_truncated=more > 0 or has_many_reasons(self._found),
        )

    def _that_are(self, verdict: str) -> list[CaseKey]:
        return [each.cell.key for each in self.standings if each.verdict == verdict]

    def remarks(self, numbers: Numbers | None = None) -> list[str]:
        notes, numbers = [], numbers or self.numbers
        if self._winner and self._winner.fresh:
            first = phrases.full(self._winner.figures[self._goal.info.name], self._goal.info)
            notes.append(
                f"The winner's figures are from fresh dice (seed {verdicts.fresh_seed(self._seed)}). "
                f"On those that picked it, {self._goal.info.name} was {first}."
            )
        if failed := phrases.few(map(numbers.describe, self._that_are(verdicts.FAILED_CHECK)), "; "):
            notes.append(f"Kept the limits at first, but not on fresh dice: {failed}.")
        notes += [*self._doubts(numbers), *self._out_of_reach(), *reasons(numbers, self._cells, self._found)]
        return notes + idle_keys(self._cells, self._found)

    def _doubts(self, numbers: Numbers) -> list[str]:
        """The cells so near a limit that more trials might change the winner."""
        goal, winner, near = self._goal, self._winner, []
        to_beat = goal.cost(winner.figures).estimate if winner else math.inf
        for each in self.standings:
            doubtful = [limit for limit in goal.limits if limit.is_in_doubt(each.fairest)]
            may_keep = all(limit in doubtful for limit in goal.broken(each.fairest))
            if doubtful and may_keep and goal.cost(each.figures).estimate <= to_beat:
                near.append(numbers.describe(each.cell.key))
        words = (
            f"Too near a limit to be sure which side it is on: {phrases.few(near, '; ')}. Try more trials."
        )
        return [words] if near else []

    def _out_of_reach(self) -> list[str]:
        sides = {self._goal.side(s.fairest) for s in self.standings if s.verdict != NO_FIGURE}
        if math.isinf(self._goal.target) or sides not in ({1}, {-1}):
            return []
        return [f"Every cell is {'above' if 1 in sides else 'below'} the target. Try a wider range."]

"""`Tuning`: what `tune` found, as a table, a figure and words."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from montecarlo import display, plots
from montecarlo.balance.base import BalanceResult
from montecarlo.balance.cases import Case, axes_of, keys_in, label_columns
from montecarlo.balance.measurement import Estimates, blank_numbers, filled
from montecarlo.balance.sweeps import has_many_reasons, idle_keys, reasons
from montecarlo.balance.tuning import verdicts
from montecarlo.balance.tuning.goal import Goal, bound_in_words
from montecarlo.balance.tuning.verdicts import Standing
from montecarlo.findings import phrases
from montecarlo.findings.changes import NO_FIGURE
from montecarlo.findings.charts import statement, sweep_chart
from montecarlo.findings.choice import choice
from montecarlo.findings.estimates import VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, Passage
from montecarlo.scenario import Scenario
from montecarlo.stats import Estimate

_MAX_SHOWN, _MAX_DRAWN = 10, 4


class Tuning(BalanceResult):
    """`best` is the winner's overrides, or None. `table` has a row for each candidate, the best first.

    `estimate`, `ci_low` and `ci_high` are those of the first metric aimed at. With `for_every`, each figure
    is that of its metric's worst case. A candidate that was checked on fresh dice shows those figures, since
    the ones that got it picked may flatter it.
    """

    def __init__(
        self,
        scenario: Scenario,
        goal: Goal,
        cells: Sequence[Case],
        found: Sequence[Estimates],
        standings: Sequence[Standing],
        every: Sequence[str],
        seed: int,
    ) -> None:
        super().__init__(scenario, goal.metrics, found, seed, [cell.key for cell in cells])
        self._goal, self._cells, self._found, self._seed = goal, cells, found, seed
        self.standings, self._every = standings, tuple(every)
        self._keys = [key for key in cells[0].labels if key not in every]
        self._winner = winner = standings[0] if standings[0].verdict == verdicts.BEST else None
        of_cases = [each for key in every for each in keys_in(type(scenario), key)]
        self.best = winner and {
            key: value for key, value in winner.cells[0].overrides.items() if key not in of_cases
        }
        fairest = {
            cell.key: figures
            for each in standings
            for cell, figures in zip(each.cells, each.fairest, strict=True)
        }
        self.numbers = replace(
            filled(blank_numbers(scenario, axes_of(cells), goal.metrics), fairest),
            is_tuning=True,
            default=winner.cells[self._worst(winner, goal.info.name)].key if winner else None,
            ranking=list(fairest),
            every=self._every,
        )
        ends = (*Estimate._fields, "worst_case") if every else Estimate._fields
        limited = [
            f"{name}_{end}".removesuffix("_estimate") for name in list(self.metrics)[1:] for end in ends
        ]
        columns = [*ends, *limited, "verdict", "method", "trials", "reason"]
        names = label_columns(cells, columns)
        self.table = pd.DataFrame(
            list(map(self._row, standings)), columns=[*(names[key] for key in self._keys), *columns]
        ).astype({"trials": "Int64"})

    def chart(self, numbers: Numbers, measures: Sequence[Measure], marks: Sequence[plots.Mark] = ()) -> Chart:
        """The metric aimed at, or another, with its targets or limits, the winner and its nearest rivals."""
        goal, (measure, *_) = self._goal, measures
        own = [
            plots.Mark(bound_in_words(limit), limit.bound)
            for limit in goal.limits
            if limit.info.name == measure.metric
        ]
        for target in goal.targets(measure.metric):
            own.append(plots.Mark(f"target: {phrases.bound(target, measure.info)}", target))
        if len(numbers.axes) == 1:
            out = self._that_are(verdicts.BREAKS_LIMIT) + self._that_are(verdicts.FAILED_CHECK)
            own += [
                plots.Mark("breaks a limit", numbers.read(cell, measure).estimate, numbers.name(cell[0]))
                for cell in out
            ]
        if self._every and self._winner and len(self._keys) == 1:
            worst = self._winner.cells[self._worst(self._winner, measure.metric)].key
            best = f"best: {self._candidates(numbers).describe(self._winner.key)}"
            own.append(
                plots.Mark(best, numbers.read(worst, measure).estimate, numbers.name(self._winner.key[0]))
            )
        chart = sweep_chart(self._drawn(numbers, measure), [measure], [*marks, *own])
        is_aim = any(aim.info.name == measure.metric for aim in goal.aims)
        return replace(chart, headline=self.choice(numbers)[0]) if is_aim else chart

    def choice(self, numbers: Numbers, more: Sequence[Measure] = ()) -> tuple[str, Passage]:
        """A headline, and the winner with its figures and how clear the win is."""
        goal, first = self._goal, self.standings[0]
        if first.verdict == NO_FIGURE:
            words = f"No case could be judged. {goal.why_not(first.figures)}"
            return "No case could be judged", Passage(words)
        measures = [
            *map(numbers.measure, goal.metrics),
            *(each for each in more if each.metric not in goal.metrics),
        ]
        places = [self._place(numbers, cell) for cell in first.cells]
        every = phrases.listed(
            f"every {numbers.label(key)} of {phrases.few(map(phrases.shown, map(numbers.name, values)))}"
            for key, values in numbers.axes.items()
            if key in self._every
        )
        limits = goal.limits_in_words
        return choice(
            self._candidates(numbers),
            numbers.passage(" ".join(self._figures(numbers, first, each) for each in measures), measures),
            goal.aim_in_words(places),
            f"{limits} for {every}" if limits and every else limits,
            is_in_doubt=bool(goal.in_doubt(first.fairest)),
            equal=self._that_are(verdicts.EQUAL),
            close=self._that_are(verdicts.TOO_CLOSE),
        )

    def finding(self, metric: str | None = None) -> str:
        """It is the same for every metric."""
        self._measures(metric)
        return str(self.choice(self.numbers)[1])

    def sheet(self) -> display.TextTable:
        def figure(standing: Standing, name: str) -> str:
            case = self._worst(standing, name)
            text = phrases.compact(standing.fairest[case][name], self.metrics[name])
            return f"{text} ({self._case(standing.cells[case])})" if self._differs(standing, name) else text

        rows = [
            [*map(phrases.shown, each.key), *(figure(each, name) for name in self.metrics), each.word]
            for each in self.standings[:_MAX_SHOWN]
        ]
        more = len(self.standings) - len(rows)
        notes = [
            self.choice(self.numbers)[1].text,
            *(["Each figure is that of its worst case."] if self._every else []),
            *([f"The full table has {more:,} more cells."] if more > 0 else []),
            *self.notes,
        ]
        header = [*self._keys, *(info.label for info in self.metrics.values()), "verdict"]
        return display.TextTable(
            self._title(f"tuning {' and '.join(self._keys)}"),
            header,
            rows,
            notes,
            range(len(self._keys), len(header) - 1),
            is_truncated=more > 0 or has_many_reasons(self._found),
        )

    def remarks(self, numbers: Numbers | None = None) -> list[str]:
        notes, numbers, info = [], numbers or self.numbers, self._goal.info
        named = self._candidates(numbers).describe
        if self._winner and self._winner.fresh:
            first = phrases.full(self._winner.figures[self._worst(self._winner, info.name)][info.name], info)
            notes.append(
                f"The winner's figures are from fresh dice (seed {verdicts.fresh_seed(self._seed)}). "
                f"On those that picked it, {info.name} was {first}."
            )
        if failed := phrases.few(map(named, self._that_are(verdicts.FAILED_CHECK)), "; "):
            notes.append(f"Kept the limits at first, but not on fresh dice: {failed}.")
        if near := phrases.few(map(named, self._near_a_limit()), "; "):
            notes.append(f"Too near a limit to be sure which side it is on: {near}. Try more trials.")
        notes += [*self._out_of_reach(), *reasons(numbers, self._cells, self._found)]
        return notes + idle_keys(self._cells, self._found)

    def _worst(self, standing: Standing, metric: str) -> int:
        """A case with no figure is the worst of all."""
        missing = (case for case, each in enumerate(standing.fairest) if self._goal.why_not([each]))
        return next(missing, self._goal.worst_case(metric, standing.fairest))

    def _differs(self, standing: Standing, metric: str) -> bool:
        info = self.numbers.metrics.get(metric) or self.metrics[metric]
        return len({phrases.full(each[metric], info) for each in standing.fairest}) > 1

    def _case(self, cell: Case) -> str:
        return ", ".join(self.numbers.describe_value(key, cell.labels[key]) for key in self._every)

    def _place(self, numbers: Numbers, cell: Case) -> str:
        return numbers.place({key: cell.labels[key] for key in self._every})

    def _row(self, standing: Standing) -> tuple[object, ...]:
        row = list(standing.key)
        for name in self.metrics:
            case = self._worst(standing, name)
            row += [
                *standing.fairest[case][name],
                *([self._case(standing.cells[case])] if self._every else []),
            ]
        worst = standing.fairest[self._worst(standing, self._goal.info.name)]
        return (*row, standing.verdict, worst.method, worst.trials, self._goal.why_not(standing.fairest))

    def _figures(self, numbers: Numbers, standing: Standing, measure: Measure) -> str:
        """One metric in a sentence: its worst case, or each case where none is the worst."""
        name, cells = measure.metric, standing.cells
        if not self._differs(standing, name):
            return statement(numbers, [measure], cells[0].key).text
        said = [
            f"{phrases.full(numbers.read(cell.key, measure), measure.info)} {self._place(numbers, cell)}"
            for cell in cells
        ]
        if name in self.metrics and len(self._goal.targets(name)) < 2:
            return f"{phrases.subject(measure.info)} is at worst {said[self._worst(standing, name)]}."
        return f"{phrases.subject(measure.info)} is {phrases.few(said)}."

    def _candidates(self, numbers: Numbers) -> Numbers:
        """For naming them."""
        ranking = [each.key for each in self.standings]
        return replace(numbers.over(self._keys), ranking=ranking, every=())

    def _drawn(self, numbers: Numbers, measure: Measure) -> Numbers:
        """The lines of the leaders. With `for_every`, the lines are its cases."""
        if not self._every:
            lines = list(dict.fromkeys(cell[1:] for cell in numbers.ranking))[:_MAX_DRAWN]
            return replace(numbers, ranking=[cell for cell in numbers.ranking if cell[1:] in lines])
        first = self.standings[0]
        worst = first.cells[self._worst(first, measure.metric)].key
        numbers = replace(numbers, default=None, ranking=[worst, *numbers.ranking])
        numbers, size = numbers.over([*self._keys, *self._every]), len(self._keys)
        if size == 1:
            return numbers
        named = {
            self._candidates(numbers).describe(each.key): each.key for each in self.standings[:_MAX_DRAWN]
        }
        names, whole = {key: name for name, key in named.items()}, numbers
        return replace(
            numbers,
            axes={VARIANT: list(named)} | {key: numbers.axes[key] for key in self._every},
            read=lambda cell, each: whole.read((*named[cell[0]], *cell[1:]), each),
            was_run=lambda cell: whole.was_run((*named[cell[0]], *cell[1:])),
            ranking=[(names[cell[:size]], *cell[size:]) for cell in whole.ranking if cell[:size] in names],
        )

    def _that_are(self, verdict: str) -> list[CaseKey]:
        return [each.key for each in self.standings if each.verdict == verdict]

    def _near_a_limit(self) -> list[CaseKey]:
        """Those so near that more trials might change the winner."""
        goal, near = self._goal, []
        to_beat = goal.cost(self._winner.figures).estimate if self._winner else math.inf
        for each in (each for each in self.standings if each.verdict != NO_FIGURE):
            doubtful = goal.in_doubt(each.fairest)
            may_keep = all(limit in doubtful for limit in goal.broken(each.fairest))
            if doubtful and may_keep and goal.cost(each.figures).estimate <= to_beat:
                near.append(each.key)
        return near

    def _out_of_reach(self) -> list[str]:
        aims = [aim for aim in self._goal.aims if math.isfinite(aim.target)]
        ran = [each for each in self.standings if each.verdict != NO_FIGURE]
        sides = {aim.side(each.fairest) for aim in aims for each in ran}
        if sides not in ({1}, {-1}):
            return []
        return [f"Every cell is {'above' if 1 in sides else 'below'} the target. Try a wider range."]

"""tune: the values that best meet an aim."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import display, plots
from montecarlo.balance import phrases, verdicts
from montecarlo.balance.base import BalanceResult, with_caveat
from montecarlo.balance.cases import Case, cells_of, each_warning_once, label_columns
from montecarlo.balance.charts import draw_grid
from montecarlo.balance.goal import Goal, Limit, checked_level, checked_limits, chosen_aim
from montecarlo.balance.measurement import Estimates, measured, resolve_metrics
from montecarlo.balance.pairs import NO_FIGURE
from montecarlo.balance.sweeps import idle_keys, reasons
from montecarlo.balance.verdicts import Standing
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario
from montecarlo.stats import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
        cells = cells_of(scenario, over)
        names = [aim, *(name for name, _, _ in bounds)]
        (info, *limited), plan = resolve_metrics(names, plan, scenario, (cell.scenario for cell in cells))
        limits = tuple(
            Limit(each, checked_level(each, level), is_ceiling)
            for each, (_, level, is_ceiling) in zip(limited, bounds, strict=True)
        )
        extreme = math.inf if minimize is None else -math.inf
        goal = Goal(info, extreme if target is None else checked_level(info, target), limits)
        with plan.pool() as pool:
            found = measured(cells, plan, pool, list(goal.metrics))
            standings = verdicts.judged(cells, found, goal, plan, pool)
    return Tuning(scenario, goal, cells, found, standings, plan.seed)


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
        super().__init__(scenario, goal.metrics, found, seed)
        self._goal, self._cells, self._found, self._standings, self._seed = (
            goal,
            cells,
            found,
            standings,
            seed,
        )
        self._winner = standings[0] if standings[0].verdict == verdicts.BEST else None
        self.best = dict(self._winner.cell.overrides) if self._winner else None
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

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The metric aimed at, or a limited one, with its target or limits and the winner marked."""
        info, goal = self._info(metric), self._goal
        marks = [plots.Mark(str(limit), limit.bound) for limit in goal.limits if limit.info == info]
        if info == goal.info and math.isfinite(goal.target):
            marks.append(plots.Mark(f"target: {phrases.plain(goal.target, info)}", goal.target))
        shown = {id(each.cell): each.fairest[info.name] for each in self._standings}
        best = self._winner.cell if self._winner else None
        title = f"{best} gives {goal}." if best else self._no_winner()
        estimates = [shown[id(cell)] for cell in self._cells]
        out = self._cells_that_are(verdicts.BREAKS_LIMIT) + self._cells_that_are(verdicts.FAILED_CHECK)
        title = with_caveat(title, info, "\n")
        return draw_grid(self._cells, estimates, info, title, ax, marks=marks, best=best, ruled_out=out)

    def finding(self, metric: str | None = None) -> str:
        """The winner with its figures, and how clear the win is. It is the same for every metric."""
        self._info(metric)
        if self._winner is None:
            nearest = self._standings[0]
            if nearest.verdict == NO_FIGURE:
                return f"{self._no_winner()} {self._goal.why_not(nearest.figures)}"
            return f"{self._no_winner()} The nearest is {nearest.cell}: {self._figures(nearest)}."
        words = f"{self._winner.cell} gives {self._goal}: {self._figures(self._winner)}."
        if equal := self._cells_that_are(verdicts.EQUAL):
            words += f" Just as good: {phrases.listed(equal)}."
        if close := self._cells_that_are(verdicts.TOO_CLOSE):
            words += f" In {self.trials:,} trials it cannot be told from {phrases.listed(close)}."
        return with_caveat(words, self._goal.info)

    def sheet(self) -> display.TextTable:
        keys = list(self._cells[0].labels)
        rows = [
            [
                *map(phrases.value, each.cell.labels.values()),
                *(phrases.compact(each.fairest[name], info) for name, info in self.metrics.items()),
                "not allowed" if each.cell.scenario is None else each.verdict,
            ]
            for each in self._standings[:_MAX_SHOWN]
        ]
        more = len(self._standings) - len(rows)
        finding = self.finding().removesuffix(self._goal.info.caveat).rstrip()
        notes = [finding, *([f"The full table has {more:,} more cells."] if more > 0 else []), *self.notes]
        header = [*keys, *(info.label for info in self.metrics.values()), "verdict"]
        title = self._title(f"tuning {' and '.join(keys)}")
        return display.TextTable(title, header, rows, notes, range(len(keys), len(header) - 1))

    def _cells_that_are(self, verdict: str) -> list[Case]:
        return [each.cell for each in self._standings if each.verdict == verdict]

    def _figures(self, standing: Standing) -> str:
        figures = standing.fairest
        return ", ".join(
            f"{name} {phrases.figure(figures[name], info)}" for name, info in self.metrics.items()
        )

    def _no_winner(self) -> str:
        if self._standings[0].verdict == NO_FIGURE:
            return "No cell could be judged."
        return f"Nothing tried keeps {self._goal.limits_in_words}."

    def remarks(self) -> list[str]:
        notes = []
        if self._winner and self._winner.fresh:
            first = phrases.figure(self._winner.figures[self._goal.info.name], self._goal.info)
            notes.append(
                f"The winner's figures are from fresh dice (seed {verdicts.fresh_seed(self._seed)}). "
                f"On those that picked it, {self._goal.info.name} was {first}."
            )
        if failed := self._cells_that_are(verdicts.FAILED_CHECK):
            notes.append(f"Kept the limits at first, but not on fresh dice: {phrases.listed(failed)}.")
        notes += [*self._doubts(), *self._out_of_reach(), *reasons(self._cells, self._found)]
        return notes + idle_keys(self._cells, self._found)

    def _doubts(self) -> list[str]:
        """The cells so near a limit that more trials might change the winner."""
        goal, winner, near = self._goal, self._winner, []
        to_beat = goal.cost(winner.figures).estimate if winner else math.inf
        for each in self._standings:
            doubtful = [limit for limit in goal.limits if limit.is_in_doubt(each.fairest)]
            may_keep = all(limit in doubtful for limit in goal.broken(each.fairest))
            if doubtful and may_keep and goal.cost(each.figures).estimate <= to_beat:
                near.append(each.cell)
        words = f"Too near a limit to be sure which side it is on: {phrases.listed(near)}. Try more trials."
        return [words] if near else []

    def _out_of_reach(self) -> list[str]:
        sides = {self._goal.side(s.fairest) for s in self._standings if s.verdict != NO_FIGURE}
        if math.isinf(self._goal.target) or sides not in ({1}, {-1}):
            return []
        return [f"Every cell is {'above' if 1 in sides else 'below'} the target. Try a wider range."]

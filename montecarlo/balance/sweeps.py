"""sweep: a scenario's figures over a grid of values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from montecarlo import display
from montecarlo.balance.bands import Bands, bands_of
from montecarlo.balance.base import MAX_ROWS_SHOWN, BalanceResult
from montecarlo.balance.cases import Case, axes_of, cases_of, each_warning_once, label_columns
from montecarlo.balance.masks import flat_axes
from montecarlo.balance.measurement import (
    Estimates,
    Needs,
    all_metrics,
    blank_numbers,
    filled,
    measured,
    resolve_metrics,
)
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.findings import phrases
from montecarlo.findings.charts import sweep_chart
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart
from montecarlo.findings.grids import Grid
from montecarlo.findings.notes import cases_named
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Params, Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario
from montecarlo.stats import Estimate

_COLUMNS = ("metric", *Estimate._fields, "method", "trials", "reason")
_MAX_METRICS_SHOWN, _MAX_REASONS, _MAX_COLUMNS = 6, 5, 10


def sweep(
    scenario: "ScenarioLike | Params",
    over: Mapping[str, Any],
    *,
    metric: str | Sequence[str] | None = None,
    **options: Any,
) -> "Sweep":
    """Run every combination of some parameters' values, all on the same dice.

    Each key of `over` takes a list or range of values, a dict of them by label, or a roster's file name.
    `metric` keeps one metric or a few. The other keywords are those of `run`. A ruling can be swept
    too, and is then solved exactly.

    >>> from montecarlo.gurps import March
    >>> sweep(March(), {"pace": [3, 5]}, method="exact").finding("collapsed")
    'The chance that the character collapses rises from 0.11% at pace 3 to 9.99% at pace 5.'
    """
    scenario = as_scenario(scenario)
    if not isinstance(scenario, Scenario):
        scenario, options = _standing_for(scenario), {"method": "exact", **options}
    plan, own = RunOptions.of(options), metrics_of(scenario)
    with each_warning_once():
        cells = cases_of(scenario, over)
        kept, plan = resolve_metrics(phrases.names(metric), plan, scenario, (cell.scenario for cell in cells))
        with plan.pool() as pool:
            found = measured(cells, Needs([info.name for info in kept]), plan, pool)
    metrics = {info.name: info for info in kept} or all_metrics(found) or own
    return Sweep(scenario, metrics, cells, found, plan)


def _standing_for(given: Any) -> Any:
    """What is no scenario may have one that gives its figures. Anything else is refused later."""
    return given._as_scenario() if isinstance(given, Params) and hasattr(given, "_as_scenario") else given


class Sweep(BalanceResult):
    """`table` has a row for each cell and metric. Where there is no figure, `reason` says why."""

    def __init__(
        self,
        scenario: Scenario,
        metrics: Mapping[str, MetricInfo],
        cells: Sequence[Case],
        found: Sequence[Estimates],
        plan: RunOptions,
    ) -> None:
        super().__init__(scenario, metrics, found, plan.seed, [cell.key for cell in cells])
        self._cells, self._found, self._plan = cells, found, plan
        by_cell = {cell.key: figures for cell, figures in zip(cells, found, strict=True)}
        self.numbers = filled(blank_numbers(scenario, axes_of(cells), metrics), by_cell)
        rows = [
            (
                *cell.labels.values(),
                name,
                *figures[name],
                figures.method,
                figures.trials,
                figures.why_not(name),
            )
            for cell, figures in zip(cells, found, strict=True)
            for name in metrics
        ]
        columns = [*label_columns(cells, _COLUMNS).values(), *_COLUMNS]
        self.table = pd.DataFrame(rows, columns=columns).astype({"trials": "Int64"})

    def chart(self, numbers: Numbers, measures: Sequence[Measure]) -> Chart:
        chart, whys = (
            sweep_chart(numbers, measures),
            [each.why_not(measures[0].metric) for each in self._found],
        )
        return replace(chart, sentence=replace(chart.sentence, caveats=(whys[0],))) if all(whys) else chart

    def grid(self, metric: str | Sequence[str] | None = None) -> Grid:
        """A sweep of two keys as a table for the screen, for one metric or for each of several."""
        measures = [self._measures(name)[0] for name in phrases.names(metric)] or self._measures(None)
        return Grid.of(self._title(f"over {' and '.join(self.numbers.axes)}"), self.numbers, measures)

    def bands(self, condition: str) -> Bands:
        """Where along the first key a condition such as "fell >= 10%" holds, to the last digit swept."""
        return bands_of(self.numbers, self._cells, condition, self._plan)

    def sheet(self) -> display.TextTable:
        keys, shown = list(self._cells[0].labels), list(self.metrics.values())[:_MAX_METRICS_SHOWN]
        title = self._title(f"over {' and '.join(keys)}")
        if self._fits_a_grid:
            (grid,) = self.grid().sheets
            caveats = self.numbers.passage("", self._measures(None)).caveats
            own = [note for note in grid.notes if note not in caveats]
            return replace(grid, title=title, notes=[f"{grid.title}.", *own, *self.notes], is_truncated=True)
        rows = []
        for cell, figures in list(zip(self._cells, self._found, strict=True))[:MAX_ROWS_SHOWN]:
            texts = [phrases.compact(figures[info.name], info) for info in shown]
            texts = [_mark(cell), *[""] * len(shown[1:])] if figures.reason else texts
            rows.append([*map(phrases.shown, cell.labels.values()), *texts])
        notes = list(self.notes)
        if (more := len(self._cells) - len(rows)) > 0:
            notes.insert(0, f"The full table has {more:,} more cells.")
        if hidden := list(self.metrics)[len(shown) :]:
            notes.insert(0, f"The full table also has {phrases.few(hidden)}.")
        header = [*keys, *(info.label for info in shown)]
        return display.TextTable(
            title,
            header,
            rows,
            notes,
            range(len(keys), len(header)),
            is_truncated=bool(more or hidden) or has_many_reasons(self._found),
        )

    @property
    def _fits_a_grid(self) -> bool:
        sizes = list(map(len, self.numbers.axes.values()))
        is_small = len(sizes) == 2 and sizes[0] <= MAX_ROWS_SHOWN and 1 < sizes[1] <= _MAX_COLUMNS
        return is_small and len(self.metrics) == 1 and not self.failure

    def remarks(self) -> list[str]:
        notes = reasons(self.numbers, self._cells, self._found)
        unsolved = [n for n in self.metrics if any(n in f.metrics and f.why_not(n) for f in self._ran)]
        if unsolved:
            notes.append(f"Only sampling can give {', '.join(unsolved)}.")
        return notes + idle_keys(self._cells, self._found)


def _mark(cell: Case) -> str:
    return "not allowed" if cell.scenario is None else "not run"


def reasons(numbers: Numbers, cells: Sequence[Case], found: Sequence[Estimates]) -> list[str]:
    """Why cases have no figures, each reason once."""
    by_reason: dict[tuple[str, str], list[CaseKey]] = {}
    for cell, figures in zip(cells, found, strict=True):
        if figures.reason:
            by_reason.setdefault((_mark(cell), figures.reason), []).append(cell.key)
    notes = [
        f"{mark.capitalize()} {cases_named(numbers, keys, [cell.key for cell in cells])}. {reason}"
        for (mark, reason), keys in list(by_reason.items())[:_MAX_REASONS]
    ]
    more = len(by_reason) - len(notes)
    return [*notes, f"Other cases have {phrases.counted(more, 'more reason')}."] if more else notes


def has_many_reasons(found: Sequence[Estimates]) -> bool:
    return len({each.reason for each in found} - {""}) > _MAX_REASONS


def idle_keys(cells: Sequence[Case], found: Sequence[Estimates]) -> list[str]:
    """A flat line more often means that the rule is not in play than that it is well balanced."""
    return [
        " ".join(masks) or f"{key} changed no figure at all. Check that it comes into play here."
        for key, masks in flat_axes(cells, found).items()
    ]

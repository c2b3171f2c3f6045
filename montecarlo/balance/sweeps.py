"""sweep: a scenario's figures over a grid of values."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import display
from montecarlo.balance import phrases
from montecarlo.balance.base import MAX_ROWS_SHOWN, BalanceResult, with_caveat
from montecarlo.balance.cases import Case, cells_of, each_warning_once, label_columns
from montecarlo.balance.charts import draw_grid
from montecarlo.balance.masks import flat_axes
from montecarlo.balance.measurement import Estimates, all_metrics, measured, resolve_metrics
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario
from montecarlo.stats import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = ("metric", *Estimate._fields, "method", "trials", "reason")
_MAX_METRICS_SHOWN = 6


def sweep(
    scenario: Scenario,
    over: Mapping[str, Any],
    *,
    metric: str | Sequence[str] | None = None,
    **options: Any,
) -> "Sweep":
    """Run every combination of some parameters' values, all on the same dice.

    Each key of `over` takes a list or range of values, a dict of them by label, or a roster's file name.
    `metric` keeps one metric or a few. The other keywords are those of `run`.

    >>> from montecarlo.gurps import March
    >>> sweep(March(), {"pace": [3, 5]}, method="exact").finding("collapsed")
    'The chance that he collapses: from 0.1129% at pace = 3 to 9.994% at pace = 5.'
    """
    plan, own = RunOptions.of(options), metrics_of(scenario)
    with each_warning_once():
        cells = cells_of(scenario, over)
        kept, plan = resolve_metrics(phrases.names(metric), plan, scenario, (cell.scenario for cell in cells))
        with plan.pool() as pool:
            found = measured(cells, plan, pool, [info.name for info in kept])
    metrics = {info.name: info for info in kept} or all_metrics(found) or own
    return Sweep(scenario, metrics, cells, found, plan.seed)


class Sweep(BalanceResult):
    """`table` has a row for each cell and metric. Where there is no figure, `reason` says why."""

    def __init__(
        self,
        scenario: Scenario,
        metrics: Mapping[str, MetricInfo],
        cells: Sequence[Case],
        found: Sequence[Estimates],
        seed: int,
    ) -> None:
        super().__init__(scenario, metrics, found, seed)
        self._cells, self._found = cells, found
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

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Lines with interval bands for one parameter, and a heat map for two."""
        info = self._info(metric)
        title = with_caveat(self._range(info, brief=True), info, "\n")
        return draw_grid(self._cells, [figures[info.name] for figures in self._found], info, title, ax)

    def finding(self, metric: str | None = None) -> str:
        info = self._info(metric)
        return with_caveat(self._range(info), info)

    def sheet(self) -> display.TextTable:
        keys, shown = list(self._cells[0].labels), list(self.metrics.values())[:_MAX_METRICS_SHOWN]
        rows = []
        for cell, figures in list(zip(self._cells, self._found, strict=True))[:MAX_ROWS_SHOWN]:
            texts = [phrases.compact(figures[info.name], info) for info in shown]
            texts = [_mark(cell), *[""] * len(shown[1:])] if figures.reason else texts
            rows.append([*map(phrases.value, cell.labels.values()), *texts])
        notes = list(self.notes)
        if (more := len(self._cells) - len(rows)) > 0:
            notes.insert(0, f"The full table has {more:,} more cells.")
        if hidden := list(self.metrics)[len(shown) :]:
            notes.insert(0, f"The full table also has {phrases.listed(hidden, ', ')}.")
        header = [*keys, *(info.label for info in shown)]
        title = self._title(f"over {' and '.join(keys)}")
        return display.TextTable(title, header, rows, notes, range(len(keys), len(header)))

    def _range(self, info: MetricInfo, brief: bool = False) -> str:
        pairs = [(figures[info.name], cell) for cell, figures in zip(self._cells, self._found, strict=True)]
        known = [pair for pair in pairs if not math.isnan(pair[0].estimate)]
        if not known:
            return f"No cell gives {info.name}. {self._found[0].why_not(info.name)}"
        say = phrases.bare if brief else phrases.figure
        (low, least), (high, most) = (end(known, key=lambda pair: pair[0].estimate) for end in (min, max))
        if len(known) == 1:
            return phrases.sentence(f"{info.meaning}: {say(low, info)} at {least}")
        if math.isclose(low.estimate, high.estimate, rel_tol=1e-11):
            return phrases.sentence(f"{info.meaning}: {say(low, info)} in every cell that was run")
        words = f"{info.meaning}: from {say(low, info)} at {least} to {say(high, info)} at {most}"
        return phrases.sentence(words + (", but the intervals overlap" if low.ci_high >= high.ci_low else ""))

    def remarks(self) -> list[str]:
        notes = reasons(self._cells, self._found)
        unsolved = [n for n in self.metrics if any(n in f.metrics and f.why_not(n) for f in self._ran)]
        if unsolved:
            notes.append(f"Only sampling can give {', '.join(unsolved)}.")
        return notes + idle_keys(self._cells, self._found)


def _mark(cell: Case) -> str:
    return "not allowed" if cell.scenario is None else "not run"


def reasons(cells: Sequence[Case], found: Sequence[Estimates]) -> list[str]:
    """Why cells have no figures, each reason once."""
    by_reason: dict[str, list[Case]] = {}
    for cell, figures in zip(cells, found, strict=True):
        if figures.reason:
            by_reason.setdefault(figures.reason, []).append(cell)
    notes = [
        f"{_mark(marked[0]).capitalize()} at {_where(marked, cells)}. {reason}"
        for reason, marked in by_reason.items()
    ]
    return notes if len(notes) < 6 else [*notes[:4], f"The full table gives {len(notes) - 4:,} more reasons."]


def _where(some: Sequence[Case], cells: Sequence[Case]) -> str:
    """These cells, named by what they share if no other cell shares it."""
    shared = {
        key: label for key, label in some[0].labels.items() if all(c.labels[key] == label for c in some)
    }
    alike = [cell for cell in cells if all(cell.labels[key] == label for key, label in shared.items())]
    return str(Case({}, shared, None)) if shared and len(alike) == len(some) else phrases.listed(some)


def idle_keys(cells: Sequence[Case], found: Sequence[Estimates]) -> list[str]:
    """A flat line more often means that the rule is not in play than that it is well balanced."""
    ran = [
        (cell.labels, cell.scenario, figures.estimates)
        for cell, figures in zip(cells, found, strict=True)
        if figures.method and cell.scenario is not None
    ]
    return [
        " ".join(masks) or f"{key} changed no figure at all. Check that it comes into play here."
        for key, masks in flat_axes(ran).items()
    ]

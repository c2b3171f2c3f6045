"""What the four verbs' results share: how they were found, their notes and their displays."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from montecarlo import display
from montecarlo.balance.measurement import ZERO, Estimates
from montecarlo.engine.program.metrics import UNFINISHED, MetricInfo
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart
from montecarlo.findings.notes import by_case
from montecarlo.params.inventory import parameters
from montecarlo.runner import summary
from montecarlo.scenario import NameTable, Scenario
from montecarlo.stats import format_figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_ROWS_SHOWN = 60
_MAX_SCENARIO_NOTES = 8
_WORTH_A_NOTE = 1e-6


class BalanceResult(display.Displayed, ABC):
    """A table of figures, with a plot and a finding in words."""

    table: pd.DataFrame
    numbers: Numbers
    # Why nothing that was asked for could be run, if so.
    failure = ""

    def __init__(
        self,
        scenario: Scenario,
        metrics: Mapping[str, MetricInfo],
        found: Sequence[Estimates],
        seed: int,
        cells: Sequence[CaseKey] = (),
    ) -> None:
        """`cells` name the cases that were `found`, or the first of them."""
        self._notes = {
            cell: (*(f"{name}: {note}" for name, note in each.unseen if name in metrics), *each.notes)
            for cell, each in zip(cells, found, strict=False)
            if each.method
        }
        self.scenario = scenario
        self.metrics = dict(metrics)
        self._ran = [figures for figures in found if figures.method]
        if not self._ran:
            self.failure = f"No cell could be run. {found[0].reason}"
        self._counts = [figures.trials for figures in self._ran if figures.trials]
        methods = {figures.method for figures in self._ran}
        # "sample", "exact", "mixed" where "auto" did some of each, or "none" where nothing could be run.
        self.method = "mixed" if len(methods) > 1 else next(iter(methods), "none")
        # The most trials that any figure rests on, and their seed. None when nothing was sampled.
        self.trials = max(self._counts, default=None)
        self.seed = seed if self._counts else None

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the figures, under a title that gives the finding."""
        return self.chart(self.numbers, self._measures(metric)).plot(ax)

    def finding(self, metric: str | None = None) -> str:
        """What the figures say, in a sentence or two."""
        return str(self.chart(self.numbers, self._measures(metric)).sentence)

    @abstractmethod
    def chart(self, numbers: Numbers, measures: Sequence[Measure]) -> Chart:
        """`numbers` are its own, or the same with an author's labels."""

    @abstractmethod
    def sheet(self) -> display.TextTable:
        """The table and notes as they are displayed."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the figures should know: caveats, assumed numbers, and what was left out."""
        caveats = [f"{name}: {info.caveat}" for name, info in self.metrics.items() if info.caveat]
        notes = [*self.remarks(), *caveats, *self.run_notes()]
        if assumed := [each.key for each in parameters(self.scenario) if each.is_assumed]:
            notes.append(summary.assumptions(assumed))
        return tuple(dict.fromkeys(notes))

    def run_notes(self, numbers: Numbers | None = None) -> list[str]:
        """What the scenarios and their runs had to say. `numbers` may have an author's labels for them."""
        notes = by_case(numbers or self.numbers, self._notes)
        if (more := len(notes) - _MAX_SCENARIO_NOTES) > 1:
            notes[_MAX_SCENARIO_NOTES:] = [
                f"There are {more:,} more such notes. Run one case to see its own."
            ]
        cut_off = max((figures[UNFINISHED] for figures in self._ran), default=ZERO)
        if cut_off.estimate >= _WORTH_A_NOTE:
            share = format_figures(cut_off, percent=True)[0]
            notes.append(f"Up to {share} of trials were cut off unfinished. They count as they then stood.")
        return notes

    def _sheets(self) -> Sequence[display.TextTable]:
        return [self.sheet()]

    def remarks(self) -> list[str]:
        """The notes that belong to this verb."""
        return []

    def _measures(self, metric: str | None) -> list[Measure]:
        info = NameTable(self.metrics).find(
            next(iter(self.metrics)) if metric is None else str(metric), "metric"
        )
        return [Measure(self.numbers.metrics.get(info.name, info), info.name)]

    def _title(self, what: str) -> str:
        title = f"{self.scenario.scenario_name}, {what}"
        if not self._counts:
            return f"{title}: exact" if self._ran else title
        fewest, most = min(self._counts), max(self._counts)
        trials = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        some = "exact where possible, else " if self.method == "mixed" else ""
        return f"{title}: {some}{trials} trials each, seed {self.seed}, 95% intervals"

"""Charts of one result's distributions and timelines, each titled with its finding."""

from typing import TYPE_CHECKING

import pandas as pd

from montecarlo import plots
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.estimates import View, mean_of, odds_table
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.stats import Estimate, format_estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_BARS = 64


def finding(info: MetricInfo, estimate: Estimate) -> str:
    """Such as "Fatigue taken: on average 5.95 (5.94 to 5.96)"."""
    figure = format_estimate(estimate, percent=info.is_chance, unit=info.unit)
    return f"{_opening(info)}{' is' if info.is_chance else ': on average'} {figure}"


def _opening(info: MetricInfo) -> str:
    return info.meaning[:1].upper() + info.meaning[1:]


def bins_for(values: Array, view: View) -> Array | None:
    """The edges to group these distinct values by, if they are too many to draw as bars."""
    return plots.bin_edges(values) if view == "exactly" and len(values) > _MAX_BARS else None


def distribution(values: Array, weights: Array, info: MetricInfo, view: View, ax: "Axes | None") -> "Axes":
    title = finding(info, mean_of(values, weights, info)) + (f"\n{info.caveat}" if info.caveat else "")
    table = odds_table(values, weights, view, bins_for(values, view))
    return plots.distribution(table, ax=ax, title=title, xlabel=info.label, view=view)


def timeline(info: MetricInfo, table: pd.DataFrame, ax: "Axes | None") -> "Axes":
    step = str(table.index.name)
    last = format_estimate(Estimate(*table.iloc[-1]), percent=info.is_chance, unit=info.unit)
    title = f"{_opening(info)}, {step} by {step}: {last} after {step} {table.index[-1]:,}"
    return plots.lines(
        table.reset_index(),
        x=step,
        ax=ax,
        title=title,
        xlabel=step,
        ylabel=info.label,
        percent=info.is_chance,
    )

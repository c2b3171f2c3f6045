"""Line charts of an estimate against a parameter or time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from montecarlo.errors import InputError
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.dots import draw_dots
from montecarlo.plots.frames import (
    EstimateColumns,
    Floats,
    floats,
    groups,
    is_numeric,
    require_rows,
    why_missing,
)
from montecarlo.plots.marks import Mark, draw_marks
from montecarlo.plots.style import MUTED, look

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_MAX_MARKERS = 25


def lines(
    table: pd.DataFrame,
    *,
    x: str,
    series: str | None = None,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "",
    percent: bool = False,
    marks: Sequence[Mark] | None = None,
) -> Axes:
    """A line with its interval band for each value of `series`, over the column `x`.

    Where `x` holds names or switches there is a row of dots for each instead, with the values
    running across. `xlabel` always describes `x`, and `ylabel` the values.
    A row with no figure is shown as not allowed, unless a column `gap` has other words for it.
    """
    require_rows(table, x, series)
    canvas = Canvas(ax)
    xlabel, ylabel = xlabel or x, ylabel or ("Chance" if percent else "")
    if not is_numeric(table[x]):
        draw_dots(canvas, table, x, series, percent, marks or ())
        canvas.finish(title, ylabel, xlabel, key_title=series or "")
        canvas.value_axis(canvas.ax.xaxis, percent=percent)
        return canvas.ax

    ax, places, parts = canvas.ax, np.unique(floats(table[x])), groups(table, series)
    for order, (label, part) in enumerate(parts):
        ordered = part.sort_values(x)
        line = _draw_line(canvas, floats(ordered[x]), EstimateColumns.of(ordered), order, len(parts))
        if series is not None:
            canvas.key(line, label)
    _shade_forbidden(canvas, table, x, places)
    draw_marks(canvas, marks or (), _place)
    _set_limits(ax, places, percent)
    canvas.value_axis(ax.yaxis, percent=percent)
    canvas.number_axis(places)
    return canvas.finish(title, xlabel, ylabel, key_title=series or "")


def _place(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"Cannot mark {value!r} on an axis of numbers. Give a number.") from None


def _draw_line(canvas: Canvas, places: Floats, found: EstimateColumns, order: int, count: int) -> Line2D:
    colour, marker, dashes = look(order)
    known = np.pad(np.isfinite(found.value), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]  # no line or band reaches these
    stride = 1 if len(places) <= _MAX_MARKERS else len(places) // 7
    marked = alone.copy()
    marked[order * stride // count :: stride] |= stride == 1 or count > 1
    if found.uncertain.any():
        canvas.ax.fill_between(places, found.low, found.high, color=colour, alpha=0.2, linewidth=0)
        canvas.whiskers(places[alone], EstimateColumns(*(column[alone] for column in found)), colour=colour)
    style: dict[str, Any] = {"marker": marker, "markevery": marked.tolist(), "markersize": 5.5}
    return canvas.ax.plot(places, found.value, color=colour, linestyle=dashes, linewidth=1.8, **style)[0]


def _shade_forbidden(canvas: Canvas, table: pd.DataFrame, x: str, places: Floats) -> None:
    """Hatch each x that no series may use. Where only some may not, say what their gaps mean."""
    from matplotlib.patches import Patch

    forbidden = np.isnan(floats(table["estimate"]))
    closed = ~np.isin(places, floats(table[x])[~forbidden])
    gaps = np.diff(places) if len(places) > 1 else np.ones(1)
    edges = np.r_[places[0] - gaps[0] / 2, (places[1:] + places[:-1]) / 2, places[-1] + gaps[-1] / 2]
    for start, stop in np.flatnonzero(np.diff(np.pad(closed, 1))).reshape(-1, 2):
        span = canvas.ax.axvspan(edges[start], edges[stop], fc="none", ec="#b0b0b0", hatch="//", linewidth=0)
        canvas.key(span, why_missing(table))
    if not np.isin(floats(table[x])[forbidden], places[closed]).all():
        canvas.key(Patch(facecolor="none", edgecolor=MUTED, linewidth=0), f"no point: {why_missing(table)}")


def _set_limits(ax: Axes, places: Floats, percent: bool) -> None:
    if len(places) == 1:
        ax.update_datalim([(places[0] - 1, 0), (places[0] + 1, 0)], updatey=False)
    low, high = ax.dataLim.intervaly
    if percent or 0 < low < high / 2 or not np.isfinite(low):
        ax.update_datalim([(places[0], 0)])
    if not np.isfinite(low) or low == high == 0:
        ax.update_datalim([(places[0], 0.01 if percent else 1)])
    ax.autoscale()

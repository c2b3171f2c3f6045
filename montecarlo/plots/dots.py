"""Dot plots: one row for each name, with its estimate and interval."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from montecarlo.errors import InputError, suggest
from montecarlo.plots import text
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.frames import EstimateColumns, Floats, gaps, groups, require_rows
from montecarlo.plots.marks import Mark, draw_marks
from montecarlo.plots.style import INK, MUTED, PALE, SMALL, look
from montecarlo.stats.digits import as_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE, _GAP = 14.0, 10.0


def estimates(
    table: pd.DataFrame,
    *,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    percent: bool = False,
    marks: Sequence[Mark] | None = None,
) -> Axes:
    """A dot with whiskers for each row, named by the index. The rows must share a unit."""
    named = table.assign(name=[as_label(value) for value in table.index])
    require_rows(named, "name")
    canvas = Canvas(ax)
    draw_dots(canvas, named, "name", None, percent, marks or ())
    canvas.finish(title, xlabel or ("Chance" if percent else ""))
    canvas.value_axis(canvas.ax.xaxis, percent=percent)
    return canvas.ax


def draw_dots(
    canvas: Canvas,
    table: pd.DataFrame,
    x: str,
    series: str | None,
    percent: bool,
    marks: Sequence[Mark],
) -> None:
    ax, parts = canvas.ax, groups(table, series)
    names = list(dict.fromkeys(map(as_label, table[x])))
    wrapped = [text.wrap(each, canvas.width * 0.36, SMALL) for each in names]
    heights = np.array([max(text.height(each, SMALL), _LINE * len(parts)) + _GAP for each in wrapped])
    middles = heights.cumsum() - heights / 2
    canvas.rows(heights.sum())
    canvas.name_ticks(ax.yaxis, middles.tolist(), wrapped)

    def row(value: object) -> int:
        if as_label(value) not in names:
            raise InputError(f"There is no {x} {value!r} to mark. {suggest(as_label(value), names)}")
        return names.index(as_label(value))

    for middle, height in zip(middles[::2], heights[::2], strict=True):
        ax.axhspan(middle - height / 2, middle + height / 2, color=PALE, linewidth=0, zorder=0)
    for order, (label, part) in enumerate(parts):
        places = middles[[row(value) for value in part[x]]] + (order - (len(parts) - 1) / 2) * _LINE
        _draw_series(canvas, places, part, order, percent)
        if series is not None:
            canvas.key(ax.lines[-1], label)
    draw_marks(canvas, marks, lambda value: float(middles[row(value)]), flat=True)
    ax.update_datalim([(0, 0)])
    if ax.dataLim.width == 0:
        ax.update_datalim([(0.01 if percent else 1, 0)])
    ax.autoscale(axis="x")


def _draw_series(canvas: Canvas, places: Floats, part: pd.DataFrame, order: int, percent: bool) -> None:
    found, missing = EstimateColumns.of(part), gaps(part)
    colour, marker, _ = look(order)
    canvas.whiskers(places, found, flat=True, colour=colour)
    canvas.ax.plot(found.value, places, marker, color=colour, markersize=6.5, zorder=4)
    for index, place in enumerate(places):
        forbidden = np.isnan(found.value[index])
        words = missing[index] if forbidden else found.label(index, percent)
        canvas.write(words, (1, place), offset=(5, 0), across=True, colour=MUTED if forbidden else INK)

"""Heat maps of an estimate over two parameters."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from montecarlo.plots import text
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.frames import EstimateColumns, is_numeric, require_rows, why_missing
from montecarlo.plots.style import INK, SMALL
from montecarlo.stats.digits import as_label, number, tick

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh

_ROW, _TALLEST = 32.0, 380.0


def heat_map(
    table: pd.DataFrame,
    *,
    x: str,
    y: str,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "",
    label: str = "",
    percent: bool = False,
) -> Axes:
    """A cell for each `x` and `y`, darker for more. `label` says what the shade measures."""
    from matplotlib.patches import Rectangle

    require_rows(table, x, y)
    canvas, found = Canvas(ax), EstimateColumns.of(table)
    ax = canvas.ax
    (columns, across), (rows, up) = _levels(table[x]), _levels(table[y])
    rows = [text.wrap(each, canvas.width * 0.25, SMALL) for each in rows]
    wanted = len(rows) * max(_ROW, *(text.height(each, SMALL) + 4 for each in rows))
    canvas.need_height(max(140, min(wanted, _TALLEST) if is_numeric(table[y]) else wanted))
    cells = np.full((len(rows), len(columns)), np.nan)
    cells[up, across] = found.value
    known = cells[np.isfinite(cells)]
    low, high = (known.min(), known.max()) if known.size else (0, 0)
    if low == high:
        low, high = min(low, 0), max(high, 0) or float(low == 0)
    edges = [np.arange(count + 1) - 0.5 for count in (len(columns), len(rows))]
    gap = 1.0 if max(cells.shape) < 25 else 0
    mesh = ax.pcolormesh(*edges, cells, cmap="Blues", vmin=low, vmax=high, edgecolors="white", linewidth=gap)
    missing = why_missing(table)
    for row in np.flatnonzero(np.isnan(found.value)).tolist():
        corner = (across[row] - 0.5, up[row] - 0.5)
        cell = Rectangle(corner, 1, 1, facecolor="white", edgecolor="#909090", hatch="///", linewidth=0)
        canvas.key(ax.add_patch(cell), missing)
    if not is_numeric(table[y]):
        ax.invert_yaxis()
    ax.spines["bottom"].set_visible(False)
    _draw_scale(canvas, mesh, label or ("Chance" if percent else ""), percent)
    stride = math.ceil(len(rows) * SMALL * 1.3 * canvas.scale / canvas.height)
    canvas.name_ticks(ax.yaxis, range(0, len(rows), stride), rows[::stride])
    room = canvas.width - 130 - max(text.width(each, SMALL) for each in rows)
    name_columns(canvas, columns, max(room, canvas.width / 3), numeric=is_numeric(table[x]))
    canvas.finish(title, xlabel or x, ylabel or y)
    wide, tall = canvas.size()
    words, size = _cell_words(found, percent, wide / len(columns) - 3, tall / len(rows) - 2)
    for row, each in enumerate(words):
        if each:
            colour = "white" if (found.value[row] - low) / (high - low) > 0.65 else INK
            at = (across[row], up[row])
            canvas.write(each, at, ha="center", colour=colour, fontsize=size, in_layout=False)
    return ax


def _levels(column: pd.Series[float]) -> tuple[list[str], list[int]]:
    """The names along an axis, and each row's place among them."""
    names = list(dict.fromkeys(map(as_label, sorted(column) if is_numeric(column) else column)))
    places = {each: place for place, each in enumerate(names)}
    return names, [places[as_label(value)] for value in column]


def _draw_scale(canvas: Canvas, mesh: QuadMesh, label: str, percent: bool) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator
    from matplotlib.transforms import ScaledTranslation

    ax = canvas.ax
    beside = ax.transAxes + ScaledTranslation(6 / 72, 0, ax.figure.dpi_scale_trans)
    bar = ax.figure.colorbar(
        mesh,
        cax=ax.inset_axes((1, 0, 0.035, 1), transform=beside),
        ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        format=FuncFormatter(partial(tick, percent=percent)),
    )
    bar.ax.spines["outline"].set_visible(False)
    bar.ax.tick_params(labelsize=SMALL, colors=INK, length=2)
    label = text.wrap(label, canvas.height, SMALL)
    bar.set_label(label, **text.literal(label, SMALL))


def name_columns(canvas: Canvas, names: list[str], room: float, *, numeric: bool) -> None:
    """Level if they fit. Otherwise numbers are thinned out, and names are turned upright."""
    each_room, axis = room / len(names), canvas.ax.xaxis
    if numeric:
        stride = math.ceil((max(text.width(each, SMALL) for each in names) + 5) / each_room)
        canvas.name_ticks(axis, range(0, len(names), stride), names[::stride])
    elif all(text.width(word, SMALL) <= each_room - 4 for each in names for word in each.split()):
        canvas.name_ticks(axis, range(len(names)), [text.wrap(each, each_room - 4, SMALL) for each in names])
    else:
        for length in (90, 130, 180, 260):
            upright = [text.wrap(each, length, SMALL) for each in names]
            tallest = max(text.height(each, SMALL) for each in upright)
            if tallest <= each_room:
                break
        stride = math.ceil(tallest / each_room)
        canvas.name_ticks(axis, range(0, len(names), stride), upright[::stride])
        axis.set_tick_params(labelrotation=90)


def _cell_words(found: EstimateColumns, percent: bool, wide: float, tall: float) -> tuple[list[str], float]:
    """The fullest labels that fit every cell, and their size: with the margin, without it, or none."""
    plain, full = [], []
    for row, value in enumerate(found.value):
        words, margin = "" if np.isnan(value) else found.label(row, percent), found.margin(row)
        if percent and 0 < value < 1e-4:
            words = "<0.01%"
        plain.append(words)
        full.append(f"{words}\n±{number(margin, percent, margin=margin)}" if words and margin else words)
    for labels in (full, plain):
        for size in (SMALL, SMALL - 1, SMALL - 2):
            if all(text.width(each, size) <= wide and text.height(each, size) <= tall for each in labels):
                return labels, size
    return [], SMALL

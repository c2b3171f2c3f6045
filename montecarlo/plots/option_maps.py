"""A map of the option that is taken in each situation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from montecarlo.plots import text
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.heat_maps import name_columns
from montecarlo.plots.style import INK, SMALL, look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW, _SHORTEST, _TALLEST = 20.0, 60.0, 340.0
_MIXED = "*"


def option_map(
    cells: pd.DataFrame,
    options: Sequence[str],
    *,
    is_ordered: bool,
    key_title: str = "",
    ax: Axes | None = None,
    title: str = "",
) -> Axes:
    """`cells` has the place of an option, plus a half where others are taken too; NaN where none is.

    Its index and columns are the labels of the axes, and their names the axes' titles.
    """
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap, to_rgb
    from matplotlib.patches import Patch

    canvas, values = Canvas(ax), cells.to_numpy(float)
    ax, (rows, columns) = canvas.ax, values.shape
    canvas.need_height(min(max(rows * _ROW, _SHORTEST), _TALLEST))
    shades = colormaps["viridis_r"](np.linspace(0.05, 0.95, len(options)))
    colours = [to_rgb(shade if is_ordered else look(place).colour) for place, shade in enumerate(shades)]
    edges = [np.arange(count + 1) - 0.5 for count in (columns, rows)]
    ax.pcolormesh(
        *edges,
        np.floor(values),
        cmap=ListedColormap(colours),
        vmin=-0.5,
        vmax=len(options) - 0.5,
        edgecolors="white",
        linewidth=0.8,
    )
    for place in np.unique(np.floor(values[np.isfinite(values)]).astype(int)).tolist():
        canvas.key(Patch(facecolor=colours[place]), options[place])
    ax.spines["bottom"].set_visible(False)
    stride = math.ceil(rows * SMALL * 1.3 * canvas.scale / canvas.height)
    canvas.name_ticks(ax.yaxis, range(0, rows, stride), list(cells.index[::stride]))
    name_columns(canvas, list(cells.columns), canvas.width - 70, numeric=True)
    canvas.finish(title, str(cells.columns.name), str(cells.index.name or ""), key_title=key_title)
    wide, tall = canvas.size()
    size = SMALL - 1
    fits = tall / rows >= size and all(text.width(each + _MIXED, size) <= wide / columns for each in options)
    for row, column in np.argwhere(np.isfinite(values)).tolist():
        place, mixed = divmod(values[row, column], 1)
        colour = "white" if np.dot(colours[int(place)], (0.3, 0.59, 0.11)) < 0.55 else INK
        if words := (options[int(place)] if fits else "") + (_MIXED if mixed else ""):
            canvas.write(words, (column, row), ha="center", colour=colour, fontsize=size, in_layout=False)
    return ax

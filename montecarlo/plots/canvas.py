"""What every figure shares: styled axes, and a title, key and labels that are given room."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from montecarlo.plots import text
from montecarlo.plots.export import pyplot_axes
from montecarlo.plots.frames import EstimateColumns, Floats, is_whole
from montecarlo.plots.style import INK, LABEL, MUTED, PLOT_HEIGHT, RULE, SMALL, TITLE
from montecarlo.stats.digits import tick

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_EDGE = 6.0
_KEY_HANDLE = 4.2 * SMALL  # the sample, its padding and the gap to the next column
_SMALLEST_SCALE = 0.5
_TALLEST = 4000.0


class Canvas:
    """An Axes being drawn on. Every style is set on the artists, and none in matplotlib's settings.

    A figure of our own grows to fit its content. On the user's figure, rows of text shrink instead.
    """

    def __init__(self, ax: Axes | None) -> None:
        from montecarlo.plots.figure import Sheet

        self.ax = ax = pyplot_axes() if ax is None else ax
        figure = ax.figure
        self._sheet = figure if isinstance(figure, Sheet) and len(figure.axes) == 1 else None
        self.width = (
            self.size()[0] if self._sheet is None else figure.bbox.width * 72 / figure.dpi - 2 * _EDGE
        )
        self.height = self.size()[1] if self._sheet is None else PLOT_HEIGHT
        self.scale = 1.0
        self._key: list[tuple[Artist, str]] = []
        ax.set_facecolor("white")
        ax.set_axisbelow(True)
        ax.grid(False)
        for side, spine in ax.spines.items():
            spine.set(visible=side == "bottom", color=MUTED, linewidth=0.8)
        ax.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=SMALL, left=False)

    def size(self) -> tuple[float, float]:
        """The plot area's width and height in points, as now laid out."""
        box, points = self.ax.bbox, 72 / self.ax.figure.dpi
        return box.width * points, box.height * points

    def need_height(self, points: float) -> None:
        if self._sheet is not None:
            self.height = min(points, _TALLEST)
        self.scale = max(_SMALLEST_SCALE, min(1.0, self.height / points))

    def rows(self, points: float) -> None:
        """Measure y in points from the top, for figures that are lists."""
        self.need_height(points)
        self.ax.set_ylim(points, 0)
        self.ax.set_yticks([])

    def scale_axis(self, axis: Axis, *, percent: bool = False, whole: bool = False, unit: str = "%") -> None:
        """Round-numbered ticks, no more than there is room for."""
        from matplotlib.ticker import MaxNLocator

        show = partial(tick, percent=percent, unit=unit)
        axis.set_major_formatter(show)
        bins = max(2, min(6, int(self.height / 30)))
        if axis is self.ax.xaxis:
            trial = MaxNLocator(8, integer=whole).tick_values(*axis.get_view_interval())
            widest = max(text.width(show(value), SMALL) for value in trial)
            bins = max(2, min(16 if whole else 7, int(self.size()[0] * 0.95 / (widest + 10))))
        axis.set_major_locator(
            MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 + (not whole))
        )

    def value_axis(self, axis: Axis, *, percent: bool, unit: str = "%") -> None:
        self.scale_axis(axis, percent=percent, unit=unit)
        axis.grid(True, color=RULE, linewidth=0.7, linestyle="-")

    def number_axis(self, values: Floats) -> None:
        self.scale_axis(self.ax.xaxis, whole=is_whole(values))

    def name_ticks(self, axis: Axis, places: Sequence[float], names: Sequence[str]) -> None:
        axis.set_ticks(places, names, **text.literal("".join(names), SMALL * self.scale))

    def write(
        self,
        words: str,
        at: tuple[float, float],
        *,
        offset: tuple[float, float] = (0, 0),
        across: bool = False,
        colour: str = INK,
        **options: Any,
    ) -> None:
        """Small text beside a point. With `across`, x is a share of the plot's width."""
        self.ax.annotate(
            words,
            at,
            xytext=offset,
            xycoords=("axes fraction", "data") if across else "data",
            textcoords="offset points",
            annotation_clip=False,
            **{"va": "center", **text.literal(words, SMALL * self.scale, colour), **options},
        )

    def whiskers(
        self, places: Floats, found: EstimateColumns, *, flat: bool = False, colour: str = INK
    ) -> None:
        shown = found.uncertain
        if shown.any():
            draw = self.ax.hlines if flat else self.ax.vlines
            draw(places[shown], found.low[shown], found.high[shown], color=colour, linewidth=1.4, zorder=3)

    def key(self, handle: Artist, words: str) -> None:
        if all(words != listed for _, listed in self._key):
            self._key.append((handle, words))

    def finish(self, title: str, xlabel: str = "", ylabel: str = "", *, key_title: str = "") -> Axes:
        """Add the words around the plot, and lay the figure out."""
        ax = self.ax
        ylabel = text.wrap(ylabel, max(self.height, 90), LABEL)
        ax.set_ylabel(ylabel, **text.literal(ylabel, LABEL))
        with text.quiet_glyphs():
            above = self._draw_heading(title, key_title)
            self._lay_out(above + 40)
            xlabel = text.wrap(xlabel, self.size()[0], LABEL)
            ax.set_xlabel(xlabel, **text.literal(xlabel, LABEL))
            if self._sheet is not None:
                self._lay_out(self._sheet.get_figheight() * 72 - self.size()[1] + text.height(xlabel, LABEL))
        return ax

    def _lay_out(self, margins: float) -> None:
        if self._sheet is not None and (engine := self._sheet.get_layout_engine()):
            self._sheet.set_figheight(math.ceil((self.height + margins) / 7.2) / 10)
            engine.execute(self._sheet)

    def _draw_heading(self, title: str, key_title: str) -> float:
        """The title, then the key, above the data. Returns the height that they take.

        What follows a line break in the title is a remark on it, and is set small.
        """
        from matplotlib.transforms import ScaledTranslation, blended_transform_factory

        ax, figure = self.ax, self.ax.figure
        frame, left = ax.transAxes, 0.0
        if self._sheet is not None:
            frame = blended_transform_factory(self._sheet.transFigure, ax.transAxes)
            left = _EDGE / (self.width + 2 * _EDGE)
        pad = 10 + self._draw_key(key_title, frame, left)
        title, _, remark = title.partition("\n")
        if remark := text.wrap(remark, self.width, SMALL):
            raised = frame + ScaledTranslation(0, pad / 72, figure.dpi_scale_trans)
            ax.text(
                left,
                1,
                remark,
                transform=raised,
                va="bottom",
                in_layout=False,
                **text.literal(remark, SMALL, MUTED),
            )
            pad += text.height(remark, SMALL) + 6
        # Even a blank title makes the layout keep room for the key.
        title = text.wrap(title, self.width, TITLE, bold=True) or (" " if self._key else "")
        style = text.literal(title, TITLE)
        ax.set_title(title, loc="center", x=left, y=1, ha="left", fontweight="bold", **style)
        ax.title.set_transform(frame + ScaledTranslation(0, pad / 72, figure.dpi_scale_trans))
        return pad + text.height(title, TITLE)

    def _draw_key(self, title: str, frame: Any, left: float) -> float:
        if not self._key:
            return 0.0
        names = [text.wrap(words, self.width - _KEY_HANDLE, SMALL) for _, words in self._key]
        legend = self.ax.legend(
            [handle for handle, _ in self._key],
            ["x"] * len(names),  # the real names come later: matplotlib drops any that starts with _
            loc="lower left",
            bbox_to_anchor=(left, 1),
            bbox_transform=frame,
            ncols=_columns(names, self.width),
            fontsize=SMALL,
            alignment="left",
            frameon=False,
            borderpad=0.5,
            borderaxespad=0,
            handlelength=2.4,
            handletextpad=0.5,
            columnspacing=1.0,
            labelspacing=0.3,
        )
        for entry, words in zip(legend.get_texts(), names, strict=True):
            entry.set(text=words, **text.literal(words, SMALL))
        legend.set_title(text.wrap(title, self.width - SMALL, SMALL))
        legend.get_title().set(**text.literal(title, SMALL, MUTED))
        legend.set_in_layout(False)
        return legend.get_window_extent().height * 72 / self.ax.figure.dpi


def _columns(names: list[str], room: float) -> int:
    """The most columns that fit, when matplotlib fills them from the top."""
    widths = np.array([text.width(words, SMALL) + _KEY_HANDLE for words in names])
    counts = range(1, min(len(names), 8) + 1)
    fitting = [n for n in counts if sum(part.max() for part in np.array_split(widths, n)) <= room]
    return max(fitting, default=1)

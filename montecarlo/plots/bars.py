"""Distributions: the chance of each value of an outcome."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from montecarlo.errors import InputError, suggest
from montecarlo.plots import text
from montecarlo.plots.bins import spacing_of
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.frames import (
    EstimateColumns,
    Floats,
    floats,
    groups,
    is_numeric,
    is_whole,
    require_rows,
)
from montecarlo.plots.style import BLUE, INK, LIGHT_BLUE, MUTED, NOT_ALLOWED, RULE, SMALL
from montecarlo.stats.digits import as_label, chance, tick

if TYPE_CHECKING:
    from matplotlib.axes import Axes

View = Literal["exactly", "at_least", "at_most"]
_YLABELS = {
    "exactly": "Chance",
    "at_least": "Chance of at least this",
    "at_most": "Chance of at most this",
}
_MAX_BARS = 120
_RARE = 0.012  # of the tallest bar: about two points high
_PANEL = 44.0
# Among this many values, one bar so many times as tall as any other is cut short.
_MANY, _SPIKE = 12, 3
_BREAK = [(-1, -0.5), (1, 0.1), (1, 0.5), (-1, -0.1), (-1, -0.5)]


def _upright_bars(ax: Axes, lefts: Floats, widths: Floats, heights: Floats, floor: float) -> None:
    """As `ax.bar` draws them, which takes far longer to find each one's limits."""
    from matplotlib.patches import Rectangle

    for left, width, height in zip(lefts.tolist(), widths.tolist(), heights.tolist(), strict=True):
        bar = Rectangle((left, floor), width, height, facecolor=LIGHT_BLUE, edgecolor=BLUE, linewidth=0.6)
        bar.set_in_layout(False)
        bar.sticky_edges.y.append(floor)
        ax.add_artist(bar)
    ax.update_datalim([(lefts.min(), floor), ((lefts + widths).max(), floor + heights.max())])
    ax.autoscale_view()


def distribution(
    table: pd.DataFrame,
    *,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    view: View = "exactly",
    log: bool | None = None,
) -> Axes:
    """A bar for each value in the index. Values too rare to see get a marker and their chance.

    The table is already cumulated for the views "at_least" and "at_most". With a `width` column its
    rows are bins, indexed by their centres. The axis is logarithmic only if `log` is true.
    """
    require_rows(table)
    ylabel = _ylabel(view)
    places, names = _places(table.index)
    bars = _Bars.of(table, places, view, named=bool(names))
    canvas = Canvas(ax)
    ax, tallest = canvas.ax, _tallest(table) if log or names else _ceiling(table, places, view)
    bars = bars.without_spike(canvas, tallest)
    bars.draw(canvas)
    _outcome_axis(canvas, places, names, bars.widths.max(), binned="width" in table)
    canvas.value_axis(ax.yaxis, percent=True)
    if log and (bars.found.value > 0).any():
        _log_axis(ax, float(bars.found.value[bars.found.value > 0].min()), tallest)
    else:
        ax.set_ylim(0, tallest * 1.1)
        bars.label(canvas, tallest, bars.mark_rare(canvas, tallest))
    if "width" in table and view == "exactly":
        ylabel = "Chance of each range"
    return canvas.finish(title, xlabel or str(table.index.name or ""), ylabel)


def distributions(
    table: pd.DataFrame,
    *,
    x: str,
    series: str,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    view: View = "exactly",
) -> Axes:
    """The distribution of `x` for each value of `series`, one above another on the same scales."""
    from matplotlib.ticker import MaxNLocator

    require_rows(table, x, series)
    ylabel = _ylabel(view)
    places, names = _places(pd.Index(table[x]))
    table = table.set_axis(pd.Index(places))
    canvas, parts = Canvas(ax), groups(table, series)
    tallest = _tallest(table) if names else _ceiling(table, places, view)
    guide = float(max(t for t in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, tallest) if t <= tallest))
    lead = f"{series}: " if series else ""
    headings = [text.wrap(lead + label, canvas.width - 75, SMALL) for label, _ in parts]
    step = _PANEL + 12 + max(text.height(heading, SMALL) for heading in headings)
    canvas.need_height(step * len(parts))
    pitch, widest = tallest * step / _PANEL, 0.0
    floors = pitch * np.arange(len(parts))[::-1]
    for floor, heading, (_, part) in zip(floors, headings, parts, strict=True):
        canvas.ax.axhline(floor, color=MUTED, linewidth=0.8)
        canvas.ax.axhline(floor + guide, color=RULE, linewidth=0.7, zorder=0)
        canvas.write(heading, (0, floor + tallest), offset=(0, 3), across=True, va="bottom")
        if part["estimate"].isna().all():
            canvas.write(NOT_ALLOWED, (0.5, floor + guide / 2), across=True, ha="center", colour=MUTED)
            continue
        bars = _Bars.of(part, floats(part.index), view, named=bool(names), among=places)
        bars = bars.without_spike(canvas, tallest, floor)
        bars.draw(canvas, floor)
        bars.mark_rare(canvas, tallest * 2, floor)
        widest = max(widest, bars.widths.max())
    canvas.name_ticks(
        canvas.ax.yaxis,
        [*floors, *(floors + guide)],
        ["0%"] * len(parts) + [tick(guide, percent=True)] * len(parts),
    )
    canvas.ax.set_ylim(0, pitch * len(parts))
    _outcome_axis(canvas, places, names, widest or 1.0, binned="width" in table)
    return canvas.finish(title, xlabel or x, ylabel)


@dataclass(frozen=True)
class _Bars:
    places: Floats
    widths: Floats
    found: EstimateColumns
    view: View
    crowded: bool

    @classmethod
    def of(
        cls, table: pd.DataFrame, places: Floats, view: View, *, named: bool, among: Floats | None = None
    ) -> _Bars:
        """`among` is every place on the axis, when other distributions share it."""
        table = table.set_axis(pd.Index(places))[np.isfinite(places)].sort_index()
        if not table.index.is_unique:
            raise InputError("The table to plot lists a value twice. Give each value one row.")
        if "width" in table:
            return cls(floats(table.index), floats(table["width"]), EstimateColumns.of(table), view, False)
        every = np.unique(places if among is None else among)
        every = every[np.isfinite(every)]
        gap = spacing_of(every)
        slots = round((every[-1] - every[0]) / gap) + 1
        crowded = slots > _MAX_BARS
        if view != "exactly" and is_whole(every) and not (crowded or named):
            # A value that never occurs still has a chance of "at least" or "at most".
            lattice = every[0] + gap * np.arange(slots)
            table = table.reindex(lattice, method="bfill" if view == "at_least" else "ffill")
        return cls(
            floats(table.index), np.full(len(table), 0.8 * gap), EstimateColumns.of(table), view, crowded
        )

    def without_spike(self, canvas: Canvas, ceiling: float, floor: float = 0.0) -> _Bars:
        """Draw any bar that passes the ceiling as broken, with its chance beside it. Returns the others."""
        is_cut = np.fmax(self.found.value, self.found.high) > ceiling
        for row in np.flatnonzero(is_cut).tolist():
            place, width, value = self.places[row], self.widths[row], self.found.value[row]
            height = min(value, ceiling)
            canvas.ax.bar(place, height, width, floor, color=LIGHT_BLUE, edgecolor=BLUE, linewidth=0.6)
            if value > ceiling:
                canvas.ax.plot(
                    place, floor + 0.7 * height, marker=_BREAK, ms=11, mfc="white", mec=INK, mew=0.7
                )
            side = -1 if place > self.places.mean() else 1
            words = chance(value, margin=self.found.margin(row))
            canvas.write(
                f"{words}, off the scale" if value > ceiling else words,
                (place + side * width / 2, floor + ceiling),
                offset=(side * 4, 0),
                ha="left" if side > 0 else "right",
                va="top",
            )
        return replace(self, found=EstimateColumns(*(np.where(is_cut, np.nan, each) for each in self.found)))

    def draw(self, canvas: Canvas, floor: float = 0.0) -> None:
        ax, places = canvas.ax, self.places
        raised = EstimateColumns(*(column + floor for column in self.found))
        if not self.crowded:
            _upright_bars(ax, places - self.widths / 2, self.widths, np.nan_to_num(self.found.value), floor)
            canvas.whiskers(places, raised)
        elif self.view == "exactly":
            ax.vlines(places, floor, raised.value, color=LIGHT_BLUE, linewidth=2.2)
            if len(places) <= _MAX_BARS:
                ax.plot(places, raised.value, "o", color=BLUE, markersize=3.5)
            canvas.whiskers(places, raised, colour=INK if len(places) <= _MAX_BARS else BLUE + "40")
        else:
            step: Literal["pre", "post"] = "pre" if self.view == "at_least" else "post"
            ax.fill_between(places, floor, raised.value, step=step, color=LIGHT_BLUE, alpha=0.4, linewidth=0)
            ax.fill_between(places, raised.low, raised.high, step=step, color=BLUE, alpha=0.4, linewidth=0)
            ax.step(places, raised.value, where=step, color=BLUE, linewidth=1.5)

    def mark_rare(self, canvas: Canvas, tallest: float, floor: float = 0.0) -> Floats:
        """Put a marker on each value that happens but has no bar to speak of. Returns their places."""
        rare = self.places[(self.found.value > 0) & (self.found.value < tallest * _RARE)]
        if rare.size:
            size = 5 if rare.size < 40 else 3
            (dots,) = canvas.ax.plot(
                rare, np.full(rare.size, floor), "D", color=INK, ms=size - 1, clip_on=False
            )
            dots.set_in_layout(False)
            canvas.key(dots, "rare, but it happens")
        return rare

    def label(self, canvas: Canvas, tallest: float, rare: Floats) -> None:
        """Write the chance over every bar if there are few, and otherwise over rare ones that have room."""
        left, right = canvas.ax.get_xlim()
        points = canvas.size()[0] * 0.9 / (right - left)
        tops = np.fmax(self.found.value, self.found.high)
        if not self.crowded:
            shown = np.flatnonzero(np.isfinite(self.found.value)).tolist()
            words = [chance(self.found.value[row], margin=self.found.margin(row)) for row in shown]
            room = points * np.diff(self.places).min(initial=right - left) - 3
            if all(text.width(each, SMALL) <= room for each in words):
                for row, each in zip(shown, words, strict=True):
                    canvas.write(each, (self.places[row], tops[row]), offset=(0, 4), ha="center", va="bottom")
                return
        taken = [*self.places[tops > tallest * 4 * _RARE]]
        peak = self.places[np.argmax(np.nan_to_num(self.found.value))]
        spacing = SMALL * (1.15 if len(self.places) < 30 else 4)
        for place in sorted(rare, key=lambda each: -abs(each - peak)):
            if np.abs(np.array(taken) - place).min(initial=np.inf) * points >= spacing:
                row = int(np.searchsorted(self.places, place))
                each = chance(self.found.value[row], margin=self.found.margin(row))
                if tops[row] < tallest / 3:
                    at = (place, tops[row])
                    canvas.write(each, at, offset=(0, 7), ha="center", va="bottom", rotation=90, colour=MUTED)
                    taken.append(place)


def _ylabel(view: str) -> str:
    if view not in _YLABELS:
        raise InputError(f"There is no view {view!r}. {suggest(str(view), _YLABELS)}")
    return _YLABELS[view]


def _tallest(table: pd.DataFrame) -> float:
    found = EstimateColumns.of(table)
    return float(np.nan_to_num(np.fmax(found.value, found.high)).max()) or 1.0


def _ceiling(table: pd.DataFrame, places: Floats, view: View) -> float:
    """The top of the scale. One spike, as at a cut-off, must not flatten all the other bars."""
    tallest = _tallest(table)
    if view != "exactly" or len(np.unique(places)) < _MANY:
        return tallest
    spike = places[np.argmax(np.nan_to_num(floats(table["estimate"])))]
    others = _tallest(table[places != spike])
    return 1.4 * others if tallest > _SPIKE * others else tallest


def _places(values: pd.Index[float]) -> tuple[Floats, list[str]]:
    """Where each value stands on the axis, and the axis's names if the values are not numbers."""
    known = values.dropna()
    if len(known) and is_numeric(known):
        return floats(values), []
    is_switch = pd.api.types.infer_dtype(known) == "boolean"
    names = ["no", "yes"] if is_switch else list(dict.fromkeys(map(as_label, known)))
    order = {each: place for place, each in enumerate(names)}
    return np.array([order.get(as_label(value), np.nan) for value in values], dtype=float), names or [""]


def _outcome_axis(canvas: Canvas, places: Floats, names: list[str], bar: float, *, binned: bool) -> None:
    ax = canvas.ax
    if names:
        room = canvas.size()[0] / len(names) - 6
        canvas.name_ticks(ax.xaxis, range(len(names)), [text.wrap(each, room, SMALL) for each in names])
        ax.set_xlim(-0.6, len(names) - 0.4)
        return
    places = np.unique(places[np.isfinite(places)])
    pad = max(bar * (0.8 if len(places) > 1 else 2), (places[-1] - places[0]) * 0.045)
    ax.set_xlim(places[0] - pad, places[-1] + pad)
    canvas.scale_axis(ax.xaxis, whole=is_whole(places) or (binned and bar >= 1))


def _log_axis(ax: Axes, least: float, tallest: float) -> None:
    lowest = math.floor(math.log10(least) - 0.1)
    ax.set_yscale("log")
    powers = 10.0 ** np.arange(0, lowest - 1, -min(math.ceil(-lowest / 6), 4) or -1)
    powers = powers[powers >= 1e-12]  # rarer than these, every label would read the same
    ax.set_yticks(powers, [chance(power) for power in powers])
    ax.set_yticks([], minor=True)
    ax.set_ylim(10.0**lowest, tallest * 1.5)

"""Charts of differences: many changes to one metric (a tornado), or one change to many metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from montecarlo.errors import InputError, suggest
from montecarlo.plots import text
from montecarlo.plots.canvas import Canvas
from montecarlo.plots.frames import ESTIMATES, EstimateColumns, floats, groups, require
from montecarlo.plots.style import BLUE, INK, LIGHT_BLUE, MUTED, NOT_ALLOWED, PALE, SMALL
from montecarlo.stats.digits import as_label, number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DIRECTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "down": ("lowered", {"facecolor": "#fbe3b0", "edgecolor": "#9c6500", "hatch": "////"}),
    "up": ("raised", {"facecolor": "#3d93c6", "edgecolor": BLUE}),
    "switch": ("switched", {"facecolor": "#d9d9d9", "edgecolor": MUTED}),
}
_BAR, _GAP = 10.0, 6.0


def tornado(
    table: pd.DataFrame,
    *,
    ax: Axes | None = None,
    title: str = "",
    xlabel: str = "",
    percent: bool = False,
    most: int = 15,
) -> Axes:
    """The `most` parameters whose changes move a metric furthest, the biggest first.

    A row is one change: its `parameter`, `change` in words, `direction` ("down", "up" or "switch")
    and the difference from the base. With `percent`, differences are in percentage points.
    """
    require(table, "parameter", "change", "direction", *ESTIMATES)
    if most < 1:
        raise InputError(f"most is {most}, which leaves nothing to draw. Give 1 or more.")
    for direction in set(table["direction"]) - set(_DIRECTIONS):
        raise InputError(f"There is no direction {direction!r}. {suggest(str(direction), _DIRECTIONS)}")
    parts = groups(table, "parameter")
    moving = sorted((part for part in parts if _effect(part[1]) > 0), key=lambda part: -_effect(part[1]))
    barred = sum(bool(part["estimate"].isna().all()) for _, part in parts)
    canvas = Canvas(ax)
    if moving:
        _draw_tornado(canvas, moving[:most])
    else:
        canvas.rows(40)
        canvas.write("No change has any effect.", (0.5, 20), across=True, ha="center")
        canvas.ax.set_xticks([])
    counts = {
        "with less effect": len(moving[most:]),
        "with no effect": len(parts) - len(moving) - barred,
        NOT_ALLOWED: barred,
    }
    left_off = ", ".join(f"{count} {why}" for why, count in counts.items() if count)
    xlabel = xlabel or "Difference from the base"
    if percent and "point" not in xlabel:
        xlabel += " (percentage points)"
    canvas.finish(title, xlabel, key_title=left_off and f"Left off: {left_off}")
    if moving:
        canvas.value_axis(canvas.ax.xaxis, percent=percent, unit="")
    return canvas.ax


def _effect(changes: pd.DataFrame) -> float:
    return float(np.nan_to_num(np.abs(floats(changes["estimate"]))).max())


def _draw_tornado(canvas: Canvas, parts: list[tuple[str, pd.DataFrame]]) -> None:
    ax, top, middles, places, words = canvas.ax, 0.0, [], [], []
    names = [text.wrap(label, canvas.width * 0.38, SMALL) for label, _ in parts]
    for order, (label, (_, part)) in enumerate(zip(names, parts, strict=True)):
        changes = [
            text.wrap(f"{change}{f': {NOT_ALLOWED}' if np.isnan(value) else ''}", canvas.width * 0.22, SMALL)
            for change, value in zip(part["change"], floats(part["estimate"]), strict=True)
        ]
        heights = np.array([text.height(change, SMALL) + 1 for change in changes])
        height = max(heights.sum(), text.height(label, SMALL)) + _GAP
        places += [*(top + (height - heights.sum()) / 2 + heights.cumsum() - heights / 2)]
        words += changes
        middles.append(top + height / 2)
        if order % 2 == 0:
            ax.axhspan(top, top + height, color=PALE, linewidth=0, zorder=0)
        top += height
    canvas.rows(top)
    canvas.name_ticks(ax.yaxis, middles, names)
    shown = pd.concat([part for _, part in parts])
    found, rows = EstimateColumns.of(shown), np.array(places)
    for direction, (label, style) in _DIRECTIONS.items():
        chosen = (shown["direction"] == direction).to_numpy() & np.isfinite(found.value)
        if chosen.any():
            canvas.key(ax.barh(rows[chosen], found.value[chosen], _BAR, linewidth=0.6, **style)[0], label)
    canvas.whiskers(rows, found, flat=True)
    ax.axvline(0, color=INK, linewidth=0.9)
    # Each change is named on the empty side of its own bar, clear of its whisker.
    starts = np.where(found.value < 0, np.fmax(found.high, 0), np.fmin(found.low, 0))
    for change, place, start, value in zip(words, places, starts, found.value, strict=True):
        side, align = (1, "left") if value < 0 else (-1, "right")
        canvas.write(change, (start, place), offset=(4 * side, 0), ha=align, colour=MUTED, in_layout=False)
    shares = np.array([text.width(change, SMALL * canvas.scale) + 6 for change in words]) / (
        canvas.width * 0.28
    )
    reach = max(np.nanmax(np.abs(found)) * 1.05, np.max(np.abs(starts) / np.maximum(1 - shares, 0.1)))
    ax.set_xlim(-reach, reach)


def differences(
    table: pd.DataFrame,
    *,
    ax: Axes | None = None,
    title: str = "",
    names: tuple[str, str] = ("base", "variant"),
) -> Axes:
    """A pair of bars for each metric, base and variant, under a line that gives the difference.

    Metrics have different units, so each pair has its own scale from zero, and there is no axis.
    The whisker is the interval of the difference, measured from the end of the base's bar.
    """
    require(table, "base", "variant", "difference", "ci_low", "ci_high", "percent", "unit")
    if table.empty:
        raise InputError("The table to plot has no rows.")
    canvas, rows = Canvas(ax), table.to_dict("records")
    room = canvas.width - 10
    headings = [
        text.wrap(_heading(as_label(key), row), room, SMALL)
        for key, row in zip(table.index, rows, strict=True)
    ]
    heights = np.array([text.height(heading, SMALL) + 2 * _BAR + 3 * _GAP for heading in headings])
    canvas.rows(heights.sum())
    for heading, row, bottom in zip(headings, rows, heights.cumsum(), strict=True):
        first = bottom - _GAP - 1.5 * _BAR - 3
        canvas.write(heading, (0, first - _BAR / 2 - 2), va="bottom", in_layout=False)
        _draw_pair(canvas, row, first, dict(zip(("base", "variant"), names, strict=True)))
    canvas.ax.set(xlim=(-0.005, 1.2), xticks=[])
    canvas.ax.spines["bottom"].set_visible(False)
    return canvas.finish(title, "Each pair of bars has its own scale" if len(rows) > 1 else "")


def _heading(metric: str, row: dict[Any, Any]) -> str:
    difference, low, high = (
        row[key] * (100 if row["percent"] else 1) for key in ("difference", *ESTIMATES[1:])
    )
    if pd.isna(difference):
        return f"{metric}: {NOT_ALLOWED}"
    if difference == low == high == 0:
        return f"{metric}: no change"
    unit = "points" if row["percent"] else row["unit"] if isinstance(row["unit"], str) else ""
    shown = [number(value, margin=(high - low) / 4, signed=True) for value in (difference, low, high)]
    words = f"{metric}: {shown[0]} {unit}".rstrip()
    if high > low:
        words += f" ({shown[1]} to {shown[2]})" + (", too small to tell" if low <= 0 <= high else "")
    return words


def _draw_pair(canvas: Canvas, row: dict[Any, Any], first: float, names: dict[str, str]) -> None:
    base = row["base"]
    ends = np.array([0, base, row["variant"], base + row["ci_low"], base + row["ci_high"]], dtype=float)
    scaled = (ends - np.nanmin(ends)) / (np.nanmax(ends) - np.nanmin(ends) or 1)
    second = first + _BAR + 3
    bars: list[tuple[str, float, float, float, dict[str, Any]]] = [
        ("base", first, scaled[1], scaled[1], {"facecolor": "#ececec", "edgecolor": MUTED}),
        ("variant", second, scaled[2], scaled[4], {"facecolor": LIGHT_BLUE, "edgecolor": BLUE}),
    ]
    for label, place, end, reach, style in bars:
        if np.isfinite(end):
            canvas.key(
                canvas.ax.barh(place, end - scaled[0], _BAR, scaled[0], linewidth=0.6, **style)[0],
                names[label],
            )
            at = (np.nanmax([scaled[0], end, reach]), place)
            canvas.write(number(row[label], row["percent"]), at, offset=(4, 0), colour=MUTED)
    canvas.ax.vlines(scaled[0], first - _BAR * 0.7, second + _BAR * 0.7, color=INK, linewidth=1)
    canvas.whiskers(np.array([second]), EstimateColumns(scaled[2:3], scaled[3:4], scaled[4:5]), flat=True)

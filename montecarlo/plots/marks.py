"""Reference lines and points. Their names go in the key, where they cannot cover data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from montecarlo.plots.canvas import Canvas
from montecarlo.plots.style import INK, MUTED, look


@dataclass(frozen=True)
class Mark:
    """A value to hold the results against: a line across the plot, or a point at `x`."""

    label: str
    value: float
    x: object = None


def draw_marks(
    canvas: Canvas, marks: Sequence[Mark], place: Callable[[Any], float], *, flat: bool = False
) -> None:
    """`place` finds an x on its axis, and `flat` says that values run across. A label is keyed once."""
    ax = canvas.ax
    kinds = list(dict.fromkeys((mark.label, mark.x is None) for mark in marks))
    for order, (label, is_line) in enumerate(kinds):
        for mark in marks:
            if (mark.label, mark.x is None) != (label, is_line):
                continue
            if is_line:
                rule = ax.axvline if flat else ax.axhline
                handle = rule(mark.value, color=MUTED, linewidth=1.1, linestyle=look(order % 6 + 1).dashes)
            else:
                point = (mark.value, place(mark.x)) if flat else (place(mark.x), mark.value)
                marker = "*dph"[sum(not line for _, line in kinds[:order]) % 4]
                (handle,) = ax.plot(*point, marker, ms=12, mfc="none", mec=INK, mew=1.1, zorder=5)
        canvas.key(handle, label)

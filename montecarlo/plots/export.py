"""Creates figures, and exports them as reproducible PNG or SVG bytes."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from montecarlo.plots.style import FIGURE_INCHES
from montecarlo.plots.text import quiet_glyphs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SAVING: Any = {
    "savefig.bbox": "standard",
    "savefig.transparent": False,
    "savefig.facecolor": "auto",
    "svg.hashsalt": "montecarlo",
    "svg.image_inline": True,
    "svg.fonttype": "none",  # text stays text, so a browser can supply letters that we have no font for
}


def new_axes(*, width: float = FIGURE_INCHES[0]) -> tuple[Figure, Axes]:
    """A Figure and Axes unknown to pyplot, `width` inches wide. The height follows what is drawn."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from montecarlo.plots.figure import Sheet

    figure = Sheet(figsize=(width, FIGURE_INCHES[1]), **_sheet_options())
    FigureCanvasAgg(figure)
    return figure, figure.add_subplot()


def pyplot_axes() -> Axes:
    """Axes that Jupyter and `plt.show()` will display."""
    from matplotlib import pyplot

    from montecarlo.plots.figure import Sheet

    return pyplot.figure(FigureClass=Sheet, figsize=FIGURE_INCHES, **_sheet_options()).add_subplot()


def to_png(figure: Figure, *, dpi: int = 150) -> bytes:
    """With a palette, which is a third of the size and ample for a figure's few colours."""
    from PIL import Image  # matplotlib's own PNG writer

    full = Image.open(io.BytesIO(_save(figure, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})))
    buffer = io.BytesIO()
    small = full.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(buffer, "png", dpi=(dpi, dpi))
    return buffer.getvalue()


def to_svg(figure: Figure) -> str:
    """One `<svg>` element, fit for a file or for the body of a page."""
    metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    document = _save(figure, format="svg", metadata=metadata).decode()
    return document[document.index("<svg") :]


def _sheet_options() -> dict[str, Any]:
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    return {"layout": ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.07), "facecolor": "white", "dpi": 100}


def _save(figure: Figure, **options: Any) -> bytes:
    from matplotlib import rc_context

    buffer = io.BytesIO()
    before = [(ax, ax.get_position(original=True), ax.get_in_layout()) for ax in figure.axes]
    with rc_context(_SAVING), quiet_glyphs():
        figure.savefig(buffer, **options)
    # The layout engine starts from its last answer, so a second save is the same only if that is undone.
    for ax, position, in_layout in before:
        ax.set_position(position)
        ax.set_in_layout(in_layout)
    return buffer.getvalue()

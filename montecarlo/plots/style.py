"""The one visual style. Sizes are in points, and stay legible on a page 380 pixels wide."""

from typing import NamedTuple

FIGURE_INCHES = (5.6, 3.8)
PLOT_HEIGHT = 190.0
TITLE, LABEL, SMALL = 12.5, 11.0, 10.0
LEADING = 1.25

INK, MUTED, RULE, PALE = "#1a1a1a", "#595959", "#e0e0e0", "#f3f3f3"
BLUE, LIGHT_BLUE, ORANGE = "#0072b2", "#7db8dc", "#e69f00"
NOT_ALLOWED = "not allowed"

Dashes = tuple[float, tuple[float, ...]]

# Okabe and Ito's colour-blind safe set without its yellow, then three of Paul Tol's.
_COLOURS = (BLUE, "#d55e00", "#009e73", INK, "#cc79a7", ORANGE, "#56b4e9", "#882255", "#999933", "#332288")
_MARKERS = "os^DvPX<>hp"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.5, 1, 1.5), (8, 2), (3, 1, 1, 1, 1, 1), (2, 2.5))


class Look(NamedTuple):
    """The style of one series, distinct in colour and in grey."""

    colour: str
    marker: str
    dashes: Dashes


def look(series: int) -> Look:
    """The cycles differ in length, so that a combination comes round only after hundreds of series."""
    return Look(
        _COLOURS[series % len(_COLOURS)],
        _MARKERS[series % len(_MARKERS)],
        (0, _DASHES[series % len(_DASHES)]),
    )

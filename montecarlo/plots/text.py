"""Users' text, shown as typed: no markup, fonts that have its letters, and wrapping by real width."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from montecarlo.plots.style import INK, LEADING

_FAMILY = "DejaVu Sans"  # ships with matplotlib
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def literal(text: str, size: float, colour: str = INK) -> dict[str, Any]:
    """Keywords for a matplotlib Text that shows `text` as it is."""
    return {
        "fontfamily": _families(text),
        "fontsize": size,
        "color": colour,
        "parse_math": False,
        "usetex": False,
    }


def width(text: str, size: float, *, bold: bool = False) -> float:
    """The width in points of the longest line."""
    return size * max(sum(_advance(letter, bold) for letter in line) for line in text.split("\n"))


def height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LEADING


def wrap(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """Break lines to fit `room` points: at spaces, else after a dot or underscore, else anywhere."""
    lines = []
    for paragraph in _UNPRINTABLE.sub(" ", text).split("\n"):
        line = ""
        for piece in _pieces(paragraph, room, size, bold):
            if line and width((line + piece).rstrip(), size, bold=bold) > room:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


@contextmanager
def quiet_glyphs() -> Iterator[None]:
    """Matplotlib warns for every missing letter at every draw; `literal` has said so once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        yield


def _pieces(paragraph: str, room: float, size: float, bold: bool) -> Iterator[str]:
    for word in re.split("(?<= )", paragraph):
        fits = width(word.rstrip(), size, bold=bold) <= room
        for part in [word] if fits else re.split("(?<=[._/-])", word):
            yield from [part] if width(part.rstrip(), size, bold=bold) <= room else part


@lru_cache(maxsize=4096)
def _advance(letter: str, bold: bool) -> float:
    """A letter's width in ems, with a margin for hinting."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    font = get_font(findfont(FontProperties(family=[_FAMILY], weight="bold" if bold else "normal")))
    if not font.get_char_index(ord(letter)):
        return 1.2
    font.set_size(100, 72)
    return 1.03 * font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def _families(text: str) -> list[str]:
    found = [_family_with(letter) for letter in text if not letter.isascii()]
    if None in found:
        warnings.warn(
            "No installed font has some of the letters in this figure, so a PNG shows boxes for them. "
            "Install a font for that script, such as one of the Noto family.",
            stacklevel=1,
        )
    # The generic name is for a browser that shows the SVG and has none of the others.
    return [*dict.fromkeys([_FAMILY, *filter(None, found)]), "sans-serif"]


@cache
def _family_with(letter: str) -> str | None:
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    if unicodedata.category(letter) == "Cf":
        return _FAMILY
    upright = {font.name for font in fontManager.ttflist if font.style == "normal"}
    for family in [_FAMILY, *sorted(upright, key=lambda name: ("Sans" not in name, name))]:
        if family.replace(" ", "").lstrip(".").startswith(("LastResort", "cm")):
            continue  # placeholders, and TeX fonts with encodings of their own
        try:
            if get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(letter)):
                return family
        except (OSError, RuntimeError):
            continue  # a font that has been removed, or that FreeType cannot read
    return None

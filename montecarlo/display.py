"""A titled table with notes, as plain text for a terminal and as HTML for a notebook."""

import html
import shutil
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

_NOTE_WIDTH, _NARROWEST = 100, 16


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    # The places of the columns that hold figures, which are set to the right.
    figures: Sequence[int] = ()
    # Whether rows or columns were left out to keep it short.
    is_truncated: bool = False
    # Lines to be copied, which come last and are never wrapped.
    code: str = ""


class Displayed:
    """What shows as tables: as text when it is printed, and as HTML in a notebook."""

    def _sheets(self) -> Sequence[TextTable]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._sheets()))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self._sheets()))


def as_text(table: TextTable) -> str:
    """In a terminal, the notes and a last column of words are wrapped to fit."""
    room = shutil.get_terminal_size().columns - 1 if sys.stdout is not None and sys.stdout.isatty() else None
    rows = [table.header, *table.rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [line for row in rows for line in _lines(row, widths, table.figures, room)]
    width = min(_NOTE_WIDTH, max(room or _NOTE_WIDTH, _NARROWEST))
    notes = [line for note in table.notes for line in wrapped(note, width, "* ", "  ")]
    code = ["", table.code] if table.code else []
    return "\n".join([*(wrapped(table.title, room) if room else [table.title]), *lines, *notes, *code])


def _lines(row: Sequence[str], widths: Sequence[int], figures: Sequence[int], room: int | None) -> list[str]:
    pads = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
    cells = [pad + row[place] if place in figures else row[place] + pad for place, pad in enumerate(pads)]
    line, start = "  ".join(cells).rstrip(), sum(width + 2 for width in widths[:-1])
    if room is None or _width(line) <= room or len(row) - 1 in figures or room - start < _NARROWEST:
        return [line]
    first, *more = wrapped(row[-1], room - start)
    return ["  ".join([*cells[:-1], first]), *(" " * start + text for text in more)]


def wrapped(text: str, width: int, first: str = "", later: str = "") -> list[str]:
    options: dict[str, Any] = {"break_on_hyphens": False, "break_long_words": False}
    return textwrap.wrap(text, width, initial_indent=first, subsequent_indent=later, **options) or [""]


def _width(text: str) -> int:
    """In a terminal's cells: two for a Chinese or Japanese character, and none for an accent by itself."""
    return len(text) if text.isascii() else cell_len(text)


def as_html(table: TextTable) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        sides = ("right" if place in table.figures else "left" for place in range(len(cells)))
        parts = (
            f'<{tag} style="text-align: {s}">{html.escape(c)}</{tag}>'
            for c, s in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    notes = "".join(f"<li>{html.escape(note)}</li>" for note in table.notes)
    code = f"<pre>{html.escape(table.code)}</pre>" if table.code else ""
    return (
        f"<div><p><strong>{html.escape(table.title)}</strong></p>"
        f"<table><thead>{row(table.header, 'th')}</thead><tbody>{body}</tbody></table>"
        f"{f'<ul>{notes}</ul>' if notes else ''}{code}</div>"
    )

"""The templates' filters: users' text as HTML or Markdown that shows it as typed."""

import base64
import re
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup, escape
from rich.cells import cell_len

from montecarlo.display import TextTable

# In letters. The style sheet has a rule for each, and a table with less room than it needs is stacked.
TABLE_WIDTHS = range(25, 150, 5)
_PADDING, _PROSE = 2, 18
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$#~!{}@]|:(?=//|\w+:)|(?<=www)\.")
_INTERVAL = re.compile(r"\([-−+]?[\d.,]+%? to [-−+]?[\d.,]+%?\)")
_LIST_MARK = re.compile(r"^(\d*)([-+=](?!\d)|(?<=\d)[.)](?=\s|$))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_JOINT = re.compile(r"(?<=[._])(?=[^\W\d])")


def encoded(text: str) -> bytes:
    return _UNPRINTABLE.sub("\ufffd", text).encode()


def markdown_text(text: Any) -> str:
    r"""Text on one line that Markdown shows as typed.

    >>> print(markdown_text("1. a|b <i>"))
    1\. a\|b &lt;i&gt;
    """
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    escaped = _MARKUP.sub(lambda mark: entities.get(mark[0], f"\\{mark[0]}"), " ".join(str(text).split()))
    return _LIST_MARK.sub(r"\1\\\2", escaped)


def _markdown_table(sheet: TextTable) -> str:
    rule = ["---:" if place in sheet.figures else "---" for place in range(len(sheet.header))]
    header, *rows = ([markdown_text(cell) for cell in row] for row in (sheet.header, *sheet.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _markdown_linked(text: str, files: Sequence[str]) -> str:
    return _mentions(list(map(markdown_text, files))).sub(r"[\g<0>](#house-rule-files)", text)


def _linked(text: Markup, files: Sequence[str]) -> Markup:
    """Each mention of a file leads to its text."""
    names = [str(escape(name)) for name in files]
    return Markup(
        _mentions(names).sub(lambda name: f'<a href="#file-{names.index(name[0]) + 1}">{name[0]}</a>', text)
    )


def _mentions(names: Sequence[str]) -> re.Pattern[str]:
    # A name with no ending could be an ordinary word.
    either = "|".join(re.escape(name) for name in names if "." in name) or "(?!)"
    return re.compile(rf"(?<![\w-])(?:{either})(?!\w)")


def _quiet_intervals(text: str) -> Markup:
    """The figure should catch the eye before its interval does."""
    return Markup(_INTERVAL.sub(r'<span class="interval">\g<0></span>', str(escape(text))))


def _breakable(text: str) -> Markup:
    """A long key may wrap after a dot or an underscore."""
    return Markup("<wbr>").join(_JOINT.split(text))


def _least_width(sheet: TextTable) -> int:
    """No word may be cut, and no sentence set one word to a line."""

    def need(cell: str) -> int:
        longest = max(map(cell_len, _JOINT.sub(" ", cell).split()), default=0)
        return max(longest, min(len(cell) // 4, _PROSE))

    letters = sum(_PADDING + max(map(need, column)) for column in zip(sheet.header, *sheet.rows, strict=True))
    return next((width for width in TABLE_WIDTHS if width >= letters), TABLE_WIDTHS[-1])


def _base64(content: str | bytes) -> str:
    return base64.b64encode(encoded(content) if isinstance(content, str) else content).decode()


def _paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


FILTERS: dict[str, Callable[..., Any]] = {
    "base64": _base64,
    "breakable": _breakable,
    "least_width": _least_width,
    "linked": _linked,
    "md": markdown_text,
    "md_linked": _markdown_linked,
    "md_table": _markdown_table,
    "paragraphs": _paragraphs,
    "quiet": _quiet_intervals,
}

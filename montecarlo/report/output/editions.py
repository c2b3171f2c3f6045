"""A page as files: HTML, Markdown with PNG figures, and CSV tables. None holds a date or a path."""

import base64
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import plots
from montecarlo.disk.output import csv_text
from montecarlo.display import TextTable
from montecarlo.findings.finding import Chart
from montecarlo.report.page.model import Page
from montecarlo.version import __version__

if TYPE_CHECKING:
    import jinja2
    from matplotlib.figure import Figure as Drawing

HTML, MARKDOWN = "index.html", "README.md"
# Narrow enough that a figure's smallest words can be read on a phone.
_FIGURE_INCHES = 4.9
_MARKUP = re.compile(r"[\\`*_\[\]<>|&$#~!{}@]|:(?=//|\w+:)|(?<=www)\.")
_INTERVAL = re.compile(r"\([-−+]?[\d.,]+%? to [-−+]?[\d.,]+%?\)")
_LIST_MARK = re.compile(r"^(\d*)([-+=](?!\d)|(?<=\d)[.)](?=\s|$))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def render(page: Page, editions: Sequence[str], *, pictures: bool = True) -> dict[str, bytes]:
    """The files of the editions, by name. Without `pictures`, each PNG is named but left empty."""
    files: dict[str, bytes] = {}
    svg: dict[str, str] = {}
    for name, figure in _figures(page):
        drawing = cache(partial(_drawn, figure))
        if "html" in editions:
            svg[name] = base64.b64encode(_encoded(plots.to_svg(drawing()))).decode()
        if "markdown" in editions:
            files[f"{name}.png"] = plots.to_png(drawing()) if pictures else b""
    if "html" in editions:
        files[HTML] = _rendered("page.html", page=page, svg=svg)
    if "markdown" in editions:
        files[MARKDOWN] = re.sub(rb"\n{3,}", b"\n\n", _rendered("page.md", page=page)).rstrip() + b"\n"
        for number, section in enumerate(page.sections, start=1):
            for place, table in enumerate(section.tables, start=1):
                files[f"table-{number}-{place}.csv"] = _csv(table.data)
    return files


def index(entries: Sequence[Any]) -> bytes:
    return _rendered("index.html", entries=entries)


def _figures(page: Page) -> Iterator[tuple[str, Chart]]:
    for number, section in enumerate(page.sections, start=1):
        for place, figure in enumerate(section.figures, start=1):
            yield f"figure-{number}-{place}", figure


def _drawn(figure: Chart) -> "Drawing":
    drawing, ax = plots.new_axes(width=_FIGURE_INCHES)
    figure.draw(ax=ax, title=figure.headline)
    return drawing


def _csv(data: pd.DataFrame) -> bytes:
    # Eight digits are far more than a reader needs, and few enough to be the same on every machine.
    text = csv_text(data.map(lambda cell: float(f"{cell:.8g}") if isinstance(cell, float) else cell))
    # Excel reads UTF-8 only after a byte-order mark.
    return _encoded(text if text.isascii() else f"\ufeff{text}")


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


def _quiet_intervals(text: str) -> Any:
    """The figure should catch the eye before its interval does."""
    from markupsafe import Markup, escape

    return Markup(_INTERVAL.sub(r'<span class="interval">\g<0></span>', str(escape(text))))


def _paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def _encoded(text: str) -> bytes:
    return _UNPRINTABLE.sub("\ufffd", text).encode()


def _rendered(template: str, **values: Any) -> bytes:
    return _encoded(_templates().get_template(template).render(version=__version__, **values))


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("montecarlo.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        md=markdown_text, md_table=_markdown_table, paragraphs=_paragraphs, quiet=_quiet_intervals
    )
    return environment

"""A page as files: HTML, Markdown with PNG figures, and CSV tables. None holds a date or a path."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from montecarlo import plots
from montecarlo.disk.output import csv_text
from montecarlo.findings.finding import Chart
from montecarlo.report.output.markup import FILTERS, TABLE_WIDTHS, encoded
from montecarlo.report.page.model import Page
from montecarlo.version import __version__

if TYPE_CHECKING:
    import jinja2
    from matplotlib.figure import Figure as Drawing

HTML, MARKDOWN = "index.html", "README.md"
# Narrow enough that a figure's smallest words can be read on a phone.
_FIGURE_INCHES = 4.9
_WAY_BACK = re.compile(rb'<nav class="back">.*?</nav>')


def render(page: Page, editions: Sequence[str], *, pictures: bool = True) -> dict[str, bytes]:
    """The files of the editions, by name. Without `pictures`, each PNG is named but left empty."""
    files: dict[str, bytes] = {}
    svg: dict[str, str] = {}
    for name, figure in _figures(page):
        drawing = cache(partial(_drawn, figure))
        if "html" in editions:
            svg[name] = plots.to_svg(drawing())
        if "markdown" in editions:
            files[f"{name}.png"] = plots.to_png(drawing()) if pictures else b""
    tables = {
        f"table-{number}-{place}.csv": _csv(table.data)
        for number, section in enumerate(page.sections, start=1)
        for place, table in enumerate(section.tables, start=1)
    }
    if "html" in editions:
        files[HTML] = _rendered("page.html", page=page, svg=svg, tables=tables)
    if "markdown" in editions:
        files[MARKDOWN] = re.sub(rb"\n{3,}", b"\n\n", _rendered("page.md", page=page)).rstrip() + b"\n"
        files |= tables
    return files


def standing_alone(page: bytes) -> bytes:
    """A page that takes the place of the index has none to lead back to."""
    return _WAY_BACK.sub(b"", page, count=1)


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
    return encoded(text if text.isascii() else f"\ufeff{text}")


def _rendered(template: str, **values: Any) -> bytes:
    return encoded(_templates().get_template(template).render(**values))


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
    environment.filters.update(FILTERS)
    environment.globals.update(version=__version__, table_widths=TABLE_WIDTHS)
    return environment

"""A sweep of two keys as a grid, for a game master's screen."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from montecarlo import display
from montecarlo.disk import StrPath
from montecarlo.disk.output import write_whole
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.charts import axis_label
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.stats.digits import shared_decimals, whole_percent

_NONE = "–"
_STYLE = """
body { font: 16px/1.35 system-ui, sans-serif; color: #111; background: #fff; margin: 1rem auto;
  padding: 0 1rem; max-width: 60rem }
h1 { font-size: 1.3rem }
div { break-inside: avoid; overflow-x: auto; margin-bottom: 1.5rem }
/* A grid keeps its shape on a phone, so a shadow shows that it goes on. */
div { background: linear-gradient(to left, #fff 50%, #fff0) right / 2.5rem 100% no-repeat local,
  linear-gradient(to left, #0004, #0000) right / 1rem 100% no-repeat scroll }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; vertical-align: bottom }
th { border-bottom: 2px solid }
td:first-child { font-weight: 600 }
td + td { white-space: nowrap }
tbody tr:nth-child(even) { background: #0001; print-color-adjust: exact }
ul { font-size: .8rem; padding: 0; list-style: none }
"""


@dataclass(frozen=True, repr=False)
class Grid(display.Displayed):
    """The first key runs down the side, and the second across. `table` holds the first metric's estimates."""

    title: str
    sheets: Sequence[display.TextTable]
    table: pd.DataFrame

    @classmethod
    def of(
        cls, title: str, numbers: Numbers, measures: Sequence[Measure], notes: Sequence[str] = ()
    ) -> "Grid":
        require_two_keys(numbers)
        (down, rows), (across, columns) = numbers.axes.items()
        table = pd.DataFrame(
            [[numbers.read((row, column), measures[0]).estimate for column in columns] for row in rows],
            index=pd.Index(rows, name=down),
            columns=pd.Index(columns, name=across),
        )
        return cls(
            title, [_sheet(numbers, each, notes if each is measures[-1] else ()) for each in measures], table
        )

    def save(self, path: StrPath) -> None:
        """Write it as one HTML page, to print."""
        if not str(path).casefold().endswith((".html", ".htm")):
            raise InputError(
                f"A grid is saved as a page, so give a name that ends in .html, not {str(path)!r}."
            )
        write_whole(path, self.page)

    @property
    def page(self) -> str:
        title = html.escape(self.title)
        return (
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{title}</title><style>{_STYLE}</style></head>\n"
            f"<body><h1>{title}</h1>\n{self._repr_html_()}\n</body></html>\n"
        )

    def _sheets(self) -> Sequence[display.TextTable]:
        return self.sheets


def require_two_keys(numbers: Numbers) -> None:
    if len(numbers.axes) != 2:
        raise InputError(f"A grid needs two things varied, and this varies {len(numbers.axes)}.")


def _sheet(numbers: Numbers, measure: Measure, notes: Sequence[str]) -> display.TextTable:
    (down, rows), (across, columns) = numbers.axes.items()
    info, found = measure.info, {cell: numbers.read(cell, measure) for cell in numbers.cells()}
    known = [each for each in found.values() if not math.isnan(each.estimate)]
    places = 0 if info.is_chance else shared_decimals(known)

    def figure(cell: CaseKey) -> str:
        value = found[cell].estimate
        return (
            _NONE if math.isnan(value) else whole_percent(value) if info.is_chance else f"{value:,.{places}f}"
        )

    said = []
    if gaps := dict.fromkeys(numbers.gap(cell) for cell, each in found.items() if math.isnan(each.estimate)):
        said.append(f"{_NONE}: {', or '.join(gaps)}.")
    if reach := max((max(value - low, high - value) for value, low, high in known), default=0):
        margin = (
            f"{100 * reach:.2g} percentage points" if info.is_chance else f"{reach:.2g} {info.unit}".rstrip()
        )
        said.append(f"These are from simulated trials, and each is very likely right to within {margin}.")
    unit = f" ({info.unit})" if info.unit and not info.is_chance else ""
    subject = phrases.subject(info).removesuffix(",")
    return display.TextTable(
        f"{subject}{unit}, by {numbers.label(down)} and {numbers.label(across)}",
        [axis_label(numbers, down), *(numbers.describe_value(across, each) for each in columns)],
        [[phrases.shown(numbers.name(row)), *(figure((row, each)) for each in columns)] for row in rows],
        [*said, *numbers.passage("", [measure]).caveats, *notes],
        range(1, len(columns) + 1),
    )

"""The parts of a finding: a passage of text, a chart and a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from montecarlo.display import TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Passage:
    """Text that quotes estimates, and the caveats that must be shown with them."""

    text: str = ""
    caveats: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.text, *self.caveats))


@dataclass(frozen=True)
class Chart:
    headline: str
    # What it shows, from the numbers. It is also the alternative text.
    sentence: Passage
    # Called with `ax=` and `title=`.
    draw: Callable[..., "Axes"]

    def plot(self, ax: "Axes | None") -> "Axes":
        """For a chart that stands alone, and so must carry its own caveats."""
        return self.draw(ax=ax, title=f"{self.headline}\n{' '.join(self.sentence.caveats)}".rstrip())


@dataclass(frozen=True)
class DataTable:
    """A table for reading, and its numbers for a CSV file."""

    sheet: TextTable
    data: pd.DataFrame
    # The same as an HTML page of its own, to print.
    page: str = ""

"""What a report says, apart from how any edition shows it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd

from montecarlo.engine.display import Sheet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Status = Literal["held", "broken", "too close to call"]


@dataclass(frozen=True)
class Passage:
    """Words that quote figures, and the caveats that must go wherever those figures do."""

    text: str = ""
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    # What it shows, from the numbers. It is also the alternative text.
    sentence: Passage
    # Called with `ax=`.
    draw: Callable[..., "Axes"]


@dataclass(frozen=True)
class Table:
    """A table for reading, and its numbers for a CSV file."""

    sheet: Sheet
    data: pd.DataFrame


@dataclass(frozen=True)
class Verdict:
    """How an expectation fared."""

    expectation: str
    status: Status
    evidence: str


@dataclass(frozen=True)
class Section:
    """One question, answered."""

    title: str
    text: Passage
    finding: Passage
    # Whether the finding says more than the figures' own sentences.
    leads: bool
    how: str
    figures: list[Figure]
    tables: list[Table]
    # For a narration: each moment, and what happened in it.
    story: list[tuple[str, list[str]]] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    title: str
    intro: Passage
    recommendation: Passage
    verdicts: list[Verdict]
    sections: list[Section]
    # How the rules differ from the text's, the readings in force, and the inputs in full.
    changes: list[Sheet]
    readings: list[Sheet]
    inputs: list[Sheet]
    notes: list[str]
    # What the ranges in brackets mean, if any figure was sampled.
    sampled: str

    @property
    def headline(self) -> str:
        """What an index says of it."""
        lead = self.recommendation if self.recommendation.text else self.sections[0].finding
        return " ".join((lead.text, *lead.caveats))

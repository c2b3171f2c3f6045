"""The content of a report page, independent of the output format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from montecarlo.display import TextTable
from montecarlo.findings.finding import Chart, DataTable, Passage

Status = Literal["held", "broken", "too close to call", "overturned"]


@dataclass(frozen=True)
class Verdict:
    """Whether an expectation held, with the evidence."""

    expectation: str
    status: Status
    evidence: str
    # What it survives and what overturns it, if it was challenged.
    robustness: str = ""


@dataclass(frozen=True)
class Section:
    """One question, answered."""

    title: str
    text: Passage
    finding: Passage
    # Whether the finding is shown, in place of the figures' own sentences.
    leads: bool
    how: str
    figures: list[Chart]
    tables: list[DataTable]
    # For a narration: each moment, and what happened in it.
    story: list[tuple[str, list[str]]] = field(default_factory=list)
    # Lines for a scenario file.
    code: str = ""
    # The main settings, as names and values.
    setup: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def caption(self, figure: Chart) -> Passage:
        """What the finding above the figure has not said."""
        if not self.leads:
            return figure.sentence
        said = (*self.text.caveats, *self.finding.caveats)
        return Passage("", tuple(each for each in figure.sentence.caveats if each not in said))


@dataclass(frozen=True)
class Page:
    title: str
    intro: Passage
    recommendation: Passage
    verdicts: list[Verdict]
    sections: list[Section]
    # How the rules differ from the text's, the readings in force, and the inputs in full.
    changes: list[TextTable]
    readings: list[TextTable]
    inputs: list[TextTable]
    # Those that hold for every question.
    notes: list[str]
    # What the ranges in brackets mean, if any figure was sampled.
    sampled: str
    # What an index says of it.
    headline: str
    # The name and text of each house-rule file that it uses.
    files: Sequence[tuple[str, str]] = ()

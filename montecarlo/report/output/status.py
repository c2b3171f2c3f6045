"""`Report` and `Reports`: what `write_report` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from montecarlo import display
from montecarlo.report.page.model import Verdict

BROKEN, FAILED = 1, 2


@dataclass(frozen=True)
class Report:
    """One study's or scenario's report."""

    title: str
    # "skipped" means that it was already up to date. Only a check gives "stale".
    status: Literal["built", "skipped", "stale", "failed"]
    folder: Path
    # Its HTML page, or else its Markdown edition. None if it failed or is stale.
    page: Path | None = None
    expectations: tuple[Verdict, ...] = ()
    # Why it failed, or what is stale.
    problem: str = ""


@dataclass(frozen=True, repr=False)
class Reports(display.Displayed):
    # The page to open first. None if no HTML was written.
    index: Path | None
    reports: tuple[Report, ...]
    # Why there is no index, if one was due.
    problem: str = ""

    @property
    def exit_status(self) -> int:
        """2 if anything failed, else 1 if an expectation is broken or an edition is stale, else 0."""
        if self.problem or any(each.status == "failed" for each in self.reports):
            return FAILED
        broken = (verdict.status == "broken" for each in self.reports for verdict in each.expectations)
        return BROKEN if any(broken) or any(each.status == "stale" for each in self.reports) else 0

    def _sheets(self) -> list[display.TextTable]:
        rows = [[each.title, each.status, str(each.page or "")] for each in self.reports]
        notes = [
            f"{verdict.status}: {verdict.expectation}"
            for each in self.reports
            for verdict in each.expectations
        ]
        notes += filter(None, [*(each.problem for each in self.reports), self.problem])
        title = f"Open {self.index}" if self.index else "Reports"
        return [display.TextTable(title, ["report", "status", "page"], rows, notes)]

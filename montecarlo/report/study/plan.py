"""A study with every file read and every default filled in: all that its numbers depend on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.report.study.schema import Question
from montecarlo.scenario.base import Scenario

# A study that names no seed must still give the same numbers every time.
DEFAULT_SEED = 1


@dataclass(frozen=True)
class ResolvedQuestion:
    """A question, with the scenarios that answer it."""

    question: Question
    base: Scenario
    axes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Each cell's scenario, or why the rules do not allow it.
    cells: Mapping[CaseKey, Scenario | str] = field(default_factory=dict)

    @property
    def scenarios(self) -> list[Scenario]:
        """Those that are run."""
        return [cell for cell in self.cells.values() if isinstance(cell, Scenario)] or [self.base]

    @property
    def options(self) -> dict[str, Any]:
        """Keywords for `run` and the balancing verbs."""
        question = self.question
        return {"method": question.method or "sample", "trials": question.trials, "seed": question.seed}


@dataclass(frozen=True)
class StudyPlan:
    title: str
    intro: str
    recommendation: str
    questions: Sequence[ResolvedQuestion]
    # A scenario's own page lists every number of its rules as well.
    lists_rules: bool = False
    # What checking it found, if it has been checked: see `builder.validate`.
    validated: Sequence[tuple[Numbers, Sequence[Measure]]] = ()

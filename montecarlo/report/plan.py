"""A study with every file read and every default filled in: all that its numbers depend on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from montecarlo.engine.running import RunOptions
from montecarlo.engine.scenario import Scenario
from montecarlo.report.numbers import Cell, Measure, Numbers
from montecarlo.report.study import Question

# A study that names no seed must still give the same numbers every time.
DEFAULT_SEED = 1


@dataclass(frozen=True)
class Inquiry:
    """A question, with the scenarios that answer it."""

    question: Question
    base: Scenario
    axes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Each cell's scenario, or why the rules do not allow it.
    cells: Mapping[Cell, Scenario | str] = field(default_factory=dict)

    @property
    def scenarios(self) -> list[Scenario]:
        """Those that are run."""
        return [cell for cell in self.cells.values() if isinstance(cell, Scenario)] or [self.base]

    @property
    def options(self) -> RunOptions:
        """Keywords for `run` and the balancing verbs."""
        question = self.question
        return RunOptions(method=question.method or "sample", trials=question.trials, seed=question.seed)


@dataclass(frozen=True)
class Plan:
    title: str
    intro: str
    recommendation: str
    inquiries: Sequence[Inquiry]
    # A scenario's own page lists every number of its rules as well.
    lists_rules: bool = False
    # What checking it found, if it has been checked: see `composing.rehearse`.
    rehearsed: Sequence[tuple[Numbers, Sequence[Measure]]] = ()

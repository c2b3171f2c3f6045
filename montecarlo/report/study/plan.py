"""A study with every file read and every default filled in: all that its numbers depend on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from montecarlo.balance.cases import Case, axes_of
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.errors import under_key
from montecarlo.findings.estimates import Measure, Numbers
from montecarlo.params.names import NameTable, fold
from montecarlo.report.study.schema import Question, TacticsSpec, amount
from montecarlo.scenario.base import Scenario

# A study that names no seed must still give the same numbers every time.
DEFAULT_SEED = 1


@dataclass(frozen=True)
class ResolvedQuestion:
    """A question, with the scenarios that answer it."""

    question: Question
    base: Scenario
    cases: Sequence[Case]

    @property
    def axes(self) -> dict[str, list[Any]]:
        return axes_of(self.cases)

    @property
    def scenarios(self) -> list[Scenario]:
        """Those that are run."""
        return [case.scenario for case in self.cases if case.scenario is not None]

    @property
    def options(self) -> dict[str, Any]:
        """Keywords for `run` and the balancing verbs."""
        question = self.question
        running = {"method": question.method or "sample", "trials": question.trials, "seed": question.seed}
        with under_key("tactics"):
            if isinstance(tactics := question.tactics, dict):
                tactics = tactics_arguments(TacticsSpec(**tactics), self.base)
        return {
            **running,
            "tactics": None if isinstance(tactics, str) and fold(tactics) == "given" else tactics,
        }


def tactics_arguments(spec: TacticsSpec, scenario: Scenario) -> dict[str, Any]:
    """With each "1%" as a number."""
    arguments = {name: getattr(spec, name) for name in TacticsSpec.model_fields if getattr(spec, name)}
    for key in arguments.keys() & {"at_most", "at_least"}:
        with under_key(key):
            known = NameTable(metrics_of(scenario))
            limits = {known.find(name, "metric"): level for name, level in arguments[key].items()}
            arguments[key] = {
                info.name: amount(each, info.name, info.is_chance) for info, each in limits.items()
            }
    return arguments


@dataclass(frozen=True)
class StudyPlan:
    title: str
    intro: str
    recommendation: str
    questions: Sequence[ResolvedQuestion]
    # A scenario's own page lists every number of its rules as well.
    lists_rules: bool = False
    # The name and text of each house-rule file that it names. They are for showing, and are not read again.
    files: Sequence[tuple[str, str]] = ()
    # What checking it found, if it has been checked: see `builder.validate`.
    validated: Sequence[tuple[Numbers, Sequence[Measure]]] = ()

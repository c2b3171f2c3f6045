"""`Context` and `Answer`: the input and the output of every kind of question."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from montecarlo.balance import measurement
from montecarlo.balance.cases import Case
from montecarlo.balance.measurement import Estimates, Needs
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.errors import InputError
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable, Passage
from montecarlo.findings.notes import by_case
from montecarlo.findings.phrases import listed, shown
from montecarlo.params.names import NameTable
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.options import RunOptions
from montecarlo.runner.result import Result
from montecarlo.scenario.base import Scenario


class How(NamedTuple):
    """How the figures were found."""

    words: str
    is_sampled: bool = False


@dataclass(frozen=True)
class Answer:
    numbers: Numbers
    finding: Passage
    figures: list[Chart]
    tables: list[DataTable]
    how: How
    notes: Sequence[str] = ()
    story: list[tuple[str, list[str]]] = field(default_factory=list)
    # Whether the finding says more than the figures' own sentences.
    is_summary: bool = False
    code: str = ""


@dataclass(frozen=True)
class Context:
    """A resolved question, with what is needed to answer it."""

    resolved: ResolvedQuestion
    title: str
    # Its cells and metrics, as yet with no figures.
    blank: Numbers
    # What the author's placeholders and expectations will read.
    quoted: Sequence[Measure]
    options: dict[str, Any]
    # The runs of the study's earlier questions, which often share cases with this one.
    done: dict[Hashable, Result]
    # False where the answer is wanted only for its figures, as under a challenge.
    is_shown: bool = True

    @property
    def plan(self) -> RunOptions:
        return RunOptions.of(self.options)

    def measures(self, default: Iterable[str]) -> list[Measure]:
        """Those that the question names, or else these."""
        return distinct(map(self.blank.measure, self.resolved.question.metric or default))

    def needs(self, measures: Sequence[Measure], spreads: Sequence[Measure] = ()) -> Needs:
        wanted = [*measures, *self.quoted]
        whole = (*spreads, *(each for each in wanted if each.bounds))
        return Needs([each.metric for each in wanted], [each.metric for each in whole])

    def run(self, needs: Needs) -> dict[CaseKey, Estimates]:
        """Each case's figures, with its result. A case that is allowed must run."""
        resolved, plan = self.resolved, self.plan
        cases = resolved.cases
        needs = replace(needs, given=resolved.question.given, results=True)
        with plan.pool() as pool:
            found = measurement.measured(cases, needs, plan, pool, self.done)
        for case, figures in zip(cases, found, strict=True):
            self.require(case, figures.reason)
        return {case.key: figures for case, figures in zip(cases, found, strict=True)}

    def require(self, case: Case, why_not: str) -> None:
        if why_not and case.scenario is not None:
            name = ", ".join(map(self.blank.describe_value, case.labels, case.key))
            raise InputError(f"{name}: {why_not}" if name else why_not)

    def labelled(self, numbers: Numbers) -> Numbers:
        """A verb's figures, in the author's words."""
        return replace(numbers, labels=self.blank.labels, takes_thresholds=False)


def scope(given: Mapping[str, Any], numbers: Numbers) -> str:
    def values(allowed: Any) -> str:
        return " or ".join(map(shown, allowed)) if isinstance(allowed, list) else shown(allowed)

    conditions = listed(f"“{numbers.label(name)}” is {values(allowed)}" for name, allowed in given.items())
    return conditions and f"This counts only the trials in which {conditions}."


def notes_of(numbers: Numbers, found: Mapping[CaseKey, Estimates]) -> list[str]:
    return by_case(numbers, {cell: each.notes for cell, each in found.items() if each.result is not None})


def distinct(measures: Iterable[Measure]) -> list[Measure]:
    return list({each.info.name: each for each in measures}.values())


def blank_numbers(
    resolved: ResolvedQuestion, metrics: Callable[[Scenario], dict[str, MetricInfo]] = metrics_of, **more: Any
) -> Numbers:
    """Cases can differ in their metrics, as a party does from one man, so others are asked too."""
    first, last = resolved.scenarios[0], resolved.scenarios[-1]
    known = metrics(first)
    for name, info in ({} if last is first else metrics(last)).items():
        known.setdefault(name, info)
    for other in resolved.scenarios[1:-1]:
        if all(map(NameTable(known).name_of, resolved.question.metric)):
            break
        known |= {name: info for name, info in metrics(other).items() if name not in known}
    blank = measurement.blank_numbers(resolved.base, resolved.axes, known)
    return replace(blank, labels=NameTable(resolved.question.labels), **more)


def how_found(methods: Iterable[str], plan: RunOptions, *, paired: bool = False) -> How:
    used = set(methods) - {""}
    played = " Each case is played with its own best tactics." if plan.tactics else ""
    if used == {"exact"}:
        return How(f"Solved exactly.{played}")
    lead = "From" if used == {"sample"} else "Solved exactly where that can be done, and otherwise from"
    pairing = " Both sides met the same dice." if paired else ""
    return How(f"{lead} {plan.trials:,} trials with seed {plan.seed}.{pairing}{played}", is_sampled=True)


def joined(passages: Sequence[Passage]) -> Passage:
    caveats = dict.fromkeys(caveat for each in passages for caveat in each.caveats)
    return Passage(" ".join(each.text for each in passages), tuple(caveats))

"""`Context` and `Answer`: the input and the output of every kind of question."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.findings.estimates import Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable, Passage
from montecarlo.params.inventory import parameters
from montecarlo.params.names import NameTable
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.options import RunOptions
from montecarlo.runner.result import Result
from montecarlo.scenario.base import Scenario


@dataclass(frozen=True)
class Answer:
    numbers: Numbers
    finding: Passage
    figures: list[Chart]
    tables: list[DataTable]
    # How the figures were found, such as "solved exactly".
    how: str
    notes: Sequence[str] = ()
    story: list[tuple[str, list[str]]] = field(default_factory=list)
    # Whether the finding says more than the figures' own sentences.
    is_summary: bool = False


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

    @property
    def plan(self) -> RunOptions:
        return RunOptions.of(self.options)

    def measures(self, default: Iterable[str]) -> list[Measure]:
        """Those that the question names, or else these."""
        return distinct(map(self.blank.measure, self.resolved.question.metric or default))


def distinct(measures: Iterable[Measure]) -> list[Measure]:
    return list({each.info.name: each for each in measures}.values())


def blank_numbers(
    resolved: ResolvedQuestion, metrics: Callable[[Scenario], dict[str, MetricInfo]] = metrics_of, **more: Any
) -> Numbers:
    """Cases can differ in their metrics, as a party does from one man, so the last is asked too."""
    first, last = resolved.scenarios[0], resolved.scenarios[-1]
    known = metrics(first)
    for name, info in ({} if last is first else metrics(last)).items():
        known.setdefault(name, info)
    units = {each.key: each.unit for each in parameters(resolved.base) if each.key in resolved.axes}
    return Numbers(
        **{"axes": resolved.axes, **more},
        metrics=NameTable(known),
        labels=NameTable(resolved.question.labels),
        units=units,
    )


def how_found(methods: Iterable[str], plan: RunOptions) -> str:
    sampled = f"{plan.trials:,} trials with seed {plan.seed}"
    used = set(methods)
    if used == {"exact"}:
        return "Solved exactly."
    return (
        f"From {sampled}."
        if used == {"sample"}
        else f"Solved exactly where that can be done, and otherwise from {sampled}."
    )


def joined(passages: Sequence[Passage]) -> Passage:
    caveats = dict.fromkeys(caveat for each in passages for caveat in each.caveats)
    return Passage(" ".join(each.text for each in passages), tuple(caveats))

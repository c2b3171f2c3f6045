"""Records a scenario's metrics, and computes them from last states."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from montecarlo.engine.compiler import Kernel, compile
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.record import Record
from montecarlo.engine.language.column import Column, lift, settled
from montecarlo.engine.language.validation import vetted
from montecarlo.engine.program.program import Program, program_of
from montecarlo.engine.program.rules import Metric, Rules
from montecarlo.engine.program.trace import Trace, raise_if_broken
from montecarlo.errors import InputError

UNFINISHED, WEIGHT = "unfinished", "weight"
# Sums of fractions are rounded, so that those that differ only by float error are one outcome.
DECIMALS = 9


@dataclass(frozen=True)
class MetricInfo:
    """What a result knows about one of its metrics."""

    name: str
    meaning: str
    unit: str
    caveat: str
    is_chance: bool
    never_negative: bool
    caveat_about: str = ""
    member: tuple[str, str] | None = None

    @property
    def label(self) -> str:
        """For an axis."""
        return f"{self.name} ({self.unit})" if self.unit and self.unit != self.name else self.name

    def said_of(self, name: str) -> str:
        """Its key in words, with this name for the member whose own it is: "Brenna dead"."""
        slot = self.member and self.member[0]
        return " ".join(name if word == slot else word for word in self.name.split("_"))


class MetricEvaluator:
    """The metrics of a program, and with `timelines` the figures to follow as well."""

    def __init__(self, program: Program, *, counter_means: bool = False, timelines: bool = False) -> None:
        record = Record()
        with vetted(program.scenario), record.recording():
            given, state = program.last_state(record, counter_means=counter_means)
            figures = _as_metrics(program.scenario.metrics(state))
            if program.may_be_cut_off:
                figures[UNFINISHED] = program.unfinished(record, given)
            if timelines and (followed := program.scenario.timelines(state)):
                figures = {**_as_metrics(followed), **figures, **_as_metrics(followed)}
            columns = {name: lift(figure.value) for name, figure in figures.items()}
            self.recorded = Trace(record, given, {name: settled(c) for name, c in columns.items()})
        self.metrics = {name: _described(name, figures[name], column) for name, column in columns.items()}
        self._counters = {given[name] for name in program.counters if name in given}
        self._exact = counter_means
        self._narrowed: dict[tuple[str, ...], MetricEvaluator] = {}

    def only(self, names: tuple[str, ...]) -> "MetricEvaluator":
        """What works out just these metrics, or with no names all."""
        if names and names not in self._narrowed:
            self._narrowed[names] = part = copy(self)
            part.metrics, part._narrowed = {name: self.metrics[name] for name in names}, {}
            for cached in ("_plan", "_tape"):
                vars(part).pop(cached, None)
        return self._narrowed[names] if names else self

    @cached_property
    def counter_use(self) -> dict[str, int]:
        """For each metric: 0 if it reads no counter, 1 if it is linear in them, and more if it is not."""
        return {name: self._degrees[node] for name, node in self.recorded.results.items()}

    @cached_property
    def _degrees(self) -> dict[Node, int]:
        degrees: dict[Node, int] = {}
        for node in needed_for(self._all_nodes, []):
            degrees[node] = node.op.degree([degrees[arg] for arg in node.args]) or int(node in self._counters)
        return degrees

    @property
    def _all_nodes(self) -> list[Node]:
        return [*self.recorded.results.values(), *(check.broken for check in self.recorded.checks)]

    @cached_property
    def _plan(self) -> tuple[list[str], list[str], list[Any], list[Node]]:
        # From counters' means, only what is linear in them can be known.
        known = [name for name in self.metrics if not self._exact or self.counter_use[name] < 2]
        checks = [c for c in self.recorded.checks if not self._exact or not self._degrees[c.broken]]
        outputs = [*(self.recorded.results[name] for name in known), *(check.broken for check in checks)]
        used = set(needed_for(outputs, []))
        inputs = [name for name, node in self.recorded.given.items() if node in used]
        return inputs, known, checks, outputs

    @cached_property
    def _tape(self) -> Kernel:
        inputs, _, _, outputs = self._plan
        return compile([self.recorded.given[name] for name in inputs], outputs)

    @property
    def inputs(self) -> list[str]:
        """The names of the state that the metrics read."""
        return self._plan[0]

    def __call__(self, state: Mapping[str, Array], rows: int) -> dict[str, Array]:
        inputs, known, checks, _ = self._plan
        arrays = self._tape([state[name] for name in inputs])
        raise_if_broken(checks, arrays[len(known) :])
        scores = {}
        for name, values in zip(known, arrays, strict=False):
            is_a_mean = self._exact and self.counter_use[name]
            if values.dtype.kind == "f" and not is_a_mean:
                values = np.round(values, DECIMALS) + 0.0  # the sum turns -0.0 into 0.0
            kind = bool if self.metrics[name].is_chance and not is_a_mean else values.dtype
            scores[name] = values.astype(kind, copy=False) if values.ndim else np.full(rows, values, kind)
        return scores


def _as_metrics(figures: Any) -> dict[str, Metric]:
    if not isinstance(figures, Mapping) or not figures or not all(isinstance(name, str) for name in figures):
        raise InputError('metrics() must return a dict of named figures, such as {"rounds": s.steps}.')
    for name in (UNFINISHED, WEIGHT):
        if name in figures:
            raise InputError(f"A metric cannot be called {name!r}: results use that name themselves.")
    return {
        name: figure if isinstance(figure, Metric) else Metric(figure) for name, figure in figures.items()
    }


def _described(name: str, metric: Metric, column: Column) -> MetricInfo:
    words = name.replace("_", " ")
    meaning = metric.meaning or (f"the chance of {words!r}" if column._is_flag else words)
    is_chance, never_negative = column._is_flag, column._node.low >= 0
    return MetricInfo(
        name,
        meaning,
        metric.unit,
        metric.caveat,
        is_chance,
        never_negative,
        metric.caveat_about,
        metric.member,
    )


def metrics_of(scenario: Rules) -> dict[str, MetricInfo]:
    """A scenario's metrics, without running it."""
    return MetricEvaluator(program_of(scenario)).metrics

"""Records a scenario's rules once, for the sampler, the solver and the narrator to run."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from montecarlo.engine.rules.column import Column, condition, settled
from montecarlo.engine.rules.nodes import Node, shape_of
from montecarlo.engine.rules.record import Check, Count, Record
from montecarlo.engine.rules.roller import Roller
from montecarlo.engine.rules.state import RESERVED, Adding, Counter, State, flatten, storable
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.spans import Span
from montecarlo.engine.tape import Array
from montecarlo.errors import InputError

MOST_STEPS = 100_000
MOST_STATE_VALUES = 10_000
STEPS, ACTIVE = "steps", "<active>"
_WIDEST = 1 << 62


def _kinds(spans: Mapping[str, Span]) -> dict[str, bool]:
    return {name: span.is_flag for name, span in spans.items()}


class OutgrownError(Exception):
    """A value passed a guessed bound. The program has widened it, and the work must start again."""


@dataclass(frozen=True)
class Recorded:
    """One method of a scenario, recorded."""

    record: Record
    # The nodes for the state going in, by name. Values that never vary are left out.
    given: dict[str, Node]
    results: dict[str, Node]

    @property
    def checks(self) -> list[Check]:
        return self.record.checks

    @property
    def counts(self) -> list[Count]:
        """Those that can add anything."""
        return [count for count in self.record.counts if count.scale and not count.amount.is_exactly(0)]

    def shape(self) -> Hashable:
        counts = self.counts
        nodes = [
            *self.results.values(),
            *(count.amount for count in counts),
            *(c.broken for c in self.checks),
        ]
        return tuple(self.results), tuple(count[:2] for count in counts), shape_of(nodes)


def raise_if_broken(checks: Sequence[Check], broken: Sequence[Array]) -> None:
    for check, rows in zip(checks, broken, strict=True):
        if rows.any():
            raise InputError(check.complaint)


class Program:
    """A scenario's start, steps and end, with a range for every value of its state."""

    def __init__(
        self, scenario: Scenario, *, narrating: bool = False, spans: Mapping[str, Span] | None = None
    ) -> None:
        """`spans` are ranges to start from, borrowed from a scenario with the same state."""
        if not isinstance(scenario, Scenario):
            raise InputError(
                f"Expected a scenario, not {scenario!r}. Make one with mc.load(name or file), or by calling "
                "its class with brackets."
            )
        self.scenario = scenario
        self.step_limit = scenario.step_limit()
        if not isinstance(self.step_limit, int) or not 0 <= self.step_limit <= MOST_STEPS:
            raise InputError(f"A trial may take from 0 to {MOST_STEPS:,} steps, not {self.step_limit!r}.")
        self._narrating = narrating
        self._stage_numbers: dict[Hashable, int] = {}
        # For each step, its place in `steps`.
        self.schedule = [
            self._stage_numbers.setdefault(scenario.stage(step), len(self._stage_numbers))
            for step in range(self.step_limit)
        ]
        self.spans: dict[str, Span] = {}
        self.start = self._record_start()
        if spans is not None:
            if _kinds(spans) != _kinds(self.spans):
                raise InputError("The two scenarios keep different states.")
            self.spans = dict(spans)
        self._settle()

    def widen(self, name: str, low: int, high: int) -> OutgrownError:
        """Make room for values that have turned up, and much more."""
        span = self.spans[name]
        if max(-low, high) >= _WIDEST // 8:
            raise InputError(
                f"The state's {name!r} grows too wide for 64 bits. Keep it in bounds with "
                "mc.clamp(value, low, high), or end the trial sooner."
            )
        room = 3 * (max(high, span.high) - min(low, span.low))
        down, up = (
            span.low - low + room if low < span.low else 0,
            high - span.high + room if high > span.high else 0,
        )
        # When one fighter's count outgrows its range, his comrades' counts are about to.
        for other, alike in self.spans.items():
            if other.rpartition(".")[2] == name.rpartition(".")[2]:
                low, high = alike.low - down * alike.guessed_low, alike.high + up * alike.guessed_high
                self.spans[other] = replace(alike, low=low, high=high)
        self._settle()
        return OutgrownError()

    def widen_all(self) -> None:
        """Record the rules with no guess in them. This is for comparing programs: it would run slowly."""
        while (unguessed := {name: span.unguessed for name, span in self.spans.items()}) != self.spans:
            self.spans = unguessed
            self._settle()

    def fitted(self, name: str, node: Node, values: Array) -> Array:
        """New values for one name of the state, in its own type, once they are seen to be in range."""
        span = self.spans[name]
        if (node.low < span.low and values.min() < span.low) or (
            node.high > span.high and values.max() > span.high
        ):
            raise self.widen(name, int(values.min()), int(values.max()))
        return values.astype(span.dtype, copy=False)

    @cached_property
    def may_be_cut_off(self) -> bool:
        """False if the rules themselves end every trial by the step limit."""
        unbounded = {name: span.unguessed for name, span in self.spans.items()}
        try:
            ended = self._record_finished({**unbounded, STEPS: Span(self.step_limit, self.step_limit, False)})
        except InputError:
            return True
        return not ended.results["finished"].is_exactly(1)

    def counter_range(self, counter: str) -> tuple[float, float, bool]:
        """The least and greatest total, and whether it may be a fraction."""
        lows, highs, real = [0.0], [0.0], False
        for step in self.steps:
            counts = [count for count in step.record.counts if count.counter == counter]
            ends = [
                sorted((count.scale * count.amount.low, count.scale * count.amount.high)) for count in counts
            ]
            lows.append(sum(low for low, _ in ends))
            highs.append(sum(high for _, high in ends))
            real = real or any(count.amount.real or isinstance(count.scale, float) for count in counts)
        low, high = min(lows) * self.step_limit, max(highs) * self.step_limit
        return (low, high, True) if real else (int(low), int(high), False)

    def last_state(self, record: Record, *, counter_means: bool = False) -> tuple[dict[str, Node], State]:
        """The state as metrics see it, counters and all. With `counter_means`, those come as fractions."""
        given, values = self._given(record, self._spans_with_steps)
        for name in self.counters:
            low, high, real = self.counter_range(name)
            node = record.given(name, low, high, real or counter_means)
            values[name] = Column(node)
            given.update({} if node.is_constant else {name: node})
        return given, State(values, self._layout, writable=False)

    @property
    def _spans_with_steps(self) -> dict[str, Span]:
        return {**self.spans, STEPS: Span(0, self.step_limit, False)}

    def _record_start(self) -> Recorded:
        record = Record(narrating=self._narrating)
        with record.recording():
            record.mask = record.given(ACTIVE, 0, 1)
            self._layout = self.scenario.start(Roller(record))
            if not isinstance(self._layout, Mapping) or any(name in RESERVED for name in self._layout):
                raise InputError('start() must return a dict such as {"hp": 10}, without "steps" or "stage".')
            leaves = dict(flatten(self._layout))
            if len(leaves) > MOST_STATE_VALUES:
                raise InputError(f"A state may hold {MOST_STATE_VALUES:,} values, not {len(leaves):,}.")
            self.counters = [
                name for name, leaf in leaves.items() if isinstance(leaf, Counter) or leaf is Counter
            ]
            columns = {
                name: storable(name, leaf) for name, leaf in leaves.items() if name not in self.counters
            }
            results = {name: settled(column) for name, column in columns.items()}
        self.spans = {
            name: Span(node.low, node.high, columns[name]._is_flag) for name, node in results.items()
        }
        return Recorded(record, {ACTIVE: record.mask}, results)

    def _settle(self) -> None:
        """Record the steps until no value's range grows."""
        while True:
            before = dict(self.spans)
            self.steps = []
            for stage in self._stage_numbers:
                self.steps.append(self._record_step(stage))
                for name, node in self.steps[-1].results.items():
                    self.spans[name] = self.spans[name].holding(node.low, node.high)
            if self.spans == before:
                break
        self.varying = [name for name, span in self.spans.items() if span.low < span.high]
        self.finished = self._record_finished(self._spans_with_steps)

    def _given(self, record: Record, spans: Mapping[str, Span]) -> tuple[dict[str, Node], dict[str, Any]]:
        nodes = {name: record.given(name, span.low, span.high) for name, span in spans.items()}
        values: dict[str, Any] = {name: Column(node, spans[name].is_flag) for name, node in nodes.items()}
        values.update({name: Adding(name) for name in self.counters}, stage=None)
        return {name: node for name, node in nodes.items() if not node.is_constant}, values

    def _record_step(self, stage: Hashable) -> Recorded:
        record = Record(narrating=self._narrating)
        with record.recording():
            given, values = self._given(record, self._spans_with_steps)
            record.mask = given[ACTIVE] = record.given(ACTIVE, 0, 1)
            values["stage"] = stage
            returned = self.scenario.step(State(values, self._layout, writable=True), Roller(record))  # type: ignore[func-returns-value]
            if returned is not None and not isinstance(returned, State):
                raise InputError("step() returns nothing: it changes the state in place, as in `s.hp -= 1`.")
        return Recorded(record, given, {name: values[name]._node for name in self.spans})

    def _record_finished(self, spans: Mapping[str, Span]) -> Recorded:
        record = Record()
        with record.recording():
            given, values = self._given(record, spans)
            answer = self.scenario.finished(State(values, self._layout, writable=False))
            if answer is None:
                raise InputError("finished() must return a condition, as in `return s.hp <= 0`.")
            return Recorded(record, given, {"finished": settled(condition(answer))})

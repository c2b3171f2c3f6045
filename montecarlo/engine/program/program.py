"""Records a scenario's rules once, for the sampler, the solver and the narrator to run."""

import copy
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property
from itertools import takewhile
from typing import Any

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import Record, SlipError
from montecarlo.engine.language.column import Column, condition, settled
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import RESERVED, Counter, CounterRef, State, flatten, storable
from montecarlo.engine.language.validation import vetted
from montecarlo.engine.program.ranges import (
    Span,
    followed_spans,
    proposed_spans,
    roomy,
    shifted,
    unguessed,
    widened,
)
from montecarlo.engine.program.rules import Metric, Rules
from montecarlo.engine.program.trace import Trace, counter_ranges
from montecarlo.errors import InputError

MAX_STEPS = 100_000
MAX_STATE_VALUES = 10_000
STEPS, ACTIVE = "steps", "<active>"
START = -1  # the step number of `start`


def _kinds(spans: Mapping[str, Span]) -> dict[str, bool]:
    return {name: span.is_flag for name, span in spans.items()}


class OutgrownError(Exception):
    """A value passed a guessed bound. The program has widened it, so anything compiled from it is stale."""


class Program:
    """A scenario's start, steps and end, with a range for every value of its state."""

    # Whether its ranges are worth trying for a scenario like it.
    _lends = False

    @gc_paused()
    def __init__(
        self,
        scenario: Rules,
        *,
        narrating: bool = False,
        spans: Mapping[str, Span] | None = None,
        like: "Program | None" = None,
    ) -> None:
        """`spans` are ranges to start from, those of a scenario with the same state.

        `like` is a program whose ranges may spare this one its draft. It changes only the speed.
        """
        if isinstance(scenario, type) or not isinstance(scenario, Rules):
            raise InputError(
                f"Expected a scenario, not {scenario!r}. Make one with mc.load(name or file), or by calling "
                "its class with brackets."
            )
        self.scenario = scenario
        self._narrating = narrating
        self._with_tables = True
        self._like = like
        with vetted(scenario):
            self._record(spans)
        self._like = None

    def _record(self, spans: Mapping[str, Span] | None) -> None:
        scenario = self.scenario
        self.step_limit = scenario.step_limit()
        if not isinstance(self.step_limit, int) or not 0 <= self.step_limit <= MAX_STEPS:
            raise InputError(f"A trial may take from 0 to {MAX_STEPS:,} steps, not {self.step_limit!r}.")
        self._stage_numbers: dict[Hashable, int] = {}
        # For each step, its place in `steps`.
        self.schedule = [
            self._stage_numbers.setdefault(scenario.stage(step), len(self._stage_numbers))
            for step in range(self.step_limit)
        ]
        self.spans: dict[str, Span] = {}
        self.start = self._record_start()
        if spans is not None and _kinds(spans) != _kinds(self.spans):
            raise InputError("The two scenarios keep different states.")
        self._starts = self.spans
        if spans is None:
            self._find_spans()
        else:
            self.spans = dict(spans)
            self._settle()

    def _find_spans(self) -> None:
        like, lent = self._like, None
        if like and like._lends and _kinds(like._starts) == _kinds(self._starts):
            lent = shifted(like.spans, like._starts, self._starts)
            if self._fits(lent):
                self._lends = True
                return
        self.spans = self._starts
        drafted = self._drafted_spans()
        self.spans = dict(drafted)
        self._settle()
        # Where ranges that were right failed the test, they would fail it again.
        self._lends = self.spans == drafted != lent

    def _fits(self, lent: Mapping[str, Span]) -> bool:
        """Record over these ranges, and say whether the record itself leads to them from its start."""
        try:
            for _ in range(2):
                self.spans = dict(lent)
                self._settle()
                own = followed_spans(self._starts, self.spans, [step.results for step in self.steps])
                if own == self.spans or unguessed(own) != unguessed(lent):
                    break
                lent = own  # only the guesses differ
        except SlipError:
            raise
        except Exception:  # as with a draft
            return False
        return own == self.spans

    @property
    def traces(self) -> Sequence[Trace]:
        """All that is recorded, but for the metrics."""
        return self.start, *self.steps, self.finished

    @property
    def milestones(self) -> Sequence[int]:
        """How many steps here have gone by at the start, and after each step of the scenario's."""
        return range(self.step_limit + 1)

    @property
    def fresh_starts(self) -> Mapping[int, int]:
        """The steps before which no state can come again, each with the counters in use until the next."""
        return {START: len(self.counters)}

    def steps_taken(self, registers: dict[Any, Array]) -> Iterable[int]:
        """Each step that some row takes, for a caller that advances the registers as it goes."""
        return takewhile(lambda _: registers[ACTIVE].any(), range(self.step_limit))

    def dice_key(self, seed: int, step: int) -> tuple[int, int]:
        """The seed and the step number that key this step's dice."""
        return seed, step

    def moment(self, step: int) -> str:
        return self.scenario.moment(step)

    def names_shown(self, step: int | None = None) -> Mapping[str, str]:
        """What a story calls each value of the state in that step, or at the end."""
        return {name: name for name in (*self.counters, *self.spans)}

    def unfinished(self, record: Record, given: dict[str, Node]) -> Metric:
        """The metric of a cut-off. It adds what it reads to `given`."""
        given[ACTIVE] = record.given(ACTIVE, 0, 1)
        limit = f"{self.scenario.step_name} {self.step_limit:,}"
        return Metric(Column(given[ACTIVE], is_flag=True), f"the chance that it is still going after {limit}")

    def like_steps(self, step: int, most: int) -> range:
        """This step and those straight after it that have its stage, up to so many."""
        alike = takewhile(self.schedule[step].__eq__, self.schedule[step : step + most])
        return range(step, step + len(list(alike)))

    def drop_tables(self) -> None:
        """Record the steps with a column for each value, as the solver needs them."""
        self._with_tables = False
        if any(step.record.has_tables for step in self.steps):
            self._settle()

    def widen_all(self) -> None:
        """Record the rules with no guess in them. This is for comparing programs: it would run slowly."""
        while (wide := unguessed(self.spans)) != self.spans:
            self.spans = wide
            self._settle()

    def fitted(self, nodes: Mapping[str, Node], columns: Mapping[str, Array]) -> dict[str, Array]:
        """New values of the state, each in its own type. If any is out of range, the program widens."""
        spans = self.spans
        for name, node in nodes.items():
            span, values = self.spans[name], columns[name]
            if (node.low < span.low and values.min() < span.low) or (
                node.high > span.high and values.max() > span.high
            ):
                self.spans = widened(self.spans, name, int(values.min()), int(values.max()))
        if self.spans is not spans:
            self._settle()
            raise OutgrownError
        return {name: columns[name].astype(spans[name].dtype, copy=False) for name in nodes}

    @cached_property
    def may_be_cut_off(self) -> bool:
        """False if the rules themselves end every trial by the step limit."""
        unbounded = unguessed(self.spans)
        try:
            ended = self._record_finished({**unbounded, STEPS: Span(self.step_limit, self.step_limit, False)})
        except InputError:
            return True
        return not ended.results["finished"].is_exactly(1)

    def last_state(self, record: Record, *, counter_means: bool = False) -> tuple[dict[str, Node], State]:
        """The state as metrics see it, counters and all. With `counter_means`, those come as fractions."""
        given, values = self._given(record, self._with_steps(self.spans))
        for name in self.counters:
            low, high, real = self.counter_ranges[name]
            node = record.given(name, low, high, real or counter_means)
            values[name] = Column(node)
            given.update({} if node.is_constant else {name: node})
        return given, State(values, self._layout, writable=False)

    def _with_steps(self, spans: Mapping[str, Span]) -> dict[str, Span]:
        return {**spans, STEPS: Span(0, self.step_limit, False)}

    def _dice(self, record: Record, values: Mapping[str, Any]) -> Roller:
        return Roller(record, self.scenario._tactic)

    def _first_state(self, record: Record) -> Mapping[str, Any]:
        return self.scenario.start(self._dice(record, {}))

    def _record_start(self) -> Trace:
        record = Record(narrating=self._narrating)
        with record.recording():
            record.mask = record.given(ACTIVE, 0, 1)
            self._layout = self._first_state(record)
            if not isinstance(self._layout, Mapping) or any(name in RESERVED for name in self._layout):
                raise InputError('start() must return a dict such as {"hp": 10}, without "steps" or "stage".')
            leaves = dict(flatten(self._layout))
            if len(leaves) > MAX_STATE_VALUES:
                raise InputError(f"A state may hold {MAX_STATE_VALUES:,} values, not {len(leaves):,}.")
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
        return Trace(record, {ACTIVE: record.mask}, results)

    def _drafted_spans(self) -> dict[str, Span]:
        rooms = {name: roomy(span) for name, span in self.spans.items()}
        try:
            drafts = [self._record_step(stage, rooms, Record(is_draft=True)) for stage in self._stage_numbers]
            return proposed_spans(self.spans, rooms, [draft.results for draft in drafts])
        except SlipError:
            raise
        except Exception:
            # Rules may fail in any way on values that no trial has. A true fault shows in the true record.
            return self.spans

    @gc_paused()
    def _settle(self) -> None:
        """Record the steps until no value's range grows."""
        while True:
            before = dict(self.spans)
            self.steps = []
            for stage in self._stage_numbers:
                self.steps.append(self._record_step(stage, self.spans, Record(narrating=self._narrating)))
                for name, node in self.steps[-1].results.items():
                    self.spans[name] = self.spans[name].holding(node.low, node.high)
            if self.spans == before:
                break
        self.varying = [name for name, span in self.spans.items() if span.low < span.high]
        self.finished = self._record_finished(self._with_steps(self.spans))
        self.counter_ranges = counter_ranges(self.counters, self.steps, self.step_limit)

    def _given(self, record: Record, spans: Mapping[str, Span]) -> tuple[dict[str, Node], dict[str, Any]]:
        nodes = {name: record.given(name, span.low, span.high) for name, span in spans.items()}
        values: dict[str, Any] = {name: Column(node, spans[name].is_flag) for name, node in nodes.items()}
        values.update({name: CounterRef(name) for name in self.counters}, stage=None)
        return {name: node for name, node in nodes.items() if not node.is_constant}, values

    def _record_step(self, stage: Hashable, spans: Mapping[str, Span], record: Record) -> Trace:
        with record.recording():
            given, values = self._given(record, self._with_steps(spans))
            record.mask = given[ACTIVE] = record.given(ACTIVE, 0, 1)
            # Only trials that are not finished take a step, and rules often test for that again.
            going = record.negated(self._finished_node(values))
            record.mask.facts, record.checks = going.facts | {going.fact}, []
            values["stage"], record.clock = stage, values[STEPS]._node
            with record.with_tables() if self._with_tables else nullcontext():
                returned = self.scenario.step(
                    State(values, self._layout, writable=True), self._dice(record, values)
                )  # type: ignore[func-returns-value]
            if returned is not None and not isinstance(returned, State):
                raise InputError("step() returns nothing: it changes the state in place, as in `s.hp -= 1`.")
        return Trace(record, given, {name: values[name]._node for name in self.spans})

    def _record_finished(self, spans: Mapping[str, Span]) -> Trace:
        record = Record()
        with record.recording():
            given, values = self._given(record, spans)
            return Trace(record, given, {"finished": self._finished_node(values)})

    def _finished_node(self, values: dict[str, Any]) -> Node:
        answer = self.scenario.finished(State(values, self._layout, writable=False))
        if answer is None:
            raise InputError("finished() must return a condition, as in `return s.hp <= 0`.")
        return settled(condition(answer))


_MAX_KEPT = 4
_RECENT: deque[Program] = deque(maxlen=_MAX_KEPT)
_OF_THE_QUESTION: ContextVar[deque[Program] | None] = ContextVar("programs", default=None)


def recorded(scenario: Rules, **options: Any) -> Program:
    """The scenario recorded afresh. A chain names its own kind of program."""
    return getattr(type(scenario), "_recorded_as", Program)(scenario, **options)


@contextmanager
def one_question() -> Iterator[None]:
    """Keep a user's programs too. Between questions, a notebook cell may change what his rules read."""
    kept = _OF_THE_QUESTION.get()
    token = _OF_THE_QUESTION.set(deque(maxlen=_MAX_KEPT) if kept is None else kept)
    try:
        yield
    finally:
        _OF_THE_QUESTION.reset(token)


def program_of(scenario: Rules, like: Program | None = None) -> Program:
    """The scenario's program, as a copy that the caller may widen. The last few are kept.

    A new one tries the ranges of `like`, or else of the latest of its class.
    """
    kept = _RECENT if type(scenario).__module__.startswith("montecarlo.") else _OF_THE_QUESTION.get()
    kin = [each for each in tuple(kept or ()) if type(each.scenario) is type(scenario)]
    program = next((each for each in kin if each.scenario is scenario), None)
    if program is None:
        program = recorded(scenario, like=like or next(reversed(kin), None))
        if kept is not None:
            kept.append(program)
    own = copy.copy(program)
    own.spans = dict(program.spans)
    return own

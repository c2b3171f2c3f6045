"""Proves that two scenarios have the same recorded rules."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import Program, program_of, recorded
from montecarlo.engine.program.ranges import Span, unguessed
from montecarlo.engine.program.reads import Reads
from montecarlo.engine.program.rules import Rules
from montecarlo.errors import InputError


class _Proof(NamedTuple):
    """The base over ranges with no guess in them, and the parameters that its rules then read."""

    spans: dict[str, Span]
    shape: list[Hashable]
    reads: Reads


class Equivalence:
    """Tests whether a variant's rules agree with the base's on every state that the base can reach.

    A variant that differs only in what no rule reads is not recorded at all. Any other is recorded for play,
    which it will need if it differs there, and only then for a proof.
    """

    def __init__(self, base: Rules, *, expected: bool = False) -> None:
        """If equivalence is `expected`, it goes straight to proofs. Only speed depends on that."""
        self._base, self._program, self._expected = base, program_of(base), expected
        # Reads are noted in the course of the first proof, which a lone variant seldom needs.
        self._is_first = not expected
        # Idle changes come in runs, such as the rows of a table that this scenario never consults.
        self._last_held = False

    @gc_paused()
    def holds_for(self, variant: Rules) -> bool:
        """True only if the variant plays and scores every trial as the base does."""
        is_first, self._is_first = self._is_first, False
        if variant == self._base or (not is_first and self.is_unread(variant)):
            return True
        is_likely, self._last_held = self._expected or self._last_held, False
        with suppress(InputError):  # the variant keeps another state, or cannot take the base's ranges
            self._last_held = (is_likely or not self._differs_in_play(variant)) and self._proves(variant)
        return self._last_held

    def is_unread(self, variant: Rules) -> bool:
        """Whether the variant differs only in values that no rule reads, which costs no record of it."""
        return self._proof is not None and self._proof.reads.miss(variant)

    @property
    def can_prove(self) -> bool:
        return self._proof is not None

    @property
    def size(self) -> int:
        """About how many operations each record takes."""
        return sum(trace.record.size for trace in self._program.traces) + self._program.step_limit // 10

    def program_of(self, variant: Rules) -> Program:
        """The variant's own program, found with the help of the base's."""
        return program_of(variant, like=self._program)

    def _differs_in_play(self, variant: Rules) -> bool:
        ours, theirs = self._program, self.program_of(variant)
        if unguessed(ours.spans) != unguessed(theirs.spans):  # the steps may then differ by that alone
            return ours.traces[0].shape() != theirs.traces[0].shape()
        return not _matches(theirs, self._shape_in_play)

    def _proves(self, variant: Rules) -> bool:
        if (proof := self._proof) is None:
            return False
        return _matches(recorded(variant, spans=proof.spans), proof.shape)

    @cached_property
    def _shape_in_play(self) -> list[Hashable]:
        return list(_shape(self._program))

    @cached_property
    @gc_paused()
    def _proof(self) -> _Proof | None:
        try:
            MetricEvaluator(self._program)  # so that what only the metrics cache is watched too
            reads = Reads(self._base)
            with reads.noted():
                program = recorded(reads.twin, spans=unguessed(self._program.spans))
                program.widen_all()
                return _Proof(program.spans, list(_shape(program)), reads)
        except InputError:  # map() cannot tabulate so wide a range, so nothing can be proved
            return None


def _shape(program: Program) -> Iterator[Hashable]:
    yield tuple(program.schedule)
    yield from (trace.shape() for trace in program.traces)
    yield MetricEvaluator(program).recorded.shape()


def _matches(program: Program, shape: list[Hashable]) -> bool:
    return all(ours == theirs for ours, theirs in zip_longest(_shape(program), shape))

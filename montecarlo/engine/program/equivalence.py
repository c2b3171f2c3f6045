"""Proves that two scenarios have the same recorded rules."""

from collections.abc import Hashable
from functools import cached_property

from montecarlo.engine.ir.node import needed_for
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import Program, program_of, recorded
from montecarlo.engine.program.rules import Rules
from montecarlo.errors import InputError


class Equivalence:
    """Tests whether a variant's rules agree with the base's on every state that the base can reach.

    So a variant is recorded just once, over the base's ranges, and never has to find its own.
    """

    def __init__(self, base: Rules) -> None:
        self._base, self._program = base, program_of(base)

    def holds_for(self, variant: Rules) -> bool:
        """True only if the variant plays and scores every trial as the base does."""
        try:
            return variant == self._base or (
                self._shape is not None
                and self._shape == _shape(recorded(variant, spans=self._program.spans))
            )
        except InputError:  # the variant keeps another state, or cannot take the base's ranges
            return False

    @cached_property
    def size(self) -> int:
        """About how many operations a proof has to record, or 0 if nothing can be proved."""
        if self._shape is None:
            return 0
        parts = self._program.traces
        outputs = (
            [*part.results.values(), *(count.amount for count in part.record.counts)] for part in parts
        )
        return 1 + self._program.step_limit // 10 + sum(len(needed_for(nodes, [])) for nodes in outputs)

    @cached_property
    def _shape(self) -> Hashable | None:
        try:
            self._program.widen_all()
            return _shape(self._program)
        except InputError:  # map() cannot tabulate so wide a range, so nothing can be proved
            return None


def _shape(program: Program) -> Hashable:
    parts = (*program.traces, MetricEvaluator(program).recorded)
    return tuple(program.schedule), tuple(part.shape() for part in parts)

"""Proves that variants play like one base, several times as fast as comparing them pair by pair."""

from collections.abc import Hashable, Mapping

from montecarlo.engine.program import Program, Span
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import Scoring
from montecarlo.errors import InputError


class Likeness:
    """Rules that agree with the base's on every state that the base can reach are the same rules.

    So a variant is recorded just once, over the base's ranges, and never has to find its own.
    """

    def __init__(self, base: Scenario) -> None:
        self._base = base
        program = Program(base)
        try:
            program.widen_all()
        except InputError:  # map() cannot tabulate so wide a range, so nothing can be proved
            self._spans = {}
        else:
            self._spans = program.spans
        self._shape = self._shape_of(base)

    def holds_for(self, variant: Scenario) -> bool:
        """True only if the variant plays and scores every trial as the base does."""
        return variant == self._base or self._shape_of(variant) == self._shape

    def _shape_of(self, scenario: Scenario) -> Hashable:
        try:
            program = _OverRanges(scenario, self._spans)
            parts = (program.start, *program.steps, program.finished, Scoring(program).recorded)
        except InputError:
            return object()
        return tuple(program.schedule), tuple(part.shape() for part in parts)


class _OverRanges(Program):
    def __init__(self, scenario: Scenario, spans: Mapping[str, Span]) -> None:
        self._lent = dict(spans)
        super().__init__(scenario)

    def _settle(self) -> None:
        if _kinds(self.spans) != _kinds(self._lent):
            raise InputError("The two keep different states.")
        self.spans = self._lent
        super()._settle()


def _kinds(spans: Mapping[str, Span]) -> dict[str, bool]:
    return {name: span.is_flag for name, span in spans.items()}

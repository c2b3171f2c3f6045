"""Proves that the differences between two scenarios touch no rule."""

from collections.abc import Hashable

from montecarlo.engine.program import Program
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
            program = Program(scenario, spans=self._spans)
            parts = (program.start, *program.steps, program.finished, Scoring(program).recorded)
        except InputError:
            return object()
        return tuple(program.schedule), tuple(part.shape() for part in parts)

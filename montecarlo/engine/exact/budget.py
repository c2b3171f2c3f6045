"""Limits on the work and memory of the exact solver."""

from collections.abc import Sequence
from dataclasses import dataclass

from montecarlo.engine.ir.node import Node

DEFAULT_MAX_STATES = 250_000
# Solving for the best tactics holds more states, and keeps every edge, so it allows each state less.
DEFAULT_MAX_GAME_STATES, GAME_SHARE = 1_500_000, 0.5
# The rest of the budget, as multiples of the states allowed. Together they hold a refusal to seconds.
_FACES_A_STATE, _ROWS_A_STATE, _SUMS_A_STATE = 200, 30, 20_000
_MIN_TO_JUDGE_BY = 100


class OverBudgetError(Exception):
    """The solver passed a limit. The message names which."""

    # The values that each row held, if it was in the middle of a step.
    held: Sequence[Node] = ()


class TooManyStepsError(OverBudgetError):
    """The states would fit, but not for so many steps."""


@dataclass
class Budget:
    max_states: int
    share: float = 1
    faces: int = 0
    rows: int = 0
    sums: int = 0
    # The states last foreseen, and the faces and rows spent before them.
    _last: tuple[int, int, int] = (0, 0, 0)

    def check_states(self, states: int) -> None:
        if states > self.max_states:
            raise OverBudgetError(f"it has more than {self.max_states:,} distinct states")

    def spend(self, *, faces: int = 0, rows: int = 0, sums: int = 0) -> None:
        """Die faces to try, rows to keep, or products to add up. A wide row counts as several."""
        self.faces += faces
        self.rows += rows
        self.sums += sums
        self._check_branching(self.faces, self.rows)
        if self.sums > _SUMS_A_STATE * self.max_states * self.share:
            raise TooManyStepsError("it has too many states for so many steps")

    def foresee(self, states: int) -> None:
        """Give up before expanding these states, if at half the cost of the last ones they would not fit."""
        before, faces, rows = self._last
        if before >= _MIN_TO_JUDGE_BY:
            times = states / before / 2
            self._check_branching(
                self.faces + times * (self.faces - faces), self.rows + times * (self.rows - rows)
            )
        self._last = states, self.faces, self.rows

    def _check_branching(self, faces: float, rows: float) -> None:
        allowed = self.max_states * self.share
        if faces > _FACES_A_STATE * allowed or rows > _ROWS_A_STATE * allowed:
            raise OverBudgetError("its rolls branch too many ways")

"""Limits on the work and memory of the exact solver."""

from dataclasses import dataclass

DEFAULT_MAX_STATES = 250_000
# The rest of the budget, as multiples of the states allowed. Together they hold a refusal to seconds.
_FACES_A_STATE, _ROWS_A_STATE, _SUMS_A_STATE = 200, 30, 20_000


class OverBudgetError(Exception):
    """The solver passed a limit. The message names which."""


@dataclass
class Budget:
    max_states: int
    faces: int = 0
    rows: int = 0
    sums: int = 0

    def check_states(self, states: int) -> None:
        if states > self.max_states:
            raise OverBudgetError(f"it has more than {self.max_states:,} distinct states")

    def spend(self, *, faces: int = 0, rows: int = 0, sums: int = 0) -> None:
        """Die faces to try, rows to keep, or products to add up. A wide row counts as several."""
        self.faces += faces
        self.rows += rows
        self.sums += sums
        if self.faces > _FACES_A_STATE * self.max_states or self.rows > _ROWS_A_STATE * self.max_states:
            raise OverBudgetError("its rolls branch too many ways")
        if self.sums > _SUMS_A_STATE * self.max_states:
            raise OverBudgetError("it has too many states for so many steps")

"""The range of one value of a trial's state."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from montecarlo.engine.tape import type_for

# How far past its known range a value that keeps growing is first allowed to go.
_FIRST_ALLOWANCE = 60
_BEYOND_ANY_GAME = 1 << 40


@dataclass(frozen=True)
class Span:
    """The range of one value of the state. On a guessed side it is checked as the trials run."""

    low: int
    high: int
    is_flag: bool
    times_grown: int = 0
    guessed_low: bool = False
    guessed_high: bool = False

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return type_for(self.low, self.high)

    @property
    def unguessed(self) -> "Span":
        """The span with each guessed side moved beyond any value that a game reaches."""
        low = min(self.low, -_BEYOND_ANY_GAME) if self.guessed_low else self.low
        return replace(
            self, low=low, high=max(self.high, _BEYOND_ANY_GAME) if self.guessed_high else self.high
        )

    def holding(self, low: int, high: int) -> "Span":
        """The span that also holds these values, or that guesses at a bound if they keep growing."""
        falls, rises = low < self.low and not self.guessed_low, high > self.high and not self.guessed_high
        if not (falls or rises):
            return self
        guess = self.times_grown >= 1
        allowance = _FIRST_ALLOWANCE if guess else 0
        return Span(
            low - allowance if falls else self.low,
            high + allowance if rises else self.high,
            self.is_flag,
            self.times_grown + 1,
            self.guessed_low or (guess and falls),
            self.guessed_high or (guess and rises),
        )

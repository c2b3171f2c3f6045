"""`Effects`: effects that wait until all who act at once have acted."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from montecarlo.scenario import Column, Value, lift, where
from montecarlo.shattered.rolls import here


@dataclass(eq=False)
class Effects:
    """The effects of figures who act at once. They are applied together, so that order cannot matter."""

    amounts: dict[tuple[str, ...], Any] = field(default_factory=lambda: defaultdict(int))

    def add(self, key: tuple[str, ...], amount: Value = 1) -> None:
        """Add to a total, in the trials that the open `when` blocks reach."""
        if isinstance(amount, Column) or amount:
            self.amounts[key] += where(here(), amount, 0)

    def take(self, *key: str) -> Column:
        return lift(self.amounts.pop(key, 0))

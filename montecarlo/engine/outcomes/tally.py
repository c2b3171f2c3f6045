"""Outcomes and their weights, in memory that does not grow with the number of trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.counts import sum_by_row, sum_by_value
from montecarlo.engine.program.metrics import UNFINISHED

# Past this, a result plays its trials again whenever it needs their joint outcomes.
MAX_OUTCOMES_KEPT = 1 << 17
MAX_OUTCOMES = 2_000_000
# For each metric named, the values that a trial may have.
Conditions = Mapping[str, tuple[float, ...]]


def meeting(conditions: Conditions, columns: Mapping[str, Array]) -> Array:
    """Which rows meet all of the conditions."""
    met = np.ones(len(next(iter(columns.values()))), bool)
    for name, values in conditions.items():
        met &= np.isin(columns[name], values)
    return met


@dataclass(frozen=True)
class Outcomes:
    """Rows of metrics. Weights are counts of trials, or exact probabilities."""

    columns: dict[str, Array]
    weights: Array
    # For an exact solution's counters: the mean in each row, times the row's weight.
    masses: dict[str, Array] = field(default_factory=dict)

    def merged(self) -> "Outcomes":
        columns, (weights, *masses) = sum_by_row(
            list(self.columns.values()), [self.weights, *self.masses.values()]
        )
        return Outcomes(
            dict(zip(self.columns, columns, strict=True)),
            weights,
            dict(zip(self.masses, masses, strict=True)),
        )

    def meeting(self, conditions: Conditions) -> "Outcomes":
        if not conditions:
            return self
        met = meeting(conditions, self.columns)
        return Outcomes(
            {name: column[met] for name, column in self.columns.items()},
            self.weights[met],
            {name: mass[met] for name, mass in self.masses.items()},
        )

    def __add__(self, other: "Outcomes") -> "Outcomes":
        columns = {
            name: np.concatenate((column, other.columns[name])) for name, column in self.columns.items()
        }
        return Outcomes(columns, np.concatenate((self.weights, other.weights)))


class Tally:
    """Each metric's own weights always, and the joint outcomes while there are few enough to keep."""

    def __init__(self, outcomes: Outcomes | None = None) -> None:
        # The number of trials, or the probability, that is counted here.
        self.total: float = 0
        self._margins: dict[str, tuple[Array, Array]] = {}
        # For each yes-or-no metric, the weight of the unfinished trials in which it holds.
        self.unfinished: dict[str, float] = {}
        # Its rows may repeat.
        self.joint = outcomes
        if outcomes is not None:
            weights = outcomes.weights
            self.total = weights.sum().item()
            each_once = weights.dtype.kind == "i" and self.total == len(weights)
            for name, column in outcomes.columns.items():
                self._margins[name] = sum_by_value(column, None if each_once else weights)
            if UNFINISHED in outcomes.columns:
                rows = outcomes.columns[UNFINISHED].nonzero()[0]
                flags = {name: column for name, column in outcomes.columns.items() if column.dtype == bool}
                self.unfinished = {
                    name: weights[rows[flag[rows]]].sum().item() for name, flag in flags.items()
                }

    @classmethod
    def of_margins(cls, parts: Sequence["Tally"], names: Sequence[str]) -> "Tally":
        """From tallies of the same trials, which have these metrics among them. It has no joint outcomes."""
        whole = cls()
        margins = {name: margin for part in parts for name, margin in part._margins.items()}
        unfinished = {name: weight for part in parts for name, weight in part.unfinished.items()}
        whole.total, whole._margins = parts[0].total, {name: margins[name] for name in names}
        whole.unfinished = {name: unfinished[name] for name in names if name in unfinished}
        return whole

    def add(self, other: "Tally | Outcomes") -> None:
        """Count more sampled trials. The order in which they are added changes no figure."""
        other = other if isinstance(other, Tally) else Tally(other)
        if not other._margins:
            return
        if not self._margins:
            self._margins, self.joint = dict(other._margins), _if_few(other.joint)
        else:
            for name, more in other._margins.items():
                self._margins[name] = sum_by_value(
                    *map(np.concatenate, zip(self._margins[name], more, strict=True))
                )
            joint = self.joint + other.joint if self.joint and _if_few(other.joint) and other.joint else None
            self.joint = joint and (_if_few(joint) or _if_few(joint.merged()))
        self.total += other.total
        for name, weight in other.unfinished.items():
            self.unfinished[name] = self.unfinished.get(name, 0) + weight

    @property
    def names(self) -> list[str]:
        return list(self._margins)

    def margin(self, name: str) -> tuple[Array, Array]:
        """One metric's distinct values in ascending order, and their weights."""
        return self._margins[name]


def _if_few(outcomes: Outcomes | None) -> Outcomes | None:
    return outcomes if outcomes and len(outcomes.weights) <= MAX_OUTCOMES_KEPT else None

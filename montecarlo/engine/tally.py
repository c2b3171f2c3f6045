"""Outcomes and their weights, in memory that does not grow with the number of trials."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from montecarlo.engine.grouping import sum_by_row
from montecarlo.engine.tape import Array

MOST_OUTCOMES = 250_000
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
    """Distinct rows of metrics. Weights are counts of trials, or exact probabilities."""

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

    def only(self, name: str) -> "Outcomes":
        return Outcomes({name: self.columns[name]}, self.weights).merged()

    def __add__(self, other: "Outcomes") -> "Outcomes":
        columns = {
            name: np.concatenate((column, other.columns[name])) for name, column in self.columns.items()
        }
        return Outcomes(columns, np.concatenate((self.weights, other.weights)))


class Tally:
    """Each metric's own counts always, and the joint outcomes while there are not too many."""

    def __init__(self, joint: Outcomes | None = None) -> None:
        self.joint = joint
        self._margins: dict[str, Outcomes] = {}

    def add(self, other: "Tally | Outcomes") -> None:
        """Count more sampled trials. The order in which they are added changes nothing."""
        other = other if isinstance(other, Tally) else Tally(other)
        if other.joint is not None and (self.joint is not None or not self._margins):
            self.joint = (other.joint if self.joint is None else self.joint + other.joint).merged()
            self._margins = {}
            if len(self.joint.weights) > MOST_OUTCOMES:
                self._margins = {name: self.joint.only(name) for name in self.joint.columns}
                self.joint = None
        elif other.names:
            margins = {name: other._margin(name) for name in other.names}
            if self.names:
                margins = {name: (self._margin(name) + more).merged() for name, more in margins.items()}
            self.joint, self._margins = None, margins

    @property
    def names(self) -> list[str]:
        return list(self._margins if self.joint is None else self.joint.columns)

    @property
    def total(self) -> float:
        """The number of trials, or the probability, that is counted here."""
        some = self.joint or next(iter(self._margins.values()), None)
        return some.weights.sum().item() if some else 0

    def margin(self, name: str) -> tuple[Array, Array]:
        """One metric's distinct values in ascending order, and their weights."""
        margin = self._margin(name)
        return margin.columns[name], margin.weights

    def _margin(self, name: str) -> Outcomes:
        if name not in self._margins and self.joint is not None:
            self._margins[name] = self.joint.only(name)
        return self._margins[name]

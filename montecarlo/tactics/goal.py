"""What a chooser wants: the most or least of a weighted sum of metrics, within limits on others."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError, suggest
from montecarlo.params.names import NameTable

GOAL_KEYS = ("maximize", "minimize", "at_most", "at_least", "then_minimize")
# What one unit of the metric that settles ties is worth. It is too little to show in any figure.
_TIE_WEIGHT = 1e-7


@dataclass(frozen=True)
class Limit:
    info: MetricInfo
    bound: float
    is_ceiling: bool

    def __str__(self) -> str:
        bound = f"{100 * self.bound:g}%" if self.info.is_chance else f"{self.bound:g} {self.info.unit}"
        return f"{self.info.name} at {'most' if self.is_ceiling else 'least'} {bound.rstrip()}"

    def excess(self, value: float) -> float:
        """How far a value is on the wrong side, or 0."""
        over = value - self.bound if self.is_ceiling else self.bound - value
        return 0.0 if over <= 0 or math.isclose(value, self.bound, rel_tol=1e-12, abs_tol=1e-15) else over


def limits_of(metrics: Mapping[str, MetricInfo], at_most: Any, at_least: Any) -> tuple[Limit, ...]:
    limits = []
    for keyword, given in (("at_most", at_most), ("at_least", at_least)):
        if given is not None and not isinstance(given, Mapping):
            raise InputError(
                f"{keyword} gives metrics their limits, as in {{'collapsed': 0.02}}, not {given!r}."
            )
        for name, level in (given or {}).items():
            info = NameTable(metrics).find(str(name), "metric")
            limits.append(Limit(info, checked_level(info, level), keyword == "at_most"))
    return tuple(limits)


def checked_level(info: MetricInfo, level: Any) -> float:
    if not _is_number(level):
        raise InputError(f"A target or limit for {info.name} must be a number, not {level!r}.")
    number = float(level)
    if info.is_chance and not 0 <= number <= 1:
        hint = f" For {number:g}%, give {number / 100:g}." if 1 < number <= 100 else ""
        raise InputError(f"{info.name} is a chance from 0 to 1, so it cannot be {number:g}.{hint}")
    return number


@dataclass(frozen=True)
class Goal:
    # The sum that is reported, and 1 if the most of it is wanted or -1 if the least.
    terms: Mapping[MetricInfo, float]
    sign: int
    limits: tuple[Limit, ...] = ()
    then_minimize: MetricInfo | None = None

    @classmethod
    def of(cls, metrics: Mapping[str, MetricInfo], given: Mapping[str, Any]) -> "Goal":
        for key in given.keys() - set(GOAL_KEYS):
            raise InputError(f"A goal has no {key!r}. {suggest(str(key), GOAL_KEYS)}")
        aims = [key for key in ("maximize", "minimize") if given.get(key) is not None]
        if len(aims) != 1:
            raise InputError(
                "Say what the tactics are for, with either maximize or minimize, as in "
                f"maximize={next(iter(metrics))!r}."
            )
        aim, table = given[aims[0]], NameTable(metrics)
        terms = {aim: 1} if isinstance(aim, str) else aim
        if (
            not isinstance(terms, Mapping)
            or not all(map(_is_number, terms.values()))
            or not any(terms.values())
        ):
            raise InputError(
                f"{aims[0]} takes a metric's name, or metrics with their weights, as in "
                f"{{'a_wins': 1, 'b_wins': -1}}, not {aim!r}."
            )
        return cls(
            {table.find(str(name), "metric"): float(weight) for name, weight in terms.items() if weight},
            1 if aims == ["maximize"] else -1,
            limits_of(metrics, given.get("at_most"), given.get("at_least")),
            table.find(given["then_minimize"], "metric") if given.get("then_minimize") else None,
        )

    @property
    def weights(self) -> dict[str, float]:
        """The sum of which more is better."""
        weights = {self.then_minimize.name: -_TIE_WEIGHT} if self.then_minimize else {}
        return weights | {info.name: self.sign * weight for info, weight in self.terms.items()}

    @property
    def names(self) -> list[str]:
        """Every metric that it reads."""
        names = [
            *(info.name for info in self.terms),
            *self.weights,
            *(each.info.name for each in self.limits),
        ]
        return list(dict.fromkeys(names))

    @property
    def info(self) -> MetricInfo:
        """The reported sum, as a metric."""
        (first, weight), *others = self.terms.items()
        if not others and weight == 1:
            return first
        parts = [
            f"{'-' if each < 0 else '+'} {'' if abs(each) == 1 else f'{abs(each):g} × '}{info.name}"
            for info, each in self.terms.items()
        ]
        name = " ".join(parts).removeprefix("+ ")
        return MetricInfo(name, name, "", "", is_chance=False, never_negative=False)

    @property
    def is_of_chances(self) -> bool:
        return all(info.is_chance and abs(weight) == 1 for info, weight in self.terms.items())

    def value(self, means: Mapping[str, Any]) -> Any:
        """The reported sum, of numbers or of arrays."""
        return sum(weight * means[info.name] for info, weight in self.terms.items())

    def payoff(self, means: Mapping[str, Any]) -> Any:
        return sum(weight * means[name] for name, weight in self.weights.items())

    def excess(self, means: Mapping[str, float]) -> float:
        """How badly the limits are broken, each in its own measure."""
        return sum(each.excess(means[each.info.name]) / (abs(each.bound) or 1) for each in self.limits)

    def reversed(self) -> "Goal":
        """The other side's goal."""
        if len(self.terms) > 1:
            return replace(self, terms={info: -weight for info, weight in self.terms.items()}, limits=())
        return replace(self, sign=-self.sign, limits=())

    def __str__(self) -> str:
        aim = f"the {'highest' if self.sign > 0 else 'lowest'} {self.info.name}"
        if self.limits:
            aim += f" with {' and '.join(map(str, self.limits))}"
        return f"{aim}, and then the lowest {self.then_minimize.name}" if self.then_minimize else aim


def _is_number(value: Any) -> bool:
    return not isinstance(value, bool) and isinstance(value, Real) and math.isfinite(value)

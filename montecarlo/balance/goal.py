"""What `tune` aims for, and the limits that it must keep."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from montecarlo.balance.measurement import Estimates
from montecarlo.balance.pairs import same
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.stats import Estimate


@dataclass(frozen=True)
class Limit:
    info: MetricInfo
    bound: float
    is_ceiling: bool

    def __str__(self) -> str:
        side = "most" if self.is_ceiling else "least"
        return f"at {side} {phrases.bound(self.bound, self.info)}"

    def excess(self, value: float) -> float:
        """How far a value is on the wrong side, or 0."""
        over = value - self.bound if self.is_ceiling else self.bound - value
        return 0.0 if over <= 0 or same(value, self.bound) else over

    def is_broken(self, figures: Estimates) -> bool:
        return self.excess(figures[self.info.name].estimate) > 0

    def is_in_doubt(self, figures: Estimates) -> bool:
        _, low, high = figures[self.info.name]
        return bool(self.excess(low)) != bool(self.excess(high))


@dataclass(frozen=True)
class Goal:
    info: MetricInfo
    # An infinite target asks for the least or the most.
    target: float
    limits: tuple[Limit, ...]

    @property
    def aim_in_words(self) -> str:
        if math.isinf(self.target):
            return f"make {self.info.meaning} as {'high' if self.target > 0 else 'low'} as can be"
        return f"bring {self.info.meaning} nearest {phrases.bound(self.target, self.info)}"

    @property
    def limits_in_words(self) -> str:
        return phrases.listed(f"{limit.info.meaning} {limit}" for limit in self.limits)

    @property
    def metrics(self) -> dict[str, MetricInfo]:
        return {info.name: info for info in (self.info, *(limit.info for limit in self.limits))}

    def cost(self, figures: Estimates) -> Estimate:
        """How badly the aim is missed, with its interval. Lower is better."""
        value, low, high = figures[self.info.name]
        ends = sorted((self._miss(low), self._miss(high)))
        return Estimate(self._miss(value), 0.0 if low <= self.target <= high else ends[0], ends[1])

    def side(self, figures: Estimates) -> int:
        """1 if the figure is clearly above the target, -1 if clearly below, and otherwise 0."""
        _, low, high = figures[self.info.name]
        return (low > self.target) - (high < self.target)

    def broken(self, figures: Estimates) -> list[Limit]:
        return [limit for limit in self.limits if limit.is_broken(figures)]

    def why_not(self, figures: Estimates) -> str:
        return next(filter(None, map(figures.why_not, self.metrics)), "")

    def _miss(self, value: float) -> float:
        return -math.copysign(1, self.target) * value if math.isinf(self.target) else abs(value - self.target)


def chosen_aim(metric: Any, target: Any, minimize: Any, maximize: Any) -> Any:
    """The name of the metric that is aimed at."""
    named = [name for name in (metric, minimize, maximize) if name is not None]
    if len(named) != 1 or (metric is None) != (target is None):
        raise InputError("Give one aim: a metric with its target, a metric to minimize, or one to maximize.")
    return named[0]


def checked_limits(keyword: str, limits: Any) -> Mapping[str, Any]:
    if limits is not None and not isinstance(limits, Mapping):
        raise InputError(
            f"{keyword} gives metrics their limits, as in {{'collapsed': 0.02}}, not {limits!r}."
        )
    return limits or {}


def checked_level(info: MetricInfo, level: Any) -> float:
    if isinstance(level, bool) or not isinstance(level, Real) or not math.isfinite(level):
        raise InputError(f"A target or limit for {info.name} must be a number, not {level!r}.")
    number = float(level)
    if info.is_chance and not 0 <= number <= 1:
        hint = f" For {number:g}%, give {number / 100:g}." if 1 < number <= 100 else ""
        raise InputError(f"{info.name} is a chance from 0 to 1, so it cannot be {number:g}.{hint}")
    return number

"""What `tune` aims for, and the limits that it must keep in every case."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from montecarlo.balance.measurement import Estimates
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.stats import Estimate
from montecarlo.tactics.goal import Limit

# One candidate's figures, in each case of `for_every`. Without that, there is one case.
Figures = Sequence[Estimates]


@dataclass(frozen=True)
class Aim:
    """A target for one metric in one case. An infinite one asks for the least or the most."""

    info: MetricInfo
    target: float
    case: int

    def cost(self, figures: Figures) -> Estimate:
        """How badly it is missed, with its interval. Lower is better."""
        value, low, high = figures[self.case][self.info.name]
        ends = sorted((self._miss(low), self._miss(high)))
        return Estimate(self._miss(value), 0.0 if low <= self.target <= high else ends[0], ends[1])

    def side(self, figures: Figures) -> int:
        """1 if the figure is clearly above the target, -1 if clearly below, and otherwise 0."""
        _, low, high = figures[self.case][self.info.name]
        return (low > self.target) - (high < self.target)

    def _miss(self, value: float) -> float:
        return -math.copysign(1, self.target) * value if math.isinf(self.target) else abs(value - self.target)


@dataclass(frozen=True)
class Goal:
    """A candidate is as good as the aim that it misses worst."""

    aims: tuple[Aim, ...]
    limits: tuple[Limit, ...]

    def __post_init__(self) -> None:
        if self._is_relative and not all(aim.target for aim in self.aims):
            raise InputError(
                "Targets in different units are each missed by a share of the target, so none can be 0. "
                "Make that one a limit, with at_most."
            )

    @property
    def info(self) -> MetricInfo:
        return self.aims[0].info

    @property
    def metrics(self) -> dict[str, MetricInfo]:
        return {each.info.name: each.info for each in self.aims} | {
            each.info.name: each.info for each in self.limits
        }

    def targets(self, metric: str) -> list[float]:
        """Its different targets, if it has any."""
        aims = (aim for aim in self.aims if aim.info.name == metric and math.isfinite(aim.target))
        return list(dict.fromkeys(aim.target for aim in aims))

    def aim_in_words(self, places: Sequence[str]) -> str:
        """`places` name the cases."""
        if math.isinf(target := self.aims[0].target):
            return f"make {self.info.meaning} as {'high' if target > 0 else 'low'} as can be"
        parts = []
        for name, info in self.metrics.items():
            if targets := self.targets(name):
                own = [aim for aim in self.aims if aim.info.name == name]
                each = (f"{phrases.bound(aim.target, info)} {places[aim.case]}" for aim in own)
                wanted = phrases.listed(each) if targets[1:] else phrases.bound(targets[0], info)
                parts.append(f"{info.meaning} nearest {wanted}")
        return f"bring {phrases.listed(parts)}"

    @property
    def limits_in_words(self) -> str:
        return phrases.listed(f"{limit.info.meaning} {bound_in_words(limit)}" for limit in self.limits)

    def cost(self, figures: Figures) -> Estimate:
        costs = [self.cost_of(aim, figures) for aim in self.aims]
        return Estimate(*map(max, zip(*costs, strict=True)))

    def worst_case(self, metric: str, figures: Figures) -> int:
        """The case that breaks a limit on it, or else is furthest from its aim, or nearest a limit."""

        def over(case: int) -> float:
            value = figures[case][metric].estimate
            limits = (each for each in self.limits if each.info.name == metric)
            return max(((value - each.bound) * (1 if each.is_ceiling else -1) for each in limits), default=0)

        aims = [aim for aim in self.aims if aim.info.name == metric]
        if aims and all(limit.info.name != metric for limit in self.broken(figures)):
            return max(aims, key=lambda aim: rounded(aim.cost(figures).estimate)).case
        return max(range(len(figures)), key=lambda case: rounded(over(case)))

    def excess(self, figures: Figures) -> float:
        """How badly the limits are broken, each in its own measure."""
        return sum(_excess(limit, figures) / (abs(limit.bound) or 1) for limit in self.limits)

    def broken(self, figures: Figures) -> list[Limit]:
        return [limit for limit in self.limits if _excess(limit, figures)]

    def in_doubt(self, figures: Figures) -> list[Limit]:
        """The limits that more trials might show to be kept, or to be broken."""

        def is_in_doubt(limit: Limit) -> bool:
            ends = [[bool(limit.excess(end)) for end in each[limit.info.name][1:]] for each in figures]
            return any(map(any, ends)) and not any(map(all, ends))

        return list(filter(is_in_doubt, self.limits))

    def why_not(self, figures: Iterable[Estimates]) -> str:
        return next(filter(None, (each.why_not(name) for each in figures for name in self.metrics)), "")

    @property
    def _is_relative(self) -> bool:
        return len({"%" if aim.info.is_chance else aim.info.name for aim in self.aims}) > 1

    def cost_of(self, aim: Aim, figures: Figures) -> Estimate:
        scale = abs(aim.target) if self._is_relative else 1
        return Estimate(*(each / scale for each in aim.cost(figures)))


def _excess(limit: Limit, figures: Figures) -> float:
    return max(limit.excess(each[limit.info.name].estimate) for each in figures)


def rounded(value: float) -> float:
    """Leaves exact ties in the order given."""
    return float(f"{value:.11g}")


def bound_in_words(limit: Limit) -> str:
    return f"at {'most' if limit.is_ceiling else 'least'} {phrases.bound(limit.bound, limit.info)}"


def wanted_of(metric: Any, target: Any, minimize: Any, maximize: Any) -> dict[Any, Any]:
    """Each metric that is aimed at, with its target or targets."""
    named = [name for name in (metric, minimize, maximize) if name is not None]
    if isinstance(target, Mapping) and target and not named:
        return dict(target)
    if len(named) != 1 or (metric is None) != (target is None) or isinstance(target, Mapping):
        raise InputError(
            "Give one aim: a metric with its target, a target that names each of its metrics, a metric to "
            "minimize, or one to maximize."
        )
    if not isinstance(named[0], str):
        raise InputError(f"Name one metric to aim at, not {named[0]!r}. For several, give target={{...}}.")
    return {named[0]: target if metric else LEAST if minimize else MOST}


LEAST, MOST = object(), object()


def aims_of(
    wanted: Iterable[tuple[MetricInfo, Any]], cases: int, level: Callable[[MetricInfo, Any], float]
) -> tuple[Aim, ...]:
    """A list has a target for each case. `level` reads one."""
    aims = []
    for info, given in wanted:
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        targets = list(given) if is_list else [given] * cases
        if len(targets) != cases:
            raise InputError(
                f"A list of targets has one for each case of for_every, so {info.name} needs {cases}, "
                f"not {len(targets)}."
            )
        for case, each in enumerate(targets):
            target = -math.inf if each is LEAST else math.inf if each is MOST else level(info, each)
            aims.append(Aim(info, target, case))
    return tuple(aims)

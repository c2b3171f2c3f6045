"""Where along a swept number a condition holds. Each edge is found by bisection between two swept values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby, pairwise
from typing import NamedTuple

import pandas as pd

from montecarlo.balance.cases import Case, keys_in
from montecarlo.balance.measurement import Needs, measured
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.trend import is_numeric
from montecarlo.params.units import plain_number
from montecarlo.runner.options import RunOptions
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario.base import quietly_changed
from montecarlo.stats import Estimate
from montecarlo.tactics.goal import Limit, checked_level

_CONDITION = re.compile(r"([^<>=]+)(>=|<=)([^<>=%]+)(%?)\s*")


class Band(NamedTuple):
    # The values of the other keys.
    line: CaseKey
    low: float
    high: float
    # Whether the figures on both sides of each edge are clear of the level.
    is_sure: bool


@dataclass(frozen=True, repr=False)
class Bands:
    """`table` has a row for each stretch of the first key in which the condition holds, ends included."""

    numbers: Numbers
    limit: Limit
    found: Sequence[Band]

    @property
    def table(self) -> pd.DataFrame:
        rows = [(*each.line, *each[1:]) for each in self.found]
        return pd.DataFrame(rows, columns=[*list(self.numbers.axes)[1:], "low", "high", "sure"])

    def edges(self, line: CaseKey) -> str:
        """Such as "18 and 32 to 47 in"."""
        key, spans = next(iter(self.numbers.axes)), []
        for band in (each for each in self.found if each.line == line):
            ends = " to ".join(dict.fromkeys(map(phrases.shown, (band.low, band.high))))
            spans.append(ends if band.is_sure else f"about {ends}")
        return f"{phrases.listed(spans)} {self.numbers.units.get(key, '')}".rstrip() if spans else "none"

    def finding(self) -> str:
        """The bands in a sentence, and the range that was searched."""
        numbers, limit = self.numbers, self.limit
        (key, values), *others = numbers.axes.items()
        said = []
        for line in dict.fromkeys(cell[1:] for cell in numbers.cells()):
            place = numbers.place({name: value for (name, _), value in zip(others, line, strict=True)})
            has_any = any(each.line == line for each in self.found)
            where = f"where {numbers.label(key)} is {self.edges(line)}" if has_any else "nowhere"
            said.append(f"{place}, {where}" if place else where)
        side = "most" if limit.is_ceiling else "least"
        lead = f"{phrases.subject(limit.info)} is at {side} {phrases.bound(limit.bound, limit.info)}"
        ends = f"{phrases.shown(min(values))} to {phrases.shown(max(values))} {numbers.units.get(key, '')}"
        return f"{lead}{':' if others else ''} {'; '.join(said)}. The range tried is {ends.rstrip()}."

    def __repr__(self) -> str:
        return self.finding()


def limit_of(numbers: Numbers, condition: str) -> Limit:
    """From "seconds >= 100" or "fell <= 10%"."""
    match = _CONDITION.fullmatch(str(condition))
    if not match or (level := plain_number(match[3].strip())) is None:
        raise InputError(
            f"A band is a metric, >= or <=, and a level, as in 'fell >= 10%', not {condition!r}."
        )
    if not is_numeric(numbers, key := next(iter(numbers.axes))):
        raise InputError(f"A band runs along the first key, and {key} is not given plain numbers.")
    info = numbers.metrics.find(match[1].strip(), "metric")
    if match[4] and not (info.is_chance or info.unit == "%"):
        raise InputError(f"{info.name} is not a chance, so give a plain number.")
    return Limit(
        info, checked_level(info, level / 100 if match[4] and info.is_chance else level), match[2] == "<="
    )


def bands_of(
    numbers: Numbers, cases: Sequence[Case], condition: str, plan: RunOptions, needs: Needs | None = None
) -> Bands:
    """`numbers` are the figures of the cases."""
    limit, plan = limit_of(numbers, condition), replace(plan, progress=False)
    key, name = next(iter(numbers.axes)), limit.info.name
    needs, by_key = replace(needs or Needs(), means=[name]), {case.key: case for case in cases}
    swept = sorted(numbers.axes[key])
    # An edge is found to the last digit that the swept values have.
    digits = max(len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in swept)

    @cache
    def figure(line: CaseKey, value: float) -> Estimate:
        if (value, *line) in by_key:
            return numbers.read((value, *line), Measure(limit.info, name))
        near = next(each for at in swept if (each := by_key[(at, *line)].scenario))
        between = quietly_changed(near, dict.fromkeys(keys_in(type(near), key), value))
        return measured([Case({}, {}, between)], needs, plan, WorkerPool())[0][name]

    lines = dict.fromkeys(cell[1:] for cell in numbers.cells())
    found = [band for line in lines for band in _along(line, swept, digits, limit, partial(figure, line))]
    return Bands(numbers, limit, found)


def _along(
    line: CaseKey, swept: Sequence[float], digits: int, limit: Limit, figure: Callable[[float], Estimate]
) -> list[Band]:
    def holds(value: float) -> bool:
        found = figure(value).estimate
        return not pd.isna(found) and not limit.excess(found)

    tried = set(swept)
    for low, high in pairwise(swept):
        while holds(low) != holds(high) and low < (middle := round((low + high) / 2, digits or None)) < high:
            tried.add(middle)
            low, high = (middle, high) if holds(middle) == holds(low) else (low, middle)
    values, bands = sorted(tried), []
    for inside, run in groupby(range(len(values)), key=lambda place: holds(values[place])):
        first, *_, last = (*(places := list(run)), places[-1])
        if inside:
            around = (values[at] for at in (first - 1, first, last, last + 1) if 0 <= at < len(values))
            is_sure = all(len({bool(limit.excess(end)) for end in figure(each)}) == 1 for each in around)
            bands.append(Band(line, values[first], values[last], is_sure))
    return bands

"""Describes a metric's trend across a sweep, claiming only what its intervals support."""

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.phrases import full, listed, shown, subject
from montecarlo.stats import Estimate

_MAX_SPELT_OUT = 3
_FLOAT_ERROR = 1e-9

Point = tuple[CaseKey, Estimate]
Series = dict[CaseKey, list[Point]]


class Trend(NamedTuple):
    # Without figures, for the top of a plot.
    headline: str
    sentence: str


def above(one: Estimate, other: Estimate) -> bool:
    """Whether one figure is clearly the greater."""
    return one.ci_low - other.ci_high > _FLOAT_ERROR * max(abs(one.estimate), abs(other.estimate))


def is_numeric(numbers: Numbers, key: str) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in numbers.axes[key])


def trend(numbers: Numbers, measure: Measure) -> Trend:
    """The first axis runs along the plot, and the others make its series."""
    x, what = next(iter(numbers.axes)), subject(measure.info)
    every = [(cell, numbers.read(cell, measure)) for cell in numbers.cells()]
    points = [point for point in every if not math.isnan(point[1].estimate)]
    if not points:
        return Trend(*[f"No case gives {measure.info.meaning}"] * 2)
    least, most = _extremes(points)
    if not above(most[1], least[1]):
        same = (
            "is the same" if all(found.ci_low == found.ci_high for _, found in points) else "is much the same"
        )
        figure = f"is {_at(numbers, measure, points[0])}"
        headline = f"{what} {figure}" if len(points) == 1 else f"{what} {same} throughout"
        return Trend(headline, f"{headline}." + (f" It {figure}." if len(points) > 1 else ""))
    series: Series = {}
    for point in sorted(points, key=lambda point: point[0][0]) if is_numeric(numbers, x) else points:
        series.setdefault(point[0][1:], []).append(point)
    verb = _direction(list(series.values())) if is_numeric(numbers, x) else ""
    headline = _headline(numbers, series, points, verb)
    return Trend(f"{what} {headline}", f"{what} {_sentence(numbers, measure, series, points, verb)}.")


def _headline(numbers: Numbers, series: Series, points: list[Point], verb: str) -> str:
    x, most = numbers.label(next(iter(numbers.axes))), _extremes(points)[1]
    leader, how_often = _leader(series)
    if leader is not None and (len(series) <= _MAX_SPELT_OUT or not verb):
        degree = "higher" if len(series) == 2 else "highest"
        return f"is {how_often} {degree} with {series_name(numbers, leader)}"
    if verb:
        return f"{verb} {x} by {x}" if numbers.is_timeline else f"{verb} with {x}"
    if sum(not above(most[1], found) for _, found in points) == 1:
        return f"is highest {_place(numbers, most[0])}"
    return (
        f"changes {x} by {x}"
        if numbers.is_timeline
        else f"depends on {listed(map(numbers.label, numbers.axes))}"
    )


def _sentence(numbers: Numbers, measure: Measure, series: Series, points: list[Point], verb: str) -> str:
    x, info, lines = numbers.label(next(iter(numbers.axes))), measure.info, list(series.values())
    if numbers.is_timeline and len(lines) == 1:
        last_step = len(lines[0]) - 1
        moments = sorted({-(-last_step // share) for share in (10, 3, 1)})
        return f"is {listed(_at(numbers, measure, lines[0][step]) for step in moments)}"
    if verb and len(lines) == 1:
        return f"{verb} from {_at(numbers, measure, lines[0][0])} to {_at(numbers, measure, lines[0][-1])}"
    (first, last), *ragged = {(line[0][0][0], line[-1][0][0]) for line in lines}
    names = [series_name(numbers, key) for key in series]
    if numbers.is_timeline and 1 < len(lines) <= _MAX_SPELT_OUT + 1:
        ends = (f"{full(line[-1][1], info)} with {name}" for name, line in zip(names, lines, strict=True))
        return f"at {x} {last} is {listed(ends)}"
    if verb and len(lines) <= _MAX_SPELT_OUT and not ragged:
        spans = (
            f"from {full(line[0][1], info)} to {full(line[-1][1], info)} with {name}"
            for name, line in zip(names, lines, strict=True)
        )
        return f"{verb} as {x} goes from {shown(first)} to {shown(last)}: {listed(spans)}"
    least, most = _extremes(points)
    return f"ranges from {_at(numbers, measure, least)} to {_at(numbers, measure, most)}"


def _extremes(points: list[Point]) -> tuple[Point, Point]:
    """Rounding keeps the choice among equals the same on every machine."""
    least, most = (pick(points, key=lambda point: float(f"{point[1].estimate:.9g}")) for pick in (min, max))
    return least, most


def _at(numbers: Numbers, measure: Measure, point: Point) -> str:
    return f"{full(point[1], measure.info)} {_place(numbers, point[0])}"


def series_name(numbers: Numbers, values: CaseKey) -> str:
    return ", ".join(map(numbers.describe_value, list(numbers.axes)[1:], values))


def _place(numbers: Numbers, cell: CaseKey) -> str:
    """Such as "at DX 10 with skis"."""
    lead, joint = ("with", "and") if isinstance(cell[0], str) else ("at", "with")
    first = f"{lead} {numbers.describe_value(next(iter(numbers.axes)), cell[0])}"
    return f"{first} {joint} {series_name(numbers, cell[1:])}" if cell[1:] else first


def _direction(lines: list[list[Point]]) -> str:
    """Whether every line "rises" or "drops", with no clear step the other way."""
    for verb, order in (("rises", 1), ("drops", -1)):
        runs = [[found for _, found in line[::order]] for line in lines]
        if all(above(run[-1], run[0]) and not any(above(*pair) for pair in pairwise(run)) for run in runs):
            return verb
    return ""


def _leader(series: Series) -> tuple[CaseKey | None, str]:
    """The series that is clearly the highest at every x, or at two in three, and which of those."""
    columns: dict[object, list[Point]] = {}
    for point in (point for line in series.values() for point in line):
        columns.setdefault(point[0][0], []).append(point)
    leads: Counter[CaseKey] = Counter()
    for column in columns.values():
        top = _extremes(column)[1]
        if len(column) > 1 and all(above(top[1], other[1]) for other in column if other is not top):
            leads[top[0][1:]] += 1
    for key, count in leads.most_common(1):
        if 3 * count >= 2 * len(columns):
            return key, "always" if count == len(columns) else "mostly"
    return None, ""

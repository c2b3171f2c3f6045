"""Describes a metric's trend across a sweep, claiming only what its intervals support."""

import math
from collections import Counter
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.phrases import brief, full, listed, shown, subject
from montecarlo.stats import Estimate

_MAX_SPELT_OUT, _MAX_STEPS_TABLED = 3, 12
_FLOAT_ERROR = 1e-9

Point = tuple[CaseKey, Estimate]
Series = dict[CaseKey, list[Point]]


class Trend(NamedTuple):
    # Without figures, for the top of a plot.
    headline: str
    sentence: str
    # "rises" or "drops", if every series does.
    verb: str = ""


def above(one: Estimate, other: Estimate) -> bool:
    """Whether one figure is clearly the greater."""
    return one.ci_low - other.ci_high > _FLOAT_ERROR * max(abs(one.estimate), abs(other.estimate))


def is_numeric(numbers: Numbers, key: str) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in numbers.axes[key])


def tabled_steps(last: int) -> list[int]:
    """The steps of a timeline that its table shows, and so the only ones that a sentence may quote."""
    return sorted({*range(0, last, -(-last // _MAX_STEPS_TABLED) or 1), last})


def trend(numbers: Numbers, measure: Measure) -> Trend:
    """The first axis runs along the plot, and the others make its series."""
    x, what = next(iter(numbers.axes)), subject(measure.info)
    every = [(cell, numbers.read(cell, measure)) for cell in numbers.cells()]
    points = [point for point in every if not math.isnan(point[1].estimate)]
    if not points:
        return Trend(f"No case gives {measure.info.meaning}", f"No case gives {measure.info.meaning}.")
    least, most = _extremes(points)
    if not above(most[1], least[1]) or brief(most[1], measure.info) == brief(least[1], measure.info):
        is_flat = not above(most[1], least[1]) and all(found.ci_low == found.ci_high for _, found in points)
        same = "is the same" if is_flat else "is much the same"
        figure = f"is {_at(numbers, measure, points[0])}"
        headline = f"{what} {figure}" if len(points) == 1 else f"{what} {same} throughout"
        return Trend(headline, f"{headline}." + (f" It {figure}." if len(points) > 1 else ""))
    series: Series = {}
    for point in sorted(points, key=lambda point: point[0][0]) if is_numeric(numbers, x) else points:
        series.setdefault(point[0][1:], []).append(point)
    verb = _direction(list(series.values())) if is_numeric(numbers, x) else ""
    sentence = f"{what} {_sentence(numbers, measure, series, points, verb)}."
    crossings = _crossings(numbers, series) if is_numeric(numbers, x) and not numbers.is_timeline else []
    if crossings:
        return Trend(f"{what} {crossings[0]}", f"{sentence} The lines cross: it {'. It '.join(crossings)}.")
    return Trend(f"{what} {_headline(numbers, series, points, verb)}", sentence, verb)


def _headline(numbers: Numbers, series: Series, points: list[Point], verb: str) -> str:
    x, most = numbers.label(next(iter(numbers.axes))), _extremes(points)[1]
    leaders = [key for _, key in _leaders(series, 1)]
    if len(series) <= _MAX_SPELT_OUT or not verb:
        for key, count in Counter(filter(None, leaders)).most_common(1):
            if 3 * count >= 2 * len(leaders):
                how_often = "always" if count == len(leaders) else "mostly"
                return f"is {how_often} {'higher' if len(series) == 2 else 'highest'} {_series(numbers, key)}"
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
        steps = tabled_steps(len(lines[0]) - 1)
        moments = sorted({steps[-(-(len(steps) - 1) // share)] for share in (12, 3, 1)})
        return f"is {listed(_at(numbers, measure, lines[0][step]) for step in moments)}"
    if verb and len(lines) == 1:
        return f"{verb} from {_at(numbers, measure, lines[0][0])} to {_at(numbers, measure, lines[0][-1])}"
    (first, last), *ragged = {(line[0][0][0], line[-1][0][0]) for line in lines}
    names = [_series(numbers, key) for key in series]
    if numbers.is_timeline and 1 < len(lines) <= _MAX_SPELT_OUT + 1:
        ends = (f"{full(line[-1][1], info)} {name}" for name, line in zip(names, lines, strict=True))
        return f"at {x} {last} is {listed(ends)}"
    if verb and len(lines) <= _MAX_SPELT_OUT and not ragged:
        spans = (
            f"from {full(line[0][1], info)} to {full(line[-1][1], info)} {name}"
            if brief(line[0][1], info) != brief(line[-1][1], info)
            else f"only slightly from {full(line[0][1], info)} {name}"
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


def _series(numbers: Numbers, values: CaseKey) -> str:
    return numbers.place(dict(zip(list(numbers.axes)[1:], values, strict=True)))


def _place(numbers: Numbers, cell: CaseKey) -> str:
    return numbers.place(dict(zip(numbers.axes, cell, strict=True)))


def _direction(lines: list[list[Point]]) -> str:
    """Whether every line "rises" or "drops", and never clearly goes back, however gradually."""

    def climbs(run: list[Estimate]) -> bool:
        peaks = accumulate(run, lambda *pair: max(pair, key=lambda found: found.ci_low))
        return above(run[-1], run[0]) and not any(map(above, peaks, run))

    for verb, order in (("rises", 1), ("drops", -1)):
        if all(climbs([found for _, found in line[::order]]) for line in lines):
            return verb
    return ""


def _leaders(series: Series, sign: int) -> list[tuple[Any, CaseKey | None]]:
    """At each x, the series that is clearly the highest, or with a `sign` of -1 the lowest, if any is."""
    columns: dict[Any, list[Point]] = {}
    for point in (point for line in series.values() for point in line):
        columns.setdefault(point[0][0], []).append(point)
    leaders = []
    for x, column in columns.items():
        end = _extremes(column)[sign > 0]
        clear = [above(*(end[1], other[1])[::sign]) for other in column if other is not end]
        leaders.append((x, end[0][1:] if clear and all(clear) else None))
    return leaders


def _crossings(numbers: Numbers, series: Series) -> list[str]:
    """Where the lead changes hands. Either end may be the good one, so both are told."""
    x, told = numbers.label(next(iter(numbers.axes))), []
    is_short = len(x.split()) < 3
    for sign, degree in [(1, "higher")] if len(series) == 2 else [(1, "highest"), (-1, "lowest")]:
        runs = groupby(sorted(_leaders(series, sign), key=lambda pair: pair[0]), key=lambda pair: pair[1])
        leads: dict[CaseKey, list[str]] = {}
        for key, run in runs:
            ats = [shown(at) for at, _ in run]
            if key:
                leads.setdefault(key, []).append(" to ".join(dict.fromkeys((ats[0], ats[-1]))))
        spans = [
            f"{_series(numbers, key)} when {x if is_short or not place else 'that'} is {' or '.join(own)}"
            for place, (key, own) in enumerate(leads.items())
        ]
        if len(spans) > _MAX_SPELT_OUT:
            told.append(f"is {degree} for one and then another as {x} grows")
        elif spans[1:]:
            told.append(f"is {degree} {spans[0]}, but {listed(spans[1:])}")
    return told

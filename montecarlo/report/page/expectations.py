"""Judges each of a study's expectations against the intervals of the results."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from montecarlo.errors import InputError, under_key
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.report.page.model import Status, Verdict
from montecarlo.report.study.schema import Expectation, amount
from montecarlo.stats import Estimate

_WORST_FIRST: tuple[Status, ...] = ("broken", "too close to call", "held")
# An exact figure that sits on its bound must not fail by the error of floating point.
_SLACK = 1e-9


class Check(NamedTuple):
    """One metric in one case, held against the bounds or against one rival."""

    status: Status
    # How far it is from failing.
    room: float
    cell: CaseKey
    measure: Measure
    # Such as "the chance that he collapses (pace 3) is 0.11%".
    words: str


def status_of(found: Estimate, low: float, high: float) -> Status:
    """Held if the whole interval is within the bounds, and broken if all of it is outside."""
    low, high = low - _SLACK * abs(low), high + _SLACK * abs(high)
    if found.ci_low > high or found.ci_high < low:
        return "broken"
    return "held" if low <= found.ci_low and found.ci_high <= high else "too close to call"


def worst(found: Iterable[Check]) -> Check:
    return min(found, key=lambda check: (_WORST_FIRST.index(check.status), check.room))


def measures_of(expectation: Expectation, numbers: Numbers, metrics: tuple[str, ...]) -> list[Measure]:
    """Its own, or else its question's."""
    names = expectation.metric or metrics
    if not names or (not expectation.metric and len(names) > 1):
        raise InputError("metric: Name the metric that it is about.")
    return [numbers.measure(name) for name in names]


def checks(expectation: Expectation, numbers: Numbers, measures: list[Measure]) -> Iterator[Check]:
    """Each figure is read only when its turn comes."""
    if expectation.lowest or expectation.highest:
        return _against_rivals(expectation, numbers, measures)
    return _against_bounds(expectation, numbers, measures)


def judge(expectation: Expectation, numbers: Numbers, metrics: tuple[str, ...]) -> Verdict:
    """It must hold for each of its metrics in each cell that it names. The worst is the evidence."""
    measures = measures_of(expectation, numbers, metrics)
    found = list(checks(expectation, numbers, measures))
    if not found and any(map(numbers.was_run, numbers.select(expectation.where))):
        names = " or ".join(each.info.name for each in measures)
        raise InputError(f"where: None of the cases that it names has {names}.")
    if not found:
        raise InputError("where: The rules allow none of the cases that it names.")
    check = worst(found)
    if leader := expectation.lowest or expectation.highest:
        wanted = f"{'lowest' if expectation.lowest else 'highest'} for {leader}"
        lead, should = f"The closest of {len(found)} pairs: ", ""
    else:
        wanted = _wanted(expectation, check.measure)
        lead, should = f"The worst of {len(found)} cases: ", f"; it should be {wanted}"
    evidence = [
        phrases.capital(f"{lead if len(found) > 1 else ''}{check.words}{should}."),
        numbers.caveat(check.measure),
        "More trials may settle it." if check.status == "too close to call" else "",
    ]
    stated = f"{phrases.capital(phrases.listed(each.info.meaning for each in measures))}: {wanted}"
    where = f" ({expectation.where})" if expectation.where else ""
    return Verdict(expectation.text or stated + where, check.status, " ".join(filter(None, evidence)))


def _against_bounds(expectation: Expectation, numbers: Numbers, measures: list[Measure]) -> Iterator[Check]:
    cells = numbers.select(expectation.where)
    if len({numbers.is_difference(cell) for cell in cells}) > 1:
        raise InputError(f"where: Say which figure it is about, such as {numbers.describe(cells[-1])!r}.")
    for measure in measures:
        low, high = _bounds(expectation, measure, numbers.is_difference(cells[0]))
        for cell in cells:
            found = numbers.read(cell, measure)
            if not math.isnan(found.estimate):
                room = min(high - found.ci_high, found.ci_low - low)
                yield Check(status_of(found, low, high), room, cell, measure, _said(numbers, cell, measure))


def _against_rivals(expectation: Expectation, numbers: Numbers, measures: list[Measure]) -> Iterator[Check]:
    """A leader's rivals differ from it only in the keys that name it. A tie is no defeat."""
    key, sign = ("lowest", 1) if expectation.lowest else ("highest", -1)
    with under_key(key):
        leaders = numbers.select(expectation.lowest or expectation.highest)
    field = numbers.select(expectation.where) if expectation.where else numbers.cells()
    shared = [
        place
        for place, values in enumerate(numbers.axes.values())
        if {cell[place] for cell in leaders} == set(values)
    ]
    pairs = [
        (leader, rival)
        for leader in leaders
        for rival in field
        if leader in field and rival not in leaders and all(rival[at] == leader[at] for at in shared)
        if numbers.is_difference(leader) == numbers.is_difference(rival)
    ]
    if not pairs:
        raise InputError(f"{key}: Name one of the cases that `where` leaves, and leave it a rival.")
    for measure in measures:
        for leader, rival in pairs:
            ours, theirs = numbers.read(leader, measure), numbers.read(rival, measure)
            if math.isnan(ours.estimate + theirs.estimate):
                continue
            gaps = theirs.estimate - ours.estimate, theirs.ci_low - ours.ci_high, theirs.ci_high - ours.ci_low
            lead = Estimate(sign * gaps[0], *sorted(sign * gap for gap in gaps[1:]))
            other = ", ".join(
                numbers.describe_value(name, value)
                for name, value, own in zip(numbers.axes, rival, leader, strict=True)
                if value != own
            )
            words = (
                f"{_said(numbers, leader, measure)}, against {_figure(numbers, rival, measure)} for {other}"
            )
            status = status_of(lead, -_SLACK * abs(ours.estimate), math.inf)
            yield Check(status, lead.ci_low, leader, measure, words)


def _figure(numbers: Numbers, cell: CaseKey, measure: Measure) -> str:
    return phrases.full(numbers.read(cell, measure), measure.info, difference=numbers.is_difference(cell))


def _said(numbers: Numbers, cell: CaseKey, measure: Measure) -> str:
    place = f" ({numbers.describe(cell)})" if cell else ""
    verb = "is" if measure.info.is_chance else "averages"
    return f"{measure.info.meaning}{place} {verb} {_figure(numbers, cell, measure)}"


def _bounds(expectation: Expectation, measure: Measure, signed: bool) -> tuple[float, float]:
    low, high = (
        unbounded
        if given is None
        else amount(given, measure.info.name, measure.info.is_chance, signed=signed)
        for given, unbounded in ((expectation.at_least, -math.inf), (expectation.at_most, math.inf))
    )
    if low > high:
        raise InputError("at_least: It is above at_most, so nothing could meet both.")
    return low, high


def _wanted(expectation: Expectation, measure: Measure) -> str:
    bounds = zip(("at least", "at most"), _bounds(expectation, measure, True), strict=True)
    return " and ".join(
        f"{word} {phrases.bound(bound, measure.info)}" for word, bound in bounds if math.isfinite(bound)
    )

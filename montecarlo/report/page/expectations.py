"""Judges each of a study's expectations against the intervals of the results."""

import math

from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.report.page.model import Status, Verdict
from montecarlo.report.study.schema import Expectation, amount
from montecarlo.stats import Estimate

_WORST_FIRST: tuple[Status, ...] = ("broken", "too close to call", "held")
# An exact figure that sits on its bound must not fail by the error of floating point.
_SLACK = 1e-9


def status_of(found: Estimate, low: float, high: float) -> Status:
    """Held if the whole interval is within the bounds, and broken if all of it is outside."""
    low, high = low - _SLACK * abs(low), high + _SLACK * abs(high)
    if found.ci_low > high or found.ci_high < low:
        return "broken"
    return "held" if low <= found.ci_low and found.ci_high <= high else "too close to call"


def judge(expectation: Expectation, numbers: Numbers, metrics: tuple[str, ...]) -> Verdict:
    """It must hold for each of its metrics in each cell that it names. The worst is the evidence."""
    names = expectation.metric or metrics
    if not names or (not expectation.metric and len(names) > 1):
        raise InputError("metric: Name the metric that it is about.")
    cells = numbers.select(expectation.where)
    if len({numbers.is_difference(cell) for cell in cells}) > 1:
        raise InputError(f"where: Say which figure it is about, such as {numbers.describe(cells[-1])!r}.")
    measures = [numbers.measure(name) for name in names]
    cases: list[tuple[Status, float, CaseKey, Measure, Estimate]] = []
    for measure in measures:
        low, high = _bounds(expectation, measure, numbers.is_difference(cells[0]))
        for cell in cells:
            found = numbers.read(cell, measure)
            if not math.isnan(found.estimate):
                room = min(high - found.ci_high, found.ci_low - low)
                cases.append((status_of(found, low, high), room, cell, measure, found))
    if not cases and any(map(numbers.was_run, cells)):
        raise InputError(f"where: None of the cases that it names has {' or '.join(names)}.")
    if not cases:
        raise InputError("where: The rules allow none of the cases that it names.")
    status, _, cell, measure, found = min(cases, key=lambda case: (_WORST_FIRST.index(case[0]), case[1]))
    figure = phrases.full(found, measure.info, difference=numbers.is_difference(cell))
    place = f" ({numbers.describe(cell)})" if cell else ""
    lead = (
        f"The worst of {len(cases)} cases: {measure.info.meaning}" if len(cases) > 1 else measure.info.meaning
    )
    verb = "is" if measure.info.is_chance else "averages"
    evidence = [
        f"{phrases.capital(lead)}{place} {verb} {figure}; it should be {_wanted(expectation, measure)}.",
        numbers.caveat(measure),
        "More trials may settle it." if status == "too close to call" else "",
    ]
    meanings = phrases.listed(each.info.meaning for each in measures)
    stated = f"{phrases.capital(meanings)}: {_wanted(expectation, measure)}"
    where = f" ({expectation.where})" if expectation.where else ""
    return Verdict(expectation.text or stated + where, status, " ".join(filter(None, evidence)))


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

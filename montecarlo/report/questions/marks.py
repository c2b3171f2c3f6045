"""Places an author's marks on a question's charts."""

import math
from collections.abc import Sequence

from montecarlo import plots
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.charts import together
from montecarlo.findings.estimates import Measure, Numbers
from montecarlo.findings.trend import is_numeric
from montecarlo.report.study.schema import MarkSpec, amount


def marks_for(marks: Sequence[MarkSpec], numbers: Numbers, measures: Sequence[Measure]) -> list[plots.Mark]:
    """The marks that belong on a figure of these measures."""
    by_name, found = {measure.info.name: measure.info for measure in measures}, []
    for mark in marks:
        info = by_name.get(numbers.measure(mark.metric).info.name) if mark.metric else measures[0].info
        if info is None:
            continue
        place = mark.at
        if place is not None and not numbers.axes:
            raise InputError("at: This question varies nothing, so its marks are lines. Leave `at` out.")
        if place is not None:
            x = next(iter(numbers.axes))
            is_number = isinstance(place, int | float) and math.isfinite(place)
            place = place if is_number and is_numeric(numbers, x) else numbers.value(x, phrases.shown(place))
        found.append(
            plots.Mark(mark.label, amount(mark.value, info.name, info.is_chance), numbers.name(place))
        )
    return found


def check_marks(marks: Sequence[MarkSpec], numbers: Numbers, measures: Sequence[Measure]) -> None:
    """A mark that no figure would show, or that several would, is a fault."""
    for mark in marks:
        drawn = [each.info.name for each in measures]
        if not mark.metric and len(together(numbers, measures)) != 1:
            raise InputError(
                f"Say which figure {mark.label!r} is for: give the question or the mark a `metric`."
            )
        if mark.metric and numbers.measure(mark.metric).info.name not in drawn:
            raise InputError(f"{mark.label!r} is for {mark.metric}, so add that to the question's `metric`.")
    for group in together(numbers, measures):
        marks_for(marks, numbers, group)

"""The figures and the table of a question's means and chances."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from montecarlo import plots
from montecarlo.display import TextTable
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable, Passage
from montecarlo.findings.trend import is_numeric, series_name, trend
from montecarlo.report.study.schema import MarkSpec, amount
from montecarlo.stats import Estimate

_MAX_LINES, _MAX_DOTS = 6, 3
_FIGURES = list(Estimate._fields)


def passage(text: str, numbers: Numbers, measures: Sequence[Measure]) -> Passage:
    return Passage(text, tuple(filter(None, dict.fromkeys(map(numbers.caveat, measures)))))


def value_label(numbers: Numbers, info: MetricInfo) -> str:
    """For the axis on which a mean or a chance is read."""
    if info.is_chance:
        return phrases.capital(info.meaning.removeprefix("the "))
    return f"Average {with_unit(numbers, info)}"


def with_unit(numbers: Numbers, info: MetricInfo) -> str:
    """A name such as a_falls is no phrase, so its meaning stands in unless the author has a word for it."""
    name = numbers.label(info.name)
    if "_" in info.name and not numbers.labels.name_of(info.name):
        name = info.meaning.removeprefix("the ")
    return f"{name} ({info.unit})" if info.unit and name not in (info.unit, "seconds") else name


def axis_label(numbers: Numbers, key: str) -> str:
    label, unit = phrases.capital(numbers.label(key)), numbers.units.get(key)
    return f"{label} ({unit})" if unit and is_numeric(numbers, key) else label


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


def together(numbers: Numbers, measures: Sequence[Measure]) -> list[list[Measure]]:
    """Measures share a figure if they share a unit, and nothing else needs the series."""
    groups: dict[Any, list[Measure]] = {}
    for measure in measures:
        unit = "%" if measure.info.is_chance else measure.info.unit
        groups.setdefault(unit if unit and len(numbers.axes) < 2 else (measure.info.name,), []).append(
            measure
        )
    return list(groups.values())


def run_figure(numbers: Numbers, measures: Sequence[Measure], marks: Sequence[MarkSpec]) -> Chart:
    """A dot for each measure."""
    found = [numbers.read((), measure) for measure in measures]
    names = [numbers.label(measure.info.name) for measure in measures]
    top = max(range(len(found)), key=lambda row: found[row].estimate)
    draw = partial(
        plots.estimates,
        pd.DataFrame(found, index=pd.Index(names), columns=_FIGURES),
        title=f"{phrases.subject(measures[top].info)} is {phrases.brief(found[top], measures[top].info)}",
        xlabel=_shared_label(numbers, measures),
        percent=measures[0].info.is_chance,
        marks=marks_for(marks, numbers, measures),
    )
    return Chart(statement(numbers, measures, ()), draw)


def statement(numbers: Numbers, measures: Sequence[Measure], cell: CaseKey) -> Passage:
    sentences = (
        f"{phrases.subject(each.info)} is {phrases.full(numbers.read(cell, each), each.info)}."
        for each in measures
    )
    return passage(" ".join(sentences), numbers, measures)


def sweep_figure(
    numbers: Numbers, measures: Sequence[Measure], marks: Sequence[MarkSpec], title: str = ""
) -> Chart:
    """The first axis runs along the plot. The other axes, or else the measures, make the series."""
    if _reads_better_turned(numbers, marks):
        numbers = _turned(numbers)
    x, *others = numbers.axes
    trends = [trend(numbers, measure) for measure in measures]
    rows = [
        (
            numbers.name(cell[0]),
            _series(numbers, cell, measure),
            *numbers.read(cell, measure),
            numbers.gap(cell),
        )
        for measure in measures
        for cell in numbers.cells()
    ]
    # The series' column gives the key its heading. The space keeps it clear of the other columns.
    series = (
        f"{phrases.capital(numbers.label(others[0]))} " if len(others) == 1 and others != ["variant"] else ""
    )
    table = pd.DataFrame(rows, columns=["x", series, *_FIGURES, "gap"])
    common: dict[str, Any] = {
        "x": "x",
        "title": title or trends[0].headline,
        "xlabel": " " if x == "variant" and not numbers.labels.name_of(x) else axis_label(numbers, x),
        "percent": measures[0].info.is_chance,
    }
    label, drawn = _shared_label(numbers, measures), marks_for(marks, numbers, measures)
    if len(others) == 1 and len(numbers.axes[others[0]]) > _MAX_LINES and not drawn:
        draw = partial(
            plots.heat_map, table, y=series, ylabel=axis_label(numbers, others[0]), label=label, **common
        )
    else:
        best = numbers.default
        if best and others:  # a band would mark every series alike
            value = numbers.read(best, measures[0]).estimate
            drawn.append(plots.Mark(f"best: {numbers.describe(best)}", value, numbers.name(best[0])))
        draw = partial(
            plots.lines,
            table,
            series=series if others or len(measures) > 1 else None,
            ylabel=label,
            marks=drawn,
            highlight=numbers.name(best[0]) if best and not others else None,
            **common,
        )
    return Chart(passage(" ".join(each.sentence for each in trends), numbers, measures), draw)


def table(title: str, numbers: Numbers, measures: Sequence[Measure], notes: Sequence[str] = ()) -> DataTable:
    """A row a cell to read, and a row a figure for CSV, which has every metric."""
    every = {each.info.name: each for each in (*measures, *map(numbers.measure, numbers.metrics))}
    data = pd.DataFrame(
        [
            (*cell, name, *numbers.read(cell, each))
            for cell in numbers.cells()
            for name, each in every.items()
        ],
        columns=[*numbers.axes, "metric", *_FIGURES],
    )
    notes = [*notes, *passage("", numbers, measures).caveats]

    def figure(cell: CaseKey, measure: Measure) -> str:
        found = numbers.read(cell, measure)
        if math.isnan(found.estimate):
            return numbers.gap(cell)
        return phrases.full(found, measure.info, difference=numbers.is_difference(cell))

    names = [numbers.label(each.info.name) for each in measures]
    if not numbers.axes:
        rows = [
            [name, figure((), each), each.info.meaning] for name, each in zip(names, measures, strict=True)
        ]
        return DataTable(TextTable(title, ["metric", "chance or average", "meaning"], rows, notes, [1]), data)
    rows = [
        [*map(phrases.shown, map(numbers.name, cell)), *(figure(cell, each) for each in measures)]
        for cell in numbers.cells()
    ]
    header = [*map(numbers.label, numbers.axes), *names]
    key = "; ".join(f"{name}: {each.info.meaning}" for name, each in zip(names, measures, strict=True))
    return DataTable(
        TextTable(title, header, rows, [f"{key}.", *notes], range(len(numbers.axes), len(header))), data
    )


def _reads_better_turned(numbers: Numbers, marks: Sequence[MarkSpec]) -> bool:
    """An author cannot put variants first, and many rows of a few dots read better than the reverse."""
    x, *others = numbers.axes
    if others != [VARIANT] or is_numeric(numbers, x) or any(mark.at is not None for mark in marks):
        return False
    return len(numbers.axes[VARIANT]) > max(len(numbers.axes[x]), _MAX_DOTS)


def _turned(numbers: Numbers) -> Numbers:
    return replace(
        numbers,
        axes=dict(reversed(list(numbers.axes.items()))),
        read=lambda cell, measure: numbers.read(cell[::-1], measure),
        was_run=lambda cell: numbers.was_run(cell[::-1]),
        default=numbers.default and numbers.default[::-1],
    )


def _series(numbers: Numbers, cell: CaseKey, measure: Measure) -> str:
    if len(cell) == 1:
        return numbers.label(measure.info.name)
    return phrases.shown(numbers.name(cell[1])) if len(cell) == 2 else series_name(numbers, cell[1:])


def _shared_label(numbers: Numbers, measures: Sequence[Measure]) -> str:
    info = measures[0].info
    if len(measures) == 1:
        return value_label(numbers, info)
    return "Chance" if info.is_chance else f"Average ({info.unit})"

"""The charts and the table of means and chances, for one case or many."""

import math
from collections.abc import Sequence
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
from montecarlo.findings.trend import Trend, is_numeric, trend
from montecarlo.stats import Estimate

_MAX_LINES, _MAX_DOTS, _MAX_JOINED_ROWS = 6, 3, 60
_FIGURES = list(Estimate._fields)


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
    return (
        f"{label} ({unit})"
        if unit and unit not in label.casefold().split() and is_numeric(numbers, key)
        else label
    )


def together(numbers: Numbers, measures: Sequence[Measure]) -> list[list[Measure]]:
    """Measures share a figure if they share a unit, and nothing else needs the series."""
    groups: dict[Any, list[Measure]] = {}
    for measure in measures:
        unit = "%" if measure.info.is_chance else measure.info.unit
        groups.setdefault(unit if unit and len(numbers.axes) < 2 else (measure.info.name,), []).append(
            measure
        )
    return list(groups.values())


def dots_chart(numbers: Numbers, measures: Sequence[Measure], marks: Sequence[plots.Mark] = ()) -> Chart:
    """A dot for each measure."""
    found = [numbers.read((), measure) for measure in measures]
    names = [numbers.label(measure.info.name) for measure in measures]
    draw = partial(
        plots.estimates,
        pd.DataFrame(found, index=pd.Index(names), columns=_FIGURES),
        xlabel=_shared_label(numbers, measures),
        percent=measures[0].info.is_chance,
        marks=marks,
    )
    headline = f"{phrases.subject(measures[0].info)} is {phrases.brief(found[0], measures[0].info)}"
    return Chart(headline, statement(numbers, measures, ()), draw)


def statement(numbers: Numbers, measures: Sequence[Measure], cell: CaseKey) -> Passage:
    sentences = (
        f"{phrases.subject(each.info)} is {phrases.full(numbers.read(cell, each), each.info)}."
        for each in measures
    )
    return numbers.passage(" ".join(sentences), measures)


def sweep_chart(numbers: Numbers, measures: Sequence[Measure], marks: Sequence[plots.Mark] = ()) -> Chart:
    """The first axis runs along the plot. The other axes, or else the measures, make the series."""
    if all(mark.x is None for mark in marks):
        numbers = numbers.over(_best_order(numbers))
    x, *others = numbers.axes
    trends = [trend(numbers, measure) for measure in measures]
    # A tuning draws the series of its winner and its nearest rivals.
    lines = list(dict.fromkeys(cell[1:] for cell in numbers.ranking))[:_MAX_LINES]
    cells = [cell for cell in numbers.cells() if not lines or cell[1:] in lines]
    rows = [
        (
            numbers.name(cell[0]),
            _series(numbers, cell, measure),
            *numbers.read(cell, measure),
            numbers.gap(cell),
        )
        for measure in measures
        for cell in cells
    ]
    # The series' column gives the key its heading. The space keeps it clear of the other columns.
    series = (
        f"{phrases.capital(numbers.label(others[0]))} " if len(others) == 1 and others != ["variant"] else ""
    )
    table = pd.DataFrame(rows, columns=["x", series, *_FIGURES, "gap"])
    common: dict[str, Any] = {
        "x": "x",
        "xlabel": " " if x == "variant" and not numbers.labels.name_of(x) else axis_label(numbers, x),
        "percent": measures[0].info.is_chance,
    }
    label, drawn = _shared_label(numbers, measures), list(marks)
    count = len({cell[1:] for cell in cells})
    if count > _MAX_LINES and not drawn:
        ylabel = ", ".join(axis_label(numbers, key) for key in others)
        draw = partial(plots.heat_map, table, y=series, ylabel=ylabel, label=label, **common)
        if others[1:] and count > _MAX_JOINED_ROWS:
            draw = partial(_refuse_to_draw)
    else:
        if best := numbers.default:  # the first kind of point is drawn as a star
            value = numbers.read(best, measures[0]).estimate
            drawn.insert(0, plots.Mark(f"best: {numbers.describe(best)}", value, numbers.name(best[0])))
        key = series if others or len(measures) > 1 else None
        draw = partial(plots.lines, table, series=key, ylabel=label, marks=drawn, **common)
    sentence = numbers.passage(" ".join(each.sentence for each in trends), measures)
    return Chart(_shared_headline(trends), sentence, draw)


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
    notes = [*notes, *numbers.passage("", measures).caveats]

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


def _best_order(numbers: Numbers) -> list[str]:
    """The axes that vary. An author cannot put variants first, and many rows of a few dots read best."""
    x, *others = [key for key, values in numbers.axes.items() if len(values) > 1] or numbers.axes
    if others == [VARIANT] and not is_numeric(numbers, x):
        is_turned = len(numbers.axes[VARIANT]) > max(len(numbers.axes[x]), _MAX_DOTS)
        return [VARIANT, x] if is_turned else [x, VARIANT]
    return [x, *others]


def _shared_headline(trends: Sequence[Trend]) -> str:
    """One direction must not head a chart in which another line goes the other way."""
    first = trends[0]
    other = next((each for each in trends if each.verb != first.verb), None) if first.verb else None
    return phrases.contrasted(first.headline, other.headline if other else "")


def _refuse_to_draw(**_: Any) -> Any:
    raise InputError("There are too many combinations to draw. Vary two parameters, or use the table.")


def _series(numbers: Numbers, cell: CaseKey, measure: Measure) -> str:
    if len(cell) == 1:
        return numbers.label(measure.info.name)
    if len(cell) == 2:
        return phrases.shown(numbers.name(cell[1]))
    return ", ".join(map(numbers.describe_value, list(numbers.axes)[1:], cell[1:]))


def _shared_label(numbers: Numbers, measures: Sequence[Measure]) -> str:
    info = measures[0].info
    if len(measures) == 1:
        return value_label(numbers, info)
    return "Chance" if info.is_chance else f"Average ({info.unit})"

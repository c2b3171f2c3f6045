"""The figure and the table of a metric's distribution, for one run or across a sweep."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from montecarlo import plots
from montecarlo.engine.display import Sheet
from montecarlo.engine.figures import bins_for
from montecarlo.engine.result import Result
from montecarlo.engine.weighing import View
from montecarlo.errors import InputError
from montecarlo.plots.labels import number
from montecarlo.report import wording
from montecarlo.report.charts import passage, with_unit
from montecarlo.report.numbers import Cell, Measure, Numbers
from montecarlo.report.page import Figure, Table
from montecarlo.report.trends import trend
from montecarlo.stats import Estimate

MOST_PANELS = 12
_MOST_ROWS = 70
_VIEWS = {"exactly": "exactly", "at_least": "at least", "at_most": "at most"}


def spread(
    numbers: Numbers, results: Mapping[Cell, Result], measure: Measure, view: View
) -> tuple[Figure, Table]:
    results = {cell: result for cell, result in results.items() if measure.metric in result.metrics}
    odds = {cell: result.odds(measure.metric, view) for cell, result in results.items()}
    values = np.unique(np.concatenate([table.index for table in odds.values()]))
    if (bins := bins_for(values, view)) is not None:
        odds = {cell: result.odds(measure.metric, bins=bins) for cell, result in results.items()}
    xlabel = wording.capital(with_unit(numbers, measure.info))
    if numbers.axes:
        headline, sentence = trend(numbers, measure)
        panels = pd.concat(
            table.rename_axis("x").reset_index().assign(**{"": wording.capital(numbers.describe(cell))})
            for cell, table in odds.items()
        )
        draw = partial(
            plots.distributions, panels, x="x", series="", title=headline, xlabel=xlabel, view=view
        )
    else:
        headline, sentence = _told(results[()], numbers, measure)
        draw = partial(plots.distribution, odds[()], title=headline, xlabel=xlabel, view=view)
    return Figure(passage(sentence, numbers, [measure]), draw), _table(numbers, odds, measure, view)


def check(numbers: Numbers, measures: list[Measure]) -> None:
    if len(numbers.cells()) > MOST_PANELS:
        raise InputError(f"show: Distributions are drawn for at most {MOST_PANELS} cases. Try fewer.")
    for measure in measures:
        if measure.bounds:
            raise InputError(f"metric: {measure.info.name!r} is one chance. Name {measure.metric!r} alone.")


def _told(result: Result, numbers: Numbers, measure: Measure) -> tuple[str, str]:
    info, chances = measure.info, result.distribution(measure.metric)
    mean, what = wording.full(numbers.read((), measure), info), wording.capital(info.meaning)
    if info.is_chance:
        return f"{what} is {wording.brief(numbers.read((), measure), info)}", f"{what} is {mean}."
    places = np.searchsorted(chances.cumsum().to_numpy(), [0.05, 0.95])
    low, high = (number(float(value)) for value in chances.index[places])
    usual = f"{low if low == high else f'{low} to {high}'} {info.unit}".rstrip()
    return (
        f"{what}: usually {usual}",
        f"{wording.subject(info)} is {mean}. At least nine trials in ten give {usual}.",
    )


def _table(numbers: Numbers, odds: Mapping[Cell, pd.DataFrame], measure: Measure, view: View) -> Table:
    name, as_chance = numbers.label(measure.metric), wording.CHANCE
    rows, data = [], []
    for cell, table in odds.items():
        for value, row in zip(table.index.tolist(), table.itertuples(index=False), strict=True):
            found, half = Estimate(*row[:3]), row[3] / 2 if len(row) > 3 else 0
            span = [value - half, value + half] if half else [value]
            words = " to ".join(
                wording.shown(round(end, 3) if isinstance(end, float) else end) for end in span
            )
            rows.append([*map(wording.shown, map(numbers.name, cell)), words, wording.full(found, as_chance)])
            data.append((*cell, *span, *found))
    ends = ["from", "to"] if "width" in next(iter(odds.values())) else [measure.metric]
    header = [*map(numbers.label, numbers.axes), name, f"chance of {_VIEWS[view]} this"]
    title = f"{wording.capital(measure.info.meaning)}: the chance of {_VIEWS[view]} each value"
    most = _MOST_ROWS * len(odds)
    notes = [f"The CSV file has {len(rows) - most:,} more rows."] * (len(rows) > most) + [numbers.scope]
    sheet = Sheet(
        title, header, rows[:most], list(filter(None, notes)), range(len(numbers.axes), len(header))
    )
    return Table(sheet, pd.DataFrame(data, columns=[*numbers.axes, *ends, *Estimate._fields]))

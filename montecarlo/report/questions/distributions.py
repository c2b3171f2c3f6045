"""The figure and the table of a metric's distribution, for one run or across a sweep."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from montecarlo import plots
from montecarlo.display import TextTable
from montecarlo.engine.outcomes.estimates import View
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.distribution import bins_for
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable
from montecarlo.findings.trend import trend
from montecarlo.plots.labels import number
from montecarlo.report.questions.charts import passage, with_unit
from montecarlo.runner.result import Result
from montecarlo.stats import Estimate

MAX_PANELS = 12
_MAX_ROWS = 70
_VIEWS = {"exactly": "exactly", "at_least": "at least", "at_most": "at most"}


def spread(
    numbers: Numbers, results: Mapping[CaseKey, Result], measure: Measure, view: View
) -> tuple[Chart, DataTable]:
    results = {cell: result for cell, result in results.items() if measure.metric in result.metrics}
    odds = {cell: result.odds(measure.metric, view) for cell, result in results.items()}
    values = np.unique(np.concatenate([table.index for table in odds.values()]))
    if (bins := bins_for(values, view)) is not None:
        odds = {cell: result.odds(measure.metric, bins=bins) for cell, result in results.items()}
    xlabel = phrases.capital(with_unit(numbers, measure.info))
    if numbers.axes:
        headline, sentence = trend(numbers, measure)
        panels = pd.concat(
            table.rename_axis("x").reset_index().assign(**{"": phrases.capital(numbers.describe(cell))})
            for cell, table in odds.items()
        )
        draw = partial(
            plots.distributions, panels, x="x", series="", title=headline, xlabel=xlabel, view=view
        )
    else:
        headline, sentence = _told(results[()], numbers, measure)
        draw = partial(plots.distribution, odds[()], title=headline, xlabel=xlabel, view=view)
    return Chart(passage(sentence, numbers, [measure]), draw), _table(numbers, odds, measure, view)


def check(numbers: Numbers, measures: list[Measure]) -> None:
    if len(numbers.cells()) > MAX_PANELS:
        raise InputError(f"show: Distributions are drawn for at most {MAX_PANELS} cases. Try fewer.")
    for measure in measures:
        if measure.bounds:
            raise InputError(f"metric: {measure.info.name!r} is one chance. Name {measure.metric!r} alone.")


def _told(result: Result, numbers: Numbers, measure: Measure) -> tuple[str, str]:
    info, chances = measure.info, result.distribution(measure.metric)
    mean, what = phrases.full(numbers.read((), measure), info), phrases.capital(info.meaning)
    if info.is_chance:
        return f"{what} is {phrases.brief(numbers.read((), measure), info)}", f"{what} is {mean}."
    places = np.searchsorted(chances.cumsum().to_numpy(), [0.05, 0.95])
    low, high = (number(float(value)) for value in chances.index[places])
    usual = f"{low if low == high else f'{low} to {high}'} {info.unit}".rstrip()
    return (
        f"{what}: usually {usual}",
        f"{phrases.subject(info)} is {mean}. At least nine trials in ten give {usual}.",
    )


def _table(numbers: Numbers, odds: Mapping[CaseKey, pd.DataFrame], measure: Measure, view: View) -> DataTable:
    name, as_chance = numbers.label(measure.metric), phrases.CHANCE
    rows, data = [], []
    for cell, table in odds.items():
        for value, row in zip(table.index.tolist(), table.itertuples(index=False), strict=True):
            found, half = Estimate(*row[:3]), row[3] / 2 if len(row) > 3 else 0
            span = [value - half, value + half] if half else [value]
            words = " to ".join(
                phrases.shown(round(end, 3) if isinstance(end, float) else end) for end in span
            )
            rows.append([*map(phrases.shown, map(numbers.name, cell)), words, phrases.full(found, as_chance)])
            data.append((*cell, *span, *found))
    ends = ["from", "to"] if "width" in next(iter(odds.values())) else [measure.metric]
    header = [*map(numbers.label, numbers.axes), name, f"chance of {_VIEWS[view]} this"]
    title = f"{phrases.capital(measure.info.meaning)}: the chance of {_VIEWS[view]} each value"
    most = _MAX_ROWS * len(odds)
    notes = [f"The CSV file has {len(rows) - most:,} more rows."] if len(rows) > most else []
    notes.append(numbers.scope)
    sheet = TextTable(
        title, header, rows[:most], list(filter(None, notes)), range(len(numbers.axes), len(header))
    )
    return DataTable(sheet, pd.DataFrame(data, columns=[*numbers.axes, *ends, *Estimate._fields]))

"""The chart and the table of a metric's distribution, for one case or several."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from montecarlo import plots
from montecarlo.display import TextTable
from montecarlo.engine.outcomes.estimates import View
from montecarlo.findings import phrases
from montecarlo.findings.charts import with_unit
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable
from montecarlo.findings.trend import trend
from montecarlo.stats import Estimate
from montecarlo.stats.digits import number

_MAX_BARS, _MAX_ROWS = 64, 70
_VIEWS = {"exactly": "exactly", "at_least": "at least", "at_most": "at most"}

# Each case's `Result.odds`.
Odds = Mapping[CaseKey, Callable[..., pd.DataFrame]]


def distribution_chart(numbers: Numbers, odds: Odds, measure: Measure, view: View) -> Chart:
    tables, xlabel = _binned(odds, measure, view), phrases.capital(with_unit(numbers, measure.info))
    if numbers.axes:
        headline, sentence, _ = trend(numbers, measure)
        panels = pd.concat(
            table.rename_axis("x").reset_index().assign(**{"": phrases.capital(numbers.describe(cell))})
            for cell, table in tables.items()
        )
        draw = partial(plots.distributions, panels, x="x", series="", xlabel=xlabel, view=view)
    else:
        headline, sentence = _told(odds[()](measure.metric, "at_most")["estimate"], numbers, measure)
        draw = partial(plots.distribution, tables[()], xlabel=xlabel, view=view)
    return Chart(headline, numbers.passage(sentence, [measure]), draw)


def distribution_table(numbers: Numbers, cases: Odds, measure: Measure, view: View) -> DataTable:
    odds = _binned(cases, measure, view)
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


def _binned(odds: Odds, measure: Measure, view: View) -> dict[CaseKey, pd.DataFrame]:
    """In bins that all cases share, if there are too many values to draw as bars."""
    tables = {cell: each(measure.metric, view) for cell, each in odds.items()}
    values = np.unique(np.concatenate([table.index for table in tables.values()]))
    if view != "exactly" or len(values) <= _MAX_BARS:
        return tables
    return {cell: each(measure.metric, bins=plots.bin_edges(values)) for cell, each in odds.items()}


def _told(at_most: "pd.Series[float]", numbers: Numbers, measure: Measure) -> tuple[str, str]:
    info = measure.info
    mean, what = phrases.full(numbers.read((), measure), info), phrases.capital(info.meaning)
    if info.is_chance:
        return f"{what} is {phrases.brief(numbers.read((), measure), info)}", f"{what} is {mean}."
    places = np.searchsorted(at_most.to_numpy(), [0.05, 0.95])
    low, high = (number(float(value)) for value in at_most.index[places])
    usual = phrases.with_unit(low if low == high else f"{low} to {high}", info.unit)
    return (
        f"{what}: usually {usual}, and on average {phrases.brief(numbers.read((), measure), info)}",
        f"{phrases.subject(info)} is {mean}. At least nine trials in ten give {usual}.",
    )

"""What one change does to many metrics, and what many changes do to one."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from montecarlo import plots
from montecarlo.findings import phrases
from montecarlo.findings.estimates import BASE, DIFFERENCE, VARIANT, Measure, Numbers
from montecarlo.findings.finding import Chart
from montecarlo.stats import Estimate

REAL, TOO_SMALL, NIL, NO_FIGURE = "real", "too small to tell", "nil", "no figure"
SIDES = {"of": [BASE, VARIANT, DIFFERENCE]}
_MAX_TOLD, _MAX_DRAWN = 5, 12


def verdict_on(difference: Estimate) -> str:
    if math.isnan(difference.estimate):
        return NO_FIGURE
    _, low, high = difference
    return NIL if low == high == 0 else TOO_SMALL if low <= 0 <= high else REAL


def comparison_chart(numbers: Numbers, measures: Sequence[Measure]) -> Chart:
    """For estimates over `SIDES`. The clear changes come first, and several unclear ones share a sentence."""
    changes = [(each, numbers.read((DIFFERENCE,), each)) for each in measures]
    clear = [each for each, change in changes if verdict_on(change) == REAL]
    rest = [each for each in measures if each not in clear]
    quoted = clear[:_MAX_TOLD] + (rest if len(rest) == 1 else [])
    told = [_change(numbers, each) for each in quoted]
    if more := phrases.few(each.info.meaning for each in clear[_MAX_TOLD:]):
        told.append(("", f"It also changes {more}."))
    if len(rest) > 1:
        no = "no clear" if any(verdict_on(change) == TOO_SMALL for _, change in changes) else "no"
        meanings = phrases.few(each.info.meaning for each in rest)
        told.append((f"The change makes {no} difference", f"The change makes {no} difference to {meanings}."))
    # One direction must not head a chart in which another bar goes the other way.
    drawn = [each for each in measures if each in [*clear, *rest][:_MAX_DRAWN]]
    rises = [numbers.read((DIFFERENCE,), each).estimate > 0 for each in clear[:_MAX_DRAWN]]
    other = _change(numbers, clear[rises.index(not rises[0])])[0] if len(set(rises)) > 1 else ""
    table = pd.DataFrame(
        [
            (
                *(numbers.read((side,), each).estimate for side in (BASE, VARIANT)),
                *numbers.read((DIFFERENCE,), each),
                each.info.is_chance,
                each.info.unit,
            )
            for each in drawn
        ],
        index=pd.Index([numbers.label(each.metric) for each in drawn]),
        columns=[BASE, VARIANT, DIFFERENCE, "ci_low", "ci_high", "percent", "unit"],
    )
    return Chart(
        phrases.contrasted(told[0][0], other),
        numbers.passage(" ".join(sentence for _, sentence in told), quoted),
        partial(plots.differences, table, names=(numbers.label(BASE), numbers.label(VARIANT))),
    )


def _change(numbers: Numbers, measure: Measure) -> tuple[str, str]:
    """A headline and a sentence."""
    info, what = measure.info, phrases.subject(measure.info)
    before, after, change = (numbers.read((side,), measure) for side in (BASE, VARIANT, DIFFERENCE))
    if verdict_on(change) == NIL:
        return f"{what} does not change", f"{what} stays at {phrases.full(before, info)}."
    if verdict_on(change) != REAL:
        unclear = f"{what} shows no clear change"
        return unclear, f"{unclear}: the difference is {phrases.full(change, info, difference=True)}."
    size = change if change.estimate > 0 else Estimate(-change.estimate, -change.ci_high, -change.ci_low)
    verb = "rises" if change.estimate > 0 else "drops"
    old, new = phrases.brief(before, info), phrases.brief(after, info)
    # Each is rounded by its own interval, so "18.1%" may stand beside "18.10%".
    coarser = max(before, after, key=lambda found: found.ci_high - found.ci_low)
    alike = (
        old == new
        or len({phrases.brief(coarser._replace(estimate=f.estimate), info) for f in (before, after)}) == 1
    )
    moves = f"{what} {verb} only slightly from {old}" if alike else f"{what} {verb} from {old} to {new}"
    return moves, f"{moves}, by {phrases.full(size, info, difference=True)}."


def tornado_chart(numbers: Numbers, measure: Measure, table: pd.DataFrame) -> Chart:
    """`table` is that of `sensitivity`, with the biggest change first."""
    info, base = measure.info, phrases.brief(numbers.read((BASE,), measure), measure.info)
    names = {key: numbers.label(key) for key in table["parameter"]}
    if len(set(names.values())) == len(names):  # two with one name would share a row
        table = table.assign(parameter=table["parameter"].map(names))
    real = sorted(
        table[table["verdict"] == REAL].to_dict("records"),
        key=lambda row: -float(f"{abs(row[DIFFERENCE]):.10g}"),
    )

    def effect(row: Any) -> str:
        change = Estimate(row[DIFFERENCE], row["ci_low"], row["ci_high"])
        return f"{row['parameter']} {row['change']}: {phrases.full(change, info, signed=True)}"

    if real:
        headline = f"{phrases.capital(real[0]['parameter'])} matters most to {info.meaning}"
        words = f"What most moves {info.meaning}, now {base}, is {effect(real[0])}."
        switches = [row for row in real if row["kind"] == "switch"]
        if switches and switches[0] is not real[0]:
            words += f" The ruling that matters most is {effect(switches[0])}."
        elif not switches and (table["kind"] == "switch").any():
            words += " No ambiguous ruling makes a clear difference."
    else:
        clearly = "clearly " if (table["verdict"] == TOO_SMALL).any() else ""
        headline = f"No single step {clearly}moves {info.meaning}"
        words = f"{headline}."
    drawn = table.rename(columns={DIFFERENCE: "estimate"})
    draw = partial(plots.tornado, drawn, xlabel=f"Change from {base}", percent=info.is_chance)
    return Chart(headline, numbers.passage(words, [measure]), draw)

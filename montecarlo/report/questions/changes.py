"""Answers compare and sensitivity questions, through the balancing verbs."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from montecarlo import plots
from montecarlo.balance import Sensitivity, compare, sensitivity
from montecarlo.balance.pairs import REAL
from montecarlo.balance.perturbations import steps_of
from montecarlo.display import TextTable
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.errors import InputError, under_key
from montecarlo.findings import phrases
from montecarlo.findings.estimates import DIFFERENCE, NOT_ALLOWED, VARIANT, CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable
from montecarlo.params.names import NameTable
from montecarlo.report.questions import charts
from montecarlo.report.questions.context import Answer, Context, blank_numbers, distinct, how_found, joined
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.stats import Estimate

BASE = "base"
_MAX_UNASKED = 5


def blank_comparison(resolved: ResolvedQuestion) -> Numbers:
    return blank_numbers(
        resolved,
        axes={"of": [BASE, VARIANT, DIFFERENCE]},
        takes_thresholds=False,
        is_difference=lambda cell: cell == (DIFFERENCE,),
    )


def answer_comparison(context: Context) -> Answer:
    resolved = context.resolved
    measures = context.measures([name for name in context.blank.metrics if name != UNFINISHED][:_MAX_UNASKED])
    wanted = distinct([*measures, *context.quoted])
    found = compare(
        resolved.base, resolved.scenarios[0], metric=[each.metric for each in wanted], **context.options
    )
    contrast = found.contrast
    for each in wanted:
        if why := contrast.why_not(each.metric):
            raise InputError(why)
    sides: dict[str, Any] = {BASE: contrast.base, VARIANT: contrast.variant, DIFFERENCE: contrast}
    numbers = replace(
        context.blank, metrics=NameTable(found.metrics), read=lambda cell, each: sides[cell[0]][each.metric]
    )
    headline, words = _changes(numbers, measures)
    base, variant = numbers.label(BASE), numbers.label(VARIANT)
    rows = [
        (
            *(numbers.read((side,), each).estimate for side in (BASE, VARIANT)),
            *numbers.read((DIFFERENCE,), each),
        )
        for each in measures
    ]
    drawn = pd.DataFrame(
        rows,
        index=pd.Index([numbers.label(each.metric) for each in measures]),
        columns=[BASE, VARIANT, DIFFERENCE, "ci_low", "ci_high"],
    ).assign(percent=[each.info.is_chance for each in measures], unit=[each.info.unit for each in measures])
    sentence = charts.passage(words, numbers, measures)
    sentence = replace(sentence, caveats=(*contrast.masks, *sentence.caveats))
    draw = partial(plots.differences, drawn, title=headline, names=(base, variant))
    return Answer(
        numbers,
        sentence,
        [Chart(sentence, draw)],
        [_comparison_table(context.title, numbers, wanted)],
        how_found([found.method], context.plan)
        + (" Both sides met the same dice." if found.method != "exact" else ""),
        [*resolved.base.notes(), *resolved.scenarios[0].notes()],
    )


def _changes(numbers: Numbers, measures: list[Measure]) -> tuple[str, str]:
    """The clear changes come first, and several unclear ones share a sentence."""
    changes = [(each, numbers.read((DIFFERENCE,), each)) for each in measures]
    clear = [each for each, change in changes if not change.ci_low <= 0 <= change.ci_high]
    rest = [(each, change) for each, change in changes if each not in clear]
    if len(rest) < 2:
        told = [_change(numbers, each) for each in (*clear, *(each for each, _ in rest))]
    else:
        no = "no" if all(change.ci_low == change.ci_high for _, change in rest) else "no clear"
        meanings = phrases.listed(each.info.meaning for each, _ in rest)
        told = [_change(numbers, each) for each in clear]
        told.append((f"The change makes {no} difference", f"It makes {no} difference to {meanings}."))
    return told[0][0], " ".join(sentence for _, sentence in told)


def _change(numbers: Numbers, measure: Measure) -> tuple[str, str]:
    """A headline and a sentence."""
    info, what = measure.info, phrases.subject(measure.info)
    before, after, change = (numbers.read((side,), measure) for side in (BASE, VARIANT, DIFFERENCE))
    if change.ci_low == change.ci_high == 0:
        return f"{what} does not change", f"{what} stays at {phrases.full(before, info)}."
    if change.ci_low <= 0 <= change.ci_high:
        unclear = f"{what} shows no clear change"
        return unclear, f"{unclear}: the difference is {phrases.full(change, info, difference=True)}."
    size = change if change.estimate > 0 else Estimate(-change.estimate, -change.ci_high, -change.ci_low)
    verb = "rises" if change.estimate > 0 else "drops"
    moves = f"{what} {verb} from {phrases.brief(before, info)} to {phrases.brief(after, info)}"
    return moves, f"{moves}, by {phrases.full(size, info, difference=True)}."


def _comparison_table(title: str, numbers: Numbers, measures: list[Measure]) -> DataTable:
    rows = [
        [
            numbers.label(each.metric),
            *(
                phrases.full(numbers.read(cell, each), each.info, difference=numbers.is_difference(cell))
                for cell in numbers.cells()
            ),
        ]
        for each in measures
    ]
    turned = charts.table(title, numbers, measures)
    header = ["metric", *map(numbers.label, numbers.axes["of"])]
    return replace(turned, sheet=TextTable(title, header, rows, turned.sheet.notes, (1, 2, 3)))


def blank_sensitivity(resolved: ResolvedQuestion) -> Numbers:
    with under_key("only"):
        steps = steps_of(resolved.base, resolved.question.only)
    return blank_numbers(
        resolved,
        axes={"change": [_step_name(step.parameter, step.change, step.direction) for step in steps]},
        default=(BASE,),
        takes_thresholds=False,
        is_difference=lambda cell: cell != (BASE,),
    )


def answer_sensitivity(context: Context) -> Answer:
    resolved, measures = context.resolved, context.measures(())
    found = {
        each.metric: sensitivity(
            resolved.base, each.metric, only=resolved.question.only or None, **context.options
        )
        for each in distinct([*measures, *context.quoted])
    }
    figures_of = {
        (metric, _step_name(row["parameter"], row["change"], row["direction"])): Estimate(
            row[DIFFERENCE], row["ci_low"], row["ci_high"]
        )
        for metric, each in found.items()
        for row in each.table.to_dict("records")
    }

    def read(cell: CaseKey, measure: Measure) -> Estimate:
        if cell == (BASE,):
            return found[measure.metric].base
        return figures_of.get((measure.metric, cell[0]), NOT_ALLOWED)

    numbers, figures, tables = replace(context.blank, read=read), [], []
    for measure in measures:
        each = found[measure.metric]
        figures.append(_tornado(each, numbers, measure))
        title = f"What moves {measure.info.meaning} from {phrases.brief(each.base, measure.info)}"
        tables.append(DataTable(replace(each.sheet(), title=title), each.table))
    how = how_found((each.method for each in found.values()), context.plan)
    return Answer(
        numbers, joined([figure.sentence for figure in figures]), figures, tables, how, resolved.base.notes()
    )


def _tornado(found: Sensitivity, numbers: Numbers, measure: Measure) -> Chart:
    """With the author's words for the parameters, where there are any."""
    info, table = measure.info, found.table
    words = found.finding().removesuffix(info.caveat).rstrip()
    for key in sorted(set(table["parameter"]), key=lambda key: (-len(key), key)):
        words = words.replace(f" {key} ", f" {numbers.label(key)} ")
    names = {key: numbers.label(key) for key in table["parameter"]}
    if len(set(names.values())) == len(names):  # two with one name would share a row
        table = table.assign(parameter=table["parameter"].map(names))
    real = table[table["verdict"] == REAL]
    most = real.iloc[real[DIFFERENCE].abs().to_numpy().argmax()]["parameter"] if len(real) else "nothing here"
    draw = partial(
        plots.tornado,
        table.rename(columns={DIFFERENCE: "estimate"}),
        title=f"{phrases.capital(most)} matters {'most' if len(real) else 'clearly'} to {info.meaning}",
        xlabel=f"Change from {phrases.brief(found.base, info)}",
        percent=info.is_chance,
    )
    return Chart(charts.passage(words, numbers, [measure]), draw)


def _step_name(parameter: str, change: str, direction: str) -> str:
    """Such as "character.ht up" or "rules.snow realistic"."""
    return f"{parameter} {change.rpartition('→')[2].strip() if direction == 'switch' else direction}"

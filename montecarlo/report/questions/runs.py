"""Answers run, sweep and narrate questions."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from montecarlo.balance.bands import bands_of, limit_of
from montecarlo.balance.masks import flat_axes, masked_differences
from montecarlo.balance.measurement import Estimates, Needs, filled
from montecarlo.balance.sweeps import reasons
from montecarlo.engine.outcomes.estimates import View
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.errors import InputError, under_key
from montecarlo.findings import charts, phrases
from montecarlo.findings.distribution import distribution_chart, distribution_table
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import Chart, DataTable, Passage
from montecarlo.findings.grids import Grid, require_two_keys
from montecarlo.params.names import NameTable
from montecarlo.report.questions.context import (
    Answer,
    Context,
    How,
    blank_numbers,
    distinct,
    how_found,
    joined,
    notes_of,
    scope,
)
from montecarlo.report.questions.marks import marks_for
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.result import Result
from montecarlo.stats import Estimate
from montecarlo.stats.digits import number

_VIEWS: dict[str | None, View] = {"distribution": "exactly", "at_least": "at_least", "at_most": "at_most"}
MAX_PANELS = 12
_MAX_UNASKED, _MAX_DOTS = 4, 8


def blank(resolved: ResolvedQuestion) -> Numbers:
    question = resolved.question
    numbers = blank_numbers(resolved)
    for name in (*question.given, question.highest, question.lowest):
        if name:
            numbers.metrics.find(name, "metric")
    if question.show in _VIEWS:
        if len(numbers.cells()) > MAX_PANELS:
            raise InputError(f"show: Distributions are drawn for at most {MAX_PANELS} cases. Try fewer.")
        for each in (each for each in map(numbers.measure, question.metric) if each.bounds):
            raise InputError(f"metric: {each.info.name!r} is one chance. Name {each.metric!r} alone.")
    if question.show == "grid":
        with under_key("show"):
            require_two_keys(numbers)
    if question.band:
        with under_key("band"):
            limit_of(numbers, question.band)
        numbers = replace(numbers, band=lambda _: "")
    return replace(numbers, takes_thresholds=question.kind != "narrate", scope=scope(question.given, numbers))


def answer_run(context: Context) -> Answer:
    """With no `show`, it draws the chances together, and then the first few distributions."""
    question, show = context.resolved.question, context.resolved.question.show
    named, view = context.measures(()), _VIEWS.get(show, "exactly")
    spread = [] if show == "mean" else [each for each in named if show or not each.info.is_chance]
    found = context.run(context.needs(named, spread))
    numbers, result = filled(context.blank, found), _only(found)
    every = [numbers.measure(name) for name in numbers.metrics]
    measures = [numbers.measure(each.info.name) for each in named] or [
        each for each in every if each.metric != UNFINISHED or numbers.read((), each).estimate > 0
    ]
    if not named and show != "mean":
        spread = [each for each in measures if not each.info.is_chance and _varies(result, each)][
            :_MAX_UNASKED
        ]
    dotted = [] if show in _VIEWS else [each for each in measures if show or each.info.is_chance]
    groups = charts.together(numbers, dotted) if named else _unasked_dots(numbers, dotted)
    figures = [charts.dots_chart(numbers, each, marks_for(question.marks, numbers, each)) for each in groups]
    drawn = [_spread(numbers, found, numbers.measure(each.metric), view) for each in spread]
    return Answer(
        numbers,
        charts.statement(numbers, measures if named else measures[: _MAX_UNASKED + 1], ()),
        figures + [figure for figure, _ in drawn],
        [charts.table(context.title, numbers, distinct([*measures, *every])), *(table for _, table in drawn)],
        how_found([result.method], context.plan),
        notes_of(numbers, found),
    )


def _unasked_dots(numbers: Numbers, measures: Sequence[Measure]) -> list[list[Measure]]:
    """The first few of the whole party's, and then one figure for each chance that every member has."""
    own: dict[str, list[Measure]] = {}
    for each in measures:
        if each.info.member and each.info.is_chance:
            own.setdefault(each.info.said_of(""), []).append(each)
    shared = [each for each in measures if not each.info.member][:_MAX_DOTS]
    return [*charts.together(numbers, shared), *own.values()]


def answer_sweep(context: Context) -> Answer:
    question = context.resolved.question
    measures, view = context.measures(list(context.blank.metrics)[:1]), _VIEWS.get(question.show)
    banded = (
        [context.blank.measure(limit_of(context.blank, question.band).info.name)] if question.band else []
    )
    measures = measures if question.metric else banded or measures
    found = context.run(context.needs([*measures, *banded], measures if view else ()))
    numbers, cases, every = filled(context.blank, found), context.resolved.cases, list(found.values())
    measures = [numbers.measure(each.info.name) for each in measures]
    tables = [sweep_table(context, numbers, measures, reasons(numbers, cases, every))]
    if view:
        drawn = [_spread(numbers, found, each, view) for each in measures]
        figures = [figure for figure, _ in drawn]
        tables += [table for _, table in drawn]
    else:
        figures = [
            charts.sweep_chart(numbers, each, marks_for(question.marks, numbers, each))
            for each in charts.together(numbers, measures)
        ]
    if masks := _masks(context.resolved, every):
        first = figures[0].sentence
        figures[0] = replace(figures[0], sentence=replace(first, caveats=(*masks, *first.caveats)))
    finding = joined([figure.sentence for figure in figures])
    if question.band:
        bands = bands_of(
            numbers, cases, question.band, context.plan, Needs(given=question.given, results=True)
        )
        numbers, finding = replace(numbers, band=bands.edges), numbers.passage(bands.finding(), banded)
    if question.show == "grid":
        grid, data, figures = Grid.of(context.title, numbers, measures), tables[0].data, []
        tables = [DataTable(sheet, data, grid.page) for sheet in grid.sheets]
    return Answer(
        numbers,
        finding,
        figures,
        tables,
        how_found((each.method for each in every), context.plan),
        notes_of(numbers, found),
        is_summary=bool(question.band) or not figures,
    )


def _spread(
    numbers: Numbers, found: Mapping[CaseKey, Estimates], measure: Measure, view: View
) -> tuple[Chart, DataTable]:
    odds = {
        cell: each.result.odds
        for cell, each in found.items()
        if each.result and measure.metric in each.metrics
    }
    return distribution_chart(numbers, odds, measure, view), distribution_table(numbers, odds, measure, view)


def _masks(resolved: ResolvedQuestion, found: Sequence[Estimates]) -> list[str]:
    """What masks an axis that moves no figure, or a variant that plays as the base does."""
    if resolved.question.over:
        masks = list(flat_axes(resolved.cases, found).values())
    else:
        alike = filter(Equivalence(resolved.base).holds_for, resolved.scenarios)
        masks = [masked_differences(resolved.base, each) for each in alike]
    return list(dict.fromkeys(itertools.chain(*masks)))


def sweep_table(
    context: Context, numbers: Numbers, measures: Sequence[Measure], notes: Sequence[str]
) -> DataTable:
    """It shows every figure that the prose quotes."""
    shown = distinct(numbers.measure(each.info.name) for each in (*measures, *context.quoted))
    return charts.table(context.title, numbers, shown, notes)


def _only(found: Mapping[CaseKey, Estimates]) -> Result:
    result = found[()].result
    assert result is not None
    return result


def answer_narration(context: Context) -> Answer:
    question = context.resolved.question
    result = _only(replace(context, options={**context.options, "method": "sample"}).run(Needs()))
    story = result.narrate(
        trial=question.trial, highest=question.highest or None, lowest=question.lowest or None
    )
    # In one trial a chance is a plain 1 or 0.
    metrics = {
        name: replace(info, is_chance=False, caveat="") for name, info in context.blank.metrics.items()
    }
    numbers = replace(
        context.blank,
        metrics=NameTable(metrics),
        scope="",
        read=lambda _, each: Estimate(*[float(story.outcome[each.metric])] * 3),
    )
    which = "This trial"
    if metric := question.highest or question.lowest:
        extreme = "highest" if question.highest else "lowest"
        which = f"Of {result.trials:,} trials, the one with the {extreme} {numbers.label(metric)}"
    events = [f"“{numbers.label(name)}”" for name, value in story.outcome.items() if value is True]
    amounts = [
        f"{phrases.capital(metrics[name].meaning)}: {number(value)} {metrics[name].unit}".rstrip() + "."
        for name, value in story.outcome.items()
        if not isinstance(value, bool)
    ]
    ending = f"ends with {phrases.listed(events)}." if events else "ends as follows."
    caveats = ("One trial shows how the rules play, and not how they usually turn out.", context.blank.scope)
    moments = itertools.groupby((line.partition(": ") for line in story.lines), key=lambda parts: parts[0])
    return Answer(
        numbers,
        Passage(" ".join([which, ending, *amounts[:_MAX_UNASKED]]), tuple(filter(None, caveats))),
        [],
        [],
        How(f"Trial {story.trial:,} with seed {result.seed}."),
        result.scenario.notes(),
        [(phrases.capital(moment), [parts[2] for parts in lines]) for moment, lines in moments],
    )


def _varies(result: Result, measure: Measure) -> bool:
    """An exact result knows only the mean of a counter."""
    known = result.method == "sample" or measure.metric in result.outcomes
    return known and len(result.distribution(measure.metric)) > 1

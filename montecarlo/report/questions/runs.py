"""Answers run, sweep and narrate questions."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from montecarlo.balance.masks import flat_axes, masked_differences
from montecarlo.engine.outcomes.estimates import View
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.program.metrics import UNFINISHED
from montecarlo.findings import phrases
from montecarlo.findings.estimates import CaseKey, Measure, Numbers
from montecarlo.findings.finding import DataTable, Passage
from montecarlo.params.names import NameTable
from montecarlo.plots.labels import number
from montecarlo.report.questions import cases, charts, distributions
from montecarlo.report.questions.context import Answer, Context, blank_numbers, distinct, how_found, joined
from montecarlo.report.study.plan import ResolvedQuestion
from montecarlo.runner.api import run
from montecarlo.runner.result import Result
from montecarlo.stats import Estimate

_VIEWS: dict[str | None, View] = {"distribution": "exactly", "at_least": "at_least", "at_most": "at_most"}
_MAX_UNASKED, _MAX_DOTS, _MAX_REASONS = 4, 8, 3


def blank(resolved: ResolvedQuestion) -> Numbers:
    question = resolved.question
    numbers = blank_numbers(resolved)
    for name in (*question.given, question.highest, question.lowest):
        if name:
            numbers.metrics.find(name, "metric")
    if question.show in _VIEWS:
        distributions.check(numbers, [numbers.measure(name) for name in question.metric])
    return replace(
        numbers, takes_thresholds=question.kind != "narrate", scope=cases.scope(question.given, numbers)
    )


def answer_run(context: Context) -> Answer:
    """With no `show`, it draws the chances together, and then the first few distributions."""
    question, show = context.resolved.question, context.resolved.question.show
    named, view = context.measures(()), _VIEWS.get(show, "exactly")
    spread = [] if show == "mean" else [each for each in named if show or not each.info.is_chance]
    result = cases.run_cases(context, cases.needs_of(context, named, spread))[()].result
    numbers = cases.numbers_of(context.blank, {(): result})
    every = [numbers.measure(name) for name in numbers.metrics]
    measures = [numbers.measure(each.info.name) for each in named] or [
        each for each in every if each.metric != UNFINISHED or numbers.read((), each).estimate > 0
    ]
    if not named and show != "mean":
        spread = [each for each in measures if not each.info.is_chance and _varies(result, each)][
            :_MAX_UNASKED
        ]
    dotted = [] if show in _VIEWS else [each for each in measures if show or each.info.is_chance]
    figures = [
        charts.run_figure(numbers, group, question.marks)
        for group in charts.together(numbers, dotted if named else dotted[:_MAX_DOTS])
    ]
    drawn = [
        distributions.spread(numbers, {(): result}, numbers.measure(each.metric), view) for each in spread
    ]
    return Answer(
        numbers,
        charts.statement(numbers, measures if named else measures[: _MAX_UNASKED + 1], ()),
        figures + [figure for figure, _ in drawn],
        [charts.table(context.title, numbers, distinct([*measures, *every])), *(table for _, table in drawn)],
        how_found([result.method], context.plan),
        result.scenario.notes(),
    )


def answer_sweep(context: Context) -> Answer:
    question = context.resolved.question
    measures, view = context.measures(list(context.blank.metrics)[:1]), _VIEWS.get(question.show)
    found = cases.run_cases(context, cases.needs_of(context, measures, measures if view else ()))
    results = {cell: case.result for cell, case in found.items()}
    numbers = cases.numbers_of(context.blank, results)
    measures = [numbers.measure(each.info.name) for each in measures]
    tables = [sweep_table(context, numbers, measures)]
    if view:
        drawn = [distributions.spread(numbers, results, each, view) for each in measures]
        figures = [figure for figure, _ in drawn]
        tables += [table for _, table in drawn]
    else:
        figures = [
            charts.sweep_figure(numbers, each, question.marks) for each in charts.together(numbers, measures)
        ]
    if masks := _masks(context, numbers, results):
        first = figures[0].sentence
        figures[0] = replace(figures[0], sentence=replace(first, caveats=(*masks, *first.caveats)))
    return Answer(
        numbers,
        joined([figure.sentence for figure in figures]),
        figures,
        tables,
        how_found((result.method for result in results.values()), context.plan),
        scenario_notes(results),
    )


def _masks(context: Context, numbers: Numbers, results: Mapping[CaseKey, Result]) -> list[str]:
    """What masks an axis that moves no figure, or a variant that plays as the base does."""
    resolved = context.resolved
    if not resolved.question.over:
        equivalence = Equivalence(resolved.base)
        found = [
            masked_differences(resolved.base, each)
            for each in resolved.scenarios
            if equivalence.holds_for(each)
        ]
    else:
        measures = [numbers.measure(name) for name in numbers.metrics]
        figures = {cell: repr([numbers.read(cell, each) for each in measures]) for cell in results}
        ran = [(dict(zip(numbers.axes, c, strict=True)), results[c].scenario, figures[c]) for c in results]
        found = list(flat_axes(ran).values())
    return list(dict.fromkeys(itertools.chain(*found)))


def sweep_table(context: Context, numbers: Numbers, measures: Sequence[Measure]) -> DataTable:
    """It shows every figure that the prose quotes, and says why any case is missing."""
    refused: dict[str, list[str]] = {}
    for cell, case in context.resolved.cells.items():
        if isinstance(case, str):
            refused.setdefault(case, []).append(numbers.describe(cell))
    notes = [
        f"Not allowed: {'; '.join(cells[:6])}{' and more' if len(cells) > 6 else ''}. {why}"
        for why, cells in refused.items()
    ]
    shown = distinct(numbers.measure(each.info.name) for each in (*measures, *context.quoted))
    return charts.table(context.title, numbers, shown, notes[:_MAX_REASONS])


def scenario_notes(results: Mapping[CaseKey, Result]) -> list[str]:
    return [note for result in results.values() for note in result.scenario.notes()]


def answer_narration(context: Context) -> Answer:
    question = context.resolved.question
    options: dict[str, Any] = {**context.options, "method": "sample"}
    result = run(context.resolved.base, **options)
    result = result.given(question.given) if question.given else result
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
    ending = f"ends with {phrases.listed(events[:_MAX_UNASKED])}." if events else "ends as follows."
    caveats = ("One trial shows how the rules play, and not how they usually turn out.", context.blank.scope)
    moments = itertools.groupby((line.partition(": ") for line in story.lines), key=lambda parts: parts[0])
    return Answer(
        numbers,
        Passage(" ".join([which, ending, *amounts[:_MAX_UNASKED]]), tuple(filter(None, caveats))),
        [],
        [],
        f"Trial {story.trial:,} with seed {result.seed}.",
        result.scenario.notes(),
        [(phrases.capital(moment), [parts[2] for parts in lines]) for moment, lines in moments],
    )


def _varies(result: Result, measure: Measure) -> bool:
    """An exact result knows only the mean of a counter."""
    known = result.method == "sample" or measure.metric in result.outcomes
    return known and len(result.distribution(measure.metric)) > 1

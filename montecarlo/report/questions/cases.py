"""Runs each case of a question, and keeps its whole result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from montecarlo.balance.measurement import ZERO, map_tasks
from montecarlo.engine.program.metrics import UNFINISHED, metrics_of
from montecarlo.errors import InputError
from montecarlo.findings.estimates import NOT_ALLOWED, CaseKey, Measure, Numbers
from montecarlo.findings.phrases import listed, shown
from montecarlo.params.names import NameTable
from montecarlo.report.questions.context import Context
from montecarlo.runner.api import execute
from montecarlo.runner.options import RunOptions
from montecarlo.runner.result import Result, doubts
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario.base import Scenario
from montecarlo.stats import Estimate

_CUT_OFF = "The mean includes unfinished trials, as they stood when cut off."


@dataclass(frozen=True)
class Needs:
    """What a question needs from a result. Where the exact method cannot give it, "auto" samples."""

    given: Mapping[str, Any]
    means: Sequence[str] = ()
    distributions: Sequence[str] = ()
    timelines: Sequence[str] = ()


@dataclass(frozen=True)
class CaseResult:
    result: Result
    timelines: Mapping[str, pd.DataFrame]
    # Before any `given`.
    whole: Result


def run_cases(context: Context, needs: Needs) -> dict[CaseKey, CaseResult]:
    cells = {cell: case for cell, case in context.resolved.cells.items() if isinstance(case, Scenario)}
    named = replace(context.blank, axes=context.resolved.axes)
    plan = context.plan
    keys = {
        cell: (type(case), case.model_dump_json(), plan.method, plan.trials, plan.seed)
        for cell, case in cells.items()
    }
    tasks = [
        (case, context.done.get(keys[cell]), needs, named.describe(cell)) for cell, case in cells.items()
    ]
    with plan.pool() as pool:
        found = dict(zip(cells, map_tasks(_case, tasks, plan, pool, "cases"), strict=True))
    if plan.method != "auto":  # which method that takes depends on the question
        context.done.update({keys[cell]: case.whole for cell, case in found.items()})
    return found


def needs_of(context: Context, measures: Sequence[Measure], spreads: Sequence[Measure] = ()) -> Needs:
    wanted = [*measures, *context.quoted]
    return Needs(
        context.resolved.question.given,
        means=[each.metric for each in wanted],
        distributions=[each.metric for each in (*spreads, *(each for each in wanted if each.bounds))],
    )


def numbers_of(blank: Numbers, results: Mapping[CaseKey, Result]) -> Numbers:
    known: dict[tuple[CaseKey, str], Estimate] = {}

    def read(cell: CaseKey, measure: Measure) -> Estimate:
        if (cell, measure.info.name) not in known:
            known[cell, measure.info.name] = _estimate(results.get(cell), measure)
        return known[cell, measure.info.name]

    infos = [info for result in reversed(list(results.values())) for info in result.metrics.values()]
    # A caveat that holds in any one case stands for all.
    metrics = {info.name: info for info in (*infos, *(info for info in infos if info.caveat))}
    metrics = {name: info for name, info in blank.metrics.items() if name in (*metrics, UNFINISHED)} | metrics
    cut_off = any(
        UNFINISHED in each.metrics and each.estimate(UNFINISHED).estimate > 0 for each in results.values()
    )
    if cut_off and not any(info.caveat for info in metrics.values()):
        metrics = {
            name: info if info.is_chance else replace(info, caveat=_CUT_OFF) for name, info in metrics.items()
        }
    for name, doubt in doubts(list(results.values())).items():
        metrics[name] = replace(metrics[name], caveat=f"{metrics[name].caveat} {doubt}".lstrip())
    return replace(blank, metrics=NameTable(metrics), read=read, was_run=results.__contains__)


def scope(given: Mapping[str, Any], numbers: Numbers) -> str:
    def values(allowed: Any) -> str:
        return " or ".join(map(shown, allowed)) if isinstance(allowed, list) else shown(allowed)

    conditions = listed(f"“{numbers.label(name)}” is {values(allowed)}" for name, allowed in given.items())
    return conditions and f"This counts only the trials in which {conditions}."


def _estimate(result: Result | None, measure: Measure) -> Estimate:
    if result is None:
        return NOT_ALLOWED
    if measure.metric not in result.metrics:
        # A scenario has no `unfinished` when its rules are proved to end every trial.
        return ZERO if measure.info.name == UNFINISHED else NOT_ALLOWED
    if not measure.bounds:
        return result.estimate(measure.metric)
    chance = result.chance(measure.metric, **measure.bounds)
    return Estimate(chance.estimate, chance.ci_low, chance.ci_high)


def _case(
    scenario: Scenario, done: Result | None, needs: Needs, name: str, plan: RunOptions, pool: WorkerPool
) -> CaseResult:
    try:
        if plan.method == "auto":
            try:
                return _meeting(execute(scenario, replace(plan, method="exact"), pool), needs)
            except (InputError, MemoryError):  # a timeline is solved anew
                plan = replace(plan, method="sample")
        return _meeting(execute(scenario, plan, pool) if done is None else done, needs)
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from None


def _meeting(whole: Result, needs: Needs) -> CaseResult:
    """Each of these raises if the result cannot tell."""
    result = whole.given(needs.given) if needs.given else whole
    if result.method == "exact":
        has = result.metrics if set(needs.means) <= set(result.metrics) else metrics_of(result.scenario)
        for name in filter(has.__contains__, needs.means):
            result.estimate(name)
        for name in filter(has.__contains__, needs.distributions):
            result.distribution(name)
    return CaseResult(result, {name: result.timeline(name) for name in needs.timelines}, whole)

"""Runs cases, for the four verbs and for reports, and gathers their estimates as `Numbers`."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd

from montecarlo.balance.cases import Case, keys_in
from montecarlo.engine.program.metrics import UNFINISHED, MetricInfo, metrics_of
from montecarlo.errors import InputError, TooBigError
from montecarlo.findings import phrases
from montecarlo.findings.estimates import NOT_ALLOWED, CaseKey, Measure, Numbers
from montecarlo.params.inventory import parameters
from montecarlo.params.names import fold
from montecarlo.runner.api import execute
from montecarlo.runner.options import RunOptions
from montecarlo.runner.precision import named_precision
from montecarlo.runner.progress import Progress
from montecarlo.runner.result import Result, case_notes, doubts, unseen
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario import NameTable, Scenario
from montecarlo.scenario.redefinition import warn_if_redefined
from montecarlo.stats import Estimate

T = TypeVar("T")

ZERO = Estimate(0.0, 0.0, 0.0)
_CUT_OFF = "The mean includes unfinished trials, as they stood when cut off."


@dataclass(frozen=True)
class Needs:
    """What is wanted of each run. Where the exact method cannot give it, "auto" samples."""

    means: Sequence[str] = ()
    distributions: Sequence[str] = ()
    timelines: Sequence[str] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    # Whether to keep each `Result`. A run that cannot give all that is needed then fails.
    results: bool = False


@dataclass(frozen=True)
class Estimates:
    """One scenario's estimates, or the reason why it could not be run."""

    metrics: Mapping[str, MetricInfo] = field(default_factory=dict)
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    # "sample", "exact", or "" if it did not run.
    method: str = ""
    trials: int | None = None
    notes: tuple[str, ...] = ()
    reason: str = ""
    too_big: bool = False
    doubts: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # A metric, and the note on a far value that no trial gave. It is said only where that metric is shown.
    unseen: Sequence[tuple[str, str]] = ()
    # Kept only if needed: the result, the same before any `given`, and its timelines.
    result: Result | None = None
    whole: Result | None = None
    timelines: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def __getitem__(self, metric: str) -> Estimate:
        # A scenario has no `unfinished` when its rules are proved to end every trial.
        return self.estimates.get(metric, ZERO if metric == UNFINISHED and self.method else NOT_ALLOWED)

    def why_not(self, metric: str) -> str:
        """Why there is no such figure, or "" if there is."""
        if self.reason or not math.isnan(self[metric].estimate):
            return self.reason
        return f"Only sampling can give {metric}." if metric in self.metrics else f"This has no {metric}."


def prepared(scenario: Scenario, plan: RunOptions) -> tuple[Scenario, RunOptions]:
    """A case as it is run, and its own options. Every case passes through here, alone or in a pair."""
    warn_if_redefined(type(scenario))
    own = metrics_of(scenario) if plan.precision else {}
    return scenario, replace(plan, precision={name: n for name, n in plan.precision.items() if name in own})


def measured(
    cases: Sequence[Case],
    needs: Needs,
    plan: RunOptions,
    pool: WorkerPool,
    done: dict[Hashable, Result] | None = None,
) -> list[Estimates]:
    """Each case's figures, all on the same dice. `done` holds earlier runs, and is added to."""
    scenarios = [case.scenario for case in cases if case.scenario is not None]
    if plan.tactics and scenarios:
        plan.tactics.warn_of_overridden(scenarios[0], (key for case in cases for key in case.overrides))
    # Which method "auto" takes depends on what is needed.
    shares = done is not None and plan.method != "auto"
    keys = [(type(each), each.model_dump_json(), repr(plan)) if shares else None for each in scenarios]
    tasks = [(each, needs, (done or {}).get(key)) for each, key in zip(scenarios, keys, strict=True)]
    ran = map_tasks(_measure, tasks, plan, pool, "cases")
    if done is not None:
        done.update({key: each.whole for key, each in zip(keys, ran, strict=True) if key and each.whole})
    found = iter(ran)
    return [Estimates(reason=case.reason) if case.scenario is None else next(found) for case in cases]


def measure(scenario: Scenario, plan: RunOptions, pool: WorkerPool) -> Estimates:
    """One scenario's means and chances."""
    return _measure(scenario, Needs(), None, plan, pool)


def _measure(
    scenario: Scenario, needs: Needs, done: Result | None, plan: RunOptions, pool: WorkerPool
) -> Estimates:
    try:
        if done is not None:
            return _read(done, needs, strict=needs.results)
        scenario, plan = prepared(scenario, plan)
        if plan.method == "auto":
            with suppress(InputError, MemoryError):  # a timeline is solved anew
                return _read(execute(scenario, replace(plan, method="exact"), pool), needs, strict=True)
            plan = replace(plan, method="sample")
        return _read(execute(scenario, plan, pool), needs, strict=needs.results)
    except InputError as error:
        return Estimates(reason=phrases.one_line(error), too_big=isinstance(error, TooBigError))


def _read(whole: Result, needs: Needs, *, strict: bool) -> Estimates:
    """If `strict`, the result raises where it cannot tell what is needed."""
    result = whole.given(needs.given) if needs.given else whole
    every = {**metrics_of(result.scenario), **result.metrics} if result.method == "exact" else result.metrics
    if strict:
        for name in filter(every.__contains__, needs.means):
            result.estimate(name)
        for name in filter(every.__contains__, needs.distributions):
            result.distribution(name)
    estimates = {name: result.estimate(name) for name in result.metrics}
    notes = case_notes(result)
    found = Estimates(
        every, estimates, result.method, result.trials, notes, doubts=doubts(result), unseen=unseen(result)
    )
    if not needs.results:
        return found
    timelines = {name: result.timeline(name) for name in needs.timelines}
    return replace(found, metrics=result.metrics, result=result, whole=whole, timelines=timelines)


def blank_numbers(
    scenario: Scenario, axes: Mapping[str, Sequence[Any]], metrics: Mapping[str, MetricInfo]
) -> Numbers:
    """The cases and metrics, as yet with no figures."""
    units = {fold(each.key): each.unit for each in parameters(scenario)} if axes else {}
    return Numbers(
        axes,
        NameTable(metrics),
        units={key: units.get(fold(keys_in(type(scenario), key)[0]), "") for key in axes},
    )


def filled(blank: Numbers, found: Mapping[CaseKey, Estimates]) -> Numbers:
    """With each case's figures, and the caveats that the runs call for."""
    ran = {cell: each for cell, each in found.items() if each.method}

    def read(cell: CaseKey, measure: Measure) -> Estimate:
        figures = ran.get(cell, Estimates())
        if not measure.bounds:
            return figures[measure.metric]
        if figures.result is None or measure.metric not in figures.metrics:
            return NOT_ALLOWED
        chance = figures.result.chance(measure.metric, **measure.bounds)
        return Estimate(chance.estimate, chance.ci_low, chance.ci_high)

    # A caveat that holds in any one case stands for all.
    metrics = all_metrics(ran.values()) | {
        n: i for each in ran.values() for n, i in each.metrics.items() if i.caveat
    }
    metrics = {name: info for name, info in blank.metrics.items() if name in (*metrics, UNFINISHED)} | metrics
    if any(each[UNFINISHED].estimate > 0 for each in ran.values()) and not any(
        i.caveat for i in metrics.values()
    ):
        metrics = {
            name: info if info.is_chance else replace(info, caveat=_CUT_OFF) for name, info in metrics.items()
        }
    doubted = {name: both[len(ran) > 1] for each in ran.values() for name, both in each.doubts.items()}
    for name, doubt in doubted.items():
        metrics[name] = replace(metrics[name], caveat=f"{metrics[name].caveat} {doubt}".lstrip())
    return replace(blank, metrics=NameTable(metrics), read=read, was_run=ran.__contains__)


def map_tasks(
    work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], plan: RunOptions, pool: WorkerPool, unit: str
) -> list[T]:
    """`work(*task, plan, pool)` for each. Workers take whole tasks, or share the trials of each of a few."""
    found: list[T] = []
    few = len(tasks) < 2 or (plan.method == "sample" and len(tasks) < 2 * pool.size)
    inner = replace(plan, progress=plan.progress and len(tasks) < 2)
    outer_pool, inner_pool = (WorkerPool(), pool) if few else (pool, WorkerPool())
    with Progress(len(tasks), unit, shown=plan.progress and len(tasks) > 1) as advance:

        def take(_: int, answer: T) -> None:
            found.append(answer)
            advance(1)

        outer_pool.each(work, [(*task, inner, inner_pool) for task in tasks], take)
    return found


def resolve_metrics(
    names: Iterable[Any], plan: RunOptions, scenario: Scenario, others: Iterable[Scenario | None]
) -> tuple[list[MetricInfo], RunOptions]:
    """The metrics with these names, and the plan with its own spelt likewise, before anything is run."""
    names = [str(name) for name in names]
    # This also raises any slip in the scenario's own rules, which is no fault of one cell.
    known = NameTable(metrics_of(scenario))
    if plan.tactics:
        plan.tactics.game(scenario)  # and so for a slip in what is to be chosen
    for other in filter(None, others):
        if all(known.name_of(name) for name in (*names, *plan.precision)):
            break
        try:
            known = NameTable({**metrics_of(other), **known})
        except InputError:
            continue
    found = [known.find(name, "metric") for name in names]
    return found, replace(plan, precision=named_precision(plan.precision, known))


def all_metrics(found: Iterable[Estimates]) -> dict[str, MetricInfo]:
    metrics: dict[str, MetricInfo] = {}
    for figures in found:
        for name, info in figures.metrics.items():
            metrics.setdefault(name, info)
    return metrics

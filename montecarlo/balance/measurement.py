"""Runs many scenarios with the same options, and keeps only their estimates."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from montecarlo.balance import phrases
from montecarlo.balance.cases import Case
from montecarlo.engine.program.metrics import UNFINISHED, MetricInfo, metrics_of
from montecarlo.errors import InputError, TooBigError
from montecarlo.runner.api import execute
from montecarlo.runner.options import RunOptions
from montecarlo.runner.precision import named_precision
from montecarlo.runner.progress import Progress
from montecarlo.runner.result import unseen_notes
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario import NameTable, Scenario
from montecarlo.stats import Estimate

T = TypeVar("T")

UNKNOWN, ZERO = Estimate(*[float("nan")] * 3), Estimate(0.0, 0.0, 0.0)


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

    def __getitem__(self, metric: str) -> Estimate:
        # A scenario has no `unfinished` when its rules are proved to end every trial.
        return self.estimates.get(metric, ZERO if metric == UNFINISHED and self.method else UNKNOWN)

    def why_not(self, metric: str) -> str:
        """Why there is no such figure, or "" if there is."""
        if self.reason or not math.isnan(self[metric].estimate):
            return self.reason
        return f"Only sampling can give {metric}." if metric in self.metrics else f"This has no {metric}."


def measured(
    cells: Sequence[Case], plan: RunOptions, pool: WorkerPool, needed: Sequence[str] = ()
) -> list[Estimates]:
    """Each cell's figures, all on the same dice. "auto" samples where only that gives a `needed` metric."""
    tasks = [(cell.scenario, needed) for cell in cells if cell.scenario is not None]
    found = iter(map_tasks(measure, tasks, plan, pool, "cells"))
    return [Estimates(reason=cell.reason) if cell.scenario is None else next(found) for cell in cells]


def measure(scenario: Scenario, needed: Sequence[str], plan: RunOptions, pool: WorkerPool) -> Estimates:
    try:
        metrics = metrics_of(scenario) if plan.precision or plan.method != "sample" else {}
        plan = replace(plan, precision={name: n for name, n in plan.precision.items() if name in metrics})
        result = execute(scenario, plan, pool)
        if plan.method == "auto" and any(name in metrics and name not in result.metrics for name in needed):
            result = execute(scenario, replace(plan, method="sample"), pool)
    except InputError as error:
        return Estimates(reason=phrases.one_line(error), too_big=isinstance(error, TooBigError))
    estimates = {name: result.estimate(name) for name in result.metrics}
    return Estimates(
        metrics or result.metrics,
        estimates,
        result.method,
        result.trials,
        (*unseen_notes(result), *scenario.notes()),
    )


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

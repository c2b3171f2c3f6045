"""tune: the values that best meet an aim."""

from collections.abc import Mapping, Sequence
from typing import Any

from montecarlo.balance.cases import Case, cases_of, each_warning_once
from montecarlo.balance.measurement import Estimates, Needs, measured, resolve_metrics
from montecarlo.balance.tuning import verdicts
from montecarlo.balance.tuning.goal import Goal, aims_of, wanted_of
from montecarlo.balance.tuning.result import Tuning
from montecarlo.balance.tuning.verdicts import Standing
from montecarlo.engine.program.metrics import metrics_of
from montecarlo.findings.estimates import CaseKey
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario
from montecarlo.tactics.goal import checked_level, limits_of

_KEYWORDS = ("metric", "target", "minimize", "maximize", "at_most", "at_least", "for_every")


def tune(
    scenario: ScenarioLike,
    over: Mapping[str, Any],
    *,
    metric: str | None = None,
    target: float | Sequence[float] | Mapping[str, float | Sequence[float]] | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    for_every: Mapping[str, Any] | None = None,
    **options: Any,
) -> Tuning:
    """Find the values that bring `metric` nearest `target`, or that `minimize` or `maximize` a metric.

    `over` is as for `sweep`. `at_most` and `at_least` put limits on any metrics. A sampled winner is run
    again on fresh dice, and must keep the limits there too. The other keywords are those of `run`.

    `for_every` is written like `over`: the limits must hold in each of its cases, and the worst is judged.
    `target` may be a list with a target for each of those cases, or a dict of targets by metric.

    >>> from montecarlo.gurps import March
    >>> safe = {"minimize": "seconds", "at_most": {"collapsed": 0.01}, "method": "exact"}
    >>> tune(March(), {"pace": range(1, 7)}, **safe).best
    {'pace': 3}
    >>> tune(March(), {"pace": range(1, 7)}, **safe, for_every={"character.st": [8, 10, 12]}).best
    {'pace': 2}
    """
    scenario = as_scenario(scenario)
    plan, wanted = RunOptions.of(options, _KEYWORDS), wanted_of(metric, target, minimize, maximize)
    limited = [name for each in (at_most, at_least) if isinstance(each, Mapping) for name in each]
    metrics_of(scenario)  # refuses what is no scenario
    with each_warning_once():
        cells = cases_of(scenario, over, for_every=for_every)
        every = tuple(for_every or ())
        found, plan = resolve_metrics([*wanted, *limited], plan, scenario, (cell.scenario for cell in cells))
        goal = Goal(
            aims_of(zip(found, wanted.values(), strict=False), case_count(cells, every), checked_level),
            limits_of({info.name: info for info in found}, at_most, at_least),
        )
        return tuned(scenario, cells, every, goal, plan)


def case_count(cells: Sequence[Case], every: Sequence[str]) -> int:
    return len({tuple(cell.labels[key] for key in every) for cell in cells})


def tuned(
    scenario: Scenario,
    cells: Sequence[Case],
    every: Sequence[str],
    goal: Goal,
    plan: RunOptions,
    also: Sequence[str] = (),
) -> Tuning:
    """Run the cells and rank the candidates. `every` are the keys of `for_every`, and `also` more metrics."""
    with plan.pool() as pool:
        found = measured(cells, Needs([*goal.metrics, *also]), plan, pool)
        candidates: dict[CaseKey, list[tuple[Case, Estimates]]] = {}
        for cell, figures in zip(cells, found, strict=True):
            own = tuple(label for key, label in cell.labels.items() if key not in every)
            candidates.setdefault(own, []).append((cell, figures))
        standings = [
            Standing(key, [cell for cell, _ in pairs], [figures for _, figures in pairs])
            for key, pairs in candidates.items()
        ]
        ranked = verdicts.judged(standings, goal, plan, pool)
    return Tuning(scenario, goal, cells, found, ranked, every, plan.seed)

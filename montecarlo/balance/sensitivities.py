"""sensitivity: which numbers and switches matter to a metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from montecarlo import display
from montecarlo.balance.base import BalanceResult
from montecarlo.balance.cases import each_warning_once
from montecarlo.balance.masks import MAX_SEARCHED, Mask, masks_of, sentences
from montecarlo.balance.measurement import (
    Estimates,
    blank_numbers,
    filled,
    measure,
    resolve_metrics,
)
from montecarlo.balance.pairs import Contrast, PairedRun, solved
from montecarlo.balance.perturbations import Step, steps_of
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.engine.program.program import one_question
from montecarlo.errors import InputError
from montecarlo.findings import phrases
from montecarlo.findings.changes import NIL, NO_FIGURE, REAL, TOO_SMALL, tornado_chart
from montecarlo.findings.estimates import BASE, NOT_ALLOWED, Measure, Numbers
from montecarlo.findings.finding import Chart
from montecarlo.runner.options import RunOptions
from montecarlo.runner.progress import Progress
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario import Params, Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario

_COLUMNS = [
    "parameter",
    "change",
    "direction",
    "kind",
    "difference",
    "ci_low",
    "ci_high",
    "verdict",
    "reason",
    "trials",
]
_STEPS_A_WAVE = 96
_MAX_SHOWN, _MAX_MASKS = 20, 3
# There are many runs, and paired ones need few trials to be ranked.
_DEFAULT_TRIALS = 20_000


@one_question()
def sensitivity(
    scenario: ScenarioLike,
    metric: str | None = None,
    *,
    only: str | Sequence[str] | None = None,
    **options: Any,
) -> "Sensitivity":
    """Move each number a step each way, flip each switch, and rank them by what they do to a metric.

    The metric is the scenario's first unless named. `only` keeps to some keys or groups, such as "rules".
    Every change meets the same dice as the base. The other keywords are those of `run`, except that
    `trials` is 20,000 by default, and then 5,000 for a change that is sure to rank low.

    >>> from montecarlo.gurps import March
    >>> sensitivity(March(), "collapsed", only="pace", method="exact").table[["change", "verdict"]]
      change verdict
    0  5 → 6    real
    1  5 → 4    real
    """
    scenario = as_scenario(scenario)
    if may_stop := options.get("trials") is None and options.get("precision") is None:
        options["trials"] = _DEFAULT_TRIALS
    plan = RunOptions.of(options)
    (info,), plan = resolve_metrics(
        [next(iter(metrics_of(scenario))) if metric is None else metric], plan, scenario, []
    )
    steps = steps_of(scenario, phrases.names(only))
    with each_warning_once(), plan.pool() as pool:
        exact = solved(scenario, [info.name], plan)
        # A precision is for the differences: the base's own figure would need far more trials.
        trials = min(plan.trials, _DEFAULT_TRIALS) if plan.precision else plan.trials
        base = exact or measure(scenario, replace(plan, method="sample", precision={}, trials=trials), pool)
        if base.reason:
            raise InputError(base.reason)
        contrasts = _contrasts(_Pairing(scenario, exact, info.name), steps, plan, pool, may_stop=may_stop)
    tried = list(zip(steps, contrasts, strict=True))
    # A number that counts when moved one way is in play, and has only met a threshold the other way.
    in_play = {
        key
        for step, contrast in tried
        if not (contrast.alike or contrast.variant.reason)
        for key in step.overrides
    }
    idle = [
        pair
        for step, contrast in tried
        if contrast.alike
        for pair in step.overrides.items()
        if pair[0] not in in_play
    ]
    return Sensitivity(
        scenario,
        info,
        base,
        tried,
        plan.seed,
        masks_of(scenario, [] if plan.tactics else idle),
    )


def _contrasts(
    pairing: "_Pairing", steps: Sequence[Step], plan: RunOptions, pool: WorkerPool, *, may_stop: bool
) -> list[Contrast]:
    """In waves of a fixed size, each setting the bar for the next, so that workers change no figure."""
    found: list[Contrast] = []
    plan, shown = replace(plan, progress=plan.progress and len(steps) < 2), plan.progress and len(steps) > 1
    run = pairing.run(plan, pool)
    with Progress(len(steps), "changes", shown=shown) as advance:

        def take(_: int, part: list[Contrast]) -> None:
            found.extend(part)
            advance(len(part))

        for first in range(0, len(steps), _STEPS_A_WAVE):
            wave, bar = steps[first : first + _STEPS_A_WAVE], _bar(found, pairing.metric) if may_stop else 0
            if pool.is_alone or len(wave) < 2 * pool.size:
                for step in wave:
                    take(0, [pairing.tried(run, step, bar)])
            else:
                size = -(-len(wave) // pool.size)
                shares = [wave[at : at + size] for at in range(0, len(wave), size)]
                pool.each(pairing.share, [(share, bar, plan) for share in shares], take)
    return found


def _bar(found: Sequence[Contrast], metric: str) -> float:
    """A change that is sure to do less than this has no place among those that are shown."""
    sure = [max(each[metric].ci_low, -each[metric].ci_high) for each in found if each.verdict(metric) == REAL]
    return sorted(sure)[-_MAX_SHOWN] if len(sure) >= _MAX_SHOWN else 0.0


@dataclass(frozen=True)
class _Pairing:
    scenario: Scenario
    exact: Estimates | None
    metric: str

    def run(self, plan: RunOptions, pool: WorkerPool) -> PairedRun:
        return PairedRun(self.scenario, self.exact, [self.metric], plan, pool, with_notes=False)

    def share(self, steps: Sequence[Step], bar: float, plan: RunOptions) -> list[Contrast]:
        run = self.run(plan, WorkerPool())
        return [self.tried(run, step, bar) for step in steps]

    def tried(self, run: PairedRun, step: Step, bar: float) -> Contrast:
        try:
            # A masked value is a finding here and no mistake, so this is the replace that does not warn.
            variant = Params.replace(self.scenario, step.overrides)
        except InputError as error:
            return Contrast(variant=Estimates(reason=phrases.one_line(error)))
        # A switch is shown wherever it ranks.
        return run.against(variant, 0 if step.kind == "switch" else bar)


class Sensitivity(BalanceResult):
    """`table` has a row for each change, the parameters that matter most first. `base` is unchanged."""

    def __init__(
        self,
        scenario: Scenario,
        info: MetricInfo,
        base: Estimates,
        tried: Sequence[tuple[Step, Contrast]],
        seed: int,
        masks: Mapping[str, Mask],
    ) -> None:
        # The figures and notes of scenarios that nobody asked for would only distract.
        variants = [replace(contrast.variant, estimates={}) for _, contrast in tried]
        super().__init__(scenario, {info.name: info}, [base, *variants], seed, [(BASE,)])
        self.base = base[info.name]
        self._metric, self._masks = info, masks
        self._tried = _ranked(tried, info.name)
        moves = {step.name: contrast[info.name] for step, contrast in tried}
        self.numbers = replace(
            filled(blank_numbers(scenario, {"change": list(moves)}, self.metrics), {(BASE,): base}),
            read=lambda cell, _: self.base if cell == (BASE,) else moves.get(cell[0], NOT_ALLOWED),
        )
        rows = [
            (
                s.parameter,
                s.change,
                s.direction,
                s.kind,
                *c[info.name],
                c.verdict(info.name),
                c.why_not(info.name) or " ".join(sentences({k: masks[k] for k in s.overrides if k in masks})),
                c.variant.trials,
            )
            for s, c in self._tried
        ]
        self.table = pd.DataFrame(rows, columns=_COLUMNS).astype({"trials": "Int64"})

    def chart(self, numbers: Numbers, measures: Sequence[Measure]) -> Chart:
        return tornado_chart(numbers, measures[0], self.table)

    def sheet(self) -> display.TextTable:
        info = self._metric
        moving = [pair for pair in self._tried if _size(pair[1], info.name)]
        # The switches are what a group argues over, so they are shown however far down they come.
        shown = [pair for place, pair in enumerate(moving) if place < _MAX_SHOWN or pair[0].kind == "switch"]
        rows = [
            [
                step.parameter,
                step.change,
                phrases.full(c[info.name], info, signed=True),
                c.verdict(info.name),
                step.kind,
            ]
            for step, c in shown
        ]
        rest = len(moving) - len(shown)
        more = [f"The full table has {rest:,} smaller change{'s' if rest > 1 else ''}."] if rest > 0 else []
        title = self._title(f"what moves {info.name} from {phrases.brief(self.base, info)}")
        header = ["parameter", "change", "difference", "verdict", "kind"]
        return display.TextTable(
            title, header, rows, [*more, *self.notes], (2,), is_truncated=len(rows) < len(self.table)
        )

    def _having(self, verdict: str) -> list[tuple[Step, Contrast]]:
        found = [pair for pair in self._tried if pair[1].verdict(self._metric.name) == verdict]
        return sorted(found, key=lambda pair: -_size(pair[1], self._metric.name))

    def remarks(self) -> list[str]:
        name, notes = self._metric.name, []
        unseen = [pair for pair in self._having(TOO_SMALL) if not _size(pair[1], name)]
        if nil := self._having(NIL):
            notes.append(f"Changes with no effect: {len(nil):,} of {len(self._tried):,}.")
        if len({key for step, _ in nil for key in step.overrides}) > MAX_SEARCHED:
            notes[-1] += " To learn what masks one of them, name it in `only`."
        masked = sentences(self._masks)
        notes += masked[:_MAX_MASKS]
        if len(masked) > _MAX_MASKS:
            notes.append("The full table says what masks others.")
        if unseen:
            notes.append(f"Changes whose effect, if any, was too rare to be seen: {len(unseen):,}.")
        if marked := [f"{step.parameter} {step.change}" for step, _ in self._having(NO_FIGURE)]:
            notes.append(
                f"Not allowed or not run, for the reasons in the full table: {phrases.few(marked, '; ')}."
            )
        return notes


def _size(contrast: Contrast, metric: str) -> float:
    return 0.0 if contrast.verdict(metric) == NO_FIGURE else abs(contrast[metric].estimate)


def _ranked(tried: Sequence[tuple[Step, Contrast]], metric: str) -> list[tuple[Step, Contrast]]:
    """Each parameter's changes together, its biggest first."""
    by_parameter: dict[str, list[tuple[Step, Contrast]]] = {}
    for pair in sorted(tried, key=lambda pair: -float(f"{_size(pair[1], metric):.10g}")):
        by_parameter.setdefault(pair[0].parameter, []).append(pair)
    return [pair for pairs in by_parameter.values() for pair in pairs]

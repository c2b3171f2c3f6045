"""Paired differences between a variant and a base: exact, or sampled with common random numbers."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from montecarlo.balance.measurement import ZERO, Estimates, measure, prepared
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.estimates import mean_of
from montecarlo.engine.outcomes.tally import Outcomes, Tally
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.engine.program.metric_bounds import MetricBounds
from montecarlo.engine.program.metrics import DECIMALS, UNFINISHED, MetricInfo
from montecarlo.engine.program.program import one_question
from montecarlo.engine.sampler.kept_trials import sampler_of
from montecarlo.engine.sampler.sampler import Sampler
from montecarlo.errors import InputError, TooBigError
from montecarlo.findings import phrases
from montecarlo.findings.changes import NO_FIGURE, verdict_on
from montecarlo.findings.estimates import BASE, DIFFERENCE, NOT_ALLOWED, VARIANT
from montecarlo.runner.api import check_ending
from montecarlo.runner.options import RunOptions
from montecarlo.runner.precision import sample_until
from montecarlo.runner.progress import Progress
from montecarlo.runner.summary import unseen_notes
from montecarlo.runner.workers import WorkerPool
from montecarlo.scenario import Scenario
from montecarlo.stats import Estimate, mean_interval

# How much of each side is held at once, trial by trial.
_MAX_ROWS, _MAX_SCORES = 1 << 17, 1 << 22
# The Haybittle-Peto rule. One early look uses a 99.9% interval, so it costs the 95% at most 0.1 of coverage.
FIRST_LOOK, _STRETCH = 5_000, 3.2905 / 1.96

# For each side and metric, how often each value came up.
Tallies = dict[tuple[str, str], Tally]


@dataclass(frozen=True)
class Contrast:
    base: Estimates = field(default_factory=Estimates)
    variant: Estimates = field(default_factory=Estimates)
    differences: Mapping[str, Estimate] = field(default_factory=dict)
    # The two are proved to play alike, so neither was run.
    alike: bool = False
    # A sentence for each value that keeps the change, or a part of it, out of play.
    masks: Sequence[str] = ()

    def __getitem__(self, metric: str) -> Estimate:
        if self.alike or (metric == UNFINISHED and self.differences and metric not in self.differences):
            return ZERO
        return self.differences.get(metric, NOT_ALLOWED)

    def verdict(self, metric: str) -> str:
        return verdict_on(self[metric])

    def why_not(self, metric: str) -> str:
        if self.verdict(metric) != NO_FIGURE:
            return ""
        if self.variant.reason or metric in self.base.metrics.keys() & self.variant.metrics.keys():
            return self.variant.why_not(metric) or self.base.why_not(metric)
        return f"Only the {BASE if metric in self.base.metrics else VARIANT} has {metric}."


def solved(base: Scenario, needed: Sequence[str], plan: RunOptions) -> Estimates | None:
    """The base's exact figures, or None if the plan leads to sampling."""
    if plan.method == "sample":
        return None
    figures = measure(base, replace(plan, method="exact"), WorkerPool())
    reason = figures.reason or next(filter(None, map(figures.why_not, needed)), "")
    if reason and plan.method == "exact":
        raise (TooBigError if figures.too_big else InputError)(reason)
    return None if reason else figures


class PairedRun:
    """A base scenario, compared with any number of variants.

    With `needed` metrics, it compares only those.
    """

    def __init__(
        self,
        base: Scenario,
        exact: Estimates | None,
        needed: Sequence[str],
        plan: RunOptions,
        pool: WorkerPool,
        *,
        with_notes: bool = True,
    ) -> None:
        self._with_notes = with_notes
        self._given, self._plan = prepared(base, plan)
        self._exact, self._needed, self._pool = exact, needed, pool
        self._remembered: dict[range, dict[str, Array]] = {}

    @one_question()
    def against(self, variant: Scenario, bar: float = 0) -> Contrast:
        """Sampling stops early if the first needed metric is sure to move by less than `bar`."""
        try:
            if self._is_alike(variant):
                return Contrast(alike=True)
            if self._exact is not None:
                figures = measure(variant, replace(self._plan, method="exact"), WorkerPool())
                complete = not figures.reason and not any(map(figures.why_not, self._needed))
                if complete or self._plan.method == "exact":
                    return Contrast(self._exact, figures, _exact_differences(self._exact, figures))
            # An exact figure less a sampled one would lose the pairing, so both sides are sampled.
            return self._sampled(variant, bar)
        except InputError as error:
            return Contrast(variant=Estimates(reason=phrases.one_line(error)))

    def tallies(self, other: Sampler, trials: range, advance: Callable[[int], Any] | None = None) -> Tallies:
        tallies: Tallies = defaultdict(Tally)
        rows = max(1, min(_MAX_ROWS, _MAX_SCORES // max(len(self._sampler.metrics), len(other.metrics))))
        for chunk in (trials[first : first + rows] for first in range(0, len(trials), rows)):
            if chunk not in self._remembered:
                if len(chunk) + sum(map(len, self._remembered)) > rows:
                    self._remembered.clear()
                self._remembered[chunk] = self._sampler.scores(chunk)
            for key, values in self._columns(self._remembered[chunk], other.scores(chunk)).items():
                distinct, counts = np.unique(values, return_counts=True)
                tallies[key].add(Outcomes({key[1]: distinct}, counts))
            if advance:
                advance(len(chunk))
        return tallies

    def _is_alike(self, variant: Scenario) -> bool:
        """Under best tactics, a rule counts if any option would bring it into play."""
        if not (tactics := self._plan.tactics):
            return self._equivalence.holds_for(variant)
        has_one_goal = variant.tactics_goal() == self._given.tactics_goal()
        return has_one_goal and self._equivalence.holds_for(tactics.game(variant))

    def _played(self, scenario: Scenario) -> tuple[Scenario, tuple[str, ...]]:
        """With the tactics that were asked for, and the notes on them."""
        return self._plan.tactics(scenario)[:2] if self._plan.tactics else (scenario, ())

    @cached_property
    def _equivalence(self) -> Equivalence:
        return Equivalence(self._plan.tactics.game(self._given) if self._plan.tactics else self._given)

    @cached_property
    def _sampler(self) -> Sampler:
        return sampler_of(self._played(self._given)[0], self._plan.seed)

    def _columns(
        self, before: Mapping[str, Array], after: Mapping[str, Array]
    ) -> dict[tuple[str, str], Array]:
        wanted = [*(self._needed or {**before, **after}), *self._plan.precision, UNFINISHED]
        columns: dict[tuple[str, str], Array] = {}
        for name in dict.fromkeys(wanted):
            columns |= {(side, name): s[name] for side, s in ((BASE, before), (VARIANT, after)) if name in s}
            if (name in before and name in after) or (name == UNFINISHED and name in {**before, **after}):
                moved = np.subtract(after.get(name, 0), before.get(name, 0), dtype=float)
                columns[DIFFERENCE, name] = moved.round(DECIMALS)
        return columns

    def _sampled(self, variant: Scenario, bar: float) -> Contrast:
        (base, base_notes), (variant, notes) = self._played(self._given), self._played(variant)
        variant, plan = prepared(variant, replace(self._plan, tactics=None))
        if not self._plan.tactics:
            self._equivalence.program_of(variant)
        other = sampler_of(variant, plan.seed)
        metrics = {**other.metrics, **self._sampler.metrics}
        tallies: Tallies = defaultdict(Tally)

        def add(part: Tallies) -> None:
            for key, tally in part.items():
                tallies[key].add(tally)

        def sample(trials: range) -> None:
            trials = range(max(trials.start, played), trials.stop)
            with Progress(len(trials), "trials", shown=plan.progress) as advance:
                if self._pool.is_alone:
                    add(self.tallies(other, trials, advance))
                    return
                shares = self._pool.shares(trials, other.chunk)

                def take(number: int, part: Tallies) -> None:
                    add(part)
                    advance(len(shares[number]))

                self._pool.each(_share, [(base, variant, self._needed, plan, s) for s in shares], take)

        def difference(name: str) -> Estimate:
            return _sampled_difference(tallies, metrics[name])

        def seen(name: str) -> list[tuple[MetricBounds, Array]]:
            sides = {BASE: self._sampler.bounds, VARIANT: other.bounds}
            return [
                (own[name], tallies[side, name].margin(name)[0]) for side, own in sides.items() if name in own
            ]

        played, settled = 0, {}
        shortfall: tuple[str, ...] = ()
        if bar and (first := self._needed[0]) in other.metrics:
            sample(range(FIRST_LOOK))
            played = trials = FIRST_LOOK
            early = _stretched(difference(first), metrics[first])
            if -bar < early.ci_low and early.ci_high < bar:
                settled = {first: early}
        if not settled:
            trials, shortfall = sample_until(plan.precision, plan.trials, sample, difference, seen)
        return Contrast(
            _figures(base, self._sampler, tallies, BASE, trials, (*base_notes, *shortfall), self._with_notes),
            _figures(variant, other, tallies, VARIANT, trials, (*notes, *shortfall), self._with_notes),
            {name: difference(name) for side, name in list(tallies) if side == DIFFERENCE} | settled,
        )


def _share(
    base: Scenario, variant: Scenario, needed: Sequence[str], plan: RunOptions, trials: range
) -> Tallies:
    return PairedRun(base, None, needed, plan, WorkerPool()).tallies(Sampler(variant, plan.seed), trials)


def _figures(
    scenario: Scenario,
    sampler: Sampler,
    tallies: Tallies,
    side: str,
    trials: int,
    notes: tuple[str, ...],
    with_notes: bool,
) -> Estimates:
    estimates = {
        name: mean_of(*tallies[side, name].margin(name), info)
        for name, info in sampler.metrics.items()
        if (side, name) in tallies
    }
    check_ending(scenario, estimates.get(UNFINISHED, ZERO).estimate)
    if not with_notes:
        return Estimates(sampler.metrics, estimates, "sample", trials)
    unseen = [
        (name, note)
        for name, mean in estimates.items()
        if not sampler.metrics[name].is_chance and name in sampler.bounds
        for note in unseen_notes(sampler.bounds[name], *tallies[side, name].margin(name), mean)
    ]
    return Estimates(sampler.metrics, estimates, "sample", trials, (*notes, *scenario.notes()), unseen=unseen)


def _sampled_difference(tallies: Tallies, info: MetricInfo) -> Estimate:
    values, counts = tallies[DIFFERENCE, info.name].margin(info.name)
    if info.is_chance and abs(values).max() <= 1:
        return mean_interval(values, counts, low=-1, high=1)
    if len(values) > 1:
        return mean_interval(values, counts)
    # No trial told them apart, but a rare one might, and by as much as the metric itself varies.
    spread = float(np.ptp(tallies[BASE, info.name].margin(info.name)[0].astype(float))) or 1.0
    seen, reach = float(values[0]) + 0.0, spread * mean_interval([0], counts).ci_high
    return Estimate(seen, seen - reach, seen + reach)


def _stretched(difference: Estimate, info: MetricInfo) -> Estimate:
    found, low, high = difference
    most = 1.0 if info.is_chance else math.inf
    return Estimate(
        found, max(-most, found - _STRETCH * (found - low)), min(most, found + _STRETCH * (high - found))
    )


def _exact_differences(base: Estimates, variant: Estimates) -> dict[str, Estimate]:
    differences = {}
    for name in {**base.estimates, **variant.estimates}:
        before, after = base[name].estimate, variant[name].estimate
        if not math.isnan(moved := 0.0 if same(before, after) else after - before):
            differences[name] = Estimate(moved, moved, moved)
    return differences


def same(one: float, other: float) -> bool:
    """Whether two exact figures differ by no more than the rounding of their sums."""
    return math.isclose(one, other, rel_tol=1e-11, abs_tol=1e-14)

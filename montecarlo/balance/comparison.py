"""compare: what a variant changes, on the same luck as its base."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from montecarlo import display
from montecarlo.balance.base import BalanceResult
from montecarlo.balance.cases import Case, case_of
from montecarlo.balance.masks import masked_differences
from montecarlo.balance.measurement import (
    Estimates,
    all_metrics,
    blank_numbers,
    filled,
    measure,
    resolve_metrics,
)
from montecarlo.balance.pairs import Contrast, PairedRun, solved
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.engine.program.program import one_question
from montecarlo.errors import InputError, InputWarning
from montecarlo.findings import phrases
from montecarlo.findings.changes import NO_FIGURE, SIDES, comparison_chart
from montecarlo.findings.estimates import BASE, DIFFERENCE, VARIANT, Measure, Numbers
from montecarlo.findings.finding import Chart, Passage
from montecarlo.params.inventory import parameters
from montecarlo.params.overrides import flattened
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario
from montecarlo.scenario.function import ScenarioLike, as_scenario, is_function

_COLUMNS = ["base", "variant", "difference", "ci_low", "ci_high", "verdict", "reason"]
_MAX_MASKS = 2


@runtime_checkable
class SetOfRules(Protocol):
    """The interface of the house rules that `load_house_rules` returns."""

    def overrides_for(self, scenario: Scenario) -> Mapping[str, Any]: ...


@one_question()
def compare(
    base: ScenarioLike,
    variant: ScenarioLike | Mapping[str, Any] | SetOfRules,
    *,
    metric: str | Sequence[str] | None = None,
    **options: Any,
) -> "Comparison":
    """Find what a change does. The variant is a scenario, a dict of overrides, or house rules.

    Both sides meet the same dice, so the interval is that of the difference, trial by trial, and a
    `precision` applies to it. `metric` keeps one metric or a few. The other keywords are those of `run`.

    >>> from montecarlo.gurps import March
    >>> compare(March(), {"pace": 3}, method="exact").finding("collapsed")
    'The chance that the character collapses drops from 9.99% to 0.11%, by 9.88 percentage points.'
    """
    base, variant = as_scenario(base), as_scenario(variant) if is_function(variant) else variant
    plan, own = RunOptions.of(options), metrics_of(base)
    case = _variant_of(base, variant)
    other = case.scenario
    kept, plan = resolve_metrics(phrases.names(metric), plan, base, [other])
    needed = [info.name for info in kept]
    contrast = Contrast(variant=Estimates(reason=case.reason))
    if plan.tactics:
        plan.tactics.warn_of_overridden(base, flattened(type(base), case.overrides))
    with plan.pool() as pool:
        exact = solved(base, [name for name in needed if name in own], plan)
        if other is not None:
            metrics_of(other)  # a slip in its own rules is raised, not marked
            contrast = PairedRun(base, exact, needed, plan, pool).against(other)
        if not contrast.base.method:
            alone = exact or measure(base, replace(plan, method="sample"), pool)
            if alone.reason:
                raise InputError(alone.reason)
            contrast = replace(contrast, base=alone, variant=alone if contrast.alike else contrast.variant)
    metrics = {info.name: info for info in kept} or all_metrics([contrast.base, contrast.variant])
    if other is not None and not (contrast.variant.reason or plan.tactics):
        contrast = replace(contrast, masks=_masks(base, other, variant, contrast.alike))
    return Comparison(base, other, _name_of(base, other, variant), metrics, contrast, plan.seed)


def _masks(base: Scenario, other: Scenario, given: Any, alike: bool) -> list[str]:
    """What masks the whole change, or one override of several."""
    keys = list(flattened(type(base), given)) if isinstance(given, Mapping) else []
    if alike:
        return masked_differences(base, other)
    return masked_differences(base, other, keys) if len(keys) > 1 else []


def _variant_of(base: Scenario, variant: Any) -> Case:
    if isinstance(variant, Scenario):
        return Case({}, {}, variant)
    if isinstance(variant, Mapping):
        return case_of(base, variant, {})
    if isinstance(variant, SetOfRules):
        if not (overrides := variant.overrides_for(base)):
            message = f"None of these house rules is a rule of {base.scenario_name}, so nothing changes."
            warnings.warn(message, InputWarning, stacklevel=3)
        return case_of(base, overrides, {})
    if isinstance(variant, str | PathLike):
        raise InputError(
            f"Read the variant first: mc.compare(base, mc.load_house_rules({str(variant)!r})) for house "
            f"rules, or mc.compare(base, mc.load({str(variant)!r})) for a scenario."
        )
    raise InputError(
        f"A variant is a scenario, overrides such as {{'pace': 3}}, or house rules, not {variant!r}."
    )


def _name_of(base: Scenario, other: Scenario | None, given: Any) -> str:
    if isinstance(given, Mapping):
        changes = dict(given)
    elif not isinstance(given, Scenario):
        return str(getattr(given, "name", "") or "the house rules")
    elif type(given) is not type(base):
        return given.scenario_name
    else:
        before = {each.key: each.value for each in parameters(base)}
        changes = {p.key: p.value for p in parameters(given) if p.value != before.get(p.key, p.default)}
    words = [f"{key} = {phrases.shown(phrases.label(value))}" for key, value in changes.items()]
    return phrases.few(words) or ("itself" if other == base else "a variant")


class Comparison(BalanceResult):
    """`table` is indexed by metric. Its `verdict` is "real", "too small to tell", "nil" or "no figure"."""

    def __init__(
        self,
        base: Scenario,
        variant: Scenario | None,
        name: str,
        metrics: Mapping[str, MetricInfo],
        contrast: Contrast,
        seed: int,
    ) -> None:
        super().__init__(base, metrics, [contrast.base, contrast.variant], seed, [(BASE,), (VARIANT,)])
        # None if the rules forbid it.
        self.variant = variant
        self._name, self.contrast = name, contrast
        mark = "is not allowed" if variant is None else "could not be run"
        self.failure = contrast.variant.reason and f"The variant {mark}. {contrast.variant.reason}"
        sides = filled(
            blank_numbers(base, SIDES, metrics), {(BASE,): contrast.base, (VARIANT,): contrast.variant}
        )
        self.numbers = replace(
            sides,
            read=lambda cell, each: (
                contrast[each.metric] if cell == (DIFFERENCE,) else sides.read(cell, each)
            ),
            is_difference=lambda cell: cell == (DIFFERENCE,),
        )
        rows = [
            (
                contrast.base[m][0],
                contrast.variant[m][0],
                *contrast[m],
                contrast.verdict(m),
                contrast.why_not(m),
            )
            for m in metrics
        ]
        self.table = pd.DataFrame(rows, index=pd.Index(list(metrics), name="metric"), columns=_COLUMNS)

    def chart(self, numbers: Numbers, measures: Sequence[Measure]) -> Chart:
        contrast = self.contrast
        known = [each for each in measures if contrast.verdict(each.metric) != NO_FIGURE]
        chart = comparison_chart(numbers, known or measures)
        if not known:
            why = contrast.why_not(measures[0].metric) if len(measures) == 1 else "The two share no metric."
            return replace(chart, headline=self.failure or why, sentence=Passage(self.failure or why))
        text = (
            "The change is nil: the two play every trial alike."
            if contrast.alike and known[1:]
            else chart.sentence.text
        )
        return replace(chart, sentence=Passage(text, (*chart.sentence.caveats, *contrast.masks[:_MAX_MASKS])))

    def _measures(self, metric: str | None) -> list[Measure]:
        """With none named, all of them."""
        one = super()._measures
        return one(metric) if metric is not None else [one(name)[0] for name in self.metrics]

    def sheet(self) -> display.TextTable:
        contrast = self.contrast
        rows = [
            [
                name,
                phrases.brief(contrast.base[name], info),
                phrases.brief(contrast.variant[name], info),
                phrases.full(contrast[name], info, signed=True),
                contrast.verdict(name),
            ]
            for name, info in self.metrics.items()
        ]
        header = ["metric", "base", "variant", "difference", "verdict"]
        return display.TextTable(self._title(f"against {self._name}"), header, rows, self.notes, (1, 2, 3))

    def remarks(self) -> list[str]:
        if self.contrast.variant.reason or self.contrast.alike:
            return [self.finding()]
        one_sided = [name for name in self.metrics if self.contrast.why_not(name)]
        if len(one_sided) == 1:
            return [*self.contrast.masks, self.contrast.why_not(one_sided[0])]
        advice = f"No difference can be given for {phrases.few(one_sided)}. The table says why."
        return [*self.contrast.masks, *([advice] if one_sided else [])]

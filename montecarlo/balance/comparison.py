"""compare: what a variant changes, on the same luck as its base."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import pandas as pd

from montecarlo import display, plots
from montecarlo.balance import phrases
from montecarlo.balance.base import BalanceResult, with_caveat
from montecarlo.balance.cases import changed
from montecarlo.balance.masks import masked_differences
from montecarlo.balance.measurement import Estimates, all_metrics, measure, resolve_metrics
from montecarlo.balance.pairs import NIL, NO_FIGURE, REAL, TOO_SMALL, Contrast, PairedRun, solved
from montecarlo.engine.program.metrics import MetricInfo, metrics_of
from montecarlo.errors import InputError, InputWarning
from montecarlo.params.inventory import parameters
from montecarlo.params.overrides import flattened
from montecarlo.runner.options import RunOptions
from montecarlo.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = ["base", "variant", "difference", "ci_low", "ci_high", "verdict", "reason"]
_MAX_DRAWN, _MAX_MASKS = 12, 2


@runtime_checkable
class SetOfRules(Protocol):
    """The interface of the house rules that `load_house_rules` returns."""

    def overrides_for(self, scenario: Scenario) -> Mapping[str, Any]: ...


def compare(
    base: Scenario,
    variant: Scenario | Mapping[str, Any] | SetOfRules,
    *,
    metric: str | Sequence[str] | None = None,
    **options: Any,
) -> "Comparison":
    """Find what a change does. The variant is a scenario, a dict of overrides, or house rules.

    Both sides meet the same dice, so the interval is that of the difference, trial by trial, and a
    `precision` applies to it. `metric` keeps one metric or a few. The other keywords are those of `run`.

    >>> from montecarlo.gurps import March
    >>> compare(March(), {"pace": 3}, method="exact").finding("collapsed")
    'The variant lowers the chance that he collapses from 9.994% to 0.1129%, a change of -9.881 points.'
    """
    plan, own = RunOptions.of(options), metrics_of(base)
    other, reason = _variant_of(base, variant)
    kept, plan = resolve_metrics(phrases.names(metric), plan, base, [other])
    needed = [info.name for info in kept]
    contrast = Contrast(variant=Estimates(reason=reason))
    with plan.pool() as pool:
        exact = solved(base, [name for name in needed if name in own], plan)
        if other is not None:
            metrics_of(other)  # a slip in its own rules is raised, not marked
            contrast = PairedRun(base, exact, needed, plan, pool).against(other)
        if not contrast.base.method:
            alone = exact or measure(base, needed, replace(plan, method="sample"), pool)
            if alone.reason:
                raise InputError(alone.reason)
            contrast = replace(contrast, base=alone, variant=alone if contrast.alike else contrast.variant)
    metrics = {info.name: info for info in kept} or all_metrics([contrast.base, contrast.variant])
    if other is not None and not contrast.variant.reason:
        contrast = replace(contrast, masks=_masks(base, other, variant, contrast.alike))
    return Comparison(base, other, _name_of(base, other, variant), metrics, contrast, plan.seed)


def _masks(base: Scenario, other: Scenario, given: Any, alike: bool) -> list[str]:
    """What masks the whole change, or one override of several."""
    keys = list(flattened(type(base), given)) if isinstance(given, Mapping) else []
    if alike:
        return masked_differences(base, other)
    return masked_differences(base, other, keys) if len(keys) > 1 else []


def _variant_of(base: Scenario, variant: Any) -> tuple[Scenario | None, str]:
    if isinstance(variant, Scenario):
        return variant, ""
    if isinstance(variant, Mapping):
        return changed(base, variant)
    if isinstance(variant, SetOfRules):
        if not (overrides := variant.overrides_for(base)):
            message = f"None of these house rules is a rule of {base.scenario_name}, so nothing changes."
            warnings.warn(message, InputWarning, stacklevel=3)
        return changed(base, overrides)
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
    words = [f"{key} = {phrases.value(phrases.label(value))}" for key, value in changes.items()]
    return phrases.listed(words, ", ") or ("itself" if other == base else "a variant")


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
        super().__init__(base, metrics, [contrast.base, contrast.variant], seed)
        # None if the rules forbid it.
        self.variant = variant
        self._name, self.contrast = name, contrast
        self.failure = self.finding() if contrast.variant.reason else ""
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

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """A pair of bars for one metric, or for each of the first dozen."""
        infos = list(self.metrics.values())[:_MAX_DRAWN] if metric is None else [self._info(metric)]
        infos = [info for info in infos if self.contrast.verdict(info.name) != NO_FIGURE] or infos
        table = self.table.loc[[info.name for info in infos]].assign(
            percent=[info.is_chance for info in infos], unit=[info.unit for info in infos]
        )
        caveats = [f"({info.name}: {info.caveat})" for info in infos if info.caveat and len(self.metrics) > 1]
        title = self._verdict(metric) if metric else " ".join([self._verdict(None), *caveats[:1]])
        return plots.differences(table, ax=ax, title=title)

    def finding(self, metric: str | None = None) -> str:
        """Of one metric, or with none named, which of them change."""
        masks = self.contrast.masks[:_MAX_MASKS] if self.contrast.alike else ()
        return " ".join([self._verdict(metric), *masks])

    def _verdict(self, metric: str | None) -> str:
        contrast = self.contrast
        if contrast.variant.reason:
            mark = "is not allowed" if self.variant is None else "could not be run"
            return f"The variant {mark}. {contrast.variant.reason}"
        if metric is not None or len(self.metrics) == 1:
            info = self._info(metric)
            return with_caveat(self._of_one(info), info)
        if contrast.alike:
            return "The change is nil: the two play every trial alike."
        real = [name for name in self.metrics if contrast.verdict(name) == REAL]
        ways = {
            verb: [name for name in real if sign * contrast[name].estimate > 0]
            for verb, sign in (("raises", 1), ("lowers", -1))
        }
        if real:
            moves = [f"{verb} {phrases.listed(names, ', ')}" for verb, names in ways.items() if names]
            return f"The variant {'. It '.join(moves)}."
        if any(contrast.verdict(name) == TOO_SMALL for name in self.metrics):
            return f"Any change is too small to tell in {self.trials:,} trials."
        return "The change is nil in every figure." if contrast.differences else "The two share no metric."

    def sheet(self) -> display.TextTable:
        contrast = self.contrast
        rows = [
            [
                name,
                phrases.bare(contrast.base[name], info),
                phrases.bare(contrast.variant[name], info),
                phrases.change(contrast[name], info),
                contrast.verdict(name),
            ]
            for name, info in self.metrics.items()
        ]
        header = ["metric", "base", "variant", "difference", "verdict"]
        return display.TextTable(self._title(f"against {self._name}"), header, rows, self.notes, (1, 2, 3))

    def _of_one(self, info: MetricInfo) -> str:
        difference, verdict = self.contrast[info.name], self.contrast.verdict(info.name)
        before, after = (
            phrases.bare(f[info.name], info) for f in (self.contrast.base, self.contrast.variant)
        )
        change = phrases.change(difference, info)
        if verdict == NO_FIGURE:
            return self.contrast.why_not(info.name)
        if verdict == NIL:
            return f"The variant leaves {info.meaning} at {before}: the change is nil."
        if verdict == TOO_SMALL:
            return f"Any change in {info.meaning} is too small to tell in {self.trials:,} trials: {change}."
        way = "raises" if difference.estimate > 0 else "lowers"
        real = "" if self.trials is None else "real "
        return f"The variant {way} {info.meaning} from {before} to {after}, a {real}change of {change}."

    def remarks(self) -> list[str]:
        if self.contrast.variant.reason or self.contrast.alike:
            return [self.finding()]
        one_sided = [name for name in self.metrics if self.contrast.why_not(name)]
        if len(one_sided) == 1:
            return [*self.contrast.masks, self.contrast.why_not(one_sided[0])]
        advice = f"No difference can be given for {phrases.listed(one_sided, ', ')}. The table says why."
        return [*self.contrast.masks, *([advice] if one_sided else [])]

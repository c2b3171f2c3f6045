"""A result's summary table, and the phrases in its title and notes."""

import re
from collections.abc import Mapping, Sequence

from montecarlo.display import TextTable
from montecarlo.engine.outcomes.tally import Conditions
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.stats import Estimate, format_figures

_MAX_NAMED = 6


def summary_table(
    title: str, metrics: Mapping[str, MetricInfo], estimates: Mapping[str, Estimate], notes: Sequence[str]
) -> TextTable:
    sampled = any(estimate.ci_low != estimate.ci_high for estimate in estimates.values())
    rows = []
    for name, info in metrics.items():
        figure, low, high = format_figures(estimates[name], percent=info.is_chance)
        meaning = f"{info.meaning} ({info.unit})" if info.unit else info.meaning
        rows.append([name, figure, *([f"{low} to {high}"] if sampled else []), meaning])
    header = ["metric", "estimate", "95% interval", "meaning"] if sampled else ["metric", "value", "meaning"]
    return TextTable(title, header, rows, notes, figures=range(1, len(header) - 1))


def conditions(wanted: Conditions) -> str:
    def values(allowed: Sequence[float]) -> str:
        few = len(allowed) <= _MAX_NAMED
        return (
            " or ".join(map(str, allowed))
            if few
            else f"any of {len(allowed)} values from {allowed[0]} to {allowed[-1]}"
        )

    return " and ".join(f"{name} = {values(allowed)}" for name, allowed in wanted.items())


def assumptions(keys: Sequence[str]) -> str:
    # The members of a force share their parameters, so each is named once.
    names = list(dict.fromkeys(re.sub(r"\.\d+(?=\.)", "", key) for key in keys))
    more = f" and {len(names) - _MAX_NAMED} more, which `describe` marks" if len(names) > _MAX_NAMED else ""
    return (
        f"These numbers are assumed, since the rule text gives none: {', '.join(names[:_MAX_NAMED])}{more}."
    )

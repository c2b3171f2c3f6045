"""A result's summary table, and the phrases in its title and notes."""

import re
from collections.abc import Mapping, Sequence

from montecarlo.display import TextTable
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.tally import Conditions
from montecarlo.engine.program.metric_bounds import MetricBounds
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import some_of
from montecarlo.stats import Estimate, format_figures

_MAX_NAMED = 6


def summary_table(
    title: str,
    metrics: Mapping[str, MetricInfo],
    estimates: Mapping[str, Estimate],
    notes: Sequence[str],
    remarks: Mapping[str, str],
) -> TextTable:
    sampled = any(estimate.ci_low != estimate.ci_high for estimate in estimates.values())
    rows = []
    for name, info in metrics.items():
        figure, low, high = format_figures(estimates[name], percent=info.is_chance)
        meaning = f"{info.meaning} ({info.unit})" if info.unit else info.meaning
        if name in remarks:
            meaning += f" [{remarks[name]}]"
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


def unseen_notes(bounds: MetricBounds, values: Array, counts: Array, mean: Estimate) -> list[str]:
    return [
        f"No trial gave {'above' if value > seen else 'below'} {_plain(seen)}, "
        f"but the rules may allow about {_plain(value)}. If that happens, however rarely, "
        "the mean may lie outside its interval. Run more trials, or use the exact method."
        for value, seen in bounds.unseen(values, counts, mean)
    ]


def _plain(value: float) -> str:
    return format_figures(Estimate(value, value, value))[0]


def played_out(chance: Estimate, least: float, most: float) -> str:
    """Where a chance could lie if no trial were cut off, with no more digits than that deserves."""
    half = max((chance.ci_high - chance.ci_low) / 2, (most - least) / 10)
    low, high = (
        format_figures(Estimate(end, end - half, end + half), percent=True)[0] for end in (least, most)
    )
    return f"could be {low} to {high} without the cut-off"


def cut_off_note(names: Sequence[str], share: Estimate, limits: Sequence[str]) -> str:
    return (
        f"The cut-off stops {format_figures(share, percent=True)[0]} of trials, "
        "which count as they then stood. "
        f"Played out, they could move {some_of(names, _MAX_NAMED)} by up to that much. "
        f"Raise {' or '.join(limits) or 'the step limit'} to find out."
    )


def assumptions(keys: Sequence[str]) -> str:
    # The members of a force share their parameters, so each is named once.
    names = list(dict.fromkeys(re.sub(r"\.\d+(?=\.)", "", key) for key in keys))
    more = ", which `describe` marks" if len(names) > _MAX_NAMED else ""
    return f"These numbers are assumed, since the rule text gives none: {some_of(names, _MAX_NAMED)}{more}."

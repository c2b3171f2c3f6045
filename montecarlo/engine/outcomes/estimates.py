"""Estimates from weighted values. Whole weights are counts of trials; fractional ones are exact."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError, suggest
from montecarlo.stats import Estimate, chance_interval, mean_interval

if TYPE_CHECKING:
    import pandas as pd

View = Literal["exactly", "at_least", "at_most"]
ESTIMATE_COLUMNS = list(Estimate._fields)


def chance_of(hits: Any, total: Any) -> Estimate:
    if isinstance(total, np.integer):
        return chance_interval(int(hits), int(total))
    chance = min(float(hits / total), 1.0)
    return Estimate(chance, chance, chance)


def mean_of(values: Array, weights: Array, info: MetricInfo) -> Estimate:
    if info.is_chance:
        return chance_of(weights[values].sum(), weights.sum())
    if weights.dtype.kind == "f":
        mean = float(values[0] if len(values) == 1 else values @ weights / weights.sum())
        return Estimate(mean, mean, mean)
    return mean_interval(values, weights, low=0 if info.never_negative and values[0] >= 0 else -np.inf)


def odds_table(
    values: Array, weights: Array, view: View, bins: Iterable[float] | None = None
) -> "pd.DataFrame":
    import pandas as pd

    if view not in get_args(View):
        raise InputError(f"There is no view {view!r}. {suggest(str(view), get_args(View))}")
    if bins is not None:
        return _binned(values, weights, view, np.array(list(bins), float))
    if values.dtype == bool:  # "never seen" is a finding too, and has its interval
        values, weights = np.array([False, True]), np.array([weights[~values].sum(), weights[values].sum()])
    hits = {"exactly": weights, "at_most": weights.cumsum(), "at_least": weights[::-1].cumsum()[::-1]}[view]
    total = weights.sum() if view == "exactly" else hits.max()
    return pd.DataFrame([chance_of(some, total) for some in hits], index=values, columns=ESTIMATE_COLUMNS)


def _binned(values: Array, weights: Array, view: View, edges: Array) -> "pd.DataFrame":
    if len(edges) < 2 or not (
        np.all(np.diff(edges) > 0) and edges[0] <= values[0] and values[-1] <= edges[-1]
    ):
        raise InputError(f"bins must be rising edges that reach from {values[0]:g} to {values[-1]:g}.")
    binned = np.zeros(len(edges) - 1, weights.dtype)
    np.add.at(binned, np.searchsorted(edges[1:-1], values, side="right"), weights)
    return odds_table((edges[1:] + edges[:-1]) / 2, binned, view).assign(width=np.diff(edges))[binned > 0]

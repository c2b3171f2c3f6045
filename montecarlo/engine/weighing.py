"""Estimates from weighted values. Whole weights are counts of trials; fractional ones are exact."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from montecarlo.engine.scoring import MetricInfo
from montecarlo.engine.tape import Array
from montecarlo.errors import InputError, suggest
from montecarlo.stats import Estimate, chance_interval, mean_interval

View = Literal["exactly", "at_least", "at_most"]
ESTIMATE_COLUMNS = pd.Index(Estimate._fields)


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


def odds_table(values: Array, weights: Array, view: View) -> pd.DataFrame:
    if view not in get_args(View):
        raise InputError(f"There is no view {view!r}. {suggest(str(view), get_args(View))}")
    if values.dtype == bool:  # "never seen" is a finding too, and has its interval
        values, weights = np.array([False, True]), np.array([weights[~values].sum(), weights[values].sum()])
    hits = {"exactly": weights, "at_most": weights.cumsum(), "at_least": weights[::-1].cumsum()[::-1]}[view]
    total = weights.sum() if view == "exactly" else hits.max()
    return pd.DataFrame([chance_of(some, total) for some in hits], index=values, columns=ESTIMATE_COLUMNS)

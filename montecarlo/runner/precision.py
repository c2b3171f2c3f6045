"""Samples until chosen intervals are narrow enough."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.metric_bounds import MetricBounds
from montecarlo.engine.program.metrics import MetricInfo
from montecarlo.errors import InputError, InputWarning
from montecarlo.params.names import NameTable
from montecarlo.stats import Estimate

DEFAULT_CAP = 100_000_000
# Stopping as soon as an interval is narrow favours lucky ones. A big first batch, and few looks after it,
# each aimed a little past the goal, keep that from costing coverage.
_FIRST_LOOK, _SPARE, _LEAST_GROWTH, _MAX_GROWTH = 10_000, 1.1, 1.25, 10.0
# A long run of bad luck has so loose a bound that it is searched for in no more trials than a plain run has.
_LONGEST_SEARCH = 100_000


def checked_precision(precision: Any) -> dict[str, float]:
    if precision is None:
        return {}
    if not isinstance(precision, Mapping) or not precision:
        raise InputError(
            f"precision names a metric and a half-width, as in {{'collapsed': 0.001}}, not {precision!r}."
        )
    for name, half in precision.items():
        if isinstance(half, bool) or not isinstance(half, Real) or not 0 < float(half) < math.inf:
            raise InputError(f"The precision of {name} must be a number above 0, not {half!r}.")
    return {str(name): float(half) for name, half in precision.items()}


def named_precision(precision: Mapping[str, float], metrics: Mapping[str, MetricInfo]) -> dict[str, float]:
    """The precision under the metrics' own spellings."""
    found = [(NameTable(metrics).find(name, "metric"), half) for name, half in precision.items()]
    for info, half in found:
        if info.is_chance and half >= 0.5:
            raise InputError(
                f"{info.name} is a chance from 0 to 1, so a precision of {half:g} says nothing. "
                f"For {half:g}%, give {half / 100:g}."
            )
    return {info.name: half for info, half in found}


def sample_until(
    precision: Mapping[str, float],
    cap: int,
    sample: Callable[[range], Any],
    estimate: Callable[[str], Estimate],
    seen: Callable[[str], Iterable[tuple[MetricBounds, Array]]] = lambda _: (),
) -> tuple[int, tuple[str, ...]]:
    """Call `sample` on more trials until each interval is within its precision, or up to `cap`.

    `seen` gives the bounds and the values so far of each metric behind a figure. Sampling also goes on while
    a value that has not come up could move the figure by its precision.

    Gives the trials run, and a note if they were too few. Where it looks depends on the figures alone, so
    workers cannot change it.
    """
    done, goal = 0, min(cap, _FIRST_LOOK) if precision else cap
    while True:
        sample(range(done, goal))
        done = goal
        needed, wished = {}, 0.0
        for name, half in precision.items():
            misfit = _longer_side(estimate(name)) / half
            needed[name] = done * _SPARE * min(misfit, _MAX_GROWTH) ** 2 if misfit > 1 else 0.0
            for bounds, values in seen(name):
                needed[name] = max(needed[name], bounds.trials_for(half, 1, values))
                wished = max(wished, min(bounds.trials_for(half, bounds.steps, values), _LONGEST_SEARCH, cap))
        short = [name for name in precision if needed[name] > done]
        if not short and wished <= done:
            return done, ()
        if done == cap:
            asked = " and ".join(f"{name} to within {precision[name]:g}" for name in short)
            note = f"The cap of {cap:,} trials was too few to find {asked}. Give more trials to raise it."
            warnings.warn(note, InputWarning, stacklevel=4)
            return done, (note,)
        growth = max(wished, *needed.values()) / done
        goal = min(cap, 1000 * math.ceil(done * min(max(growth, _LEAST_GROWTH), _MAX_GROWTH) / 1000))


def _longer_side(figure: Estimate) -> float:
    """The longer side counts, so that the whole interval lies within the precision of the estimate."""
    return max(figure.estimate - figure.ci_low, figure.ci_high - figure.estimate)

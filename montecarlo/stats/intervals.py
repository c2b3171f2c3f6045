"""95% intervals that stay honest for rare events and skewed counts."""

from math import inf, isfinite, nan, nextafter, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from montecarlo.errors import InputError

_Z = 1.959963984540054
# The Poisson means at which so many hits or more have a chance of 5%.
_FEW_HITS_FLOOR = {1: 0.05129329438755, 2: 0.35536151069866, 3: 0.81769144716395}
_MOST_TRIALS_FOR_TWO_HITS = 50  # up to here, Brown, Cai and DasGupta leave 3 hits to Wilson
_STUDENT_T = {1: 12.7062047, 2: 4.3026527, 3: 3.1824463}


class Estimate(NamedTuple):
    """A figure and its 95% interval. All three are equal when the figure is exact."""

    estimate: float
    ci_low: float
    ci_high: float


_UNKNOWN = Estimate(nan, nan, nan)


def chance_interval(hits: int, trials: int) -> Estimate:
    """Wilson's interval, widened near the ends as Brown, Cai and DasGupta advise. NaN for no trials.

    >>> [round(figure, 5) for figure in chance_interval(0, 1000)]
    [0.0, 0.0, 0.00383]
    """
    hits, trials = int(hits), int(trials)
    if not 0 <= hits <= trials:
        raise InputError(f"Hits must be from 0 to the number of trials, not {hits:,} of {trials:,}.")
    if trials == 0:
        return _UNKNOWN
    return Estimate(hits / trials, _least_chance(hits, trials), 1 - _least_chance(trials - hits, trials))


def _least_chance(hits: int, trials: int) -> float:
    if hits == 0:
        return 0.0
    wilson = (hits + _Z**2 / 2 - _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4)) / (trials + _Z**2)
    if hits <= (3 if trials > _MOST_TRIALS_FOR_TWO_HITS else 2):
        return min(wilson, _FEW_HITS_FLOOR[hits] / trials)
    return wilson


def mean_interval(values: ArrayLike, counts: ArrayLike, *, low: float = -inf, high: float = inf) -> Estimate:
    """The mean of distinct `values`, each seen `counts` times, of a quantity that stays in [low, high].

    A score interval that leans with the skew, and has room on each side for an event too rare to have
    been seen. Give the bounds: without `low=0`, a rare count's interval reaches below 0. NaN for no trials.

    >>> [round(figure, 2) for figure in mean_interval([0, 1, 5], [700, 200, 100], low=0)]
    [0.7, 0.61, 0.8]
    """
    seen, weights = _seen(values, counts)
    trials = int(weights.sum())
    if trials == 0:
        return _UNKNOWN
    commonest = int(weights.argmax())
    mode = float(seen[commonest])
    least, greatest = float(seen.min()), float(seen.max())
    if not isfinite(greatest - least):
        return _UNKNOWN
    if (low, high) == (0, 1) and ((seen == 0) | (seen == 1)).all():
        return chance_interval(int(weights @ seen), trials)

    from_mode = seen - mode
    shift = float((weights * from_mode).sum()) / trials
    mean = mode + shift
    down, up = _score_reach(from_mode - shift, weights, trials)

    unusual = trials - int(weights[commonest])
    if unusual in _FEW_HITS_FLOOR:
        to_mode = shift * (1 - _FEW_HITS_FLOOR[unusual] / unusual)
        down, up = max(down, to_mode), max(up, -to_mode)

    unseen_size = max(greatest - mode, mode - least) or max(1.0, abs(mode))
    unseen_chance = _Z**2 / (trials + _Z**2)
    down = max(down, unseen_chance * (mean - max(low, mode - unseen_size)))
    up = max(up, unseen_chance * (min(high, mode + unseen_size) - mean))

    # A step of one float keeps a width that is lost in rounding from passing for an exact figure.
    ci_low = max(low, min(mean - down, nextafter(mean, -inf)))
    ci_high = min(high, max(mean + up, nextafter(mean, inf)))
    return Estimate(mean, float(min(ci_low, mean)), float(max(ci_high, mean)))


def _seen(values: ArrayLike, counts: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    seen, weights = np.asarray(values, dtype=np.float64), np.asarray(counts, dtype=np.float64)
    if seen.ndim != 1 or seen.shape != weights.shape or not (weights >= 0).all():
        raise InputError("A mean needs one count, 0 or more, for each value.")
    occurred = weights > 0
    return seen[occurred], weights[occurred]


def _score_reach(
    deviations: NDArray[np.float64], weights: NDArray[np.float64], trials: int
) -> tuple[float, float]:
    """How far down and up the mean may lie, if moving it by d makes the variance m2 + d * m3 / m2."""
    squares = weights * deviations * deviations
    sum_of_squares = float(squares.sum())
    if sum_of_squares == 0:
        return 0.0, 0.0
    lean = _Z**2 * float((squares * deviations).sum()) / sum_of_squares / trials / 2
    half = sqrt(lean**2 + _student_t(trials - 1) ** 2 * sum_of_squares / (trials - 1) / trials)
    return half - lean, half + lean


def _student_t(freedom: int) -> float:
    """The 97.5% point of Student's t, by Fisher's expansion, which is within 0.2% from 4 degrees up."""
    if freedom in _STUDENT_T:
        return _STUDENT_T[freedom]
    return _Z + (2.3722712 + (2.8224986 + 2.5558497 / freedom) / freedom) / freedom

"""95% intervals that keep their coverage for rare events and skewed counts."""

from math import inf, isfinite, nan, nextafter, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from montecarlo.errors import InputError

_Z = 1.959963984540054
# The Poisson means at which so many hits or more have a chance of 5%.
_FEW_HITS_FLOOR = {1: 0.05129329438755, 2: 0.35536151069866, 3: 0.81769144716395}
_MAX_TRIALS_FOR_TWO_HITS = 50  # up to here, Brown, Cai and DasGupta leave 3 hits to Wilson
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
    if hits <= (3 if trials > _MAX_TRIALS_FOR_TWO_HITS else 2):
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
    mode = float(seen[weights.argmax()])
    least, greatest = float(seen.min()), float(seen.max())
    if not isfinite(greatest - least):
        return _UNKNOWN
    if (low, high) == (0, 1) and ((seen == 0) | (seen == 1)).all():
        return chance_interval(int(weights @ seen), trials)

    # What lies above the commonest value and what lies below it each get a score interval, and the
    # two are joined in quadrature. One skew for both would undercover when rare gains offset rare losses.
    unseen = max(greatest - mode, mode - least) or max(1.0, abs(mode))
    gains = _side(seen - mode, weights, trials, unseen=min(unseen, high - mode))
    losses = _side(mode - seen, weights, trials, unseen=min(unseen, mode - low))
    mean = mode + (gains.mean - losses.mean)
    covariance = _spread_factor(trials) * 2 * gains.mean * losses.mean
    down = sqrt(gains.inward**2 + losses.outward**2 + covariance)
    up = sqrt(gains.outward**2 + losses.inward**2 + covariance)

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


class _Side(NamedTuple):
    """The mean excess on one side of the commonest value, and how much less or more it may really be."""

    mean: float
    inward: float
    outward: float


def _side(excess: NDArray[np.float64], weights: NDArray[np.float64], trials: int, unseen: float) -> _Side:
    """A score interval in which moving the mean by d makes the variance m2 + d * m3 / m2."""
    beyond = excess > 0
    excess, weights = excess[beyond], weights[beyond]
    unseen_chance = _Z**2 / (trials + _Z**2)
    if not len(excess):
        return _Side(0.0, 0.0, unseen_chance * max(unseen, 0.0))
    hits, first, second, third = (np.vander(excess, 4, increasing=True).T * weights).sum(axis=1).tolist()
    mean = first / trials
    m2 = second / trials - mean**2
    m3 = third / trials - 3 * mean * m2 - mean**3
    lean = _Z**2 * m3 / m2 / trials / 2
    half = sqrt(lean**2 + _spread_factor(trials) * m2)
    inward = half - lean
    if hits in _FEW_HITS_FLOOR:
        inward = max(inward, mean * (1 - _FEW_HITS_FLOOR[hits] / hits))
    return _Side(mean, inward, max(half + lean, unseen_chance * (unseen - mean)))


def _spread_factor(trials: int) -> float:
    """What turns a sample's variance into the squared half-width of Student's interval."""
    return _student_t(trials - 1) ** 2 / (trials - 1) if trials > 1 else 0.0


def _student_t(freedom: int) -> float:
    """The 97.5% point of Student's t, by Fisher's expansion, which is within 0.2% from 4 degrees up."""
    if freedom in _STUDENT_T:
        return _STUDENT_T[freedom]
    return _Z + (2.3722712 + (2.8224986 + 2.5558497 / freedom) / freedom) / freedom

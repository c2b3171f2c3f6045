"""Exact odds. Only sums and products of positive numbers are used, so the far tails keep their digits."""

from functools import lru_cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice.distribution import Distribution, added
from montecarlo.dice.formula import Formula, Pool


@lru_cache(maxsize=256)
def odds(formula: Formula) -> Distribution:
    """The possible totals and their probabilities; read-only, since they are shared."""
    total = _of_plain_dice(Formula(tuple(formula.pools), formula.constant))
    for table, times in formula.tabled:
        totals, chances = (column[:: 1 if times > 0 else -1] for column in table.odds)
        total = added(total, Distribution(totals * times, chances))  # type: ignore[arg-type]
    total.totals.flags.writeable = total.chances.flags.writeable = False
    return total


def _of_plain_dice(formula: Formula) -> Distribution:
    chances = np.ones(1)
    possible = np.ones(1, dtype=np.bool_)  # kept apart, because 1000d6's least chances underflow to 0
    for pool in sorted(formula.pools, key=lambda pool: (not pool.drops, abs(pool.times))):
        stride = abs(pool.times) // formula.step
        possible = _spread(possible, pool.keep * (pool.sides - 1) + 1, stride)
        if pool.drops:
            chances = _convolve(chances, _kept_chances(pool), stride)
        else:
            for _ in range(pool.size):
                chances = _spread(chances, pool.sides, stride) / pool.sides
    totals = formula.least + formula.step * np.flatnonzero(possible).astype(np.int64)
    return Distribution(totals, chances[possible])


def mean(formula: Formula) -> float:
    total = formula.constant + sum(sum(pool.ends) for pool in formula.pools if not pool.drops) / 2
    for term in formula.terms:
        if not isinstance(term, Pool) or term.drops:
            totals, chances = odds(Formula((term,)))
            total += float((totals * chances).sum())
    return total


def _spread(weights: NDArray[Any], copies: int, stride: int = 1) -> NDArray[Any]:
    """The sum of `copies` of the weights, each `stride` further along, built by doubling."""
    result = np.zeros(len(weights) + (copies - 1) * stride, dtype=weights.dtype)
    result[: len(weights)] = weights
    done = 1
    for bit in f"{copies:b}"[1:]:
        filled = len(weights) + (done - 1) * stride
        result[done * stride : done * stride + filled] += result[:filled].copy()
        done *= 2
        if bit == "1":
            result[done * stride : done * stride + len(weights)] += weights
            done += 1
    return result


def _convolve(chances: NDArray[np.float64], other: NDArray[np.float64], stride: int) -> NDArray[np.float64]:
    reach = (len(other) - 1) * stride + 1
    result = np.zeros(len(chances) + reach - 1)
    for start in np.flatnonzero(chances):
        result[start : start + reach : stride] += chances[start] * other
    return result


def _kept_chances(pool: Pool) -> NDArray[np.float64]:
    """The chances of a pool that drops dice, from its least total up.

    Keeping the highest, split by the face `cut` of the lowest die kept and by how many dice beat it.
    Those are uniform on the faces above it, and at most `size - keep` of the others fall below it.
    """
    sides, size, keep = pool.sides, pool.size, pool.keep
    below = np.arange(size - keep + 1)
    under_cut = (np.arange(sides)[:, None] / sides) ** below
    others = np.empty((keep, sides))
    for above in range(keep):
        ways = np.array([float(comb(size, above) * comb(size - above, int(count))) for count in below])
        others[above] = (under_cut * ways * (1 / sides) ** (size - above - below)).sum(axis=1)

    result = np.zeros(keep * (sides - 1) + 1)
    result[-1] = others[0, -1]
    for cut in range(sides - 1):
        excess = others[-1, cut : cut + 1]
        for above in reversed(range(keep - 1)):  # Horner's rule, a die at a time
            excess = np.concatenate(([others[above, cut]], _spread(excess, sides - 1 - cut) / sides))
        result[keep * cut : keep * cut + len(excess)] += excess
    return result[::-1] if pool.lowest != (pool.times < 0) else result

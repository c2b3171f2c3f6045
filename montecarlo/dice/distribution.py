"""Distributions of whole numbers, and the ways in which dice combine them.

Only sums and products of positive numbers are used, so the far tails keep their digits.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice.limits import MAX_KEEP_WORK, MAX_STEPS, require_at_most

Totals = NDArray[np.int64]
Chances = NDArray[np.float64]
Score = Callable[[Totals], Totals]
_TINY = float(np.finfo(float).tiny)


class Distribution(NamedTuple):
    """The possible totals, ascending, and the chance of each. A part of one adds up to less than 1."""

    totals: Totals
    chances: Chances

    @property
    def step(self) -> int:
        """Any two totals differ by a multiple of this. With only one, it is 0."""
        return int(np.gcd.reduce(self.totals - self.totals[0]))

    def part(self, chosen: NDArray[np.bool_]) -> "Distribution":
        return Distribution(self.totals[chosen], self.chances[chosen])

    def weighted(self, factor: float) -> "Distribution":
        return Distribution(self.totals, self.chances * factor)

    def scored(self, score: Score) -> "Distribution":
        return mixed([Distribution(score(self.totals), self.chances)])


def certain(total: int) -> Distribution:
    return Distribution(np.array([total], np.int64), np.ones(1))


def mixed(parts: Sequence[Distribution]) -> Distribution:
    """One or another of the parts."""
    totals, places = np.unique(np.concatenate([part.totals for part in parts]), return_inverse=True)
    chances = np.bincount(places, np.concatenate([part.chances for part in parts]))
    return Distribution(totals, np.asarray(chances, float))


def added(a: Distribution, b: Distribution) -> Distribution:
    """The sum of two independent rolls."""
    step = int(np.gcd(a.step, b.step)) or 1
    steps = int(a.totals[-1] - a.totals[0] + b.totals[-1] - b.totals[0]) // step
    require_at_most(steps, MAX_STEPS, "steps from the least total to the greatest")
    chances = possible = np.convolve(_dense(a, step), _dense(b, step))
    if a.chances.min() * b.chances.min() < _TINY:  # a total may be possible though its chance reads 0
        first, second = (_dense(Distribution(totals, np.ones(len(totals))), step) for totals, _ in (a, b))
        possible = np.convolve(first, second)
    (places,) = possible.nonzero()
    return Distribution(a.totals[0] + b.totals[0] + step * places, chances[places])


def _dense(distribution: Distribution, step: int) -> Chances:
    totals, chances = distribution
    return np.bincount((totals - totals[0]) // step, chances)  # type: ignore[return-value]


def cut(distribution: Distribution, below: float, above: float) -> Distribution:
    """With the totals at each end that are together less likely than that, counted as the nearest other."""
    totals, chances = distribution
    first = int(np.searchsorted(chances.cumsum(), below))
    last = len(totals) - 1 - int(np.searchsorted(chances[::-1].cumsum(), above))
    kept = chances[first : last + 1].copy()
    kept[0] += chances[:first].sum()
    kept[-1] += chances[last + 1 :].sum()
    return Distribution(totals[first : last + 1], kept)


def chances_below_equal_above(a: Distribution, b: Distribution) -> tuple[float, float, float]:
    """How one roll compares with another."""
    under, over = np.r_[0, b.chances.cumsum()], np.r_[b.chances[::-1].cumsum()[::-1], 0]
    left, right = np.searchsorted(b.totals, a.totals), np.searchsorted(b.totals, a.totals, "right")
    equal = np.where(right > left, b.chances.take(left, mode="clip"), 0)
    return float(a.chances @ over[right]), float(a.chances @ equal), float(a.chances @ under[left])


def shares(distribution: Distribution) -> tuple[Chances, Chances]:
    """For each total: the chance that a roll which is no higher is that total, and that it is lower."""
    at_most = np.maximum(distribution.chances.cumsum(), _TINY)
    return distribution.chances / at_most, np.r_[0, at_most[:-1]] / at_most


def binomials(most: int, stays: float, goes: float) -> Chances:
    """At [n, k], the chance that k of n dice stay. The two chances add up to 1."""
    ways, gone = _combinations(most)
    powers = np.arange(most + 1)
    return ways * stays**powers * (goes**powers)[gone]  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _combinations(most: int) -> tuple[Chances, Totals]:
    counts = np.arange(most + 1)
    ways = np.array([[comb(n, k) for k in range(most + 1)] for n in range(most + 1)], float)
    return ways, np.maximum(counts[:, np.newaxis] - counts, 0)


def ranked(kinds: Sequence[tuple[Distribution, int]], ranks: range, score: Score) -> Distribution:
    """The sum of the scores of the dice at these ranks, from 0 for the highest. There are so many of a kind.

    It goes down the faces, and follows how many of each kind are yet to show one. Each kept die that has
    reached a face earns what that face scores over the next lower one.
    """
    faces = np.unique(np.concatenate([die.totals for die, _ in kinds]))
    scores = score(faces)
    least, step = int(scores.min()), int(np.gcd.reduce(scores - scores[0])) or 1
    rises = np.diff((scores - least) // step, prepend=0).tolist()
    width = len(ranks) * (int(scores.max()) - least) // step + 1
    shape = [count + 1 for _, count in kinds]
    work = len(faces) * prod(shape) * width * (sum(shape) + 20)
    require_at_most(work, MAX_KEEP_WORK, "steps of work to keep among such dice: try fewer or smaller ones")
    left = np.indices(shape).sum(axis=0).reshape(-1, 1)
    kept = np.clip(left.max() - left - ranks.start, 0, len(ranks))
    odds = [dict(zip(die.totals.tolist(), zip(*shares(die), strict=True), strict=True)) for die, _ in kinds]
    # A sum wraps round if scores fall as well as rise, and is in range again at the end.
    moves = {
        rise: np.arange(len(left))[:, np.newaxis] * width + (np.arange(width) - kept * rise) % width
        for rise in set(rises)
    }
    table = np.zeros((len(left), width))
    table[-1, 0] = 1
    for face, rise in zip(faces.tolist()[::-1], rises[::-1], strict=True):
        for axis, own in enumerate(odds):
            if face in own:
                shown, lower = own[face]
                by_kind = table.reshape(prod(shape[:axis]), shape[axis], -1)
                table = binomials(shape[axis] - 1, lower, shown).T @ by_kind
        table = table.take(moves[rise])
    (places,) = table[0].nonzero()
    return Distribution(least * len(ranks) + step * places, table[0, places])

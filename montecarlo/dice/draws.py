"""Turn uniform words into dice totals, in the few numpy operations that run at SIMD speed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice.formula import Formula, Pool, Tabled
from montecarlo.errors import InputError

Uniform = Callable[[int, int], NDArray[Any]]

_SIGNED = [(np.dtype(f"int{bits}"), 1 << (bits - 1)) for bits in (8, 16, 32, 64)]
_BYTE_VALUES = 256
# numpy takes an array more quickly than a Python number.
_BYTES = [np.array(value, np.uint8) for value in range(_BYTE_VALUES)]
_MAX_FROM_16_BITS = 4096  # past this, too many 16-bit words could be rejected
_SLICES, _PLACES = 1 << 15, 1 << 31
_BLOCK = 1 << 18  # rolls whose working arrays stay in the processor's cache

# glibc hands freed memory back to the system, and pays page faults to get it again, until it has seen one
# big block freed. Those faults would cost more than the dice, here and in the sampler.
np.empty(30 << 20, np.uint8)


def narrowest_int(low: int, high: int) -> np.dtype[Any]:
    """The smallest signed dtype that holds every whole number from low to high.

    >>> narrowest_int(3, 18), narrowest_int(-200, 0)
    (dtype('int8'), dtype('int16'))
    """
    for dtype, limit in _SIGNED:
        if -limit <= low < limit and -limit <= high < limit:
            return dtype
    raise InputError("These numbers are too large: the limit is a 64-bit integer, about 9.2e18.")


class DrawPlan:
    """How to draw one formula.

    A word's digits in base `sides` are dice, with faces counted from 0. Sums are unsigned and may wrap
    on the way: the true total fits the signed dtype of the same width, so it comes out right.
    """

    def __init__(self, formula: Formula) -> None:
        self._signed = narrowest_int(formula.least, formula.greatest)
        self._unsigned = np.dtype(f"u{self._signed.itemsize}")
        wrap = 1 << 8 * self._signed.itemsize
        self._offset = np.array(
            (formula.constant + sum(p.ends[0] for p in formula.pools)) % wrap, self._unsigned
        )
        self._pools: list[tuple[Pool, int, list[tuple[int, int]]]] = []
        word = 0
        for pool in formula.pools:
            packing = _packing(pool)
            self._pools.append((pool, pool.times % wrap, list(enumerate(packing, word))))
            word += len(packing)
        self._tables = [
            _Inverse(term, word + 2 * place, self._unsigned) for place, term in enumerate(formula.tabled)
        ]

    def draw(self, uniform: Uniform) -> NDArray[Any]:
        if not self._pools and not self._tables:
            return np.full(len(uniform(0, 1)), self._offset).view(self._signed)
        total = None
        for pool, times, words in self._pools:
            if pool.drops:
                part = self._kept_sum(pool, _faces(uniform, pool.sides, words))
            else:
                part = None
                for word, dice in words:
                    part = self._add(part, _digit_sum(uniform(word, pool.sides**dice), pool.sides, dice))
            assert part is not None
            if times != 1:
                part *= times
            total = self._add(total, part)
        for table in self._tables:
            total = self._add(total, table.draw(uniform))
        assert total is not None
        total += self._offset
        return total.view(self._signed)

    def _add(self, total: NDArray[Any] | None, part: NDArray[Any]) -> NDArray[Any]:
        if total is None:
            return part.astype(self._unsigned, copy=False)
        total += part
        return total

    def _kept_sum(self, pool: Pool, faces: Iterator[NDArray[Any]]) -> NDArray[Any] | None:
        """Pass each die down a ranking of the kept dice, or of the dropped ones if those are fewer."""
        rank_kept = pool.keep <= pool.size - pool.keep
        places = pool.keep if rank_kept else pool.size - pool.keep
        stays, passes = (np.minimum, np.maximum) if pool.lowest == rank_kept else (np.maximum, np.minimum)
        ranking: list[NDArray[Any]] = []
        total = None
        for face in faces:
            for place, held in enumerate(ranking):
                ranking[place], face = stays(held, face), passes(held, face)
            if len(ranking) < places:
                ranking.append(face)
            elif not rank_kept:
                total = self._add(total, face)
        for held in ranking if rank_kept else ():
            total = self._add(total, held)
        return total


class _Inverse:
    """Draws from a table by inverting its running total of chances, to within 2**-46.

    One word picks a slice of the chances. Only in the few slices that hold an edge does the second matter.
    """

    def __init__(self, term: Tabled, word: int, kind: np.dtype[Any]) -> None:
        totals, chances = term.table.odds
        self._word, self._totals = word, (totals * term.times).astype(kind)
        self._edges = np.rint(chances.cumsum()[:-1] * (_SLICES * _PLACES)).astype(np.int64)
        places = np.searchsorted(self._edges, np.arange(_SLICES + 1) * _PLACES, "right")
        self._by_slice, self._has_edge = self._totals[places], places[1:] != places[:-1]

    def draw(self, uniform: Uniform) -> NDArray[Any]:
        slices, places = uniform(self._word, _SLICES).astype(np.intp), uniform(self._word + 1, _PLACES)
        totals: NDArray[Any] = self._by_slice.take(slices)
        unsure = self._has_edge.take(slices).nonzero()
        exact = slices[unsure] * _PLACES + places[unsure]
        totals[unsure] = self._totals[np.searchsorted(self._edges, exact, "right")]
        return totals


def _packing(pool: Pool) -> list[int]:
    """How many dice each of the pool's words holds."""
    most = 1
    while pool.sides ** (most + 1) <= _BYTE_VALUES:
        most += 1
    full, rest = divmod(pool.size, most)
    return [most] * full + ([rest] if rest > 0 else [])


def _digit_sum(word: NDArray[Any], base: int, digits: int) -> NDArray[Any]:
    """Legendre's identity, which needs no remainders. Overwrites the word."""
    if digits > 1:
        carries = word // _BYTES[base]
        for place in range(2, digits):
            carries += word // _BYTES[base**place]
        carries *= _BYTES[base - 1]
        word -= carries
    return word


def _faces(uniform: Uniform, sides: int, words: list[tuple[int, int]]) -> Iterator[NDArray[Any]]:
    for word, dice in words:
        digits = uniform(word, sides**dice)
        for _ in range(dice - 1):
            higher = digits // sides
            digits -= higher * sides
            yield digits
            digits = higher
        yield digits


def roll(formula: Formula, rolls: int, bits: np.random.SFC64) -> NDArray[np.int32]:
    totals, plan = np.empty(rolls, dtype=np.int32), DrawPlan(formula)
    for start in range(0, rolls, _BLOCK):
        block = totals[start : start + _BLOCK]
        block[:] = plan.draw(partial(_next_word, bits, len(block))) if formula.terms else formula.least
    return totals


def _next_word(bits: np.random.SFC64, size: int, _word: int, values: int) -> NDArray[Any]:
    return _uniform(bits, size, values).astype(np.min_scalar_type(values - 1), copy=False)


def _uniform(bits: np.random.SFC64, size: int, values: int) -> NDArray[Any]:
    """Exactly uniform: each value gets an equal share of the raw words, and the spare ones are redrawn."""
    width = 2 if values <= _MAX_FROM_16_BITS else 4
    words: NDArray[Any] = bits.random_raw(-(-size * width // 8)).view(f"u{width}")[:size]
    words //= (1 << 8 * width) // values
    spare = (words >= values).nonzero()[0]
    if len(spare):
        words[spare] = _uniform(bits, len(spare), values)
    return words

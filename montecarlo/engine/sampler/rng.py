"""The counter-based random generator: a die depends only on the seed, the trial, the step and the label.

So no chunk size or worker count can change a trial, any one trial can be replayed, and two variants of
a scenario meet the same luck. docs/architecture.md says why this hash is enough.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.program import START as START
from montecarlo.engine.tape import Draw

TOKENS = "<tokens>"  # their name among a batch's registers
_Keys = tuple[Array, Array, Array]
_WORD = 1 << 32
_ODD = np.array([0, 1, 1], np.uint32)
_HALF = np.array(16, np.uint32)
# Those of the "lowbias32" integer hash. A key is mixed in before each.
_MULTIPLIERS = np.array([0x7FEB352D, 0x846CA68B, 0x7FEB352D], np.uint32)
_TOKENS_IN_CACHE = 1 << 16
# With so few trials, the calls would cost more than the dice.
_MAX_DRAWN_TOGETHER = 4096


def _keys(names: Sequence[str], word: int) -> Array:
    """Three rows, with a 32-bit key for that word of each name. Those below the first are odd."""
    return _keys_of([f"{name}/{word}" for name in names]).T


def _keys_of(words: Sequence[str]) -> Array:
    digests = [blake2b(word.encode(errors="replace"), digest_size=12).digest() for word in words]
    return np.frombuffer(b"".join(digests), "<u4").reshape(-1, 3) | _ODD  # type: ignore[no-any-return]


@lru_cache(maxsize=1024)  # for later batches, and for variants that make the same rolls
def step_keys(seed: int, step: int, words: tuple[tuple[str, int], ...]) -> bytes:
    """Three keys for each label's word of that number."""
    return _keys_of([f"{seed}/{step}/{label}/{word}" for label, word in words]).tobytes()


def trial_tokens(seed: int, trials: Array) -> Array:
    """A distinct, well scrambled 32-bit word for each trial number."""
    tokens = trials.astype(np.uint32)
    keys = _keys_of([f"{seed}/trial/{round_}" for round_ in range(len(_MULTIPLIERS))])[:, 0]
    for first in range(0, len(tokens), _TOKENS_IN_CACHE):
        some = tokens[first : first + _TOKENS_IN_CACHE]
        for key, multiplier in zip(keys, _MULTIPLIERS, strict=True):
            some ^= key
            some *= multiplier
            some ^= some >> 15
    return tokens


def _hashed(tokens: Array, keys: _Keys | Array) -> Array:
    """A roll's word for each token, one to one."""
    flips, first, second = keys
    words: Array = tokens ^ flips
    words *= first
    # Without this fold the two products are one, and two rolls whose factors are related move together.
    words ^= words >> _HALF
    words *= second
    return words


@lru_cache(maxsize=1024)
def _division(size: int) -> tuple[Array, np.dtype[Any]]:
    """What a word is divided by, and a type that holds every quotient."""
    return np.array(_WORD // size, np.uint32), np.min_scalar_type((_WORD - 1) // (_WORD // size))


def _uniform(tokens: Array, names: Sequence[str], word: int, size: int, keys: _Keys | None = None) -> Array:
    """Exactly uniform integers under `size`, a row for each name. With one name's `keys`, just its row."""
    divisor, kind = _division(size)
    values = np.empty(len(tokens) if keys else (len(names), len(tokens)), kind)
    own_keys = keys or _keys(names, word)[:, :, np.newaxis]
    for first in range(0, len(tokens), _TOKENS_IN_CACHE):
        words = _hashed(tokens[first : first + _TOKENS_IN_CACHE], own_keys)
        # The high bits of a product are its well mixed ones, hence a quotient and not a remainder.
        words //= divisor
        values[..., first : first + _TOKENS_IN_CACHE] = words
    if values.size and values.item(values.argmax()) >= size:
        for name, own in zip(names, np.atleast_2d(values), strict=True):
            if len(spare := np.flatnonzero(own >= size)):
                own[spare] = _uniform(tokens[spare], [f"{name}/again"], word, size)[0]
    return values


class KeyedDice:
    """The dice of one step, for the trials with these tokens."""

    def __init__(self, seed: int, step: int, tokens: Array) -> None:
        self._seed, self._step, self._tokens = seed, step, tokens
        self._drawn: dict[Draw, Array] = {}
        self._first_keys: dict[Draw, _Keys] = {}

    def expect(self, draws: Sequence[Sequence[Draw]]) -> None:
        """Do in one go what would cost much more roll by roll: with few trials the dice, or else the keys."""
        if len(self._tokens) <= _MAX_DRAWN_TOGETHER:
            for alike in draws:
                totals = alike[0].dice.draw(partial(_uniform, self._tokens, self._names(alike)))
                self._drawn.update(zip(alike, totals, strict=True))
        else:
            every = [draw for alike in draws for draw in alike]
            flips, first, second = _keys(self._names(every), 0)
            self._first_keys = {
                draw: (flips[n, ...], first[n, ...], second[n, ...]) for n, draw in enumerate(every)
            }

    def among(self, rows: Array) -> "KeyedDice":
        some = KeyedDice(self._seed, self._step, self._tokens.take(rows, mode="clip"))
        some._first_keys = self._first_keys
        return some

    def roll(self, draw: Draw, mask: Array) -> Array:
        return self._drawn.pop(draw) if self._drawn else draw.dice.draw(partial(self._words, draw))

    def _words(self, draw: Draw, word: int, size: int) -> Array:
        if word == 0 and (keys := self._first_keys.get(draw)):
            return _uniform(self._tokens, self._names([draw]), word, size, keys)
        return _uniform(self._tokens, self._names([draw]), word, size)[0]  # type: ignore[no-any-return]

    def _names(self, draws: Sequence[Draw]) -> list[str]:
        return [f"{self._seed}/{self._step}/{draw.label}" for draw in draws]

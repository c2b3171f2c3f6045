"""Dice that depend only on the seed, the trial, the step and the label.

So no chunk size or worker count can change a trial, any one trial can be replayed, and two variants of
a scenario meet the same luck. docs/architecture.md says why this hash is enough.
"""

from functools import partial
from hashlib import blake2b
from struct import Struct

import numpy as np

from montecarlo.dice import Dice
from montecarlo.engine.tape import Array, type_for

_WORD = 1 << 32
_two_words = Struct("<II").unpack
# Below this share of rows, gathering those that roll is quicker than rolling for all.
_SPARSE = 1 / 12
_FEWEST_WORTH_GATHERING = 4096


def _keys(name: str) -> tuple[int, int]:
    flip, factor = _two_words(blake2b(name.encode(errors="replace"), digest_size=8).digest())
    return flip, factor | 1


def trial_tokens(seed: int, trials: Array) -> Array:
    """A distinct, well scrambled 32-bit word for each trial number."""
    tokens = trials.astype(np.uint32)
    # The multipliers of the "lowbias32" integer hash, with a key mixed in before each.
    for round_, multiplier in enumerate((0x7FEB352D, 0x846CA68B, 0x7FEB352D)):
        tokens ^= _keys(f"{seed}/trial/{round_}")[0]
        tokens *= multiplier
        tokens ^= tokens >> 15
    return tokens


def _uniform(tokens: Array, name: str, word: int, size: int) -> Array:
    """Exactly uniform integers under `size`."""
    flip, factor = _keys(f"{name}/{word}")
    words = tokens ^ flip
    words *= factor
    # The high bits of a product are its well mixed ones, hence a quotient and not a remainder.
    words //= _WORD // size
    values = words.astype(np.uint8 if size <= 1 << 8 else np.uint16 if size <= 1 << 16 else np.uint32)
    # The narrow copy is quicker to search, if it can hold the spare words' quotients.
    searched = values if (_WORD - 1) // (_WORD // size) < 1 << 8 * values.itemsize else words
    if _WORD % size and np.maximum.reduce(searched) >= size:
        again = np.flatnonzero(words >= size)
        values[again] = _uniform(tokens[again], f"{name}/again", word, size)
    return values


class KeyedDice:
    """The dice of one step, for the trials with these tokens."""

    def __init__(self, seed: int, step: int, tokens: Array) -> None:
        self._prefix = f"{seed}/{step}/"
        self._tokens = tokens

    def roll(self, dice: Dice, label: str, mask: Array) -> Array:
        rows, name = len(self._tokens), self._prefix + label
        rolling = np.count_nonzero(mask.view(bool))
        if rolling and (rows < _FEWEST_WORTH_GATHERING or rolling > rows * _SPARSE):
            return dice.draw(partial(_uniform, self._tokens, name))
        totals = np.empty(rows, type_for(dice.min, dice.max))
        totals.fill(dice.min)
        if rolling:
            (chosen,) = mask.view(bool).nonzero()
            totals[chosen] = dice.draw(partial(_uniform, self._tokens.take(chosen), name))
        return totals

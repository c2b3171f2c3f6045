"""Gives each distinct row of values a stable index."""

from collections.abc import Iterator, Sequence

import numpy as np

from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.outcomes.counts import factorized

# A row is packed into as many words as it needs, so that no key can overflow. Each word after the first
# is numbered together with the number of the words before it, and leaves room for that number.
_FIRST_WORD_BITS, _LATER_WORD_BITS = 63, 34
_PIECE_BITS = 32


class RowIndex:
    """Numbers rows in the order in which they are first seen. Each column is a (low, high, real)."""

    def __init__(self, columns: Sequence[tuple[float, float, bool]]) -> None:
        self._columns = list(columns)
        # For each piece of a column: the column, the shift in it, its bits, its word and the shift in that.
        self._pieces: list[tuple[int, int, int, int, int]] = []
        word, used = 0, 0
        for index, (low, high, real) in enumerate(columns):
            bits = 64 if real else int(high - low).bit_length()
            for skipped in range(0, bits, _PIECE_BITS):
                width = min(_PIECE_BITS, bits - skipped)
                if used + width > (_LATER_WORD_BITS if word else _FIRST_WORD_BITS):
                    word, used = word + 1, 0
                self._pieces.append((index, skipped, width, word, used))
                used += width
        self._is_split = [real or high - low >= 1 << _PIECE_BITS for low, high, real in columns]
        # For each word: its pieces, what each is multiplied by, and what their columns' lows come to.
        self._words = []
        for number in range(word + 1):
            own = [piece for piece in self._pieces if piece[3] == number]
            factors = np.array([1 << shift for *_, shift in own], np.int64)
            lows = np.array(
                [0 if self._is_split[index] else columns[index][0] for index, *_ in own], np.int64
            )
            self._words.append((own, factors, factors @ lows))
        self._known = [np.empty(0, np.int64) for _ in range(word + 1)]

    def __len__(self) -> int:
        return len(self._known[-1])

    def number(self, columns: Sequence[Array], rows: int) -> Array:
        """The number of each row. Rows not seen before get the next numbers."""
        numbers = np.zeros(rows, np.int64)
        for place, word in enumerate(self._packed(columns, rows)):
            known = len(self._known[place])
            keys = word | numbers << _LATER_WORD_BITS if place else word
            codes, self._known[place] = factorized(np.concatenate((self._known[place], keys)))
            numbers = codes[known:].astype(np.int64, copy=False)
        return numbers

    def _packed(self, columns: Sequence[Array], rows: int) -> Iterator[Array]:
        for own, factors, offset in self._words:
            pieces = np.empty((len(own), rows), np.int64)
            for piece, (index, skipped, width, _, _) in zip(pieces, own, strict=True):
                low, _, real = self._columns[index]
                if self._is_split[index]:
                    piece[:] = (
                        columns[index].view(np.int64) if real else columns[index].astype(np.int64) - int(low)
                    )
                    piece >>= skipped
                    piece &= (1 << width) - 1
                else:
                    piece[:] = columns[index]
            # The sum may wrap on the way, but the word fits.
            yield np.einsum("i,ij->j", factors, pieces) - offset

    def unpack(self, numbers: Array | slice) -> list[Array]:
        """The columns of the rows with these numbers."""
        words = [self._known[-1][numbers]]
        for known in reversed(self._known[:-1]):
            words[:1] = known[words[0] >> _LATER_WORD_BITS], words[0]
        wide = [np.zeros(len(words[0]), np.int64) for _ in self._columns]
        for index, skipped, width, word, shift in self._pieces:
            piece = (words[word] >> shift) & ((1 << width) - 1)
            wide[index] = wide[index] | piece << skipped if skipped else piece
        return [
            values.view(np.float64)
            if real
            else (values + int(low) if low else values).astype(type_for(low, high))
            for values, (low, high, real) in zip(wide, self._columns, strict=True)
        ]

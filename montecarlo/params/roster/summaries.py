"""Tells a roster's rows of sums and averages from its members, by their labels and their arithmetic."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from montecarlo.params.names import fold

# A label of these alone is no one's name.
_SURE = {
    "total", "totals", "tot", "ttl", "subtotal", "subtotals", "sum", "sums", "average", "averages", "avg",
    "mean", "means", "median", "maximum", "minimum", "stdev", "σ", "∑", "ø", "⌀", "summe", "gesamt",
    "gesamtsumme", "zwischensumme", "insgesamt", "durchschnitt", "mittelwert", "somme", "totaux", "moyenne",
    "suma", "soma", "promedio", "média", "totale", "totali", "totaal", "gemiddelde", "summa", "razem",
    "итого", "всего", "合計",
}  # fmt: skip
_FILLERS = {
    "grand", "sub", "running", "overall", "combined", "all", "of", "the", "for", "per", "party", "side",
    "team", "group", "row", "général",
}  # fmt: skip
# These may well be names, so the numbers have to agree.
_HINTS = _SURE | {
    "all", "overall", "combined", "together", "everyone", "party", "media", "ave", "highest", "lowest",
}  # fmt: skip
_EXTREMES = {"max", "min", "best", "worst"}
# The mean or the sum of a single row is any twin of it.
_MIN_SUMMED = 2
_SLACK = 0.051

Numbers = NDArray[np.float64]


class Verdict(Enum):
    MEMBER = auto()
    DOUBTFUL = auto()
    SUMMARY = auto()


@dataclass(frozen=True)
class Line:
    label: str
    # One for each column that names a parameter, and NaN where the cell is no number.
    numbers: Sequence[float]
    # Whether it gives something that cannot be added up, such as a weapon.
    has_words: bool
    # Whether its numbers are formulas over their own columns.
    is_computed: bool
    # How many it stands for.
    copies: float


class _Tally:
    """The sums and extremes, by column, of the members so far."""

    def __init__(self, width: int) -> None:
        self.rows = 0
        self.count, self.sum = np.zeros(width), np.zeros(width)
        self.sum_of_copies = np.zeros(width)
        self.least, self.most = np.full(width, np.nan), np.full(width, np.nan)

    def add(self, numbers: Numbers, copies: float) -> None:
        self.rows += 1
        self.count += ~np.isnan(numbers)
        self.sum += np.nan_to_num(numbers)
        self.sum_of_copies += np.nan_to_num(numbers) * copies
        self.least, self.most = np.fmin(self.least, numbers), np.fmax(self.most, numbers)

    def evidence(self, numbers: Numbers, rounding: float) -> tuple[int, int, int]:
        """How many columns show it to be the sum, the mean and an extreme. One that differs makes it 0."""
        given, varied = ~np.isnan(numbers), self.most > self.least

        def agreeing(figures: Numbers, telling: NDArray[np.bool_], slack: float = _SLACK) -> int:
            agrees = self.rows >= _MIN_SUMMED and (abs(numbers - figures)[given] <= slack).all()
            # Columns that copy each other, as HP does ST, count once.
            return len(set(numbers[given & telling])) if agrees else 0

        return (
            max(agreeing(total, total > self.most) for total in (self.sum, self.sum_of_copies)),
            agreeing(self.sum / np.maximum(self.count, 1), varied, _SLACK + rounding),
            max(agreeing(self.least, varied), agreeing(self.most, varied)),
        )


def verdicts(lines: Sequence[Line]) -> Iterator[Verdict]:
    """A summary may be of all the members above it, of those since the last one, or, at the top, of all."""
    table = np.array([line.numbers for line in lines], dtype=float)
    labels = [_words(line.label) for line in lines]
    sure = [
        line.is_computed or _is_head_count(line, words) or bool(words & _SURE and words <= _SURE | _FILLERS)
        for line, words in zip(lines, labels, strict=True)
    ]
    above, block, below = (_Tally(table.shape[-1]) for _ in range(3))
    for numbers, line, is_sure in zip(table[1:], lines[1:], sure[1:], strict=True):
        if not is_sure:
            below.add(numbers, line.copies)
    has_names, follows_one = any(labels), False
    for place, line in enumerate(lines):
        is_hinted = bool(labels[place] & _HINTS) or (has_names and not line.label)
        found = [
            each.evidence(table[place], is_hinted / 2) for each in ((above, block) if place else [below])
        ]
        sums, means, extremes = map(max, zip(*found, strict=True))
        is_extreme = bool(extremes and labels[place] & _EXTREMES)
        is_beside_one = follows_one or any(sure[place + 1 : place + 2])
        if sure[place] or (
            not line.has_words
            and (
                sums > 1
                or (is_hinted and (sums or means or (extremes and line.label)))
                or (follows_one and (sums or means))
                or (is_beside_one and is_extreme)
            )
        ):
            follows_one, block = True, _Tally(table.shape[-1])
            yield Verdict.SUMMARY
            continue
        is_like_one = place == len(lines) - 1 and (sums or means > 1)
        is_doubtful = sums > 1 or (not line.has_words and (is_like_one or is_extreme))
        yield Verdict.DOUBTFUL if is_doubtful or _is_called_total(line.label) else Verdict.MEMBER
        follows_one = False
        above.add(table[place], line.copies)
        block.add(table[place], line.copies)


def _words(label: str) -> set[str]:
    """Less counts and remarks, as in "Total (2 fighters)"."""
    plain = fold(label[:100])
    return set(re.findall(r"[^\W\d_]+|[∑⌀]", re.sub(r"(?<=\w)\(.*\)", "", plain)))


def _is_head_count(line: Line, words: set[str]) -> bool:
    """A Count may be a nobleman, but then his numbers differ."""
    figures = {number for number in line.numbers if not np.isnan(number)}
    return words in ({"count"}, {"n"}) and len(figures) == 1 and not line.has_words


def _is_called_total(label: str) -> bool:
    return bool(_words(label) & {"total", "totals", "subtotal", "avg"})

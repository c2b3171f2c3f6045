"""Finds the distinct values of a column, or the distinct rows of several, and adds up their weights."""

import math
import sys
from collections.abc import Iterable, Sequence

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.histogram import histogram

_KEY_LIMIT = 1 << 62
# With more possible rows than this, so few repeat that finding them costs more than it saves.
_MAX_WORTH_PACKING = 1 << 28
_MAX_BINS = 1 << 16
# With more, looking through the bins takes longer than sorting the rows.
_BINS_A_ROW = 8
# pandas numbers values sooner than numpy, but takes longer to import than a small question takes in all.
_MIN_WORTH_PANDAS = 1 << 12


def variety(column: Array) -> float:
    """How many values there are from its least to its greatest."""
    return math.inf if column.dtype.kind == "f" else int(column.max()) - int(column.min()) + 1


def are_worth_counting(columns: Iterable[Array]) -> bool:
    return math.prod(map(variety, columns)) <= _MAX_WORTH_PACKING


def count_rows(
    columns: Sequence[Array], rows: int, *, most: int = _MAX_WORTH_PACKING, natively: bool = False
) -> tuple[list[Array], Array]:
    """Rows and how often each occurs. If over `most` are possible, they come back as they are, each once."""
    lows, sizes = [], []
    for column in columns:
        lows.append(int(column.min()))
        sizes.append(int(column.max()) - lows[-1] + 1)
        if column.dtype.kind == "f" or math.prod(sizes) > most:
            return list(columns), np.ones(rows, np.int64)
    if natively and columns and max(sizes) <= 256 and math.prod(sizes) <= _BINS_A_ROW * rows:
        bins = histogram(columns, lows, sizes)
        (rest,) = (bins > 0).nonzero()
        counts = bins[rest].astype(np.int64)
    else:
        rest, counts = _counted(_packed(columns, lows, sizes, rows))
    rest, distinct = rest.astype(np.int32), []
    for column, low, size in zip(columns[::-1], lows[::-1], sizes[::-1], strict=True):
        higher = rest // size
        distinct.append(np.add(rest - higher * size, low, dtype=np.int64).astype(column.dtype))
        rest = higher
    return distinct[::-1], counts


def _packed(columns: Sequence[Array], lows: Sequence[int], sizes: Sequence[int], rows: int) -> Array:
    """Each row as the digits of one number."""
    keys: Array = np.zeros(rows, np.uint8)
    reach = 1
    for column, low, size in zip(columns, lows, sizes, strict=True):
        if size > 1:
            # The keys stay as narrow as they can. The sums may wrap on the way, but each key fits.
            reach *= size
            keys = keys.astype(np.min_scalar_type(reach), copy=False)
            keys *= size
            keys += column.view(keys.dtype) if column.itemsize == keys.itemsize else column.astype(keys.dtype)
            if low:
                keys -= low % (1 << 8 * keys.itemsize)
    return keys if keys.itemsize > 1 else keys.astype(np.uint16)


def sum_by_value(column: Array, weights: Array | None) -> tuple[Array, Array]:
    """The distinct values in ascending order, and their total weights. With no weights, each counts 1."""
    if weights is None:
        values, sums = _counted(column)
    else:
        codes, values = _coded(column, ordered=True)
        sums = np.bincount(codes, weights, len(values)).astype(weights.dtype)
    (seen,) = sums.nonzero()
    return widened(values[seen].astype(column.dtype)), sums[seen]


def sum_by_row(columns: Sequence[Array], amounts: Sequence[Array]) -> tuple[list[Array], list[Array]]:
    """The distinct rows in ascending order, and each of `amounts` summed over equal rows."""
    keys, reach = np.zeros(len(amounts[0]), np.int64), 1
    if not len(keys):
        return list(columns), list(amounts)
    for column in columns:
        codes, values = _coded(column, ordered=True)
        if reach * len(values) >= _KEY_LIMIT:
            keys, so_far = _coded(keys, ordered=True)
            reach = len(so_far)
        keys, reach = keys * len(values) + codes, reach * len(values)
    order = keys.argsort()
    starts = _run_starts(keys[order])
    firsts = order[starts]
    return [column[firsts] for column in columns], [np.add.reduceat(a[order], starts) for a in amounts]


def widened(column: Array) -> Array:
    """Whole numbers as int64, so that a user's own arithmetic on them cannot wrap."""
    return column.astype(np.int64, copy=False) if column.dtype.kind == "i" else column


def _counted(column: Array) -> tuple[Array, Array]:
    """The distinct values in ascending order, and how often each occurs."""
    if column.dtype == bool:
        hits = np.count_nonzero(column)
        values, counts = np.array([False, True]), np.array([len(column) - hits, hits])
    elif column.itemsize == 1 and len(column) > _MAX_BINS:
        # Two neighbours at a time, as one 16-bit number, halves the counting.
        pairs = np.bincount(column[: len(column) & ~1].view(np.uint16), minlength=_MAX_BINS).reshape(256, 256)
        counts = pairs.sum(0) + pairs.sum(1)
        counts[column[len(column) & ~1 :]] += 1
        values, counts = np.arange(-128, 128), np.roll(counts, 128)
    elif column.itemsize <= 2:
        codes, values = _coded(column)
        counts = np.bincount(codes, minlength=len(values))
    else:
        return np.unique(column, return_counts=True)
    (seen,) = counts.nonzero()
    return values[seen], counts[seen]


def _run_starts(ranked: Array) -> Array:
    return np.append(0, np.flatnonzero(ranked[1:] != ranked[:-1]) + 1)


def _coded(column: Array, ordered: bool = False) -> tuple[Array, Array]:
    """A small code for each entry, and the value of each code."""
    if column.dtype.kind != "f" and len(column):
        low, high = int(column.min()), int(column.max())
        if high - low < _MAX_BINS:
            codes = column.astype(np.intp)
            return codes - low if low else codes, np.arange(low, high + 1)
    return factorized(column, ordered, size_hint=min(len(column), _MAX_BINS // 16))


def factorized(column: Array, ordered: bool = False, size_hint: int | None = None) -> tuple[Array, Array]:
    """A code for each entry, and the value of each code: in ascending order, or else as first seen."""
    if len(column) >= _MIN_WORTH_PANDAS or "pandas" in sys.modules:
        import pandas as pd

        return pd.factorize(column, sort=ordered, size_hint=size_hint)
    values, firsts, codes = np.unique(column, return_index=True, return_inverse=True)
    if ordered:
        return codes, values
    order = firsts.argsort()
    return order.argsort()[codes], values[order]

"""Finds the distinct rows among columns, by packing each row into one integer."""

import math
from collections.abc import Sequence

import numpy as np

from montecarlo.engine.tape import Array

_KEY_LIMIT = 1 << 62


def count_rows(columns: Sequence[Array], rows: int) -> tuple[list[Array], Array]:
    """Rows and how often each occurs. Rows too wide to pack come back as they are, each counted once."""
    if any(column.dtype.kind == "f" for column in columns):
        return list(columns), np.ones(rows, np.int64)
    lows = [int(column.min()) for column in columns]
    sizes = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    if math.prod(sizes) >= _KEY_LIMIT:
        return list(columns), np.ones(rows, np.int64)
    keys, offset = np.zeros(rows, np.int32 if math.prod(sizes) < 1 << 31 else np.int64), 0
    for column, low, size in zip(columns, lows, sizes, strict=True):
        if size > 1:
            keys *= size
            keys += column.astype(keys.dtype)
            offset = offset * size + low
    # The sum may have wrapped, but taking the lows off wraps it back.
    keys -= np.array(offset % (1 << 64), np.uint64).astype(keys.dtype)
    keys.sort()
    starts = np.concatenate(([0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [rows]))
    rest, distinct = keys[starts[:-1]].astype(np.int64), []
    for column, low, size in zip(columns[::-1], lows[::-1], sizes[::-1], strict=True):
        rest, digit = np.divmod(rest, size)
        distinct.append((digit + low).astype(column.dtype))
    return distinct[::-1], np.diff(starts)


def sum_by_row(columns: Sequence[Array], amounts: Sequence[Array]) -> tuple[list[Array], list[Array]]:
    """The distinct rows in ascending order, and each of `amounts` summed over equal rows."""
    keys, reach = np.zeros(len(amounts[0]), np.int64), 1
    if not len(keys):
        return list(columns), list(amounts)
    for column in columns:
        codes, size = _codes(column)
        if reach * size >= _KEY_LIMIT:
            keys, reach = _codes(keys)
        keys, reach = keys * size + codes, reach * size
    order = keys.argsort(kind="stable")
    ranked = keys[order]
    starts = np.concatenate(([0], np.flatnonzero(ranked[1:] != ranked[:-1]) + 1))
    firsts = order[starts]
    return [column[firsts] for column in columns], [np.add.reduceat(a[order], starts) for a in amounts]


def _codes(column: Array) -> tuple[Array, int]:
    if column.dtype.kind != "f":
        low, high = int(column.min()), int(column.max())
        if high - low < 1 << 24:
            return column.astype(np.int64) - low, high - low + 1
    values, codes = np.unique(column, return_inverse=True)
    return codes, len(values)

"""Swaps rows within columns, which is how finished trials make way for those still going."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.jit import jit
from montecarlo.engine.native.llvm_text import ROWS, ZERO, Function, Term

# So many columns share each reading of a pair of rows.
_TOGETHER = 4
_TABLE, _THESE, _THOSE = (Term(name, "ptr") for name in ("%table", "%these", "%those"))
_LINES = Term("%lines", "i64")


def _written(name: str) -> str:
    """`%these` and `%those` are as many rows, in 16 bits. `%table` is from `swap_table`."""
    code = Function(0)

    def swap_pair(columns: list[Term], cell: str, pair: Term) -> tuple[()]:
        a, b = (code.resize(code.load(rows, "i16", pair), "i64", "zext") for rows in (_THESE, _THOSE))
        for column in columns:
            was_a, was_b = code.load(column, cell, a), code.load(column, cell, b)
            code.store(column, was_b, a)
            code.store(column, was_a, b)
        return ()

    def swap_line(line: Term) -> tuple[()]:
        fields = code.at(_TABLE, f"[{_TOGETHER + 1} x i64]", line)
        columns = [code.load(fields, "ptr", ZERO.like(place)) for place in range(_TOGETHER)]
        own_size = code.load(fields, "i64", ZERO.like(_TOGETHER))
        for size in (1, 2, 4, 8):
            pairs = code.select(code.apply("icmp eq", own_size, size), ROWS, ZERO)
            code.loop(pairs, 1, partial(swap_pair, columns if size == 1 else columns[:1], f"i{8 * size}"))
        return ()

    code.loop(_LINES, 1, swap_line)
    return code.text(name, [_TABLE, _LINES, _THESE, _THOSE, ROWS], ZERO)


def swap_table(columns: Iterable[Array], spare: Array) -> Array:
    """A line for each wide column, or each few of bytes. `spare` is a column of bytes to fill the last."""
    lines, narrow = [], []
    for column in columns:
        if column.itemsize > 1:
            lines.append([column.ctypes.data] * _TOGETHER + [column.itemsize])
        else:
            narrow.append(column.ctypes.data)
    narrow += [spare.ctypes.data] * (-len(narrow) % _TOGETHER)
    lines += [[*narrow[first : first + _TOGETHER], 1] for first in range(0, len(narrow), _TOGETHER)]
    return np.array(lines, np.uint64)


def swap(table: Array, these: Array, those: Array) -> None:
    """In each of the table's columns, swap these rows with those."""
    if len(these):
        rows = (each.astype(np.uint16).tobytes() for each in (these, those))
        jit().function(_written, 5)(table.ctypes.data, len(table), *rows, len(these))

"""Counts the rows of a few columns of bytes, each row being the digits of a number."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.instructions import GRAIN
from montecarlo.engine.native.jit import jit
from montecarlo.engine.native.llvm_text import ROWS, ZERO, Function, Term

_TABLE, _LINES, _COUNTS = Term("%table", "ptr"), Term("%lines", "i64"), Term("%counts", "ptr")


def _written(name: str) -> str:
    """A line of the table is a column's address, its least value, and its digit's worth.

    The rows are a multiple of GRAIN, and the counts have 32 bits.
    """
    code = Function(GRAIN)
    spilt = code.let(f"alloca <{GRAIN} x i32>, align 64", "ptr", 0, once=True)

    def add_digit(row: Term, line: Term, keys: Term) -> tuple[Term]:
        fields = code.at(_TABLE, "[3 x i64]", line)
        column = code.load(fields, "ptr", ZERO, 0)
        low, worth = (code.load(fields, "i64", ZERO.like(place), 0) for place in (1, 2))
        digits = code.apply("sub", code.load(column, "i8", row), code.splat(code.resize(low, "i8")))
        scaled = code.apply("mul", code.resize(digits, "i32", "zext"), code.splat(code.resize(worth, "i32")))
        return (code.apply("add", keys, scaled),)

    def count(lane: Term) -> tuple[()]:
        key = code.load(spilt, "i32", lane, 0)
        code.store(_COUNTS, code.apply("add", code.load(_COUNTS, "i32", key, 0), 1), key)
        return ()

    def group(row: Term) -> Sequence[Term]:
        (keys,) = code.loop(_LINES, 1, partial(add_digit, row), Term("zeroinitializer", "i32", GRAIN))
        code.store(spilt, keys, ZERO)
        return code.loop(ZERO.like(GRAIN), 1, count)

    code.loop(ROWS, GRAIN, group)
    return code.text(name, [_TABLE, _LINES, _COUNTS, ROWS], ZERO)


def histogram(columns: Sequence[Array], lows: Sequence[int], sizes: Sequence[int]) -> Array:
    """How often each number occurs. A column has `size` values from its `low`, and at most 256."""
    rows = len(columns[0])
    whole = rows - rows % GRAIN
    worths = [math.prod(sizes[place + 1 :]) for place in range(len(sizes))]
    counts = np.zeros(worths[0] * sizes[0], np.int32)
    if whole:
        # Wider values may wrap, but their digits come out right.
        narrow = [np.ascontiguousarray(column, np.int8) for column in columns]
        table = np.array([[each.ctypes.data for each in narrow], lows, worths], np.int64).T.tobytes()
        jit().function(_written, 4)(table, len(narrow), counts.ctypes.data, whole)
    if whole < rows:
        digits = [column[whole:].astype(np.int64) - low for column, low in zip(columns, lows, strict=True)]
        np.add.at(counts, np.dot(worths, digits), 1)
    return counts

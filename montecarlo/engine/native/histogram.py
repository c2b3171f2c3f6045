"""Counts the rows of a few columns of bytes, each row being the digits of a number."""

import math
from collections.abc import Sequence

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.instructions import GRAIN
from montecarlo.engine.native.jit import jit

_BYTES, _KEYS = f"<{GRAIN} x i8>", f"<{GRAIN} x i32>"


def _digit_field(place: int, name: str, scalar: str) -> str:
    vector = f"<{GRAIN} x {scalar}>"
    return f"""%at_{name} = getelementptr [3 x i64], ptr %table, i64 %line, i64 {place}
        %word_{name} = load i64, ptr %at_{name}
        %one_{name} = trunc i64 %word_{name} to {scalar}
        %lane_{name} = insertelement {vector} poison, {scalar} %one_{name}, i32 0
        %{name} = shufflevector {vector} %lane_{name}, {vector} poison, {_KEYS} zeroinitializer"""


# Each line of `table` is a column's address, its least value, and its digit's worth. `rows` is a multiple of
# GRAIN, and `counts` are 32 bits.
_HISTOGRAM = f"""
define i64 @histogram(ptr %table, i64 %lines, ptr %counts, i64 %rows) nounwind {{
begin:
  %spilt = alloca {_KEYS}, align 64
  br label %group
group:
  %row = phi i64 [0, %begin], [%after, %onward]
  br label %digit
digit:
  %line = phi i64 [0, %group], [%next, %digit]
  %so_far = phi {_KEYS} [zeroinitializer, %group], [%keys, %digit]
  %at_column = getelementptr [3 x i64], ptr %table, i64 %line, i64 0
  %column = load ptr, ptr %at_column
  {_digit_field(1, "low", "i8")}
  {_digit_field(2, "worth", "i32")}
  %cells = getelementptr i8, ptr %column, i64 %row
  %values = load {_BYTES}, ptr %cells, align 1
  %digits = sub {_BYTES} %values, %low
  %wide = zext {_BYTES} %digits to {_KEYS}
  %scaled = mul {_KEYS} %wide, %worth
  %keys = add {_KEYS} %so_far, %scaled
  %next = add i64 %line, 1
  %more_lines = icmp ult i64 %next, %lines
  br i1 %more_lines, label %digit, label %spill
spill:
  store {_KEYS} %keys, ptr %spilt, align 64
  br label %count
count:
  %lane = phi i64 [0, %spill], [%following, %count]
  %at_key = getelementptr i32, ptr %spilt, i64 %lane
  %key = load i32, ptr %at_key
  %bin = getelementptr i32, ptr %counts, i32 %key
  %was = load i32, ptr %bin
  %now = add i32 %was, 1
  store i32 %now, ptr %bin
  %following = add i64 %lane, 1
  %more_lanes = icmp ult i64 %following, {GRAIN}
  br i1 %more_lanes, label %count, label %onward
onward:
  %after = add i64 %row, {GRAIN}
  %more_rows = icmp ult i64 %after, %rows
  br i1 %more_rows, label %group, label %done
done:
  ret i64 0
}}
"""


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
        jit().function("histogram", _HISTOGRAM, 4)(table, len(narrow), counts.ctypes.data, whole)
    if whole < rows:
        digits = [column[whole:].astype(np.int64) - low for column, low in zip(columns, lows, strict=True)]
        np.add.at(counts, np.dot(worths, digits), 1)
    return counts

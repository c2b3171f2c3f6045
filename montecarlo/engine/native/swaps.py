"""Swaps rows within columns, which is how finished trials make way for those still going."""

from collections.abc import Iterable

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.jit import jit

# So many columns share each reading of a pair of rows.
_TOGETHER = 4
_SIZES = (1, 2, 4, 8)


def _loop(size: int) -> str:
    cell = f"i{8 * size}"
    swaps = (
        f"""%cell_a{n} = getelementptr {cell}, ptr %column{place}, i64 %a{size}
        %cell_b{n} = getelementptr {cell}, ptr %column{place}, i64 %b{size}
        %was_a{n} = load {cell}, ptr %cell_a{n}
        %was_b{n} = load {cell}, ptr %cell_b{n}
        store {cell} %was_b{n}, ptr %cell_a{n}
        store {cell} %was_a{n}, ptr %cell_b{n}
        """
        for place, n in enumerate(range(size * _TOGETHER, (size + 1) * _TOGETHER))
    )
    together = "".join(swaps) if size == 1 else next(swaps)
    return f"""size{size}:
        %pair{size} = phi i64 [0, %each], [%after{size}, %size{size}]
        %at_a{size} = getelementptr i16, ptr %these, i64 %pair{size}
        %at_b{size} = getelementptr i16, ptr %those, i64 %pair{size}
        %short_a{size} = load i16, ptr %at_a{size}
        %short_b{size} = load i16, ptr %at_b{size}
        %a{size} = zext i16 %short_a{size} to i64
        %b{size} = zext i16 %short_b{size} to i64
        {together}
        %after{size} = add i64 %pair{size}, 1
        %more{size} = icmp ult i64 %after{size}, %pairs
        br i1 %more{size}, label %size{size}, label %onward
        """


def _field(place: int, name: str, kind: str) -> str:
    return f"""%at_{name} = getelementptr [{_TOGETHER + 1} x i64], ptr %table, i64 %line, i64 {place}
        %{name} = load {kind}, ptr %at_{name}
        """


# `these` and `those` are as many rows as there are `pairs`, in 16 bits. `table` is from `swap_table`.
_SWAP = f"""
define i64 @swap(ptr %table, i64 %lines, ptr %these, ptr %those, i64 %pairs) nounwind {{
begin:
  br label %each
each:
  %line = phi i64 [0, %begin], [%next, %onward]
  {"".join(_field(place, f"column{place}", "ptr") for place in range(_TOGETHER))}
  {_field(_TOGETHER, "size", "i64")}
  switch i64 %size, label %size8 [i64 1, label %size1  i64 2, label %size2  i64 4, label %size4]
{"".join(map(_loop, _SIZES))}
onward:
  %next = add i64 %line, 1
  %more = icmp ult i64 %next, %lines
  br i1 %more, label %each, label %done
done:
  ret i64 0
}}
"""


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
        jit().function("swap", _SWAP, 5)(table.ctypes.data, len(table), *rows, len(these))

"""Every operation that a record can hold, with its bounds, its cost and its degree.

A new one gets a row here, and a `_write_<name>` method in tape/codegen.py and in native/lowering.py.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any, Protocol

Number = int | float
Bounds = tuple[Number, Number]

# Stands in for infinity, so that bounds can be multiplied and floored without special cases.
UNBOUNDED = 2.0**62
# The degree of whatever is not linear.
NONLINEAR = 2


class Ranged(Protocol):
    """What bounds are worked out from."""

    low: Any
    high: Any
    real: bool
    is_constant: bool


_low, _high = operator.attrgetter("low"), operator.attrgetter("high")


def _corners(function: Callable[[Any, Any], Any], a: Ranged, b: Ranged) -> Bounds:
    values = (
        function(a.low, b.low),
        function(a.low, b.high),
        function(a.high, b.low),
        function(a.high, b.high),
    )
    return min(values), max(values)


def _quotient(function: Callable[[Any, Any], Any], a: Ranged, b: Ranged) -> Bounds:
    if b.low > 0 or b.high < 0:
        return _corners(function, a, b)
    # The divisor is never 0 itself, since Column.__truediv__ sees to that, but it may be near.
    most = UNBOUNDED if b.real else max(abs(a.low), abs(a.high))
    return (0 if a.low >= 0 and b.low >= 0 else -most), most


def _remainder(a: Ranged, b: Ranged) -> Bounds:
    if a.is_constant and b.is_constant:
        return a.low % b.low, a.low % b.low
    return min(0, b.low), max(0, b.high)


def _equal(a: Ranged, b: Ranged) -> Bounds:
    if a is b or a.low == a.high == b.low == b.high:
        return 1, 1
    return 0, int(a.low <= b.high and b.low <= a.high)


def _union(*nodes: Ranged) -> Bounds:
    return min(map(_low, nodes)), max(map(_high, nodes))


def _nonlinear(degrees: Sequence[int]) -> int:
    return NONLINEAR if any(degrees) else 0


def _of_choice(degrees: Sequence[int]) -> int:
    return NONLINEAR if degrees[0] else max(degrees)


def _of_quotient(degrees: Sequence[int]) -> int:
    return NONLINEAR if degrees[1] else degrees[0]


class Op(StrEnum):
    """An operation. Each row holds its name, its cost, its bounds and its degree.

    The cost is rough, in passes of one numpy call over a column of bytes. Only speed depends on it.
    The bounds come from those of the arguments. Without them, whoever makes the node gives its range.
    The degree, as a polynomial in some inputs, comes from those of the arguments.
    """

    cost: int
    bounds: Callable[..., Bounds]
    degree: Callable[[Sequence[int]], int]

    def __new__(cls, name: str, cost: int = 1, bounds: Any = None, degree: Any = _nonlinear) -> Op:
        op = str.__new__(cls, name)
        op._value_, op.cost, op.bounds, op.degree = name, cost, bounds, degree
        return op

    CONSTANT = "constant", 0  # detail: its value
    GIVEN = "given", 0  # detail: its name in the state
    ROLL = "roll", 30  # (mask), and in a branch its dice; detail: the Dice and the label
    DECIDE = "decide", 0  # (mask, what is seen); detail: its place among the record's decisions
    # To a back end, each is its first argument. The solver knows its odds, and skips the rolls behind it.
    BINOMIAL = "binomial", 0  # (how many dice reach a face, the dice rolled, the first die); detail: the face
    UNIFORM = "uniform", 0  # (a number from 0, how many it could have been)

    ADD = "add", 1, lambda a, b: (a.low + b.low, a.high + b.high), max
    SUBTRACT = "subtract", 1, lambda a, b: (a.low - b.high, a.high - b.low), max
    MULTIPLY = "multiply", 1, lambda a, b: _corners(operator.mul, a, b), sum
    DIVIDE = "divide", 1, lambda a, b: _quotient(operator.truediv, a, b), _of_quotient
    FLOOR_DIVIDE = "floor_divide", 2, lambda a, b: _quotient(operator.floordiv, a, b)
    REMAINDER = "remainder", 1, _remainder
    FLOOR = "floor", 1, lambda a: (math.floor(a.low), math.floor(a.high))
    MINIMUM = "minimum", 2, lambda a, b: (min(a.low, b.low), min(a.high, b.high))
    MAXIMUM = "maximum", 2, lambda a, b: (max(a.low, b.low), max(a.high, b.high))
    LESS = "less", 1, lambda a, b: (int(a.high < b.low), int(a.low < b.high))
    LESS_EQUAL = "less_equal", 1, lambda a, b: (int(a.high <= b.low), int(a.low <= b.high))
    EQUAL = "equal", 1, _equal

    AND = "and", 1, lambda a, b: (a.low & b.low, a.high & b.high)
    OR = "or", 1, lambda a, b: (a.low | b.low, a.high | b.high)
    NOT = "not", 0, lambda a: (1 - a.high, 1 - a.low)
    SELECT = "select", 3, lambda mask, yes, no: _union(*(no, yes)[mask.low : mask.high + 1]), _of_choice
    # Its cost is for each argument.
    PICK = "pick", 2, lambda index, *options: _union(*options[index.low : index.high + 1]), _of_choice
    LOOK_UP = "look_up", 4  # (index); detail: the first index, and the values

    # See member_tables.py.
    TABLE = "table", 0, lambda _, *members: _union(*members)
    SET_MEMBER = "set_member", 0, _union
    STORE = "store", 26, lambda table, _, value: _union(table, value)
    MEMBER = "member", 0, _union
    LOAD = "load", 18, lambda table, _: _union(table)

    # Only engine/branches/ makes these. Their costs are for each of the branch's rows.
    ROWS = "rows", 80  # (mask, a column of the outer rows)
    DICE = "dice", 16  # (rows)
    TAKE = "take", 16  # (values, rows)
    PUT = "put", 30  # (older values, rows, values, a column of the outer rows)


COMPARISONS = frozenset({Op.LESS, Op.LESS_EQUAL, Op.EQUAL})
DIVISIONS = frozenset({Op.DIVIDE, Op.FLOOR_DIVIDE, Op.REMAINDER})
EXTREMES = frozenset({Op.MINIMUM, Op.MAXIMUM})
ALWAYS_WHOLE = COMPARISONS | {Op.FLOOR}
# What `Graph.apply` takes. Each is named as numpy names it.
ARITHMETIC = ALWAYS_WHOLE | DIVISIONS | EXTREMES | {Op.ADD, Op.SUBTRACT, Op.MULTIPLY}
# These hold a column for each member of a list.
TABLES = frozenset({Op.TABLE, Op.SET_MEMBER, Op.STORE})

"""Lets the numpy functions that people reach for work on columns."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from montecarlo.engine.rules.column import Column, lift, where
from montecarlo.engine.rules.verbs import clamp, maximum, minimum
from montecarlo.errors import InputError

_MEANINGS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": lambda base, power: base ** (power._node.low if power._node.is_constant else power),
    "negative": operator.neg,
    "absolute": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "logical_and": operator.and_,
    "bitwise_and": operator.and_,
    "logical_or": operator.or_,
    "bitwise_or": operator.or_,
    "logical_not": operator.invert,
    "invert": operator.invert,
    "minimum": minimum,
    "maximum": maximum,
    "clip": clamp,
    "where": where,
}


def translate(name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Column:
    if name not in _MEANINGS or options:
        raise InputError(
            f"numpy's {name} does not work on a column. Its where, minimum, maximum, clip, abs, floor and "
            "ceil do, without keywords; for anything else write column.map(function)."
        )
    return lift(_MEANINGS[name](*(arg if arg is None else lift(arg) for arg in args)))

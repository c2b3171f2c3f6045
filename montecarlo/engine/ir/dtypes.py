"""The numpy types of columns, each identified by its index in TYPES."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montecarlo.engine.ir.node import Node
from montecarlo.errors import InputError

Array = NDArray[Any]

TYPES = tuple(np.dtype(name) for name in ("bool", "int8", "int16", "int32", "int64", "float64"))
FLAG, BYTE, LONG, REAL = 0, 1, 4, 5


@lru_cache(maxsize=4096)
def width_for(low: float, high: float) -> int:
    """The narrowest whole-number type that holds this range."""
    for width, bits in enumerate((7, 15, 31, 63), start=BYTE):
        if -(1 << bits) <= low and high < 1 << bits:
            return width
    raise InputError(
        f"A value in the rules could run from {low:.3g} to {high:.3g}, which is too wide for 64 bits. "
        "Keep it in bounds with mc.clamp(value, low, high)."
    )


def width_of(node: Node) -> int:
    """The type for arithmetic on a node, which is never FLAG."""
    return REAL if node.real else width_for(node.low, node.high)


def type_for(low: float, high: float, real: bool = False) -> np.dtype[Any]:
    return TYPES[REAL if real else width_for(low, high)]

"""What a tape calls besides numpy's own functions. Each takes three arguments, as a ufunc does with `out`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from montecarlo.dice import Dice
from montecarlo.engine.ir.dtypes import Array

# numpy's minimum and maximum are many times slower against a scalar, which tells only in a long column.
_MIN_WORTH_FILLING = 2048


@dataclass(eq=False)
class Draw:
    """One roll on a tape."""

    dice: Dice
    label: str


class DiceSource(Protocol):
    def expect(self, draws: Sequence[Sequence[Draw]]) -> None:
        """Announce the coming rolls, grouped by their dice, so that they can be drawn together."""

    def roll(self, draw: Draw, mask: Array) -> Array:
        """A fresh array with a total for each row. Rows outside the mask may get any possible total."""

    def among(self, rows: Array) -> "DiceSource":
        """The dice of just these rows."""


def roll(source: DiceSource, draw: Draw, mask: Array) -> Array:
    return source.roll(draw, mask)


def among(source: DiceSource, rows: Array, _: None) -> DiceSource:
    return source.among(rows)


def cast(values: Array, kind: np.dtype[Any], _: None) -> Array:
    return values.astype(kind)


def view(values: Array, kind: np.dtype[Any], _: None) -> Array:
    return values.view(kind)


def floor(values: Array, kind: np.dtype[Any], _: None) -> Array:
    return np.floor(values).astype(kind)


def extreme(ufunc: np.ufunc, a: Array, b: Array, out: Array | None) -> Array:
    """np.minimum or np.maximum, of which `b` may be a constant."""
    if not b.ndim and a.size >= _MIN_WORTH_FILLING:
        filled = np.empty_like(a)
        filled.fill(b)
        b, out = filled, filled if out is None else out
    return ufunc(a, b, out=out)  # type: ignore[no-any-return]


def take(values: Array, places: Array, _: None) -> Array:
    return values.take(places, mode="clip")  # the places are in range, and the default mode checks them


def rows_where(mask: Array, like: Array, _: None) -> Array:
    return (mask if mask.ndim else np.full(len(like), mask)).nonzero()[0]


def spread(constant: Array, like: Array, _: None) -> Array:
    column = np.empty(len(like), constant.dtype)
    column.fill(constant)
    return column


def own(values: Array, _: None, spent: Array | None) -> Array:
    """An array to change: the same one if nothing else will read it."""
    return values.copy() if spent is None else spent


def put(column: Array, rows: Array | int, values: Array) -> Array:
    column[rows] = values
    return column


def empty_table(members: int, kind: np.dtype[Any], like: Array) -> Array:
    return np.empty((members, len(like)), kind)


def member(table: Array, place: int, _: None) -> Array:
    return table[place]  # type: ignore[no-any-return]


def cells(table: Array, index: Array, rows: Array | None) -> Array:
    """The flat places of `table[index, rows]`."""
    trials = table.shape[1]
    return np.multiply(index, trials, dtype=np.intp) + (np.arange(trials) if rows is None else rows)


def store(table: Array, places: Array, values: Array) -> Array:
    table.reshape(-1)[places] = values
    return table

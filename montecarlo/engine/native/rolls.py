"""Writes a roll's routine, by letting `Dice.draw` work on stand-ins for its arrays."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from montecarlo.dice import Dice
from montecarlo.dice.draws import narrowest_int
from montecarlo.engine.native.instructions import BLOCK
from montecarlo.engine.native.llvm_text import ROWS, ZERO, Function, Term

# A roll skips each group of so many rows in which no one makes it.
_LANES = 32
# A longer routine would not repay compiling.
_MAX_WORDS = 12
_WRAPPING = {np.add: "add", np.subtract: "sub", np.multiply: "mul"}
_EXTREMES = {np.minimum: "umin", np.maximum: "umax"}


class _Lanes(NDArrayOperatorsMixin):
    """Stands for an unsigned array. Bytes are held in 16 bits, where vectors can multiply and divide.

    What it cannot do raises a TypeError or an AttributeError, and numpy then makes the roll.
    """

    def __init__(self, function: Function, term: Term, dtype: np.dtype[Any]) -> None:
        self._function, self.dtype = function, dtype
        self.term = function.resize(term, _holder(dtype), "zext")

    def astype(self, dtype: Any, copy: bool = True) -> "_Lanes":
        return _Lanes(self._function, self._exact(), np.dtype(dtype))

    def view(self, dtype: Any) -> "_Lanes":
        return _Lanes(self._function, self.term, np.dtype(dtype))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None) -> Any:
        # numpy says what type the result has, and refuses an array that is not a constant.
        samples = [np.ones(1, each.dtype) if isinstance(each, _Lanes) else each for each in inputs]
        function, dtype = self._function, ufunc(*samples).dtype
        if method != "__call__" or dtype.kind != "u":
            return NotImplemented
        like = Term("", _holder(dtype), function.lanes)
        a, b = (each.astype(dtype).term if isinstance(each, _Lanes) else like.like(each) for each in inputs)
        if ufunc in _WRAPPING or ufunc is np.floor_divide:
            term = function.apply(_WRAPPING.get(ufunc, "udiv"), a, b)
        elif ufunc in _EXTREMES:
            term = function.call(_EXTREMES[ufunc], a, b)
        else:
            return NotImplemented
        if out is None:
            return _Lanes(function, term, dtype)
        out[0].term = function.resize(term, _holder(out[0].dtype), "zext")
        return out[0]

    def __bool__(self) -> bool:
        raise TypeError

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError

    def _exact(self) -> Term:
        """Without what a sum of bytes has carried into the upper eight bits."""
        if self.dtype.kind != "u":
            raise TypeError
        return self._function.apply("and", self.term, 255) if self.dtype.itemsize == 1 else self.term


def _holder(dtype: np.dtype[Any]) -> str:
    return f"i{max(16, 8 * dtype.itemsize)}"


class _Roll(Function):
    """Lists the groups of rows that make the roll, and then rolls for those."""

    def __init__(self, dice: Dice) -> None:
        super().__init__(_LANES)
        self._dice, self._scalar = dice, f"i{8 * narrowest_int(dice.min, dice.max).itemsize}"
        self._masks, self._tokens, self._first_word = self.start("i8"), self.start("i32"), self.word()
        self._out = self.start(self._scalar)
        self._groups = self.let(f"alloca i64, i32 {BLOCK // _LANES + 1}", "ptr", 0, once=True)
        self.drawn: list[int] = []
        (groups,) = self.loop(ROWS, _LANES, self._list, ZERO)
        (self.is_spoilt,) = self.loop(groups, 1, self._roll, Term("false", "i1"))

    def _list(self, row: Term, groups: Term) -> tuple[Term]:
        is_wanted = self.any(self.apply("icmp slt", self.load(self._masks, "i8", row), 0))
        self.store(self._out, Term("", self._scalar, _LANES).like(self._dice.min), row)
        self.store(self._groups, row, groups)
        return (self.apply("add", groups, self.resize(is_wanted, "i64", "zext")),)

    def _roll(self, group: Term, is_spoilt: Term) -> tuple[Term]:
        row = self.load(self._groups, "i64", group, 0)
        self._own_tokens, self.is_spoilt = self.load(self._tokens, "i32", row), is_spoilt
        total: Any = self._dice.draw(self._uniform)
        self.store(self._out, self.resize(total.term, self._scalar), row)
        return (self.is_spoilt,)

    def _uniform(self, word: int, size: int) -> Any:
        """As `_uniform` in sampler/rng.py."""
        if len(self.drawn) == _MAX_WORDS or size < 2:
            raise TypeError
        flips, first, second = (self._key(3 * len(self.drawn) + place) for place in range(3))
        self.drawn.append(word)
        mixed = self.apply("mul", self.apply("xor", self._own_tokens, flips), first)
        mixed = self.apply("mul", self.apply("xor", mixed, self.apply("lshr", mixed, 16)), second)
        divisor = (1 << 32) // size
        value = _Lanes(self, self.apply("udiv", mixed, divisor), np.min_scalar_type(0xFFFFFFFF // divisor))
        is_over = self.any(self.apply("icmp ugt", value.term, size - 1))
        self.is_spoilt = self.apply("or", self.is_spoilt, is_over)
        return value

    def _key(self, place: int) -> Term:
        own = self.let(
            f"getelementptr [3 x i32], ptr %keys, {self._first_word}, i64 {place}", "ptr", 0, once=True
        )
        return self.splat(self.let(f"load i32, {own}", "i32", 0, once=True), once=True)


@lru_cache(maxsize=1024)
def words_of(dice: Dice) -> list[int] | None:
    """The words of chance that the routine for these dice reads, or None if there can be no such routine."""
    try:
        return _Roll(dice).drawn
    except (TypeError, AttributeError):
        return None


def roll_routine(name: str, dice: Dice) -> tuple[str, set[str]]:
    """In the rare case that a word must be drawn again, it returns null, and numpy rolls for that block."""
    roll = _Roll(dice)
    return roll.as_routine(name, fails=roll.is_spoilt)

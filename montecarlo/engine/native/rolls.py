"""Writes a roll's routine, by letting `Dice.draw` work on stand-ins for its arrays."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from montecarlo.dice import Dice
from montecarlo.engine.native.instructions import BLOCK
from montecarlo.engine.native.llvm_text import Function, Term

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
    """The body of a loop that leaves the totals at `out`, and says whether any word must be drawn again."""

    def __init__(self, dice: Dice) -> None:
        super().__init__(_LANES)
        self.masks, tokens, self._first_word = self.start("i8"), self.start("i32"), self.word()
        self.drawn: list[int] = []
        self._tokens, self.is_spoilt = self.load(tokens, "i32"), Term("false", "i1")
        total: Any = dice.draw(self._uniform)
        scalar = f"i{8 * total.dtype.itemsize}"
        self.out, self.least = self.start(scalar), Term("", scalar, _LANES).like(dice.min)
        self.store(self.out, self.resize(total.term, scalar))

    def _uniform(self, word: int, size: int) -> Any:
        """As `_uniform` in sampler/rng.py."""
        if len(self.drawn) == _MAX_WORDS or size < 2:
            raise TypeError
        flips, first, second = (self._key(3 * len(self.drawn) + place) for place in range(3))
        self.drawn.append(word)
        mixed = self.apply("mul", self.apply("xor", self._tokens, flips), first)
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
        return self.splat(self.let(f"load i32, {own}", "i32", 0, once=True))


@lru_cache(maxsize=1024)
def words_of(dice: Dice) -> list[int] | None:
    """The words of chance that the routine for these dice reads, or None if there can be no such routine."""
    try:
        return _Roll(dice).drawn
    except (TypeError, AttributeError):
        return None


def roll_routine(name: str, dice: Dice) -> tuple[str, set[str]]:
    """It lists the groups of rows that make the roll, and then rolls for those.

    In the rare case that a word must be drawn again, it returns null, and numpy makes that block's roll.
    """
    roll = _Roll(dice)
    rolling, roll.body = roll.body, []
    is_wanted = roll.any(roll.apply("icmp slt", roll.load(roll.masks, "i8", "%seen"), 0))
    roll.store(roll.out, roll.least, "%seen")
    listing = f"""%groups = alloca i64, i32 {BLOCK // _LANES + 1}
        br label %list
        list:
        %seen = phi i64 [0, %begin], [%after, %list]
        %count = phi i64 [0, %begin], [%counted, %list]
        %free = getelementptr i64, ptr %groups, i64 %count
        store i64 %seen, ptr %free"""
    between = f"""%one = zext {is_wanted} to i64
        %counted = add i64 %count, %one
        %after = add i64 %seen, {_LANES}
        %more = icmp ult i64 %after, %rows
        br i1 %more, label %list, label %test
        test:
        %place = phi i64 [0, %list], [%following, %loop]
        %is_left = icmp ult i64 %place, %counted
        br i1 %is_left, label %loop, label %done
        loop:
        %group = getelementptr i64, ptr %groups, i64 %place
        %row = load i64, ptr %group
        %following = add i64 %place, 1"""
    ending = f"br {roll.is_spoilt}, label %spoilt, label %test\nspoilt:\nret ptr null"
    return roll.text(name, listing, *roll.body, between, *rolling, ending), roll.declared

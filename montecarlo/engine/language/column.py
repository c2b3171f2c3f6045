"""`Column`: a value that may differ from trial to trial, with its operators and numpy dispatch."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from numbers import Integral, Real
from typing import Any, NoReturn, TypeAlias

import numpy as np

from montecarlo.engine.ir.graph import ADD, EQUAL, LESS, LESS_EQUAL, MULTIPLY, SUBTRACT
from montecarlo.engine.ir.node import Node, Number
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import DRAFT_ROOM, Blank, Gap, current
from montecarlo.errors import InputError

MAX_TABULATED = 100_000
_MAX_BASES = 1000
_GREATEST_POWER = 1 << 53


class Column:
    """A number, or a yes or no, for every trial at once.

    Use it as you would a numpy array: `+ - * / // %`, comparisons, and `& | ~` for and, or and not.
    It knows the range of its values, so its arithmetic never wraps.
    """

    __slots__ = ("_gaps", "_is_flag", "_node")

    def __init__(self, node: Node, is_flag: bool = False, gaps: tuple[Gap, ...] = ()) -> None:
        self._node = node
        self._is_flag = is_flag
        self._gaps = gaps

    def map(self, function: Callable[[int], Number]) -> Column:
        """Apply an ordinary Python function, `if` and all, to each trial's whole number."""
        if current().is_draft and self._node.high - self._node.low >= DRAFT_ROOM:
            raise InputError("A draft must not call a user's function on values far from any trial's.")
        return tabulated(self, function)

    def otherwise(self, value: Value) -> Column:
        """This column, with `value` in the trials that did not make its roll."""
        record = current()
        rolled = record.true
        for gap in self._gaps:
            rolled = record.both(rolled, gap.present) if gap.compares_false else rolled
        return where(Column(rolled, is_flag=True), self, value)

    def __add__(self, other: Value) -> Column:
        return combine(ADD, self, other)

    def __radd__(self, other: Value) -> Column:
        return combine(ADD, other, self)

    def __sub__(self, other: Value) -> Column:
        return combine(SUBTRACT, self, other)

    def __rsub__(self, other: Value) -> Column:
        return combine(SUBTRACT, other, self)

    def __mul__(self, other: Value) -> Column:
        return combine(MULTIPLY, self, other)

    def __rmul__(self, other: Value) -> Column:
        return combine(MULTIPLY, other, self)

    def __truediv__(self, other: Value) -> Column:
        return combine(Op.DIVIDE, self, _divisor(other))

    def __rtruediv__(self, other: Value) -> Column:
        return lift(other) / self

    def __floordiv__(self, other: Value) -> Column:
        quotient = combine(Op.FLOOR_DIVIDE, self, _divisor(other))
        if not quotient._node.real:
            return quotient
        return Column(current().apply(Op.FLOOR, quotient._node), gaps=quotient._gaps)

    def __rfloordiv__(self, other: Value) -> Column:
        return lift(other) // self

    def __mod__(self, other: Value) -> Column:
        return combine(Op.REMAINDER, self, _divisor(other))

    def __rmod__(self, other: Value) -> Column:
        return lift(other) % self

    def __pow__(self, power: Column | int) -> Column:
        if isinstance(power, Column):
            return _raised(self, power)
        if not isinstance(power, int) or power < 0:
            raise InputError("A column takes only whole powers. For others, write column.map(function).")
        return lift(math.prod([self] * power))

    def __rpow__(self, base: Value) -> Column:
        return _raised(lift(base), self)

    def __neg__(self) -> Column:
        return 0 - self

    def __pos__(self) -> Column:
        return self

    def __abs__(self) -> Column:
        return combine(Op.MAXIMUM, combine(Op.MAXIMUM, self, -self), 0)

    def __floor__(self) -> Column:
        return self // 1

    def __ceil__(self) -> Column:
        return -(-self // 1)

    def __lt__(self, other: Value) -> Column:
        return _compare(LESS, self, other)

    def __le__(self, other: Value) -> Column:
        return _compare(LESS_EQUAL, self, other)

    def __gt__(self, other: Value) -> Column:
        return _compare(LESS, other, self)

    def __ge__(self, other: Value) -> Column:
        return _compare(LESS_EQUAL, other, self)

    def __eq__(self, other: Value) -> Column:  # type: ignore[override]
        return _compare(EQUAL, self, other)

    def __ne__(self, other: Value) -> Column:  # type: ignore[override]
        return _compare(EQUAL, self, other, negate=True)

    def __and__(self, other: Column | bool) -> Column:
        a, b = condition(self), condition(other)
        gaps = a._gaps + _only_where(a._node, b._gaps) if b._gaps else a._gaps
        return Column(current().both(a._node, b._node), True, gaps)

    def __or__(self, other: Column | bool) -> Column:
        a, b, record = condition(self), condition(other), current()
        gaps = a._gaps + _only_where(record.negated(a._node), b._gaps) if b._gaps else a._gaps
        return Column(record.either(a._node, b._node), True, gaps)

    def __xor__(self, other: Column | bool) -> Column:
        return condition(self) != condition(other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Column:
        return Column(current().negated(condition(self)._node), True, self._gaps)

    def __format__(self, style: str) -> str:
        words = ("no", "yes") if self._is_flag and not style else None
        return current().blank(Blank(self._node, style, words))

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return (
            "<column of yes or no>" if self._is_flag else f"<column, {self._node.low} to {self._node.high}>"
        )

    def __bool__(self) -> NoReturn:
        raise InputError(
            "A column holds a value for every trial, so Python's `if`, `while`, `and`, `or`, `not`, `in`, "
            "`min`, `max` and `a < b < c` cannot use it. Write `with mc.when(condition):` in place of `if`, "
            "`(a) & (b)`, `(a) | (b)` and `~(a)` in place of and, or and not, mc.where(condition, a, b) to "
            "choose a value, and mc.minimum or mc.maximum."
        )

    def _refuse_one_value(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "A column holds a value for every trial, so it cannot be an index, a key, a count for range() or "
            "a list. Write mc.pick(column, [a, b, c]) to look a value up, column.map(function) to apply your "
            "own function, `column // 1` to round down, and for a loop that differs in length "
            "`for n in range(most): with mc.when(n < column):`."
        )

    __index__ = __int__ = __float__ = __round__ = __iter__ = __len__ = _refuse_one_value
    __getitem__ = __setitem__ = __array__ = _refuse_one_value
    __hash__ = _refuse_one_value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Column:
        return translate(ufunc.__name__ if method == "__call__" else method, args, options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Column:
        return translate(function.__name__, args, options)


Value: TypeAlias = Column | int | float


def lift(value: Any) -> Column:
    """The value as a column."""
    if isinstance(value, Column):
        return value
    if type(value) is bool:
        return Column(current().true if value else current().false, True)
    if type(value) is int:
        return Column(current().constant(value))
    return Column(current().constant(_plain(value)), type(value) is np.bool_)


def condition(value: Any) -> Column:
    """The value as a column of yes or no."""
    column = value if isinstance(value, Column) else lift(value)
    if not column._is_flag:
        raise InputError(
            "A condition must be a yes or no, not a number. Compare it (`s.hp > 0`), put each comparison "
            "beside & or | in brackets, as in `(s.hp > 0) & (roll <= 10)`, and negate a plain True or False "
            "with `not`, since `~True` is -2."
        )
    return column


def settled(value: Any) -> Node:
    """The column's node, for use now: the run fails if a trial under the mask has no value in it."""
    column = lift(value)
    for gap in column._gaps:
        current().require(gap.present, gap.complaint)
    return column._node


def combine(op: Op, a: Value, b: Value) -> Column:
    node, gaps = _combined(op, a, b)
    return Column(node, False, gaps)


def _combined(op: Op, a: Value, b: Value) -> tuple[Node, tuple[Gap, ...]]:
    record = current()
    if type(b) is int and type(a) is Column:  # the commonest cases by far
        return record.apply(op, a._node, record.constant(b)), a._gaps
    if type(a) is int and type(b) is Column:
        return record.apply(op, record.constant(a), b._node), b._gaps
    x, y = a if type(a) is Column else lift(a), b if type(b) is Column else lift(b)
    return record.apply(op, x._node, y._node), _joined(x._gaps, y._gaps) if y._gaps else x._gaps


def where(test: Column | bool, yes: Value, no: Value) -> Column:
    """`yes` in the trials where the test holds, and `no` in the rest."""
    mask, a, b, record = condition(test), lift(yes), lift(no), current()
    gaps = mask._gaps + _only_where(mask._node, a._gaps) if a._gaps else mask._gaps
    if b._gaps:
        gaps += _only_where(record.negated(mask._node), b._gaps)
    return Column(record.select(mask._node, a._node, b._node), a._is_flag and b._is_flag, gaps)


def tabulated(column: Column, function: Callable[[int], Number]) -> Column:
    """`column.map(function)`."""
    node, record = column._node, current()
    if node.real or node.high - node.low >= MAX_TABULATED:
        raise InputError(
            f"map() needs whole numbers with at most {MAX_TABULATED:,} possible values, but this column "
            f"runs from {node.low:,} to {node.high:,}. Round it down with // or clamp() it first."
        )
    values, failures = _tabulate(function, range(node.low, node.high + 1))
    gaps = column._gaps
    if failures:
        known = record.look_up(node, node.low, [int(value is not None) for value in values])
        gaps += (Gap(known, f"map() met a value that its function cannot take ({failures})."),)
    answers = [value for value in values if value is not None]
    filled = [_plain(answers[0] if value is None else value) for value in values] if answers else None
    is_flag = all(isinstance(value, bool | np.bool_) for value in answers)
    return Column(record.look_up(node, node.low, filled or [0] * len(values)), is_flag, gaps)


def _raised(base: Column, power: Column) -> Column:
    """`base ** power`, from a table of the powers of each value that the base may have."""
    low, high = base._node.low, base._node.high
    if low < high and (base._node.real or high - low >= _MAX_BASES):
        raise InputError(
            f"A column to the power of a column needs a base of at most {_MAX_BASES} whole values. "
            "Round it down with // or clamp() it first."
        )
    raised = power.map(partial(_power, high))
    for value in range(low, high) if low < high else ():
        raised = where(Column(base._node) == value, power.map(partial(_power, value)), raised)
    return Column(raised._node, gaps=_joined(raised._gaps, base._gaps))


def _power(base: Number, power: int) -> Number:
    if abs(float(base) ** power) > _GREATEST_POWER:
        raise OverflowError(f"{base} ** {power} is too large")
    return base**power


def _plain(value: Any) -> Number:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, int | np.bool_ | Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise InputError(
        f"Rules work on numbers, True and False, but got {value!r}. Roll dice with dice.roll(...), and give "
        "named states a number each, as in `STANDING, PRONE = 0, 1`."
    )


def _tabulate(function: Callable[[int], Number], inputs: Iterable[int]) -> tuple[list[Number | None], str]:
    # The range may hold values that no trial reaches, so a failure matters only if one does.
    values: list[Number | None] = []
    failure = ""
    for value in inputs:
        try:
            values.append(function(value))
            failure = failure or ("" if values[-1] is not None else f"it returns nothing for {value}")
        except (ArithmeticError, LookupError, ValueError) as error:
            values.append(None)
            failure = failure or f"for {value} it raises {error!r}"
    return values, failure


def _joined(a: tuple[Gap, ...], b: tuple[Gap, ...]) -> tuple[Gap, ...]:
    return a + tuple(gap for gap in b if gap not in a) if a and b else a or b


def _only_where(mask: Node, gaps: tuple[Gap, ...]) -> tuple[Gap, ...]:
    record = current()
    return tuple(
        gap._replace(present=record.either(record.negated(mask), gap.present))
        for gap in gaps
        if not mask.implies(gap.present)
    )


def _compare(op: Op, a: Value, b: Value, negate: bool = False) -> Column:
    node, gaps = _combined(op, a, b)
    if not (gaps or negate):
        return Column(node, True)
    node, lasting = current().negated(node) if negate else node, []
    for gap in gaps:
        if gap.compares_false:
            node = current().both(node, gap.present)
        else:
            lasting.append(gap)
    return Column(node, True, tuple(lasting))


def _divisor(value: Value) -> Value:
    if type(value) is int and value:
        return value
    column, record = lift(value), current()
    is_zero = record.apply(Op.EQUAL, column._node, record.false)
    if is_zero is record.false:
        return column
    gap = Gap(record.negated(is_zero), "A rule divides by zero. Write mc.where(n > 0, total / n, 0).")
    return Column(record.select(is_zero, record.true, column._node), gaps=(*column._gaps, gap))


_LESSER, _GREATER = partial(combine, Op.MINIMUM), partial(combine, Op.MAXIMUM)


def minimum(*values: Value) -> Column:
    """The least of the values, trial by trial."""
    return reduce(_LESSER, values[1:], lift(values[0]))


def maximum(*values: Value) -> Column:
    """The greatest of the values, trial by trial."""
    return reduce(_GREATER, values[1:], lift(values[0]))


def clamp(value: Value, low: Value | None, high: Value | None) -> Column:
    """The value, raised to `low` or lowered to `high` where it is beyond them."""
    raised = lift(value) if low is None else maximum(value, low)
    return raised if high is None else minimum(raised, high)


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

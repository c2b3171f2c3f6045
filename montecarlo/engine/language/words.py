"""The column forms of `if`, `any`, `all` and indexing."""

import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_
from types import TracebackType
from typing import Any

from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Blank, Block, Gap, current
from montecarlo.engine.language.column import (
    Column,
    Value,
    clamp,
    condition,
    lift,
    settled,
    tabulated,
    where,
)
from montecarlo.engine.language.leaks import is_watched, place_of, watches


class when:  # noqa: N801 - used like a statement
    """The `if` of rules: `with when(test):` confines a block to the trials where the test holds.

    Rolls, changes to the state and sentences in the block happen in those trials alone. The test is
    taken once, on entry. Python's own variables are not confined: choose their values with `where`.
    """

    def __init__(self, test: Column | bool) -> None:
        self._test = condition(test)
        self._is_watched = is_watched(caller := sys._getframe(1))
        if self._is_watched:
            current().slips[self] = (
                f"The `when` at {place_of(caller)}, has no `with`, so it confines nothing. "
                "Write `with mc.when(condition):`, and indent the lines that it governs."
            )

    def __enter__(self) -> Column:
        """The trials that the block reaches."""
        record = self._record = current()
        self._outer, self._beside = record.mask, record.blocks
        record.mask = record.both(record.mask, settled(self._test))
        self._opened, record.blocks = record.size, []
        self._watches = []
        if self._is_watched:
            record.slips.pop(self, None)
            if record.mask is not self._outer:
                self._watches = watches(sys._getframe(1), record, self._test._node)
        return Column(record.mask, is_flag=True)

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        record = self._record
        if record.mask is self._outer or record.mask.is_constant:
            self._beside += record.blocks
        elif record.size > self._opened:
            self._beside.append(Block(record.mask, self._opened, record.size, record.blocks))
        record.mask, record.blocks = self._outer, self._beside
        while self._watches:
            self._watches.pop().close(by_exception=kind is not None)

    def __bool__(self) -> bool:
        return bool(self._test)  # `if when(...)` gets the same advice as `if column`


def possible(test: Column | bool = True) -> bool:
    """False when no trial can reach this line with the test true, so that a rule may return early."""
    record = current()
    return bool(record.both(record.mask, condition(test)._node).high)


def any_of(tests: Iterable[Column | bool]) -> Column:
    """Whether any of the tests holds, trial by trial."""
    return reduce(or_, tests, lift(False))


def all_of(tests: Iterable[Column | bool]) -> Column:
    """Whether all of the tests hold, trial by trial."""
    return reduce(and_, tests, lift(True))


def pick(index: Value, options: Sequence[Value]) -> Column:
    """`options[index]`, trial by trial, counting from 0."""
    place, record, last = lift(index), current(), len(options) - 1
    node = place._node
    if node.low >= 0 and node.high <= last:
        picked, gaps = _one_of(Column(node), options), place._gaps
    else:
        within = record.both(
            record.apply(Op.LESS_EQUAL, record.false, node),
            record.apply(Op.LESS_EQUAL, node, record.constant(last)),
        )
        picked = _one_of(clamp(Column(node), 0, last), options)
        gaps = (
            *place._gaps,
            Gap(within, f"pick() was given an index outside 0 to {last}. clamp() it first."),
        )
    return Column(picked._node, picked._is_flag, picked._gaps + gaps)


def _one_of(index: Column, options: Sequence[Value]) -> Column:
    if not any(isinstance(option, Column) for option in options):
        return tabulated(index, options.__getitem__)  # type: ignore[arg-type]
    columns = [lift(option) for option in options]
    if not index._node.real and not any(column._gaps for column in columns):
        node = current().pick(index._node, [column._node for column in columns])
        return Column(node, all(column._is_flag for column in columns))
    picked = columns[0]
    for number, column in enumerate(columns[1:], start=1):
        picked = where(index == number, column, picked)
    return picked


class Picked:
    """`objects[index]`, trial by trial: each of its attributes is a column, or a `Picked` again."""

    def __init__(self, index: Value, objects: Sequence[Any]) -> None:
        self._index, self._objects = index, objects

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = [getattr(each, name) for each in self._objects]
        value: Any
        if isinstance(found[0], str):
            value = found[0] if len(set(found)) == 1 else words(self._index, found)
        elif not isinstance(found[0], Column | int | float):
            value = Picked(self._index, found)
        else:
            alike = len(set(map(id, found))) == 1
            value = lift(found[0]) if alike else pick(self._index, found)
        setattr(self, name, value)
        return value


def words(index: Value, options: Sequence[str]) -> str:
    """Text for `dice.say` that reads as `options[index]`. For a yes or no, give the "no" words first."""
    place = lift(index)
    if place._node.is_constant and 0 <= place._node.low < len(options):
        return options[place._node.low]  # type: ignore[no-any-return]
    return current().blank(Blank(place._node, words=tuple(options)))

"""`chosen`: reads and changes a different member of a list in each trial."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from montecarlo.engine.ir.member_tables import Tables
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import current
from montecarlo.engine.language.column import Column, Value, clamp, lift, settled
from montecarlo.engine.language.leaks import place_of
from montecarlo.engine.language.state import CounterRef, Group, State
from montecarlo.engine.language.words import pick, when
from montecarlo.errors import InputError

# With fewer members, a mask for each is quicker than a table.
_MIN_WORTH_A_TABLE = 3


class _Read(NamedTuple):
    """One value as it was first read: each member's, the chosen one's, and any table that holds them."""

    members: list[Column]
    value: Column
    table: Node | None


class _Chosen(State):
    """Reads each value from the chosen member once, and keeps changes until they are handed back."""

    _index: Column
    _members: Sequence[State]
    _read: dict[str | int, _Read]
    _tables: Tables | None

    def __init__(self, index: Column, members: Sequence[State]) -> None:
        super().__init__({}, members[0]._layout, members[0]._writable, members[0]._prefix)
        # A table has a row of its own for each member, so none may stand for another.
        distinct = {member._prefix for member in members if type(member) is State}
        tables = current().tables if len(distinct) == len(members) >= _MIN_WORTH_A_TABLE else None
        self.__dict__.update(_index=index, _members=members, _read={}, _tables=tables)

    def __getitem__(self, key: str | int) -> Any:
        path, _ = self._locate(key)
        if path not in self._values:
            found = [member[key] for member in self._members]
            if any(isinstance(each, State | Group) for each in found):
                raise InputError(f"chosen() needs members that hold plain values, but {key!r} is a group.")
            if len(set(map(type, found))) > 1:
                raise InputError(f"chosen() needs {key!r} to be a Counter in every member, or in none.")
            if isinstance(found[0], CounterRef):
                self._values[path] = CounterRef(path)
            else:
                self._read[key] = self._first_read(found)
                self._values[path] = self._read[key].value
        return self._values[path]

    def __setitem__(self, key: str | int, value: Any) -> None:
        old = self[key]
        if not (isinstance(old, CounterRef) and isinstance(value, CounterRef) and value.name == old.name):
            super().__setitem__(key, value)
        elif self._tables and not any(lift(amount)._node.real for amount in value.amounts):
            counters = tuple(member[key].name for member in self._members)
            for amount in value.amounts:
                current().count_for_one(counters, self._index._node, settled(amount))
        else:
            for number, member in enumerate(self._members):
                with when(self._index == number):
                    member[key] = CounterRef(member[key].name, value.amounts)

    def hand_back(self) -> None:
        for key, read in self._read.items():
            if any(member[key] is not old for member, old in zip(self._members, read.members, strict=True)):
                raise InputError(f"Inside `with chosen(...) as one`, change {key!r} only through `one`.")
            if (new := self[key])._node is read.value._node:
                continue
            if self._tables and read.table:
                table = self._tables.store(read.table, self._index._node, new._node, current().mask)
                for member, node in zip(self._members, self._tables.members(table), strict=True):
                    member._values[member._locate(key)[0]] = Column(node, new._is_flag)
            else:
                for number, member in enumerate(self._members):
                    with when(self._index == number):
                        member[key] = new

    def _first_read(self, found: list[Column]) -> _Read:
        if self._tables is None or len({column._is_flag for column in found}) > 1:
            return _Read(found, pick(self._index, found), None)
        table = self._tables.holding([column._node for column in found])
        return _Read(found, Column(self._tables.load(table, self._index._node), found[0]._is_flag), table)


def chosen(index: Value, members: "Sequence[State] | State") -> AbstractContextManager[State]:
    """`members[index]`, trial by trial, to read and change: `with chosen(target, s.foes) as foe:`.

    Changes reach the members when the block ends.
    """
    current().slips[call := object()] = (
        f"The `chosen` at {place_of(sys._getframe(1))}, has no `with`, so it changes no one. "
        "Write `with mc.chosen(index, members) as one:`."
    )
    return _choosing(index, members, call)


@contextmanager
def _choosing(index: Value, members: "Sequence[State] | State", call: object) -> Iterator[State]:
    del current().slips[call]
    place, members = Column(settled(index)), list(members)
    if place._node.real:
        current().require(
            (place // 1 == place)._node, "chosen() was given a fraction. Round it down with //."
        )
        place //= 1
    within = (place >= 0) & (place < len(members))
    current().require(within._node, f"chosen() was given an index outside 0 to {len(members) - 1}.")
    if place._node.is_constant or len(members) == 1:
        yield members[min(max(place._node.low, 0), len(members) - 1)]
        return
    one = _Chosen(clamp(place, 0, len(members) - 1), members)
    yield one
    one.hand_back()

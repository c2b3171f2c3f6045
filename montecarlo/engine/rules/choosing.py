"""A different member of a list in each trial."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from montecarlo.engine.rules.column import Column, Value, settled
from montecarlo.engine.rules.nodes import Node
from montecarlo.engine.rules.record import current
from montecarlo.engine.rules.state import Adding, State
from montecarlo.engine.rules.verbs import clamp
from montecarlo.errors import InputError

# With fewer members, a mask for each is quicker than a table.
_FEWEST_WORTH_A_TABLE = 3


class _Read(NamedTuple):
    """One value as it was first read: each member's, the chosen one's, and any table that holds them."""

    members: list[Column]
    value: Node
    table: Node | None


class _Chosen(State):
    """Reads each value from the chosen member once, and keeps changes until they are handed back."""

    _index: Node
    _members: Sequence[State]
    _read: dict[str | int, _Read]

    def __init__(self, index: Node, members: Sequence[State]) -> None:
        super().__init__({}, members[0]._layout, members[0]._writable, members[0]._prefix)
        self.__dict__.update(_index=index, _members=members, _read={})

    def __getitem__(self, key: str | int) -> Any:
        path, _ = self._locate(key)
        if path not in self._values:
            found = [member[key] for member in self._members]
            if isinstance(found[0], State):
                raise InputError(f"chosen() needs members that hold plain values, but {key!r} is a group.")
            if isinstance(found[0], Adding):
                self._values[path] = Adding(path)
            else:
                self._read[key] = read = self._first_read(found)
                self._values[path] = Column(read.value, all(column._is_flag for column in found))
        return self._values[path]

    def __setitem__(self, key: str | int, value: Any) -> None:
        old = self[key]
        if not (isinstance(old, Adding) and isinstance(value, Adding)):
            super().__setitem__(key, value)
            return
        counters = tuple(member[key].name for member in self._members)
        for amount in value.amounts:
            current().count_for_one(counters, self._index, settled(amount))

    def hand_back(self) -> None:
        for key, read in self._read.items():
            if any(member[key] is not old for member, old in zip(self._members, read.members, strict=True)):
                raise InputError(f"Inside `with chosen(...) as one`, change {key!r} only through `one`.")
            if (new := self[key]._node) is not read.value:
                for member, old, node in zip(
                    self._members, read.members, self._after(read, new), strict=True
                ):
                    member._values[member._locate(key)[0]] = Column(node, old._is_flag)

    def _first_read(self, found: list[Column]) -> _Read:
        record, nodes = current(), [column._node for column in found]
        if record.tables is None or len(nodes) < _FEWEST_WORTH_A_TABLE or any(node.real for node in nodes):
            return _Read(found, record.pick(self._index, nodes), None)
        table = record.tables.holding(nodes)
        return _Read(found, record.tables.load(table, self._index), table)

    def _after(self, read: _Read, new: Node) -> list[Node]:
        """Each member's value, once the chosen one's is `new`."""
        record = current()
        if record.tables and read.table:
            return record.tables.members(record.tables.store(read.table, self._index, new, record.mask))
        masks = (record.apply("equal", self._index, record.constant(n)) for n in range(len(read.members)))
        return [
            record.select(record.both(record.mask, mask), new, old._node)
            for mask, old in zip(masks, read.members, strict=True)
        ]


@contextmanager
def chosen(index: Value, members: "Sequence[State] | State") -> Iterator[State]:
    """`members[index]`, trial by trial, to read and change: `with chosen(target, s.foes) as foe:`.

    Changes reach the members when the block ends.
    """
    place, members = Column(settled(index)), list(members)
    if place._node.real:
        raise InputError("chosen() needs a whole number for its index. Round it down with //.")
    within = (place >= 0) & (place < len(members))
    current().require(within._node, f"chosen() was given an index outside 0 to {len(members) - 1}.")
    if place._node.is_constant or len(members) == 1:
        yield members[min(max(place._node.low, 0), len(members) - 1)]
        return
    one = _Chosen(clamp(place, 0, len(members) - 1)._node, members)
    yield one
    one.hand_back()

"""`State` and `Counter`: the values that a trial keeps from step to step."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from montecarlo.engine.ir.record import current
from montecarlo.engine.language.column import Column, Value, lift, settled
from montecarlo.errors import InputError, suggest

RESERVED = ("steps", "stage")


class Counter:
    """A running total that starts at 0, that a step may only add to, and that metrics may read.

    A counter may hold fractions, and adds no states to an exact solution, which gives its mean only.
    """


class CounterRef:
    """What a step sees of a counter: `s.falls += 1` works, and nothing else does."""

    def __init__(self, name: str, amounts: tuple[Value, ...] = ()) -> None:
        self.name = name
        self.amounts = amounts

    def __add__(self, amount: Value) -> "CounterRef":
        return CounterRef(self.name, (*self.amounts, amount))

    def __sub__(self, amount: Value) -> "CounterRef":
        return self + -lift(amount)

    def refuse(self, *_: Any) -> NoReturn:
        raise InputError(
            f"{self.name!r} is a Counter, so only metrics can read it and a step can only add to it, as in "
            f"`s.{self.name} += 1`. To read or reset it, start it at a plain 0 instead."
        )

    __lt__ = __le__ = __gt__ = __ge__ = __mul__ = __rmul__ = __radd__ = __rsub__ = refuse
    __truediv__ = __floordiv__ = __mod__ = __bool__ = __format__ = __repr__ = refuse
    __eq__ = __ne__ = refuse


class Group(ABC):
    """Some values of the state that have methods of their own, such as a deck."""

    @abstractmethod
    def _leaves(self) -> Mapping[Any, Column]:
        """Its values as they stand, by name."""

    @abstractmethod
    def _kept_in(self, state: "State") -> "Group":
        """One like it, which reads and changes those values in the state."""


def flatten(layout: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of what `start` returned, each under a path such as "a.0.hp"."""
    if isinstance(layout, Group):
        yield from flatten(layout._leaves(), path)
    elif isinstance(layout, Mapping | list | tuple):
        for key, part in layout.items() if isinstance(layout, Mapping) else enumerate(layout):
            yield from flatten(part, f"{path}.{key}" if path else str(key))
    else:
        yield path, layout


class State:
    """A trial's state, by the names that `start` gave: `s.hp`, or `s.a[0].hp` for nested ones.

    `s.steps` counts the steps taken so far, and in a step `s.stage` is what `Scenario.stage` gave.
    """

    _values: dict[str, Any]
    _layout: Any
    _prefix: str
    _writable: bool

    def __init__(self, values: dict[str, Any], layout: Any, writable: bool, prefix: str = "") -> None:
        self.__dict__.update(_values=values, _layout=layout, _writable=writable, _prefix=prefix)

    def __getitem__(self, key: str | int) -> Any:
        if (value := self._values.get(f"{self._prefix}{key}", self)) is not self:
            return value
        path, part = self._locate(key)
        if isinstance(part, Group):
            return part._kept_in(State(self._values, part._leaves(), self._writable, f"{path}."))
        return (
            self._values[path]
            if path in self._values
            else State(self._values, part, self._writable, f"{path}.")
        )

    def __setitem__(self, key: str | int, value: Any) -> None:
        if not self._writable or (not self._prefix and key in RESERVED):
            raise InputError(f"{key!r} cannot be set here: only a step changes what `start` returned.")
        path, _ = self._locate(key)
        if path not in self._values:
            raise InputError(f"{path!r} is a group of values. Set them one at a time.")
        old, record = self._values[path], current()
        if isinstance(old, CounterRef):
            if not isinstance(value, CounterRef) or value.name != old.name:
                old.refuse()
            for amount in value.amounts:
                record.count(path, settled(amount), record.mask)
            return
        new = storable(path, value)
        if old._is_flag and not new._is_flag:
            raise InputError(f"{path!r} began as True or False, so it takes no number. Start it at 0.")
        self._values[path] = Column(record.select(record.mask, settled(new), old._node), old._is_flag)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __len__(self) -> int:
        return len(self._layout)

    def __contains__(self, name: str) -> bool:
        return name in self._layout

    def __iter__(self) -> Iterator[Any]:
        keys = self._layout if isinstance(self._layout, Mapping) else range(len(self))
        return (self[key] for key in keys)

    def _locate(self, key: str | int) -> tuple[str, Any]:
        if isinstance(self._layout, Mapping):
            if key not in self._layout:
                hint = suggest(str(key), map(str, self._layout))
                raise InputError(f"The state has no {key!r}: it holds only what `start` returns. {hint}")
        elif isinstance(key, str):
            raise InputError(f"{self._prefix[:-1]!r} is a list. Choose one of it to ask for {key!r}.")
        else:
            key = range(len(self))[key]
        return f"{self._prefix}{key}", self._layout[key]


def storable(path: str, value: Any) -> Column:
    column = lift(value)
    if column._node.real:
        raise InputError(
            f"{path!r} would hold a fraction, but the state holds whole numbers. Round it down with //, "
            "count in smaller units, or make it an mc.Counter() if the rules only add to it."
        )
    return column

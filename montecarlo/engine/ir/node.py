"""One value in a recorded rule, with the range that it is proved to stay in."""

import operator
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from montecarlo.engine.ir.ops import Number as Number
from montecarlo.engine.ir.ops import Op

_NO_FACTS = frozenset[int]()
# Python 3.11 is slow to look up a member of an enum.
_AND, _CONSTANT, _NOT, _SELECT = Op.AND, Op.CONSTANT, Op.NOT, Op.SELECT


class Node:
    """A column of values, known by how it is computed. True and false are 1 and 0."""

    __slots__ = (
        "args",
        "case_mask",
        "detail",
        "fact",
        "facts",
        "facts_if_false",
        "high",
        "is_constant",
        "low",
        "op",
        "real",
        "serial",
    )

    def __init__(
        self, op: Op, args: tuple["Node", ...], low: Any, high: Any, real: bool, detail: Any, serial: int
    ) -> None:
        self.op = op
        self.args = args
        self.low = low
        self.high = high
        self.real = real
        self.detail = detail
        self.serial = serial
        self.is_constant = op is _CONSTANT
        # For a choice between two constants, the mask that chooses.
        self.case_mask = args[0] if op is _SELECT and args[1].is_constant and args[2].is_constant else None
        # A condition goes by its serial, or by ~serial of what it denies. `facts` hold wherever it does.
        self.fact: int = ~args[0].serial if op is _NOT else serial
        self.facts = self.facts_if_false = _NO_FACTS

    @property
    def is_bit(self) -> bool:
        return not self.real and self.low >= 0 and self.high <= 1

    @property
    def cost(self) -> int:
        return self.op.cost * len(self.args) if self.op is Op.PICK else self.op.cost

    def is_exactly(self, value: Number) -> bool:
        return self.is_constant and bool(self.low == value)

    def implies(self, other: "Node") -> bool:
        """Whether `other` is proved to hold wherever this condition does."""
        if other.op is not _AND:
            return other is self or other.fact in self.facts or other.low == 1 or not self.high
        facts, parts = self.facts, [other]
        while parts and self.high:
            part = parts.pop()
            if part is not self and part.fact not in facts and part.low != 1:
                if part.op is not _AND:
                    return False
                parts += part.args
        return True


def needed_for(outputs: list[Node], given: list[Node]) -> list[Node]:
    """The nodes to compute, in order, to get `outputs` from `given`."""
    seen = set(given)
    found = [node for node in dict.fromkeys(outputs) if node not in seen]
    seen.update(found)
    for node in found:  # which grows
        for arg in node.args:
            if arg not in seen:
                seen.add(arg)
                found.append(arg)
    return sorted(found, key=operator.attrgetter("serial"))


def reached_by(outputs: Iterable[Node], followed: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Like `needed_for`, but through only some of each node's arguments."""
    found, waiting = set(), list(outputs)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += followed(node)
    return sorted(found, key=operator.attrgetter("serial"))


def shape_of(outputs: list[Node]) -> Hashable:
    """A value that is equal for two records just when they compute the same things in the same way."""
    nodes = needed_for(outputs, [])
    place = dict(zip(nodes, range(len(nodes)), strict=True)).__getitem__
    body = tuple([(node.op, node.detail, *map(place, node.args)) for node in nodes])
    return body, tuple(map(place, outputs))

"""One value in a recorded rule, with the range that it is proved to stay in."""

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any

Number = int | float

# Stands in for infinity, so that bounds can be multiplied and floored without special cases.
UNBOUNDED = 2.0**62


_NO_FACTS = frozenset[int]()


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
        self, op: str, args: tuple["Node", ...], low: Any, high: Any, real: bool, detail: Any, serial: int
    ) -> None:
        self.op = op
        self.args = args
        self.low = low
        self.high = high
        self.real = real
        self.detail = detail
        self.serial = serial
        self.is_constant = op == "constant"
        # For a choice between two constants, the mask that chooses.
        self.case_mask = args[0] if op == "select" and args[1].is_constant and args[2].is_constant else None
        # A condition goes by its serial, or by ~serial of what it denies. `facts` hold wherever it does.
        self.fact: int = ~args[0].serial if op == "not" else serial
        self.facts = self.facts_if_false = _NO_FACTS

    @property
    def is_bit(self) -> bool:
        return not self.real and self.low >= 0 and self.high <= 1

    def is_exactly(self, value: Number) -> bool:
        return self.op == "constant" and bool(self.low == value)

    def implies(self, other: "Node") -> bool:
        """Whether `other` is proved to hold wherever this condition does."""
        facts, parts = self.facts, [other]
        while parts and self.high:
            part = parts.pop()
            if part is not self and part.fact not in facts and part.low != 1:
                if part.op != "and":
                    return False
                parts += part.args
        return True


def needed_for(outputs: list[Node], given: list[Node]) -> list[Node]:
    """The nodes to compute, in order, to get `outputs` from `given`."""
    seen = set(given)
    found = []
    waiting = list(outputs)
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen.add(node)
            found.append(node)
            waiting.extend(node.args)
    return sorted(found, key=operator.attrgetter("serial"))


def shape_of(outputs: list[Node]) -> Hashable:
    """A value that is equal for two records just when they compute the same things in the same way."""
    nodes = needed_for(outputs, [])
    place = {node: index for index, node in enumerate(nodes)}
    body = tuple((node.op, node.detail, *(place[arg] for arg in node.args)) for node in nodes)
    return body, tuple(place[node] for node in outputs)


Bounds = tuple[Number, Number]
_low, _high = operator.attrgetter("low"), operator.attrgetter("high")


def _corners(function: Callable[[Any, Any], Any], a: Node, b: Node) -> Bounds:
    values = (
        function(a.low, b.low),
        function(a.low, b.high),
        function(a.high, b.low),
        function(a.high, b.high),
    )
    return min(values), max(values)


def _quotient_bounds(function: Callable[[Any, Any], Any], a: Node, b: Node) -> Bounds:
    if b.low > 0 or b.high < 0:
        return _corners(function, a, b)
    # The divisor is never 0 itself, since Column.__truediv__ sees to that, but it may be near.
    most = UNBOUNDED if b.real else max(abs(a.low), abs(a.high))
    return (0 if a.low >= 0 and b.low >= 0 else -most), most


def _equal_bounds(a: Node, b: Node) -> Bounds:
    if a is b or a.low == a.high == b.low == b.high:
        return 1, 1
    return 0, int(a.low <= b.high and b.low <= a.high)


def _union(*nodes: Node) -> Bounds:
    return min(map(_low, nodes)), max(map(_high, nodes))


ARITHMETIC: dict[str, Callable[..., Bounds]] = {
    "add": lambda a, b: (a.low + b.low, a.high + b.high),
    "subtract": lambda a, b: (a.low - b.high, a.high - b.low),
    "multiply": lambda a, b: _corners(operator.mul, a, b),
    "divide": lambda a, b: _quotient_bounds(operator.truediv, a, b),
    "floor_divide": lambda a, b: _quotient_bounds(operator.floordiv, a, b),
    "remainder": lambda a, b: (
        (a.low % b.low,) * 2 if a.is_constant and b.is_constant else (min(0, b.low), max(0, b.high))
    ),
    "floor": lambda a: (math.floor(a.low), math.floor(a.high)),
    "minimum": lambda a, b: (min(a.low, b.low), min(a.high, b.high)),
    "maximum": lambda a, b: (max(a.low, b.low), max(a.high, b.high)),
    "less": lambda a, b: (int(a.high < b.low), int(a.low < b.high)),
    "less_equal": lambda a, b: (int(a.high <= b.low), int(a.low <= b.high)),
    "equal": _equal_bounds,
}
BOUNDS: dict[str, Callable[..., Bounds]] = {
    **ARITHMETIC,
    "and": lambda a, b: (a.low & b.low, a.high & b.high),
    "or": lambda a, b: (a.low | b.low, a.high | b.high),
    "not": lambda a: (1 - a.high, 1 - a.low),
    "select": lambda mask, yes, no: _union(*(no, yes)[mask.low : mask.high + 1]),
    "pick": lambda index, *options: _union(*options[index.low : index.high + 1]),
    "table": lambda _, *members: _union(*members),
    "set_member": _union,
    "store": lambda table, _, value: _union(table, value),
    "member": _union,
    "load": lambda table, _: _union(table),
}
# These hold a column for each member of a list. See tables.py.
TABLES = frozenset({"table", "set_member", "store"})
ALWAYS_WHOLE = frozenset({"floor", "less", "less_equal", "equal"})

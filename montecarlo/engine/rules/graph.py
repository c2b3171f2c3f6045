"""Builds nodes, doing at once whatever the bounds already decide.

A rule that cannot apply, such as a slip roll on firm ground, therefore costs nothing when the trials run.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from montecarlo.engine.rules.nodes import ALWAYS_WHOLE, BOUNDS, Node, Number


class Graph:
    """Makes each distinct node once."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Node] = {}
        self._whole_numbers: dict[int, Node] = {}
        self._applied: dict[Hashable, Node] = {}
        self.true = self.constant(1)
        self.false = self.constant(0)

    def node(
        self, op: str, args: tuple[Node, ...], low: Any, high: Any, real: bool = False, detail: Any = None
    ) -> Node:
        if low == high and op != "constant":
            return self.constant(float(low) if real else low)
        key = (op, args, detail, real)
        node = self._made.get(key)
        if node is None:
            node = self._made[key] = Node(op, args, low, high, real, detail, len(self._made))
        return node

    def constant(self, value: Number) -> Node:
        if isinstance(value, float):
            return self.node("constant", (), value, value, True, value)
        node = self._whole_numbers.get(value)
        if node is None:
            node = self._whole_numbers[value] = self.node("constant", (), value, value, False, value)
        return node

    def apply(self, op: str, *args: Node) -> Node:
        """An arithmetic operation or a comparison."""
        node = self._applied.get((op, args))
        if node is None:
            node = self._applied[op, args] = self._first_applied(op, args)
        return node

    def _first_applied(self, op: str, args: tuple[Node, ...]) -> Node:
        real = op == "divide" or (op not in ALWAYS_WHOLE and (args[0].real or args[-1].real))
        low, high = BOUNDS[op](*args)
        if low == high:
            return self.constant(float(low) if real else low)
        mask = args[0].case_mask or args[-1].case_mask
        simpler = mask and self._by_cases(op, args, mask)
        if simpler is None and not real and len(args) == 2:
            simpler = self._simplified(op, *args)
        return simpler or self.node(op, args, low, high, real)

    def _by_cases(self, op: str, args: tuple[Node, ...], mask: Node) -> Node | None:
        """Arithmetic on one of two numbers gives one of two numbers."""
        cases = [self._cases_of(arg, mask) for arg in args]
        if not all(cases):
            return None
        return self.select(mask, *(self.apply(op, *case) for case in zip(*cases, strict=True)))

    def _cases_of(self, node: Node, mask: Node) -> tuple[Node, ...]:
        """The node's value where the mask holds and where it does not, if those are constants."""
        if node.is_constant:
            return node, node
        if node.fact in (mask.fact, ~mask.fact):
            return (self.true, self.false) if node is mask else (self.false, self.true)
        return node.args[1:] if node.case_mask is mask else ()

    def _simplified(self, op: str, a: Node, b: Node) -> Node | None:
        if op in ("add", "multiply") and a.is_constant:
            return self.apply(op, b, a)
        if op == "subtract" and b.is_constant:
            return self.apply("add", a, self.constant(-b.low))
        if op == "add" and b.is_constant:
            return self._shifted(a, b.low)
        if op in ("multiply", "floor_divide") and b.is_exactly(1):
            return a
        if op == "multiply" and a.is_bit and b.is_bit:
            return self.both(a, b)
        if op in ("minimum", "maximum") and (a.high <= b.low or b.high <= a.low):
            return a if (a.high <= b.low) == (op == "minimum") else b
        if op in ("less", "less_equal", "equal") and b.is_constant and not (a.real or b.real):
            return self._compared(op, a, b.low)
        return None

    def _shifted(self, a: Node, by: int) -> Node | None:
        if by == 0:
            return a
        if a.op == "add" and a.args[1].is_constant:
            return self.apply("add", a.args[0], self.constant(a.args[1].low + by))
        if a.op == "subtract" and a.args[0].is_constant:
            return self.apply("subtract", self.constant(a.args[0].low + by), a.args[1])
        return None

    def _compared(self, op: str, a: Node, value: int) -> Node | None:
        if a.op == "add" and a.args[1].is_constant:
            return self.apply(op, a.args[0], self.constant(value - a.args[1].low))
        if a.op == "subtract" and a.args[0].is_constant:
            return self.apply(op, self.constant(a.args[0].low - value), a.args[1])
        if op == "equal" and a.is_bit:
            return a if value else self.negated(a)
        return None

    def negated(self, a: Node) -> Node:
        return a.args[0] if a.op == "not" else self.node("not", (a,), 1 - a.high, 1 - a.low)

    def both(self, a: Node, b: Node) -> Node:
        if a.is_constant or b.is_constant:
            return a if b.low or not a.high else b
        if a.implies(b):
            return a
        if b.implies(a):
            return b
        facts = a.facts | b.facts | {a.fact, b.fact}
        if not facts.isdisjoint([~fact for fact in (*b.facts, b.fact)]):
            return self.false
        node = self.node("and", (a, b) if a.serial < b.serial else (b, a), 0, 1)
        node.facts = facts
        return node

    def either(self, a: Node, b: Node) -> Node:
        if a.implies(b):
            return b
        if b.implies(a):
            return a
        node = self.node("or", (a, b) if a.serial < b.serial else (b, a), 0, 1)
        node.facts = a.facts & b.facts
        return node

    def select(self, mask: Node, yes: Node, no: Node) -> Node:
        real = yes.real or no.real
        if mask.is_constant or yes is no:
            return yes if mask.low else no
        simpler = None if real else self._selected_whole(mask, yes, no)
        return simpler or self.node(
            "select", (mask, yes, no), min(yes.low, no.low), max(yes.high, no.high), real
        )

    def _selected_whole(self, mask: Node, yes: Node, no: Node) -> Node | None:
        if yes.is_bit and no.is_bit:
            if yes.is_exactly(1):
                return self.either(mask, no)
            if no.is_exactly(1):
                return self.either(self.negated(mask), yes)
            if yes.op == "or" and no in yes.args:
                return self.either(no, self.both(mask, yes.args[yes.args[0] is no]))
            return self.either(self.both(mask, yes), self.both(self.negated(mask), no))
        if yes.op in ("add", "subtract") and yes.args[0] is no:
            return self.apply(yes.op, no, self.select(mask, yes.args[1], self.false))
        return None

    def one_of(self, masks: Sequence[Node], options: Sequence[Node]) -> Node:
        """The option whose mask holds, given that exactly one does. It costs less than nested selects."""
        cases = [(mask, option) for mask, option in zip(masks, options, strict=True) if mask.high]
        if all(option is cases[0][1] for _, option in cases):
            return cases[0][1]
        low, high = min(option.low for _, option in cases), max(option.high for _, option in cases)
        total = self.false
        for mask, option in cases:
            term = self.select(mask, option, self.false)
            if term.is_exactly(0) or total is self.false:
                total = self.apply("add", total, term)
            else:
                total = self.node("add", (total, term), min(low, 0), max(high, 0), total.real or term.real)
        return total if low <= 0 <= high or total.is_constant else self._within(total, low, high)

    def replaced(self, mask: Node, new: Node, old: Node, change: Node) -> Node:
        """`select(mask, new, old)`, given that `new - old` is `change` wherever the mask holds."""
        if change.is_exactly(0):
            return old
        if mask.is_constant:
            return self.select(mask, new, old)
        term = self.select(mask, change, self.false)
        return self.node("add", (old, term), min(old.low, new.low), max(old.high, new.high))

    def _within(self, node: Node, low: Number, high: Number) -> Node:
        return self.node("add", (node, self.false), low, high, node.real, detail=(low, high))

    def look_up(self, index: Node, first: int, values: Sequence[Number]) -> Node:
        """`values[index - first]`, where the values cover all of the index's range."""
        if index.case_mask:
            mask, yes, no = index.args
            return self.select(mask, *(self.constant(values[case.low - first]) for case in (yes, no)))
        if index.is_bit and not index.is_constant:
            return self.select(index, self.constant(values[1]), self.constant(values[0]))
        real = any(isinstance(value, float) for value in values)
        return self.node("look_up", (index,), min(values), max(values), real, (first, tuple(values)))

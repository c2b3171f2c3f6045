"""Builds nodes, folding constants and any operation that the bounds already decide.

A rule that cannot apply, such as a slip roll on firm ground, therefore costs nothing when the trials run.
"""

from collections.abc import Hashable, Sequence
from operator import invert
from typing import Any

from montecarlo.engine.ir.node import Node, Number
from montecarlo.engine.ir.ops import ALWAYS_WHOLE, ARITHMETIC, COMPARISONS, DIVISIONS, EXTREMES, TABLES, Op
from montecarlo.errors import InputError

# Bounds that are squared again and again would take for ever to work out.
_MAX_BOUND = 1 << 1000
# A comparison is moved back through only so many operations, or a long rule would overflow the stack.
_MAX_MOVES = 6
# Python 3.11 is slow to look up a member of an enum, and recording does little else.
ADD, AND, CONSTANT, EQUAL, LESS_EQUAL = Op.ADD, Op.AND, Op.CONSTANT, Op.EQUAL, Op.LESS_EQUAL
MULTIPLY, NOT, OR, SELECT, SUBTRACT = Op.MULTIPLY, Op.NOT, Op.OR, Op.SELECT, Op.SUBTRACT
DIVIDE, FLOOR_DIVIDE, LESS, MINIMUM = Op.DIVIDE, Op.FLOOR_DIVIDE, Op.LESS, Op.MINIMUM


class Graph:
    """Builds nodes, and shares equal ones (hash consing)."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Node] = {}
        self._whole_numbers: dict[int, Node] = {}
        self._applied: dict[Hashable, Node] = {}
        # For a node that is known to equal an older one wherever some mask is false: the mask, and the older.
        self.updates: dict[Node, tuple[Node, Node]] = {}
        self._moves = 0
        self.true = self.constant(1)
        self.false = self.constant(0)

    @property
    def size(self) -> int:
        """The serial that the next node will get."""
        return len(self._made)

    def node(
        self, op: Op, args: tuple[Node, ...], low: Any, high: Any, real: bool = False, detail: Any = None
    ) -> Node:
        if low == high and op is not CONSTANT and op not in TABLES:
            return self.constant(float(low) if real else low)
        made = self._made
        return made.setdefault((op, args, detail, real), Node(op, args, low, high, real, detail, len(made)))

    def constant(self, value: Number) -> Node:
        if type(value) is not int:
            return self.node(CONSTANT, (), value, value, isinstance(value, float), value)
        node = self._whole_numbers.get(value)
        if node is None:
            node = self._whole_numbers[value] = self.node(CONSTANT, (), value, value, False, value)
        return node

    def apply(self, op: Op, *args: Node) -> Node:
        """An arithmetic operation or a comparison."""
        node = self._applied.get(key := (op, args))
        if node is None:
            node = self._applied[key] = self._first_applied(op, args)
        return node

    def _first_applied(self, op: Op, args: tuple[Node, ...]) -> Node:
        if op in DIVISIONS and args[1].is_exactly(0):  # in a branch that no row can enter
            return self.apply(op, args[0], self.true)
        real = op is DIVIDE or (op not in ALWAYS_WHOLE and (args[0].real or args[-1].real))
        low, high = op.bounds(*args)
        if op is MULTIPLY and max(-low, high) > _MAX_BOUND:
            raise InputError(
                "A product in the rules is far too wide for 64 bits. Keep it in bounds with mc.clamp."
            )
        if low == high:
            return self.constant(float(low) if real else low)
        mask = args[0].case_mask or args[-1].case_mask
        simpler = mask and self._by_cases(op, args, mask)
        if simpler is None and not real and len(args) == 2:
            simpler = self._simplified(op, *args)
        return simpler or self.node(op, args, low, high, real)

    def _by_cases(self, op: Op, args: tuple[Node, ...], mask: Node) -> Node | None:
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

    def _simplified(self, op: Op, a: Node, b: Node) -> Node | None:
        if op in (ADD, MULTIPLY) and a.is_constant:
            return self.apply(op, b, a)
        if op is SUBTRACT and b.is_constant:
            return self.apply(ADD, a, self.constant(-b.low))
        if op is ADD and b.is_constant:
            return self._shifted(a, b.low)
        if op in (MULTIPLY, FLOOR_DIVIDE) and b.is_exactly(1):
            return a
        if op is MULTIPLY and a.is_bit and b.is_bit:
            return self.both(a, b)
        if op in EXTREMES and (a.high <= b.low or b.high <= a.low):
            return a if (a.high <= b.low) == (op is MINIMUM) else b
        if op is MINIMUM and a.low == 0 and b.is_exactly(1):
            return self.negated(self.at_most(a, 0))
        if op in COMPARISONS and not (a.real or b.real):
            return self._compared(op, a, b)
        return None

    def _shifted(self, a: Node, by: int) -> Node | None:
        if by == 0:
            return a
        if a.op is ADD and a.args[1].is_constant:
            return self.apply(ADD, a.args[0], self.constant(a.args[1].low + by))
        if a.op is SUBTRACT and a.args[0].is_constant:
            return self.apply(SUBTRACT, self.constant(a.args[0].low + by), a.args[1])
        return None

    def _compared(self, op: Op, a: Node, b: Node) -> Node | None:
        """Whole numbers are compared in as few forms as may be, so that like tests are one node."""
        if op is LESS:
            return self.negated(self.apply(LESS_EQUAL, b, a))
        if op is EQUAL:
            return self._equal(a, b.low) if b.is_constant else self.apply(op, b, a) if a.is_constant else None
        if a.is_constant:
            return self.negated(self.at_most(b, a.low - 1))
        if not b.is_constant or self._moves == _MAX_MOVES:
            return None
        self._moves += 1
        moved = self._at_most(a, b.low)
        self._moves -= 1
        return moved

    def at_most(self, a: Node, value: int) -> Node:
        return self.apply(LESS_EQUAL, a, self.constant(value))

    def _at_most(self, a: Node, value: int) -> Node | None:
        """The node for an "at most" test that the bounds do not decide."""
        if a.is_bit:
            return self.negated(a)
        if a.op is SUBTRACT and a.args[0].is_constant:
            return self.negated(self.at_most(a.args[1], a.args[0].low - value - 1))
        if a.args and (last := a.args[-1]).is_constant:
            if a.op is ADD:
                return self.at_most(a.args[0], value - last.low)
            if a.op in EXTREMES:
                return self.at_most(a.args[0], value)
            if a.op is SELECT and a.args[1].op is not SELECT:
                return self.select(a.args[0], self.at_most(a.args[1], value), self.at_most(last, value))
        return None

    def _equal(self, a: Node, value: int) -> Node | None:
        if value == a.low:
            return self.at_most(a, value)
        if value == a.high:
            return self.negated(self.at_most(a, value - 1))
        if a.op is ADD and a.args[1].is_constant:
            return self.apply(EQUAL, a.args[0], self.constant(value - a.args[1].low))
        return None

    def negated(self, a: Node) -> Node:
        if a.op is NOT:
            return a.args[0]
        node = self.node(NOT, (a,), 1 - a.high, 1 - a.low)
        if a.op is OR:
            node.facts |= a.facts_if_false
        return node

    def both(self, a: Node, b: Node) -> Node:
        if a.is_constant or b.is_constant:
            return a if b.low or not a.high else b
        if a is b or a.implies(b):
            return a
        if b.implies(a):
            return b
        facts = a.facts.union(b.facts, (a.fact, b.fact))
        if ~b.fact in facts or not facts.isdisjoint(map(invert, b.facts)):
            return self.false
        if b.op is AND and b.args[0].fact in a.facts:
            b = b.args[1]
        elif b.op is AND and b.args[1].fact in a.facts:
            b = b.args[0]
        node = self.node(AND, (a, b) if a.serial < b.serial else (b, a), 0, 1)
        node.facts |= facts
        return node

    def either(self, a: Node, b: Node) -> Node:
        if a.implies(b):
            return b
        if b.implies(a):
            return a
        if a.fact == ~b.fact:
            return self.true
        if a.op is b.op is NOT:
            return self.negated(self.both(a.args[0], b.args[0]))
        if a.op is b.op is AND and a.args[0] is b.args[0] and a.args[1].fact == ~b.args[1].fact:
            return a.args[0]
        node = self.node(OR, (a, b) if a.serial < b.serial else (b, a), 0, 1)
        node.facts |= a.facts & b.facts
        node.facts_if_false = a.facts_if_false.union(b.facts_if_false, (~a.fact, ~b.fact))
        return node

    def select(self, mask: Node, yes: Node, no: Node) -> Node:
        real = yes.real or no.real
        if mask.is_constant or yes is no:
            return yes if mask.low else no
        simpler = None if real else self._selected_whole(mask, yes, no)
        node = simpler or self.node(
            SELECT, (mask, yes, no), min(yes.low, no.low), max(yes.high, no.high), real
        )
        if no.serial < node.serial or no.is_constant:
            self.updates.setdefault(node, (mask, no))
        return node

    def _selected_whole(self, mask: Node, yes: Node, no: Node) -> Node | None:
        if yes.is_bit and no.is_bit:
            if yes.is_exactly(1):
                return self.either(mask, no)
            if no.is_exactly(1):
                return self.either(self.negated(mask), yes)
            if yes.op is OR and no in yes.args:
                return self.either(no, self.both(mask, yes.args[yes.args[0] is no]))
            return self.either(self.both(mask, yes), self.both(self.negated(mask), no))
        if yes.op is SELECT and yes.args[2] is no:
            return self.select(self.both(mask, yes.args[0]), yes.args[1], no)
        if yes.op in (ADD, SUBTRACT) and yes.args[0] is no:
            return self.apply(yes.op, no, self.select(mask, yes.args[1], self.false))
        return None

    def pick(self, index: Node, options: Sequence[Node]) -> Node:
        """`options[index]`, where the options cover all of the index's range."""
        first, *others = reached = options[index.low : index.high + 1]
        if all(option is first for option in others):
            return first
        if len(reached) == 2:
            return self.select(self.apply(EQUAL, index, self.constant(index.high)), others[0], first)
        args = (index, *[self.false] * index.low, *reached)
        return self.node(Op.PICK, args, *Op.PICK.bounds(*args), any(option.real for option in reached))

    def look_up(self, index: Node, first: int, values: Sequence[Number]) -> Node:
        """`values[index - first]`, where the values cover all of the index's range."""
        if index.case_mask:
            mask, yes, no = index.args
            return self.select(mask, *(self.constant(values[case.low - first]) for case in (yes, no)))
        values = values[index.low - first : index.high - first + 1]
        if index.is_bit and not index.is_constant:
            return self.select(index, self.constant(values[1]), self.constant(values[0]))
        real = any(isinstance(value, float) for value in values)
        return self.node(Op.LOOK_UP, (index,), min(values), max(values), real, (index.low, tuple(values)))

    def copy(self, node: Node, args: Sequence[Node]) -> Node:
        """A node of another graph, over new arguments whose ranges are no wider than the old."""
        match node.op:
            case Op.AND:
                return self.both(*args)
            case Op.OR:
                return self.either(*args)
            case Op.NOT:
                return self.negated(*args)
            case Op.SELECT:
                return self.select(*args)
            case Op.PICK:
                return self.pick(args[0], args[1:])
            case Op.LOOK_UP:
                return self.look_up(args[0], *node.detail)
            case op if op in ARITHMETIC:
                return self.apply(op, *args)
        return self.node(node.op, tuple(args), node.low, node.high, node.real, node.detail)

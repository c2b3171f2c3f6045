"""Writes the numpy calls for each kind of node."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from montecarlo.dice import Dice
from montecarlo.engine.ir.dtypes import FLAG, LONG, REAL, TYPES, width_for, width_of
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import COMPARISONS, EXTREMES, Op
from montecarlo.engine.tape import kernels
from montecarlo.engine.tape.registers import DICE, NOTHING, CallList

Home = tuple[int, int]
_EXTREMES = {op: partial(kernels.extreme, getattr(np, op)) for op in EXTREMES}
# The call when neither operand is held negated, the first, the second, and both.
_LOGIC = {
    Op.AND: (np.bitwise_and, np.less, np.greater, np.bitwise_or),
    Op.OR: (np.bitwise_or, np.less_equal, np.greater_equal, np.bitwise_and),
}
# A table with few steps in it is quicker to add up from comparisons than to index.
_MAX_STAIRS = 6


def _storage(node: Node) -> int:
    return FLAG if node.is_bit else width_of(node)


class CodeGenerator(CallList):
    """Emits a node's calls. Each `_write_` method returns the node's register, and the type held in it."""

    def __init__(self, given: Sequence[Node], overwritable: Sequence[Node]) -> None:
        super().__init__(given, overwritable)
        self.draws: dict[Dice, list[kernels.Draw]] = {}

    def write(self, node: Node) -> None:
        op, args = node.op, node.args
        if op in _LOGIC:
            self._logic(node)
        elif op is Op.NOT:
            if args[0] in self._opposites:
                self._homes[node] = self._opposites[args[0]], FLAG
            else:
                self._opposites[node] = self.fetch(args[0], FLAG)
        elif op is not Op.CONSTANT:
            self._homes[node] = getattr(self, f"_write_{op}", self._arithmetic)(node, *args)

    def _logic(self, node: Node) -> None:
        a, b = node.args
        held_a, held_b = self._opposites.get(a), self._opposites.get(b)
        kernel = _LOGIC[node.op][bool(held_a) + 2 * bool(held_b)]
        register = self._ufunc(kernel, held_a or self.fetch(a, FLAG), held_b or self.fetch(b, FLAG))
        if held_a and held_b:
            self._opposites[node] = register
        else:
            self._homes[node] = register, FLAG

    def _arithmetic(self, node: Node, a: Node, b: Node) -> Home:
        width = max(width_of(node), width_of(a), width_of(b))
        if node.op in _EXTREMES and a.is_constant:
            a, b = b, a
        kernel = _EXTREMES.get(node.op) or getattr(np, node.op)
        operands = self.fetch(a, width), self.fetch(b, width)
        if node.op in COMPARISONS:
            return self._call(kernel, *operands), FLAG
        return self._ufunc(kernel, *operands), width

    def _write_floor(self, node: Node, value: Node) -> Home:
        width = width_of(node)
        return self._call(kernels.floor, self.fetch(value, REAL), self._types[width]), width

    def _write_select(self, node: Node, mask: Node, yes: Node, no: Node) -> Home:
        width = width_of(node)
        if no.is_exactly(0):
            return self._ufunc(np.multiply, self.fetch(mask, width), self.fetch(yes, width)), width
        if width == REAL:
            options = self.fetch(yes, REAL), self.fetch(no, REAL)
            return self._call(np.where, self.fetch(mask, FLAG), *options), REAL
        # no + mask * (yes - no). The difference may wrap, but the sum wraps back.
        if yes.is_constant and no.is_constant:
            change = self._constant(yes.low - no.low, width)
        elif yes.is_exactly(0):
            lost = self._ufunc(np.multiply, self.fetch(mask, width), self.fetch(no, width))
            return self._ufunc(np.subtract, self.fetch(no, width), lost), width
        else:
            change = self._ufunc(np.subtract, self.fetch(yes, width), self.fetch(no, width))
        masked = self._ufunc(np.multiply, self.fetch(mask, width), change)
        return self._ufunc(np.add, masked, self.fetch(no, width)), width

    def _write_pick(self, node: Node, index: Node, *options: Node) -> Home:
        width, total = width_of(node), NOTHING
        for place, option in enumerate(options):
            if not option.is_exactly(0):
                term = self._ufunc(
                    np.multiply, self._compared(np.equal, index, place, width), self.fetch(option, width)
                )
                total = self._ufunc(np.add, total, term) if total else term
        return total, width

    def _write_look_up(self, node: Node, index: Node) -> Home:
        (first, values), width = node.detail, width_of(node)
        stairs = [(first + 1 + at, new - old) for at, (old, new) in enumerate(pairwise(values)) if new != old]
        if width == REAL or len(stairs) > _MAX_STAIRS:
            room = width_for(min(index.low, 0), max(index.high, len(values)))
            place = self.fetch(index, room)
            place = self._ufunc(np.subtract, place, self._constant(first, room)) if first else place
            return self._call(kernels.take, self.keep(np.array(values, TYPES[width])), place), width
        total = self._constant(values[0], width) if values[0] else NOTHING
        for edge, rise in stairs:
            term = self._compared(np.greater_equal, index, edge, width)
            term = term if rise == 1 else self._ufunc(np.multiply, term, self._constant(rise, width))
            total = self._ufunc(np.add, total, term) if total else term
        return total, width

    def _write_roll(self, node: Node, mask: Node, dice: Node | None = None) -> Home:
        source, draw = self._held(dice) if dice else DICE, kernels.Draw(*node.detail)
        self.draws.setdefault(draw.dice, []).append(draw)
        return self._call(kernels.roll, source, self.keep(draw), self.fetch(mask, FLAG)), width_of(node)

    def _write_binomial(self, node: Node, value: Node, *_: Node) -> Home:
        return self.fetch(value, width_of(node)), width_of(node)

    _write_uniform = _write_binomial

    # The nodes of ir/member_tables.py. In a branch, a load or a store also has the branch's rows.

    def _write_table(self, node: Node, like: Node, *members: Node) -> Home:
        width = _storage(node)
        table = self._call(kernels.empty_table, self.keep(len(members)), self._types[width], self._held(like))
        for place, member in enumerate(members):
            table = self._call(kernels.put, table, self.keep(place), self.fetch(member, width))
        return table, width

    def _write_set_member(self, node: Node, table: Node, value: Node) -> Home:
        return self._changed(kernels.put, node, table, self.keep(node.detail[1]), value)

    def _write_member(self, node: Node, table: Node) -> Home:
        whole, width = self._homes[table]
        row = self._call(kernels.member, whole, self.keep(node.detail))
        self._viewed[row] = self.memory_of(whole)
        return row, width

    def _write_load(self, _: Node, table: Node, index: Node, rows: Node | None = None) -> Home:
        whole, width = self._homes[table]
        return self._call(kernels.take, whole, self._cells(table, index, rows)), width

    def _write_store(
        self, node: Node, table: Node, index: Node, value: Node, rows: Node | None = None
    ) -> Home:
        return self._changed(kernels.store, node, table, self._cells(table, index, rows), value)

    def _cells(self, table: Node, index: Node, rows: Node | None) -> int:
        if (index, rows) not in self._made:
            operands = (
                self._held(table),
                self.fetch(index, width_of(index)),
                self._held(rows) if rows else NOTHING,
            )
            self._made[index, rows] = self._call(kernels.cells, *operands)
        return self._made[index, rows]

    # The nodes of engine/branches/.

    def _write_rows(self, _: Node, mask: Node, like: Node) -> Home:
        return self._call(kernels.rows_where, self.fetch(mask, FLAG), self._held(like)), LONG

    def _write_dice(self, _: Node, rows: Node) -> Home:
        return self._call(kernels.among, DICE, self._held(rows)), LONG

    def _write_take(self, node: Node, values: Node, rows: Node) -> Home:
        register, width = self._homes.get(values) or (self.fetch(values, FLAG), FLAG)
        return self._call(kernels.take, register, self._held(rows)), width

    def _write_put(self, node: Node, old: Node, rows: Node, values: Node, like: Node) -> Home:
        if not old.is_constant:
            return self._changed(kernels.put, node, old, self._held(rows), values)
        width = _storage(node)
        column = self._call(kernels.spread, self._constant(old.low, width), self._held(like))
        return self._call(kernels.put, column, self._held(rows), self.fetch(values, width)), width

    def _changed(self, kernel: Any, node: Node, old: Node, places: int, values: Node) -> Home:
        width = _storage(node)
        register = self.fetch(old, width)
        owned = self._call(kernels.own, register, NOTHING, reusable=self._temporaries(register))
        return self._call(kernel, owned, places, self.fetch(values, width)), width

    def _compared(self, kernel: Any, node: Node, value: int, width: int) -> int:
        """1 or 0 in this type, for how a node compares with a value in its range."""
        if (kernel, node, value) not in self._made:
            own = width_of(node)
            self._made[kernel, node, value] = self._call(
                kernel, self.fetch(node, own), self._constant(value, own)
            )
        return self._converted(self._made[kernel, node, value], FLAG, width)

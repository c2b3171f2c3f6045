"""Lowers recorded nodes to instructions, each one operation on vectors of one type.

A condition becomes a mask: a byte that is 0 or -1. Its negation costs nothing, since its users adapt.
"""

import struct
from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import BYTE, LONG, REAL, TYPES, Array, width_for, width_of
from montecarlo.engine.ir.node import Node, Number
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.native.instructions import Code, UnsupportedError, Value
from montecarlo.engine.native.rolls import words_of
from montecarlo.engine.tape import Draw

# A mask, and whether it holds the opposite of its condition.
_Mask = tuple[Value, bool]
_PLAIN = {
    Op.ADD: Code.ADD,
    Op.SUBTRACT: Code.SUBTRACT,
    Op.MULTIPLY: Code.MULTIPLY,
    Op.DIVIDE: Code.DIVIDE,
    Op.MINIMUM: Code.MINIMUM,
    Op.MAXIMUM: Code.MAXIMUM,
}
_MAX_STAIRS = 12
_WORD = 1 << 64


class Lowering:
    """`instructions` grows as nodes are written, in order of serial."""

    def __init__(self, columns: Mapping[Node, Array], tokens: Array) -> None:
        self.instructions: list[Value] = []
        self.columns = {node: Value.of_column(column) for node, column in columns.items()}
        # The label and the number of each word of chance, in the order that their keys are read.
        self.words: list[tuple[str, int]] = []
        # The rolls that numpy has to make, and the columns for their totals.
        self.handed_over: dict[Draw, Array] = {}
        self.draws: dict[Value, Draw] = {}
        self.tables: list[Array] = []
        self._tokens, self._rows = Value.of_column(tokens.view(np.int32)), len(tokens)
        self._values = dict(self.columns)
        self._masks: dict[Node, _Mask] = {}
        self._members: dict[Node, list[Value]] = {}
        self._made: dict[Hashable, Value] = {}

    def write(self, node: Node) -> None:
        if (writer := _WRITERS[node.op]) is None:
            raise UnsupportedError(node.op)
        if (value := writer(self, node, *node.args)) is not None:
            self._values[node] = value

    def fetch(self, node: Node, width: int) -> Value:
        """The node as a number of this type."""
        if node.is_constant:
            return self._constant(node.low, width)
        if (value := self._values.get(node)) is None:
            mask, is_opposite = self._masks[node]
            value = self._values[node] = (
                self.emit(Code.ADD, BYTE, mask, self._constant(1, BYTE))
                if is_opposite
                else self.emit(Code.SUBTRACT, BYTE, self._constant(0, BYTE), mask)
            )
        return value if value.width == width else self._cast(value, width)

    def count(self, test: Node, address: int) -> Value:
        return self.emit(Code.COUNT, BYTE, self._upright(test), _address(address))

    def emit(self, code: Code, width: int, *args: Value, literal: Any = None) -> Value:
        self.instructions.append(value := Value(code, width, args, literal))
        return value

    def _once(self, code: Code, width: int, *args: Value) -> Value:
        if (value := self._made.get((code, width, args))) is None:
            value = self._made[code, width, args] = self.emit(code, width, *args)
        return value

    def _constant(self, number: Number, width: int) -> Value:
        if (value := self._made.get((number, width))) is None:
            word = struct.unpack("Q", struct.pack("d", number))[0] if width == REAL else int(number) % _WORD
            value = self._made[number, width] = Value(Code.CONSTANT, width, (), number, word)
        return value

    def _cast(self, value: Value, width: int) -> Value:
        if value.code is Code.CONSTANT:
            return self._constant(value.literal, width)
        return value if value.width == width else self._once(Code.CAST, width, value)

    def _mask(self, node: Node) -> _Mask:
        if (mask := self._masks.get(node)) is None:
            mask = self._masks[node] = self._compared(Code.GREATER, node, 0), False
        return mask

    def _upright(self, node: Node) -> Value:
        mask, is_opposite = self._mask(node)
        return self._once(Code.AND_NOT, BYTE, self._constant(-1, BYTE), mask) if is_opposite else mask

    def _compared(self, code: Code, node: Node, number: int) -> Value:
        width = width_of(node)
        return self._once(code, BYTE, self.fetch(node, width), self._constant(number, width))

    def _operands(self, node: Node, a: Node, b: Node) -> tuple[int, Value, Value]:
        width = max(width_of(node), width_of(a), width_of(b))
        return width, self.fetch(a, width), self.fetch(b, width)

    def _write_constant(self, _: Node) -> None:
        """Its users make it, each in the type that it needs."""

    def _plain(self, node: Node, a: Node, b: Node) -> Value:
        return self.emit(_PLAIN[node.op], *self._operands(node, a, b))

    def _write_floor_divide(self, node: Node, a: Node, b: Node) -> Value:
        width, x, y = self._operands(node, a, b)
        if width != REAL and b.is_constant and b.low > 0:
            return self.emit(Code.QUOTIENT_BY, width, x, literal=(b.low, a.low < 0))
        return self.emit(Code.QUOTIENT, width, x, y)

    def _write_remainder(self, node: Node, a: Node, b: Node) -> Value:
        width, x, y = self._operands(node, a, b)
        if width == REAL:
            return self.emit(Code.REAL_REMAINDER, width, x, y)
        whole = self.emit(Code.MULTIPLY, width, self._write_floor_divide(node, a, b), y)
        return self.emit(Code.SUBTRACT, width, x, whole)

    def _write_floor(self, node: Node, a: Node) -> Value:
        return self._cast(self.emit(Code.FLOOR, REAL, self.fetch(a, REAL)), width_of(node))

    def _write_less(self, node: Node, a: Node, b: Node) -> None:
        _, x, y = self._operands(node, a, b)
        self._masks[node] = self.emit(Code.GREATER, BYTE, y, x), False

    def _write_less_equal(self, node: Node, a: Node, b: Node) -> None:
        _, x, y = self._operands(node, a, b)
        self._masks[node] = self.emit(Code.GREATER, BYTE, x, y), True

    def _write_equal(self, node: Node, a: Node, b: Node) -> None:
        _, x, y = self._operands(node, a, b)
        self._masks[node] = self._once(Code.EQUAL, BYTE, x, y), False

    def _write_not(self, node: Node, a: Node) -> None:
        mask, is_opposite = self._mask(a)
        self._masks[node] = mask, not is_opposite

    def _write_and(self, node: Node, a: Node, b: Node) -> None:
        self._masks[node] = self._both(*self._mask(a), *self._mask(b))

    def _write_or(self, node: Node, a: Node, b: Node) -> None:
        (x, not_x), (y, not_y) = self._mask(a), self._mask(b)
        neither, is_opposite = self._both(x, not not_x, y, not not_y)
        self._masks[node] = neither, not is_opposite

    def _both(self, x: Value, not_x: bool, y: Value, not_y: bool) -> _Mask:
        if not_x == not_y:
            return self.emit(Code.OR if not_x else Code.AND, BYTE, x, y), not_x
        return self.emit(Code.AND_NOT, BYTE, *((y, x) if not_x else (x, y))), False

    def _write_select(self, node: Node, test: Node, yes: Node, no: Node) -> Value:
        (mask, is_opposite), width = self._mask(test), width_of(node)
        a, b = self.fetch(yes, width), self.fetch(no, width)
        return self.emit(Code.SELECT, width, mask, *((b, a) if is_opposite else (a, b)))

    def _write_pick(self, node: Node, index: Node, *options: Node) -> Value:
        width = width_of(node)
        return self._picked(index, [self.fetch(option, width) for option in options], width)

    def _picked(self, index: Node, options: list[Value], width: int) -> Value:
        found = self._cast(options[index.low], width)
        for place in range(index.low + 1, min(index.high + 1, len(options))):
            is_it = self._compared(Code.EQUAL, index, place)
            found = self.emit(Code.SELECT, width, is_it, self._cast(options[place], width), found)
        return found

    def _write_look_up(self, node: Node, index: Node) -> Value:
        (first, values), width = node.detail, width_of(node)
        stairs = [(first + at, new) for at, (old, new) in enumerate(pairwise(values)) if new != old]
        if len(stairs) > _MAX_STAIRS:
            self.tables.append(table := np.array(values, TYPES[width]))
            room = width_for(min(index.low, 0), max(index.high, len(values)))
            place = self.emit(Code.SUBTRACT, room, self.fetch(index, room), self._constant(first, room))
            last = self._constant(len(values) - 1, room)
            return self.emit(Code.GATHER, width, _address(table.ctypes.data), place, last)
        found = self._constant(values[0], width)
        for edge, value in stairs:
            is_past = self._compared(Code.GREATER, index, edge)
            found = self.emit(Code.SELECT, width, is_past, self._constant(value, width), found)
        return found

    def _write_roll(self, node: Node, test: Node) -> Value:
        draw, width = Draw(*node.detail), width_of(node)
        if (words := words_of(draw.dice)) is None:
            self.handed_over[draw] = np.full(self._rows, node.low, TYPES[width])
            return Value.of_column(self.handed_over[draw])
        operands = self._upright(test), self._tokens, _address(len(self.words))
        total = self.emit(Code.ROLL, width, *operands, literal=draw.dice)
        self.words += [(draw.label, word) for word in words]
        self.draws[total] = draw
        return total

    def _write_binomial(self, node: Node, value: Node, *_: Node) -> Value:
        return self.fetch(value, width_of(node))

    _write_uniform = _write_binomial

    # A table is a list of its members' values. Choosing among vectors is quicker than indexing each row.

    def _write_table(self, node: Node, _: Node, *members: Node) -> None:
        self._members[node] = [self.fetch(member, width_of(member)) for member in members]

    def _write_set_member(self, node: Node, table: Node, value: Node) -> None:
        self._members[node] = list(self._members[table])
        self._members[node][node.detail[1]] = self.fetch(value, width_of(value))

    def _write_member(self, node: Node, table: Node) -> Value:
        return self._members[table][node.detail]  # type: ignore[no-any-return]

    def _write_load(self, node: Node, table: Node, index: Node) -> Value:
        return self._picked(index, self._members[table], width_of(node))

    def _write_store(self, node: Node, table: Node, index: Node, value: Node) -> None:
        width, members = width_of(node), list(self._members[table])
        new = self.fetch(value, width)
        for place in range(index.low, index.high + 1):
            is_it = self._compared(Code.EQUAL, index, place)
            members[place] = self.emit(Code.SELECT, width, is_it, new, self._cast(members[place], width))
        self._members[node] = members


_WRITERS = {op: getattr(Lowering, "_plain" if op in _PLAIN else f"_write_{op}", None) for op in Op}


def _address(word: int) -> Value:
    return Value(Code.ADDRESS, LONG, (), None, word)

"""The instructions that nodes are lowered to, and the shape by which runs of them share machine code."""

from enum import IntEnum, auto
from typing import Any

from montecarlo.engine.ir.dtypes import TYPES, Array

# The rows that pass through all of a kernel before the next do. Their temporaries stay in the cache.
BLOCK = 1024
# A kernel works on a multiple of so many rows, so its columns must have room for them.
GRAIN = 128
# The bit of an address that marks a whole column, as against a slot for one block.
IS_COLUMN = 1


class UnsupportedError(Exception):
    """Only numpy can run this record, or this machine cannot run compiled code."""


class Code(IntEnum):
    """What an instruction does. Each has a method of its own name in routines.py."""

    # These are operands, and do nothing.
    COLUMN = auto()
    CONSTANT = auto()
    ADDRESS = auto()
    # Only a shape holds these.
    LOAD = auto()
    STORE = auto()

    CAST = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    QUOTIENT = auto()
    QUOTIENT_BY = auto()  # literal: the divisor, and whether the dividend may be negative
    REAL_REMAINDER = auto()
    FLOOR = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    GREATER = auto()
    EQUAL = auto()
    AND = auto()
    AND_NOT = auto()
    OR = auto()
    SELECT = auto()
    GATHER = auto()  # (table, place, last place)
    COUNT = auto()  # (mask, the address of a total): adds the rows in which it holds
    ROLL = auto()  # (mask, tokens, the place of its first keys); literal: the Dice


class Value:
    """An instruction or an operand. `word` is its address, once it has one, or a constant's bits."""

    __slots__ = ("args", "code", "last_use", "literal", "place", "width", "word")

    def __init__(
        self, code: Code, width: int, args: tuple["Value", ...], literal: Any, word: int = 0
    ) -> None:
        self.code = code
        self.width = width
        self.args = args
        self.literal = literal
        self.word = word
        self.place = self.last_use = -1

    @classmethod
    def of_column(cls, column: Array) -> "Value":
        return cls(Code.COLUMN, TYPES.index(column.dtype), (), None, column.ctypes.data | IS_COLUMN)


# A line is a code, a width, a literal, and the lines of its arguments. Each operand, load and store takes the
# next word of the routine's entry, so a shape holds no address and no constant.
Line = tuple[Any, ...]
Shape = tuple[Line, ...]

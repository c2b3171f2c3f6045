"""A tape's list of calls, and the register that holds each node in each type."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.ir.dtypes import BYTE, FLAG, REAL, TYPES, width_of
from montecarlo.engine.ir.node import Node
from montecarlo.engine.tape import kernels

# The first two registers. The given arrays follow. The results of calls are numbered from -1 downwards.
NOTHING, DICE = 0, 1


class Call(NamedTuple):
    kernel: Any
    out: int
    a: int
    b: int
    c: int
    # Operands that may be passed as `c`, to be overwritten, if nothing reads them later.
    reusable: Sequence[int]


class CallList:
    def __init__(self, given: Sequence[Node], overwritable: Sequence[Node]) -> None:
        self.registers: list[Any] = [None] * (DICE + 1 + len(given))
        self.code: list[Call] = []
        # For a register that is a view of another's memory, the other.
        self._viewed: dict[int, int] = {}
        # For each node that has been written: its register, and the type that it is in there.
        self._homes = {node: (DICE + 1 + place, width_of(node)) for place, node in enumerate(given)}
        self._overwritable = {self._held(node) for node in overwritable}
        # Conditions whose homes hold their opposites. `and` and `or` can use those as they are.
        self._opposites: dict[Node, int] = {}
        # The registers of what is worked out only once, such as a constant or a change of type.
        self._made: dict[Any, int] = {}
        self._types = [self.keep(kind) for kind in TYPES]

    def keep(self, value: Any) -> int:
        self.registers.append(value)
        return len(self.registers) - 1

    def memory_of(self, register: int) -> int:
        """The register whose memory this one uses: its own, unless it is a view."""
        return self._viewed.get(register, register)

    def fetch(self, node: Node, width: int) -> int:
        """The register that holds a node in this type."""
        if node.is_constant:
            return self._constant(node.low, width)
        if node not in self._homes:
            self._homes[node] = self._ufunc(np.equal, self._opposites[node], self._constant(0, FLAG)), FLAG
        register, stored_width = self._homes[node]
        return register if stored_width == width else self._converted(register, stored_width, width)

    def apart(self, registers: Sequence[int]) -> list[int]:
        """These values, with a copy of any whose memory is shared, or is not the tape's."""
        found, taken = [], set()
        for register in registers:
            memory = self.memory_of(register)
            is_own = memory not in taken and self._temporaries(register)
            found.append(register if is_own else self._call(kernels.own, register, NOTHING))
            taken.add(memory)
        return found

    def _held(self, node: Node) -> int:
        return self._homes[node][0]

    def _converted(self, register: int, old: int, new: int) -> int:
        if (register, new) not in self._made:
            is_view = old <= BYTE and new <= BYTE
            made = self._call(kernels.view if is_view else kernels.cast, register, self._types[new])
            self._made[register, new] = made
            if is_view:
                self._viewed[made] = self.memory_of(register)
        return self._made[register, new]

    def _constant(self, value: Any, width: int) -> int:
        if ("constant", value, width) not in self._made:
            half = 1 << (8 * TYPES[width].itemsize - 1)
            wrapped = value if width == REAL else (value + half) % (2 * half) - half
            self._made["constant", value, width] = self.keep(np.array(wrapped, TYPES[width]))
        return self._made["constant", value, width]

    def _temporaries(self, *registers: int) -> list[int]:
        """Those whose memory belongs to the tape."""
        memories = [self.memory_of(register) for register in registers]
        return [
            register
            for register, memory in zip(registers, memories, strict=True)
            if memory < 0 or memory in self._overwritable
        ]

    def _ufunc(self, kernel: Any, a: int, b: int) -> int:
        """A call whose result has its operands' type."""
        return self._call(kernel, a, b, reusable=self._temporaries(a, b))

    def _call(self, kernel: Any, a: int, b: int, c: int = NOTHING, reusable: Sequence[int] = ()) -> int:
        out = -1 - len(self.code)
        self.code.append(Call(kernel, out, a, b, c, reusable))
        return out

"""Runs the generated calls, and frees or reuses each array after its last use."""

from collections.abc import Sequence
from typing import Any

from montecarlo.engine.ir.dtypes import Array, width_of
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.tape.codegen import CodeGenerator
from montecarlo.engine.tape.kernels import DiceSource
from montecarlo.engine.tape.registers import DICE, CallList


class Tape:
    """A kernel of numpy calls, whose results overwrite spent operands. `compile` explains its arguments."""

    @gc_paused()
    def __init__(
        self,
        given: Sequence[Node],
        outputs: Sequence[Node],
        *,
        overwriting: Sequence[Node] | None = None,
        kept: int = 0,
    ) -> None:
        writer = CodeGenerator(given, overwriting or ())
        for node in needed_for(list(outputs), list(given)):
            writer.write(node)
        results = [writer.fetch(node, width_of(node)) for node in outputs]
        results[:kept] = writer.apart(results[:kept])
        self._given_count = len(given)
        self._registers, self._draws = writer.registers, list(writer.draws.values())
        self._code, slots = _allotted(writer, results, overwriting is not None)
        self._outputs = [slots.get(result, result) for result in results]

    def __call__(self, arrays: Sequence[Array], dice: DiceSource | None = None) -> list[Array]:
        """The outputs. A constant comes back with no dimensions."""
        if dice:
            dice.expect(self._draws)
        registers = self._registers.copy()
        registers[DICE : DICE + 1 + self._given_count] = dice, *arrays
        for kernel, out, a, b, c in self._code:
            registers[out] = kernel(registers[a], registers[b], registers[c])
        return [registers[out] for out in self._outputs]


def _allotted(listing: CallList, results: list[int], one_shape: bool) -> tuple[list[Any], dict[int, int]]:
    """The calls that matter, with each result in a register of the list; and those registers.

    A result takes the register of the value that was spent last. That frees its array, whose memory is then
    used again while it is still in the cache.
    """
    memory_of = listing.memory_of
    read_later, memory_read_later = set(results), {memory_of(result) for result in results}
    calls = []
    for kernel, out, a, b, c, reusable in reversed(listing.code):
        if out not in read_later:
            continue
        for operand in reusable if one_shape else ():
            if memory_of(operand) not in memory_read_later:
                c = operand
                break
        spent = {a, b, c} - read_later
        read_later |= spent
        memory_read_later.update([memory_of(operand) for operand in spent])
        calls.append((kernel, out, a, b, c, spent))

    code, slots, free = [], dict[int, int](), list[int]()
    for kernel, out, a, b, c, spent in reversed(calls):
        free += [slots[operand] for operand in spent if operand in slots]
        if not free:
            free.append(listing.keep(None))
        slots[out] = free.pop()
        code.append((kernel, slots[out], slots.get(a, a), slots.get(b, b), slots.get(c, c)))
    return code, slots

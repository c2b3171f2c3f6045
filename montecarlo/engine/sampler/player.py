"""Advances one batch of trials, one row for each. The sampler and the narrator both use it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from montecarlo.engine.compiler import Kernel
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.node import Node
from montecarlo.engine.program.program import ACTIVE, STEPS, Program
from montecarlo.engine.program.termination import EndTest, Registers
from montecarlo.engine.program.trace import raise_if_broken
from montecarlo.engine.sampler.rng import START
from montecarlo.engine.sampler.step import CompiledStep, Watch
from montecarlo.engine.tape import DiceSource

# A counter is kept as whole-number parts, each under its counter's name and its scale.
Part = tuple[str, float]


class Player:
    """A program compiled for batches. `watch` names more nodes of each step whose values are returned."""

    def __init__(self, program: Program, watch: Watch | None = None) -> None:
        self.program = program
        self._varying = program.varying
        self._start = CompiledStep(program.start, program.varying, watch)
        self._steps = [CompiledStep(step, program.varying, watch) for step in program.steps]
        self._ending = EndTest(program)
        reach: dict[Part, tuple[float, bool]] = {}
        for compiled in self._steps:
            for part, node in compiled.recorded.record.totals.items():
                most, real = reach.get(part, (0, False))
                reach[part] = max(most, -node.low, node.high), real or node.real
        limit = program.step_limit
        self.parts = {
            part: type_for(-most * limit, most * limit, real) for part, (most, real) in reach.items()
        }
        # The type of each register.
        self.types: dict[Any, np.dtype[Any]] = {name: program.spans[name].dtype for name in self._varying}
        self.types.update(self.parts)
        self.types |= {STEPS: type_for(0, limit), ACTIVE: np.dtype(np.int8)}
        self._counters = {name: type_for(*ends) for name, ends in program.counter_ranges.items()}

    def begin(
        self, rows: int, dice: DiceSource, carried: Registers | None = None
    ) -> tuple[Registers, dict[Node, Array]]:
        """`carried` is what the start of a chain's scene reads."""
        registers: Registers = {part: np.zeros(rows, kind) for part, kind in self.parts.items()}
        registers |= carried or {}
        registers[STEPS] = np.zeros(rows, self.types[STEPS])
        registers[ACTIVE] = np.ones(rows, np.int8)
        watched = self._make(self._start, self._start.tape_for(rows), registers, dice)
        for name in carried or ():
            del registers[name]
        self._fit(self._start, registers)
        return registers, dict(zip(self._start.watched, watched, strict=True))

    def advance(self, registers: Registers, step: int, dice: DiceSource) -> dict[Node, Array]:
        """Play one step in the rows that are still going, in place.

        An OutgrownError comes once the step is made, so a new player can `adopt` the registers and go on.
        """
        compiled = self.compiled_step(step)
        watched = self.advance_by(compiled.tape_for(len(registers[ACTIVE])), registers, step, dice)
        return dict(zip(compiled.watched, watched, strict=True))

    def advance_by(self, tape: Kernel, registers: Registers, step: int, dice: DiceSource) -> list[Array]:
        """`advance`, by one of the compiled step's tapes. It returns that tape's extra outputs."""
        compiled = self.compiled_step(step)
        extras = self._make(compiled, tape, registers, dice)
        registers[STEPS] = registers[STEPS] + registers[ACTIVE]  # an extra output may be the old array
        self._fit(compiled, registers)
        return extras

    def compiled_step(self, step: int) -> CompiledStep:
        return self._start if step == START else self._steps[self.program.schedule[step]]

    def can_adopt(self, other: "Player") -> bool:
        return (self._varying, self.parts.keys()) == (other._varying, other.parts.keys())

    def adopt(self, registers: Registers) -> None:
        """Take over the registers of a player whose ranges were narrower."""
        registers.update(self.retyped(registers))
        registers[ACTIVE] = self._ending.still_going(registers, len(registers[STEPS]))

    def retyped(self, registers: Registers) -> Registers:
        """Some or all of the registers, in this player's types."""
        return {
            name: each.astype(self.types.get(name, each.dtype), copy=False)
            for name, each in registers.items()
        }

    def registers_for(self, names: Iterable[str]) -> list[Any]:
        """The registers that hold these names of the state."""
        wanted = dict.fromkeys(names)
        parts = [part for part in self.parts if part[0] in wanted]
        return [*(name for name in wanted if name not in self._counters), *parts]

    def totalled(self, registers: Registers, rows: int) -> Registers:
        """The registers, with each counter put together from its parts."""
        totals = {name: np.zeros(rows, kind) for name, kind in self._counters.items()}
        for part in self.parts:
            if part in registers:
                name, scale = part
                wide = np.promote_types(totals[name].dtype, np.int64)
                totals[name] += (
                    registers[part] if scale == 1 else np.multiply(registers[part], scale, dtype=wide)
                )
        return {**registers, **totals}

    def _make(
        self, compiled: CompiledStep, tape: Kernel, registers: Registers, dice: DiceSource
    ) -> list[Array]:
        record, rows = compiled.recorded.record, len(registers[ACTIVE])
        outputs = iter(tape([registers[name] for name in compiled.recorded.given], dice))
        for name, values in zip(compiled.changes, outputs, strict=False):
            registers[name] = values if values.ndim else np.full(rows, values)
        for part, amounts in zip(record.totals, outputs, strict=False):
            registers[part] += amounts
        raise_if_broken(record.checks, [next(outputs) for _ in record.checks])
        return list(outputs)

    def _fit(self, compiled: CompiledStep, registers: Registers) -> None:
        registers.update(self.program.fitted(compiled.changes, registers))
        registers[ACTIVE] = self._ending.still_going(registers, len(registers[STEPS]))

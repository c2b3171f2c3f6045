"""Plays a batch of trials side by side, a row a trial. Sampling and narration both rest on it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from montecarlo.engine.program import ACTIVE, STEPS, Program, Recorded, raise_if_broken
from montecarlo.engine.rules.nodes import Node
from montecarlo.engine.rules.record import Record
from montecarlo.engine.tape import Array, DiceSource, Tape, type_for

# A counter is kept as whole-number parts, each under its counter's name and its scale.
Part = tuple[str, float]
Registers = dict[Any, Array]
Watch = Callable[[Record], Sequence[Node]]


class Ending:
    """Marks the rows that are still going."""

    def __init__(self, program: Program) -> None:
        self._recorded = recorded = program.finished
        going = recorded.record.negated(recorded.results["finished"])
        self._tape = Tape(
            list(recorded.given.values()), [going, *(check.broken for check in recorded.checks)]
        )

    def still_going(self, registers: Registers, rows: int) -> Array:
        going, *broken = self._tape([registers[name] for name in self._recorded.given])
        raise_if_broken(self._recorded.checks, broken)
        return going if going.ndim else np.full(rows, going)


class _Move:
    """The start or one kind of step, ready to run."""

    def __init__(self, program: Program, recorded: Recorded, watch: Watch | None) -> None:
        record = recorded.record
        self.recorded = recorded
        self.changes = {
            name: node
            for name in program.varying
            if (node := recorded.results[name]) is not recorded.given.get(name)
        }
        self.additions: dict[Part, Node] = {}
        for counter, scale, amount in recorded.counts:
            so_far = self.additions.get((counter, scale), record.false)
            self.additions[counter, scale] = record.apply("add", so_far, amount)
        self.watched = list(watch(record)) if watch else []
        broken = [check.broken for check in record.checks]
        outputs = [*self.changes.values(), *self.additions.values(), *broken, *self.watched]
        self.tape = Tape(list(recorded.given.values()), outputs, one_shape=True)


class Player:
    """A program made ready for batches. `watch` names more nodes of each step, to be handed back."""

    def __init__(self, program: Program, watch: Watch | None = None) -> None:
        self.program = program
        self._start = _Move(program, program.start, watch)
        self._steps = [_Move(program, step, watch) for step in program.steps]
        self._ending = Ending(program)
        reach: dict[Part, tuple[float, bool]] = {}
        for move in self._steps:
            for part, node in move.additions.items():
                most, real = reach.get(part, (0, False))
                reach[part] = max(most, -node.low, node.high), real or node.real
        limit = program.step_limit
        self._parts = {
            part: type_for(-most * limit, most * limit, real) for part, (most, real) in reach.items()
        }
        self._counters = {name: type_for(*program.counter_range(name)) for name in program.counters}

    def begin(self, rows: int, dice: DiceSource) -> tuple[Registers, dict[Node, Array]]:
        registers: Registers = {part: np.zeros(rows, kind) for part, kind in self._parts.items()}
        registers[STEPS] = np.zeros(rows, type_for(0, self.program.step_limit))
        registers[ACTIVE] = np.ones(rows, np.int8)
        watched = self._make(self._start, registers, dice)
        registers[ACTIVE] = self._ending.still_going(registers, rows)
        return registers, watched

    def advance(self, registers: Registers, step: int, dice: DiceSource) -> dict[Node, Array]:
        """Play one step in the rows that are still going, in place."""
        watched = self._make(self._steps[self.program.schedule[step]], registers, dice)
        registers[STEPS] = registers[STEPS] + registers[ACTIVE]
        registers[ACTIVE] = self._ending.still_going(registers, len(registers[STEPS]))
        return watched

    def registers_for(self, names: Iterable[str]) -> list[Any]:
        """The registers that hold these names of the state."""
        wanted = list(names)
        parts = [part for part in self._parts if part[0] in wanted]
        return [*(name for name in wanted if name not in self._counters), *parts]

    def totalled(self, registers: Registers, rows: int) -> Registers:
        """The registers, with each counter put together from its parts."""
        totals = {name: np.zeros(rows, kind) for name, kind in self._counters.items()}
        for part in self._parts:
            if part in registers:
                name, scale = part
                wide = np.promote_types(totals[name].dtype, np.int64)
                totals[name] += (
                    registers[part] if scale == 1 else np.multiply(registers[part], scale, dtype=wide)
                )
        return {**registers, **totals}

    def _make(self, move: _Move, registers: Registers, dice: DiceSource) -> dict[Node, Array]:
        rows = len(registers[ACTIVE])
        outputs = iter(move.tape([registers[name] for name in move.recorded.given], dice))
        for name, node in move.changes.items():
            values = next(outputs)
            registers[name] = self.program.fitted(
                name, node, values if values.ndim else np.full(rows, values)
            )
        for part in move.additions:
            registers[part] += next(outputs)
        raise_if_broken(move.recorded.checks, [next(outputs) for _ in move.recorded.checks])
        return dict(zip(move.watched, outputs, strict=True))

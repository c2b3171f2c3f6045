"""The test of whether trials are over, compiled to run on columns."""

from typing import Any

import numpy as np

from montecarlo.engine.compiler import compile
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import needed_for
from montecarlo.engine.program.program import STEPS, Program
from montecarlo.engine.program.trace import raise_if_broken

Registers = dict[Any, Array]


class EndTest:
    """Computes which rows are not yet finished."""

    def __init__(self, program: Program) -> None:
        self._recorded = recorded = program.finished
        going = recorded.record.negated(recorded.results["finished"])
        outputs = [going, *(check.broken for check in recorded.checks)]
        self.reads_clock = recorded.given.get(STEPS) in needed_for(outputs, [])
        self._tape = compile(list(recorded.given.values()), outputs, kept=1)

    def still_going(self, registers: Registers, rows: int) -> Array:
        going, *broken = self._tape([registers[name] for name in self._recorded.given])
        raise_if_broken(self._recorded.checks, broken)
        return going if going.ndim else np.full(rows, going)

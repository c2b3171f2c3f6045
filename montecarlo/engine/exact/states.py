"""The states that a solver has found, numbered as they come."""

from collections.abc import Sequence

import numpy as np

from montecarlo.engine.exact.budget import Budget
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.program.program import ACTIVE, STEPS, Program
from montecarlo.engine.program.termination import EndTest, Registers


class States:
    def __init__(self, program: Program, budget: Budget) -> None:
        self.program, self._budget, self._ending = program, budget, EndTest(program)
        spans = [program.spans[name] for name in program.varying]
        self.index = RowIndex([(span.low, span.high, False) for span in spans])
        self.end_reads_clock = self._ending.reads_clock
        # Each value of the state, for every state that `going_at` has met.
        self.columns: Registers = {}
        self.known = 0
        self._going = np.empty(0, bool)

    def going_at(self, step: int) -> Array:
        """Which of the states found so far go on after so many steps."""
        found = len(self.index)
        if found > self.known:
            self._budget.check_states(found)
            self.columns = dict(zip(self.program.varying, self.index.unpack(slice(None)), strict=True))
        if found > self.known or self.end_reads_clock:
            self._going = self._ending.still_going(self.columns | self.clock(step, found), found).view(bool)
        self.known = found
        return self._going

    def inputs(self, names: Sequence[str], states: Array, step: int) -> list[Array]:
        clock = self.clock(step, len(states))
        return [clock[name] if name in clock else self.columns[name].take(states) for name in names]

    def clock(self, step: int, rows: int) -> Registers:
        return {
            STEPS: np.full(rows, step, type_for(0, self.program.step_limit)),
            ACTIVE: np.ones(rows, np.int8),
        }

    def widths(self) -> dict[str, int]:
        """How many values each part of the state has been seen to take, if more than two. Most first."""
        counts = sorted(((len(np.unique(each)), name) for name, each in self.columns.items()), reverse=True)
        return {name: count for count, name in counts if count > 2}

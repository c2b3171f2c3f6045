"""The forward pass: carries probability from state to state, step by step."""

from collections.abc import Iterator

import numpy as np

from montecarlo.engine.exact.budget import Budget
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.exact.transitions import Transitions
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.program.program import ACTIVE, STEPS, Program
from montecarlo.engine.program.termination import EndTest, Registers

# Any further, and it might explore states whose chances have long since dwindled to nothing.
_STEPS_EXPLORED = 64


class _Stage:
    """One stage's transitions, and the states expanded for it so far, in order."""

    def __init__(self, transitions: Transitions) -> None:
        self.transitions = transitions
        self.sources = np.empty(0, np.intp)
        # A step that reads the clock leads somewhere new each time, so its edges are no use again.
        self.is_reusable = STEPS not in transitions.inputs


class ForwardPass:
    def __init__(self, program: Program, budget: Budget) -> None:
        self._program, self._budget, self._ending = program, budget, EndTest(program)
        spans = [program.spans[name] for name in program.varying]
        self._states = RowIndex([(span.low, span.high, False) for span in spans])
        # Each value of the state, for every state found so far.
        self.columns: Registers = {}
        self._going = np.empty(0, bool)

    def __iter__(self) -> Iterator[tuple[int, Array, Array]]:
        """After each number of steps: the mass that has just reached each state, and which states go on."""
        program = self._program
        start = Transitions(program, program.start, self._states, self._budget)
        start.expand([np.ones(1, np.int8) for _ in start.inputs], 1)
        mass, stages = start.advance(np.eye(1, 1 + len(program.counters))), dict[int, _Stage]()
        last_use = {number: step for step, number in enumerate(program.schedule)}
        for step in range(program.step_limit + 1):
            going = self._going_at(step)
            yield step, mass, going
            live = going & (mass[:, 0] > 0)
            if step == program.step_limit or not live.any():
                return
            number = program.schedule[step]
            stage = stages.pop(number, None) or _Stage(
                Transitions(program, program.steps[number], self._states, self._budget)
            )
            if self._ending.reads_clock:  # a state that went on before may end now
                mass[~going] = 0
            live[stage.sources] = False
            if live.any():
                self._explore(stage, step, live.nonzero()[0])
                mass = np.concatenate((mass, np.zeros((len(self._states) - len(mass), mass.shape[1]))))
            mass = stage.transitions.advance(mass.take(stage.sources, axis=0))
            if stage.is_reusable and step < last_use[number]:
                stages[number] = stage

    def _explore(self, stage: _Stage, step: int, new: Array) -> None:
        """Expand these states, and those that like steps ahead will reach, so as to make few matrices."""
        for later in self._program.like_steps(step, _STEPS_EXPLORED if stage.is_reusable else 1):
            if later > step:
                known = len(self._going)
                new = known + self._going_at(later)[known:].nonzero()[0]
            if not len(new):
                return
            clock = self._clock(later, len(new))
            inputs = [
                clock[name] if name in clock else self.columns[name].take(new)
                for name in stage.transitions.inputs
            ]
            stage.transitions.expand(inputs, len(new))
            stage.sources = np.concatenate((stage.sources, new))

    def _going_at(self, step: int) -> Array:
        """Which of the states found so far go on after so many steps."""
        known, found = len(self._going), len(self._states)
        if found > known:
            self._budget.check_states(found)
            self.columns = dict(zip(self._program.varying, self._states.unpack(slice(None)), strict=True))
        if found > known or self._ending.reads_clock:
            self._going = self._ending.still_going(self.columns | self._clock(step, found), found).view(bool)
        return self._going

    def _clock(self, step: int, rows: int) -> Registers:
        return {
            STEPS: np.full(rows, step, type_for(0, self._program.step_limit)),
            ACTIVE: np.ones(rows, np.int8),
        }

"""The forward pass: carries probability from state to state, step by step."""

from collections.abc import Iterator

import numpy as np

from montecarlo.engine.exact.budget import Budget
from montecarlo.engine.exact.edges import Edges
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.exact.states import States
from montecarlo.engine.exact.transitions import Transitions
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.program import START, STEPS, Program
from montecarlo.engine.program.trace import Trace

# Any further, and it might explore states whose chances have long since dwindled to nothing.
_STEPS_EXPLORED = 64


def with_counters(mass: Array, counters: int) -> Array:
    """The mass, with a column of zeros for each of so many counters that it lacks."""
    lacking = 1 + counters - mass.shape[1]
    return np.pad(mass, ((0, 0), (0, lacking))) if lacking else mass


class _Stage:
    """One stage's transitions, and the states expanded for it so far, in order."""

    def __init__(self, program: Program, trace: Trace, states: RowIndex, budget: Budget, width: int) -> None:
        self.transitions, self._budget = Transitions(program, trace, states, budget), budget
        self.edges = Edges(self.transitions.tables, width, self.transitions.table_rewards)
        self.sources = np.empty(0, np.intp)
        # A step that reads the clock leads somewhere new each time, so its edges are no use again.
        self.is_reusable = STEPS not in self.transitions.inputs

    def advance(self, mass: Array) -> Array:
        """From mass on the rows expanded so far, in their order, to mass on the states."""
        self._budget.spend(sums=self.edges.count * mass.shape[1])
        return self.edges.carry(mass, self.transitions.sizes)


class ForwardPass:
    def __init__(self, program: Program, budget: Budget) -> None:
        self._program, self._budget = program, budget
        self.states = States(program, budget)

    def __iter__(self) -> Iterator[tuple[int, Array, Array]]:
        """After each number of steps: the mass that has just reached each state, and which states go on."""
        program, fresh_starts = self._program, self._program.fresh_starts
        start = _Stage(program, program.start, self.states.index, self._budget, 1 + fresh_starts[START])
        start.edges.add(start.transitions.expand([np.ones(1, np.int8) for _ in start.transitions.inputs], 1))
        mass, stages = start.advance(np.eye(1, 1 + fresh_starts[START])), dict[int, _Stage]()
        last_use = {number: step for step, number in enumerate(program.schedule)}
        for step in range(program.step_limit + 1):
            if step in fresh_starts:
                mass, stages = with_counters(self._renumbered(mass), fresh_starts[step]), {}
            going = self.states.going_at(step)
            yield step, mass, going
            live = going & (mass[:, 0] > 0)
            if step == program.step_limit or not live.any():
                return
            number = program.schedule[step]
            stage = stages.pop(number, None) or _Stage(
                program, program.steps[number], self.states.index, self._budget, mass.shape[1]
            )
            if self.states.end_reads_clock:  # a state that went on before may end now
                mass[~going] = 0
            live[stage.sources] = False
            if live.any():
                self._explore(stage, step, live.nonzero()[0])
                mass = np.concatenate((mass, np.zeros((len(self.states.index) - len(mass), mass.shape[1]))))
            mass = stage.advance(mass.take(stage.sources, axis=0))
            if stage.is_reusable and step < last_use[number]:
                stages[number] = stage

    def _renumbered(self, mass: Array) -> Array:
        """Forget all states but those with mass, so that a scene does not pay for the ones before it."""
        (held,) = mass[:, 0].nonzero()
        columns, self.states = self.states.index.unpack(held), States(self._program, self._budget)
        self.states.index.number(columns, len(held))
        return mass.take(held, axis=0)

    def _explore(self, stage: _Stage, step: int, new: Array) -> None:
        """Expand these states, and those that like steps ahead will reach, so as to make few matrices."""
        for later in self._program.like_steps(step, _STEPS_EXPLORED if stage.is_reusable else 1):
            if later > step:
                known = self.states.known
                new = known + self.states.going_at(later)[known:].nonzero()[0]
            if not len(new):
                return
            inputs = self.states.inputs(stage.transitions.inputs, new, later)
            stage.edges.add(stage.transitions.expand(inputs, len(new)))
            stage.sources = np.concatenate((stage.sources, new))

"""Carries probability from state to state, step by step."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from montecarlo.engine.batch import Ending, Registers
from montecarlo.engine.exact.budget import Budget, OverBudgetError
from montecarlo.engine.exact.chain import Chain
from montecarlo.engine.exact.rows import RowNumbers
from montecarlo.engine.program import ACTIVE, STEPS, OutgrownError
from montecarlo.engine.recent import program_of
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import Scoring
from montecarlo.engine.tally import Outcomes
from montecarlo.engine.tape import Array, type_for
from montecarlo.errors import TooBigError

T = TypeVar("T")
_WIDEST_NAMED = 4


class _Stage:
    """A chain, and the states that it has been shown, in the order in which it was shown them."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.sources = np.empty(0, np.intp)


class Solver:
    def __init__(self, scenario: Scenario, max_states: int, *, timelines: bool = False) -> None:
        self._program = program_of(scenario)
        self._program.drop_tables()
        self._max_states = max_states
        self._timelines = timelines
        self._scoring = Scoring(self._program, counter_means=True, timelines=timelines)
        self.metrics = self._scoring.metrics
        self._columns: Registers = {}

    def solve(self, progress: Callable[[int], Any] | None = None) -> Outcomes:
        """Every outcome with its probability. A metric that is not linear in the counters is left out."""
        return self._retrying(self._solve, progress)

    def follow(self, name: str) -> list[float] | None:
        """A figure's mean at the start and after each step, or None if that cannot be known."""
        return self._retrying(self._follow, name) if self._scoring.counter_use[name] < 2 else None

    def _retrying(self, work: Callable[..., T], *args: Any) -> T:
        while True:
            try:
                with suppress(OutgrownError):
                    return work(*args)
            except OverBudgetError as error:
                raise TooBigError(self._refusal(str(error))) from None
            self._scoring = Scoring(self._program, counter_means=True, timelines=self._timelines)

    def _solve(self, progress: Callable[[int], Any] | None) -> Outcomes:
        ends = []
        for step, mass, going in self._walk():
            at_limit = step == self._program.step_limit
            (ending,) = ((mass[:, 0] > 0) & (at_limit | ~going)).nonzero()
            self._budget.spend(rows=len(ending))
            ends.append((ending, np.full(len(ending), step), mass.take(ending, axis=0), going.take(ending)))
            if progress and step:
                progress(1)
        states, steps, mass, going = map(np.concatenate, zip(*ends, strict=True))
        scores, weights = self._scored(states, steps, mass, going), mass[:, 0]
        uses = self._scoring.counter_use
        return Outcomes(
            {name: values for name, values in scores.items() if not uses[name]},
            weights,
            {name: values * weights for name, values in scores.items() if uses[name]},
        )

    def _follow(self, name: str) -> list[float]:
        means, ended = [], 0.0
        for step, mass, going in self._walk():
            (states,) = mass[:, 0].nonzero()
            scores = self._scored(states, np.full(len(states), step), mass[states], going[states])
            shares = scores[name] * mass[states, 0]
            means.append(ended + shares.sum())
            ended += shares[~going[states]].sum()
        return means

    def _scored(self, states: Array, steps: Array, mass: Array, going: Array) -> dict[str, Array]:
        last = {
            name: self._columns[name].take(states) for name in self._scoring.inputs if name in self._columns
        }
        last.update({STEPS: steps.astype(type_for(0, self._program.step_limit)), ACTIVE: going.view(np.int8)})
        for place, name in enumerate(self._program.counters, start=1):
            last[name] = mass[:, place] / mass[:, 0]
        return self._scoring(last, len(states))

    def _walk(self) -> Iterator[tuple[int, Array, Array]]:
        """After each number of steps: the mass that has just reached each state, and which states go on."""
        program = self._program
        self._budget = budget = Budget(self._max_states)
        states = RowNumbers(
            [(program.spans[name].low, program.spans[name].high, False) for name in program.varying]
        )
        start = Chain(program, program.start, states, budget)
        start.expand([np.ones(1, np.int8) for _ in start.inputs], 1)
        mass = start.advance(np.eye(1, 1 + len(program.counters)))
        ending, stages, known = Ending(program), dict[int, _Stage](), 0
        last_use = {number: step for step, number in enumerate(program.schedule)}
        for step in range(program.step_limit + 1):
            if is_new := len(states) > known:
                known = len(states)
                budget.check_states(known)
                self._columns = dict(zip(program.varying, states.unpack(slice(None)), strict=True))
            clock = {
                STEPS: np.full(known, step, type_for(0, program.step_limit)),
                ACTIVE: np.ones(known, np.int8),
            }
            given = {**self._columns, **clock}
            if is_new or ending.reads_clock:
                going = ending.still_going(given, known).view(bool)
                (ended,) = (~going).nonzero()
            yield step, mass, going
            live = going & (mass[:, 0] > 0)
            if step == program.step_limit or not live.any():
                return
            number = program.schedule[step]
            stage = stages.pop(number, None) or _Stage(Chain(program, program.steps[number], states, budget))
            mass[ended] = 0
            mass = _advanced(stage, given, mass, live)
            # A step that reads the clock leads somewhere new each time, so its matrices are no use again.
            if STEPS not in stage.chain.inputs and step < last_use[number]:
                stages[number] = stage

    def _refusal(self, reason: str) -> str:
        widths = sorted(
            ((len(np.unique(column)), name) for name, column in self._columns.items()), reverse=True
        )
        widest = ", ".join(
            f"{name} ({count:,} values)" for count, name in widths[:_WIDEST_NAMED] if count > 2
        )
        scenario = self._program.scenario
        return (
            f"{scenario.scenario_name} is too big to solve exactly: {reason}."
            + (f" The widest parts of its state are {widest}." if widest else "")
            + f" {scenario.to_shrink} Or use the method 'sample' or 'auto', or raise max_states"
            + f" from {self._max_states:,}."
        )


def _advanced(stage: _Stage, given: Registers, mass: Array, live: Array) -> Array:
    live[stage.sources] = False
    (new,) = live.nonzero()
    if len(new):
        stage.chain.expand([given[name].take(new) for name in stage.chain.inputs], len(new))
        stage.sources = np.concatenate((stage.sources, new))
    return stage.chain.advance(mass.take(stage.sources, axis=0))

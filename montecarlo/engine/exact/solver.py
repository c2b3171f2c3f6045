"""Turns the forward pass into outcomes, or into an error that says which limit was passed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from montecarlo.engine.exact.advice import advice
from montecarlo.engine.exact.budget import (
    DEFAULT_MAX_GAME_STATES,
    DEFAULT_MAX_STATES,
    Budget,
    OverBudgetError,
)
from montecarlo.engine.exact.forward import ForwardPass, with_counters
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.outcomes.tally import Outcomes
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import ACTIVE, STEPS, OutgrownError, program_of
from montecarlo.engine.program.rules import Rules
from montecarlo.errors import TooBigError

T = TypeVar("T")


class Solver:
    def __init__(self, scenario: Rules, max_states: int | None, *, timelines: bool = False) -> None:
        self._program = program_of(scenario)
        self._program.drop_tables()
        # A table of best tactics was solved on the larger budget, and may lead as far.
        steps = self._program.steps
        is_solved = any(each.policy.tables for step in steps for each in step.record.decisions)
        self._max_states = max_states or (DEFAULT_MAX_GAME_STATES if is_solved else DEFAULT_MAX_STATES)
        self._timelines = timelines
        self._scoring = MetricEvaluator(self._program, counter_means=True, timelines=timelines)
        self.metrics = self._scoring.metrics

    def solve(self, progress: Callable[[int], Any] | None = None) -> Outcomes:
        """Every outcome with its probability. A metric that is not linear in the counters is left out."""
        return self._retrying(self._solve, progress)

    def follow(self, name: str) -> list[float] | None:
        """A figure's mean at the start and after each step, or None if that cannot be known."""
        return self._retrying(self._follow, name) if self._scoring.counter_use[name] < 2 else None

    def _retrying(self, work: Callable[..., T], *args: Any) -> T:
        while True:
            self._budget = Budget(self._max_states)
            self._forward = ForwardPass(self._program, self._budget)
            try:
                with suppress(OutgrownError):
                    return work(*args)
            except OverBudgetError as error:
                raise TooBigError(self._refusal(error)) from None
            self._scoring = MetricEvaluator(self._program, counter_means=True, timelines=self._timelines)

    def _solve(self, progress: Callable[[int], Any] | None) -> Outcomes:
        ends, lasts, milestones = [], [], set(self._program.milestones[1:])
        for step, mass, going in self._forward:
            at_limit = step == self._program.step_limit
            (ending,) = ((mass[:, 0] > 0) & (at_limit | ~going)).nonzero()
            self._budget.spend(rows=len(ending))
            if len(ending):
                ends.append((np.full(len(ending), step), self._whole(mass, ending), going.take(ending)))
                lasts.append(self._values(ending))
            if progress and step in milestones:
                progress(1)
        steps, mass, going = map(np.concatenate, zip(*ends, strict=True))
        last = {name: np.concatenate([each[name] for each in lasts]) for name in lasts[0]}
        scores, weights = self._scored(last, steps, mass, going), mass[:, 0]
        uses = self._scoring.counter_use
        return Outcomes(
            {name: values for name, values in scores.items() if not uses[name]},
            weights,
            {name: values * weights for name, values in scores.items() if uses[name]},
        )

    def _follow(self, name: str) -> list[float]:
        means, ended, milestones = [], 0.0, set(self._program.milestones)
        for step, mass, going in self._forward:
            if step not in milestones:  # no trial of a chain ends between them
                continue
            (states,) = mass[:, 0].nonzero()
            scores = self._scored(
                self._values(states), np.full(len(states), step), self._whole(mass, states), going[states]
            )
            shares = scores[name] * mass[states, 0]
            means.append(ended + shares.sum())
            ended += shares[~going[states]].sum()
        return means

    def _whole(self, mass: Array, states: Array) -> Array:
        return with_counters(mass.take(states, axis=0), len(self._program.counters))

    def _values(self, states: Array) -> dict[str, Array]:
        """What the metrics read of these states."""
        columns = self._forward.states.columns
        return {name: columns[name].take(states) for name in self._scoring.inputs if name in columns}

    def _scored(self, last: dict[str, Array], steps: Array, mass: Array, going: Array) -> dict[str, Array]:
        last.update({STEPS: steps.astype(type_for(0, self._program.step_limit)), ACTIVE: going.view(np.int8)})
        for place, name in enumerate(self._program.counters, start=1):
            last[name] = mass[:, place] / mass[:, 0]
        return self._scoring(last, len(steps))

    def _refusal(self, error: OverBudgetError) -> str:
        return (
            f"{self._program.scenario.scenario_name} is too big to solve exactly: {error}. "
            f"{advice(self._forward.states, error)} Or use the method 'sample' or 'auto', or raise "
            f"max_states from {self._max_states:,}."
        )

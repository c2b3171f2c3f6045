"""Samples trials, one row for each, and counts their outcomes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from montecarlo.engine.chain.program import ChainProgram
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.outcomes.counts import are_worth_counting, count_rows, sum_by_value, widened
from montecarlo.engine.outcomes.tally import (
    MAX_OUTCOMES,
    MAX_OUTCOMES_KEPT,
    Conditions,
    Outcomes,
    Tally,
    meeting,
)
from montecarlo.engine.program.metric_bounds import MetricBounds, metric_bounds
from montecarlo.engine.program.program import OutgrownError, program_of
from montecarlo.engine.program.rules import Rules
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.sampler import forecast
from montecarlo.engine.sampler.batches import PLACE
from montecarlo.engine.sampler.chain_runner import runner_of
from montecarlo.engine.sampler.margins import margins
from montecarlo.errors import InputError

# A chunk is a worker's task, and pays once for the slow last steps, when few rows are left.
_LARGEST_CHUNK, _VALUES_A_CHUNK = 1 << 22, 1 << 27
_FIRST_SEARCHED = 1 << 12

T = TypeVar("T")


class Sampler:
    """The trials of one scenario and seed, numbered from 0. Any range of them can be played in any order."""

    def __init__(
        self, scenario: Rules, seed: int, *, chunk: int | None = None, timelines: bool = False
    ) -> None:
        program = program_of(scenario)
        # Play widens a program, by as much as this process's share of the trials happens to need.
        self._unplayed = copy(program)
        self._runner = runner_of(program, seed, timelines)
        self.metrics = self._runner.scoring.metrics
        self.chunk = chunk or min(_LARGEST_CHUNK, _VALUES_A_CHUNK // self._runner.width)

    @cached_property
    def bounds(self) -> dict[str, MetricBounds]:
        """How far each metric that is a number can go."""
        # A handover moves a whole scene's result at once, so every rare value would look like a far one.
        return {} if isinstance(self._unplayed, ChainProgram) else metric_bounds(self._unplayed)

    @property
    def is_native(self) -> bool:
        """Whether machine code has taken over from numpy."""
        return self._runner.is_native

    def tally(
        self,
        trials: range,
        conditions: Conditions | None = None,
        progress: Callable[[int], Any] | None = None,
    ) -> Tally:
        """Count the outcomes of these trials, or of those among them that meet the conditions."""
        tally, shown = Tally(), 0

        def count(chunk: range) -> Tally:
            nonlocal shown
            own, done = Tally(), chunk.start - trials.start
            for last, rows in self._runner.last_states(chunk, later=trials.stop - chunk.stop):
                own.add(self._counted(last, rows, conditions or {}))
                done += rows
                if progress and done > shown:  # a chunk that starts again is not shown twice
                    progress(done - shown)
                    shown = done
            return own

        for chunk in self._chunks(trials):
            tally.add(_retrying(count, chunk))
        return tally

    def outcomes(self, trials: range, conditions: Conditions) -> Outcomes:
        """The distinct joint outcomes of the trials that meet the conditions."""

        def gather(chunk: range, joint: Outcomes | None) -> Outcomes | None:
            for last, rows in self._runner.last_states(chunk):
                more = self._outcomes(last, rows).meeting(conditions)
                joint = (joint + more if joint else more).merged()
                if len(joint.weights) > MAX_OUTCOMES:
                    raise InputError(
                        f"This run has more than {MAX_OUTCOMES:,} distinct outcomes, which is the limit for "
                        "one table. distribution(), chance() and given() still work; or run fewer trials."
                    )
            return joint

        joint = None
        for chunk in self._chunks(trials):
            joint = _retrying(gather, chunk, joint)
        assert joint is not None  # a run has at least one trial
        return joint

    def scores(self, trials: range) -> dict[str, Array]:
        """Each metric of each of these trials, in trial order. All are held in memory."""
        return _retrying(self._scores, trials)

    def first(self, trials: range, conditions: Conditions) -> int | None:
        """The first of these trials that meets the conditions."""
        size = _FIRST_SEARCHED
        while trials:
            met = meeting(conditions, self.scores(trials[:size]))
            if met.any():
                return trials[int(met.argmax())]
            trials, size = trials[size:], min(4 * size, self._runner.batch_size)
        return None

    def follow(self, name: str, trials: Array) -> list[tuple[Array, Array]]:
        """A figure's values and their counts, at the start and after each step, until all have finished."""

        def by_steps() -> list[tuple[Array, Array]]:
            by_step = (self._outcomes(state, len(trials)) for state in self._runner.states_by_step(trials))
            return [sum_by_value(now.columns[name], now.weights) for now in by_step]

        return _retrying(by_steps)

    @property
    def _counts_natively(self) -> bool:
        """Only once this machine has shown that it can run new code."""
        return self.is_native and forecast.LEDGER.has_compiled

    def _chunks(self, trials: range) -> Iterator[range]:
        return (trials[first : first + self.chunk] for first in range(0, len(trials), self.chunk))

    def _counted(self, last: Registers, rows: int, conditions: Conditions) -> Tally | Outcomes:
        if rows > MAX_OUTCOMES_KEPT and not conditions and not are_worth_counting(last.values()):
            return margins(last, rows, self._runner.scoring, self._runner.scored, self._counts_natively)
        return self._outcomes(last, rows).meeting(conditions)

    def _outcomes(self, last: Registers, rows: int) -> Outcomes:
        # Metrics are worked out once for each distinct last state, not once for each trial.
        distinct, counts = count_rows(list(last.values()), rows, natively=self._counts_natively)
        return Outcomes(self._runner.scored(dict(zip(last, distinct, strict=True)), len(counts)), counts)

    def _scores(self, trials: range) -> dict[str, Array]:
        places, parts = [], []
        for last, rows in self._runner.last_states(trials, with_places=True):
            places.append(last.pop(PLACE))
            parts.append(self._runner.scored(last, rows))
        order = np.empty(len(trials), np.intp)
        order[np.concatenate(places)] = np.arange(len(trials))
        return {
            name: widened(np.concatenate([part[name] for part in parts]).take(order)) for name in parts[0]
        }


def _retrying(work: Callable[..., T], *args: Any) -> T:
    while True:
        with suppress(OutgrownError):
            return work(*args)

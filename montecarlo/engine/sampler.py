"""Samples trials in chunks, a row a trial."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from montecarlo.engine.batch import Player, Registers
from montecarlo.engine.grouping import count_rows
from montecarlo.engine.keyed import KeyedDice, trial_tokens
from montecarlo.engine.program import ACTIVE, OutgrownError, Program
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import Scoring
from montecarlo.engine.tally import Conditions, Outcomes, Tally, meeting
from montecarlo.engine.tape import Array

START = -1  # the step number that keys the dice of `start`
_CHUNK = 1 << 17
_SMALLEST_CHUNK = 1 << 12
_BYTES_OF_STATE_A_CHUNK = 1 << 24
# Finished rows are dropped once they are this share of a batch that is big enough to gain by it.
_DROP_AT, _FEWEST_WORTH_DROPPING = 0.25, 512
_TOKENS, _PLACE = "<tokens>", "<place>"

T = TypeVar("T")

# glibc hands freed memory back to the system, and pays page faults to get it again, until it has seen one
# big block freed. That alone is worth a factor of two here.
np.empty(30 << 20, np.uint8)


class Sampler:
    """The trials of one scenario and seed, numbered from 0. Any range of them can be had at any time."""

    def __init__(
        self, scenario: Scenario, seed: int, *, chunk: int | None = None, timelines: bool = False
    ) -> None:
        self._program = Program(scenario)
        self._seed = seed
        self._timelines = timelines
        self._prepare()
        self.metrics = self._scoring.metrics
        width = 1 + len(self._program.varying) + 2 * len(self._program.counters)
        self.chunk = chunk or max(_SMALLEST_CHUNK, min(_CHUNK, _BYTES_OF_STATE_A_CHUNK // width))

    def chunks(self, trials: range) -> Iterator[range]:
        return (trials[first : first + self.chunk] for first in range(0, len(trials), self.chunk))

    def tally(
        self,
        trials: range,
        conditions: Conditions | None = None,
        progress: Callable[[int], Any] | None = None,
    ) -> Tally:
        """Count the outcomes of these trials, or of those among them that meet the conditions."""
        tally = Tally()
        for chunk in self.chunks(trials):
            tally.add(self._retrying(self._count, chunk).meeting(conditions or {}))
            if progress:
                progress(len(chunk))
        return tally

    def scores(self, trials: range) -> dict[str, Array]:
        """Each metric of each of these trials, in trial order. Ask for a chunk at a time."""
        return self._retrying(self._score, trials)

    def first(self, trials: range, conditions: Conditions) -> int | None:
        """The first of these trials that meets the conditions."""
        for chunk in (trials[:1024], *self.chunks(trials[1024:])):
            met = meeting(conditions, self.scores(chunk))
            if met.any():
                return chunk[int(met.argmax())]
        return None

    def follow(self, name: str, trials: Array) -> list[tuple[Array, Array]]:
        """A figure's values and their counts, at the start and after each step, until all have finished."""
        return self._retrying(self._follow, name, trials)

    def _prepare(self) -> None:
        self._player = Player(self._program)
        self._scoring = Scoring(self._program, timelines=self._timelines)

    def _retrying(self, work: Callable[..., T], *args: Any) -> T:
        while True:
            with suppress(OutgrownError):
                return work(*args)
            self._prepare()

    def _count(self, trials: range) -> Outcomes:
        # Metrics are worked out once for each distinct last state, not once for each trial.
        last = self._play(trials, keep_place=False)
        distinct, counts = count_rows(list(last.values()), len(trials))
        return Outcomes(self._scored(dict(zip(last, distinct, strict=True)), len(counts)), counts)

    def _score(self, trials: range) -> dict[str, Array]:
        last = self._play(trials, keep_place=True)
        order = np.empty(len(trials), np.intp)
        order[last.pop(_PLACE)] = np.arange(len(trials))
        return self._scored({name: column.take(order) for name, column in last.items()}, len(trials))

    def _scored(self, registers: Registers, rows: int) -> dict[str, Array]:
        return self._scoring(self._player.totalled(registers, rows), rows)

    def _begin(self, trials: Array) -> Registers:
        tokens = trial_tokens(self._seed, trials)
        registers, _ = self._player.begin(len(trials), KeyedDice(self._seed, START, tokens))
        return {**registers, _TOKENS: tokens}

    def _play(self, trials: range, keep_place: bool) -> Registers:
        """What the metrics need of each trial's last state, in the order in which the trials finished."""
        registers = self._begin(np.arange(trials.start, trials.stop, dtype=np.uint32))
        wanted = self._player.registers_for(self._scoring.inputs)
        if keep_place:
            registers[_PLACE] = np.arange(len(trials), dtype=np.int32)
            wanted.append(_PLACE)
        finished: list[Registers] = []
        for step in range(self._program.step_limit):
            going = registers[ACTIVE].view(bool)
            count = np.count_nonzero(going)
            if not count:
                break
            if count <= (1 - _DROP_AT) * len(going) and len(going) >= _FEWEST_WORTH_DROPPING:
                finished.append(_taken(registers, wanted, (~going).nonzero()[0]))
                registers = _taken(registers, list(registers), going.nonzero()[0])
            self._player.advance(registers, step, KeyedDice(self._seed, step, registers[_TOKENS]))
        return {name: np.concatenate([part[name] for part in (*finished, registers)]) for name in wanted}

    def _follow(self, name: str, trials: Array) -> list[tuple[Array, Array]]:
        registers, history = self._begin(trials), []
        wanted = self._player.registers_for(self._scoring.inputs)
        for step in range(self._program.step_limit + 1):
            distinct, counts = count_rows([registers[key] for key in wanted], len(trials))
            scores = self._scored(dict(zip(wanted, distinct, strict=True)), len(counts))
            history.append(Tally(Outcomes(scores, counts)).margin(name))
            if step == self._program.step_limit or not registers[ACTIVE].any():
                break
            self._player.advance(registers, step, KeyedDice(self._seed, step, registers[_TOKENS]))
        return history


def _taken(registers: Registers, names: list[Any], rows: Array) -> Registers:
    # "wrap" only spares numpy the bounds check and a buffer: the rows are in range.
    return {name: registers[name].take(rows, mode="wrap") for name in names}

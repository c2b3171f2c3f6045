"""Samples trials in chunks, a row a trial."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from montecarlo.engine.batch import Player, Registers
from montecarlo.engine.grouping import count_rows, sum_by_value, widened
from montecarlo.engine.keyed import KeyedDice, trial_tokens
from montecarlo.engine.program import ACTIVE, OutgrownError
from montecarlo.engine.recent import program_of
from montecarlo.engine.scenario import Scenario
from montecarlo.engine.scoring import Scoring
from montecarlo.engine.tally import MOST_OUTCOMES, Conditions, Outcomes, Tally, meeting
from montecarlo.engine.tape import Array
from montecarlo.errors import InputError

START = -1  # the step number that keys the dice of `start`
# A chunk is counted as one. It is played in blocks that fit the cache, and that join as their trials finish.
_CHUNK = 1 << 20
_BLOCK, _FULLEST = 1 << 18, 1.5
_SMALLEST_CHUNK = 1 << 12
_BYTES_OF_STATE_A_CHUNK = 1 << 25
# Finished rows are dropped once they are this share of a batch that is big enough to gain by it.
_DROP_AT, _FEWEST_WORTH_DROPPING = 0.3, 1024
_TOKENS, _PLACE = "<tokens>", "<place>"

T = TypeVar("T")


class Sampler:
    """The trials of one scenario and seed, numbered from 0. Any range of them can be had at any time."""

    def __init__(
        self, scenario: Scenario, seed: int, *, chunk: int | None = None, timelines: bool = False
    ) -> None:
        self._program = program_of(scenario)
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

    def outcomes(self, trials: range, conditions: Conditions) -> Outcomes:
        """The distinct joint outcomes of the trials that meet the conditions."""
        joint = None
        for chunk in self.chunks(trials):
            more = self._retrying(self._count, chunk).meeting(conditions)
            joint = (joint + more if joint else more).merged()
            if len(joint.weights) > MOST_OUTCOMES:
                raise InputError(
                    f"This run has more than {MOST_OUTCOMES:,} distinct outcomes, which is the limit for one "
                    "table. distribution(), chance() and given() still work; or run fewer trials."
                )
        assert joint is not None  # a run has at least one trial
        return joint

    def scores(self, trials: range) -> dict[str, Array]:
        """Each metric of each of these trials, in trial order. Ask for a chunk at a time."""
        return {name: widened(column) for name, column in self._retrying(self._score, trials).items()}

    def first(self, trials: range, conditions: Conditions) -> int | None:
        """The first of these trials that meets the conditions."""
        size = _SMALLEST_CHUNK
        while trials:
            met = meeting(conditions, self.scores(trials[:size]))
            if met.any():
                return trials[int(met.argmax())]
            trials, size = trials[size:], min(4 * size, self.chunk)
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
        wanted = self._player.registers_for(self._scoring.inputs) + [_PLACE] * keep_place
        blocks, finished = [], list[Registers]()
        for first in range(0, len(trials), _BLOCK):
            places = np.arange(first, min(first + _BLOCK, len(trials)), dtype=np.uint32)
            blocks.append(self._begin(places + trials.start) | ({_PLACE: places} if keep_place else {}))
        for step in range(self._program.step_limit):
            blocks = _repacked(blocks, wanted, finished)
            if not blocks:
                break
            for block in blocks:
                self._player.advance(block, step, KeyedDice(self._seed, step, block[_TOKENS]))
        return _joined([*finished, *blocks], wanted)

    def _follow(self, name: str, trials: Array) -> list[tuple[Array, Array]]:
        registers, history = self._begin(trials), []
        wanted = self._player.registers_for(self._scoring.inputs)
        for step in range(self._program.step_limit + 1):
            distinct, counts = count_rows([registers[key] for key in wanted], len(trials))
            scores = self._scored(dict(zip(wanted, distinct, strict=True)), len(counts))
            history.append(sum_by_value(scores[name], counts))
            if step == self._program.step_limit or not registers[ACTIVE].any():
                break
            self._player.advance(registers, step, KeyedDice(self._seed, step, registers[_TOKENS]))
        return history


def _repacked(blocks: list[Registers], wanted: list[Any], finished: list[Registers]) -> list[Registers]:
    """Move finished rows out where that pays, and join blocks that have grown small."""
    packed: list[Registers] = []
    for block in blocks:
        going = block[ACTIVE].view(bool)
        count = np.count_nonzero(going)
        if not count:
            finished.append(block)
            continue
        if count <= (1 - _DROP_AT) * len(going) and len(going) >= _FEWEST_WORTH_DROPPING:
            done, left = (~going).nonzero()[0], going.nonzero()[0]
            finished.append({name: block[name].take(done) for name in wanted})
            block = {name: column.take(left) for name, column in block.items()}
        if packed and len(packed[-1][ACTIVE]) + len(block[ACTIVE]) <= _BLOCK * _FULLEST:
            block = _joined([packed.pop(), block], block)
        packed.append(block)
    return packed


def _joined(blocks: list[Registers], names: Iterable[Any]) -> Registers:
    return {name: np.concatenate([block[name] for block in blocks]) for name in names}

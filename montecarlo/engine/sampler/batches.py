"""Plays a range of trials to their ends, in batches that stay full and in the processor's cache."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.native.instructions import UnsupportedError
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import ACTIVE, OutgrownError, Program
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.sampler import forecast
from montecarlo.engine.sampler.native_player import NativePlayer, Trouble
from montecarlo.engine.sampler.pilot import Pilot
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.rng import START, TOKENS, KeyedDice, trial_tokens

PLACE = "<place>"
_LARGEST_BATCH, _SMALLEST_BATCH = 1 << 19, 1 << 12
_BYTES_OF_STATE_A_BATCH = 1 << 25
# Finished rows are dropped once they are this share of a batch that is big enough to gain by it.
_DROP_AT, _MIN_WORTH_DROPPING = 0.4, 1024
_MAX_REPLAYED = 256


@dataclass
class _Run:
    """The rows of one range of trials that are not in play."""

    wanted: list[Any]
    finished: list[Registers] = field(default_factory=list)
    # A batch that has grown small waits at its step for a later one to come by.
    waiting: dict[int, Registers] = field(default_factory=dict)


class BatchRunner:
    """Runs a program's trials under one seed. After an OutgrownError it can restart, with wider ranges."""

    _may_start_natively = True

    def __init__(self, program: Program, seed: int, timelines: bool) -> None:
        self._program, self._seed, self._timelines = program, seed, timelines
        # Roughly the bytes of one trial's state.
        self.width = 1 + len(program.varying) + 2 * len(program.counters)
        self.batch_size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, _BYTES_OF_STATE_A_BATCH // self.width))
        back_end = forecast.back_end()
        self.is_native, self._may_be_native = back_end == "native", back_end == "auto"
        # The trials begun so far, those known to follow, and what numpy has spent on the former.
        self._begun_so_far = self._to_follow = 0
        self._spent = 0.0
        self._prepare()

    def last_states(
        self, trials: range, *, with_places: bool = False, later: int = 0
    ) -> Iterator[tuple[Registers, int]]:
        """What the metrics read of the trials' last states, in no order, some rows at a time.

        `later` is how many more trials the caller will ask for.
        """
        run = _Run(self._wanted + ([PLACE] if with_places else []))
        for first in range(0, len(trials), self.batch_size):
            own = trials[first : first + self.batch_size]
            is_last = first + len(own) == len(trials)
            self._begun_so_far += len(own)
            self._to_follow = later + len(trials) - first - len(own)
            batch = self._unstarted(np.arange(own.start, own.stop, dtype=np.uint32))
            if with_places:
                batch[PLACE] = np.arange(first, first + len(own), dtype=np.uint32)
            if self.is_native and self._may_start_natively and not run.waiting:
                batch = self._finished_natively(batch, START, run)
            if _rows(batch):
                self._play(self._begun(batch), run, may_wait=not is_last)
            if is_last or sum(map(_rows, run.finished)) >= self.batch_size:
                rows, last = sum(map(_rows, run.finished)), _joined(run.finished, run.wanted)
                run.finished.clear()
                yield self._player.retyped(last), rows

    def states_by_step(self, trials: Array) -> Iterator[Registers]:
        """What the metrics read, at the start and after each step, until all these trials have finished."""
        batch = self._begun(self._unstarted(trials))
        for step in range(self._program.step_limit + 1):
            yield {name: batch[name] for name in self._wanted}
            if step == self._program.step_limit or not batch[ACTIVE].any():
                return
            self._advance(batch, step, ())

    def scored(self, registers: Registers, rows: int, only: tuple[str, ...] = ()) -> dict[str, Array]:
        return self.scoring.only(only)(self._player.totalled(registers, rows), rows)

    def _prepare(self) -> None:
        self._player = Player(self._program)
        self._native: NativePlayer | None = None
        self._pilot = Pilot(self._player, partial(_dice, self._seed))
        self.scoring = MetricEvaluator(self._program, timelines=self._timelines)
        self._wanted = self._player.registers_for(self.scoring.inputs)

    def _unstarted(self, trials: Array) -> Registers:
        return {TOKENS: trial_tokens(self._seed, trials), ACTIVE: np.ones(len(trials), np.int8)}

    def _begun(self, batch: Registers) -> Registers:
        return batch | self._player.begin(_rows(batch), _dice(self._seed, START, batch))[0]

    def _play(self, batch: Registers, run: _Run, *, may_wait: bool) -> None:
        begun = _rows(batch)
        for step in range(self._program.step_limit):
            batch = _without_finished(batch, run.wanted, run.finished)
            if step in run.waiting:
                batch = _joined([run.waiting.pop(step), batch], batch)
            if _rows(batch) and self._goes_native(batch, step, begun):
                batch = self._finished_natively(batch, step, run)
            if may_wait and 0 < _rows(batch) < self.batch_size // 2:
                run.waiting[step] = batch
                return
            if _rows(batch):
                self._advance(batch, step, run.waiting.values())
            elif not run.waiting:
                return
        run.finished.append(batch)

    def _goes_native(self, batch: Registers, step: int, begun: int) -> bool:
        if self._may_be_native and not self.is_native:
            compiled, going = self._player.compiled_step(step), np.count_nonzero(batch[ACTIVE])
            steps = min(self._program.step_limit - step, forecast.steps_to_come(step))
            rest = steps * min(going / begun, 1) * forecast.numpy_seconds(compiled.size, _rows(batch))
            following = (self._spent + rest) * self._to_follow / self._begun_so_far
            self.is_native = forecast.repays_compiling(compiled.size, rest + following, compiled.has_tape)
        return self.is_native

    def _finished_natively(self, batch: Registers, step: int, run: _Run) -> Registers:
        """Finish all the rows in machine code. It returns any that numpy has to play after all."""
        while _rows(batch):
            if self._native is None or (PLACE in self._native.columns) != (PLACE in batch):
                labels = {name: batch[name].dtype for name in (TOKENS, PLACE) if name in batch}
                self._native = NativePlayer(self._player, self._seed, labels)
            rows = min(self._native.capacity, _rows(batch))
            part = {name: column[:rows] for name, column in batch.items()}
            try:
                last = self._native.finish(part, step, self._to_follow + _rows(batch) - rows)
            except UnsupportedError:
                self.is_native = self._may_be_native = False
                break
            if isinstance(last, Trouble):
                self._replay(part, step, last, [] if step == START else [batch, *run.waiting.values()])
            else:
                run.finished.append({name: last[name].copy() for name in (*run.wanted, ACTIVE)})
                batch = {name: column[rows:] for name, column in batch.items()}
        return batch

    def _replay(self, batch: Registers, step: int, trouble: Trouble, others: list[Registers]) -> None:
        """Let numpy raise the error that the troubled rows meet, or widen the ranges for all."""
        is_troubled, player = np.isin(batch[TOKENS], trouble.tokens[:_MAX_REPLAYED]), self._player
        troubled = {name: column[is_troubled] for name, column in batch.items()}
        troubled = self._begun(troubled) if step == START else troubled
        for number in range(max(step, 0), trouble.step + 1):
            self._advance(troubled, number, others)
        assert self._player is not player

    def _advance(self, batch: Registers, step: int, others: Iterable[Registers]) -> None:
        seconds = forecast.numpy_seconds(self._player.compiled_step(step).size, _rows(batch))
        self._spent += seconds
        forecast.LEDGER.spend(seconds)
        with self._widening(batch, others):
            self._pilot.look_ahead(batch, step)
        with self._widening(batch, others):
            self._player.advance(batch, step, _dice(self._seed, step, batch))

    @contextmanager
    def _widening(self, batch: Registers, others: Iterable[Registers]) -> Iterator[None]:
        """If a value outgrows its range, go on in wider types, unless that changes which values are kept."""
        try:
            yield
        except OutgrownError:
            player, wanted = self._player, self._wanted
            self._prepare()
            if not self._player.can_adopt(player) or self._wanted != wanted:
                raise
            for each in (batch, *others):
                self._player.adopt(each)


def _dice(seed: int, step: int, batch: Registers) -> KeyedDice:
    return KeyedDice(seed, step, batch[TOKENS])


def _rows(batch: Registers) -> int:
    return len(batch[ACTIVE])


def _without_finished(batch: Registers, wanted: list[Any], finished: list[Registers]) -> Registers:
    """Move the finished rows out, if that pays."""
    going = batch[ACTIVE].view(bool)
    count = np.count_nonzero(going)
    if count and (count > (1 - _DROP_AT) * len(going) or len(going) < _MIN_WORTH_DROPPING):
        return batch
    done, left = (~going).nonzero()[0], going.nonzero()[0]
    finished.append(
        {name: batch[name].take(done, mode="clip") for name in wanted}
        | {ACTIVE: np.zeros(len(done), np.int8)}
    )
    return {name: column.take(left, mode="clip") for name, column in batch.items()}


def _joined(batches: list[Registers], names: Iterable[Any]) -> Registers:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in names}

"""Plays a range of trials to their ends, in batches that stay full and in the processor's cache."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
_LARGEST_BATCH, _SMALLEST_BATCH = 1 << 18, 1 << 12
_BYTES_OF_STATE_A_BATCH = 1 << 26
# Finished rows are dropped once they are this share of a batch that is big enough to gain by it.
_DROP_AT, _MIN_WORTH_DROPPING = 0.4, 1024
_MAX_REPLAYED = 256


class BatchRunner:
    """Runs a program's trials under one seed. After an OutgrownError it can restart, with wider ranges."""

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
        wanted = self._wanted + ([PLACE] if with_places else [])
        finished: list[Registers] = []
        # A batch that has grown small waits at its step for a later one to come by.
        waiting: dict[int, Registers] = {}
        for first in range(0, len(trials), self.batch_size):
            places = np.arange(first, min(first + self.batch_size, len(trials)), dtype=np.uint32)
            is_last = first + len(places) == len(trials)
            batch = self._begun(places + trials.start) | ({PLACE: places} if with_places else {})
            self._begun_so_far += len(places)
            self._to_follow = later + len(trials) - first - len(places)
            for step in range(self._program.step_limit):
                batch = _without_finished(batch, wanted, finished)
                if step in waiting:
                    batch = _joined([waiting.pop(step), batch], batch)
                if _rows(batch) and self._goes_native(batch, step, len(places)):
                    batch = self._finished_natively(batch, step, waiting.values(), wanted, finished)
                if not is_last and 0 < _rows(batch) < self.batch_size // 2:
                    waiting[step] = batch
                    break
                if _rows(batch):
                    self._advance(batch, step, waiting.values())
                elif not waiting:
                    break
            else:
                finished.append(batch)
            if is_last or sum(map(_rows, finished)) >= self.batch_size:
                rows, last = sum(map(_rows, finished)), _joined(finished, wanted)
                finished.clear()
                yield self._player.retyped(last), rows

    def states_by_step(self, trials: Array) -> Iterator[Registers]:
        """What the metrics read, at the start and after each step, until all these trials have finished."""
        batch = self._begun(trials)
        for step in range(self._program.step_limit + 1):
            yield {name: batch[name] for name in self._wanted}
            if step == self._program.step_limit or not batch[ACTIVE].any():
                return
            self._advance(batch, step, ())

    def scored(self, registers: Registers, rows: int) -> dict[str, Array]:
        return self.scoring(self._player.totalled(registers, rows), rows)

    def _prepare(self) -> None:
        self._player = Player(self._program)
        self._native: NativePlayer | None = None
        self._pilot = Pilot(self._player, partial(_dice, self._seed))
        self.scoring = MetricEvaluator(self._program, timelines=self._timelines)
        self._wanted = self._player.registers_for(self.scoring.inputs)

    def _begun(self, trials: Array) -> Registers:
        tokens = trial_tokens(self._seed, trials)
        registers, _ = self._player.begin(len(trials), KeyedDice(self._seed, START, tokens))
        return {**registers, TOKENS: tokens}

    def _goes_native(self, batch: Registers, step: int, begun: int) -> bool:
        if self._may_be_native and not self.is_native:
            nodes, going = self._player.compiled_step(step).size, np.count_nonzero(batch[ACTIVE])
            # Trials that have lasted so long are taken to last about twice as long again.
            steps = min(self._program.step_limit - step, 2 * step + 1) * min(going / begun, 1)
            rest = steps * forecast.numpy_seconds(nodes, _rows(batch))
            following = (self._spent + rest) * self._to_follow / self._begun_so_far
            self.is_native = forecast.repays_compiling(nodes, rest + following)
        return self.is_native

    def _finished_natively(
        self,
        batch: Registers,
        step: int,
        others: Iterable[Registers],
        wanted: list[Any],
        finished: list[Registers],
    ) -> Registers:
        """Move all the rows to `finished`. It returns any that numpy has to play after all."""
        while _rows(batch):
            if self._native is None or self._native.names != batch.keys():
                self._native = NativePlayer(self._player, self._seed, batch)
            rows = min(self._native.capacity, _rows(batch))
            part = {name: column[:rows] for name, column in batch.items()}
            try:
                last = self._native.finish(part, step, self._to_follow + _rows(batch) - rows)
            except UnsupportedError:
                self.is_native = self._may_be_native = False
                break
            if isinstance(last, Trouble):
                # numpy raises the error that these rows meet, or widens the ranges for all.
                is_troubled = np.isin(part[TOKENS], last.tokens[:_MAX_REPLAYED])
                troubled, player = {name: column[is_troubled] for name, column in part.items()}, self._player
                for number in range(step, last.step + 1):
                    self._advance(troubled, number, [batch, *others])
                assert self._player is not player
            else:
                finished.append({name: last[name].copy() for name in (*wanted, ACTIVE)})
                batch = {name: column[rows:] for name, column in batch.items()}
        return batch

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

"""Plays a few pilot rows ahead of a big batch, to choose which blocks of the step to run as branches."""

from collections.abc import Callable

import numpy as np

from montecarlo.engine.compiler import Kernel
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.program.program import ACTIVE
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.step import MIN_WORTH_BRANCHING, CompiledStep
from montecarlo.engine.tape import DiceSource

_PILOT_ROWS, _STEPS_SCOUTED, _STEPS_FORESEEN = 512, 8, 64
# Preparing branches takes about as long as they save in so many rows.
_ROWS_THAT_REPAY_BRANCHING = 1_200_000
# A batch carries some finished rows.
_SHARE_STILL_GOING = 0.85


class Pilot:
    def __init__(self, player: Player, dice_of: Callable[[int, Registers], DiceSource]) -> None:
        self._player, self._dice_of = player, dice_of
        # For each move: the rows that have played it, and how many the last forecast came to.
        self._played: dict[CompiledStep, int] = {}
        self._forecast: dict[CompiledStep, float] = {}

    def look_ahead(self, batch: Registers, step: int) -> None:
        """Call it before each step of each batch. It leaves the batch as it is."""
        compiled, rows = self._player.compiled_step(step), len(batch[ACTIVE])
        if compiled.has_chosen_branches or rows < MIN_WORTH_BRANCHING:
            return
        played = self._played.get(compiled, 0)
        self._played[compiled] = played + rows
        if played < self._forecast.get(compiled, 0):
            return
        alike = self._player.program.like_steps(step, _STEPS_FORESEEN)
        if played + rows * len(alike) < _ROWS_THAT_REPAY_BRANCHING:
            return
        steps = alike[:_STEPS_SCOUTED]
        going, _ = self._sent(batch, steps, compiled.tape_for(_PILOT_ROWS))
        # Beyond the steps scouted, trials are taken to finish as fast as they did in the last few.
        staying = (going[-1] / max(going[-3:][0], 1)) ** 0.5
        later = going[-1] * sum(staying**n for n in range(1, 1 + len(alike) - len(steps)))
        self._forecast[compiled] = played + rows * (sum(going) + later) / _PILOT_ROWS
        if self._forecast[compiled] >= _ROWS_THAT_REPAY_BRANCHING:
            tape, blocks = compiled.pilot_tape()
            shares = self._sent(batch, steps, tape)[1] * _SHARE_STILL_GOING / max(sum(going), 1)
            compiled.branch(dict(zip(blocks, shares, strict=True)), rows // 2)  # batches shrink

    def _sent(self, batch: Registers, steps: range, tape: Kernel) -> tuple[list[int], Array]:
        """How many pilot rows take each step, and how often each of the tape's extra outputs holds."""
        pilots, going, counts = {name: column[:_PILOT_ROWS].copy() for name, column in batch.items()}, [], []
        for step in steps:
            going.append(int(np.count_nonzero(pilots[ACTIVE])))
            masks = self._player.advance_by(tape, pilots, step, self._dice_of(step, pilots))
            counts.append([np.count_nonzero(mask) for mask in masks])
        return going, np.sum(counts, axis=0)

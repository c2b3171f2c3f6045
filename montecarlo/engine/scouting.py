"""Sends a few rows ahead of a big batch, to learn whether and where its step should branch."""

from collections.abc import Callable

import numpy as np

from montecarlo.engine.batch import Player, Registers
from montecarlo.engine.move import FEWEST_WORTH_BRANCHING, Move
from montecarlo.engine.program import ACTIVE
from montecarlo.engine.tape import Array, DiceSource, Tape

_SCOUTS, _STEPS_SCOUTED, _STEPS_FORESEEN = 512, 8, 64
# Preparing branches takes about as long as they save in so many rows.
_ROWS_THAT_REPAY_BRANCHING = 1_200_000
# A batch carries some finished rows.
_SHARE_STILL_GOING = 0.85


class Scouting:
    def __init__(self, player: Player, dice_of: Callable[[int, Registers], DiceSource]) -> None:
        self._player, self._dice_of = player, dice_of
        # For each move: the rows that have played it, and how many the last forecast came to.
        self._played: dict[Move, int] = {}
        self._forecast: dict[Move, float] = {}

    def look_ahead(self, batch: Registers, step: int) -> None:
        """Call it before each step of each batch. It leaves the batch as it is."""
        move, rows = self._player.move_of(step), len(batch[ACTIVE])
        if move.has_chosen_branches or rows < FEWEST_WORTH_BRANCHING:
            return
        played = self._played.get(move, 0)
        self._played[move] = played + rows
        if played < self._forecast.get(move, 0):
            return
        alike = self._player.program.like_steps(step, _STEPS_FORESEEN)
        if played + rows * len(alike) < _ROWS_THAT_REPAY_BRANCHING:
            return
        steps = alike[:_STEPS_SCOUTED]
        going, _ = self._sent(batch, steps, move.tape_for(_SCOUTS))
        # Beyond the steps scouted, trials are taken to finish as fast as they did in the last few.
        staying = (going[-1] / max(going[-3:][0], 1)) ** 0.5
        later = going[-1] * sum(staying**n for n in range(1, 1 + len(alike) - len(steps)))
        self._forecast[move] = played + rows * (sum(going) + later) / _SCOUTS
        if self._forecast[move] >= _ROWS_THAT_REPAY_BRANCHING:
            tape, blocks = move.scouting_tape()
            shares = self._sent(batch, steps, tape)[1] * _SHARE_STILL_GOING / max(sum(going), 1)
            move.branch(dict(zip(blocks, shares, strict=True)), rows // 2)  # batches shrink

    def _sent(self, batch: Registers, steps: range, tape: Tape) -> tuple[list[int], Array]:
        """How many scouts take each step, and how often each of the tape's extra outputs holds."""
        scouts, going, counts = {name: column[:_SCOUTS].copy() for name, column in batch.items()}, [], []
        for step in steps:
            going.append(int(np.count_nonzero(scouts[ACTIVE])))
            masks = self._player.advance_by(tape, scouts, step, self._dice_of(step, scouts))
            counts.append([np.count_nonzero(mask) for mask in masks])
        return going, np.sum(counts, axis=0)

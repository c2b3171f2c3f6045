"""Plays batches to their ends in machine code. Whatever is out of the ordinary, it leaves to numpy."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.compiler import compile_native
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.graph import Graph
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.native.instructions import GRAIN
from montecarlo.engine.native.kernel import NativeKernel, aligned
from montecarlo.engine.native.swaps import swap, swap_table
from montecarlo.engine.program.program import ACTIVE, STEPS
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.sampler import forecast
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.rng import START, TOKENS, KeyedDice, step_keys
from montecarlo.engine.sampler.step import CompiledStep

# Swapping numbers the rows in 16 bits.
_MAX_ROWS, _MIN_ROWS, _BYTES_OF_STATE = 1 << 16, 1 << 12, 1 << 22
# Finished rows are swapped to the end once they are this share of those in play.
_SWAP_AT = 0.3
_WORK_THAT_REPAYS_SWAPPING = 200_000  # idle rows times nodes


class Trouble(NamedTuple):
    """In this step, the trials with these tokens broke a check or outgrew a range."""

    step: int
    tokens: Array


class NativePlayer:
    """A player's steps as machine code, and the columns that they work on."""

    def __init__(self, player: Player, seed: int, labels: Mapping[str, np.dtype[Any]]) -> None:
        """`labels` are the types of the columns that only go along with a row, among them its token."""
        self._player, self._program, self._seed = player, player.program, seed
        types = player.types | dict(labels)
        size = sum(kind.itemsize for kind in types.values())
        self.capacity = max(_MIN_ROWS, min(_MAX_ROWS, _BYTES_OF_STATE // size // GRAIN * GRAIN))
        self.columns = {name: aligned(self.capacity, kind) for name, kind in types.items()}
        self._troubled = aligned(self.capacity, np.dtype(np.int8))
        self._swapped = swap_table(self.columns.values(), spare=self._troubled)
        self._kernels: dict[tuple[CompiledStep, bool], NativeKernel] = {}
        # The trials so far, the rows that have taken each step, and the steps that are worth fusing.
        self._trials = 0
        self._played: dict[CompiledStep, int] = {}
        self._fused: set[CompiledStep] = set()

    def finish(self, batch: Registers, first_step: int, later: int) -> Registers | Trouble:
        """The rows' last states, in another order, until the next call. The batch is left as it is.

        Before START it has no state. `later` is how many trials are known to follow these.
        """
        columns, total = self.columns, len(batch[ACTIVE])
        for compiled, rows in self._played.items():
            to_come = rows * (total + later) / max(self._trials, total)
            repays = partial(forecast.repays_fusing, compiled.size, rows, to_come)
            if compiled not in self._fused and repays(0) and repays(self._kernel(compiled, True).new_lines):
                self._fused.add(compiled)
        self._trials += total
        for name, column in batch.items():
            columns[name][:total] = column
        active = columns[ACTIVE].view(bool)
        active[total : total + GRAIN] = False
        rows, going = total, int(np.count_nonzero(active[:total]))
        for step in range(first_step, self._program.step_limit):
            if not going:
                break
            compiled = self._player.compiled_step(step)
            idle = rows - going
            if idle > _SWAP_AT * rows and idle * compiled.size > _WORK_THAT_REPAYS_SWAPPING and rows > GRAIN:
                swap(self._swapped, (~active[:going]).nonzero()[0], active[going:rows].nonzero()[0] + going)
                rows = going
            kernel = self._kernel(compiled, compiled in self._fused)
            dice = partial(KeyedDice, self._seed, step, columns[TOKENS])
            going, troubled = kernel(rows, step_keys(self._seed, step, kernel.words), dice)
            self._played[compiled] = self._played.get(compiled, 0) + rows
            if troubled:
                return Trouble(step, columns[TOKENS][:rows][self._troubled[:rows] != 0])
        return {name: column[:total] for name, column in columns.items()}

    def _kernel(self, compiled: CompiledStep, fused: bool) -> NativeKernel:
        key = compiled, fused
        if key not in self._kernels:
            columns = self.columns
            given, results, trouble = _whole_step(self._player, compiled, columns)
            outputs = [(node, columns[name]) for name, node in results.items()]
            self._kernels[key] = compile_native(
                {node: columns[name] for name, node in given.items()},
                outputs if trouble.is_exactly(0) else [*outputs, (trouble, self._troubled)],
                [results[ACTIVE], trouble],
                columns[TOKENS],
                fused=fused,
            )
            forecast.LEDGER.has_compiled = True
        return self._kernels[key]


def _whole_step(
    player: Player, compiled: CompiledStep, columns: Registers
) -> tuple[dict[Any, Node], dict[Any, Node], Node]:
    """All that `Player.advance` does, as nodes: the registers before and after, and the rows in trouble."""
    program, record = player.program, compiled.recorded.record
    given: dict[Any, Node] = dict(compiled.recorded.given)
    results: dict[Any, Node] = {}
    faults = [check.broken for check in record.checks]
    for name, node in compiled.changes.items():
        span = program.spans[name]
        faults += [record.at_most(node, span.low - 1), record.negated(record.at_most(node, span.high))]
        # A row that is out of range is played again, so it does not matter that this may wrap.
        results[name] = node
    gains: dict[Any, Node] = {}
    if compiled is player.compiled_step(START):
        results |= dict.fromkeys([STEPS, *player.parts], record.false)
    else:
        gains[STEPS] = given[ACTIVE]
        gains.update(record.totals)
    for name, amount in gains.items():
        real = columns[name].dtype.kind == "f"
        most = float(program.step_limit) if real else np.iinfo(columns[name].dtype).max
        so_far = given.setdefault(name, record.node(Op.GIVEN, (), -most, most, real, name))
        ends = (0, program.step_limit) if name == STEPS else (-most, most)
        results[name] = record.node(Op.ADD, (so_far, amount), *ends, real, name)

    finished = program.finished
    known = {
        node: _within(record, results.get(name) or given[name], node) for name, node in finished.given.items()
    }
    wanted = [finished.results["finished"], *(check.broken for check in finished.checks)]
    for node in needed_for(wanted, list(known)):
        known[node] = record.copy(node, [known[arg] for arg in node.args])
    is_over, *broken = (known[node] for node in wanted)
    # Rows that only pad a block must stay out of play.
    results[ACTIVE] = record.node(Op.AND, (given[ACTIVE], record.negated(is_over)), 0, 1)
    trouble = reduce(record.either, [*faults, *broken], record.false)
    return given, results, record.both(given[ACTIVE], trouble)


def _within(record: Graph, node: Node, span: Node) -> Node:
    raised = record.apply(Op.MAXIMUM, node, record.constant(span.low))
    return record.apply(Op.MINIMUM, raised, record.constant(span.high))

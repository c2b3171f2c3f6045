"""Plays batches to their ends in machine code. Whatever is out of the ordinary, it leaves to numpy."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.compiler import compile_native
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.graph import Graph
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.native.instructions import GRAIN
from montecarlo.engine.native.jit import jit
from montecarlo.engine.native.kernel import NativeKernel, aligned
from montecarlo.engine.program.program import ACTIVE, STEPS, Program
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.sampler import forecast
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.rng import TOKENS, KeyedDice, step_keys
from montecarlo.engine.sampler.step import CompiledStep

_MAX_ROWS, _MIN_ROWS, _BYTES_OF_STATE = 1 << 16, 1 << 12, 1 << 22
# Finished rows are swapped to the end once they are this share of those in play.
_SWAP_AT = 0.15
_MAX_KEYS_KEPT = 1 << 20


class Trouble(NamedTuple):
    """In this step, the trials with these tokens broke a check or outgrew a range."""

    step: int
    tokens: Array


class NativePlayer:
    """A player's steps as machine code, and the columns that they work on."""

    def __init__(self, player: Player, seed: int, like: Registers) -> None:
        self._player, self._program, self._seed = player, player.program, seed
        self.names = set(like)
        size = sum(column.itemsize for column in like.values())
        self.capacity = max(_MIN_ROWS, min(_MAX_ROWS, _BYTES_OF_STATE // size // GRAIN * GRAIN))
        self._columns = {name: aligned(self.capacity, column.dtype) for name, column in like.items()}
        self._troubled = aligned(self.capacity, np.dtype(np.int8))
        self._swapped = np.array([(each.ctypes.data, 8 * each.itemsize) for each in self._columns.values()])
        self._kernels: dict[tuple[CompiledStep, bool], NativeKernel] = {}
        self._keys: dict[int, Array] = {}
        self._keys_kept = 0
        # The trials so far, the rows that have taken each step, and the steps that are worth fusing.
        self._trials = 0
        self._played: dict[CompiledStep, int] = {}
        self._fused: set[CompiledStep] = set()

    def finish(self, batch: Registers, first_step: int, later: int) -> Registers | Trouble:
        """The rows' last states, in another order, until the next call. The batch is left as it is.

        `later` is how many trials are known to follow these.
        """
        columns, total = self._columns, len(batch[ACTIVE])
        for compiled, rows in self._played.items():
            if forecast.repays_fusing(rows, rows * (total + later) / max(self._trials, total)):
                self._fused.add(compiled)
        self._trials += total
        for name, column in columns.items():
            column[:total] = batch[name]
        active, troubled = columns[ACTIVE].view(bool), self._troubled.view(bool)
        active[total:] = False
        rows = total
        for step in range(first_step, self._program.step_limit):
            going = int(np.count_nonzero(active[:rows]))
            if not going:
                break
            if going < (1 - _SWAP_AT) * rows and rows > GRAIN:
                self._swap(np.flatnonzero(~active[:going]), np.flatnonzero(active[going:rows]) + going)
                rows = going
            compiled = self._player.compiled_step(step)
            kernel = self._kernel(compiled)
            kernel(rows, self._keys_of(step, kernel), KeyedDice(self._seed, step, columns[TOKENS]))
            self._played[compiled] = self._played.get(compiled, 0) + rows
            if np.count_nonzero(troubled[:rows]):
                tokens = columns[TOKENS][:rows][troubled[:rows]]
                troubled.fill(False)
                return Trouble(step, tokens)
        return {name: column[:total] for name, column in columns.items()}

    def _swap(self, these: Array, those: Array) -> None:
        if len(these):
            table = self._swapped
            jit().swap(table.ctypes.data, len(table), these.ctypes.data, those.ctypes.data, len(these))

    def _keys_of(self, step: int, kernel: NativeKernel) -> Array:
        if (keys := self._keys.get(step)) is None:
            keys = step_keys(self._seed, step, kernel.words)
            if self._keys_kept < _MAX_KEYS_KEPT:
                self._keys[step] = keys
                self._keys_kept += 1 + len(keys)
        return keys

    def _kernel(self, compiled: CompiledStep) -> NativeKernel:
        key = compiled, compiled in self._fused
        if key not in self._kernels:
            columns = self._columns
            given, results, trouble = _whole_step(self._program, compiled, columns)
            outputs = [(node, columns[name]) for name, node in results.items()]
            self._kernels[key] = compile_native(
                {node: columns[name] for name, node in given.items()},
                outputs if trouble.is_exactly(0) else [*outputs, (trouble, self._troubled)],
                columns[TOKENS],
                fused=key[1],
            )
            forecast.LEDGER.has_compiled = True
        return self._kernels[key]


def _whole_step(
    program: Program, compiled: CompiledStep, columns: Registers
) -> tuple[dict[Any, Node], dict[Any, Node], Node]:
    """All that `Player.advance` does, as nodes: the registers before and after, and the rows in trouble."""
    record = compiled.recorded.record
    given: dict[Any, Node] = dict(compiled.recorded.given)
    results: dict[Any, Node] = {}
    faults = [check.broken for check in record.checks]
    for name, node in compiled.changes.items():
        span = program.spans[name]
        faults += [record.at_most(node, span.low - 1), record.negated(record.at_most(node, span.high))]
        # A row that is out of range is played again, so it does not matter that this may wrap.
        results[name] = node
    gains: dict[Any, Node] = {STEPS: given[ACTIVE]}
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

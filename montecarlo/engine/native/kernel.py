"""Assembles instructions into threaded code: a list of entries, each a routine's address and its operands."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import TYPES, Array
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.native.instructions import BLOCK, GRAIN, Code, Line, Shape, Value
from montecarlo.engine.native.jit import jit
from montecarlo.engine.native.lowering import Lowering
from montecarlo.engine.tape import DiceSource, Draw

# The time to compile a routine grows faster than its length.
_LONGEST_FUSED = 64
_SLOTS_A_SLAB = 64
_CACHE_LINE = 64
_SIZES = [kind.itemsize for kind in TYPES]
_EVERY_ROW = np.array(True)


def aligned(rows: int, dtype: np.dtype[np.generic]) -> Array:
    """A column of zeros that begins on a cache line."""
    memory = np.zeros(rows * dtype.itemsize + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][: rows * dtype.itemsize].view(dtype)


class NativeKernel:
    """Machine code that writes `outputs` to their columns, from the columns of the `given` nodes.

    It also counts the rows in which each of the `counted` conditions holds.
    Each instruction is a routine of its own, of which a process soon has all that it needs. If `fused`, the
    instructions between two rolls are one routine, which runs faster and takes longer to compile.
    """

    @gc_paused()
    def __init__(
        self,
        given: Mapping[Node, Array],
        outputs: Sequence[tuple[Node, Array]],
        counted: Sequence[Node],
        tokens: Array,
        fused: bool,
    ) -> None:
        lowering = Lowering(given, tokens)
        for node in needed_for([*(node for node, _ in outputs), *counted], list(given)):
            lowering.write(node)
        # Where a call has come to, as an entry and a row, and then its counts.
        self._at = (ctypes.c_int64 * (2 + len(counted)))()
        for place, node in enumerate(counted, start=2):
            if not node.is_exactly(0):
                lowering.count(node, ctypes.addressof(self._at) + 8 * place).last_use = 0
        self.words, self._handed_over = tuple(lowering.words), lowering.handed_over
        self._slots, self._jit = _Slots(), jit()
        self._held = given, outputs, tokens, lowering.tables
        code: list[int] = []
        entries: dict[Shape, list[int]] = {}
        # For where each roll's entry begins: its draw, its totals, and where the next begins.
        self._rolls: dict[int, tuple[Draw, Value, int]] = {}
        for run in _runs(_scheduled(lowering, outputs), _LONGEST_FUSED if fused else 1):
            place = len(code)
            code.append(0)
            entries.setdefault(self._assembled(run, code), []).append(place)
            if run[0] in lowering.draws:
                self._rolls[place] = lowering.draws[run[0]], run[0], len(code)
        self._code, self._unlinked = np.array(code, np.uint64), entries
        self._start = self._code.ctypes.data
        self._outset: list[Any] = [self._start] + [0] * (1 + len(counted))
        self._fixed = self._start, self._start + self._code.nbytes, ctypes.addressof(self._at)

    @property
    def new_lines(self) -> int:
        """How much would have to be compiled for its first call."""
        return sum(len(shape) for shape in self._unlinked if shape not in self._jit.addresses)

    def __call__(self, rows: int, keys: bytes, dice: Callable[[], DiceSource]) -> list[int]:
        """Work on the first rows, and on to a multiple of GRAIN. It returns the counts.

        `keys` has three 32-bit keys for each of `words`. `dice` gives the same dice to numpy.
        """
        if self._unlinked:
            self._jit.add(self._unlinked)
            for shape, places in self._unlinked.items():
                self._code[places] = self._jit.addresses[shape]
            self._unlinked = {}
        rows += -rows % GRAIN
        if self._handed_over:
            own = dice().among(np.arange(rows))
            for draw, column in self._handed_over.items():
                column[:rows] = own.roll(draw, _EVERY_ROW)
        at = self._at
        at[:] = self._outset
        while self._jit.run(*self._fixed, rows, keys):
            draw, value, following = self._rolls[(at[0] - self._start) // 8]
            totals = dice().among(np.arange(at[1], min(at[1] + BLOCK, rows))).roll(draw, _EVERY_ROW)
            ctypes.memmove(value.word, totals.ctypes.data, totals.nbytes)
            at[0] = self._start + 8 * following
        return at[2:]

    def _assembled(self, run: Sequence[Value], code: list[int]) -> Shape:
        """Add the run's operands to the code, and give a slot to each value that outlives it."""
        lines: list[Line] = []
        known: dict[Value, int] = {}
        end, slots = run[-1].place, self._slots
        for value in run:
            for arg in value.args:
                if arg not in known:
                    known[arg] = len(lines)
                    lines.append((_AS_OPERAND.get(arg.code, _LOAD), arg.width, None))
                    code.append(arg.word)
                if arg.last_use == value.place:
                    slots.release(arg)
            known[value] = len(lines)
            lines.append((value.code, value.width, value.literal, *[known[arg] for arg in value.args]))
            if value.word or value.last_use > end:
                value.word = value.word or slots.take(value)
                lines.append((_STORE, value.width, None, known[value]))
                code.append(value.word)
        return tuple(lines)


_AS_OPERAND = {Code.CONSTANT: Code.CONSTANT, Code.ADDRESS: Code.ADDRESS}
_LOAD, _STORE, _ROLL = Code.LOAD, Code.STORE, Code.ROLL


class _Slots:
    """Room for one block of each temporary. The slot released last is taken first, as it is in the cache."""

    def __init__(self) -> None:
        self._slabs: list[Array] = []
        self._free: dict[int, list[int]] = {size: [] for size in _SIZES}
        self._taken: set[Value] = set()

    def take(self, value: Value) -> int:
        size = _SIZES[value.width]
        if not (free := self._free[size]):
            # Slots a multiple of a page apart would compete for the same few lines of the cache.
            stride = BLOCK * size + _CACHE_LINE
            self._slabs.append(slab := aligned(_SLOTS_A_SLAB * stride, np.dtype(np.uint8)))
            free += range(slab.ctypes.data, slab.ctypes.data + len(slab), stride)[::-1]
        self._taken.add(value)
        return free.pop()

    def release(self, value: Value) -> None:
        if value in self._taken:
            self._taken.remove(value)
            self._free[_SIZES[value.width]].append(value.word)


def _scheduled(lowering: Lowering, outputs: Sequence[tuple[Node, Array]]) -> list[Value]:
    """The instructions that matter, each with its place and last use, and the outputs with their columns."""
    results = []
    for node, column in outputs:
        home = Value.of_column(column)
        value = lowering.fetch(node, home.width)
        if value.code is not Code.COLUMN or value.word != home.word:
            # Another output may overwrite the column before this one is copied from it.
            copy = value.code in (Code.COLUMN, Code.CONSTANT, Code.ROLL)
            results.append((lowering.emit(Code.CAST, value.width, value) if copy else value, home))
    instructions = lowering.instructions
    for value, _ in results:
        value.last_use = len(instructions)
    needed = []
    for place in range(len(instructions) - 1, -1, -1):
        if (value := instructions[place]).last_use >= 0:
            value.place = place
            needed.append(value)
            for arg in value.args:
                if arg.last_use < 0:
                    arg.last_use = place
    needed.reverse()
    last_read = {value.word: value.last_use for value in lowering.columns.values()}
    for number, (value, home) in enumerate(results):
        if value.word or last_read.get(home.word, -1) > value.place:
            home.code, home.args, home.place = Code.CAST, (value,), len(instructions) + number
            value.last_use = home.place
            needed.append(home)
        else:
            value.word = home.word
    return needed


def _runs(instructions: Sequence[Value], longest: int) -> Iterator[list[Value]]:
    """Cut at each roll. Like rules then give like runs, such as the turns of two fighters, and share code."""
    run: list[Value] = []
    for value in instructions:
        if run and (len(run) == longest or value.code is _ROLL or run[0].code is _ROLL):
            yield run
            run = []
        run.append(value)
    if run:
        yield run

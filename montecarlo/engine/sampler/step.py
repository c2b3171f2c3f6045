"""The start or one stage's step, compiled to tapes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from montecarlo.engine.branches import blocks_with_work, with_branches, worth_branching
from montecarlo.engine.compiler import Kernel, compile
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.record import Block, Record
from montecarlo.engine.program.program import ACTIVE
from montecarlo.engine.program.trace import Trace

Watch = Callable[[Record], Sequence[Node]]
# In a smaller batch, the extra calls of branches cost more than they save.
MIN_WORTH_BRANCHING = 8192


class CompiledStep:
    """A step's tapes.

    Each returns the changed state, the counters' gains, the broken checks, then its extras.
    """

    def __init__(self, recorded: Trace, varying: Sequence[str], watch: Watch | None) -> None:
        self.recorded, record = recorded, recorded.record
        self.changes = {
            name: node for name in varying if (node := recorded.results[name]) is not recorded.given.get(name)
        }
        self.watched = list(watch(record)) if watch else []
        self._given = list(recorded.given.values())
        self._outputs = [*self.changes.values(), *record.totals.values(), *(c.broken for c in record.checks)]
        self._branched: Kernel | None = None

    @property
    def has_chosen_branches(self) -> bool:
        return self._branched is not None

    @property
    def has_tape(self) -> bool:
        return "_masked" in vars(self)

    @property
    def size(self) -> int:
        return len(self._nodes)

    def tape_for(self, rows: int) -> Kernel:
        """The tape whose extras are the watched nodes. A step with watched nodes is never branched."""
        return self._branched if self._branched and rows >= MIN_WORTH_BRANCHING else self._masked

    def pilot_tape(self) -> tuple[Kernel, list[Block]]:
        """A tape whose extras are the masks of these blocks."""
        blocks = blocks_with_work(self.recorded.record, self._nodes)
        return self._tape(self._given, [*self._outputs, *(block.mask for block in blocks)]), blocks

    @gc_paused()
    def branch(self, shares: Mapping[Block, float], rows: int) -> None:
        """Prepare for batches of so many rows, of which such a share enters each block."""
        record, like = self.recorded.record, self.recorded.given[ACTIVE]
        blocks = worth_branching(record, self._nodes, self._outputs, shares, rows)
        self._branched = (
            self._tape(*with_branches(record, self._given, self._outputs, blocks, like))
            if blocks
            else self._masked
        )

    @cached_property
    def _nodes(self) -> list[Node]:
        return needed_for(self._outputs, [])

    @cached_property
    def _masked(self) -> Kernel:
        return self._tape(self._given, [*self._outputs, *self.watched])

    def _tape(self, given: Sequence[Node], outputs: Sequence[Node]) -> Kernel:
        replaced = [
            node for name, node in zip(self.recorded.given, given, strict=True) if name in self.changes
        ]
        return compile(given, outputs, overwriting=replaced, kept=len(self.changes))

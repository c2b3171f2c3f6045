"""Finds every state that any play can reach, and keeps each kind of step as sparse matrices."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from montecarlo.engine.exact.budget import Budget
from montecarlo.engine.exact.edges import EdgeBatch
from montecarlo.engine.exact.states import States
from montecarlo.engine.exact.transitions import Transitions
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.record import Decision
from montecarlo.engine.program.program import STEPS, Program
from montecarlo.engine.program.trace import Trace

# A product with so few cells costs less than a call on a sparse matrix.
_MAX_DENSE = 10_000


def _sparse(cells: tuple[Any, ...], shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array  # slow to import, and most questions have no tactics to solve

    return csr_array(cells, shape)


@dataclass(eq=False)
class Block:
    """One table of a step. Its rows are the nodes from `first`, and each has a slot for each option."""

    first: int
    rows: int
    # From the slots, option by option, to the nodes that they lead to; and what they add to each counter.
    onward: Any  # a sparse matrix
    gains: Array
    decision: Decision | None
    # What the chooser sees in each row, apart from what follows from the step's number.
    seen: dict[str, Array]

    @cached_property
    def inward(self) -> tuple[int, Any]:
        """The first node that it leads to, and the matrix from its slots to the nodes from there."""
        matrix = self.onward
        low, high = int(matrix.indices.min()), int(matrix.indices.max()) + 1
        shifted = (matrix.data, matrix.indices - low, matrix.indptr)
        inward = _sparse(shifted, (matrix.shape[0], high - low)).T
        return low, inward if math.prod(inward.shape) > _MAX_DENSE else inward.toarray()

    def drawn(self, slots: Array, luck: Array) -> Array:
        """A node that each slot leads to, by its chance. `luck` runs from 0 to 1."""
        first, last = self.onward.indptr.take(slots), self.onward.indptr.take(slots + 1) - 1
        while len(going := ((first < last) & ((luck := luck - self.onward.data[first]) > 0)).nonzero()[0]):
            first[going] += 1
        return np.asarray(self.onward.indices[first])


class Stage:
    """The start or one kind of step. Its nodes are the rows of each table in turn, and last the states."""

    def __init__(self, program: Program, trace: Trace, states: States, budget: Budget) -> None:
        self._transitions = Transitions(program, trace, states.index, budget)
        self._trace, self._counters = trace, len(program.counters)
        self._batches: list[EdgeBatch] = []
        self._is_expanded = np.zeros(0, bool)
        self.inputs = self._transitions.inputs
        # The state behind each row of the first table.
        self.sources = np.empty(0, np.intp)

    def unexpanded(self, wanted: Array) -> Array:
        self._is_expanded = _padded(self._is_expanded, len(wanted))
        return (wanted & ~self._is_expanded).nonzero()[0]

    def expand(self, states: Array, columns: list[Array]) -> Array:
        """Follow these states through the step. It returns the states that are newly seen to be led to."""
        batch = self._transitions.expand(columns, len(states))
        self._batches.append(batch)
        self._is_expanded = _padded(self._is_expanded, states.max() + 1)
        self._is_expanded[states] = True
        self.sources = np.concatenate((self.sources, states))
        self.__dict__.pop("blocks", None)
        return batch.arrivals.get(self._transitions.tables - 1, (states[:0],) * 2)[1]

    @cached_property
    def blocks(self) -> list[Block]:
        sizes = self._transitions.sizes
        starts = [0, *accumulate(sizes)]
        self.first_state, self.nodes = starts[-2:]
        by_node = {each.node: each for each in self._trace.record.decisions}
        open_tables = {table: (by_node[node], rows) for table, node, rows in self._transitions.decisions()}
        blocks = []
        for table, parts in sorted(self._edges_by_table(starts).items()):
            slots, targets, chances, gains = map(np.concatenate, zip(*parts, strict=True))
            rows, (decision, columns) = sizes[table], open_tables.get(table, (None, {}))
            options = len(decision.options) if decision else 1
            slots = slots % options * rows + slots // options if decision else slots
            onward = _sparse((chances, (slots, targets)), (options * rows, self.nodes))
            gained = np.zeros((self._counters, options * rows))
            for column, amounts in enumerate(gains.T):
                gained[column] = np.bincount(slots, chances * amounts, options * rows)
            for column, amount in self._transitions.table_rewards.get(table, ()):
                gained[column - 1] += amount
            seen = {
                name: columns[node] if node in columns else np.full(rows, node.low)
                for name, node in (decision.seen.items() if decision else ())
                if decision and name not in decision.timely
            }
            blocks.append(Block(starts[table], rows, onward, gained, decision, seen))
        return blocks

    def seal(self) -> None:
        """Let go of all that only further expanding needs, which is most of its memory."""
        self.blocks  # noqa: B018
        del self._transitions, self._batches

    @cached_property
    def rows_of_states(self) -> Array:
        rows = np.zeros(self.sources.max() + 1, np.intp)
        rows[self.sources] = np.arange(len(self.sources))
        return rows

    def leads_to(self, held: Array) -> Array:
        """The states that some play reaches from these."""
        blocks = self.blocks
        reached = np.zeros(self.nodes)
        reached[: len(self.sources)] = held[self.sources]
        for block in blocks:
            rows = reached[block.first : block.first + block.rows] > 0
            low, inward = block.inward
            reached[low : low + inward.shape[0]] += inward @ np.resize(rows, inward.shape[1])
        return reached[self.first_state :] > 0

    def _edges_by_table(self, starts: list[int]) -> dict[int, list[tuple[Array, ...]]]:
        by_table: dict[int, list[tuple[Array, ...]]] = {}
        for batch in self._batches:
            ends = [0, *accumulate(len(slots) for _, slots, _ in batch.departures)]
            targets, gains = np.empty(ends[-1], np.int32), np.zeros((ends[-1], self._counters))
            for table, (edges, rows) in batch.arrivals.items():
                targets[edges] = starts[table] + rows
            for column, edges, amounts in batch.gains:
                gains[edges, column - 1] += amounts
            for (table, slots, chances), low, high in zip(batch.departures, ends, ends[1:], strict=False):
                part = slots.astype(np.int32), targets[low:high], chances, gains[low:high]
                by_table.setdefault(table, []).append(part)
        return by_table


def explored(program: Program, states: States, budget: Budget) -> list[Stage]:
    """The stage of the start, and then of each step until all play has ended."""
    start = Stage(program, program.start, states, budget)
    first = start.expand(np.zeros(1, np.intp), [np.ones(1, np.int8) for _ in start.inputs])
    stages, reusable = [start], dict[int, Stage]()
    held = np.zeros(len(states.index), bool)
    held[first] = True
    while (step := len(stages) - 1) < program.step_limit:
        held = _padded(held, len(states.index)) & states.going_at(step)
        if not held.any():
            break
        number = program.schedule[step]
        stage = reusable.get(number) or Stage(program, program.steps[number], states, budget)
        is_timeless = STEPS not in stage.inputs
        run = program.like_steps(step, program.step_limit if is_timeless else 1)
        was_used, reusable[number] = number in reusable, stage
        if not is_timeless:
            del reusable[number]
        reached = held.copy()
        for later in run:
            reached = _padded(reached, len(states.index))
            new = stage.unexpanded(reached & states.going_at(later))
            if len(new):
                budget.foresee(len(new))
                arrivals = stage.expand(new, states.inputs(stage.inputs, new, later))
                reached = _padded(reached, len(states.index))
                reached[arrivals] = True
            elif not (was_used or states.end_reads_clock):
                break
            if was_used:  # states that an earlier run expanded lead on too
                reached |= _padded(stage.leads_to(reached & states.going_at(later)), len(reached))
        stages += [stage] * len(run)
        for later in run if run.stop < program.step_limit else ():
            held = stage.leads_to(_padded(held, len(states.index)) & states.going_at(later))
    states.going_at(len(stages) - 1)
    for stage in set(stages):
        stage.seal()
    return stages


def _padded(flags: Array, size: int) -> Array:
    return flags if len(flags) >= size else np.concatenate((flags, np.zeros(size - len(flags), bool)))

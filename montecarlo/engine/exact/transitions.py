"""The transitions of one step, cut at its rolls. Each roll has a table of the distinct rows that make it.

Between two rolls, a row holds just the values that the rest of the step still needs. So faces that mean
the same merge by themselves, and each distinct row is expanded only once, however often it is reached.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from montecarlo.engine.compiler import Kernel, compile
from montecarlo.engine.exact import variates
from montecarlo.engine.exact.budget import Budget, OverBudgetError
from montecarlo.engine.exact.edges import EdgeBatch
from montecarlo.engine.exact.row_index import RowIndex
from montecarlo.engine.exact.schedule import Schedule
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Check, Count
from montecarlo.engine.program.program import Program
from montecarlo.engine.program.trace import Trace, raise_if_broken

_FACES_A_BLOCK = 1 << 17
# So many values make a row count as one against the budget.
_USUAL_WIDTH = 24
# The cuts that have a mask, and the same odds in every row.
_MASKED = (Op.ROLL, Op.DECIDE)


class _OpenEdges(NamedTuple):
    """Edges that have no target yet, with the current values along each."""

    edges: Array
    columns: list[Array]


def _joined(parts: list[_OpenEdges]) -> _OpenEdges:
    columns = [np.concatenate(column) for column in zip(*(part.columns for part in parts), strict=True)]
    return _OpenEdges(np.concatenate([part.edges for part in parts]), columns)


class _Segment:
    """A roll (or the top of the step), and everything computed before the next roll.

    What is costly to make waits until rows come, since a problem that is too big runs out of budget early.
    """

    def __init__(
        self,
        roll: Node | None,
        reads: Sequence[Node],
        taken: list[Node],
        passed: list[Node],
        counts: list[Count],
        checks: list[Check],
    ) -> None:
        self.roll, self.counts, self._checks = roll, counts, checks
        self.taken, self._passed = taken, passed
        self.weight = 1 + len(taken) // _USUAL_WIDTH
        self._reads, self.mask_place = reads, None
        if roll:
            self.mask_place = taken.index(roll.args[0]) if roll.op in _MASKED else None
            # A decision has a slot for each option in each row, which the backward pass chooses among.
            self.slots = roll.high + 1 if roll.op is Op.DECIDE else 1
            evenly: tuple[Array, Array] = np.arange(roll.high + 1), np.ones(self.slots)
            totals, chances = roll.detail[0].odds() if roll.op is Op.ROLL else evenly
            self._chances: Array = chances
            self.faces = totals.astype(type_for(roll.low, roll.high))

    @cached_property
    def rollers(self) -> RowIndex:
        return RowIndex([(node.low, node.high, node.real) for node in self.taken])

    @cached_property
    def _tape(self) -> Kernel:
        effects = [*(count.amount for count in self.counts), *(check.broken for check in self._checks)]
        return compile([*self.taken, self.roll] if self.roll else self.taken, [*self._passed, *effects])

    def without_rolling(self, columns: list[Array], rows: int) -> list[Array]:
        """The values passed on, and then the amounts counted, by rows that do not make the roll."""
        outputs = self._outputs([*columns, self.faces[:1]] if self.roll else columns)
        return [values if values.shape == (rows,) else np.full(rows, values) for values in outputs]

    def rolling(self, columns: list[Array]) -> tuple[Array, Array, list[Array]]:
        """Try every face on every row, by broadcasting, and join neighbouring faces that end alike.

        It gives each branch's slot, its chance, and its values as `without_rolling` does.
        """
        rows = len(columns[0])
        if self.roll and self.mask_place is None:
            read = [columns[self.taken.index(node)] for node in self._reads]
            tried, odds = variates.outcomes(self.roll, self._reads, read)
        else:
            tried, odds = self.faces[:, np.newaxis], np.tile(self._chances, (rows, 1)).T
        outputs, faces = self._outputs([*columns, tried]), len(tried)
        differs = np.full((faces, rows), self.slots > 1)
        differs[0] = True
        for values in outputs:
            if values.ndim == 2:
                differs[1:] |= values[1:] != values[:-1]
        starts = differs.T.ravel().nonzero()[0]
        row = starts // faces
        face = starts - row * faces
        places = {(): np.zeros_like(row), (rows,): row, (faces, 1): face, (faces, rows): face * rows + row}
        chances = np.add.reduceat(odds.T.ravel(), starts)
        return (
            starts if self.slots > 1 else row,
            chances,
            [values.take(places[values.shape]) for values in outputs],
        )

    def _outputs(self, inputs: list[Array]) -> list[Array]:
        outputs = self._tape(inputs)
        checks_from = len(outputs) - len(self._checks)
        raise_if_broken(self._checks, outputs[checks_from:])
        return outputs[:checks_from]


class Transitions:
    """The transitions of the start or of a step, from rows of its `inputs` to numbered states."""

    def __init__(self, program: Program, recorded: Trace, states: RowIndex, budget: Budget) -> None:
        self._program, self._states, self._budget = program, states, budget
        self._results = {name: recorded.results[name] for name in program.varying}
        self.inputs, self._segments, table_rewards = _cut_at_rolls(recorded, list(self._results.values()))
        self._counter_columns = {name: column for column, name in enumerate(program.counters, start=1)}
        # What all who reach a table gain there: a counter's column, and an amount.
        self.table_rewards: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for count, table in table_rewards:
            self.table_rewards[table].append((self._counter_columns[count.counter], float(count.scale)))
        self.tables = len(self._segments) + 1
        self._batch = EdgeBatch()
        self._sources = 0

    def expand(self, columns: list[Array], rows: int) -> EdgeBatch:
        """Work out where some new rows of `inputs` lead."""
        self._batch = EdgeBatch()
        self._follow_edges(columns, rows)
        return self._batch

    @property
    def sizes(self) -> list[int]:
        """The rows in each table: those expanded so far, those that make each roll, and the states."""
        return [self._sources, *(len(segment.rollers) for segment in self._segments[1:]), len(self._states)]

    def decisions(self) -> Iterator[tuple[int, Node, dict[Node, Array]]]:
        """Each table that is a decision's, with its node and the values in its rows."""
        for table, segment in enumerate(self._segments):
            if segment.roll and segment.slots > 1 and len(segment.rollers):
                columns = segment.rollers.unpack(slice(None))
                yield table, segment.roll, dict(zip(segment.taken, columns, strict=True))

    def _follow_edges(self, columns: list[Array], rows: int) -> None:
        edges = self._batch.leave(0, np.arange(self._sources, self._sources + rows), np.ones(rows))
        self._sources += rows
        open_edges = self._counted(self._segments[0], edges, self._segments[0].without_rolling(columns, rows))
        for table in range(1, len(self._segments)):
            try:
                parts = list(self._through(table, open_edges))
            except OverBudgetError as error:
                error.held = self._segments[table].taken
                raise
            if not parts:
                return
            open_edges = parts[0] if len(parts) == 1 else _joined(parts)
        last = dict(zip(self._results, open_edges.columns, strict=True))
        fitted = list(self._program.fitted(self._results, last).values())
        self._batch.arrive(
            len(self._segments), open_edges.edges, self._states.number(fitted, len(open_edges.edges))
        )

    def _through(self, table: int, open_edges: _OpenEdges) -> Iterator[_OpenEdges]:
        """Rows that skip this roll keep their edges. The others end at its table, whose new rows expand."""
        segment, (edges, columns) = self._segments[table], open_edges
        self._budget.spend(faces=len(edges) * segment.weight)
        place = segment.mask_place
        mask = np.ones(len(edges), bool) if place is None else columns[place].view(bool)
        rolling, resting = mask.nonzero()[0], (~mask).nonzero()[0]
        if len(resting):
            outputs = segment.without_rolling([column.take(resting) for column in columns], len(resting))
            yield self._counted(segment, edges.take(resting), outputs)
        if not len(rolling):
            return
        known = len(segment.rollers)
        numbers = segment.rollers.number([column.take(rolling) for column in columns], len(rolling))
        self._batch.arrive(table, edges.take(rolling), numbers)
        self._budget.spend(faces=(len(segment.rollers) - known) * len(segment.faces) * segment.weight)
        # For each new row of the table, the index of one edge that reached it.
        representatives = np.empty(len(segment.rollers), np.intp)
        representatives[numbers] = rolling
        size = max(1, _FACES_A_BLOCK // len(segment.faces))
        for first in range(known, len(segment.rollers), size):
            slot, chances, outputs = segment.rolling(
                [column.take(representatives[first : first + size]) for column in columns]
            )
            self._budget.spend(rows=len(slot) * segment.weight)
            yield self._counted(
                segment, self._batch.leave(table, slot + first * segment.slots, chances), outputs
            )

    def _counted(self, segment: _Segment, edges: Array, outputs: list[Array]) -> _OpenEdges:
        passed = len(outputs) - len(segment.counts)
        for count, amounts in zip(segment.counts, outputs[passed:], strict=True):
            column = self._counter_columns[count.counter]
            self._batch.gain(column, edges, amounts if count.scale == 1 else amounts * float(count.scale))
        return _OpenEdges(edges, outputs[:passed])


@gc_paused()
def _cut_at_rolls(
    recorded: Trace, results: list[Node]
) -> tuple[Sequence[str], list[_Segment], list[tuple[Count, int]]]:
    """The step's input names, its segments, and each count whose amount is a roll's mask, with that table."""
    counts = recorded.record.counts
    checks = [check for check in recorded.checks if not check.sampling_only]
    effects = [*(count.amount for count in counts), *(check.broken for check in checks)]
    schedule = Schedule([*results, *effects])
    nodes, made, rolls = schedule.nodes, schedule.segments, [None, *schedule.cuts]

    # The last segment that needs each node.
    last_needed: dict[Node, int] = {}
    for node in sorted(nodes, key=made.__getitem__):
        last_needed.update(dict.fromkeys(schedule.reads[node], made[node]))
    last_needed.update(dict.fromkeys(results, len(rolls)))

    tables = {roll.args[0]: table for table, roll in enumerate(rolls) if roll and roll.op in _MASKED}
    table_rewards = [(count, tables[count.amount]) for count in counts if count.amount in tables]
    counts = [count for count in counts if count.amount not in tables]

    made_in, counts_in, checks_in = defaultdict(list), defaultdict(list), defaultdict(list)
    for node in nodes:
        made_in[made[node]].append(node)
    for count in counts:
        counts_in[max(made.get(count.amount, 0), 0)].append(count)
    for check in checks:
        checks_in[max(made.get(check.broken, 0), 0)].append(check)

    inputs = [name for name, node in recorded.given.items() if node in made]
    taken, segments = [recorded.given[name] for name in inputs], []
    for place, roll in enumerate(rolls):
        passed = [node for node in (*taken, *made_in[place]) if place < last_needed.get(node, -1)]
        outputs = passed if place < len(rolls) - 1 else results
        segments.append(
            _Segment(
                roll, schedule.reads[roll] if roll else (), taken, outputs, counts_in[place], checks_in[place]
            )
        )
        taken = passed
    return inputs, segments, table_rewards

"""One step as a chain of sparse matrices, a link for each roll.

Between two rolls, a row holds just the values that the rest of the step still needs. So faces that mean
the same merge by themselves, and each distinct row is expanded only once, however often it is reached.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from montecarlo.engine.exact.budget import Budget
from montecarlo.engine.exact.rows import RowNumbers
from montecarlo.engine.program import Program, Recorded, raise_if_broken
from montecarlo.engine.rules.nodes import Node, needed_for
from montecarlo.engine.rules.record import Check, Count
from montecarlo.engine.tape import Array, Tape, type_for

_FACES_A_BLOCK = 1 << 17
_CERTAIN = np.ones(1)


class _Edges(NamedTuple):
    sources: Array
    chances: Array
    words: list[Array]
    amounts: list[Array]


class _Link:
    """A roll, or the top of the step, and all that is worked out before the next roll."""

    def __init__(
        self,
        roll: Node | None,
        taken: list[Node],
        passed: list[Node],
        effects: tuple[list[Count], list[Check]],
        targets: RowNumbers,
        fit: Callable[[list[Array]], list[Array]] = list,
    ) -> None:
        self._roll, self._taken, self._passed_count = roll, taken, len(passed)
        self.counts, self._checks = effects
        outputs = [
            *passed,
            *(count.amount for count in self.counts),
            *(check.broken for check in self._checks),
        ]
        self._tape = Tape([*taken, roll] if roll else taken, outputs)
        self.targets, self._fit = targets, fit
        self.expanded = 0
        self._chances, self._to, self._starts = np.empty(0), np.empty(0, np.int32), np.zeros(1, np.int32)
        # For each count: the sources, targets and chance times amount of the edges that add to it.
        self._gains: list[list[Array]] = [[np.empty(0, np.intp)] * 3 for _ in self.counts]
        self._matrix: Any = None

    def expand(self, columns: list[Array], rows: int, budget: Budget) -> None:
        """Add the edges out of some new source rows."""
        blocks = list(self._blocks(columns, rows, budget))
        sources = np.concatenate([block.sources for block in blocks])
        order = sources.argsort(kind="stable") if len(blocks) > 1 else slice(None)
        sources, chances = sources[order], np.concatenate([block.chances for block in blocks])[order]
        to = self.targets.number(
            [np.concatenate(word)[order] for word in zip(*(b.words for b in blocks), strict=True)]
        )
        for index, count in enumerate(self.counts):
            amounts = np.concatenate([block.amounts[index] for block in blocks])[order]
            (some,) = amounts.nonzero()
            new = sources[some] + self.expanded, to[some], chances[some] * amounts[some] * count.scale
            self._gains[index] = [np.concatenate(pair) for pair in zip(self._gains[index], new, strict=True)]
        ends = np.bincount(sources, minlength=rows).cumsum() + len(self._to)
        self._starts = np.concatenate((self._starts, ends), dtype=np.int32)
        self._to = np.concatenate((self._to, to), dtype=np.int32)
        self._chances = np.concatenate((self._chances, chances))
        self.expanded += rows
        self._matrix = None

    def advance(self, mass: Array, counters: Sequence[str], budget: Budget) -> Array:
        """Carry probability (column 0) and each counter's mass from the sources to the targets."""
        from scipy.sparse import csc_array

        shape = len(self.targets), self.expanded
        if self._matrix is None or self._matrix.shape != shape:
            self._matrix = csc_array((self._chances, self._to, self._starts), shape=shape)
        budget.sums += len(self._to) * mass.shape[1]
        moved: Array = self._matrix @ mass
        for count, (sources, to, gains) in zip(self.counts, self._gains, strict=True):
            gained = np.bincount(to, gains * mass[:, 0].take(sources), minlength=len(moved))
            moved[:, 1 + counters.index(count.counter)] += gained
        return moved

    def _blocks(self, columns: list[Array], rows: int, budget: Budget) -> Iterator[_Edges]:
        if self._roll is None:
            yield self._edges(columns, np.arange(rows), None, _CERTAIN, budget)
            return
        totals, chances = self._roll.detail[0].odds()
        faces = totals.astype(type_for(self._roll.low, self._roll.high))[:, np.newaxis]
        mask = columns[self._taken.index(self._roll.args[0])].view(bool)
        rolling, resting = mask.nonzero()[0], (~mask).nonzero()[0]
        budget.spend(faces=(len(rolling) * len(faces) + len(resting)) * self.targets.words)
        if len(resting):
            yield self._edges(columns, resting, faces[:1], _CERTAIN, budget)
        size = max(1, _FACES_A_BLOCK // len(faces))
        for first in range(0, len(rolling), size):
            yield self._edges(columns, rolling[first : first + size], faces, chances, budget)

    def _edges(
        self, columns: list[Array], rows: Array, faces: Array | None, odds: Array, budget: Budget
    ) -> _Edges:
        """Try every face on every row, by broadcasting, and join neighbouring faces that end alike."""
        inputs = [column.take(rows) for column in columns]
        outputs = self._tape(inputs if faces is None else [*inputs, faces])
        checks_from = self._passed_count + len(self.counts)
        raise_if_broken(self._checks, outputs[checks_from:])
        words = self.targets.pack(self._fit(outputs[: self._passed_count]))
        shape = len(odds), len(rows)
        results = [_spread(values, shape) for values in (*words, *outputs[self._passed_count : checks_from])]
        if len(odds) == 1:
            sources, chances, kept = rows, np.ones(len(rows)), [values[0] for values in results]
        else:
            differs = np.zeros(shape, bool)
            differs[0] = True
            for values in results:
                differs[1:] |= values[1:] != values[:-1]
            starts = np.flatnonzero(differs.T)
            row = starts // len(odds)
            face = starts - row * len(odds)
            sources, chances = rows.take(row), np.add.reduceat(np.tile(odds, len(rows)), starts)
            kept = [values.take(face * len(rows) + row) for values in results]
        budget.spend(rows=len(sources) * len(words))
        return _Edges(sources, chances, kept[: len(words)], kept[len(words) :])


def _spread(values: Array, shape: tuple[int, int]) -> Array:
    if values.shape == shape:
        return values
    spread = np.empty(shape, values.dtype)
    spread[...] = values
    return spread


class Chain:
    """The start or a step, from rows of its given values to numbered states."""

    def __init__(self, program: Program, recorded: Recorded, states: RowNumbers, budget: Budget) -> None:
        self._counters, self._budget = program.counters, budget
        results = [recorded.results[name] for name in program.varying]
        counts = [count for count in recorded.record.counts if count.scale and not count.amount.is_exactly(0)]
        checks = [check for check in recorded.checks if not check.sampling_only]
        effects = [*(count.amount for count in counts), *(check.broken for check in checks)]
        nodes = [node for node in needed_for([*results, *effects], []) if not node.is_constant]
        used = set(nodes)
        self.inputs = [name for name, node in recorded.given.items() if node in used]

        # The link in which each node is made, and the last that needs it. Given values come before any.
        rolls: list[Node | None] = [None]
        made, last_needed = {}, {}
        for node in nodes:
            rolls += [node] if node.op == "roll" else []
            made[node] = -1 if node.op == "given" else len(rolls) - 1
            last_needed.update(dict.fromkeys(node.args, len(rolls) - 1))
        last_needed.update(dict.fromkeys(results, len(rolls)))

        def fit(columns: list[Array]) -> list[Array]:
            return [program.fitted(*each) for each in zip(program.varying, results, columns, strict=True)]

        self._links: list[_Link] = []
        taken = [recorded.given[name] for name in self.inputs]
        for place, roll in enumerate(rolls):
            own = (
                [count for count in counts if max(made.get(count.amount, 0), 0) == place],
                [check for check in checks if max(made.get(check.broken, 0), 0) == place],
            )
            if place == len(rolls) - 1:
                self._links.append(_Link(roll, taken, results, own, states, fit))
            else:
                passed = [node for node in nodes if made[node] <= place < last_needed.get(node, -1)]
                targets = RowNumbers([(node.low, node.high, node.real) for node in passed])
                self._links.append(_Link(roll, taken, passed, own, targets))
                taken = passed

    def expand(self, columns: list[Array], rows: int) -> None:
        """Work out where some new rows of `inputs` lead."""
        self._links[0].expand(columns, rows, self._budget)
        for before, link in zip(self._links, self._links[1:], strict=False):
            if not (new := len(before.targets) - link.expanded):
                break
            link.expand(before.targets.unpack(slice(link.expanded, None)), new, self._budget)

    def advance(self, mass: Array) -> Array:
        """From mass on the rows expanded so far, in their order, to mass on the states."""
        for link in self._links:
            mass = link.advance(mass, self._counters, self._budget)
        self._budget.spend()
        return mass

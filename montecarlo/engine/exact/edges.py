"""Weighted edges between tables of rows, and the sparse matrices that carry probability along them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from montecarlo.engine.ir.dtypes import Array

# With fewer edges than this, making matrices costs more than it saves.
_MIN_WORTH_MATRICES = 2000


class EdgeBatch:
    """The edges found in one expansion. Each is added with its source, and gets its target later."""

    def __init__(self) -> None:
        self._count = 0
        self.departures: list[tuple[int, Array, Array]] = []
        self.arrivals: dict[int, tuple[Array, Array]] = {}
        self.gains: list[tuple[int, Array, Array]] = []

    def leave(self, table: int, rows: Array, chances: Array) -> Array:
        """Start an edge from each of these rows of a table, and return the edges' numbers."""
        self.departures.append((table, rows, chances))
        self._count += len(rows)
        return np.arange(self._count - len(rows), self._count)

    def gain(self, column: int, edges: Array, amounts: Array) -> None:
        """These edges add so much to the counter in that column of the mass."""
        (some,) = amounts.nonzero()
        if len(some):
            self.gains.append((column, edges.take(some), amounts.take(some)))

    def arrive(self, table: int, edges: Array, rows: Array) -> None:
        self.arrivals[table] = edges, rows


class _Terms(NamedTuple):
    """A sparse matrix, as a list of its terms: `out[target] += factor * given[source]`."""

    targets: Array
    sources: Array
    factors: Array

    def times(self, rows: int, given: Array) -> Array:
        width = given.shape[1]
        places = self.targets[:, np.newaxis] * width + np.arange(width)
        products = given.take(self.sources, axis=0) * self.factors[:, np.newaxis]
        return np.bincount(places.ravel(), products.ravel(), rows * width).reshape(rows, width)


Product = Callable[[Array], Array]


class Edges:
    """All the edges of a step, from its first table of rows, through one for each roll, to its last.

    Mass has probability in its column 0, and each counter's probability-weighted total in a later one.
    """

    def __init__(
        self, tables: int, columns: int, table_rewards: Mapping[int, list[tuple[int, float]]]
    ) -> None:
        self.count = 0
        self._tables, self._columns = tables, columns
        # A source is kept as row * tables + table, since the tables grow.
        self._chances: dict[int, _Terms] = {}
        # These lead from a probability to one column of a row, so their targets count columns too.
        self._gains: dict[int, _Terms] = {}
        # What all who reach a table gain there: a column, and an amount. That is quicker than edge by edge.
        self.table_rewards = table_rewards
        self._sizes: Sequence[int] = ()
        self._products: list[tuple[int, Product, _Terms | None]] = []

    def add(self, batch: EdgeBatch) -> None:
        sources = np.concatenate([rows * self._tables + table for table, rows, _ in batch.departures])
        chances = np.concatenate([chances for _, _, chances in batch.departures])
        self.count += len(sources)
        self._sizes = ()
        tables, targets = np.empty(len(sources), np.int32), np.empty(len(sources), np.intp)
        for table, (edges, rows) in batch.arrivals.items():
            tables[edges], targets[edges] = table, rows
            _extend(self._chances, table, _Terms(rows, sources.take(edges), chances.take(edges)))
        if not batch.gains:
            return
        edges = np.concatenate([edges for _, edges, _ in batch.gains])
        into = np.concatenate(
            [targets.take(some) * self._columns + column for column, some, _ in batch.gains]
        )
        factors = chances.take(edges) * np.concatenate([amounts for _, _, amounts in batch.gains])
        tables, sources = tables.take(edges), sources.take(edges)
        for table in batch.arrivals:
            (own,) = (tables == table).nonzero()
            if len(own):
                _extend(self._gains, table, _Terms(into.take(own), sources.take(own), factors.take(own)))

    def carry(self, mass: Array, sizes: Sequence[int]) -> Array:
        """From mass on the first table to mass on the last, given how many rows each table has."""
        starts = [0, *accumulate(sizes)]
        if sizes != self._sizes:
            self._sizes = sizes
            self._products = self._prepared(starts)
        # An edge may skip any number of tables, so all but the last share one array of mass.
        passing = np.empty((starts[-2], self._columns))
        passing[: len(mass)] = mass
        for table, chances, gains in self._products:
            mass = np.ascontiguousarray(chances(passing))
            if gains:
                places, sources, factors = gains
                np.add.at(mass.reshape(-1), places, passing.take(sources, mode="clip") * factors)
            for column, amount in self.table_rewards.get(table, ()):
                mass[:, column] += amount * mass[:, 0]
            if table < self._tables - 1:
                passing[starts[table] : starts[table + 1]] = mass
        return mass

    def _prepared(self, starts: list[int]) -> list[tuple[int, Product, _Terms | None]]:
        # A table with one way into each row is skipped: its mass is a fixed share of an earlier row's.
        origins, shares = np.arange(starts[-2]), np.ones(starts[-2])

        def placed(terms: _Terms, width: int) -> _Terms:
            row = terms.sources // self._tables
            places = row + np.take(starts, terms.sources - row * self._tables)
            return _Terms(terms.targets, origins.take(places) * width, terms.factors * shares.take(places))

        products = []
        for table in sorted(self._chances):
            terms, rows = placed(self._chances[table], 1), self._sizes[table]
            gains = placed(self._gains[table], self._columns) if table in self._gains else None
            is_plain = gains is None and table not in self.table_rewards and table < self._tables - 1
            if is_plain and len(terms.targets) == rows:
                own = starts[table] + terms.targets
                origins[own], shares[own] = terms.sources, terms.factors
            else:
                products.append((table, self._product(terms, (rows, starts[-2])), gains))
        return products

    def _product(self, terms: _Terms, shape: tuple[int, int]) -> Product:
        if self.count < _MIN_WORTH_MATRICES:
            return partial(terms.times, shape[0])
        from scipy.sparse import csr_array

        return csr_array((terms.factors, terms[:2]), shape).__matmul__  # type: ignore[no-any-return]


def _extend(by_table: dict[int, _Terms], table: int, terms: _Terms) -> None:
    if table in by_table:
        terms = _Terms(*map(np.concatenate, zip(by_table[table], terms, strict=True)))
    by_table[table] = terms

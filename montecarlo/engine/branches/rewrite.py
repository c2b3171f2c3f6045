"""Rewrites a step so that each chosen block works on a short column of its own rows.

A branch takes the older values that it reads, and puts what it changes back. Inside it, whatever its mask
settles is a constant, so most of the masking folds away.
"""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from montecarlo.engine.branches.branch import Branch
from montecarlo.engine.ir.graph import Graph
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import ARITHMETIC, TABLES, Op
from montecarlo.engine.ir.record import Block, Record

_CHEAP = {*ARITHMETIC, Op.AND, Op.OR, Op.NOT, Op.SELECT, Op.LOOK_UP}
# A node in the rows of one branch.
Value = tuple[Node, Branch]


class _Route(NamedTuple):
    """How to get a value: it is the same as another, or is taken, put or computed from others."""

    way: Literal["same", "take", "put", "compute"]
    sources: Sequence[Value]


def with_branches(
    record: Record, given: Sequence[Node], outputs: Sequence[Node], blocks: Container[Block], like: Node
) -> tuple[list[Node], list[Node]]:
    """Equivalent given nodes and outputs, with the blocks run as branches. `like` is one of the given."""
    trunk = Branch.trunk(record, blocks)
    routes = _Router(record, trunk, outputs).routes()
    builder = _Builder(routes, trunk, given, like)
    # In the order of the record, so that a value is spent by the time that its successor wants its memory.
    for value in sorted(
        routes, key=lambda value: (max(value[0].serial, value[1].opened - 0.5), value[0].serial)
    ):
        builder.built(value)
    return [builder.built((node, trunk)) for node in given], [
        builder.built((node, trunk)) for node in outputs
    ]


def _equality(test: Node) -> tuple[int, tuple[Node, int]] | None:
    """A fact about this test that fixes a whole number, with that node and its value."""
    if test.op not in (Op.EQUAL, Op.LESS_EQUAL) or test.args[0].real or not test.args[1].is_constant:
        return None
    node, value = test.args[0], test.args[1].low
    if test.args[1].real:
        return None
    if test.op is Op.EQUAL or value == node.low:
        return test.fact, (node, value)
    return (~test.fact, (node, node.high)) if value == node.high - 1 else None


class _Router:
    def __init__(self, record: Record, trunk: Branch, outputs: Sequence[Node]) -> None:
        self._record, self._trunk, self._outputs = record, trunk, outputs
        nodes = needed_for([*outputs, *(branch.mask for branch in trunk)], [])
        self._homes = trunk.homes(nodes)
        equalities = dict(filter(None, map(_equality, nodes)))
        self._equal_to = {
            branch: dict(equalities[fact] for fact in branch.facts & equalities.keys()) for branch in trunk
        }

    def routes(self) -> dict[Value, _Route]:
        routes: dict[Value, _Route] = {}
        waiting = [(node, self._trunk) for node in self._outputs]
        waiting += [(branch.mask, branch.parent) for branch in self._trunk if branch.parent]
        while waiting:
            value = waiting.pop()
            if value not in routes and not value[0].is_constant:
                route = routes[value] = self._route(*value)
                waiting += route.sources
        return routes

    def _route(self, node: Node, branch: Branch) -> _Route:
        if branch.parent:
            if simpler := self._simpler(node, branch):
                return _Route("same", [(simpler, branch)])
            if node.op is Op.MEMBER:
                return _Route("take", [(node, self._trunk)])
            if node.serial < branch.opened and not self._is_cheaper_to_compute(node, branch):
                return _Route("take", [(node, next(b for b in branch.outwards() if b.opened <= node.serial))])
        if node.op is not Op.MEMBER and (inner := self._changed_in(node, branch)):
            if node.op is Op.STORE:
                return _Route("compute", [(node.args[0], branch), *((arg, inner) for arg in node.args[1:])])
            older = node
            while older.serial >= inner.opened and (earlier := inner.beside(older, self._record)):
                older = earlier
                if older.is_constant:
                    break
            return _Route("put", [(older, branch), (node, inner)])
        return _Route("compute", [(arg, self._trunk if arg.op in TABLES else branch) for arg in node.args])

    def _changed_in(self, node: Node, outer: Branch) -> Branch | None:
        """The innermost branch within `outer` outside which the node is just an older one."""
        if node.serial >= outer.opened:
            for branch in self._homes[node].outwards():
                if branch is outer:
                    break
                if branch.beside(node, self._record):
                    return branch
        return None

    def _simpler(self, node: Node, branch: Branch) -> Node | None:
        if (truth := branch.truth_of(node)) is not None:
            return self._record.constant(truth)
        if node.op is Op.SELECT and (truth := branch.truth_of(node.args[0])) is not None:
            return node.args[1 if truth else 2]
        equal = self._equal_to[branch].get(node)
        return None if equal is None else self._record.constant(equal)

    def _is_cheaper_to_compute(self, node: Node, branch: Branch) -> bool:
        """One operation on one taken value is no dearer than taking the result, and often shares the take."""
        unknown = [arg for arg in node.args if not arg.is_constant and branch.truth_of(arg) is None]
        return node.op in _CHEAP and len(unknown) <= 1


class _Builder:
    def __init__(self, routes: dict[Value, _Route], trunk: Branch, given: Sequence[Node], like: Node) -> None:
        self._routes, self._trunk, self._graph = routes, trunk, Graph()
        self._built = {(node, trunk): self._graph.copy(node, ()) for node in given}
        self._like = self._built[like, trunk]

    def built(self, value: Value) -> Node:
        if value[0].is_constant:
            return self._graph.constant(value[0].low)
        if value not in self._built:
            self._built[value] = self._first_built(*value)
        return self._built[value]

    def _first_built(self, node: Node, branch: Branch) -> Node:
        (way, sources), graph = self._routes[node, branch], self._graph
        args = [self.built(source) for source in sources]
        if way == "same":
            return args[0]
        if way == "take":
            taken, rows = args[0], self._rows(branch, sources[0][1])
            return graph.node(Op.TAKE, (taken, rows), taken.low, taken.high, taken.real)
        if way == "put":
            older, values = args
            if older is values:
                return older
            args = [older, self._rows(sources[1][1], branch), values, self._column_of(branch)]
            return graph.node(Op.PUT, tuple(args), node.low, node.high, node.real)
        if node.op is Op.ROLL and branch.parent:
            args.append(self._dice(branch))
        elif node.op in (Op.LOAD, Op.STORE) and (own := sources[1][1]).parent:
            args.append(self._rows(own, self._trunk))
        return graph.copy(node, args)

    def _rows(self, branch: Branch, outer: Branch) -> Node:
        """The branch's rows, as places in a column of `outer`."""
        assert branch.parent
        rows = self._made(Op.ROWS, self.built((branch.mask, branch.parent)), self._column_of(branch.parent))
        return rows if branch.parent is outer else self._made(Op.TAKE, self._rows(branch.parent, outer), rows)

    def _column_of(self, branch: Branch) -> Node:
        """A node with an entry for each of the branch's rows."""
        return self._rows(branch, branch.parent) if branch.parent else self._like

    def _dice(self, branch: Branch) -> Node:
        return self._made(Op.DICE, self._rows(branch, self._trunk))

    def _made(self, op: Op, *args: Node) -> Node:
        return self._graph.node(op, args, 0, 1 << 62)

"""Stores one value of all a list's members as a table, so that choosing a member is one indexed read.

Like every node, a table is never changed: a store makes a new one. The tape reuses the old one's memory.
"""

from collections.abc import Sequence

from montecarlo.engine.ir.graph import Graph
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op


class Tables:
    """The tables of one step. `like` is any column with a value for each trial."""

    def __init__(self, graph: Graph, like: Node) -> None:
        self._graph, self._like = graph, like
        self.is_used = False

    def holding(self, members: Sequence[Node]) -> Node:
        """A table of these columns. If some were taken from one, it is that one brought up to date."""
        self.is_used = True
        taken = (node.args[0] for place, node in enumerate(members) if _is_member(node, place))
        source = table = next((each for each in taken if each.detail[0] == len(members)), None)
        if table is None:
            return self._made(Op.TABLE, (self._like, *members), (len(members),))
        for place, node in enumerate(members):
            if not (_is_member(node, place) and node.args[0] is source):
                table = self._made(Op.SET_MEMBER, (table, node), (len(members), place))
        return table

    def load(self, table: Node, index: Node) -> Node:
        return self._made(Op.LOAD, (table, index), None)

    def store(self, table: Node, index: Node, value: Node, mask: Node) -> Node:
        """Where the mask is false, the value must be what `load` gives."""
        stored = self._made(Op.STORE, (table, index, value), table.detail[:1])
        self._graph.updates.setdefault(stored, (mask, table))
        return stored

    def members(self, table: Node) -> list[Node]:
        make, args = self._graph.node, (table,)
        return [
            make(Op.MEMBER, args, table.low, table.high, False, place) for place in range(table.detail[0])
        ]

    def _made(self, op: Op, args: tuple[Node, ...], detail: object) -> Node:
        return self._graph.node(op, args, *op.bounds(*args), detail=detail)


def _is_member(node: Node, place: int) -> bool:
    return node.op is Op.MEMBER and bool(node.detail == place)

"""A `when` block as a set of rows, with the conditions that hold in those rows."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence

from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Block, Record


class Branch:
    """A `when` block, with its nested blocks that are `kept`. The root branch is the whole step."""

    def __init__(self, block: Block, parent: "Branch | None", kept: Container[Block]) -> None:
        self.block, self.parent = block, parent
        self.mask, self.opened, self.closed = block.mask, block.opened, block.closed
        self.facts: frozenset[int] = (
            parent.facts | self.mask.facts | {self.mask.fact} if parent else frozenset()
        )
        self._denied = {~fact for fact in self.facts}
        self.inner = [Branch(each, self, kept) for each in _outermost(block.inner, kept)]

    @classmethod
    def trunk(cls, record: Record, kept: Container[Block]) -> "Branch":
        return cls(Block(record.true, 0, record.size, record.blocks), None, kept)

    def __iter__(self) -> Iterator["Branch"]:
        """It and all within it, outer before inner."""
        yield self
        for branch in self.inner:
            yield from branch

    def outwards(self) -> Iterator["Branch"]:
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent

    def homes(self, nodes: Sequence[Node]) -> dict[Node, "Branch"]:
        """For each of these nodes, in order of serial, the innermost branch in which it was made."""
        serials, homes = [node.serial for node in nodes], dict[Node, Branch]()
        for branch in self:
            own = nodes[bisect_left(serials, branch.opened) : bisect_left(serials, branch.closed)]
            homes.update(dict.fromkeys(own, branch))
        return homes

    def truth_of(self, node: Node) -> int | None:
        """1 or 0 for a condition that the mask settles."""
        if node.fact in self.facts:
            return 1
        return 0 if node.fact in self._denied or not node.facts.isdisjoint(self._denied) else None

    def beside(self, node: Node, record: Record) -> Node | None:
        """An older node that stands for this one in the rows that do not enter, if there is one."""
        if node.op is Op.ROLL:
            return record.constant(node.low) if node.args[0].implies(self.mask) else None
        if node.facts and node.implies(self.mask):
            return record.false
        mask, older = record.updates.get(node, (None, None))
        return older if mask and mask.implies(self.mask) else None


def _outermost(blocks: Sequence[Block], kept: Container[Block]) -> Iterator[Block]:
    waiting = list(reversed(blocks))
    while waiting:
        if (block := waiting.pop()) in kept:
            yield block
        else:
            waiting += reversed(block.inner)

"""The cost model: chooses which blocks to run on their own rows, from the share of rows that enter each."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from montecarlo.engine.branches.branch import Branch
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import TABLES, Op
from montecarlo.engine.ir.record import Block, Record

# Prices are in the units of `Op.cost`.
_TAKE, _PUT = Op.TAKE.cost, Op.PUT.cost
# Finding the rows costs so much for each row searched: a little more for each one found, up to a ceiling.
_SEARCH, _FOUND, _DEAREST_SEARCH = 4, Op.ROWS.cost, 11
# One call costs as much as a pass over so many rows.
_ROWS_A_CALL = 15_000
_CALLS_TO_ENTER = 8
# An inner block with less than this share of an outer one's rows will fetch its own values.
_RARE = 0.15
# Blocks nested deeper than this stay masks, since branches are walked by recursion.
_DEEPEST = 32


def blocks_with_work(record: Record, nodes: Sequence[Node]) -> list[Block]:
    """The blocks in which any of these nodes, which are in order of serial, were made."""
    serials, found, level = [node.serial for node in nodes if not node.is_constant], [], record.blocks
    for _ in range(_DEEPEST):
        busy = [
            each for each in level if bisect_left(serials, each.opened) < bisect_left(serials, each.closed)
        ]
        found += busy
        level = [inner for block in busy for inner in block.inner]
    return found


def worth_branching(
    record: Record, nodes: Sequence[Node], outputs: Sequence[Node], shares: Mapping[Block, float], rows: int
) -> set[Block]:
    """The cheapest choice among the blocks in `shares`, for batches of so many rows."""
    trunk = Branch.trunk(record, shares)
    share = {branch: shares.get(branch.block, 1.0) for branch in trunk}
    work, crossings = _work_and_crossings(record, nodes, outputs, trunk, share)

    @cache
    def cheapest(branch: Branch, around: Branch) -> tuple[float, frozenset[Block]]:
        """The least cost of a block inside the branch `around`, and the blocks that then branch."""
        masked = within(branch, around)
        if share[branch] >= share[around] * 0.75:
            return masked
        price, chosen = within(branch, branch)
        search = min(_SEARCH * share[around] + _FOUND * share[branch], _DEAREST_SEARCH * share[around])
        calls = (_CALLS_TO_ENTER + len(crossings[branch])) * _ROWS_A_CALL / rows
        price += search + calls + share[branch] * (_TAKE + sum(crossings[branch].values()))
        return (price, chosen | {branch.block}) if price < masked[0] else masked

    def within(branch: Branch, around: Branch) -> tuple[float, frozenset[Block]]:
        inner = [cheapest(each, around) for each in branch.inner]
        price = share[around] * work[branch] + sum(price for price, _ in inner)
        return price, frozenset().union(*(chosen for _, chosen in inner))

    return set(within(trunk, trunk)[1])


def _work_and_crossings(
    record: Record,
    nodes: Sequence[Node],
    outputs: Sequence[Node],
    trunk: Branch,
    share: Mapping[Branch, float],
) -> tuple[dict[Branch, float], dict[Branch, dict[Node, int]]]:
    """For each branch: the cost of its own nodes, and of each value that would pass in or out."""
    homes = trunk.homes(nodes)
    work: dict[Branch, float] = defaultdict(float)
    crossings: dict[Branch, dict[Node, int]] = defaultdict(dict)

    def cross(node: Node, user: Branch) -> None:
        for branch in user.outwards():
            if node.serial >= branch.opened or share[user] < _RARE * share[branch]:
                break
            if branch.truth_of(node) is None:
                crossings[branch][node] = _TAKE
        for branch in homes[node].outwards():
            if branch.opened <= user.opened and user.closed <= branch.closed:
                break
            if share[homes[node]] >= _RARE * share[branch] and branch.beside(node, record):
                crossings[branch][node] = _PUT

    for node in nodes:
        home = homes[node]
        work[home] += node.cost
        user = trunk if node.op in (Op.TABLE, Op.SET_MEMBER) else home
        for arg in node.args[1:2] if node.op is Op.SELECT and node.args[0] is home.mask else node.args:
            # A member is always made in the trunk, so it never has to leave the block that names it.
            is_here = arg.serial >= user.opened if arg.op is Op.MEMBER else homes[arg] is user
            if not (is_here or arg.is_constant or arg.op in TABLES):
                cross(arg, user)
    for node in outputs:
        if not node.is_constant:
            cross(node, trunk)
    return work, crossings

"""The order in which the solver meets a step's chances, and between which two it works out each node."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, pairwise, product
from operator import attrgetter

from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op

_CUTS = frozenset({Op.ROLL, Op.DECIDE, Op.BINOMIAL, Op.UNIFORM})
_BINOMIAL, _GIVEN, _UNIFORM = Op.BINOMIAL, Op.GIVEN, Op.UNIFORM
_serial = attrgetter("serial")


class Schedule:
    """`cuts` are the nodes at which a row branches. Segment n follows the nth, and segment 0 precedes all."""

    def __init__(self, outputs: Iterable[Node]) -> None:
        # What the solver reads to get each node. It skips the single dice behind a count.
        self.reads: dict[Node, tuple[Node, ...]] = {}
        waiting = list(outputs)
        while waiting:
            if (node := waiting.pop()) not in self.reads and not node.is_constant:
                self.reads[node] = node.args[1:2] if node.op in (_BINOMIAL, _UNIFORM) else node.args
                waiting += self.reads[node]
        self.nodes = sorted(self.reads, key=_serial)
        self.cuts = [node for node in self.nodes if node.op in _CUTS]
        # A pool goes by its first die. Each of its counts follows from that of the next higher face.
        pools: dict[Node, list[Node]] = defaultdict(list)
        for cut in sorted((cut for cut in self.cuts if cut.op is _BINOMIAL), key=lambda cut: -cut.detail):
            pools[cut.args[2]].append(cut)
        for counts in pools.values():
            self.reads |= {lower: (*self.reads[lower], higher) for higher, lower in pairwise(counts)}
        if pools:
            self.cuts = self._interleaved(pools)
        self.segments = self._segments()

    def _segments(self) -> dict[Node, int]:
        """What hangs on a roll is worked out at once, so that the roll itself may be forgotten."""
        segments = {cut: place for place, cut in enumerate(self.cuts, start=1)}
        early, passed = [], 0
        for node in self.nodes:
            if node in segments:
                passed += 1
            elif latest := max([segments.get(arg, 0) for arg in node.args], default=0):
                segments[node] = latest
            else:
                early.append((node, passed))
        # What needs no roll waits until it was written or is wanted, which keeps rows narrow.
        wanted: dict[Node, int] = {}
        for node, place in segments.items():
            for arg in self.reads[node]:
                wanted[arg] = min(wanted.get(arg, place), place - (node.op in _CUTS))
        for node, written in reversed(early):
            place = segments[node] = -1 if node.op is _GIVEN else min(written, wanted.get(node, written))
            for arg in node.args:
                wanted[arg] = min(wanted.get(arg, place), place)
        return segments

    def _interleaved(self, pools: dict[Node, list[Node]]) -> list[Node]:
        """Pools that are read together go down their faces together. Nothing moves past a decision.

        A pool waits for any later roll that its faces are compared with.
        """
        bits = {cut: 1 << place for place, cut in enumerate(self.cuts)}
        for node in self.nodes:
            if node not in bits:
                bits[node] = _union(bits, node.args)
        decisions = [cut.serial for cut in self.cuts if cut.op is Op.DECIDE]
        places: dict[Node, float] = {pool: pool.serial for pool in pools}
        # For each pool, the cuts behind each value that is worked out before the pool is through.
        reads = set(bits.values())
        own = {pool: _union(bits, counts) for pool, counts in pools.items()}
        begun = {
            pool: {read for read in reads if read & own[pool] and not read & bits[counts[-1]]}
            for pool, counts in pools.items()
        }
        others = {counts[-1]: pool for pool, counts in pools.items()}
        others |= {cut: cut for cut in self.cuts if cut.op is not _BINOMIAL}
        for pool, (last, other) in product(pools, others.items()):
            is_wanted = len({read & own[pool] for read in begun[pool] if read & bits[last]}) > 1
            if is_wanted and bisect(decisions, pool.serial) == bisect(decisions, other.serial):
                places[pool] = max(places[pool], other.serial + 0.5)
        for a, b in combinations(pools, 2):
            are_together = len({read & (own[a] | own[b]) for read in begun[a] & begun[b]}) > 1
            if are_together and bisect(decisions, a.serial) == bisect(decisions, b.serial):
                early, late = sorted((places[a], places[b]))
                places = {pool: late if place == early else place for pool, place in places.items()}
        waiting = sorted(
            self.cuts,
            key=lambda cut: (places[cut.args[2]], -cut.detail) if cut.op is _BINOMIAL else (cut.serial, 0),
        )
        order, done = [], 0
        while waiting:
            order.append(cut := next(cut for cut in waiting if not _union(bits, self.reads[cut]) & ~done))
            waiting.remove(cut)
            done |= bits[cut]
        return order


def _union(bits: dict[Node, int], nodes: Iterable[Node]) -> int:
    union = 0
    for node in nodes:
        union |= bits.get(node, 0)
    return union

"""Keeps a scene's metrics in counters, so that its state can be forgotten when it ends."""

from collections.abc import Mapping

from montecarlo.engine.chain.splice import copied
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.record import Check, Record
from montecarlo.engine.language.column import Column
from montecarlo.engine.program.metrics import UNFINISHED, MetricEvaluator
from montecarlo.engine.program.program import ACTIVE
from montecarlo.engine.program.rules import Metric


class Scores:
    """The handover banks each part of a metric that reads no counter. The rest waits for the chain's end.

    `totals` gives the chain's name for each of the scene's counters, and `last` is the scene's last state.
    """

    def __init__(
        self,
        metrics: MetricEvaluator,
        totals: Mapping[str, str],
        prefix: str,
        handover: Record,
        last: Mapping[str, Node],
        cut_off: Node,
    ) -> None:
        self._infos, self._trace = metrics.metrics, metrics.recorded
        given, checks = self._trace.given, self._trace.checks
        self._totals = {given[name]: total for name, total in totals.items() if name in given}
        self._outputs = [*self._trace.results.values(), *(check.broken for check in checks)]
        late, early = set(self._totals), dict.fromkeys(self._trace.results.values())
        for node in needed_for(self._outputs, []):
            if not late.isdisjoint(node.args):
                late.add(node)
                early.update(dict.fromkeys(node.args))
        self._reached = f"{prefix} reached"
        self._banks = {
            node: f"{prefix} {node.serial}" for node in early if not (node in late or node.is_constant)
        }
        self.counters = [self._reached, *self._banks.values()]
        self._checks = [check for check in checks if check.broken in late]
        now = [check for check in checks if check.broken not in late]
        known = {
            node: cut_off if name == ACTIVE else last[name]
            for name, node in given.items()
            if node not in late
        }
        copied([*self._banks, *(check.broken for check in now)], handover, known)
        handover.checks += [check._replace(broken=known[check.broken]) for check in now]
        handover.count(self._reached, handover.true, handover.true)
        for node, name in self._banks.items():
            handover.count(name, (Column(known[node]) - _rest(node))._node, handover.true)

    def metrics(self, record: Record, counters: Mapping[str, Node]) -> dict[str, Metric]:
        """The scene's metrics, from the chain's counters. Each is 0 or no in a trial that never got there."""
        reached = Column(counters[self._reached])
        known, unplayed = self._rebuilt(record, counters), self._rebuilt(record, {})
        record.checks += [
            Check(record.both(reached._node, known[check.broken]), check.complaint) for check in self._checks
        ]
        metrics = {}
        for name, node in self._trace.results.items():
            info, value, idle = self._infos[name], Column(known[node]), Column(unplayed[node])
            if node.is_constant or (info.is_chance and not idle._node.is_exactly(0)):
                value *= reached
            elif not idle._node.is_exactly(0):
                value -= idle * (1 - reached)
            metrics[name] = Metric(
                Column(value._node, info.is_chance),
                "the chance that it is cut off" if name == UNFINISHED else info.meaning,
                unit=info.unit,
                caveat=info.caveat,
                caveat_about=info.caveat_about,
            )
        return metrics

    def _rebuilt(self, record: Record, counters: Mapping[str, Node]) -> dict[Node, Node]:
        known = {node: counters.get(name, record.false) for node, name in self._totals.items()}
        for node, name in self._banks.items():
            known[node] = (Column(counters.get(name, record.false)) + _rest(node))._node
        return copied(self._outputs, record, known)


def _rest(node: Node) -> float:
    """What a bank counts from, so that an empty one still stands for a value in the node's range."""
    return min(max(0, node.low), node.high)

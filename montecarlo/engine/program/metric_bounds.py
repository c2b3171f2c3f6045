"""How far a metric can go by the record of the rules, and what a run may have missed of that."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.node import Node, reached_by
from montecarlo.engine.ir.ops import COMPARISONS, Bounds, Op
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import STEPS, Program
from montecarlo.stats import Estimate

# An event that is expected this many times goes unseen in 1 run of 20.
_MISSED = 3.0
# A value is far when it lies beyond those seen by this many times their width.
_FAR = 5.0
# A range compounds while each step widens it by this many times what the last did.
_COMPOUNDING, _LONGEST_STREAK = 1.5, 20
_QUOTIENTS = (Op.DIVIDE, Op.FLOOR_DIVIDE)
_TESTS, _CHOICES = COMPARISONS | {Op.AND, Op.OR, Op.NOT}, (Op.SELECT, Op.PICK)


class MetricBounds(NamedTuple):
    """A metric's range, and its leap: the most that one stroke of luck can move it.

    The range alone would raise an alarm over every running total, since it allows the worst at every step.
    Methods take the distinct `values` that a run has seen, in ascending order.
    """

    low: float
    high: float
    leap: float
    # The most steps, and so leaps, that a trial has.
    steps: int

    def within(self, leaps: int, values: Array) -> tuple[float, float]:
        """The least and greatest values within so many leaps of those seen."""
        least, most, room = float(values[0]), float(values[-1]), leaps * self.leap
        return min(least, max(self.low, least - room)), max(most, min(self.high, most + room))

    def trials_for(self, precision: float, leaps: int, values: Array) -> float:
        """After so many trials, an event that has not come up cannot move the mean by the precision."""
        low, high = self.within(leaps, values)
        return _MISSED * max(float(values[0]) - low, high - float(values[-1])) / precision

    def unseen(self, values: Array, counts: Array, mean: Estimate) -> list[tuple[float, float]]:
        """Each far value that could put the mean outside its interval, with the nearest value seen."""
        least, most, trials = float(values[0]), float(values[-1]), counts.sum()
        far = _FAR * (most - least or max(1.0, abs(most)))
        sides = zip(self.within(1, values), (least, most), (mean.ci_low, mean.ci_high), strict=True)
        return [
            (value, seen)
            for value, seen, end in sides
            if abs(value - seen) > far and _MISSED * abs(value - seen) / trials > abs(end - mean.estimate)
        ]


def metric_bounds(program: Program) -> dict[str, MetricBounds]:
    """The bounds of each metric that is a number."""
    scoring = MetricEvaluator(program)
    means = {
        name: node for name, node in scoring.recorded.results.items() if not scoring.metrics[name].is_chance
    }
    spans = {name: (span.unguessed.low, span.unguessed.high) for name, span in program.spans.items()}
    ranges, leaps = _followed(means.values(), spans), _leaps(program, set(means.values()))
    steps = max(1, program.step_limit)
    return {name: MetricBounds(*ranges[node], leaps[node], steps) for name, node in means.items()}


def _leaps(program: Program, metrics: set[Node]) -> dict[Node, float]:
    """The width of each metric's range after two steps, since luck may be rolled in one and paid in the next.

    A stake that doubles is followed for as long as it compounds.
    """
    state = {name: (node.low, node.high) for name, node in program.start.results.items()} | {STEPS: (0, 1)}
    widths: dict[Node, list[float]] = {node: [] for node in metrics}
    for steps in range(_LONGEST_STREAK + 1):
        if not metrics:
            break
        state = _after_a_step(program, state) if steps else state
        found = _followed(metrics, state)
        for node in metrics:
            widths[node].append(found[node][1] - found[node][0])
        if steps >= 2:
            metrics = {node for node in metrics if _compounds(*widths[node][-3:])}
    return {node: each[-1] for node, each in widths.items()}


def _compounds(first: float, second: float, third: float) -> bool:
    return third - second >= _COMPOUNDING * (second - first) > 0


def _after_a_step(program: Program, state: Mapping[str, Bounds]) -> dict[str, Bounds]:
    """The state's ranges, grown by any one step. Counters hold just what that step adds."""
    grown = {**state, **dict.fromkeys(program.counters, (0, 0))}
    for step in program.steps:
        totals = step.record.totals
        found = _followed([*step.results.values(), *totals.values()], state)
        after = {name: found[node] for name, node in step.results.items()}
        for (name, scale), node in totals.items():
            ends, (low, high) = [scale * end for end in found[node]], after.get(name, (0, 0))
            after[name] = low + min(ends), high + max(ends)
        for name, (low, high) in after.items():
            grown[name] = min(grown[name][0], low), max(grown[name][1], high)
    return grown


def _followed(outputs: Iterable[Node], state: Mapping[str, Bounds]) -> dict[Node, Bounds]:
    """Each node's range when the state has these ranges, with every test still free to go either way."""
    copies: dict[Node, Node] = {}
    for node in reached_by(outputs, _bounding):
        low, high = node.low, node.high
        if node.op is Op.GIVEN and not node.is_bit:
            low, high = state.get(node.detail, (low, high))
        elif args := [copies[arg] for arg in _bounding(node)]:
            if node.op in _CHOICES:
                args.insert(0, node.args[0])
            elif node.op in _QUOTIENTS and args[1].low <= 0 < args[1].high:
                # A rate is taken over a count, though the record may not prove that this is positive.
                args[1] = _with_range(args[1], min(1, args[1].high), args[1].high)
            low, high = node.op.bounds(*args)
        copies[node] = _with_range(node, low, high)
    return {node: (copy.low, copy.high) for node, copy in copies.items()}


def _bounding(node: Node) -> tuple[Node, ...]:
    """The arguments whose ranges are followed."""
    if node.op.bounds is None or node.op in _TESTS:
        return ()
    return node.args[1:] if node.op in _CHOICES else node.args


def _with_range(node: Node, low: float, high: float) -> Node:
    if (low, high) == (node.low, node.high):
        return node
    return Node(node.op, node.args, low, high, node.real, None, node.serial)

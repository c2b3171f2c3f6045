"""The metrics that further steps can move only one way, as far as the record proves it."""

from montecarlo.engine.ir.node import Node, needed_for, reached_by
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import STEPS, Program
from montecarlo.engine.program.trace import Trace

RISES, FALLS = 1, -1
# For each argument: whether the result goes with it or against it.
_SIGNS = {
    **dict.fromkeys((Op.ADD, Op.AND, Op.OR, Op.MINIMUM, Op.MAXIMUM), (1, 1)),
    **dict.fromkeys((Op.LESS, Op.LESS_EQUAL), (-1, 1)),
    Op.SUBTRACT: (1, -1),
    Op.NOT: (-1,),
}
_FIRST_PASSED = {Op.OR: 0, Op.MAXIMUM: 0, Op.ADD: 0, Op.SELECT: 1}


def monotonic_metrics(program: Program) -> dict[str, int]:
    """RISES for each metric that never falls from step to step, and FALLS for each that never rises."""
    recorded = MetricEvaluator(program).recorded
    ways = {node: RISES for name, node in recorded.given.items() if _never_falls(program, name)}
    for node in needed_for(list(recorded.results.values()), []):
        if node.op in _SIGNS:
            pairs = zip(_SIGNS[node.op], node.args, strict=True)
            pulls = {sign * ways.get(arg, 0) for sign, arg in pairs if not arg.is_constant}
            if pulls in ({RISES}, {FALLS}):
                ways[node] = pulls.pop()
    return {name: ways[node] for name, node in recorded.results.items() if node in ways}


def _never_falls(program: Program, name: str) -> bool:
    if name in program.counters:
        return program.counter_ranges[name][0] >= 0
    return name == STEPS or (name in program.spans and all(_keeps(step, name) for step in program.steps))


def _passed_on(node: Node) -> tuple[Node, ...]:
    """The arguments that the node may be no lower than."""
    return node.args[_FIRST_PASSED[node.op] :] if node.op in _FIRST_PASSED else ()


def _keeps(step: Trace, name: str) -> bool:
    """Whether the step leaves this value at least as high as it was."""
    old = step.given[name]
    kept = {old}
    for node in reached_by([step.results[name]], _passed_on):
        args = node.args
        if (
            (old.is_bit and node.low >= 1)
            or (node.op in (Op.OR, Op.MAXIMUM) and not kept.isdisjoint(args))
            or (node.op is Op.SELECT and kept.issuperset(args[1:]))
            or (node.op is Op.ADD and any(a in kept and b.low >= 0 for a, b in (args, args[::-1])))
        ):
            kept.add(node)
    return step.results[name] in kept

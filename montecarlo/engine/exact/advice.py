"""Says what would make a user's rules small enough to solve, from their record and where the solver stuck."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from montecarlo.engine.exact.budget import OverBudgetError, TooManyStepsError
from montecarlo.engine.exact.schedule import Schedule
from montecarlo.engine.exact.states import States
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import NONLINEAR, Op
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import Program
from montecarlo.engine.program.trace import Trace
from montecarlo.errors import InputError

_MOST_NAMED, _FEW_KINDS, _MOST_TRACED = 3, 10, 100


def advice(states: States, error: Exception) -> str:
    """Some sentences. A scenario that has advice of its own gives that."""
    program, widths = states.program, states.widths()
    named = ", ".join(f"{name} ({count:,} values)" for name, count in list(widths.items())[: _MOST_NAMED + 1])
    widest = f"The widest parts of its state are {named}. " if named else ""
    if program.scenario.to_shrink:
        return widest + program.scenario.to_shrink
    kept = {node for trace in (program.start, *program.steps) for node in trace.results.values()}
    held = error.held if isinstance(error, OverBudgetError) else ()
    found = list(_on_rolls([node for node in held if node not in kept]))
    with suppress(InputError):
        program.widen_all()  # a rule that no state has woken yet may read a value too
        metrics = MetricEvaluator(program).recorded
        for name in widths if program.steps else ():
            found += _on_value(program, metrics, name, int(states.columns[name].max()))
    if isinstance(error, TooManyStepsError):
        found.append(f"Lower step_limit from {program.step_limit:,}, if long trials are too rare to matter.")
    if not found and not program.steps and len(program.varying) > 1:
        found.append("Its figures are solved together, in every combination: return one or two at a time.")
    general = "Use smaller numbers or fewer dice, and set each value to 0 as soon as it no longer matters."
    return widest + " ".join(found[:_MOST_NAMED] or [general])


def _on_rolls(held: Sequence[Node]) -> Iterator[str]:
    """`held` are the values that each row had when the solver stuck."""
    rolls = [node for node in held if node.op is Op.ROLL]
    for dice, count in Counter(node.detail[0] for node in rolls).most_common(1):
        if count >= _MOST_NAMED:
            first = next(node for node in rolls if node.detail[0] == dice).detail[1]
            yield (
                f"It must remember {count} rolls of {dice} in their order, from {first!r} on. If the order "
                f'does not matter, roll them as dice.pool("{dice}", label, size=...) and read that.'
            )
    behind = [Schedule([node]).cuts for node in held[:_MOST_TRACED]]
    if sum(any(cut.op is Op.UNIFORM for cut in cuts) for cuts in behind) > _FEW_KINDS:
        yield (
            "It must remember the cards of many kinds that are gone. Make the deck of only what the rule "
            'tells apart, such as {"heart": 13, "other": 39}.'
        )
    counts = ([cut for cut in cuts if cut.op is Op.BINOMIAL] for cuts in behind)
    pools = Counter(cuts[-1].args[2] for cuts in counts if cuts)
    for first_die, count in pools.most_common(1):
        if count > _MOST_NAMED:
            yield (
                f"It must remember most of the pool {first_die.detail[1].rpartition(' (')[0]!r}. Read "
                "slices, counts and sets, as in pool[:3].total or a.beats(b), in place of single dice; and "
                "write a reroll of fixed faces in the notation, as in 10d10ro<=2."
            )


def _on_value(program: Program, metrics: Trace, name: str, greatest: int) -> Iterator[str]:
    """What can be done about a value that bears on nothing else in play."""
    ends = program.finished
    if _reads(ends, [*ends.results.values()], name):
        return
    for step in program.steps:
        others = [node for other, node in step.results.items() if other != name]
        if _reads(step, [*others, *(count.amount for count in step.record.counts)], name):
            return
    if not _reads(metrics, list(metrics.results.values()), name):
        yield f"Nothing else reads {name}: leave it out of the state."
        return
    gains = [_gain(step.results[name], step.given[name]) for step in program.steps]
    if None in gains:
        return
    value, degrees = metrics.given[name], dict[Node, int]()
    for node in (nodes := needed_for(list(metrics.results.values()), [])):
        degrees[node] = node.op.degree([degrees[arg] for arg in node.args]) or int(node is value)
    tests = [node for node in nodes if value in node.args]
    if max(degrees[node] for node in metrics.results.values()) < NONLINEAR:
        yield f"The rules only add to {name}: if its mean will do, start it as mc.Counter()."
        return
    never_falls = all(gain is not None and gain >= 0 for gain in gains)
    is_only_tested = all(test.op is Op.LESS_EQUAL and test.args[1].is_constant for test in tests)
    if never_falls and is_only_tested and value not in metrics.results.values():
        enough = int(max(test.args[1].low for test in tests)) + 1
        if enough < greatest:
            yield f"Only whether {name} reaches {enough} matters: hold it there with mc.minimum."


def _reads(trace: Trace, outputs: list[Node], name: str) -> bool:
    return trace.given.get(name) in needed_for(outputs, [])


def _gain(new: Node, old: Node) -> float | None:
    """The least that is added to the old value to make the new, or None if more is done than adding."""
    gains: dict[Node, float | None] = {old: 0}
    for node in needed_for([new], [old]):
        if moved := [arg for arg in node.args if arg in gains]:
            gain, other = gains[moved[0]], node.args[node.args[0] is moved[0]] if len(node.args) > 1 else node
            gains[node] = None
            if gain is not None and len(moved) == 1 and node.op is Op.ADD:
                gains[node] = gain + other.low
            elif gain is not None and moved == [node.args[0]] and node.op is Op.SUBTRACT:
                gains[node] = gain - other.high
            elif node.op is Op.SELECT and moved == list(node.args[1:]):
                yes, no = (gains[arg] for arg in moved)
                gains[node] = None if yes is None or no is None else min(yes, no)
    return gains.get(new)

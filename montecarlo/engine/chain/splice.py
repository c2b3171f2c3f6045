"""Copies one record into another, over other inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Record
from montecarlo.engine.program.trace import Trace


def copied(outputs: Sequence[Node], record: Record, known: dict[Node, Node]) -> dict[Node, Node]:
    """Adds to `known` the copy of each node that the outputs need. Rolls also take the record's mask."""
    for node in needed_for(list(outputs), list(known)):
        args = [known[arg] for arg in node.args]
        if node.op is Op.ROLL:
            args[0] = record.both(record.mask, args[0])
        known[node] = record.copy(node, args)
    return known


def within(record: Record, node: Node, like: Node) -> Node:
    """The node, held to the range of another."""
    raised = record.apply(Op.MAXIMUM, node, record.constant(like.low))
    return record.apply(Op.MINIMUM, raised, record.constant(like.high))


def effects_of(record: Record) -> list[Node]:
    """All that a record computes beside its results."""
    return [
        *record.rolls,
        *record.totals.values(),
        *(count.amount for count in record.counts),
        *(check.broken for check in record.checks),
        *(sentence.mask for sentence in record.sentences),
        *(blank.node for blank in record.blanks),
        *(node for each in record.decisions for node in (each.mask, each.taken, *each.seen.values())),
    ]


def spliced(
    trace: Trace, record: Record, inputs: Mapping[str, Node], counters: Mapping[str, str]
) -> dict[str, Node]:
    """The trace's results in `record`, which gains its effects under its own mask.

    Only one trace with sentences may go into a record. `counters` renames those that are kept.
    """
    old, mask = trace.record, record.mask
    known = {node: within(record, inputs[name], node) for name, node in trace.given.items() if name in inputs}
    for each in old.decisions:
        if each.node and not each.node.is_constant:
            copied([each.mask, *each.node.args], record, known)
            args = [record.both(mask, known[each.mask]), *(known[arg] for arg in each.node.args)]
            known[each.node] = record.copy(
                each.node, [arg for arg in dict.fromkeys(args) if not arg.is_constant]
            )
    copied([*trace.results.values(), *effects_of(old)], record, known)

    def masked(node: Node) -> Node:
        return record.both(mask, known[node])

    record.has_tables |= old.has_tables
    record.rolls += [known[roll] for roll in old.rolls]
    record.unspoken |= {known[roll] for roll in old.rolls if roll in old.unspoken}
    record.counts += [
        count._replace(counter=counters[count.counter], amount=known[count.amount])
        for count in old.counts
        if count.counter in counters
    ]
    record.totals |= {
        (counters[name], scale): known[node] for (name, scale), node in old.totals.items() if name in counters
    }
    record.checks += [check._replace(broken=masked(check.broken)) for check in old.checks]
    record.sentences += [sentence._replace(mask=masked(sentence.mask)) for sentence in old.sentences]
    record.blanks += [replace(blank, node=known[blank.node]) for blank in old.blanks]
    record.decisions += [
        each._replace(
            mask=masked(each.mask),
            seen={name: known[node] for name, node in each.seen.items()},
            clock=record.clock,
            taken=known[each.taken],
            node=each.node and known.get(each.node, record.false),
        )
        for each in old.decisions
    ]
    return {name: known[node] for name, node in trace.results.items()}

"""Works out the ranges of a trial's state from one draft of its steps.

A draft is recorded as if each value could be anywhere near its start. Following the true ranges through its
nodes is many times quicker than recording the steps again for each time that a range grows. The answer is
only a proposal: the program records the steps over it, and widens whatever it does not hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from montecarlo.engine.rules.nodes import BOUNDS, Node, needed_for
from montecarlo.engine.rules.record import DRAFT_ROOM
from montecarlo.engine.spans import Span


def roomy(span: Span) -> Span:
    """The span that a draft is recorded over."""
    return Span(0, 1, True) if span.is_flag else Span(span.low - DRAFT_ROOM, span.high + DRAFT_ROOM, False)


def proposed_spans(starts: Mapping[str, Span], drafts: Sequence[Mapping[str, Node]]) -> dict[str, Span]:
    """Each draft is the state's nodes after one kind of step. This overwrites their ranges."""
    spans, before = dict(starts), None
    rooms = {name: roomy(span) for name, span in starts.items()}
    orders = [
        [node for node in needed_for(list(draft.values()), []) if not node.is_constant] for draft in drafts
    ]
    while spans != before:
        before = dict(spans)
        for draft, nodes in zip(drafts, orders, strict=True):
            for node in nodes:
                if bounds := BOUNDS.get(node.op):
                    node.low, node.high = bounds(*node.args)
                elif node.op == "look_up":
                    (index,), (first, values) = node.args, node.detail
                    reached = values[index.low - first : index.high - first + 1]
                    node.low, node.high = min(reached), max(reached)
                elif node.op == "given" and node.detail in spans:
                    span, room = spans[node.detail], rooms[node.detail]
                    node.low, node.high = max(span.low, room.low), min(span.high, room.high)
            for name, node in draft.items():
                spans[name] = spans[name].holding(node.low, node.high)
    return {name: replace(span, times_grown=0) for name, span in spans.items()}

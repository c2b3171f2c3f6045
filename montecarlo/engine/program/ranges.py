"""The range of each value in a trial's state, and how a draft of the step proposes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from montecarlo.engine.ir.dtypes import type_for
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import DRAFT_ROOM
from montecarlo.errors import InputError

# How far past its known range a value that keeps growing is first allowed to go.
_FIRST_ALLOWANCE = 60
_BEYOND_ANY_GAME, _WIDEST = 1 << 40, 1 << 62


@dataclass(frozen=True)
class Span:
    """The range of one value of the state. On a guessed side it is checked as the trials run."""

    low: int
    high: int
    is_flag: bool
    times_grown: int = 0
    guessed_low: bool = False
    guessed_high: bool = False

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return type_for(self.low, self.high)

    @property
    def unguessed(self) -> "Span":
        """The span with each guessed side moved beyond any value that a game reaches."""
        if not (self.guessed_low or self.guessed_high):
            return self
        low = min(self.low, -_BEYOND_ANY_GAME) if self.guessed_low else self.low
        return replace(
            self, low=low, high=max(self.high, _BEYOND_ANY_GAME) if self.guessed_high else self.high
        )

    def holding(self, low: int, high: int) -> "Span":
        """The span that also holds these values, or that guesses at a bound if they keep growing."""
        falls, rises = low < self.low and not self.guessed_low, high > self.high and not self.guessed_high
        if not (falls or rises):
            return self
        guess = self.times_grown >= 1
        allowance = _FIRST_ALLOWANCE if guess else 0
        return Span(
            low - allowance if falls else self.low,
            high + allowance if rises else self.high,
            self.is_flag,
            self.times_grown + 1,
            self.guessed_low or (guess and falls),
            self.guessed_high or (guess and rises),
        )


def widened(spans: Mapping[str, Span], name: str, low: int, high: int) -> dict[str, Span]:
    """The spans, with that of `name` widened to hold these values and a wide margin."""
    if max(-low, high) >= _WIDEST // 8:
        raise InputError(
            f"The state's {name!r} grows too wide for 64 bits. Keep it in bounds with "
            "mc.clamp(value, low, high), or end the trial sooner."
        )
    span = spans[name]
    room = 3 * (max(high, span.high) - min(low, span.low))
    down = span.low - low + room if low < span.low else 0
    up = high - span.high + room if high > span.high else 0
    # When one fighter's count outgrows its range, his comrades' counts are about to.
    return {
        other: replace(each, low=each.low - down * each.guessed_low, high=each.high + up * each.guessed_high)
        if other.rpartition(".")[2] == name.rpartition(".")[2]
        else each
        for other, each in spans.items()
    }


def roomy(span: Span) -> Span:
    """The span that a draft is recorded over."""
    return Span(0, 1, True) if span.is_flag else Span(span.low - DRAFT_ROOM, span.high + DRAFT_ROOM, False)


def unguessed(spans: Mapping[str, Span]) -> dict[str, Span]:
    return {name: span.unguessed for name, span in spans.items()}


def shifted(spans: Mapping[str, Span], old: Mapping[str, Span], new: Mapping[str, Span]) -> dict[str, Span]:
    """The spans for other starting values. A bound that was the start, or a guess, moves with the start."""
    moved = dict(spans)
    for name, span in spans.items():
        if (was := old[name]) != (now := new[name]):
            low = span.low + now.low - was.low if span.guessed_low or span.low == was.low else span.low
            high = (
                span.high + now.high - was.high if span.guessed_high or span.high == was.high else span.high
            )
            moved[name] = replace(span, low=min(low, now.low), high=max(high, now.high))
    return moved


def proposed_spans(
    starts: Mapping[str, Span], rooms: Mapping[str, Span], drafts: Sequence[Mapping[str, Node]]
) -> dict[str, Span]:
    """Each draft is the state's nodes after one kind of step, over `rooms`. This overwrites their ranges."""
    return _followed(starts, rooms, drafts, list(map(_in_order, drafts)))


def followed_spans(
    starts: Mapping[str, Span], spans: Mapping[str, Span], steps: Sequence[Mapping[str, Node]]
) -> dict[str, Span]:
    """What true records over `spans` would propose as drafts. Their nodes get their ranges back."""
    orders = list(map(_in_order, steps))
    ranges = [(node, node.low, node.high) for nodes in orders for node in nodes]
    try:
        return _followed(starts, spans, steps, orders)
    finally:
        for node, low, high in ranges:
            node.low, node.high = low, high


def _in_order(results: Mapping[str, Node]) -> list[Node]:
    return [node for node in needed_for(list(results.values()), []) if not node.is_constant]


def _followed(
    starts: Mapping[str, Span],
    rooms: Mapping[str, Span],
    drafts: Sequence[Mapping[str, Node]],
    orders: Sequence[Sequence[Node]],
) -> dict[str, Span]:
    spans, before = dict(starts), None
    while spans != before:
        before = dict(spans)
        for draft, nodes in zip(drafts, orders, strict=True):
            for node in nodes:
                if (bounds := node.op.bounds) is not None:
                    node.low, node.high = bounds(*node.args)
                elif node.op is Op.LOOK_UP:
                    (index,), (first, values) = node.args, node.detail
                    reached = values[index.low - first : index.high - first + 1]
                    node.low, node.high = min(reached), max(reached)
                elif node.op is Op.GIVEN and node.detail in spans:
                    span, room = spans[node.detail], rooms[node.detail]
                    node.low, node.high = max(span.low, room.low), min(span.high, room.high)
            for name, node in draft.items():
                spans[name] = spans[name].holding(node.low, node.high)
    return {name: replace(span, times_grown=0) if span.times_grown else span for name, span in spans.items()}

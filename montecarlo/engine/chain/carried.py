"""What a chain hands from scene to scene, and the records that change it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.record import Record
from montecarlo.engine.language.column import Column, condition, lift, maximum, settled
from montecarlo.engine.language.roller import Roller
from montecarlo.engine.language.state import RESERVED, Counter, CounterRef, State, flatten, storable
from montecarlo.engine.program.ranges import Span
from montecarlo.engine.program.rules import Rules
from montecarlo.engine.program.trace import Trace
from montecarlo.errors import InputError

# The scenes that a trial has completed, whether it plays no more, and whether one was cut off.
PLAYED, OVER, CUT_OFF = "<played>", "<over>", "<cut off>"
# Sets a carried value apart from a scene's own of the same name.
CARRIED = "<carried>."


class ChainRules(Rules, Protocol):
    """The part of a chain that the engine calls. `Chain` implements it, and documents each member."""

    def sequence(self) -> Mapping[str, Any]: ...

    def enter(self, scene: Any, s: State, dice: Roller) -> Mapping[str, Any]: ...

    def leave(self, scene: Any, end: State, s: State, dice: Roller) -> None: ...

    def _key_of(self, name: str, key: str) -> str: ...

    def _check_names(self, handed_on: Any, states: Sequence[Any]) -> None: ...


@dataclass(frozen=True)
class Carried:
    """The chain's own state between two scenes."""

    layout: Any
    counters: list[str]
    spans: dict[str, Span]

    def given(self, record: Record) -> tuple[dict[str, Node], dict[str, Any]]:
        """The nodes that vary, and the values of a `State`."""
        nodes = {name: record.given(CARRIED + name, span.low, span.high) for name, span in self.spans.items()}
        values: dict[str, Any] = {
            name: Column(nodes[name], span.is_flag) for name, span in self.spans.items()
        }
        values.update({name: CounterRef(name) for name in self.counters})
        return {CARRIED + name: node for name, node in nodes.items() if not node.is_constant}, values

    def after(self, handover: Trace) -> "Carried":
        ends = handover.results
        spans = {name: Span(ends[name].low, ends[name].high, old.is_flag) for name, old in self.spans.items()}
        return Carried(self.layout, self.counters, spans)


def recorded_outset(chain: ChainRules, record: Record) -> tuple[Trace, Carried]:
    """The chain's `start`, as a handover from no scene."""
    with record.recording():
        layout = chain.start(Roller(record, chain._tactic))
        if not isinstance(layout, Mapping) or any(name in (*RESERVED, "scenes") for name in layout):
            raise InputError(
                'A chain\'s start() returns what is handed on, such as {"hp": 10}, with nothing called '
                '"steps", "stage" or "scenes".'
            )
        leaves = dict(flatten(layout))
        counters = [name for name, leaf in leaves.items() if isinstance(leaf, Counter) or leaf is Counter]
        values: dict[str, Any] = {name: CounterRef(name) for name in counters}
        columns = {name: storable(name, leaf) for name, leaf in leaves.items() if name not in values}
        carried = Carried(
            layout, counters, {name: Span(0, 0, each._is_flag) for name, each in columns.items()}
        )
        values.update(columns)
        trace = Trace(record, {}, handed_on(chain, carried, values, record.false, number=0, is_last=False))
    return trace, carried.after(trace)


def handed_on(
    chain: ChainRules, carried: Carried, values: dict[str, Any], cut_off: Node, *, number: int, is_last: bool
) -> dict[str, Node]:
    """A handover's results, after the scene of that number from 1."""
    values.update(steps=lift(number), stage=None)
    cut = Column(cut_off, is_flag=True)
    fails = cut | condition(chain.finished(State(values, carried.layout, writable=False)))
    own = {PLAYED: maximum(number - fails, 0), OVER: fails | is_last, CUT_OFF: cut}
    return {
        name: settled(each) for name, each in ({name: values[name] for name in carried.spans} | own).items()
    }

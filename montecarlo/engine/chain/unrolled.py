"""A chain's scenes as the steps of one program: for each, its start, its steps and its handover."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from montecarlo.engine.chain.carried import CARRIED, CUT_OFF, OVER, PLAYED
from montecarlo.engine.chain.scene import SceneProgram
from montecarlo.engine.chain.splice import effects_of, spliced, within
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Record
from montecarlo.engine.program.program import ACTIVE, STEPS
from montecarlo.engine.program.ranges import Span
from montecarlo.engine.program.trace import Trace

# False once a trial has finished its scene, and waits for the handover.
PLAYING = "<playing>"
_Changes = Callable[[Record, Mapping[str, Node]], dict[str, Node]]


class Unrolled:
    """Scenes take turns to use the same places in the state, and a value that is not in use is at its least.

    So the state is no wider for many scenes than for one of each kind.
    """

    def __init__(self, outset: Trace, scenes: Sequence[SceneProgram]) -> None:
        self._outset, self._scenes = outset, scenes
        # The counters that are kept.
        self.counters: dict[str, str] = {}
        self.step_limit = sum(scene.step_limit + 2 for scene in scenes)
        flags = {name: span.is_flag for name, span in scenes[0].entry.spans.items()}
        ends = [outset.results, *(scene.handover.results for scene in scenes)]
        self.spans = {PLAYING: Span(0, 1, True)} | {
            name: Span(min(each[name].low for each in ends), max(each[name].high for each in ends), is_flag)
            for name, is_flag in (flags | {PLAYED: False, OVER: True, CUT_OFF: True}).items()
        }
        # For each scene, where each of its values is kept.
        self.slots = [self._slots_for(scene) for scene in scenes]

    @cached_property
    def start(self) -> Trace:
        return self._traced(lambda record, _: spliced(self._outset, record, {}, self.counters), {})

    @cached_property
    def finished(self) -> Trace:
        record, span = Record(), self.spans[OVER]
        over = record.given(OVER, span.low, span.high)
        return Trace(record, {OVER: over}, {"finished": over})

    @cached_property
    @gc_paused()
    def steps(self) -> list[Trace]:
        return [
            trace for pair in zip(self._scenes, self.slots, strict=True) for trace in self._steps_of(*pair)
        ]

    def _slots_for(self, scene: SceneProgram) -> dict[str, str]:
        slots, clock = {}, {STEPS: Span(0, scene.step_limit, False)} if scene.keeps_clock else {}
        for name, span in (scene.spans | clock).items():
            slot = f"scene.{name}"
            while self.spans.setdefault(slot, span) != span:
                slot += "'"
            slots[name] = slot
        return slots

    def _steps_of(self, scene: SceneProgram, slots: Mapping[str, str]) -> list[Trace]:
        handover, first, limit = scene.handover, scene.place.first_step, scene.step_limit
        totals = {name: total for name, total in scene.totals.items() if total in self.counters}
        read = set(needed_for([*handover.results.values(), *effects_of(handover.record)], []))
        # The solver need not tell states apart by what the scene is about to overwrite.
        kept = [
            OVER,
            PLAYED,
            *(name for name in scene.entry.spans if handover.given.get(CARRIED + name) in read),
        ]

        def inputs(record: Record, given: Mapping[str, Node]) -> dict[str, Node]:
            carried = {CARRIED + name: given[name] for name in scene.entry.spans}
            return carried | {name: given[slot] for name, slot in slots.items()} | {ACTIVE: record.mask}

        def going_on(record: Record, given: Mapping[str, Node], state: Mapping[str, Node]) -> dict[str, Node]:
            ended = spliced(scene.finished, record, state, {})["finished"]
            changes = {slot: state[name] for name, slot in slots.items()}
            return (
                {name: given[name] for name in kept}
                | changes
                | {PLAYING: record.both(record.mask, record.negated(ended))}
            )

        def enter(record: Record, given: Mapping[str, Node]) -> dict[str, Node]:
            state = spliced(scene.start, record, inputs(record, given), {})
            return going_on(record, given, state | {STEPS: record.false})

        def step(trace: Trace) -> _Changes:
            def changes(record: Record, given: Mapping[str, Node]) -> dict[str, Node]:
                record.mask = record.both(record.mask, given[PLAYING])
                clock = record.apply(Op.SUBTRACT, record.clock, record.constant(first))
                state = spliced(trace, record, inputs(record, given) | {STEPS: clock}, totals)
                if STEPS in totals:
                    record.count(totals[STEPS], record.true, record.mask)
                if STEPS in slots:
                    so_far = given[slots[STEPS]]
                    state[STEPS] = within(record, record.apply(Op.ADD, so_far, record.mask), so_far)
                return going_on(record, given, state)

            return changes

        def leave(record: Record, given: Mapping[str, Node]) -> dict[str, Node]:
            state = spliced(handover, record, inputs(record, given), self.counters)
            return state | {OVER: record.either(given[OVER], state[OVER])}

        spans = self.spans | {STEPS: Span(0, self.step_limit, False)}
        return [
            self._traced(each, spans) for each in (enter, *map(step, scene.steps if limit else ()), leave)
        ]

    def _traced(self, changes: _Changes, spans: Mapping[str, Span]) -> Trace:
        record = Record()
        given = {name: record.given(name, span.low, span.high) for name, span in spans.items()}
        record.mask = given[ACTIVE] = record.given(ACTIVE, 0, 1)
        record.clock = given.get(STEPS, record.false)
        results = {name: record.constant(span.low) for name, span in self.spans.items()} | changes(
            record, given
        )
        return Trace(record, {name: node for name, node in given.items() if not node.is_constant}, results)

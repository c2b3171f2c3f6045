"""A chain as one `Program`, for all that reads a program. Only the sampler goes scene by scene."""

import copy
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

from montecarlo.engine.chain.carried import CUT_OFF, PLAYED, Carried, ChainRules, recorded_outset
from montecarlo.engine.chain.choices import Forms, Place
from montecarlo.engine.chain.scene import SceneProgram
from montecarlo.engine.chain.unrolled import PLAYING, Unrolled
from montecarlo.engine.ir.dtypes import Array
from montecarlo.engine.ir.gc_pause import gc_paused
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.ir.record import Record
from montecarlo.engine.language.column import Column
from montecarlo.engine.language.state import State
from montecarlo.engine.language.validation import vetted
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import ACTIVE, START, STEPS, Program
from montecarlo.engine.program.ranges import Span
from montecarlo.engine.program.rules import Metric, Rules
from montecarlo.engine.program.trace import Trace, counter_ranges
from montecarlo.errors import InputError

# The steps that key the dice of the chain's own start, and of each handover.
OUTSET, HANDOVER = START - 1, START - 2
MAX_SCENES = 1000


class ChainProgram(Program):
    scenario: ChainRules
    _is_unguessed = False

    def _record(self, spans: Mapping[str, Span] | None) -> None:
        self._sequence = _checked(self.scenario)
        self.outset, self._carried = recorded_outset(self.scenario, Record(narrating=self._narrating))
        self._forms: Forms = {}
        self.scenes: list[SceneProgram] = []
        self._record_scenes()
        self.scenario._check_names(self._carried.layout, [scene._layout for scene in self.scenes])
        self._join()
        if spans is not None and all(span == span.unguessed for span in spans.values()):
            self.widen_all()

    @property
    def start(self) -> Trace:  # type: ignore[override]
        return self._unrolled.start

    @property
    def steps(self) -> list[Trace]:  # type: ignore[override]
        return self._unrolled.steps

    @property
    def finished(self) -> Trace:  # type: ignore[override]
        return self._unrolled.finished

    @property
    def traces(self) -> Sequence[Trace]:
        return self.outset, *(trace for scene in self.scenes for trace in (*scene.traces, scene.handover))

    @property
    def fresh_starts(self) -> Mapping[int, int]:
        return dict(zip([START, *self.milestones[1:-1]], self._counters_by_scene, strict=True))

    @cached_property
    def may_be_cut_off(self) -> bool:
        return any(scene.may_be_cut_off for scene in self.scenes)

    @property
    def milestones(self) -> Sequence[int]:
        return [0, *accumulate(scene.step_limit + 2 for scene in self.scenes)]

    def unfinished(self, record: Record, given: dict[str, Node]) -> Metric:
        return Metric(Column(given.get(CUT_OFF, record.false), True), "the chance that a scene is cut off")

    def moment(self, step: int) -> str:
        scene, own = self._scene_at(step)
        name = self.scenario.moment(scene.place.number - 1)
        return ", ".join(filter(None, (name, scene.scenario.moment(own) if own >= 0 else "")))

    def names_shown(self, step: int | None = None) -> Mapping[str, str]:
        if step is not None and (found := self._scene_at(step))[1] != HANDOVER:
            scene = found[0]
            slots = self._unrolled.slots[scene.place.number - 1]
            names = {slots[name]: name for name in scene.spans}
            return names | {
                scene.totals[name]: name for name in scene.counters if scene.totals[name] in self.counters
            }
        return {name: name for name in self._carried.spans}

    def dice_key(self, seed: int, step: int) -> tuple[int, int]:
        if step == START:
            return seed, OUTSET
        scene, own = self._scene_at(step)
        return seed_of(scene, seed), own

    def steps_taken(self, registers: dict[Any, Array]) -> Iterator[int]:
        for scene in self.scenes:
            first, last = scene.place.first_step, scene.place.first_step + scene.step_limit
            for step in range(first - 1, last + 1):
                if not registers[ACTIVE].any():
                    return
                if not first <= step < last or registers[PLAYING].any():
                    registers[STEPS] = registers[STEPS] * 0 + step
                    yield step

    def drop_tables(self) -> None:
        self._with_tables = False
        self.refresh()

    def widen_all(self) -> None:
        self._is_unguessed = True
        self.refresh()

    def last_state(self, record: Record, *, counter_means: bool = False) -> tuple[dict[str, Node], State]:
        names = [*self._carried.spans, PLAYED, CUT_OFF]
        nodes = {name: record.given(name, self.spans[name].low, self.spans[name].high) for name in names}
        values: dict[str, Any] = {name: Column(nodes[name], self.spans[name].is_flag) for name in names}
        for name, (low, high, real) in self._all_counters.items():
            nodes[name] = record.given(name, low, high, real or counter_means)
        values.update({name: Column(nodes[name]) for name in self._carried.counters})
        for scene in self.scenes:
            for name in set(scene.counters).intersection(self._carried.counters):
                values[name] += Column(nodes[scene.totals[name]])
        values.update(steps=values[PLAYED], stage=None, scenes=_SceneMetrics(self.scenes, record, nodes))
        given = {name: node for name, node in nodes.items() if not node.is_constant}
        return given, State(values, self._carried.layout, writable=False)

    def __copy__(self) -> "ChainProgram":
        own = object.__new__(ChainProgram)
        vars(own).update(vars(self), scenes=[copy.copy(scene) for scene in self.scenes])
        for scene in own.scenes:
            scene.spans = dict(scene.spans)
        return own

    @gc_paused()
    def refresh(self) -> None:
        """Bring all up to date with any scene that has been recorded again."""
        entry = self._carried
        for place, scene in enumerate(self.scenes):
            if scene.entry.spans != entry.spans:
                with vetted(self.scenario):
                    scene = self.scenes[place] = self._scene(scene.place, entry)
            if not self._with_tables and scene._with_tables:
                scene.drop_tables()
            if self._is_unguessed:
                scene.widen_all()
            entry = scene.exit
        if any(scene.handover is not old for scene, old in zip(self.scenes, self._joined, strict=True)):
            self._join()

    def _settle(self) -> None:
        """`fitted` has widened some of the scenes' values."""
        for scene, slots in zip(self.scenes, self._unrolled.slots, strict=True):
            spans = {name: self.spans[slots[name]] for name in scene.spans}
            if spans != scene.spans:
                scene.spans = spans
                scene._settle()
        self.refresh()

    def _record_scenes(self) -> None:
        """Again if a choice turns out to be shared, since it then takes what every scene shows."""
        chain, limits = self.scenario, [scene.step_limit() for scene in self._sequence.values()]
        firsts = accumulate((limit + 2 for limit in limits), initial=1)
        places = [
            Place(number, name, first, number == len(limits), partial(chain._key_of, name), self._forms)
            for (number, name), first in zip(enumerate(self._sequence, start=1), firsts, strict=False)
        ]
        while True:
            before, entry, faults, self.scenes = _shared(self._forms), self._carried, [], []
            for place in places:
                try:
                    self.scenes.append(self._scene(place, entry))
                    entry = self.scenes[-1].exit
                except InputError as error:  # it may be a name that a later scene shows
                    faults.append(error)
            if _shared(self._forms) == before:
                break
        if faults:
            raise faults[0]

    def _scene(self, place: Place, entry: Carried) -> SceneProgram:
        """It tries the ranges of its twin in a chain like this, or else of an earlier scene of its kind."""
        scenario, earlier = self._sequence[place.name], self.scenes[: place.number - 1]
        twins = (
            self._like.scenes[place.number - 1 : place.number] if isinstance(self._like, ChainProgram) else []
        )
        like = next(
            (each for each in (*twins, *earlier[::-1]) if type(each.scenario) is type(scenario)), None
        )
        return SceneProgram(scenario, self.scenario, place, entry, narrating=self._narrating, like=like)

    def _join(self) -> None:
        self._joined = [scene.handover for scene in self.scenes]
        ranges: dict[str, tuple[float, float, bool]] = dict.fromkeys(self._carried.counters, (0, 0, False))
        self._all_counters = ranges
        self.schedule, stages = [], 0
        for scene in self.scenes:
            own = scene.counter_ranges | {STEPS: (0, scene.step_limit, False)}
            ranges.update({total: own[name] for name, total in scene.totals.items()})
            ranges.update(dict.fromkeys(scene.scores.counters, (0, 0, False)))
            self.schedule += [stages, *(stages + 1 + stage for stage in scene.schedule)]
            stages += len(scene.steps) + 2
            self.schedule.append(stages - 1)
        for handover in (self.outset, *self._joined):
            added = list(dict.fromkeys(name for name, _ in handover.record.totals))
            for name, (low, high, real) in counter_ranges(added, [handover], 1).items():
                ranges[name] = ranges[name][0] + low, ranges[name][1] + high, ranges[name][2] or real
        self._unrolled = Unrolled(self.outset, self.scenes)
        self.step_limit, self.spans = self._unrolled.step_limit, dict(self._unrolled.spans)
        self.varying = [name for name, span in self.spans.items() if span.low < span.high]
        # Only the counters that some figure reads are kept.
        self.counters = list(ranges)
        figures = MetricEvaluator(self, timelines=True).recorded, MetricEvaluator(self).recorded
        read = {name for trace in figures for name in _read_by(trace)}
        # They are in the order of their first use, so that the solver need not carry those still to come.
        used = dict.fromkeys(name for name, _ in self.outset.record.totals if name in read)
        self._counters_by_scene = []
        for scene in self.scenes:
            added = [*scene.totals.values(), *(name for name, _ in scene.handover.record.totals)]
            used |= dict.fromkeys(name for name in added if name in read)
            self._counters_by_scene.append(len(used))
        self.counters = list(used)
        self.counter_ranges = {name: ranges[name] for name in self.counters}
        self._unrolled.counters = {name: name for name in self.counters}

    def _scene_at(self, step: int) -> tuple[SceneProgram, int]:
        """The scene, and which of its own steps this is."""
        scene = self.scenes[bisect_right(self.scenes, step + 1, key=lambda each: each.place.first_step) - 1]
        own = step - scene.place.first_step
        return scene, HANDOVER if own == scene.step_limit else own


class _SceneMetrics(Mapping[str, Mapping[str, Metric]]):
    """What a chain's metrics read as `s.scenes`. A scene's are worked out only if they are asked for."""

    def __init__(self, scenes: Sequence[SceneProgram], record: Record, counters: Mapping[str, Node]) -> None:
        self._scenes = {scene.place.name: scene for scene in scenes}
        self._record, self._counters = record, counters

    def __getitem__(self, name: str) -> Mapping[str, Metric]:
        return self._scenes[name].scores.metrics(self._record, self._counters)

    def __iter__(self) -> Iterator[str]:
        return iter(self._scenes)

    def __len__(self) -> int:
        return len(self._scenes)


def seed_of(scene: SceneProgram, seed: int) -> int:
    """The first scene meets the dice that it would alone. No scene's dice hang on another's length."""
    return seed + ((scene.place.number - 1) << 256)


def _checked(chain: ChainRules) -> Mapping[str, Rules]:
    scenes = chain.sequence()
    if not (
        isinstance(scenes, Mapping)
        and 1 <= len(scenes) <= MAX_SCENES
        and all(isinstance(name, str) for name in scenes)
        and all(isinstance(scene, Rules) and not isinstance(scene, type) for scene in scenes.values())
    ):
        raise InputError(
            f"{chain.scenario_name} needs from 1 to {MAX_SCENES:,} scenes. Make each a parameter, as in "
            '`climb: Climb = Climb()`, or have sequence() return them by name, as in {"climb": Climb()}.'
        )
    for name, scene in scenes.items():
        if hasattr(scene, "_recorded_as"):
            raise InputError(f"The scene {name!r} is itself a chain. List its scenes in this one instead.")
    return scenes


def _shared(forms: Forms) -> int:
    return sum(len(scenes) for scenes in forms.values() if len(scenes) > 1)


def _read_by(trace: Trace) -> list[str]:
    used = set(needed_for([*trace.results.values(), *(check.broken for check in trace.checks)], []))
    return [name for name, node in trace.given.items() if node in used]

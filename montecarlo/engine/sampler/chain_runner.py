"""Plays a chain scene by scene. Each is an ordinary run, of just the trials that get to it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from montecarlo.engine.chain.carried import CARRIED, OVER
from montecarlo.engine.chain.program import HANDOVER, OUTSET, ChainProgram, seed_of
from montecarlo.engine.chain.scene import SceneProgram
from montecarlo.engine.chain.splice import effects_of
from montecarlo.engine.compiler import compile
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.node import Node, needed_for
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import ACTIVE, START, Program
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.program.trace import Trace, raise_if_broken
from montecarlo.engine.sampler.batches import PLACE, BatchRunner
from montecarlo.engine.sampler.rng import TOKENS, KeyedDice, trial_tokens

_LARGEST_BATCH, _SMALLEST_BATCH, _VALUES_A_BATCH = 1 << 20, 1 << 17, 1 << 26


def runner_of(program: Program, seed: int, timelines: bool) -> "BatchRunner | ChainRunner":
    if isinstance(program, ChainProgram):
        return ChainRunner(program, seed, timelines)
    return BatchRunner(program, seed, timelines)


class ChainRunner:
    """A `BatchRunner` for a chain. What is carried waits in a row for each trial, while a scene is played."""

    def __init__(self, program: ChainProgram, seed: int, timelines: bool) -> None:
        self._program, self._seed, self._timelines = program, seed, timelines
        self.width = len(program.outset.results) + 2 * len(program.counters)
        self.batch_size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, _VALUES_A_BATCH // self.width))
        self._runners: dict[SceneProgram, _SceneRunner] = {}
        self._handovers: dict[int, _Handover] = {}
        self._prepare()

    @property
    def is_native(self) -> bool:
        return any(runner.is_native for runner in self._runners.values())

    def last_states(
        self, trials: range, *, with_places: bool = False, later: int = 0
    ) -> Iterator[tuple[Registers, int]]:
        for first in range(0, len(trials), self.batch_size):
            places = np.arange(first, min(first + self.batch_size, len(trials)), dtype=np.uint32)
            *_, state = self._by_scene(places + trials.start, later + len(trials) - first - len(places))
            yield self._scoring_inputs(state) | ({PLACE: places} if with_places else {}), len(places)

    def states_by_step(self, trials: Array) -> Iterator[Registers]:
        return map(self._scoring_inputs, self._by_scene(trials, 0))

    def scored(self, registers: Registers, rows: int, only: tuple[str, ...] = ()) -> dict[str, Array]:
        return self.scoring.only(only)(registers, rows)

    def _prepare(self) -> None:
        program = self._program
        self.scoring = MetricEvaluator(program, timelines=self._timelines)
        self._ranges = program.counter_ranges
        self._kinds = {name: span.dtype for name, span in program.spans.items()}
        self._kinds |= {name: type_for(*ends) for name, ends in self._ranges.items()}

    def _by_scene(self, trials: Array, later: int) -> Iterator[Registers]:
        """The chain's state at the outset and after each scene that is played. It is always one dict."""
        program, rows = self._program, np.arange(len(trials))
        self._refresh()
        state = {name: np.zeros(len(rows), self._kinds[name]) for name in program.outset.results}
        tokens = trial_tokens(self._seed, trials)
        self._hand_on(program.outset, state, rows, {}, KeyedDice(self._seed, OUTSET, tokens))
        yield state
        for place in range(len(program.scenes)):
            scene, rows = program.scenes[place], np.flatnonzero(state[OVER] == 0)
            if not len(rows):
                return
            if scene not in self._runners:
                self._runners[scene] = _SceneRunner(scene, seed_of(scene, self._seed))
            carried = _carried(scene.start, state, rows)
            last = self._runners[scene].played(tokens.take(rows), carried, later * len(rows) // len(trials))
            rows = rows.take(last[PLACE])
            self._refresh()
            for name, total in scene.totals.items():
                if total in self._ranges:
                    self._column(state, total)[rows] = last[name]
            dice = KeyedDice(seed_of(scene, self._seed), HANDOVER, last[TOKENS])
            self._hand_on(scene.handover, state, rows, last | _carried(scene.handover, state, rows), dice)
            yield state

    def _refresh(self) -> None:
        """A scene that has outgrown its ranges hands on wider ones."""
        self._program.refresh()
        if self._program.counter_ranges is not self._ranges:
            self._handovers.clear()
            self._prepare()

    def _hand_on(
        self, trace: Trace, state: Registers, rows: Array, inputs: Registers, dice: KeyedDice
    ) -> None:
        if id(trace) not in self._handovers:
            self._handovers[id(trace)] = _Handover(trace, list(self._ranges))
        results, gains = self._handovers[id(trace)](inputs, dice)
        for name, values in results.items():
            self._column(state, name)[rows] = values
        for (name, scale), amounts in gains.items():
            column = self._column(state, name)
            column[rows] += np.multiply(amounts, scale, dtype=np.promote_types(column.dtype, np.int64))

    def _column(self, state: Registers, name: str) -> Array:
        kind = self._kinds[name]
        state[name] = (
            state[name].astype(kind, copy=False) if name in state else np.zeros(len(state[OVER]), kind)
        )
        return state[name]

    def _scoring_inputs(self, state: Registers) -> Registers:
        return {name: self._column(state, name) for name in self.scoring.inputs}


class _Handover:
    """A handover compiled, without the counters that nothing reads or the values that it leaves alone."""

    def __init__(self, trace: Trace, counters: Sequence[str]) -> None:
        # It holds the trace, so that no other can come to have its id.
        self._trace, self._checks, kept = trace, trace.checks, set(counters)
        self._results = {
            name: node for name, node in trace.results.items() if node is not trace.given.get(CARRIED + name)
        }
        self._gains = {part: node for part, node in trace.record.totals.items() if part[0] in kept}
        outputs = [*self._results.values(), *self._gains.values(), *(check.broken for check in self._checks)]
        used = set(needed_for(outputs, []))
        self._given = {name: node for name, node in trace.given.items() if node in used}
        self._tape = compile(list(self._given.values()), outputs)

    def __call__(self, inputs: Registers, dice: KeyedDice) -> tuple[Registers, Registers]:
        outputs = iter(self._tape(list(_typed(self._given, inputs).values()), dice))
        results, gains = (dict(zip(names, outputs, strict=False)) for names in (self._results, self._gains))
        raise_if_broken(self._checks, list(outputs))
        return results, gains


class _SceneRunner(BatchRunner):
    _program: SceneProgram
    # Machine code has no columns for what is carried in.
    _may_start_natively = False

    def __init__(self, scene: SceneProgram, seed: int) -> None:
        super().__init__(scene, seed, timelines=False)

    def played(self, tokens: Array, carried: Registers, later: int) -> Registers:
        """The last states of the trials with these tokens, in the order that their PLACE gives."""
        self._tokens, self._carried = tokens, carried
        parts = [last for last, _ in self.last_states(range(len(tokens)), with_places=True, later=later)]
        last = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return self._player.totalled(last, len(tokens))

    def _prepare(self) -> None:
        super()._prepare()
        program = self._program
        read = set(needed_for([*program.handover.results.values(), *effects_of(program.handover.record)], []))
        given = program.handover.given.items()
        names = [name for name, node in given if node in read and not name.startswith(CARRIED)]
        self._wanted = [*self._player.registers_for([*names, *program.totals]), TOKENS]

    def _unstarted(self, trials: Array) -> Registers:
        return {TOKENS: self._tokens.take(trials), ACTIVE: np.ones(len(trials), np.int8)}

    def _begun(self, batch: Registers) -> Registers:
        carried = {name: column.take(batch[PLACE]) for name, column in self._carried.items()}
        dice = KeyedDice(self._seed, START, batch[TOKENS])
        return batch | self._player.begin(len(batch[PLACE]), dice, carried)[0]


def _carried(trace: Trace, state: Registers, rows: Array) -> Registers:
    given = {name: node for name, node in trace.given.items() if name.startswith(CARRIED)}
    return _typed(given, {name: state[name.removeprefix(CARRIED)].take(rows) for name in given})


def _typed(given: Mapping[str, Node], columns: Registers) -> Registers:
    return {
        name: columns[name].astype(type_for(node.low, node.high), copy=False) for name, node in given.items()
    }

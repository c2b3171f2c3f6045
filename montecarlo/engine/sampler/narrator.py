"""Plays one trial and tells it roll by roll."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from montecarlo.dice.typography import BLANK_CLOSES, BLANK_OPENS
from montecarlo.engine.ir.dtypes import Array, type_for
from montecarlo.engine.ir.node import Node
from montecarlo.engine.ir.ops import Op
from montecarlo.engine.ir.record import Record
from montecarlo.engine.program.metrics import MetricEvaluator
from montecarlo.engine.program.program import OutgrownError, Program, recorded
from montecarlo.engine.program.rules import Rules
from montecarlo.engine.program.termination import Registers
from montecarlo.engine.program.trace import Trace
from montecarlo.engine.sampler.player import Player
from montecarlo.engine.sampler.rng import START, KeyedDice, trial_tokens
from montecarlo.engine.tape import DiceSource, Draw
from montecarlo.errors import InputError

_BLANK = re.compile(f"{BLANK_OPENS}(\\d+){BLANK_CLOSES}")
_MAX_MODIFIERS = 3
# The dice of each step.
_Dice = Callable[[Program, int], DiceSource]


class Roll(NamedTuple):
    """A roll that a trial made. Step 0 is the start, and the first step is 1."""

    step: int
    label: str
    total: int


class Story(str):
    """One trial in words. It is text, and also holds the trial's parts as data."""

    # The trial's number, or None for scripted dice.
    trial: int | None
    lines: tuple[str, ...]
    rolls: tuple[Roll, ...]
    # Its metrics, and its last state by names such as "a.0.hp".
    outcome: dict[str, Any]
    state: dict[str, Any]

    def __repr__(self) -> str:
        return str.__str__(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self)}</pre>'


def narrate(scenario: Rules, seed: int, trial: int) -> Story:
    """The trial of that number in any run of this scenario and seed."""
    tokens = trial_tokens(seed, np.array([trial]))
    heading = f"{scenario.scenario_name}, seed {seed}, trial {trial}"
    story = _told(
        scenario,
        lambda: lambda program, step: KeyedDice(*program.dice_key(seed, step), tokens),
        heading,
        None,
    )
    story.trial = trial
    return story


def play(scenario: Rules, rolls: Iterable[int | tuple[str, int]], *, steps: int | None = None) -> Story:
    """One trial on scripted dice, as `montecarlo.play` describes it."""
    script, sources = list(rolls), []

    def fresh_dice() -> _Dice:
        sources.append(_Script(script))
        return lambda *_: sources[-1]

    story = _told(scenario, fresh_dice, f"{scenario.scenario_name}, scripted dice", steps)
    if left := list(sources[-1].rest):
        raise InputError(f"The script has rolls left over: {left}. The trial went:\n{story}")
    return story


class _Script:
    def __init__(self, rolls: list[int | tuple[str, int]]) -> None:
        self.rest = iter(rolls)

    def expect(self, draws: Sequence[Sequence[Draw]]) -> None:
        pass

    def among(self, rows: Array) -> DiceSource:
        raise NotImplementedError("One trial is never played in branches.")

    def roll(self, draw: Draw, mask: Array) -> Array:
        dice, label, total = draw.dice, draw.label, draw.dice.min
        if mask.item():
            entry = next(self.rest, None)
            if entry is None:
                raise InputError(f"The script has run out, and the rules ask for {label!r} ({dice}).")
            expected, total = entry if isinstance(entry, tuple) else (label, entry)
            if expected != label:
                raise InputError(f"The script's next roll is {expected!r}, but the rules ask for {label!r}.")
            if total not in dice.odds()[0]:
                raise InputError(f"The script gives {total} for {label!r}, which {dice} cannot roll.")
        return np.array([total], type_for(dice.min, dice.max))


def _told(scenario: Rules, dice: Callable[[], _Dice], heading: str, steps: int | None) -> Story:
    program = recorded(scenario, narrating=True)
    while True:
        with suppress(OutgrownError):
            return _Narrator(program).tell(dice(), heading, steps)


def _watched(record: Record) -> list[Node]:
    masks = [*(sentence.mask for sentence in record.sentences), *(roll.args[0] for roll in record.rolls)]
    return [*masks, *record.rolls, *(blank.node for blank in record.blanks)]


class _Narrator:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._player = Player(program, _watched)
        self._lines: list[str] = []
        self._rolls: list[Roll] = []
        self._voiced = {id(part): _voiced_rolls(part.record) for part in (program.start, *program.steps)}

    def tell(self, dice: _Dice, heading: str, steps: int | None) -> Story:
        program = self._program
        registers, seen = self._player.begin(1, dice(program, START))
        self._note(program.start, seen, 0, "start")
        silent = all(each.is_automatic for step in program.steps for each in step.record.sentences)
        last = program.step_limit if steps is None else program.milestones[: max(steps, 0) + 1][-1]
        for step in takewhile(last.__gt__, program.steps_taken(registers)):
            before, moment = self._state(registers, step), program.moment(step)
            seen = self._player.advance(registers, step, dice(program, step))
            self._note(program.steps[program.schedule[step]], seen, step + 1, moment)
            changes = [
                f"{name} {_shown(new)}"
                for name, new in self._state(registers, step).items()
                if new != before[name]
            ]
            if silent and changes:
                self._lines.append(f"{moment}: now {', '.join(changes)}")
        scoring = MetricEvaluator(program)
        scores = scoring(self._player.totalled(registers, 1), 1)
        outcome = {name: values[0].item() for name, values in scores.items()}
        ending = ", ".join(
            f"{name} {_shown(value)}{'%' if scoring.metrics[name].unit == '%' else ''}"
            for name, value in outcome.items()
        )
        story = Story("\n".join((heading, *self._lines, f"outcome: {ending}")))
        story.trial, story.lines, story.rolls = None, tuple(self._lines), tuple(self._rolls)
        story.outcome, story.state = outcome, self._state(registers)
        return story

    def _state(self, registers: Registers, step: int | None = None) -> dict[str, Any]:
        totals = self._player.totalled(registers, 1)
        state = {name: totals[name][0].item() for name in self._program.counters}
        for name, span in self._program.spans.items():
            value = totals[name][0].item() if name in totals else span.low
            state[name] = bool(value) if span.is_flag else value
        return {shown: state[name] for name, shown in self._program.names_shown(step).items()}

    def _note(self, trace: Trace, seen: Mapping[Node, Array], step: int, moment: str) -> None:
        record, values = trace.record, {node: array.item() for node, array in seen.items()}
        made = [roll for roll in record.rolls if values[roll.args[0]]]
        self._rolls += [Roll(step, roll.detail[1], values[roll]) for roll in made]
        first = len(self._lines)
        for text in _sentences(record, values, set(made) - self._voiced[id(trace)]):
            if text.startswith((",", ":", ";")) and len(self._lines) > first:
                self._lines[-1] += text
            else:
                self._lines.append(f"{moment}: {text.lstrip(',:; ')}")


def _voiced_rolls(record: Record) -> set[Node]:
    """The rolls that the scenario's own sentences show."""
    # A roll with a few modifiers on it is still that roll, but one that only fed the state is not.
    near = {blank.node for blank in record.blanks if blank.words is None}
    for _ in range(_MAX_MODIFIERS):
        near |= {arg for node in near if node.op is not Op.ROLL for arg in node.args}
    return near.intersection(record.rolls) | record.unspoken


def _sentences(record: Record, values: Mapping[Node, Any], unvoiced: set[Node]) -> Iterator[str]:
    events = [
        (place + 0.5, f"rolls {values[roll]} on {roll.detail[0]} for {roll.detail[1]}")
        for place, roll in enumerate(record.rolls)
        if roll in unvoiced
    ]
    events += [(s.serial, _filled(s.text, record, values)) for s in record.sentences if values[s.mask]]
    return (text for _, text in sorted(events, key=lambda event: event[0]) if text)


def _filled(text: str, record: Record, values: Mapping[Node, Any]) -> str:
    def fill(match: re.Match[str]) -> str:
        blank = record.blanks[int(match[1])]
        value = values[blank.node]
        if blank.words is None:
            return format(value, blank.style) if blank.style else _shown(value)
        if not 0 <= value < len(blank.words):
            raise InputError(f"words() was given {value}, but has words for 0 to {len(blank.words) - 1}.")
        return _filled(blank.words[value], record, values)

    return _BLANK.sub(fill, text)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{round(value, 2):,.10g}" if isinstance(value, float) else str(value)

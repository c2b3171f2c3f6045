"""The small changes that `sensitivity` tries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from montecarlo.dice.dice import Dice, nudged
from montecarlo.errors import InputError, UnknownKeyError, suggest
from montecarlo.findings import phrases
from montecarlo.params.inventory import Parameter, parameters, value_at
from montecarlo.params.model import Countable
from montecarlo.params.names import fold, is_under
from montecarlo.scenario import Scenario

# From here up, 1 more or less is lost in a whole number, so it moves by a tenth as a fraction does.
_BIG = 50


@dataclass(frozen=True)
class Step:
    # The key, with a place from 1 for a number within a list.
    parameter: str
    change: str
    # "down", "up" or "switch".
    direction: str
    kind: str
    overrides: dict[str, Any]

    @property
    def name(self) -> str:
        """Such as "character.ht up" or "rules.snow realistic"."""
        way = phrases.shown(self.overrides[self.parameter]) if self.direction == "switch" else self.direction
        return f"{self.parameter} {way}"


def steps_of(scenario: Scenario, only: Sequence[str]) -> list[Step]:
    """The steps for every parameter, or for those at or under the keys in `only`."""
    every = parameters(scenario)
    for key in only:
        if not any(is_under(each.key, key) for each in every):
            groups = {each.key.rsplit(".", depth)[0] for each in every for depth in range(4)}
            raise UnknownKeyError(f"There is no parameter {key!r}. {suggest(key, sorted(groups))}")
    steps: list[Step] = []
    for each in every:
        named = fold(each.key) in map(fold, only)
        if named or (
            _is_tried_unasked(scenario, each) and (not only or any(is_under(each.key, key) for key in only))
        ):
            steps += _flips(each, named) if each.choices else _moves(each)
    if not steps:
        where = f"under {', '.join(only)}" if only else f"in {scenario.scenario_name}"
        raise InputError(f"There is no number or switch to change {where}. Make one a parameter.")
    return steps


def _is_tried_unasked(scenario: Scenario, each: Parameter) -> bool:
    """A cut-off is no rule, and a second of someone who stands alone is no small change."""
    owner, _, name = each.key.rpartition(".")
    is_alone = (
        name == "count" and owner and each.value == 1 and isinstance(value_at(scenario, owner), Countable)
    )
    return each.kind != "limit" and not is_alone


def _flips(each: Parameter, named: bool) -> list[Step]:
    # Another ground or other boots make another situation, not a small change to this one.
    is_ruling = each.kind == "switch" or (
        str not in each.types and (len(each.choices) == 2 or each.key.rpartition(".")[0] in ("", "rules"))
    )
    if isinstance(each.in_force, tuple) or not (is_ruling or named):
        return []
    before = phrases.shown(phrases.label(each.in_force))
    return [
        Step(each.key, f"{before} → {phrases.shown(choice)}", "switch", each.kind, {each.key: choice})
        for choice in each.choices
        if choice != each.in_force
    ]


def _moves(each: Parameter) -> list[Step]:
    return [
        Step(each.key + place, words, direction, each.kind, {each.key: value})
        for place, words, direction, value in _neighbours(each.in_force, each)
    ]


def _neighbours(value: Any, each: Parameter) -> Iterator[tuple[str, str, str, Any]]:
    """For each number within a value: its place, the change in words, its direction, and the new whole."""
    if isinstance(value, tuple | list):
        for index, item in enumerate(value):
            for place, words, direction, new in _neighbours(item, each):
                yield f".{index + 1}{place}", words, direction, (*value[:index], new, *value[index + 1 :])
    elif isinstance(value, Dice):
        for direction, dice in (("down", nudged(value, -1)), ("up", nudged(value, 1))):
            yield "", f"{value} → {dice}", direction, dice
    elif isinstance(value, int | float) and not isinstance(value, bool):
        size = step_size(value, whole=float not in each.types and isinstance(value, int), high=each.high)
        for direction, new in (("down", round(value - size, 12)), ("up", round(value + size, 12))):
            if (each.low is None or new >= each.low) and (each.high is None or new <= each.high):
                yield "", f"{phrases.shown(value)} → {phrases.shown(new)}", direction, new


def step_size(value: float, *, whole: bool, high: float | None = None) -> float:
    """1 for a small whole number. Otherwise a tenth of the value, to one digit.

    >>> step_size(11, whole=True), step_size(100, whole=True), step_size(5.75, whole=False)
    (1, 10, 0.6)
    """
    tenth = float(f"{abs(value) / 10:.1g}")
    if whole:
        return int(tenth) if abs(value) >= _BIG else 1
    return tenth or (0.1 if high is not None and high <= 1 else 1)

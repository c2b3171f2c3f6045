"""Finds what masks a change: another value which, once altered, lets the change touch the rules."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any

from montecarlo.balance.cases import Case
from montecarlo.balance.measurement import Estimates
from montecarlo.engine.program.equivalence import Equivalence
from montecarlo.findings import phrases
from montecarlo.params.fields import field_at
from montecarlo.params.inventory import Parameter, parameters
from montecarlo.params.names import fold, is_under
from montecarlo.scenario import Scenario
from montecarlo.scenario.base import quietly_changed

# What a search may spend, in recorded operations. They are counted, not timed, so that an answer repeats.
_MAX_WORK, _MAX_RECORDS, _WORK_TO_BUILD, _RECORDS_TO_LIFT = 200_000, 150, 100, 3
# Among more changes, the budget would be spread too thin to find anything.
MAX_SEARCHED = 24
_MAX_DIFFERENCES, _MAX_LIFTED = 8, 16


@dataclass(frozen=True)
class Mask:
    """What stands in a change's way: each parameter, with a value of it that lets the change through."""

    liftings: tuple[tuple[Parameter, Any], ...]

    @property
    def overrides(self) -> dict[str, Any]:
        return {each.key: value for each, value in self.liftings}

    def sentence(self, keys: Sequence[str]) -> str:
        now = " and ".join(
            f"{each.key} is given outright" if value is None else _setting(each.key, each.in_force)
            for each, value in self.liftings
        )
        then = " and ".join(_setting(each.key, value) for each, value in self.liftings)
        are, they = ("is", "It comes") if len(keys) == 1 else ("are", "They come")
        return f"{phrases.few(keys)} {are} masked while {now}. {they} into play with {then}."


def _setting(key: str, value: Any) -> str:
    return f"{key} = {'auto' if value is None else phrases.shown(phrases.label(value))}"


def masks_of(scenario: Scenario, changes: Sequence[tuple[str, Any]]) -> dict[str, Mask]:
    """For keys whose new value is proved to touch no rule, the nearest mask that the search finds.

    Of many keys, it looks only at those that a value given outright may mask.
    """
    every = parameters(scenario) if changes else []
    if most := (1 if len(dict(changes)) > MAX_SEARCHED else None):
        outright = {each.key for each in every if each.masked_by}
        changes = [change for change in changes if change[0] in outright]
    if not changes:
        return {}
    size = Equivalence(scenario).size
    work = min(_MAX_WORK, _MAX_RECORDS * (size + _WORK_TO_BUILD))

    @lru_cache(maxsize=_MAX_LIFTED)
    def lifted(overrides: tuple[tuple[str, Any], ...]) -> tuple[Scenario, Equivalence] | None:
        nonlocal work
        work -= _RECORDS_TO_LIFT * size + _WORK_TO_BUILD
        other = quietly_changed(scenario, dict(overrides))
        return None if other is None else (other, Equivalence(other, expected=True))

    def lets_through(mask: Mask, key: str, value: Any) -> bool:
        nonlocal work
        work -= _WORK_TO_BUILD
        # A user's rules may fail in any way on values that he never meant them to have.
        with suppress(Exception):
            if pair := lifted(tuple(mask.overrides.items())):
                other, equivalence = pair
                both = quietly_changed(other, {key: value})
                if both is not None and equivalence.can_prove and not equivalence.is_unread(both):
                    work -= size
                    return not equivalence.holds_for(both)
        return False

    found: dict[str, Mask] = {}
    # The changes take turns, so that one with no mask cannot use up the others' share.
    waiting = [(key, value, islice(_suspects(scenario, every, key, found), most)) for key, value in changes]
    while waiting and work > 0:
        key, value, suspects = turn = waiting.pop(0)
        if key in found or (mask := next(suspects, None)) is None:
            continue
        if lets_through(mask, key, value):
            found[key] = mask
        waiting.append(turn)
    return found


def _suspects(
    scenario: Scenario, every: Sequence[Parameter], key: str, found: Mapping[str, Mask]
) -> Iterator[Mask]:
    """The likeliest first: values given outright, a choice that the key names, then all the others."""
    outright = next((each.masked_by for each in every if each.key == key), ())
    if outright:
        yield Mask(tuple((each, None) for each in every if each.key in outright))
    parts = [fold(part) for part in key.split(".")]
    ranked = sorted(
        (
            (_remoteness(each, value, rank, parts), each, value)
            for each in every
            if each.key != key and each.kind != "limit"
            for rank, value in _alternatives(scenario, each)
        ),
        key=lambda entry: entry[0],
    )
    # As "forest" is in rules.terrains.forest.
    named = [(each, value) for _, each, value in ranked if isinstance(value, str) and fold(value) in parts]
    yield from (Mask((lifting,)) for lifting in named)
    tried = set()
    for _, parameter, alternative in ranked:
        # One mask often covers many changes, so those found meanwhile go ahead of the rest.
        for each, value in [*(mask.liftings[-1] for mask in found.values()), (parameter, alternative)]:
            if each.key != key and (each.key, value) not in tried:
                tried.add((each.key, value))
                yield Mask((*(lifting for lifting in named[:1] if lifting[0] is not each), (each, value)))


def _remoteness(each: Parameter, value: Any, rank: int, parts: Sequence[str]) -> tuple[bool, int, bool]:
    """What the user chose comes first, then what lies nearest, and the situation before the rules."""
    own = [fold(part) for part in each.key.split(".")]
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, parts, strict=False))))
    is_rule = is_under(each.key, "rules")
    # Two rules are not near just for being rules: their tables hold hundreds.
    steps = sum(not part.isdigit() for part in own[max(shared - is_rule, 0) :])
    return value != each.default, steps + min(rank, 2), is_rule


def _alternatives(scenario: Scenario, each: Parameter) -> Iterator[tuple[int, Any]]:
    """Values that could open a way, each with its place among the parameter's own."""
    if each.choices:
        others = [choice for choice in each.choices if choice != each.in_force]
        yield from enumerate(others)
    elif each.value is not None and (field := field_at(type(scenario), each.key)) and field.takes_none:
        yield 0, None
    elif isinstance(each.value, int | float) and each.value == 0:
        yield 1, 1
        if each.low is None or each.low < 0:
            yield 1, -1


def masked_differences(base: Scenario, variant: Scenario, keys: Sequence[str] | None = None) -> list[str]:
    """A sentence for each mask over a value in which the two differ. `keys` keeps to those."""
    if type(base) is not type(variant):
        return []
    before, named = {each.key: each.value for each in parameters(base)}, set(map(fold, keys or ()))
    undoings = [
        (each.key, before[each.key])
        for each in parameters(variant)
        if each.value != before.get(each.key, each.value) and (keys is None or fold(each.key) in named)
    ]
    equivalence = Equivalence(variant)
    idle = [
        (key, old)
        for key, old in undoings[:_MAX_DIFFERENCES]
        if (undone := quietly_changed(variant, {key: old})) and equivalence.holds_for(undone)
    ]
    return sentences(masks_of(variant, idle))


def flat_axes(every: Sequence[Case], found: Sequence[Estimates]) -> dict[str, list[str]]:
    """For each axis that moves no figure, what masks it."""
    cases = [
        (case.labels, case.scenario, figures.estimates)
        for case, figures in zip(every, found, strict=True)
        if figures.method and case.scenario is not None
    ]
    flat = {}
    for key in cases[0][0] if cases else ():
        by_others: dict[str, list[tuple[Scenario, Any]]] = {}
        for labels, scenario, figures in cases:
            by_others.setdefault(str({**labels, key: None}), []).append((scenario, figures))
        lines = [line for line in by_others.values() if len(line) > 1]
        if lines and all(figures == line[0][1] for line in lines for _, figures in line):
            flat[key] = masked_differences(lines[0][-1][0], lines[0][0][0])
    return flat


def sentences(masks: Mapping[str, Mask]) -> list[str]:
    """One for each mask, the one that covers most first."""
    keys: dict[str, list[str]] = {}
    for key, mask in masks.items():
        keys.setdefault(str(mask.overrides), []).append(key)
    return [masks[some[0]].sentence(some) for some in sorted(keys.values(), key=len, reverse=True)]

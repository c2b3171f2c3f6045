"""Warns of an override that changes nothing, because a value given outright stands in its way."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from montecarlo.engine.fields import field_at
from montecarlo.engine.likeness import Likeness
from montecarlo.engine.names import fold
from montecarlo.engine.overrides import flattened
from montecarlo.engine.params import Params
from montecarlo.engine.scenario import Scenario
from montecarlo.errors import InputError, InputWarning


def warn_of_masked_changes(before: Scenario, after: Scenario, changes: Mapping[str, Any]) -> None:
    """Only of values that `changes` name. Those that come with a sheet, or follow another, nobody set."""
    flat = flattened(type(after), changes)
    wholes = {key: value for key, value in flat.items() if _is_whole(after, key, value)}
    named = {_for_any_member(key) for key in flat.keys() - wholes.keys()}
    if named and wholes:
        # A change to a new character is measured from him, and not from the one he replaces.
        before = quietly_changed(before, wholes) or before
    for key, old, masks in _suspects(before, after, ""):
        undone = quietly_changed(after, {key: old}) if _for_any_member(key) in named else None
        # ST may be masked as a source of HP and still set the damage, so the rules themselves decide.
        with suppress(InputError):
            if undone is not None and Likeness(after).holds_for(undone):
                given = f"{' and '.join(masks)} {'is' if len(masks) == 1 else 'are'} given outright"
                warnings.warn(f"Setting {key} has no effect here: {given}.", InputWarning, stacklevel=3)


def quietly_changed(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario | None:
    """A copy that nobody asked for, so it warns of nothing. None if the rules forbid it."""
    with suppress(InputError), warnings.catch_warnings(action="ignore", category=InputWarning):
        return Params.replace(scenario, changes)
    return None


def _is_whole(scenario: Scenario, key: str, value: Any) -> bool:
    field = field_at(type(scenario), key)
    return field is not None and field.group is not None and not isinstance(value, Mapping)


def _for_any_member(key: str) -> tuple[str, ...]:
    return tuple(fold(part) for part in key.split(".") if not part.isdecimal())


def _suspects(before: Any, after: Any, prefix: str) -> Iterator[tuple[str, Any, list[str]]]:
    if before is after:
        return
    if isinstance(before, tuple) and isinstance(after, tuple) and len(before) == len(after):
        for number, pair in enumerate(zip(before, after, strict=True), start=1):
            yield from _suspects(*pair, f"{prefix}{number}.")
    elif isinstance(after, Params) and type(before) is type(after):
        for name in type(after).model_fields:
            old, new = getattr(before, name), getattr(after, name)
            masks = [
                prefix + outright
                for outright, sources in after.derived_from.items()
                if name in sources and getattr(after, outright) is not None
            ]
            if masks and old != new:
                yield prefix + name, old, masks
            yield from _suspects(old, new, f"{prefix}{name}.")

"""Warns of an override that changes nothing, because a value given outright stands in its way."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from montecarlo.engine.likeness import Likeness
from montecarlo.engine.params import Params
from montecarlo.engine.scenario import Scenario
from montecarlo.errors import InputError, InputWarning


def warn_of_masked_changes(before: Scenario, after: Scenario) -> None:
    for key, old, masks in _suspects(before, after, ""):
        # ST may be masked as a source of HP and still set the damage, so the rules themselves decide.
        with suppress(InputError):
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                undone = Params.replace(after, {key: old})
            if Likeness(after).holds_for(undone):
                given = f"{' and '.join(masks)} {'is' if len(masks) == 1 else 'are'} given outright"
                warnings.warn(f"Setting {key} has no effect here: {given}.", InputWarning, stacklevel=3)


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

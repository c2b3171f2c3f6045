"""Reads the values of --over."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from montecarlo.cli import options
from montecarlo.errors import InputError

if TYPE_CHECKING:
    from montecarlo.scenario import Params

_NUMBER = r"\s*([-+]?\d{1,18}(?:\.\d{1,12})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
_DASHED_RANGE = re.compile(r"(\d+) *(?:[-–—…:]|to) *(\d+)")


def parse_over(texts: Sequence[str], model: type[Params], option: str = "--over") -> dict[str, Any]:
    """Each KEY=VALUES as an axis: numbers, names and ranges with commas between, TOML, or a roster."""
    from montecarlo.balance.cases import keys_in
    from montecarlo.params.names import fold

    axes: dict[str, Any] = {}
    for key, text in (options.split_setting(text, option, "pace=1..6") for text in texts):
        if key in axes:
            raise InputError(f"{option} has {key} twice. Give all its values together, as in {key}=1,2,5..8.")
        items, first = options.comma_items(text), keys_in(model, key)[0]
        if fold(key) == fold("house_rules"):
            axes["rules"] = {name: _rules_of(name, model) for name in items}
        elif text.startswith(("[", "{")):
            axes[key] = options.parse_value(text)
        elif len(items) == 1 and not _RANGE.fullmatch(items[0]):
            axes[key] = next(_values(first, items, model))
        else:
            axes[key] = _values(first, items, model)
    return axes


def _rules_of(file: str, model: type[Params]) -> dict[str, Any]:
    from montecarlo.files import load_house_rules

    overrides = {} if file.casefold() == "none" else load_house_rules(file).overrides_for(model)
    return {key.removeprefix("rules."): value for key, value in overrides.items()}


def _values(key: str, items: Sequence[str], model: type[Params]) -> Iterator[Any]:
    """Lazily, so that a range too long to sweep is refused before it is listed."""
    from montecarlo.params.fields import field_at

    field = field_at(model, key)
    for item in items:
        if found := _RANGE.fullmatch(item):
            yield from _range(*(Decimal(part or 1) for part in found.groups()))
        elif re.match(r"[-+]?[\d.]+\s*\.\.", item):
            raise InputError(f"{item!r} is no range. Write 1..6, or 0..1:0.25 for steps of 0.25.")
        elif (found := _DASHED_RANGE.fullmatch(item)) and field and field.takes_number:
            raise InputError(f"{key}: Write the range {item!r} with two dots, as {found[1]}..{found[2]}.")
        else:
            yield options.parse_settings([f"{key}={item}"], model)[key]


def _range(first: Decimal, last: Decimal, step: Decimal) -> Iterator[float]:
    if not step:
        raise InputError("A range's step cannot be 0.")
    step, whole = step.copy_sign(last - first), first == int(first) and step == int(step)
    for count in range(int((last - first) / step) + 1):
        yield (int if whole else float)(first + count * step)

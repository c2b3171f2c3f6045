"""A parameter's value as a slider's stops, and as text to edit."""

import math
from typing import Any

from montecarlo.errors import InputError
from montecarlo.files.toml_reader import parse_toml
from montecarlo.files.toml_writer import toml_value
from montecarlo.params.inventory import Parameter

_LEAST_REACH, _MAX_STOPS = 5, 30


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def stops(value: float, *, whole: bool, low: float | None = None, high: float | None = None) -> list[float]:
    """Round numbers from about nothing to about double the value, within its bounds, and the value itself.

    >>> stops(2, whole=True, low=1)
    [1, 2, 3, 4, 5, 6, 7]
    >>> stops(0.25, whole=False, low=0.2, high=0.3)
    [0.2, 0.22, 0.24, 0.25, 0.26, 0.28, 0.3]
    """
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    reach = max(abs(value), _LEAST_REACH) if whole else abs(value) or min(10, high - low) or 1
    if whole and high - low <= _MAX_STOPS:
        reach = max(reach, high - low)
    step = 1 if whole and reach <= _MAX_STOPS else _round_step(reach / 10)
    first, last = max(low, value - reach), min(high, value + reach)
    counts = range(math.ceil(first / step - 1e-9), math.floor(last / step + 1e-9) + 1)
    rounded = (int(count * step) if whole else float(f"{count * step:.12g}") for count in counts)
    return sorted({value, *rounded})


def _round_step(about: float) -> float:
    power = 10.0 ** math.floor(math.log10(about))
    return power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= about * 1.001)


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = toml_value(value)
    return str(parse_toml(f"value = {text}")["value"]) if text.startswith('"') else text


def from_text(text: str, parameter: Parameter) -> Any:
    """What a scenario file would make of it, except that words need no quotes."""
    text = text.strip()
    if parameter.types == (str,) and not text.startswith(("[", "{")):
        return text
    try:
        return parse_toml(f"value = {text}")["value"]
    except InputError:
        return [] if not text and isinstance(parameter.in_force, tuple) else text

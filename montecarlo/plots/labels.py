"""Formats numbers and table values as a chart's labels."""

import math

import numpy as np


def name(value: object) -> str:
    """A parameter's value or an outcome.

    >>> name(True), name(3.0), name("old ice")
    ('yes', '3', 'old ice')
    """
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.10g}"
    return str(value)


def number(value: float, percent: bool = False, *, margin: float = 0.0, signed: bool = False) -> str:
    """About three digits, or as many as `margin` supports. A near certainty never reads 100%.

    >>> number(0.99996, percent=True), number(12345.6), number(2.3456, margin=0.4)
    ('99.996%', '12,346', '2.3')
    """
    scale, unit = (100, "%") if percent else (1, "")
    size, margin = abs(value) * scale, margin * scale
    if size == 0 or not math.isfinite(size):
        return f"{value + 0.0:g}{unit}"
    sign = "−" if value < 0 else ("+" if signed else "")
    if size < 1e-5:
        return f"{sign}{size:.0e}{unit}"
    first = -math.floor(math.log10(size))
    decimals = first + (2 if size >= 1 else 1)
    if 0 < margin < math.inf:
        decimals = max(first, min(decimals, -math.floor(math.log10(margin))))
    if percent and 1e-9 < 100 - size < 1:
        decimals = max(decimals, -math.floor(math.log10(100 - size)))
    digits = f"{size:,.{max(decimals, 0)}f}"
    return sign + (digits.rstrip("0").rstrip(".") if "." in digits else digits) + unit


def chance(value: float, *, margin: float = 0.0) -> str:
    """A percentage, or odds where that would be a row of zeros.

    >>> chance(0.005), chance(1 / 46656), chance(3e-8)
    ('0.5%', '1 in 47,000', '1 in 33 million')
    """
    if not 0 < value < 1e-4:
        return number(value, True, margin=margin)
    if value < 1e-12:
        return "under 1 in a trillion"
    odds = float(f"{1 / value:.2g}")
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if odds >= size:
            return f"1 in {odds / size:g} {word}"
    return f"1 in {odds:,.0f}"


def tick(value: float, _position: int | None = None, *, percent: bool = False, unit: str = "%") -> str:
    """An axis label, without the noise of floating point."""
    shown = round(value * 100 if percent else value, 13)
    return f"{shown + 0.0:,.10g}".replace("-", "−") + unit * percent

"""Numbers as text, for sentences, tables and charts, to the digits that their intervals support."""

from collections.abc import Sequence
from math import floor, inf, isfinite, isnan, log10

import numpy as np

from montecarlo.stats.intervals import Estimate

_EXACT_DIGITS = 4
_MAX_DECIMALS = 8  # past this, a row of zeros or nines is harder to read than 1e-09 or ">"
_LEAST_PERCENT = 10.0**-_MAX_DECIMALS


def format_estimate(estimate: Estimate, *, percent: bool = False, unit: str = "") -> str:
    """A figure for a sentence, with its interval unless it is exact.

    >>> format_estimate(Estimate(0.0993, 0.0975, 0.1012), percent=True)
    '9.9% (9.8% to 10.1%)'
    >>> format_estimate(Estimate(342.61, 342.39, 342.83), unit="s")
    '342.6 s (342.4 to 342.8)'
    >>> format_estimate(Estimate(1234.567, 1234.567, 1234.567), unit="yd")
    '1,235 yd'
    """
    value, low, high = estimate
    figure, low_text, high_text = format_figures(estimate, percent=percent)
    if isnan(value):
        return figure
    text = f"{figure} {unit}" if unit else figure
    if low == high or (isnan(low) and isnan(high)):
        return text
    return f"{text} ({low_text} to {high_text})"


def format_figures(estimate: Estimate, *, percent: bool = False) -> tuple[str, str, str]:
    """The estimate and the two ends of its interval, for the cells of a table.

    >>> format_figures(Estimate(0.0, 0.0, 0.000038), percent=True)
    ('0%', '0%', '0.004%')
    """
    value, low, high = (float(figure) * (100 if percent else 1) for figure in estimate)
    half_width = (high - low) / 2
    decimals = _decimals(half_width, 1) if isfinite(half_width) and half_width > 0 else None
    # When the interval spans 0 the sign is in doubt anyway, and a small figure may round to 0.
    keep_sign = not low < 0 < high
    first, second, third = (_figure(figure, decimals, percent, keep_sign) for figure in (value, low, high))
    return first, second, third


def as_label(value: object) -> str:
    """A parameter's value or an outcome.

    >>> as_label(True), as_label(3.0), as_label("old ice")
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
    if size == 0 or not isfinite(size):
        return f"{value + 0.0:g}{unit}"
    sign = "−" if value < 0 else ("+" if signed else "")
    if size < 1e-5:
        return f"{sign}{size:.0e}{unit}"
    first = -floor(log10(size))
    decimals = first + (2 if size >= 1 else 1)
    if 0 < margin < inf:
        decimals = max(first, min(decimals, -floor(log10(margin))))
    if percent and 1e-9 < 100 - size < 1:
        decimals = max(decimals, -floor(log10(100 - size)))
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
    return f"{shown + 0.0:,.10g}".replace("-", "−") + (unit if percent else "")


def whole_percent(chance: float) -> str:
    """Whole percents are what a table can use, but what may happen must not read as never or always.

    >>> [whole_percent(each) for each in (0, 0.0011, 0.00002, 0.625, 0.9954, 1)]
    ['0%', '0.1%', '<0.1%', '63%', '99.5%', '100%']
    """
    rare = round(min(chance, 1 - chance), 12)
    if 0 < rare < 0.0005:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{chance:.1%}" if 0 < rare < 0.0095 else f"{floor(round(100 * chance, 9) + 0.5)}%"


def shared_decimals(found: Sequence[Estimate]) -> int:
    """For a table of figures: two digits of the least, and none that is always 0."""
    sizes = [abs(each.estimate) for each in found if round(each.estimate, 9)]
    most = min(max(1 - floor(log10(min(sizes, default=1))), 0), 3)
    return next(n for n in range(most + 1) if all(round(size, n) == round(size, most) for size in sizes))


def _decimals(value: float, digits: int) -> int:
    """The decimal places that show this many significant digits."""
    return max(0, digits - 1 - floor(log10(abs(value))))


def _figure(value: float, decimals: int | None, percent: bool, keep_sign: bool) -> str:
    """`decimals` is None for an exact figure."""
    if isnan(value):
        return "n/a"
    suffix = "%" if percent else ""
    if value == 0 or not isfinite(value) or (percent and abs(value) == 100):
        return f"{value:z.0f}{suffix}"
    exact = decimals is None
    if exact and percent and 0 < value < _LEAST_PERCENT:
        return f"<{_LEAST_PERCENT:.{_MAX_DECIMALS}f}%"
    places = _decimals(value, _EXACT_DIGITS) if decimals is None else decimals
    if keep_sign and round(value, places) == 0:
        places = _decimals(value, 1)
    if places > _MAX_DECIMALS and abs(value) < 1e-5:
        return f"{value:.{_EXACT_DIGITS if exact else 2}g}{suffix}"
    if percent and abs(value) < 100 and round(abs(value), places) == 100:
        places = _decimals(100 - abs(value), 1)
        if places > _MAX_DECIMALS:
            return f"{'>' if value > 0 else '<-'}99.{'9' * _MAX_DECIMALS}%"
    text = f"{value:z,.{places}f}"
    return (text.rstrip("0").rstrip(".") if exact and places else text) + suffix

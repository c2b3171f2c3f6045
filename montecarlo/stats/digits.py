"""Print a figure to the digits that its interval supports."""

from math import floor, isfinite, isnan, log10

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

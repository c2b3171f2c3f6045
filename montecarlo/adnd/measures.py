"""Lengths and shares, held as exact fractions so that a boundary falls where the table puts it."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any

from pydantic import BeforeValidator

from montecarlo.errors import InputError

INCHES_A_FOOT, FEET_A_MILE = 12, 5280
_DECIMALS_THAT_STAND_FOR_TWELFTHS = range(2, 10)


def exact(number: float) -> Fraction:
    """The fraction that a number stands for. A twelfth rounded to two or more places is that twelfth.

    >>> [str(exact(number)) for number in (0.67, 1.333, 4 / 3 + 1 / 6, 0.66, 1.999)]
    ['2/3', '4/3', '3/2', '33/50', '1999/1000']
    """
    twelfths = Fraction(round(number * 12), 12)
    if any(round(float(twelfths), places) == number for places in _DECIMALS_THAT_STAND_FOR_TWELFTHS):
        return twelfths
    return Fraction(number).limit_denominator(1_000_000)


def in_words(feet: Fraction) -> str:
    """A length as a referee would say it.

    >>> [in_words(Fraction(inches, 12)) for inches in (24, 27, 8, 0)]
    ['2 ft', '2 ft 3 in', '8 in', '0 ft']
    """
    whole, inches = divmod(round(feet * INCHES_A_FOOT, 2), INCHES_A_FOOT)
    if not inches:
        return f"{whole:,} ft"
    return f"{whole:,} ft {float(inches):g} in" if whole else f"{float(inches):g} in"


def _share(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    with suppress(ValueError, ZeroDivisionError):
        if re.fullmatch(r"[\d./ ]{1,30}", value):
            return float(Fraction(value.replace(" /", "/").replace("/ ", "/")))
    raise InputError(f'{value[:30]!r} is not a share. Write a number or a fraction, such as 0.5 or "2/3".')


Share = Annotated[float, BeforeValidator(_share)]

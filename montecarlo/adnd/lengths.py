"""Lengths and shares, held as exact fractions so that a boundary falls where the table puts it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from montecarlo.adnd.scale import Unmarked
from montecarlo.adnd.tables import MAX_FEET, MAX_LENGTH
from montecarlo.dice import Dice
from montecarlo.errors import InputError
from montecarlo.params.units import measure

INCHES_A_FOOT, FEET_A_MILE = 12, 5280
_DECIMALS_THAT_STAND_FOR_TWELFTHS = range(2, 10)
# The rules of fit are worked out for every total that a width or a height can roll.
_MAX_TOTALS = 2000
_A_DIE = re.compile(r"(?<![a-z])d(?![a-z])", re.IGNORECASE)
_UNIT = re.compile(r"""(?<![a-z])(?!k[hl]$|d[hl]$)(?:[a-z]{2,}|m)\.?$|["'″′”’]$""", re.IGNORECASE)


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


def rounds_in_words(rounds: Fraction) -> str:
    return "1 round" if rounds == 1 else f"{round(float(rounds), 2):,.10g} rounds"


def _share(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    with suppress(ValueError, ZeroDivisionError):
        if re.fullmatch(r"[\d./ ]{1,30}", value):
            return float(Fraction(value.replace(" /", "/").replace("/ ", "/")))
    raise InputError(f'{value[:30]!r} is not a share. Write a number or a fraction, such as 0.5 or "2/3".')


Share = Annotated[float, BeforeValidator(_share)]


@dataclass(frozen=True)
class Size:
    """A length that is so many `unit`s of feet as the dice show. A fixed one has dice that show 1."""

    dice: Dice
    unit: Fraction

    @classmethod
    def of(cls, given: float | str) -> "Size":
        """From feet, or from text such as "18 in", "1d4+1" or "2d6+12 in"."""
        if not isinstance(given, str) or not _A_DIE.search(given):
            return cls(Dice(1), exact(measure(given, "ft") if isinstance(given, str) else given))
        unit = _UNIT.search(given.strip())
        dice = given.strip()[: unit.start()] if unit else given
        return cls(Dice(dice), exact(measure(f"1 {unit[0] if unit else 'ft'}", "ft")))

    def feet(self, total: int) -> Fraction:
        return max(total, 0) * self.unit

    @property
    def is_fixed(self) -> bool:
        return self.dice.min == self.dice.max


def _length_or_dice(most: int, most_span: int, value: Any) -> float | str:
    text = str(value) if isinstance(value, Dice | str) else None
    if text is not None and _A_DIE.search(text):
        size = Size.of(text)
        if size.feet(size.dice.max) > most or size.dice.max - size.dice.min > most_span:
            raise InputError(f"{text!r} is too large: dice may reach {most:,} ft, and span {most_span:,}.")
        return text.strip()
    feet = value if text is None else measure(text, "ft")
    if isinstance(feet, bool) or not isinstance(feet, int | float) or not 0 <= feet <= most:
        raise InputError(
            f"{value!r} will not do. Write from 0 to {most:,} ft, or text such as "
            '"18 in", "1d4+1" or "2d6+12 in".'
        )
    return float(feet)


Clearance = Annotated[float | str, BeforeValidator(partial(_length_or_dice, MAX_FEET, _MAX_TOTALS))]
Distance = Annotated[float | str, BeforeValidator(partial(_length_or_dice, MAX_LENGTH, MAX_LENGTH)), Unmarked]

"""Lengths, weights and times as people write them: 10, "10 in", "25 cm", "1 1/2 ft", "5' 6\\""."""

import math
import re
import unicodedata
from fractions import Fraction
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from montecarlo.errors import InputError, UnknownNameError, suggest

_CM, _KG = Fraction(100, 254), Fraction(100_000_000, 45_359_237)


def _sizes(by_names: dict[str, Fraction | int]) -> dict[str, Fraction]:
    return {name: Fraction(size) for names, size in by_names.items() for name in names.split()}


_KINDS = (
    _sizes(
        {
            "in ins inch inches \" ” ′′ '' ’’": 1,
            "ft foot feet ' ′ ’": 12,
            "yd yds yard yards": 36,
            "mi mile miles": 63_360,
            "mm millimetre millimetres millimeter millimeters": _CM / 10,
            "cm centimetre centimetres centimeter centimeters": _CM,
            "m metre metres meter meters": _CM * 100,
            "km kilometre kilometres kilometer kilometers": _CM * 100_000,
        }
    ),
    _sizes(
        {
            "lb lbs pound pounds": 1,
            "oz ounce ounces": Fraction(1, 16),
            "kg kgs kilo kilos kilogram kilograms": _KG,
            "g gram grams": _KG / 1000,
        }
    ),
    _sizes({"s sec secs second seconds": 1, "min mins minute minutes": 60, "h hr hrs hour hours": 3600}),
    _sizes({"° deg degree degrees": 1}),
)
_AMOUNT = r"(?:(\d+)[ -]+)?(\d+)/(\d+)|(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*[.,]?\d+)"
_TERM = re.compile(rf"\s*(?:{_AMOUNT})\s*([^\d\s.,/-]*)\.?,?")
_LONGEST = 60
_TYPED_UNITS = ("ft", "in", "km", "m", "cm", "mm", "kg", "g", "s")


def measure(text: str, unit: str) -> float:
    """The amount in `unit`, which a bare number is taken to be in.

    >>> measure("1 1/2 ft", "in"), measure("25,4 cm", "in"), measure("1 h 30 min", "min")
    (18.0, 10.0, 90.0)
    """
    sizes = next(kind for kind in _KINDS if unit in kind)
    sign, rest = _signed(text)
    terms = []
    while rest and len(text) <= _LONGEST and (term := _TERM.match(rest)):
        terms.append(term)
        rest = rest[term.end() :]
    if rest or not terms or (len(terms) > 1 and not all(term[5] for term in terms)):
        raise InputError(
            f'{text[:_LONGEST]!r} is not an amount. Write a number, or one such as "1 1/2 {unit}".'
        )
    total = Fraction(0)
    for term in terms:
        if (term[5] or unit) not in sizes:
            raise UnknownNameError(f"{term[5]!r} in {text!r} is no unit for this. {suggest(term[5], sizes)}")
        total += _amount(text, term) * sizes[term[5] or unit]
    return float(sign * total / sizes[unit])


def amount_text(value: float, unit: str) -> str:
    """An amount to read. One that is round only in another unit was typed in that, and is shown so.

    >>> amount_text(measure("14 kg", "lb"), "lb"), amount_text(12.5, "lb"), amount_text(1 / 3, "yd/s")
    ('14 kg (30.9 lb)', '12.5 lb', '0.3333 yd/s')
    """

    def is_round(amount: float) -> bool:
        return math.isclose(amount, round(amount, 3), rel_tol=1e-11)

    if is_round(value) or math.isclose(value, float(f"{value:.6g}"), rel_tol=1e-11):
        return f"{value:.15g} {unit}".rstrip()
    sizes = next((kind for kind in _KINDS if unit in kind), {})
    for other in filter(sizes.__contains__, _TYPED_UNITS):
        amount = float(value * sizes[unit] / sizes[other])
        if is_round(amount) and abs(amount) >= 1:
            return f"{amount:.10g} {other} ({_rounded(value, 3)} {unit})"
    return f"{_rounded(value, 4)} {unit}".rstrip()


def _rounded(value: float, digits: int) -> str:
    return f"{value:.{digits}g}" if abs(value) < 10 ** (digits - 1) else f"{value:.0f}"


def plain_number(text: str) -> float | None:
    """The number, if the text is one with no unit. "12/12" and "2/4" are more often pairs, so they are not.

    >>> plain_number("5,25"), plain_number("5¼"), plain_number("−2"), plain_number("12/12")
    (5.25, 5.25, -2.0, None)
    """
    sign, rest = _signed(text)
    if re.fullmatch(r"\d{1,20}([.,]\d{1,20})?e[-+]?\d{1,2}", rest):
        return sign * float(rest.replace(",", "."))
    term = re.fullmatch(_AMOUNT, rest) if len(text) <= _LONGEST else None
    return None if term is None or (term[2] and not term[1]) else float(sign * _amount(text, term))


def is_unit(name: str) -> bool:
    return any(name.casefold().removesuffix(".") in kind for kind in _KINDS)


def is_same_unit(one: str, other: str) -> bool:
    one, other = (name.casefold().removesuffix(".") for name in (one, other))
    return one == other or any(one in kind and kind[one] == kind.get(other) for kind in _KINDS)


def has_unit(text: str) -> bool:
    term = _TERM.match(_signed(text)[1])
    return term is not None and is_unit(term[5])


def _signed(text: str) -> tuple[int, str]:
    # NFKC would make digits of footnote marks: 10² is not 102.
    spaced = re.sub("[²³¹⁰-⁹]", "/", re.sub(r"([¼-¾⅐-⅞])", r" \1", text[: _LONGEST + 1]))
    plain = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", spaced)).replace("⁄", "/").casefold().strip()
    plain = re.sub(r"^[-+]?\d{1,3}( \d{3})+(?![\d/])", lambda digits: digits[0].replace(" ", ""), plain)
    return (-1, plain[1:].lstrip()) if plain.startswith("-") else (1, plain.removeprefix("+").lstrip())


def _amount(text: str, term: re.Match[str]) -> Fraction:
    whole, above, below, decimal = term.group(1, 2, 3, 4)
    if decimal is None:
        if not int(below):
            raise InputError(f"{text!r} divides by zero.")
        if int(above) > int(below) and len(above) > 1:
            raise InputError(f"{text!r} may have lost a space. Write a decimal, or a fraction as in 1 1/2.")
        return int(whole or 0) + Fraction(int(above), int(below))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", decimal):
        raise InputError(
            f"The comma in {text!r} could mark thousands or decimals. "
            f"Write {decimal.replace(',', '')} or {decimal.replace(',', '.')}."
        )
    marks_thousands = decimal.count(",") > 1 or "." in decimal
    return Fraction(decimal.replace(",", "" if marks_thousands else "."))


def _read(unit: str, value: Any) -> Any:
    return measure(value, unit) if isinstance(value, str) else value


Inches = Annotated[float, BeforeValidator(partial(_read, "in"))]
Feet = Annotated[float, BeforeValidator(partial(_read, "ft"))]
Yards = Annotated[float, BeforeValidator(partial(_read, "yd"))]
Pounds = Annotated[float, BeforeValidator(partial(_read, "lb"))]
Minutes = Annotated[float, BeforeValidator(partial(_read, "min"))]
Seconds = Annotated[float, BeforeValidator(partial(_read, "s"))]
WholeSeconds = Annotated[int, BeforeValidator(partial(_read, "s"))]

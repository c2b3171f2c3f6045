"""Damage as character sheets write it: "sw+1 cut", "thr imp", "2d-1 pi+", "1d+2(2) cr"."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import CoreSchema, core_schema

from montecarlo.dice import Dice, plain_text
from montecarlo.errors import InputError, UnknownNameError, suggest

# What each type multiplies the damage that gets through armour by.
WOUNDING = {"cr": 1, "cut": 1.5, "imp": 2, "pi-": 0.5, "pi": 1, "pi+": 1.5, "pi++": 2, "burn": 1}
TYPES = tuple(WOUNDING)
PIERCING = ("pi-", "pi", "pi+", "pi++")
_LONG_NAMES = {
    "crushing": "cr", "cutting": "cut", "impaling": "imp", "piercing": "pi", "burning": "burn",
    "small piercing": "pi-", "large piercing": "pi+", "huge piercing": "pi++",
}  # fmt: skip
_WITHOUT_RULES = re.compile(
    r"(?<![a-z])(tox(ic)?|cor(r|rosion)?|fat(igue)?|aff|spec(ial)?|ex|exp|follow)(?![a-z])"
)
_LONGEST = 200
_FORM = re.compile(
    r"(?!\([0-9.]+\))(?P<amount>.+?) ?(?:\( ?(?P<divisor>[0-9]*[.,]?[0-9]+) ?\))? ?"
    r"(?:(?<![a-z])|(?<=[0-9]d))(?P<type>(?!d)(?:small |large |huge )?[a-z]{2,} ?[+-]{0,2})\.?"
)
_FROM_ST = re.compile(r"(?P<base>sw(?:ing)?|thr(?:ust)?) ?(?P<rest>[+-][-+\dd ]+)?")

# From this ST: thrust and swing.
_BY_ST = {
    0: "1d-6 1d-5", 3: "1d-5 1d-4", 5: "1d-4 1d-3", 7: "1d-3 1d-2", 9: "1d-2 1d-1", 10: "1d-2 1d",
    11: "1d-1 1d+1", 12: "1d-1 1d+2", 13: "1d 2d-1", 14: "1d 2d", 15: "1d+1 2d+1", 16: "1d+1 2d+2",
    17: "1d+2 3d-1", 18: "1d+2 3d", 19: "2d-1 3d+1", 20: "2d-1 3d+2", 21: "2d 4d-1", 22: "2d 4d",
    23: "2d+1 4d+1", 24: "2d+1 4d+2", 25: "2d+2 5d-1", 26: "2d+2 5d", 27: "3d-1 5d+1", 29: "3d 5d+2",
    31: "3d+1 6d-1", 33: "3d+2 6d", 35: "4d-1 6d+1", 37: "4d 6d+2", 39: "4d+1 7d-1", 45: "5d 7d+1",
    50: "5d+2 8d-1", 55: "6d 8d+1", 60: "7d-1 9d", 65: "7d+1 9d+2", 70: "8d 10d",
}  # fmt: skip
_REGULAR_FROM = 80


def types_named(name: str) -> tuple[str, ...]:
    """The types of damage that a word covers. Armour against piercing is against every size of it."""
    plain = " ".join(name.casefold().split())
    kind = _LONG_NAMES.get(plain, plain)
    return PIERCING if kind == "pi" else (kind,) if kind in TYPES else ()


def basic_damage(st: int) -> tuple[Dice, Dice]:
    """Thrust and swing for a ST.

    >>> [str(dice) for dice in basic_damage(13)]
    ['1d', '2d-1']
    """
    if st >= _REGULAR_FROM:
        return Dice(f"{st // 10 + 1}d"), Dice(f"{st // 10 + 3}d")
    rows = list(_BY_ST)
    thrust, swing = _BY_ST[rows[max(bisect_right(rows, st) - 1, 0)]].split()
    return Dice(thrust), Dice(swing)


@dataclass(frozen=True)
class Damage:
    """Dice, added to thrust or swing if it has a base, with a type and an armour divisor."""

    base: Literal["", "thr", "sw"]
    dice: Dice
    type: str
    divisor: float = 1

    @classmethod
    def parse(cls, text: Any) -> "Damage":
        if isinstance(text, Damage):
            return text
        plain = " ".join(plain_text(text).casefold().split()) if isinstance(text, str) else ""
        form = _FORM.fullmatch(plain) if len(plain) <= _LONGEST else None
        if other := _WITHOUT_RULES.search(plain[:_LONGEST]):
            raise InputError(
                f"No rule here covers {other[0]!r} in {text[:_LONGEST]!r}. "
                f"Give dice and one of {', '.join(TYPES)}."
            )
        if form is None or _FROM_ST.fullmatch(plain):
            raise InputError(
                f"{str(text)[:_LONGEST]!r} is not damage. Give dice and a type ({', '.join(TYPES)}), "
                'as in "1d+1 cut" or "sw+1 cut".'
            )
        typed = re.sub(r" (?![a-z])", "", form["type"])
        kind = _LONG_NAMES.get(typed, typed)
        if kind not in TYPES:
            raise UnknownNameError(f"{typed!r} in {text!r} is no damage type. {suggest(typed, TYPES)}")
        divisor = float((form["divisor"] or "1").replace(",", "."))
        if not 0.01 <= divisor <= 1000:
            raise InputError(f"The armour divisor in {text!r} must be from 0.01 to 1000.")
        if from_st := _FROM_ST.fullmatch(form["amount"]):
            base: Literal["thr", "sw"] = "sw" if from_st["base"].startswith("sw") else "thr"
            return cls(base, Dice((from_st["rest"] or "0").removeprefix("+")), kind, divisor)
        return cls("", Dice(form["amount"]), kind, divisor)

    def rolled_with(self, thrust: Dice, swing: Dice) -> Dice:
        """The dice that it comes to, for someone with this thrust and swing."""
        if not self.base:
            return self.dice
        base = swing if self.base == "sw" else thrust
        return base + self.dice.min if self.dice.min == self.dice.max else Dice(f"{base}{self._signed}")

    @property
    def _signed(self) -> str:
        text = str(self.dice)
        return "" if text == "0" else text if text.startswith("-") else f"+{text}"

    def __str__(self) -> str:
        divisor = "" if self.divisor == 1 else f"({self.divisor:g})"
        return f"{self.base + self._signed if self.base else self.dice}{divisor} {self.type}"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        as_text = core_schema.to_string_ser_schema(when_used="always")
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=as_text)

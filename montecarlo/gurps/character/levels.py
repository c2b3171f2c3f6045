"""Skill levels as GURPS writes them: a number such as 14, or a relative level such as "DX+2"."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator

from montecarlo.dice import plain_text
from montecarlo.errors import InputError

ATTRIBUTES = {"st": "ST", "dx": "DX", "iq": "IQ", "ht": "HT", "per": "Per"}
MAX_LEVEL = 100
_AVERAGE_SCORE = 10
_RELATIVE = re.compile(rf"({'|'.join(ATTRIBUTES)}) ?(?:([+-]) ?([0-9]{{1,3}}))?")


class RelativeLevel(int):
    """A level that remembers its attribute. Rules use it as a number, and `Character` keeps it in step.

    >>> level = RelativeLevel("dx", 2).at({"dx": 12})
    >>> level, level.written
    (14, 'DX+2')
    """

    attribute: str
    offset: int

    def __new__(cls, attribute: str, offset: int, score: int = _AVERAGE_SCORE) -> Self:
        self = super().__new__(cls, score + offset)
        self.attribute, self.offset = attribute, offset
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.attribute, self.offset, self - self.offset)

    def at(self, scores: Mapping[str, int]) -> "RelativeLevel":
        return RelativeLevel(self.attribute, self.offset, scores[self.attribute])

    @property
    def written(self) -> str:
        return f"{ATTRIBUTES[self.attribute]}{self.offset:+}"


def in_step(level: Any, scores: Mapping[str, int]) -> Any:
    """The level for someone with these attribute scores."""
    return level.at(scores) if isinstance(level, RelativeLevel) else level


def _read(value: Any, as_number: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, RelativeLevel):
        return value
    if not isinstance(value, str) or not value.strip()[:1].isalpha():
        return as_number(value)
    form = _RELATIVE.fullmatch(plain_text(value).casefold())
    if form is None:
        raise InputError(
            f"{value[:40]!r} is not a level. Give a whole number, or one that follows "
            f'{", ".join(ATTRIBUTES.values())}, as in "DX+2".'
        )
    return RelativeLevel(form[1], int(form[2] + form[3]) if form[2] else 0)


def _written(level: int) -> Any:
    return level.written if isinstance(level, RelativeLevel) else level


SkillLevel = Annotated[int, WrapValidator(_read), PlainSerializer(_written)]

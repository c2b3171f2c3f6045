"""What a cell's number format writes round its value, as 0" kg" does."""

import operator
import re
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|(?<=[0#?.])E[-+]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<>|[<>]?=|[<>]) *(-?\d+(?:\.\d+)?)\]")
_TESTS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip
_PLACES = ("0", "#", "?", "@", "general")


class Shown(NamedTuple):
    """A value as its format shows it, but not rounded."""

    before: str
    value: str
    after: str
    # Whether the format puts words among the digits, as one that shows 510 as 5'10" does.
    is_cut: bool = False

    def __str__(self) -> str:
        return f"{self.before}{self.value}{self.after}".strip()


def shown_as(value: float | str, code: str) -> Shown:
    """The value under a format code.

    >>> str(shown_as(20.5, '0" kg"')), str(shown_as(0.25, "0%")), str(shown_as(1500, '0.0," km"'))
    ('20.5 kg', '25%', '1.5 km')
    """
    tokens = _section(value, _sections(code))
    places = [place for place, token in enumerate(tokens) if token.casefold() in _PLACES]
    if not places:
        return Shown("", value if isinstance(value, str) else f"{value:.15g}", "")
    before, among, after = tokens[: places[0]], tokens[places[0] : places[-1]], tokens[places[-1] + 1 :]
    if not isinstance(value, str):
        # Each comma that ends the digits divides by a thousand.
        thousands = next((place for place, token in enumerate(after) if token != ","), len(after))
        value = f"{value * 100 ** ('%' in tokens) / 1000**thousands:.13g}"
    if "/" in among or after[:1] == ["/"]:  # a fraction may have a fixed denominator
        after = list(dropwhile(lambda token: token == "/" or token.isdecimal(), after))
    words = (token for token in among if token.upper() not in ("E+", "E-"))
    is_cut = re.search(r"[^\W\d]|['\"′″]", "".join(map(_literal, words))) is not None
    return Shown("".join(map(_literal, before)), value, "".join(map(_literal, after)), is_cut)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section(value: float | str, sections: list[list[str]]) -> list[str]:
    """The sections are for positive numbers, negative ones, zero and text, unless they have conditions."""
    if isinstance(value, str):
        return sections[-1] if "@" in sections[-1] else []
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        pairs = zip(sections, conditions, strict=True)
        return next((each for each, test in pairs if not test or _TESTS[test[1]](value, float(test[2]))), [])
    place = 0 if value > 0 else 1 if value < 0 else 2
    return sections[place if place < len(sections) and "@" not in sections[place] else 0]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, then its locale
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*.,":  # a colour, a condition, padding or a separator
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')

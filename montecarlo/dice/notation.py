"""The parser of dice notation.

roll    = sum [("<" | "<=" | "=" | ">=" | ">") sum]
sum     = [sign] product {sign product}
product = factor {("x" | "*") factor}
factor  = number | "(" roll ")" | (dice | "{" roll {"," roll} "}") {keep} ["cs" test]
dice    = [number] "d" [number | "%" | "f" | "{" faces "}"] [("ro" | "rr") test] [("!" | "!!") [test]]
keep    = ("k" | "kh" | "kl" | "dh" | "dl") [number]
test    = ["=" | ">=" | "<="] number
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from montecarlo.dice import limits, refusals, tables
from montecarlo.dice.die import Die, FaceTest
from montecarlo.dice.formula import Formula, Keep, checked
from montecarlo.dice.limits import require_at_most
from montecarlo.dice.typography import BLANK_OPENS, plain_text
from montecarlo.errors import InputError

_DICE = re.compile(r"(?P<size>[0-9]+)? ?d(?: ?(?P<sides>[0-9]+|%)|(?P<fudge>f)|\{(?P<faces>[^{}]*)\})?")
_FACES = re.compile(r" ?([-+]?[0-9]+)(?: ?\.\. ?([-+]?[0-9]+))? ?")
_REROLL, _EXPLOSION, _COUNT = re.compile(" ?(r[or])"), re.compile(" ?(!!?)"), re.compile(" ?(cs)")
_KEEP = re.compile(r" ?(k[hl]?|d[hl]) ?([0-9]+)?")
_TEST = re.compile(r"(?P<gap> )?(?:(?P<relation>[<>=]=?) ?(?P<signed>-?[0-9]+)|(?P<bare>[0-9]+))")
_RELATION = re.compile(r" ?([<>=]=?) ?")
_NUMBER = re.compile(r"[0-9]+")
_LOST_SIGN = re.compile(r"([0-9]+d) ([1-5])")  # copying from a PDF can drop the dash of 1d-2
_SYMBOLS = str.maketrans({"≤": "<=", "≥": ">=", "\u2a7d": "<=", "\u2a7e": ">=", "×": "*", "…": ".."})


class Reading(NamedTuple):
    formula: Formula
    # Whether the text leaves out a die's six sides, as GURPS does.
    shorthand: bool
    warnings: tuple[str, ...]


def parse(text: str) -> Reading:
    if BLANK_OPENS in text:
        raise InputError(
            "Dice text is the same in every trial, so it cannot hold a column. Add a bonus afterwards: "
            '`dice.roll("1d6", label) + bonus`. For a number of dice that varies, write '
            '`dice.pool("1d6", label, size=count).total`. For dice of several sizes, roll each under its '
            "own `with mc.when(...):`."
        )
    try:
        require_at_most(len(text), limits.MAX_LENGTH, "characters")
        return _parse_plain(plain_text(text.translate(_SYMBOLS)).lower())
    except InputError as error:
        raise InputError(f"Cannot read {refusals.quoted(text)} as dice: {error}") from None


@lru_cache(maxsize=1024)
def _parse_plain(text: str) -> Reading:
    try:
        return _Reader(text).read()
    except _UnexpectedError as error:
        raise InputError(refusals.diagnosis(text, error.rest, _reads)) from None


def _reads(text: str) -> bool:
    try:
        _Reader(text).read()
    except InputError:
        return False
    return True


class _UnexpectedError(InputError):
    """The grammar has no place for the rest of the text."""

    def __init__(self, rest: str) -> None:
        self.rest = rest


class _Reader:
    """Recursive descent over plain, lower-case text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.shorthand = False
        self.warnings: list[str] = []

    def read(self) -> Reading:
        refusals.refuse_range(self.text)
        formula = checked(self._roll(depth=0))
        if self._rest():
            raise _UnexpectedError(self._rest())
        return Reading(formula, self.shorthand, tuple(self.warnings))

    def _rest(self) -> str:
        return self.text[self.at :].lstrip()

    def _take(self, symbols: str) -> str:
        """Step over the next character if it is one of these."""
        if self.text.startswith(" ", self.at):
            self.at += 1
        symbol = self.text[self.at : self.at + 1]
        if symbol and symbol in symbols:
            self.at += 1
            return symbol
        return ""

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _roll(self, depth: int) -> Formula:
        start = self.at
        left = self._sum(depth)
        written = self.text[start : self.at].strip()
        is_bare = left.lone is not None and not written.endswith(")")
        if not (match := self._match(_RELATION)):
            return left
        relation, right = match[1].replace("==", "="), self._sum(depth)
        target = self.text[match.end() : self.at].strip()
        if relation in ("<", ">") and bool(left.terms) != bool(right.terms):
            number = (right if left.terms else left).constant
            can_count = is_bare and "cs" not in written
            raise refusals.strict_total(written, relation, target, number, bool(left.terms), can_count)
        if relation == ">=" and is_bare and tables.may_be_counted(left, right):
            self.warnings.append(refusals.total_or_count(written, target, right.constant))
        return Formula((tables.tested(checked(left), relation, checked(right)),))

    def _sum(self, depth: int) -> Formula:
        require_at_most(depth, limits.MAX_NESTING, "brackets inside one another")
        start = self.at
        total = Formula()
        sign = self._take("+-") or "+"
        while sign:
            term = self._product(depth, after_dice=start if total.terms else None)
            total = total.plus(term.scaled(-1 if sign == "-" else 1))
            sign = self._take("+-")
            if sign == "+" and self._take("-"):  # 1d6+-1, as a template with a negative bonus writes it
                sign = "-"
        return total

    def _product(self, depth: int, after_dice: int | None) -> Formula:
        """`after_dice` is where the enclosing sum starts, if it has had dice already."""
        start = self.at
        bracketed = self._rest().startswith("(")
        product = self._factor(depth)
        while sign := self._take("x*"):
            sign_at = self.at - 1
            factor = self._factor(depth)
            term = self.text[start:sign_at].strip()
            if product.terms and factor.terms:
                raise InputError("dice can be multiplied by a number, but not by other dice.")
            if after_dice is not None and not bracketed and not factor.terms:
                before, times = self.text[after_dice:start], self.text[sign_at : self.at].strip()
                raise InputError(
                    "GURPS tools multiply the whole roll and arithmetic only the last part. "
                    f"Add brackets: ({before}{term}){times} or {before}({term}{times})."
                )
            if sign == "x" and re.fullmatch(rf"(?:[2-9]|[0-9]{{2,}}) ?d ?{factor.constant}(?:[kd].*)?", term):
                self.warnings.append(refusals.times_or_explosion(term, factor.constant))
            product = factor.scaled(product.constant) if factor.terms else product.scaled(factor.constant)
        return product

    def _factor(self, depth: int) -> Formula:
        if self._take("("):
            inner = self._roll(depth + 1)
            if not self._take(")"):
                raise _UnexpectedError(self._rest())
            return inner
        if self._take("{"):
            return self._group(depth + 1)
        if match := self._match(_DICE):
            return self._pool(match)
        if match := self._match(_NUMBER):
            return Formula(constant=int(match[0]))
        raise _UnexpectedError(self._rest())

    def _group(self, depth: int) -> Formula:
        start, rolls = self.at - 1, [checked(self._roll(depth))]
        while self._take(","):
            rolls.append(checked(self._roll(depth)))
        if not self._take("}"):
            raise _UnexpectedError(self._rest())
        if len(rolls) == 1:
            raise InputError(
                "tools read one roll in braces differently. To keep or count its dice, leave the braces "
                "out, as in 4d6kh3. For whole rolls, list each: {2d6,2d6}kh1."
            )
        return Formula((tables.group(rolls, *self._keeps_and_count(start)),))

    def _pool(self, match: re.Match[str]) -> Formula:
        start, size = match.start(), int(match["size"] or 1)
        require_at_most(size, limits.MAX_DICE, "dice in a roll")
        die = self._die(match)
        if mark := self._match(_REROLL):
            die = die._replace(reroll=(mark[1], self._test(start, mark, die)))
        if mark := self._match(_EXPLOSION):
            die = die._replace(explosion=(mark[1], self._test(start, mark, die)))
        return Formula((tables.pool(die, size, *self._keeps_and_count(start)),))

    def _die(self, match: re.Match[str]) -> Die:
        if match["fudge"]:
            return Die("F", (-1, 0, 1))
        if match["faces"] is not None:
            return _listed(match["faces"])
        if not match["size"] and not match["sides"]:  # a lone d is more likely a slip or a word than 1d6
            raise _UnexpectedError(self.text[match.start() :])
        if (lost := _LOST_SIGN.fullmatch(match[0])) and not _KEEP.match(self.text, self.at):
            raise InputError(lost.expand(r"a sign may be missing. Write \1\2, \1+\2 or \1-\2."))
        self.shorthand |= not match["sides"]
        sides = 100 if match["sides"] in ("%", "00") else int(match["sides"] or 6)
        require_at_most(sides, limits.MAX_SIDES, "sides on a die")
        if sides == 0:
            raise InputError("a die needs at least one side.")
        return Die(str(sides), range(1, sides + 1))

    def _keeps_and_count(self, start: int) -> tuple[list[Keep], FaceTest | None]:
        keeps = []
        while keep := self._match(_KEEP):
            keeps.append(Keep(keep[1].ljust(2, "h"), int(keep[2] or 1)))
        mark = self._match(_COUNT)
        return keeps, self._test(start, mark) if mark else None

    def _test(self, start: int, mark: re.Match[str], die: Die | None = None) -> FaceTest:
        """The test after a mark such as ro. If a die is given, some face of it must pass."""
        dice, explodes = self.text[start : self.at].strip(), "!" in mark[1]
        match = self._match(_TEST)
        if not match and die and explodes and not _RELATION.match(self.text, self.at):
            return FaceTest("=", max(die.faces))
        if not match or re.match(r" ?d(?![hl])", self.text[self.at :]):
            raise refusals.no_test(dice, explodes)
        relation, number = (
            (match["relation"] or "=").replace("==", "="),
            int(match["signed"] or match["bare"]),
        )
        require_at_most(abs(number), limits.MAX_TOTAL, "for a face, on either side of 0")
        if relation in ("<", ">"):
            raise refusals.strict_face(dice, relation, number)
        test = FaceTest(relation, number)
        if explodes and match["gap"]:
            raise refusals.face_or_total(dice, test)
        if die and not test.passes(np.array(die.faces)).any():
            raise refusals.no_such_face(dice, test, explodes)
        return test


def _listed(text: str) -> Die:
    faces: list[int] = []
    written = []
    for item in text.split(","):
        if not (match := _FACES.fullmatch(item)):
            raise InputError("list a die's faces as whole numbers and ranges, as in d{0,0,1,2} or d{0,2..6}.")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise InputError(f"a range of faces goes upwards: {last}..{first}.")
        require_at_most(max(-first, last), limits.MAX_TOTAL, "for a face, on either side of 0")
        require_at_most(len(faces) + last - first + 1, limits.MAX_FACES, "listed faces")
        faces += range(first, last + 1)
        written.append(f"{first}..{last}" if first < last else str(first))
    return Die("{" + ",".join(written) + "}", tuple(faces))

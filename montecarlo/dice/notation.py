"""The parser of dice notation.

sum     = [sign] product {sign product}
product = factor {("x" | "*") factor}
factor  = number | pool | "(" sum ")"
pool    = [number] "d" [number | "%"] [("k" | "kh" | "kl" | "dh" | "dl") [number]]
"""

import re
from functools import lru_cache

from montecarlo.dice.formula import (
    MAX_DICE,
    MAX_LENGTH,
    MAX_NESTING,
    MAX_SIDES,
    Formula,
    Pool,
    check_limits,
    require_at_most,
)
from montecarlo.dice.typography import BLANK_OPENS, plain_text
from montecarlo.errors import InputError

_EXAMPLES = "Write dice like 3d6, 1d-2, 6dx2, 4d6kh3 or (1d4+1)x10."
_LONGEST_QUOTE = 40
_POOL = re.compile(
    r"(?P<size>[0-9]+)? ?d(?: ?(?P<sides>[0-9]+|%))?(?: ?(?P<rule>k[hl]?|d[hl]) ?(?P<number>[0-9]+)?)?"
)
_NUMBER = re.compile(r"[0-9]+")
_RANGE = re.compile(r"\(?([0-9]+) ?- ?([0-9]+)(?![0-9]| ?d| ?[x*] ?[0-9(]* ?d)")
_LOST_SIGN = re.compile(r"([0-9]+d) ([1-5])")  # copying from a PDF can drop the dash of 1d-2
_LOOK_ALIKES = str.maketrans("lio|", "1101")
_NOT_OFFERED = {
    r"!": "exploding dice are not offered.",
    r"[/÷]": "division is not offered, since games round it differently. For half a d6, write 1d3.",
    r"[0-9][.,][0-9]": "only whole numbers will do, with no separators.",
    r"(?<![a-z])df\b": "Fudge dice are not offered by name. For 4dF, write 4d3-8.",
}


def parse(text: str) -> tuple[Formula, bool]:
    """The simplified formula, and whether the text leaves out a die's six sides as GURPS does."""
    if BLANK_OPENS in text:
        raise InputError(
            "Dice text is the same in every trial, so it cannot hold a column. Add a bonus afterwards: "
            '`dice.roll("1d6", label) + bonus`. For a number of dice that varies, roll the most and count '
            'some: `sum(mc.where(n < count, dice.roll("1d6", f"die {n}"), 0) for n in range(most))`. '
            "For dice of several sizes, roll each under its own `with mc.when(...):`."
        )
    try:
        require_at_most(len(text), MAX_LENGTH, "characters")
        return _parse_plain(plain_text(text).lower())
    except InputError as error:
        quoted = repr(text[:_LONGEST_QUOTE]) + ("..." if len(text) > _LONGEST_QUOTE else "")
        raise InputError(f"Cannot read {quoted} as dice: {error}") from None


@lru_cache(maxsize=4096)
def _parse_plain(text: str) -> tuple[Formula, bool]:
    try:
        return _Reader(text).read()
    except _UnexpectedError as error:
        raise InputError(_diagnose(text, error.rest)) from None


class _UnexpectedError(InputError):
    """The grammar has no place for the rest of the text."""

    def __init__(self, rest: str) -> None:
        self.rest = rest


def _diagnose(text: str, rest: str) -> str:
    for pattern, reason in _NOT_OFFERED.items():
        if re.search(pattern, text):
            return reason
    # Scanned books turn 1 into l or I, and 0 into O. The l of kl and dl is meant.
    mended = re.sub(r"(?<![kd])l|[io|]|(?<=d)l(?=[0-9o])", lambda m: m[0].translate(_LOOK_ALIKES), text)
    if mended != text and "d" in text and re.search("[0-9]|^.d$", text):
        try:
            _Reader(mended).read()
        except InputError:
            pass
        else:
            return f"it has a letter in place of a digit. Did you mean {mended!r}?"
    if rest:
        return f"{rest[:_LONGEST_QUOTE]!r} is not understood. {_EXAMPLES}"
    if text.count("(") > text.count(")"):
        return "a bracket is not closed."
    return f"{'it ends too soon' if text else 'it is empty'}. {_EXAMPLES}"


def _refuse_range(text: str) -> None:
    """Older books write 2d6 as 2-12, which arithmetic would read as -10."""
    if not (match := _RANGE.match(text)):
        return
    low, high = int(match[1]), int(match[2])
    fits = [
        Formula((Pool(sides, size, size),), low - size)
        for sides in (4, 6, 8, 10, 12, 20, 100, 3, 2)
        for size, left_over in [divmod(high - low, sides - 1)]
        if 0 < size <= MAX_DICE and not left_over
    ]
    example = min(fits, key=lambda fit: abs(fit.constant)).notation(False) if fits else "2d6"
    raise InputError(
        f"{low}-{high} looks like a range or a date, which does not say what to roll. "
        f"Write the dice, such as {example}, or a single number."
    )


class _Reader:
    """Recursive descent over plain, lower-case text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.shorthand = False

    def read(self) -> tuple[Formula, bool]:
        _refuse_range(self.text)
        formula = self._sum(depth=0).simplified()
        if self._rest():
            raise _UnexpectedError(self._rest())
        check_limits(formula)
        return formula, self.shorthand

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

    def _sum(self, depth: int) -> Formula:
        require_at_most(depth, MAX_NESTING, "brackets inside one another")
        start = self.at
        total = Formula()
        sign = self._take("+-") or "+"
        while sign:
            term = self._product(depth, after_dice=start if total.pools else None)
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
        while self._take("x*"):
            sign_at = self.at - 1
            factor = self._factor(depth)
            if product.pools and factor.pools:
                raise InputError("dice can be multiplied by a number, but not by other dice.")
            if after_dice is not None and not bracketed and not factor.pools:
                before, term = self.text[after_dice:start], self.text[start:sign_at].strip()
                times = self.text[sign_at : self.at].strip()
                raise InputError(
                    "GURPS tools multiply the whole roll and arithmetic only the last part. "
                    f"Add brackets: ({before}{term}){times} or {before}({term}{times})."
                )
            product = factor.scaled(product.constant) if factor.pools else product.scaled(factor.constant)
        return product

    def _factor(self, depth: int) -> Formula:
        if self._take("("):
            inner = self._sum(depth + 1)
            if not self._take(")"):
                raise _UnexpectedError(self._rest())
            return inner
        if match := _POOL.match(self.text, self.at):
            self.at = match.end()
            return Formula((self._pool(match),))
        if match := _NUMBER.match(self.text, self.at):
            self.at = match.end()
            return Formula(constant=int(match[0]))
        raise _UnexpectedError(self._rest())

    def _pool(self, match: re.Match[str]) -> Pool:
        if not match["size"] and not match["sides"]:  # a lone d is more likely a slip or a word than 1d6
            raise _UnexpectedError(self.text[match.start() :])
        if lost := _LOST_SIGN.fullmatch(match[0]):
            raise InputError(lost.expand(r"a sign may be missing. Write \1\2, \1+\2 or \1-\2."))
        self.shorthand |= not match["sides"]
        size = int(match["size"] or 1)
        sides = 100 if match["sides"] in ("%", "00") else int(match["sides"] or 6)
        require_at_most(size, MAX_DICE, "dice in a roll")
        require_at_most(sides, MAX_SIDES, "sides on a die")
        if sides == 0:
            raise InputError("a die needs at least one side.")
        if not (rule := match["rule"]):
            return Pool(sides, size, size)
        number = int(match["number"] or 1)
        keep = number if rule.startswith("k") else size - number
        if not 1 <= keep <= size:
            verb = "keep" if rule.startswith("k") else "drop"
            raise InputError(f"it would {verb} {number} of {size} dice. Keep at least one, and at most all.")
        return Pool(sides, size, keep, lowest=rule in ("kl", "dh"))

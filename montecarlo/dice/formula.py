"""The normal form of any dice notation: a sum of terms and a constant."""

from dataclasses import dataclass, field
from math import gcd
from typing import NamedTuple

from montecarlo.dice import limits
from montecarlo.dice.die import Die, in_words
from montecarlo.dice.distribution import Distribution
from montecarlo.dice.limits import require_at_most


class Keep(NamedTuple):
    """kh, kl, dh or dl, and its number."""

    rule: str
    number: int

    def of(self, ranks: range) -> range:
        """Those of the ranks that stay. The highest is first."""
        ends = {"kh": (None, self.number), "kl": (-self.number, None), "dh": (self.number, None)}
        return ranks[slice(*ends.get(self.rule, (None, max(len(ranks) - self.number, 0))))]

    @property
    def words(self) -> str:
        end = "highest" if self.rule[1] == "h" else "lowest"
        which = end if self.number == 1 else f"{end} {in_words(self.number)}"
        return f"{'keeping' if self.rule[0] == 'k' else 'dropping'} the {which}"


class Pool(NamedTuple):
    """Roll `size` plain dice, add up the highest (or lowest) `keep`, and multiply by `times`."""

    sides: int
    size: int
    keep: int
    lowest: bool = False
    times: int = 1

    @property
    def drops(self) -> bool:
        return self.keep < self.size

    @property
    def ends(self) -> tuple[int, int]:
        """The totals when every die shows 1 and when every die shows its top face."""
        return self.keep * self.times, self.keep * self.sides * self.times

    @property
    def step(self) -> int:
        return self.times

    @property
    def words(self) -> str:
        dice = Die(str(self.sides), ()).words(self.size)
        kept = f", {Keep('kl' if self.lowest else 'kh', self.keep).words}" if self.drops else ""
        return f"the total of {dice}{kept}" if self.keep > 1 else dice + kept

    def notation(self, shorthand: bool) -> str:
        """The pool without its sign."""
        sides = "" if shorthand and self.sides == 6 and not self.drops else self.sides
        keep = f"k{'l' if self.lowest else 'h'}{self.keep}" if self.drops else ""
        # Foundry would explode 5d10x10.
        sign = "*" if abs(self.times) == sides and self.size > 1 else "x"
        times = f"{sign}{abs(self.times)}" if abs(self.times) > 1 else ""
        return f"{self.size}d{sides}{keep}{times}"


@dataclass(frozen=True)
class Table:
    """Any other roll, with its odds worked out. Its notation says which it is."""

    text: str
    words: str = field(compare=False)
    odds: Distribution = field(compare=False)
    # Whether it was cut short below, and above.
    is_cut: tuple[bool, bool] = field(default=(False, False), compare=False)
    # If it adds up some dice or whole rolls: the notation of each kind and their number, and which it keeps.
    kinds: tuple[tuple[str, int], ...] = field(default=(), compare=False)
    keeps: tuple[Keep, ...] = field(default=(), compare=False)
    # Whether it adds up dice that earn others.
    earns_dice: bool = field(default=False, compare=False)
    # If it adds up several, the highest face on any.
    top_face: int | None = field(default=None, compare=False)
    # If it is a test: the left side, the relation and the right side.
    test: "tuple[Formula, str, Formula] | None" = field(default=None, compare=False)


class Tabled(NamedTuple):
    """A roll that has a table, multiplied by `times`."""

    table: Table
    times: int = 1

    @property
    def ends(self) -> tuple[int, int]:
        return int(self.table.odds.totals[0]) * self.times, int(self.table.odds.totals[-1]) * self.times

    @property
    def step(self) -> int:
        return self.table.odds.step * self.times

    @property
    def words(self) -> str:
        return f"(1 if {self.table.words}, or else 0)" if self.table.test else self.table.words

    def notation(self, shorthand: bool) -> str:
        text = f"({self.table.text})" if self.table.test else self.table.text
        return f"{text}*{abs(self.times)}" if abs(self.times) > 1 else text


Term = Pool | Tabled


class Formula(NamedTuple):
    """The sum of some terms and a constant."""

    terms: tuple[Term, ...] = ()
    constant: int = 0

    @property
    def pools(self) -> list[Pool]:
        return [term for term in self.terms if isinstance(term, Pool)]

    @property
    def tabled(self) -> list[Tabled]:
        return [term for term in self.terms if isinstance(term, Tabled)]

    @property
    def lone(self) -> Term | None:
        """Its one term, if nothing is added to that or multiplies it."""
        is_lone = len(self.terms) == 1 and self.terms[0].times == 1 and not self.constant
        return self.terms[0] if is_lone else None

    @property
    def test(self) -> Table | None:
        """The test that it is, if it is nothing more."""
        return lone.table if isinstance(lone := self.lone, Tabled) and lone.table.test else None

    @property
    def least(self) -> int:
        return self.constant + sum(min(term.ends) for term in self.terms)

    @property
    def greatest(self) -> int:
        return self.constant + sum(max(term.ends) for term in self.terms)

    @property
    def step(self) -> int:
        """Any two totals differ by a multiple of this."""
        return gcd(*(term.step for term in self.terms)) or 1

    @property
    def is_cut(self) -> tuple[bool, bool]:
        """Whether the totals truly go on below the least, and above the greatest."""
        cuts = [term.table.is_cut[:: 1 if term.times > 0 else -1] for term in self.tabled]
        return any(below for below, _ in cuts), any(above for _, above in cuts)

    @property
    def words(self) -> str:
        if self.test:
            return f"whether {self.test.words}"
        text = ""
        for term in self.terms:
            sign = ("minus " if term.times < 0 else "plus ") if text or term.times < 0 else ""
            times = f"{abs(term.times):,} times " if abs(term.times) > 1 else ""
            text += f", {sign}{times}{term.words}"
        if text and self.constant:
            text += f", {'minus' if self.constant < 0 else 'plus'} {abs(self.constant):,}"
        return text.removeprefix(", ") or f"{self.constant:,}"

    def plus(self, other: "Formula") -> "Formula":
        return Formula(self.terms + other.terms, self.constant + other.constant)

    def scaled(self, factor: int) -> "Formula":
        terms = tuple(term._replace(times=term.times * factor) for term in self.terms)
        return Formula(terms, self.constant * factor)

    def ordered(self) -> "Formula":
        """With its terms sorted, so that equal dice draw alike."""
        tabled = sorted(self.tabled, key=lambda term: (term.table.text, term.times))
        return Formula((*sorted(self.pools), *tabled), self.constant)

    def simplified(self) -> "Formula":
        """The same roll, with like pools joined and those that cannot vary moved to the constant."""
        terms: list[Term] = []
        joined: dict[tuple[int, int], tuple[int, int]] = {}
        constant = self.constant
        for term in self.terms:
            if not term.times or (isinstance(term, Pool) and min(term.ends) == max(term.ends)):
                constant += term.ends[0]
            elif isinstance(term, Tabled) or term.drops:
                terms.append(term)
            else:
                place, size = joined.get((term.sides, term.times), (len(terms), 0))
                joined[term.sides, term.times] = place, (size := size + term.size)
                terms[place : place + 1] = [term._replace(size=size, keep=size)]
        return Formula(tuple(terms), constant)

    def notation(self, shorthand: bool = False) -> str:
        """Text that parses back to this formula; with `shorthand`, 3d6 is written 3d."""
        if self.test:
            return self.test.text
        text = ""
        for term in self.terms:
            written = term.notation(shorthand)
            text += "-" if term.times < 0 else "+"
            text += f"({written})" if len(text) > 1 and abs(term.times) > 1 else written
        if text.startswith("-") and self.constant > 0:
            return f"{self.constant}{text}"
        if self.constant or not text:
            text += f"{self.constant:+}"
        return text.removeprefix("+")


def checked(formula: Formula) -> Formula:
    """The formula simplified, unless its odds would be slow to work out or its totals could wrap."""
    formula = formula.simplified()
    require_at_most(sum(pool.size for pool in formula.pools), limits.MAX_DICE, "dice in a roll")
    require_at_most(len(formula.terms), limits.MAX_TERMS, "different kinds of dice in a roll")
    farthest = max(-formula.least, formula.greatest, *(abs(term.times) for term in formula.terms))
    require_at_most(farthest, limits.MAX_TOTAL, "for a total, on either side of 0")
    steps = (formula.greatest - formula.least) // formula.step
    require_at_most(steps, limits.MAX_STEPS, "steps from the least total to the greatest")
    keeping = [pool for pool in formula.pools if pool.drops]
    for pool in keeping:
        require_at_most(pool.size, limits.MAX_KEEP_DICE, "dice in a pool that keeps only some")
    cost = sum(pool.keep * pool.sides for pool in keeping)
    require_at_most(cost, limits.MAX_KEEP_COST, "for the dice kept times their sides")
    return formula

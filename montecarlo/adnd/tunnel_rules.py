"""The numbers of a trip through tunnels, and its stretches."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from montecarlo.adnd.measures import Clearance, Distance, Size, in_words
from montecarlo.adnd.rules import TightRules
from montecarlo.engine import Column, Params, param, words


class TunnelRules(TightRules):
    """Tight places, and the time lost in them."""

    strip_rounds: float = param(
        0,
        "Taking armour off for a squeeze and putting it on again",
        unit="rounds",
        low=0,
        high=10_000,
        kind="assumed",
    )


class Passage(Params):
    """A stretch of tunnel. Each size is a length, or dice with any unit after them: "2d6+12 in"."""

    width: Clearance = param(..., "Its width, or dice for it", unit="ft")
    height: Clearance = param(..., "Its height, or dice for it", unit="ft")
    length: Distance = param(..., "Its length, or dice for it", unit="ft")


@dataclass(frozen=True, eq=False)
class Rolled:
    """A size, once its dice are rolled."""

    size: Size
    total: Column

    def map(self, rule: Callable[[Fraction], int | float]) -> Column:
        return self.total.map(lambda total: rule(self.size.feet(total)))

    def __str__(self) -> str:
        totals = range(self.size.dice.min, self.size.dice.max + 1)
        return words(self.total - totals[0], [in_words(self.size.feet(total)) for total in totals])

"""One die, with its rerolls and explosions, and a test of its face."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from montecarlo.dice.distribution import Distribution, Score, Totals, added, mixed
from montecarlo.dice.limits import MAX_EXPLOSIONS, NEGLIGIBLE, require_at_most
from montecarlo.errors import InputError

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def in_words(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"


class FaceTest(NamedTuple):
    relation: str
    number: int

    def passes(self, faces: Totals) -> NDArray[np.bool_]:
        return {"=": np.equal, ">=": np.greater_equal, "<=": np.less_equal}[self.relation](faces, self.number)

    @property
    def words(self) -> str:
        return f"{self.number}" + {"=": "", ">=": " or more", "<=": " or less"}[self.relation]

    def __str__(self) -> str:
        return str(self.number) if self.relation == "=" and self.number >= 0 else f"{self[0]}{self[1]}"


class Die(NamedTuple):
    # What follows the d: a number, F, or a list in braces.
    sides: str
    faces: tuple[int, ...] | range
    # "ro" or "rr", and the faces that are rolled again.
    reroll: tuple[str, FaceTest] | None = None
    # "!" or "!!", and the faces that explode.
    explosion: tuple[str, FaceTest] | None = None

    @property
    def is_plain(self) -> bool:
        return isinstance(self.faces, range) and not self.reroll and not self.explosion

    @property
    def earns_dice(self) -> bool:
        return self.explosion is not None and self.explosion[0] == "!"

    def __str__(self) -> str:
        text = f"d{self.sides}" + ("{}{}".format(*self.reroll) if self.reroll else "")
        if self.explosion:
            mark, test = self.explosion
            text += mark if test == ("=", max(self.faces)) else f"{mark}{test}"
        return text

    def words(self, count: int) -> str:
        noun = "die" if count == 1 else "dice"
        if self.sides.startswith("{"):
            text = f"{in_words(count)} {noun} with the faces {self.sides[1:-1].replace(',', ', ')}"
        else:
            text = f"{in_words(count)} {'Fudge' if self.sides == 'F' else f'{self.sides}-sided'} {noun}"
        rules = []
        if self.reroll:
            how = "once" if self.reroll[0] == "ro" else "until it is not"
            rules.append(f"a roll of {self.reroll[1].words} is made again, {how}")
        if self.explosion:
            how = "earns another die" if self.earns_dice else "adds another roll to the same die"
            rules.append(f"a roll of {self.explosion[1].words} {how}, without end")
        return f"{text} ({'; '.join(rules)})" if rules else text

    def one_roll(self) -> Distribution:
        """The face that stands after any rerolls."""
        die = mixed([Distribution(np.array(self.faces), np.full(len(self.faces), 1 / len(self.faces)))])
        if not self.reroll:
            return die
        again = self.reroll[1].passes(die.totals)
        if self.reroll[0] == "ro":
            return mixed([die.part(~again), die.weighted(die.chances[again].sum())])
        if again.all():
            raise InputError("every face would be rolled again, for ever.")
        return die.part(~again).weighted(1 / die.chances[~again].sum())

    def split(self) -> tuple[Distribution, Distribution]:
        """The parts of one roll that stop, and that explode."""
        assert self.explosion
        die = self.one_roll()
        explodes = self.explosion[1].passes(die.totals)
        if explodes.all():
            raise InputError("every face would explode, for ever.")
        if not explodes.any():
            raise InputError("the faces that explode are all rolled again.")
        return die.part(~explodes), die.part(explodes)

    def total(self, score: Score) -> Distribution:
        """The score of the die, with that of all the dice that it earns."""
        if not self.explosion:
            return self.one_roll().scored(score)
        stops, explodes = self.split()
        depth = math.ceil(math.log(NEGLIGIBLE) / math.log(explodes.chances.sum()))
        require_at_most(depth, MAX_EXPLOSIONS, "likely explosions in a row: let fewer faces explode")
        if self.earns_dice:
            stops, explodes = stops.scored(score), explodes.scored(score)
        parts = [stops]
        for _ in range(depth):
            parts.append(added(parts[-1], explodes))
        return mixed(parts) if self.earns_dice else mixed(parts).scored(score)

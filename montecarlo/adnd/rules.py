"""The numbers and switches of the AD&D scenarios."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from montecarlo.adnd.lengths import Clearance, Distance, Share, Size, in_words
from montecarlo.adnd.scale import Unmarked
from montecarlo.adnd.tables import (
    ARMOURS,
    CLASSES,
    DEX_AC,
    MAX_FEET,
    MAX_LENGTH,
    RACES,
    SUBCLASSES,
    WEAPONS,
    Armour,
    CharacterClass,
    Modifier,
    Race,
    Weapon,
    find,
    name_faults,
)
from montecarlo.dice import Dice
from montecarlo.errors import Fault, InputError, raise_any
from montecarlo.params.units import Feet
from montecarlo.scenario import Column, NameTable, Params, param, words

MAX_ROUNDS, MAX_STRETCHES = 100_000, 200
Rounds = Annotated[float, Field(ge=0, le=10_000)]


class BaseRules(Params):
    """The tables that a character is read against, and the DEX check."""

    races: NameTable[Race] = param(RACES, "Each race's height, movement and smallest tunnel")
    armours: NameTable[Armour] = param(ARMOURS, "Each armour's AC, bulk and movement")
    weapons: NameTable[Weapon] = param(WEAPONS, "Each weapon's space required and damage")
    classes: NameTable[CharacterClass] = param(CLASSES, "Each class's THAC0 by level")
    subclasses: NameTable[str] = param(SUBCLASSES, "The class that each subclass attacks as")
    dex_ac: NameTable[Modifier] = param(DEX_AC, "Added to AC from this DEX up to the next one listed")
    shield_ac: Modifier = param(-1, "Added to AC for a shield")
    check_die: Dice = param(Dice("1d20"), "A DEX check is this roll, at or under DEX")
    check_always_fails: int = param(20, "A DEX check of this or more fails at any DEX", low=1, high=MAX_FEET)
    rounds_per_turn: int = param(10, "The length of a turn", unit="rounds", low=1, high=1000)

    @field_validator("dex_ac")
    @classmethod
    def _keyed_by_score(cls, table: NameTable[int]) -> NameTable[int]:
        if not table or not all(score.isdecimal() for score in table):
            raise InputError('Each row goes by a DEX score, as in "19" = -5.')
        return table

    @model_validator(mode="after")
    def _subclasses_have_classes(self) -> Self:
        faults: list[Fault] = []
        for name, parent in self.subclasses.items():
            faults += name_faults(f"subclasses.{name}", self.classes, parent, "class")
        raise_any(faults)
        return self

    @property
    def attack_tables(self) -> NameTable[CharacterClass]:
        """By class and by subclass. A subclass that is given a row of its own uses that."""
        inherited = {
            name: find(self.classes, parent, "class")
            for name, parent in self.subclasses.items()
            if self.classes.name_of(name) is None
        }
        return NameTable({**self.classes, **inherited})


class Posture(Params):
    """What a low ceiling does to him."""

    rate: Share = param(1, "The share of their movement rate that they keep", low=0.001, high=1)
    to_hit: Modifier = param(0, "Added to their attack rolls")
    cramped: bool = param(False, "Whether they lose their shield and DEX bonuses to AC")
    can_slip: bool = param(True, "Whether they still check DEX to attack on a slippery floor")


class TightRules(BaseRules):
    """Low ceilings and narrow walls."""

    stoop_under: Share = param(
        1, "They stoop under a ceiling lower than this share of their height", low=0, high=10
    )
    crawl_under: Share = param(2 / 3, "They crawl under one lower than this share of it", low=0, high=10)
    prone_at: Share = param(1 / 4, "They lie prone under one of this share of it or less", low=0, high=10)
    stooping: Posture = Posture(rate=2 / 3)
    crawling: Posture = Posture(rate=1 / 2, to_hit=-5, cramped=True, can_slip=False)
    prone: Posture = Posture(rate=1 / 4, to_hit=-8, cramped=True, can_slip=False)
    armour_widens: Literal["both", "width"] = param(
        "both", "What armour adds to: the width and height that they need, or the width alone", kind="switch"
    )


class Floor(Params):
    """A kind of floor."""

    slippery: bool = param(False, "Whether it calls for DEX checks")
    slip: Modifier = param(0, "Added to DEX for those checks")
    sneak: Modifier = param(0, "Added to DEX to sneak over it", kind="assumed")


class CrossingRules(BaseRules):
    """Falls, caution, crampons and sneaking."""

    floors: NameTable[Floor] = param(
        NameTable(
            {
                "ice": Floor(slippery=True),
                "oily rock": Floor(slippery=True),
                "boggle oil": Floor(slippery=True),
                "stone": Floor(),
                "earth": Floor(sneak=2),
                "wood": Floor(sneak=-2),
                "gravel": Floor(sneak=-4),
            }
        ),
        "Which floors are slippery, and how quiet each is",
    )
    rounds_to_stand: int = param(1, "What a fall costs", unit="rounds", low=0, high=100)
    cautious_rate: Share = param(
        1 / 2, "The share of their rate at which they turn unchecked", low=0.001, high=1
    )
    rounds_to_slow: Rounds = param(1, "Slowing down before a turn", unit="rounds")
    run_rate: float = param(2, "How many times as fast they run", low=1, high=100, kind="assumed")

    crampons_on: Rounds = param(10, "Attaching crampons", unit="rounds")
    crampons_off: Rounds = param(5, "Removing crampons", unit="rounds")
    crampon_miles: Dice = param(
        Dice("1d6"), "How far crampons last on floors that are not slippery", unit="mi"
    )
    crampon_noise: int = param(2, "How many times as much noise they make there", low=1, high=100)

    footwear: NameTable[Modifier] = param(
        NameTable({"bare feet": 2, "soft boots": 0, "hard boots": -2}),
        "Added to DEX to sneak",
        kind="assumed",
    )
    sneak_per_noise: Modifier = param(
        -4, "Added to DEX to sneak, for each multiple of the usual noise past the first", kind="assumed"
    )
    metal_armour_sneaks: bool = param(False, "Whether anyone in metal armour may try to sneak", kind="switch")
    metal_armour_sneak: Modifier = param(
        -8, "Added to DEX to sneak in metal armour, if they may", kind="assumed"
    )


class Straight(Params):
    """A straight stretch of a path, and how it ends."""

    length: Annotated[Feet, Unmarked] = param(..., "Its length", unit="ft", low=0, high=MAX_LENGTH)
    floor: str = param("ice", "What is underfoot", names_from="rules.floors")
    gait: Literal["walk", "run", "sneak"] = param("walk", "How they take it")
    then: Literal["go on", "turn", "stop"] = param("go on", "What they do at its end; a stop is a sudden one")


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

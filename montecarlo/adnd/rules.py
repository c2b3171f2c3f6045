"""The numbers that the AD&D scenarios share."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from montecarlo.adnd.measures import Share
from montecarlo.adnd.tables import (
    ARMOURS,
    CLASSES,
    DEX_AC,
    MOST_FEET,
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
from montecarlo.engine import Params, Table, param
from montecarlo.errors import InputError

MOST_ROUNDS, MOST_STRETCHES = 100_000, 200


class BaseRules(Params):
    """The tables that a character is read against, and the DEX check."""

    races: Table[Race] = param(RACES, "Each race's height, movement and smallest tunnel")
    armours: Table[Armour] = param(ARMOURS, "Each armour's AC, bulk and movement")
    weapons: Table[Weapon] = param(WEAPONS, "Each weapon's space required and damage")
    classes: Table[CharacterClass] = param(CLASSES, "Each class's THAC0 by level")
    subclasses: Table[str] = param(SUBCLASSES, "The class that each subclass attacks as")
    dex_ac: Table[Modifier] = param(DEX_AC, "Added to AC from this DEX up to the next one listed")
    shield_ac: Modifier = param(-1, "Added to AC for a shield")
    check_die: Dice = param(Dice("1d20"), "A DEX check is this roll, at or under DEX")
    check_always_fails: int = param(20, "A DEX check of this or more fails at any DEX", low=1, high=MOST_FEET)
    rounds_per_turn: int = param(10, "The length of a turn", unit="rounds", low=1, high=1000)

    @field_validator("dex_ac")
    @classmethod
    def _keyed_by_score(cls, table: Table[int]) -> Table[int]:
        if not table or not all(score.isdecimal() for score in table):
            raise InputError('Each row goes by a DEX score, as in "19" = -5.')
        return table

    @model_validator(mode="after")
    def _subclasses_have_classes(self) -> Self:
        faults = [
            fault
            for name, parent in self.subclasses.items()
            for fault in name_faults(f"subclasses.{name}", self.classes, parent, "class")
        ]
        if faults:
            raise InputError("\n".join(faults))
        return self

    @property
    def attack_tables(self) -> Table[CharacterClass]:
        """By class and by subclass. A subclass that is given a row of its own uses that."""
        inherited = {
            name: find(self.classes, parent, "class")
            for name, parent in self.subclasses.items()
            if self.classes.name_of(name) is None
        }
        return Table({**self.classes, **inherited})


class Posture(Params):
    """What a low ceiling does to him."""

    rate: Share = param(1, "The share of his movement rate that he keeps", low=0.001, high=1)
    to_hit: Modifier = param(0, "Added to his attack rolls")
    cramped: bool = param(False, "Whether he loses his shield and DEX bonuses to AC")
    can_slip: bool = param(True, "Whether he still checks DEX to attack on a slippery floor")


class TightRules(BaseRules):
    """Low ceilings and narrow walls."""

    stoop_under: Share = param(
        1, "He stoops under a ceiling lower than this share of his height", low=0, high=10
    )
    crawl_under: Share = param(2 / 3, "He crawls under one lower than this share of it", low=0, high=10)
    prone_at: Share = param(1 / 4, "He lies prone under one of this share of it or less", low=0, high=10)
    stooping: Posture = Posture(rate=2 / 3)
    crawling: Posture = Posture(rate=1 / 2, to_hit=-5, cramped=True)
    prone: Posture = Posture(rate=1 / 4, to_hit=-8, cramped=True)
    armour_widens: Literal["both", "width"] = param(
        "both", "What armour adds to: the width and height that he needs, or the width alone", kind="switch"
    )

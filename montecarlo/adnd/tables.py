"""Races, armour, weapons and classes."""

from typing import Annotated, Any, TypeVar

from pydantic import Field

from montecarlo.adnd.scale import Rate
from montecarlo.dice import Dice
from montecarlo.errors import Fault, Faults
from montecarlo.params.names import fold
from montecarlo.params.units import Feet, Inches
from montecarlo.scenario import NameTable, Params, param

Row = TypeVar("Row")
MAX_MODIFIER, MAX_FEET, MAX_LENGTH = 1000, 100_000, 100_000_000
Modifier = Annotated[int, Field(ge=-MAX_MODIFIER, le=MAX_MODIFIER)]
_OPTIONAL_ENDINGS = ("", "mail", "armour", "leather")


def find(table: NameTable[Row], typed: str, what: str) -> Row:
    """The row of that name, where "chain" will do for "chain mail" and "battleaxe" for "battle axe"."""
    if table.name_of(typed) is None:
        rows = {_squeezed(name): row for name, row in table.items()}
        for ending in _OPTIONAL_ENDINGS:
            for spelling in (_squeezed(typed) + ending, _squeezed(typed).removesuffix(ending)):
                if spelling in rows:
                    return rows[spelling]
    return table.find(typed, what)


def name_faults(key: str, table: NameTable[Any], typed: str, what: str) -> list[Fault]:
    with (faults := Faults()).under(key):
        find(table, typed, what)
    return faults


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "")


class Race(Params):
    """An average member of a race, without armour or pack."""

    height: Inches = param(..., "How tall they stand", unit="in", low=1, high=MAX_FEET)
    move: Rate = param(..., "Their movement rate", unit="ft", low=1, high=MAX_FEET)
    tunnel_width: Feet = param(..., "The narrowest tunnel that they pass", unit="ft", low=0, high=MAX_FEET)
    tunnel_height: Feet = param(..., "The lowest tunnel that they pass", unit="ft", low=0, high=MAX_FEET)


class Armour(Params):
    """A kind of armour."""

    ac: Modifier = param(..., "Its Armour Class")
    widens: Feet = param(..., "What it adds to the tunnel that they need", unit="ft", low=0, high=MAX_FEET)
    move: Rate | None = param(None, "The best movement rate in it", unit="ft", low=1, high=MAX_FEET)
    metal: bool = param(False, "Whether it counts as metal for sneaking")


class Weapon(Params):
    """A kind of weapon."""

    space: Feet = param(..., "Its space required", unit="ft", low=0, high=MAX_FEET)
    damage: Dice = param(..., "Its damage", unit="hp")
    barred_crawling: bool = param(
        False, "Whether it is barred to anyone crawling or prone, whatever the room"
    )


class CharacterClass(Params):
    """A class's attack table."""

    thac0: Annotated[tuple[Modifier, ...], Field(min_length=1)] = param(
        ..., "THAC0 for each band of levels from level 1. The last holds for all higher levels"
    )
    levels_per_band: int = param(..., "How many levels share a THAC0", unit="levels", low=1)
    level_0: Modifier | None = param(None, "THAC0 at level 0, if the class has one")


def _race(height: int, move: int, tunnel_width: float, tunnel_height: float) -> Race:
    return Race(height=height, move=move, tunnel_width=tunnel_width, tunnel_height=tunnel_height)


def _weapon(space: int, damage: str, barred_crawling: bool = False) -> Weapon:
    return Weapon(space=space, damage=Dice(damage), barred_crawling=barred_crawling)


RACES = NameTable(
    {
        "human": _race(72, 120, 2, 1),
        "half-orc": _race(66, 120, 2, 4 / 3),
        "half-elf": _race(66, 120, 2, 1),
        "dwarf": _race(48, 90, 2, 1),
        "gnome": _race(42, 90, 3 / 2, 3 / 4),
        "elf": _race(60, 120, 3 / 2, 3 / 4),
        "halfling": _race(36, 90, 1, 2 / 3),
    }
)
ARMOURS = NameTable(
    {
        "none": Armour(ac=10, widens=0),
        "leather": Armour(ac=8, widens=0, move=120),
        "padded": Armour(ac=8, widens=1 / 6, move=90),
        "studded leather": Armour(ac=7, widens=1 / 6, move=90),
        "ring mail": Armour(ac=7, widens=1 / 6, move=90, metal=True),
        "scale mail": Armour(ac=6, widens=1 / 4, move=60, metal=True),
        "chain mail": Armour(ac=5, widens=1 / 4, move=90, metal=True),
        "splint mail": Armour(ac=4, widens=1 / 4, move=60, metal=True),
        "banded mail": Armour(ac=4, widens=1 / 2, move=90, metal=True),
        "plate mail": Armour(ac=3, widens=2 / 3, move=60, metal=True),
        "field plate": Armour(ac=2, widens=5 / 6, move=60, metal=True),
        "full plate": Armour(ac=1, widens=1, move=60, metal=True),
    }
)
WEAPONS = NameTable(
    {
        "dagger": _weapon(1, "1d4"),
        "short sword": _weapon(1, "1d6"),
        "hand axe": _weapon(1, "1d6"),
        "spear": _weapon(1, "1d6"),
        "scimitar": _weapon(2, "1d8"),
        "club": _weapon(3, "1d6"),
        "staff": _weapon(3, "1d6"),
        "long sword": _weapon(3, "1d8"),
        "broadsword": _weapon(4, "2d4", barred_crawling=True),
        "battle axe": _weapon(4, "1d8", barred_crawling=True),
        "mace": _weapon(4, "1d6+1"),
        "morning star": _weapon(5, "2d4"),
        "halberd": _weapon(5, "1d10"),
        "two-handed sword": _weapon(6, "1d10"),
        "longbow": _weapon(6, "1d6", barred_crawling=True),
    }
)
CLASSES = NameTable(
    {
        "fighter": CharacterClass(thac0=(20, 18, 16, 14, 12, 10, 8, 6, 4), levels_per_band=2, level_0=21),
        "cleric": CharacterClass(thac0=(20, 18, 16, 14, 12, 10, 9), levels_per_band=3),
        "thief": CharacterClass(thac0=(21, 19, 16, 14, 12, 10), levels_per_band=4),
        "magic-user": CharacterClass(thac0=(21, 19, 16, 13, 11), levels_per_band=5),
    }
)
SUBCLASSES = NameTable(
    paladin="fighter",
    ranger="fighter",
    druid="cleric",
    monk="cleric",
    assassin="thief",
    illusionist="magic-user",
)
DEX_AC = NameTable({"3": 4, "4": 3, "5": 2, "6": 1, "7": 0, "15": -1, "16": -2, "17": -3, "18": -4})

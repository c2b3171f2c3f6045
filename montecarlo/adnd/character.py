"""A character as his sheet gives him. `stats.Stats` works out what follows from it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import field_validator

from montecarlo.adnd.scale import Rate
from montecarlo.adnd.tables import MOST_FEET, Modifier
from montecarlo.dice import Dice
from montecarlo.engine import Params, param
from montecarlo.engine.units import Feet, Inches
from montecarlo.errors import InputError


class Tactics(Params):
    """His choices."""

    when_down: Literal["stand", "fight"] = param(
        "stand", "After a fall in melee: spend a round getting up, or fight from the floor"
    )
    target: Literal["random", "weakest", "fallen"] = param(
        "random", "Whom he attacks: any foe, the one with the fewest hp, or one who is down if there is one"
    )
    sheds: Literal["armour", "pack", "nothing"] = param(
        "armour", "The most that he takes off to pass a tight tunnel: armour and pack, his pack, or nothing"
    )


class Character(Params):
    """An AD&D character or monster. A derived value that is left out follows the tables."""

    name: str = param("", "What stories call him")
    race: str = param("human", "His race", names_from="rules.races")
    character_class: str = param(
        "fighter", "His class, or a subclass such as ranger", names_from="rules.classes"
    )
    level: int = param(1, "His level", low=0, high=100)
    dex: int = param(10, "Dexterity", low=0, high=100)
    hp: Dice = param(Dice(8), "Hit points: a number, or dice rolled for each fight", unit="hp")
    armour: str = param("none", "What he wears", names_from="rules.armours")
    shield: bool = param(False, "Whether he carries a shield")
    ac: Modifier | None = param(None, "His final AC, shield and DEX counted; from his armour if left out")
    thac0: Modifier | None = param(None, "The roll that hits AC 0; from his class and level if left out")
    weapon: str | None = param(
        None,
        "A long sword if left out, unless `damage` is given: then claws or the like, which need no room",
        names_from="rules.weapons",
    )
    spare_weapons: tuple[str, ...] = param((), "What he falls back on, in order, where his weapon is barred")
    damage: Dice | None = param(None, "Damage of a hit; his weapon's if left out", unit="hp")
    to_hit: Modifier = param(0, "Added to his attack rolls, for Strength or magic")
    damage_bonus: Modifier = param(0, "Added to his damage, for Strength or magic", unit="hp")
    attacks: int = param(1, "His attacks in a round", low=0, high=12)
    half_attack: bool = param(False, "One more attack in odd rounds, for a rate of 3/2 or 5/2")
    move: Rate | None = param(
        None,
        'His movement rate (120, or 12" as on a sheet); from his race and armour if left out',
        unit="ft",
        low=1,
        high=MOST_FEET,
    )
    height: Inches | None = param(
        None, "How tall he stands; his race's if left out", unit="in", low=1, high=MOST_FEET
    )
    girth: Feet = param(
        0,
        "Added to the width and height of tunnel that he needs; below 0 if he is slender",
        unit="ft",
        low=-100,
        high=100,
    )
    pack: Feet = param(
        0, "What a worn pack adds to the tunnel that he needs; 0 if dragged", unit="ft", low=0, high=100
    )
    crampons: bool = param(False, "Whether he has crampons")
    footwear: str = param("soft boots", "What he sneaks in: a name from the crossing's `rules.footwear`")
    move_silently: int | None = param(
        None,
        "A thief's Move Silently, which he rolls in place of a DEX check to sneak",
        unit="%",
        low=0,
        high=100,
    )
    tactics: Tactics = Tactics()

    derived_from: ClassVar = {
        "ac": ("armour", "shield", "dex"),
        "thac0": ("character_class", "level"),
        "damage": ("weapon",),
        "move": ("race", "armour"),
        "height": ("race",),
    }

    @field_validator("attacks", mode="before")
    @classmethod
    def _whole_attacks(cls, attacks: Any) -> Any:
        if (isinstance(attacks, str) and "/" in attacks) or (isinstance(attacks, float) and attacks % 1):
            raise InputError(f"{attacks!r} will not do. For 3/2, write attacks = 1 and half_attack = true.")
        return attacks

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        from montecarlo.adnd.rules import BaseRules
        from montecarlo.adnd.stats import Stats

        stats = Stats(self, getattr(scenario, "rules", None) or BaseRules())
        return {
            "ac": stats.ac,
            "thac0": stats.thac0,
            "weapon": stats.weapon_name,
            "damage": stats.arms[0].damage,
            "move": float(stats.move()),
            "height": self.height or stats.race.height,
        }

"""`Character` holds what a sheet gives, and `Stats` the values derived from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import field_validator

from montecarlo.adnd.lengths import INCHES_A_FOOT, exact
from montecarlo.adnd.rules import BaseRules
from montecarlo.adnd.scale import Rate
from montecarlo.adnd.tables import MAX_FEET, Armour, Modifier, Race, find, name_faults
from montecarlo.dice import Dice
from montecarlo.errors import Fault, InputError
from montecarlo.params.model import Countable
from montecarlo.params.units import Feet, Inches
from montecarlo.scenario import OneOrMany, Params, Tactic, param
from montecarlo.scenario.party import Member, Target, party_of

USUAL_WEAPON = "long sword"
MAX_IN_PARTY = 30
# A height or a rate under these was probably meant in feet, or in the inches of a sheet.
_DOUBTFUL_HEIGHT, _DOUBTFUL_MOVE = 12, 25


class Tactics(Params):
    """His choices."""

    when_down: Tactic[Literal["stand", "fight"]] = param(
        "stand", "After a fall in melee: spend a round getting up, or fight from the floor"
    )
    target: Tactic[Target] = param(
        "random", "Whom they attack: any foe, the one with the fewest hp or the most, or one who is down"
    )
    sheds: Tactic[Literal["armour", "pack", "nothing"]] = param(
        "armour",
        "The most that they take off to pass a tight tunnel: armour and pack, their pack, or nothing",
    )


class Character(Countable):
    """An AD&D character or monster. A derived value that is left out follows the tables."""

    race: str = param("human", "Their race", names_from="rules.races")
    character_class: str = param(
        "fighter", "Their class, or a subclass such as ranger", names_from="rules.classes"
    )
    level: int = param(1, "Their level", low=0, high=100)
    dex: int = param(10, "Dexterity", low=0, high=100)
    hp: Dice = param(Dice(8), "Hit points: a number, or dice rolled for each fight", unit="hp")
    armour: str = param("none", "What they wear", names_from="rules.armours")
    shield: bool = param(False, "Whether they carry a shield")
    ac: Modifier | None = param(None, "Their final AC, shield and DEX counted; from their armour if left out")
    thac0: Modifier | None = param(None, "The roll that hits AC 0; from their class and level if left out")
    weapon: str | None = param(
        None,
        "A long sword if left out, unless `damage` is given: then claws or the like, which need no room",
        names_from="rules.weapons",
    )
    spare_weapons: tuple[str, ...] = param(
        (), "What they fall back on, in order, where their weapon is barred"
    )
    damage: Dice | None = param(None, "Damage of a hit; their weapon's if left out", unit="hp")
    to_hit: Modifier = param(0, "Added to their attack rolls, for Strength or magic")
    damage_bonus: Modifier = param(0, "Added to their damage, for Strength or magic", unit="hp")
    attacks: int = param(1, "Their attacks in a round", low=0, high=12)
    half_attack: bool = param(False, "One more attack in odd rounds, for a rate of 3/2 or 5/2")
    move: Rate | None = param(
        None,
        'Their movement rate (120, or 12" as on a sheet); from their race and armour if left out',
        unit="ft",
        low=1,
        high=MAX_FEET,
    )
    height: Inches | None = param(
        None, "How tall they stand; their race's if left out", unit="in", low=1, high=MAX_FEET
    )
    girth: Feet = param(
        0,
        "Added to the width and height of tunnel that they need; below 0 if they are slender",
        unit="ft",
        low=-100,
        high=100,
    )
    pack: Feet = param(
        0, "What a worn pack adds to the tunnel that they need; 0 if dragged", unit="ft", low=0, high=100
    )
    crampons: bool = param(False, "Whether they have crampons")
    footwear: str = param("soft boots", "What they sneak in: a name from the crossing's `rules.footwear`")
    move_silently: int | None = param(
        None,
        "A thief's Move Silently, which they roll in place of a DEX check to sneak",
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
        stats = Stats(self, getattr(scenario, "rules", None) or BaseRules())
        return {
            "ac": stats.ac,
            "thac0": stats.thac0,
            "weapon": stats.weapon_name,
            "damage": stats.arms[0].damage,
            "move": float(stats.move()),
            "height": self.height or stats.race.height,
        }


class Arm(NamedTuple):
    """A weapon in someone's hands."""

    name: str
    damage: Dice
    space: Fraction = Fraction(0)
    barred_crawling: bool = False


@dataclass(frozen=True, eq=False)
class Stats:
    """A character's derived values under a set of rules.

    `name`, `key` and `slot` are those of a `Member`.
    """

    character: Character
    rules: BaseRules
    name: str = ""
    key: str = ""
    slot: str = ""

    @classmethod
    def of(cls, who: Member[Character], rules: BaseRules) -> "Stats":
        return cls(who.character, rules, who.name, who.key, who.slot)

    @cached_property
    def race(self) -> Race:
        return find(self.rules.races, self.character.race, "race")

    @cached_property
    def armour(self) -> Armour:
        return find(self.rules.armours, self.character.armour, "armour")

    @cached_property
    def height(self) -> Fraction:
        """In feet."""
        return exact(self.character.height or self.race.height) / INCHES_A_FOOT

    def move(self, *, armoured: bool = True) -> Fraction:
        if self.character.move is not None:
            return exact(self.character.move)
        cap = self.armour.move if armoured else None
        return exact(min(self.race.move, cap or self.race.move))

    @property
    def thac0(self) -> int:
        if self.character.thac0 is not None:
            return self.character.thac0
        table = find(self.rules.attack_tables, self.character.character_class, "class")
        if self.character.level == 0 and table.level_0 is not None:
            return table.level_0
        band = max(self.character.level - 1, 0) // table.levels_per_band
        return table.thac0[min(band, len(table.thac0) - 1)]

    @property
    def ac(self) -> int:
        return self.armour.ac + sum(self._ac_modifiers) if self.character.ac is None else self.character.ac

    @property
    def cramped_ac(self) -> int:
        """Without the bonuses of shield and DEX. A penalty stays."""
        return self.ac - sum(min(modifier, 0) for modifier in self._ac_modifiers)

    @property
    def weapon_name(self) -> str | None:
        """None for a monster's own attack."""
        if self.character.weapon is None and self.character.damage is None:
            return USUAL_WEAPON
        return self.character.weapon

    @cached_property
    def arms(self) -> list[Arm]:
        """His weapon, then his spares."""
        own = self.character.damage
        first = Arm("attack", own) if own and self.weapon_name is None else self.arm(self.weapon_name or "")
        return [first._replace(damage=own or first.damage), *map(self.arm, self.character.spare_weapons)]

    def arm(self, name: str) -> Arm:
        weapon = find(self.rules.weapons, name, "weapon")
        return Arm(name.strip().lower(), weapon.damage, exact(weapon.space), weapon.barred_crawling)

    def faults(self) -> list[Fault]:
        """Each name on his sheet that the tables lack."""
        sheet, rules = self.character, self.rules
        faults: list[Fault] = [
            *name_faults(f"{self.key}.race", rules.races, sheet.race, "race"),
            *name_faults(f"{self.key}.character_class", rules.attack_tables, sheet.character_class, "class"),
            *name_faults(f"{self.key}.armour", rules.armours, sheet.armour, "armour"),
        ]
        if self.weapon_name is not None:
            faults += name_faults(f"{self.key}.weapon", rules.weapons, self.weapon_name, "weapon")
        for number, spare in enumerate(sheet.spare_weapons, start=1):
            faults += name_faults(f"{self.key}.spare_weapons.{number}", rules.weapons, spare, "weapon")
        if sheet.hp.max < 1:
            faults.append(f"{self.key}.hp: {sheet.hp} will not do: they need at least 1 hit point.")
        return faults

    def doubts(self) -> Iterator[str]:
        """Notes on values that look to be in the wrong unit."""
        height, move = self.character.height, self.character.move
        if height is not None and height < _DOUBTFUL_HEIGHT:
            yield f'{self.key}.height is {height:g} inches. For feet, write "{height:g} ft".'
        if move is not None and move < _DOUBTFUL_MOVE:
            yield f"{self.key}.move is {move:g} feet. For a sheet's {move:g}\", write {10 * move:g}."

    @property
    def _ac_modifiers(self) -> tuple[int, int]:
        rows = {int(score): modifier for score, modifier in self.rules.dex_ac.items()}
        row = max((score for score in rows if score <= self.character.dex), default=min(rows))
        return rows[row], self.rules.shield_ac if self.character.shield else 0


def party_stats(group: OneOrMany[Character], rules: BaseRules, alone: str) -> list[Stats]:
    """Those under the key `character`, where `alone` is what to call one who has no name and no company."""
    return [Stats.of(who, rules) for who in party_of(group, "character", MAX_IN_PARTY, alone)]

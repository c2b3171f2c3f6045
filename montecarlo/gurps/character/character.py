"""`Character` holds what a sheet gives, and `Stats` the values derived from it."""

import math
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from montecarlo.dice import Dice
from montecarlo.disk.spreadsheets import is_table_file
from montecarlo.errors import InputError, InputWarning
from montecarlo.gurps.character.caveats import WHAT_IS_READ, Caveat, Source, Topic
from montecarlo.gurps.character.damage import TYPES, Damage, basic_damage, types_named
from montecarlo.gurps.character.levels import MAX_LEVEL, SkillLevel, in_step
from montecarlo.gurps.character.traits import (
    TRAITS,
    is_flight,
    is_minor,
    is_used,
    split_name,
    tolerances,
    with_level,
)
from montecarlo.gurps.rules import BaseRules
from montecarlo.params.model import Countable
from montecarlo.params.names import fold
from montecarlo.params.units import Pounds, Yards
from montecarlo.scenario import NameTable, Params, param

Footwear = Literal["boots", "snowshoes", "skis", "bone skates", "ice skates", "high heels"]
MAX_ATTRIBUTE, MAX_POINTS = 5000, 1_000_000
SKILL_ATTRIBUTES = {
    "Skiing": "ht", "Skating": "ht", "Running": "ht", "Hiking": "ht", "Sports": "dx", "Climbing": "dx",
    "Survival": "per",
}  # fmt: skip
_SPECIALTIES = ("Arctic", "Jungle", "Swampland", "Snowshoeing", "Ice Hockey")
# Real names that are one slip away from a name that the rules use.
_NO_SLIPS = ("very unfit", "skinning")
# Yards, from SM -2 to +3. Six steps of SM make ten times the height.
_HEIGHTS = (1, 1.5, 2, 3, 5, 7)
_SMALL_HEIGHTS = {-3: 2 / 3}
_SLACK = 1e-9  # keeps 5 × 0.6, or a load converted from kilograms, from rounding the wrong way
_DEFAULT_RULES = BaseRules()
# Each returns the character in the file that a text names, or None if the text names no file of its kind.
# Readers build Characters, so `gurps/__init__.py` adds them here.
SHEET_READERS: list[Callable[[str], "Character | None"]] = []


class Weapon(Params):
    """What he attacks and parries with."""

    name: str = param("", "What it is called")
    skill: SkillLevel = param(10, 'Their level with it: 14, or "DX+2"', low=-MAX_LEVEL, high=MAX_LEVEL)
    damage: Damage = param(Damage.parse("thr-1 cr"), 'Dice and type, as in "1d+1 cut" or "sw+1 cut"')
    reach: int = param(1, "How far it strikes; 0 is close combat", unit="yd", low=0, high=100)
    can_parry: bool = param(True, "Whether it parries at all")
    parry: int | None = param(None, "Parry with it, shield and Combat Reflexes counted", low=0, high=100)
    parry_skill: SkillLevel | None = param(
        None, "Their level with another weapon, if they parry with that", low=-MAX_LEVEL, high=MAX_LEVEL
    )
    ranged: bool = param(False, "Whether it shoots or is thrown; then it does not parry")
    every: int = param(1, "It attacks once in this many of their turns", unit="turns", low=1, high=100)

    derived_from: ClassVar = {"parry": ("skill", "parry_skill")}


class Shield(Params):
    """A shield of DB 0 is none."""

    db: int = param(0, "Defence Bonus, added to every defence", low=0, high=20)
    skill: SkillLevel | None = param(
        None, "Their Shield skill; without it they cannot block", low=-MAX_LEVEL, high=MAX_LEVEL
    )
    block: int | None = param(None, "Block with it, DB and Combat Reflexes counted", low=0, high=100)

    derived_from: ClassVar = {"block": ("skill",)}


class Bought(Params):
    """Levels bought up or sold down. Unlike a value given outright, these still follow the attributes."""

    hp: int = param(0, "Added to ST, for HP", low=-MAX_ATTRIBUTE, high=MAX_POINTS)
    fp: int = param(0, "Added to HT, for FP", low=-MAX_ATTRIBUTE, high=MAX_POINTS)
    per: int = param(0, "Added to IQ, for Per", low=-100, high=100)
    basic_speed: float = param(0, "Added to Basic Speed", low=-100, high=100)
    basic_move: int = param(0, "Added to Basic Move", low=-100, high=1000)
    lifting_st: int = param(0, "Added to ST, for Basic Lift", low=-MAX_ATTRIBUTE, high=MAX_ATTRIBUTE)
    striking_st: int = param(0, "Added to ST, for damage", low=-MAX_ATTRIBUTE, high=MAX_ATTRIBUTE)
    dodge: int = param(0, "Added to Dodge", low=-100, high=100)
    parry: int = param(0, "Added to Parry", low=-100, high=100)
    block: int = param(0, "Added to Block", low=-100, high=100)


class Character(Countable):
    """A GURPS character. A derived value that is left out follows his attributes."""

    st: int = param(10, "Strength", low=0, high=MAX_ATTRIBUTE)
    dx: int = param(10, "Dexterity", low=0, high=100)
    iq: int = param(10, "Intelligence", low=0, high=100)
    ht: int = param(10, "Health", low=0, high=100)
    per: int | None = param(None, "Perception; IQ if left out", low=0, high=100)
    hp: int | None = param(None, "Hit Points; ST if left out", low=1, high=MAX_POINTS)
    fp: int | None = param(
        None, "Fatigue Points; HT if left out. With 0 they never tire", low=0, high=MAX_POINTS
    )
    basic_speed: float | None = param(None, "(DX + HT) / 4 if left out", low=0, high=100)
    basic_move: int | None = param(None, "Whole Basic Speed if left out", unit="yd/s", low=0, high=1000)
    basic_lift: Pounds | None = param(None, "ST² / 5 if left out", unit="lb", low=0)
    load: Pounds = param(0, "What they carry", unit="lb", low=0)
    encumbrance: int | None = param(
        None, "0 (none) to 4 (extra-heavy); from their load if left out", low=0, high=4
    )
    move: int | None = param(None, "Move under their load", unit="yd/s", low=1, high=1000)
    dodge: int | None = param(
        None, "Dodge under their load, shield and Combat Reflexes counted", low=0, high=100
    )
    thrust: Dice | None = param(None, "Thrust damage; from ST if left out")
    swing: Dice | None = param(None, "Swing damage; from ST if left out")
    sm: int = param(0, "Size Modifier", low=-30, high=30)
    height: Yards | None = param(None, "How tall they stand; from their SM if left out", unit="yd", low=0.001)
    dr: int = param(0, "Damage Resistance", low=0, high=MAX_POINTS)
    dr_bonus: NameTable[Annotated[int, Field(ge=-MAX_POINTS, le=MAX_POINTS)]] = param(
        NameTable(), "Added to their DR against one type of damage: mail of DR 4/2 has cr = -2"
    )
    footwear: Footwear = param("boots", "What they have on their feet")
    skills: NameTable[Annotated[SkillLevel, Field(ge=-MAX_LEVEL, le=MAX_LEVEL)]] = param(
        NameTable(), 'Levels by name, as on their sheet: "Survival (Arctic)" = 12, Hiking = "HT+1"'
    )
    traits: tuple[str, ...] = param((), 'Advantages and quirks by name, such as "Perfect Balance"')
    weapon: Weapon = Weapon()
    shield: Shield = Shield()
    bought: Bought = Bought()
    # A record and no setting, so it is not listed. None for a character who was typed.
    from_sheet: tuple[Caveat, ...] | None = Field(default=None, repr=False)
    # Likewise: those of his traits that the sheet marks as quirks or as social.
    minor_traits: tuple[str, ...] = Field(default=(), repr=False)

    _topics: ClassVar[tuple[Topic, ...]] = ("all", "footing")

    derived_from: ClassVar = {
        "per": ("iq",),
        "hp": ("st",),
        "fp": ("ht",),
        "basic_speed": ("dx", "ht"),
        "basic_move": ("dx", "ht", "basic_speed"),
        "basic_lift": ("st",),
        "encumbrance": ("st", "basic_lift", "load"),
        "move": ("dx", "ht", "basic_speed", "basic_move", "basic_lift", "load", "encumbrance"),
        "dodge": ("dx", "ht", "basic_speed", "basic_lift", "load", "encumbrance"),
        "thrust": ("st",),
        "swing": ("st",),
        "height": ("sm",),
    }

    @classmethod
    def from_text(cls, text: str) -> Any:
        """A GCS file is read whole, so that nothing of a scenario's default character stays."""
        for read in SHEET_READERS:
            if (character := read(text)) is not None:
                return cls(**dict(character))
        try:
            return super().from_text(text)
        except InputError as error:
            # A stat block may well be pasted into a .txt file, which is tried as a roster.
            name = text.casefold()
            if name.endswith(".toml") or (is_table_file(text) and not name.endswith(".txt")):
                raise
            raise InputError(f"{error} {WHAT_IS_READ}") from None

    @field_validator("dr_bonus")
    @classmethod
    def _check_damage_types(cls, bonuses: NameTable[int]) -> NameTable[int]:
        for name in bonuses:
            if not types_named(name):
                raise InputError(f"{name!r} is no damage type. Choose from {', '.join(TYPES)}.")
        return bonuses

    @model_validator(mode="after")
    def _keep_levels_in_step(self) -> Self:
        per = self.iq + self.bought.per if self.per is None else self.per
        scores = {"st": self.st, "dx": self.dx, "iq": self.iq, "ht": self.ht, "per": per}
        skills = NameTable({name: in_step(level, scores) for name, level in self.skills.items()})
        # The model is frozen, but nobody holds it yet.
        vars(self)["skills"] = skills
        for name, key in (("weapon", "skill"), ("weapon", "parry_skill"), ("shield", "skill")):
            held = getattr(self, name)
            if (level := in_step(getattr(held, key), scores)) != getattr(held, key):
                vars(self)[name] = held.model_copy(update={key: level})
        return self

    @model_validator(mode="after")
    def _warn_if_unlike_gcs(self) -> Self:
        with suppress(InputError):  # too great a load is for the scenario to refuse, under its own rules
            for caveat in self.from_sheet or ():
                if caveat.source and caveat.topic in self._topics and applies(caveat, Stats(self)):
                    warnings.warn(caveat.said_of(self.name), InputWarning, stacklevel=2)
        return self

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        stats = Stats(self, getattr(scenario, "rules", None))
        return {name: getattr(stats, name) for name in self.derived_from}


class Stats:
    """A character's values under a set of rules, with `extra_load` pounds on top of his own."""

    def __init__(self, character: Character, rules: BaseRules | None = None, extra_load: float = 0) -> None:
        self.character = c = character
        self.rules = rules or _DEFAULT_RULES
        self.per = _given(c.per, c.iq + c.bought.per)
        self.hp = max(1, _given(c.hp, c.st + c.bought.hp))
        self.fp = max(0, _given(c.fp, c.ht + c.bought.fp))
        speed = (c.dx + c.ht) / 4 + c.bought.basic_speed
        self.basic_speed = speed if c.basic_speed is None else c.basic_speed
        self.basic_move = max(0, _given(c.basic_move, math.floor(self.basic_speed) + c.bought.basic_move))
        lift = max(0, c.st + c.bought.lifting_st) ** 2 / 5
        self.basic_lift = (round(lift) if lift >= 10 else lift) if c.basic_lift is None else c.basic_lift
        self._own_encumbrance = _given(c.encumbrance, self.level_for(c.load))
        self.encumbrance, self.overloaded = self._own_encumbrance, False
        if extra_load:
            self._add_load(extra_load)
        elif self.encumbrance >= len(self.rules.encumbrance_loads):
            most = self.basic_lift * self.rules.encumbrance_loads[-1]
            raise InputError(
                f"A load of {c.load:,.6g} lb is more than the {most:,.6g} lb that they can carry."
            )

    def level_for(self, load: float) -> int:
        """The encumbrance that a load would give him. One past the last level is more than he can carry."""
        return sum(load > self.basic_lift * most * (1 + _SLACK) for most in self.rules.encumbrance_loads)

    def _add_load(self, extra: float) -> None:
        # A level given outright stands for the least load that gives it.
        own, limits = self.character.encumbrance, (0, *self.rules.encumbrance_loads)
        level = self.level_for(
            extra + (self.character.load if own is None else self.basic_lift * limits[own])
        )
        self.overloaded = level >= len(self.rules.encumbrance_loads)
        self.encumbrance = min(level, len(self.rules.encumbrance_loads) - 1)

    @cached_property
    def move(self) -> int:
        factors, outright = self.rules.encumbrance_moves, self.character.move
        unloaded = self.basic_move if outright is None else outright / factors[self._own_encumbrance]
        return max(1, math.floor(unloaded * factors[self.encumbrance] + _SLACK))

    @property
    def defence_bonus(self) -> int:
        """What his shield and Combat Reflexes add to every defence."""
        reflexes = self.rules.combat_reflexes if self.has_trait("Combat Reflexes") else 0
        return self.character.shield.db + reflexes

    @property
    def dodge(self) -> int:
        c = self.character
        if c.dodge is not None:
            return c.dodge - (self.encumbrance - self._own_encumbrance)
        unloaded = math.floor(self.basic_speed) + self.rules.dodge_base + c.bought.dodge
        return unloaded - self.encumbrance + self.defence_bonus

    @property
    def parry(self) -> int | None:
        weapon = self.character.weapon
        if not weapon.can_parry or weapon.ranged:
            return None
        skill = _given(weapon.parry_skill, weapon.skill)
        return _given(
            weapon.parry, self._from_skill(skill, self.rules.parry_base) + self.character.bought.parry
        )

    @property
    def block(self) -> int | None:
        shield = self.character.shield
        if shield.block is not None or shield.skill is None or not shield.db:
            return shield.block
        return self._from_skill(shield.skill, self.rules.block_base) + self.character.bought.block

    def _from_skill(self, skill: int, base: int) -> int:
        return skill // 2 + base + self.defence_bonus

    @property
    def thrust(self) -> Dice:
        return self.character.thrust or basic_damage(self.character.st + self.character.bought.striking_st)[0]

    @property
    def swing(self) -> Dice:
        return self.character.swing or basic_damage(self.character.st + self.character.bought.striking_st)[1]

    @property
    def height(self) -> float:
        """In yards."""
        tens, place = divmod(self.character.sm + 2, len(_HEIGHTS))
        return self.character.height or _SMALL_HEIGHTS.get(self.character.sm, _HEIGHTS[place] * 10.0**tens)

    @property
    def ht_roll(self) -> int:
        """His target on any HT roll."""
        return self.character.ht + self.best_bonus(self.rules.fitness)

    @property
    def death_roll(self) -> int:
        return self.ht_roll + self.trait_level("Hard to Kill")

    def dr_against(self, damage_type: str) -> int:
        bonuses = self.character.dr_bonus.items()
        return max(0, self.character.dr + sum(dr for name, dr in bonuses if damage_type in types_named(name)))

    @cached_property
    def flies(self) -> bool:
        return any(map(is_flight, self.character.traits))

    @cached_property
    def injury_tolerances(self) -> set[str]:
        return {kind for trait in self.character.traits for kind in tolerances(trait)}

    def trait_level(self, name: str) -> int:
        """His levels of Hard to Kill, Hard to Subdue or Extra Attack."""
        found = filter(None, map(with_level, self.character.traits))
        return sum(level for trait, level in found if trait == name)

    def best_bonus(self, by_trait: dict[str, int]) -> int:
        """The bonus of the best of these traits that he has. Levels of one thing do not add."""
        return max((bonus for trait, bonus in by_trait.items() if self.has_trait(trait)), default=0)

    def has_trait(self, name: str) -> bool:
        return bool(self.trait_specialties(name))

    def trait_specialties(self, name: str) -> list[str]:
        """One entry for each time that he has the trait: its folded specialty, or ""."""
        return [specialty for base, specialty in map(split_name, self.character.traits) if base == fold(name)]

    def learned(self, skill: str) -> int | None:
        """His level, if it is on his sheet. A name with no specialty matches any."""
        base, specialty = split_name(skill)
        own = ((*split_name(name), level) for name, level in self.character.skills.items())
        return max((level for b, s, level in own if b == base and specialty in ("", s)), default=None)

    def skill(self, skill: str) -> int | None:
        """His level, or else his default. None for a skill that he lacks and that has no default."""
        level, default = self.learned(skill), self.rules.skill_defaults.name_of(split_name(skill)[0])
        return (
            level
            if level is not None or default is None
            else self._attribute(skill) + self.rules.skill_defaults[default]
        )

    def dx_or(self, skill: str | None) -> int:
        level = self.skill(skill) if skill else None
        return self.character.dx if level is None else max(self.character.dx, level)

    def dx_based(self, skill: str) -> int:
        level = self.skill(skill)
        return self.character.dx + (0 if level is None else level - self._attribute(skill))

    def _attribute(self, skill: str) -> int:
        name = SKILL_ATTRIBUTES.get(split_name(skill)[0].title(), "dx")
        return self.per if name == "per" else int(getattr(self.character, name))

    def caveats(self, who: str, *topics: Topic) -> list[str]:
        """What a result on these topics should say of him, chiefly from the reading of his GCS sheet."""
        him = self.character
        caveats = him.from_sheet or ()
        notes = [each.said_of(who) for each in caveats if each.topic in topics and applies(each, self)]
        if "attack" in topics and {"thr": him.thrust, "sw": him.swing}.get(him.weapon.damage.base):
            notes.append(
                f"The thrust or swing of {who} is given outright, so their damage does not follow ST."
            )
        if "fatigue" in topics and self.flies:
            notes.append(f"The march has no rule for Flight, so {who} tires as they would on foot.")
        return notes

    def notes(self, who: str) -> list[str]:
        """What of his sheet no rule uses, and what looks like a slip of the pen."""
        known = [*TRAITS, *self.rules.fitness, *self.rules.balance]
        in_tables = set(map(fold, (*self.rules.fitness, *self.rules.balance)))
        ignored = [
            trait
            for trait in self.character.traits
            if not is_used(trait) and split_name(trait)[0] not in in_tables
        ]
        notes = self.caveats(who, "all") + _of_ignored_traits(who, ignored, self.character.minor_traits)
        if self.basic_move == 0 and self.character.move is None:
            notes.append(f"The Basic Move of {who} is 0, but these rules give everyone Move 1 at least.")
        doubts = [(trait, _near_miss(split_name(trait)[0], known)) for trait in ignored]
        for skill in self.character.skills:
            base, specialty = split_name(skill)
            doubts.append(
                (skill, _near_miss(base, list(SKILL_ATTRIBUTES)) or _near_miss(specialty, list(_SPECIALTIES)))
            )
        return notes + [
            f"The {typed!r} of {who} is not read as {meant!r}. Is it misspelt?"
            for typed, meant in doubts
            if meant
        ]


def _of_ignored_traits(who: str, ignored: list[str], minor: tuple[str, ...]) -> list[str]:
    named = [trait for trait in ignored if trait not in minor and not is_minor(trait)]
    rest = len(ignored) - len(named)
    others = f"{rest} {'quirk or other trait' if rest == 1 else 'quirks and other traits'}"
    others += " with no bearing on marching, footing or fighting"
    if not named:
        return [f"Of the traits of {who}, the rules ignore only {others}."] if rest else []
    listed = ", ".join(named) + (f"; and {others}" if rest else "")
    return [f"No rule here uses these traits of {who}, so they are ignored: {listed}."]


def _given(outright: int | None, derived: int) -> int:
    return derived if outright is None else outright


def _near_miss(typed: str, names: list[str]) -> str | None:
    by_folded = {fold(name): name for name in names}
    close = get_close_matches(typed, by_folded, n=1, cutoff=0.82)
    return by_folded[close[0]] if close and typed not in (close[0], *_NO_SLIPS) else None


def applies(caveat: Caveat, stats: Stats) -> bool:
    if caveat.key and written(stats.character, caveat.key) != caveat.value:
        return False
    return caveat.source is None or not caveat.low <= score(stats, caveat.source) <= caveat.high


def written(character: Character, key: str) -> str:
    value = attrgetter(key)(character)
    return str(getattr(value, "written", value))


def score(stats: Stats, source: Source) -> int:
    him = stats.character
    return stats.encumbrance if source == "encumbrance" else him.st + getattr(him.bought, source, 0)

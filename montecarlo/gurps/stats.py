"""What follows from a character's sheet: Move, Dodge, skill levels and the traits that count."""

import math
import re
from difflib import get_close_matches
from functools import cached_property, lru_cache

from montecarlo.dice import Dice
from montecarlo.engine.names import fold
from montecarlo.engine.tidying import without_cost
from montecarlo.errors import InputError
from montecarlo.gurps.base_rules import BaseRules
from montecarlo.gurps.caveats import Topic
from montecarlo.gurps.character import Character
from montecarlo.gurps.damage import basic_damage

TRAITS = (
    "Perfect Balance", "Excellent Balance", "Combat Reflexes", "High Pain Threshold", "Fit", "Very Fit",
    "Unfit", "Terrain Adaptation", "Sure-Footed", "Cannot Float",
)  # fmt: skip
SKILL_ATTRIBUTES = {
    "Skiing": "ht", "Skating": "ht", "Running": "ht", "Hiking": "ht", "Sports": "dx", "Climbing": "dx",
    "Survival": "per",
}  # fmt: skip
_SPECIALTIES = ("Arctic", "Jungle", "Swampland", "Snowshoeing", "Ice Hockey")
# Real names that are one slip away from a name that the rules use.
_NO_SLIPS = ("very unfit", "skinning")
_MOST_TRAITS_NAMED = 8
# Yards, from SM -2 to +3. Six steps of SM make ten times the height.
_HEIGHTS = (1, 1.5, 2, 3, 5, 7)
_SMALL_HEIGHTS = {-3: 2 / 3}
_SLACK = 1e-9  # keeps 5 × 0.6, or a load converted from kilograms, from rounding the wrong way
# What books print round a name: a list's caption, a skill's difficulty, a page, a cost, a full stop.
_BOOK_MARKS = re.compile(
    r"^(?:(?:dis)?advantages|perks|quirks|traits|skills): ?|\((?:[eah]|vh)\).*|\((?:p\. ?)?b\d+\)"
    r"|[ :(]+[-+]?\d+ ?(?:points?|pts?|cp)\b\.?\)?|[.*†]+$"
)
_DEFAULT_RULES = BaseRules()


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, str]:
    """A skill's or trait's folded name and specialty.

    >>> split_name("Survival (Arctic)")
    ('survival', 'arctic')
    """
    base, _, specialty = _BOOK_MARKS.sub("", fold(without_cost(name))).partition("(")
    return re.sub(r"/tl ?\d*\^?$", "", base).strip(), specialty.removesuffix(")")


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
            raise InputError(f"A load of {c.load:,.6g} lb is more than the {most:,.6g} lb that he can carry.")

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
        """What the reader of his GCS sheet has to say on these topics."""
        caveats = self.character.from_sheet or ()
        return [each.said_of(who) for each in caveats if each.topic in topics and each.applies(self)]

    def notes(self, who: str) -> list[str]:
        """What of his sheet no rule uses, and what looks like a slip of the pen."""
        known = [*TRAITS, *self.rules.fitness, *self.rules.balance]
        ignored = [trait for trait in self.character.traits if split_name(trait)[0] not in map(fold, known)]
        more = len(ignored) - _MOST_TRAITS_NAMED
        named = ", ".join(ignored[:_MOST_TRAITS_NAMED]) + (f" and {more} more" if more > 0 else "")
        notes = self.caveats(who, "all")
        notes += (
            [f"No rule here uses these traits of {who}, so they are ignored: {named}."] if ignored else []
        )
        him = self.character
        if {"thr": him.thrust, "sw": him.swing}.get(him.weapon.damage.base):
            notes.append(f"The thrust or swing of {who} is given outright, so his damage does not follow ST.")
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


def _given(outright: int | None, derived: int) -> int:
    return derived if outright is None else outright


def _near_miss(typed: str, names: list[str]) -> str | None:
    by_folded = {fold(name): name for name in names}
    close = get_close_matches(typed, by_folded, n=1, cutoff=0.82)
    return by_folded[close[0]] if close and typed not in (close[0], *_NO_SLIPS) else None

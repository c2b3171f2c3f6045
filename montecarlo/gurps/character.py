"""A character as his sheet gives him. `stats.Stats` works out what follows from it."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from montecarlo.dice import Dice
from montecarlo.engine import Params, Table, param
from montecarlo.engine.units import Pounds, Yards
from montecarlo.errors import InputError, InputWarning
from montecarlo.gurps.caveats import Caveat, Topic
from montecarlo.gurps.damage import Damage
from montecarlo.gurps.levels import MOST_LEVEL, SkillLevel, in_step
from montecarlo.reading.tables import is_table_file

Footwear = Literal["boots", "snowshoes", "skis", "bone skates", "ice skates", "high heels"]
MOST_ATTRIBUTE, MOST_POINTS = 5000, 1_000_000


class Weapon(Params):
    """What he attacks and parries with."""

    name: str = param("", "What it is called")
    skill: SkillLevel = param(10, 'His level with it: 14, or "DX+2"', low=-MOST_LEVEL, high=MOST_LEVEL)
    damage: Damage = param(Damage.parse("thr-1 cr"), 'Dice and type, as in "1d+1 cut" or "sw+1 cut"')
    reach: int = param(1, "How far it strikes; 0 is close combat", unit="yd", low=0, high=100)
    can_parry: bool = param(True, "Whether it parries at all")
    parry: int | None = param(None, "Parry with it, shield and Combat Reflexes counted", low=0, high=100)
    parry_skill: SkillLevel | None = param(
        None, "His level with another weapon, if he parries with that", low=-MOST_LEVEL, high=MOST_LEVEL
    )
    ranged: bool = param(False, "Whether it shoots or is thrown; then it does not parry")
    every: int = param(1, "It attacks once in this many of his turns", unit="turns", low=1, high=100)

    derived_from: ClassVar = {"parry": ("skill", "parry_skill")}


class Shield(Params):
    """A shield of DB 0 is none."""

    db: int = param(0, "Defence Bonus, added to every defence", low=0, high=20)
    skill: SkillLevel | None = param(
        None, "His Shield skill; without it he cannot block", low=-MOST_LEVEL, high=MOST_LEVEL
    )
    block: int | None = param(None, "Block with it, DB and Combat Reflexes counted", low=0, high=100)

    derived_from: ClassVar = {"block": ("skill",)}


class Bought(Params):
    """Levels bought up or sold down. Unlike a value given outright, these still follow the attributes."""

    hp: int = param(0, "Added to ST, for HP", low=-MOST_ATTRIBUTE, high=MOST_POINTS)
    fp: int = param(0, "Added to HT, for FP", low=-MOST_ATTRIBUTE, high=MOST_POINTS)
    per: int = param(0, "Added to IQ, for Per", low=-100, high=100)
    basic_speed: float = param(0, "Added to Basic Speed", low=-100, high=100)
    basic_move: int = param(0, "Added to Basic Move", low=-100, high=1000)
    lifting_st: int = param(0, "Added to ST, for Basic Lift", low=-MOST_ATTRIBUTE, high=MOST_ATTRIBUTE)
    striking_st: int = param(0, "Added to ST, for damage", low=-MOST_ATTRIBUTE, high=MOST_ATTRIBUTE)
    dodge: int = param(0, "Added to Dodge", low=-100, high=100)
    parry: int = param(0, "Added to Parry", low=-100, high=100)
    block: int = param(0, "Added to Block", low=-100, high=100)


class Character(Params):
    """A GURPS character. A derived value that is left out follows his attributes."""

    name: str = param("", "What stories call him")
    st: int = param(10, "Strength", low=0, high=MOST_ATTRIBUTE)
    dx: int = param(10, "Dexterity", low=0, high=100)
    iq: int = param(10, "Intelligence", low=0, high=100)
    ht: int = param(10, "Health", low=0, high=100)
    per: int | None = param(None, "Perception; IQ if left out", low=0, high=100)
    hp: int | None = param(None, "Hit Points; ST if left out", low=1, high=MOST_POINTS)
    fp: int | None = param(
        None, "Fatigue Points; HT if left out. With 0 he never tires", low=0, high=MOST_POINTS
    )
    basic_speed: float | None = param(None, "(DX + HT) / 4 if left out", low=0, high=100)
    basic_move: int | None = param(None, "Whole Basic Speed if left out", unit="yd/s", low=0, high=1000)
    basic_lift: Pounds | None = param(None, "ST² / 5 if left out", unit="lb", low=0)
    load: Pounds = param(0, "What he carries", unit="lb", low=0)
    encumbrance: int | None = param(
        None, "0 (none) to 4 (extra-heavy); from his load if left out", low=0, high=4
    )
    move: int | None = param(None, "Move under his load", unit="yd/s", low=1, high=1000)
    dodge: int | None = param(
        None, "Dodge under his load, shield and Combat Reflexes counted", low=0, high=100
    )
    thrust: Dice | None = param(None, "Thrust damage; from ST if left out")
    swing: Dice | None = param(None, "Swing damage; from ST if left out")
    sm: int = param(0, "Size Modifier", low=-30, high=30)
    height: Yards | None = param(None, "How tall he stands; from his SM if left out", unit="yd", low=0.001)
    dr: int = param(0, "Damage Resistance", low=0, high=MOST_POINTS)
    footwear: Footwear = param("boots", "What he has on his feet")
    skills: Table[Annotated[SkillLevel, Field(ge=-MOST_LEVEL, le=MOST_LEVEL)]] = param(
        Table(), 'Levels by name, as on his sheet: "Survival (Arctic)" = 12, Hiking = "HT+1"'
    )
    traits: tuple[str, ...] = param((), 'Advantages and quirks by name, such as "Perfect Balance"')
    weapon: Weapon = Weapon()
    shield: Shield = Shield()
    bought: Bought = Bought()
    # A record and no setting, so it is not listed. None for a character who was typed.
    from_sheet: tuple[Caveat, ...] | None = Field(None, repr=False)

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
        from montecarlo.gurps.sheet import names_a_sheet, read_sheet
        from montecarlo.gurps.sheet.document import WHAT_IS_READ

        if names_a_sheet(text):
            return cls(**dict(read_sheet(text).character))
        try:
            return super().from_text(text)
        except InputError as error:
            # A stat block may well be pasted into a .txt file, which is tried as a roster.
            name = text.casefold()
            if name.endswith(".toml") or (is_table_file(text) and not name.endswith(".txt")):
                raise
            raise InputError(f"{error} {WHAT_IS_READ}") from None

    @model_validator(mode="after")
    def _keep_levels_in_step(self) -> Self:
        per = self.iq + self.bought.per if self.per is None else self.per
        scores = {"st": self.st, "dx": self.dx, "iq": self.iq, "ht": self.ht, "per": per}
        skills = Table({name: in_step(level, scores) for name, level in self.skills.items()})
        # The model is frozen, but nobody holds it yet.
        vars(self)["skills"] = skills
        for name, key in (("weapon", "skill"), ("weapon", "parry_skill"), ("shield", "skill")):
            held = getattr(self, name)
            if (level := in_step(getattr(held, key), scores)) != getattr(held, key):
                vars(self)[name] = held.model_copy(update={key: level})
        return self

    @model_validator(mode="after")
    def _warn_if_unlike_gcs(self) -> Self:
        from montecarlo.gurps.stats import Stats

        with suppress(InputError):  # too great a load is for the scenario to refuse, under its own rules
            for caveat in self.from_sheet or ():
                if caveat.source and caveat.topic in self._topics and caveat.applies(Stats(self)):
                    warnings.warn(caveat.said_of(self.name), InputWarning, stacklevel=2)
        return self

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        from montecarlo.gurps.stats import Stats

        stats = Stats(self, getattr(scenario, "rules", None))
        return {name: getattr(stats, name) for name in self.derived_from}

"""The game's three tables: conditions, terrain and weapon size."""

from typing import Literal

from montecarlo.params.units import Feet
from montecarlo.scenario import NameTable, Params, param

MAX_POINTS, MAX_UNITS, MAX_ROUNDS = 1_000_000, 10_000, 10_000
Cover = Literal["none", "soft", "hard"]


class Condition(Params):
    """What a condition does. An effect that is left out does not apply."""

    turns: int = param(
        3, "How many of their own turns it lasts", unit="turns", low=0, high=MAX_ROUNDS, kind="assumed"
    )
    penalty: int | None = param(None, "Taken off all their rolls", low=-1000, high=1000, kind="assumed")
    damage: int | None = param(
        None, "Lost as each of their turns begins", unit="hp", low=0, high=MAX_POINTS, kind="assumed"
    )
    cannot_act: bool | None = param(None, "Whether they lose every turn")
    may_not_act: int | None = param(
        None, "The chance that they lose a turn", unit="%", low=0, high=100, kind="assumed"
    )
    may_stray: int | None = param(
        None,
        "The chance that they act at random or attack an ally",
        unit="%",
        low=0,
        high=100,
        kind="assumed",
    )
    silences: bool | None = param(None, "Whether it stops their magic, challenges and intimidation")
    deafens: bool | None = param(None, "Whether it keeps them from being intimidated")
    treatable: bool | None = param(None, "Whether medical attention ends it")
    fatal: bool | None = param(None, "Whether they die when it runs out")


CONDITIONS = NameTable(
    {
        "generally negative": Condition(penalty=1),
        "dead": Condition(turns=0, fatal=True),
        "dying": Condition(cannot_act=True, fatal=True, treatable=True),
        "unconscious": Condition(turns=10, cannot_act=True),
        "deaf": Condition(penalty=1, deafens=True),
        "blind": Condition(penalty=4),
        "mute": Condition(silences=True),
        "stunned": Condition(turns=1, cannot_act=True),
        "bleeding": Condition(damage=1, treatable=True),
        "cursed": Condition(turns=10, penalty=2),
        "confused": Condition(turns=2, may_stray=50),
        "fear": Condition(turns=2, may_not_act=50, penalty=1),
        "paralyzed": Condition(cannot_act=True),
        "intoxicated": Condition(turns=5, damage=1, treatable=True),
        "petrified": Condition(turns=100, cannot_act=True),
    }
)
UMBRELLAS = NameTable(
    poisoned="intoxicated", diseased="intoxicated", paralysed="paralyzed", frightened="fear"
)


class Terrain(Params):
    """A kind of ground or obstacle."""

    cost: int | None = param(
        None, "Movement for each unit across; rules.natural_cost if left out", unit="units", low=1, high=100
    )
    climb: Literal["scale", "fence", "slope", "never"] = param(
        "scale", "How its height is gained: as a sheer hill, as a fence, on foot with no check, or not at all"
    )
    height: int | None = param(None, "Its usual height", unit="units", low=0, high=1000, kind="assumed")
    depth: Feet | None = param(None, "Its usual depth of water", unit="ft", low=0, kind="assumed")
    cover: Cover | None = param(None, "The cover that it gives")
    hp: int | None = param(
        None, "The damage that destroys it, if any does", unit="hp", low=1, high=MAX_POINTS, kind="assumed"
    )
    barrier: bool | None = param(None, "Whether it is a line, which must be climbed to get at those behind")
    heroic_only: bool | None = param(None, "Whether it cannot be climbed at mass scale")
    impassable: bool | None = param(None, "Whether only flyers cross it")
    stops_flyers: bool | None = param(None, "Whether flyers must take it as walkers do")


TERRAINS = NameTable(
    {
        "plain": Terrain(cost=1),
        "flat": Terrain(cost=1),
        "bridge": Terrain(cost=1),
        "rough": Terrain(),
        "scrub": Terrain(),
        "badlands": Terrain(),
        "forest": Terrain(cover="soft"),
        "mountains": Terrain(),
        "deep sand": Terrain(),
        "slope": Terrain(climb="slope", height=1),
        "hill": Terrain(height=2, cover="hard"),
        "boulder": Terrain(height=1, cover="hard", hp=30),
        "tree": Terrain(height=2, cover="soft", heroic_only=True),
        "shrub": Terrain(climb="never", cover="soft"),
        "shrubbery": Terrain(climb="never", cover="soft"),
        "fence": Terrain(cost=1, climb="fence", height=1, cover="soft", hp=5, barrier=True),
        "wall": Terrain(cost=1, height=2, cover="hard", hp=30, barrier=True),
        "structure": Terrain(cost=1, cover="soft", hp=20),
        "ankle-deep water": Terrain(climb="never", depth=0.5),
        "waist-deep water": Terrain(climb="never", depth=3),
        "neck-deep water": Terrain(climb="never", depth=5),
        "deep water": Terrain(climb="never", depth=10),
        "water": Terrain(climb="never", depth=3),
        "river": Terrain(climb="never", depth=4),
        "lava": Terrain(impassable=True),
    }
)


class SizeBand(Params):
    """What a hit does when the weapon's size less the target's falls in this band."""

    at_least: int = param(
        ..., "The difference at which it starts. The lowest band takes all below it too", low=-40, high=40
    )
    damage: float = param(1, "The damage is multiplied by this", low=0, high=100)
    to_wearer: float = param(0, "The share of it that goes straight to the wearer", low=0, high=1)
    to_both: bool = param(False, "Whether the armour also takes that share, with nothing carried over")


SIZE_BANDS = NameTable(
    {
        "much smaller": SizeBand(at_least=-3, damage=0.25),
        "smaller": SizeBand(at_least=-2, damage=0.5),
        "normal": SizeBand(at_least=-1),
        "larger": SizeBand(at_least=2, to_wearer=0.5),
        "much larger": SizeBand(at_least=3, to_wearer=1, to_both=True),
    }
)

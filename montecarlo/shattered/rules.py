"""The numbers of the rules, and the readings of the text."""

import re
from typing import Literal, Self, get_args

from pydantic import model_validator

from montecarlo.errors import Fault, InputError, UnknownNameError, suggest
from montecarlo.params.units import Feet
from montecarlo.scenario import NameTable, Params, param
from montecarlo.shattered.tables import (
    CONDITIONS,
    MAX_POINTS,
    MAX_ROUNDS,
    SIZE_BANDS,
    TERRAINS,
    UMBRELLAS,
    Condition,
    SizeBand,
    Terrain,
)

Trigger = Literal["losses", "hero", "reinforcements", "magic", "lull"]
_PLAIN_PENALTY = re.compile(r"\s*[-−–]\s*(\d{1,3})\s*")


class BaseRules(Params):
    """Rolls, conditions and terrain, which both scenarios use."""

    top_face_succeeds: bool = param(True, "Whether an Action Die's top face always succeeds")
    always_fails: int = param(1, "An Action Die always fails on this face or under", low=0, high=100)
    least_damage: int = param(
        1, "The least that a damaging hit does", unit="hp", low=0, high=MAX_POINTS, kind="assumed"
    )
    armour_ac: int = param(
        2,
        "The AC that goes with their armour, if no armourless AC is given",
        low=0,
        high=1000,
        kind="assumed",
    )

    conditions: NameTable[Condition] = param(CONDITIONS, "What each condition does")
    umbrellas: NameTable[str] = param(UMBRELLAS, "The condition that this name counts as")
    penalty_turns: int = param(
        3, 'How long a plain "-N" condition lasts', unit="turns", low=0, high=MAX_ROUNDS, kind="assumed"
    )
    penalties_reduce_damage: bool = param(
        True, "Whether a penalty to all rolls comes off damage rolls too", kind="switch"
    )

    terrains: NameTable[Terrain] = param(TERRAINS, "Each kind of ground and obstacle")
    natural_cost: int = param(2, "Movement for a unit of natural terrain", unit="units", low=1, high=100)
    climb_cost: int = param(1, "Further movement for each unit climbed", unit="units", low=0, high=100)
    fence_cost: int = param(2, "Movement for each unit of a fence's height", unit="units", low=0, high=100)
    check_from_height: int = param(2, "The height that needs gear or a climb check", unit="units", low=1)
    climb_difficulty: int = param(
        7, "The total that makes a climb check", low=-1000, high=1000, kind="assumed"
    )
    feet_per_unit: Feet = param(10, "A unit of height, at any scale", unit="ft", low=0.001, high=10_000)
    human_height: Feet = param(6, "The height of size 0", unit="ft", low=0.001, high=1000, kind="assumed")
    height_per_size: float = param(1.5, "Each size multiplies height by this", low=1, high=10, kind="assumed")
    wades: float = param(0.85, "The share of their height that they can wade", low=0, high=10, kind="assumed")
    steps_over: float = param(
        0.5, "The share of their height that they step over without climbing", low=0, high=10, kind="assumed"
    )
    flying_cost: int = param(
        1, "Movement for a unit flown, over any terrain", unit="units", low=1, high=100, kind="assumed"
    )

    def condition(self, typed: str) -> tuple[str, Condition]:
        """The name that a condition is kept under, and what it does."""
        if plain := _PLAIN_PENALTY.fullmatch(typed):
            name = f"-{int(plain[1])}"
            return name, self.conditions.get(name) or Condition(
                turns=self.penalty_turns, penalty=int(plain[1])
            )
        umbrella = self.umbrellas.name_of(typed)
        found = self.conditions.name_of(typed) or (
            umbrella and self.conditions.name_of(self.umbrellas[umbrella])
        )
        if not found:
            raise UnknownNameError(
                f"There is no condition {typed!r}. {suggest(typed, [*self.conditions, *self.umbrellas])} "
                'A plain penalty is written "-2".'
            )
        return found, self.conditions[found]

    def cost_of(self, terrain: Terrain) -> int:
        return terrain.cost or self.natural_cost

    def faults(self) -> list[Fault]:
        return [
            UnknownNameError(
                f"rules.umbrellas.{name}: There is no condition {under!r}. {suggest(under, self.conditions)}"
            )
            for name, under in self.umbrellas.items()
            if self.conditions.name_of(under) is None
        ]


class CrossingRules(BaseRules):
    """Terrain, climbing and conditions."""

    leftover_movement: Literal["lost", "kept"] = param(
        "lost", "What becomes of movement that is too little for the next unit", kind="switch"
    )


class SkirmishRules(BaseRules):
    """Initiative, actions, damage, cover, terrain and conditions."""

    initiative: Literal["fast_slow", "rolled", "simultaneous"] = param(
        "fast_slow", "Each figure chooses fast, slow or to roll; all roll; or there is none", kind="switch"
    )
    initiative_ties: Literal["simultaneous", "coin"] = param(
        "simultaneous", "What settles equal rolls, and foes who are both fast or both slow", kind="switch"
    )
    fast_actions: int = param(1, "The actions of a figure who chooses fast initiative", low=1, high=100)

    redetermination: bool = param(True, "Whether this optional rule is in use", kind="switch")
    triggers: tuple[Trigger, ...] = param(get_args(Trigger), "The redetermination triggers in use")
    most_redeterminations: int = param(3, "Redeterminations allowed in a battle", low=0, high=MAX_ROUNDS)
    losses_trigger: float = param(50, "The losses that are a trigger", unit="%", low=0.001, high=100)
    losses_out_of: Literal["deployed", "whole force"] = param(
        "deployed", "Whether reinforcements still to come count in a force's strength", kind="switch"
    )
    lull_rounds: int = param(
        3, "This long with no trigger is a trigger", unit="rounds", low=1, high=MAX_ROUNDS
    )

    declares_target: bool = param(True, "Whether a declared attack names its target", kind="switch")
    reconsiderations: int = param(
        1, "How often in an encounter they may change their actions", low=0, high=1000
    )
    free_drops_in_hands: int = param(2, "Items that they can drop from their hands for free", low=0)
    free_drops_readied: int = param(1, "Items that they can drop from a readied position for free", low=0)
    intimidate_difficulty: int = param(7, "The total that intimidates", low=-1000, high=1000, kind="assumed")
    intimidation_inflicts: tuple[str, ...] = param(
        ("fear",), "What an intimidated foe suffers", kind="assumed"
    )
    strays_at_ally: int = param(
        50, "How often a straying figure attacks an ally", unit="%", low=0, high=100, kind="assumed"
    )

    size_bands: NameTable[SizeBand] = param(SIZE_BANDS, "Damage by the weapon's size less the target's")
    damage_rounds: Literal["down", "up"] = param("down", "How a share of damage is rounded", kind="assumed")

    zero_hp_kills: bool = param(
        True, "Whether a figure at 0 hp is dead. If not, only a fatal condition kills", kind="assumed"
    )

    soft_cover: int = param(-4, "Added to attacks on a target in soft cover", low=-1000, high=1000)
    soft_cover_hinders: Literal["all attacks", "missiles"] = param(
        "all attacks", "What soft cover counts against; spells are missiles", kind="switch"
    )
    taken_cover: Literal["soft", "hard"] = param("soft", "What Take Cover gives", kind="assumed")
    mass_rounds: int = param(
        10, "The heroic rounds that one mass round stands for", unit="rounds", low=1, high=1000
    )

    def size_band(self, difference: int) -> SizeBand:
        bands = sorted(self.size_bands.values(), key=lambda band: band.at_least)
        return next((band for band in reversed(bands) if band.at_least <= difference), bands[0])

    @model_validator(mode="after")
    def _bands_differ(self) -> Self:
        starts = [band.at_least for band in self.size_bands.values()]
        if not starts or len(set(starts)) < len(starts):
            raise InputError(f"size_bands needs one or more bands, each with its own at_least, not {starts}.")
        return self

"""The numbers of attacks, wounds and height in a fight."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from montecarlo.errors import UnknownNameError, suggest
from montecarlo.gurps.character.damage import TYPES, WOUNDING
from montecarlo.gurps.combat.defences import DefenceRules
from montecarlo.gurps.movement.rules import CrossingRules
from montecarlo.params.units import Feet
from montecarlo.scenario import NameTable, param

_Multipliers = NameTable[Annotated[float, Field(ge=0, le=100)]]


class FightRules(DefenceRules, CrossingRules):
    """Footing, movement and defences, with attacks, damage and wounds."""

    wounds: Literal["full", "simple"] = param(
        "full", "full: shock, stun, knockdown, unconsciousness and death. simple: out at 0 HP", kind="switch"
    )
    kneeling_stands_as_step: bool = param(
        True,
        "Whether, off slippery ground, they rise from their knees and attack in one turn",
        kind="switch",
    )
    stun_outlasts_recovery: bool = param(
        True, "Whether stun's penalty to defend lasts until the turn after they recover", kind="switch"
    )
    slips_once_a_turn: bool = param(
        False,
        "A house rule: a slip roll follows a turn's first attack or All-Out Defense, and never a defence",
    )
    lowest_attack: int = param(3, "An attack at a lower target is not made")
    kneeling_attack: int = param(-2, "Added to melee attacks while kneeling")
    sitting_attack: int = param(-2, "Added to melee attacks while sitting")
    prone_attack: int = param(-4, "Added to melee attacks while prone")
    most_size_bonus: int = param(4, "The most that a larger foe's SM adds to a blow", low=0)
    step_yards: int = param(1, "How far they may step as they attack", unit="yd", low=0, high=100)
    further_parry: int = param(-4, "Added to Parry for each earlier parry since their turn")
    blocks_per_turn: int = param(1, "How often they can block between their turns", low=0, high=100)
    all_out_to_hit: int = param(4, "What All-Out Attack adds to hit")
    all_out_damage: int = param(2, "What All-Out Attack adds to damage instead")
    all_out_defence: int = param(2, "What All-Out Defense adds to one defence")
    ranges: tuple[float, ...] = param(
        (2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100),
        "A shot is at -1 for each of these that it passes",
        unit="yd",
    )

    height_matters_from: Literal[2, 3] = param(
        2, "The least difference in height that modifies defences", unit="ft", kind="switch"
    )
    height_bands: Annotated[tuple[float, ...], Field(min_length=1)] = param(
        (3, 4, 6), "Defences are at ±1, ±2 and ±3 up to these differences; past the last, no melee", unit="ft"
    )
    reach_closes: Feet = param(
        3, "The height that each yard of reach past the first makes up", unit="ft", low=0
    )

    least_damage: int = param(1, "The least that a hit rolls for damage", low=0)
    least_crushing: int = param(0, "The least that a crushing hit rolls", low=0)
    bare_dr: int = param(1, "What DR 0 stops of an attack with an armour divisor under 1", low=0)
    wounding: _Multipliers = param(NameTable(WOUNDING), "What damage that gets through DR is multiplied by")
    unliving_wounding: _Multipliers = param(
        NameTable({"imp": 1, "pi++": 1, "pi+": 1 / 2, "pi": 1 / 3, "pi-": 1 / 5}),
        "The multipliers that differ for the Unliving",
    )
    homogenous_wounding: _Multipliers = param(
        NameTable({"imp": 1 / 2, "pi++": 1 / 2, "pi+": 1 / 3, "pi": 1 / 5, "pi-": 1 / 10}),
        "The multipliers that differ for the Homogenous",
    )
    diffuse_pierced: int = param(
        1, "The most that impaling or piercing does to the Diffuse", unit="HP", low=0
    )
    diffuse_struck: int = param(2, "The most that any other blow does to the Diffuse", unit="HP", low=0)
    most_shock: int = param(4, "The greatest penalty from shock", low=0, high=20)
    shock_hp_divisor: int = param(
        10, "Shock is -1 for each 1/this of their HP lost, and at most for each HP", low=1
    )
    major_wound_divisor: int = param(2, "An injury over 1/this of their HP is a major wound", low=1)
    knockout_margin: int = param(5, "A major wound's HT roll failed by this much puts them out", low=1)
    high_pain_threshold: int = param(3, "What High Pain Threshold adds to that roll")
    stunned_defence: int = param(-4, "Added to defences while stunned")
    per_multiple_below_zero: int = param(-1, "Added to the roll to stay conscious, per full HP below zero")
    certain_death: int = param(
        5, "At this many times their HP below zero they are dead, with no roll", low=1, high=20
    )

    _formerly: ClassVar = {"kneeling_stands_as_step": False, "stun_outlasts_recovery": False}

    @model_validator(mode="after")
    def _check_damage_types(self) -> Self:
        for key in ("wounding", "unliving_wounding", "homogenous_wounding"):
            for name in getattr(self, key):
                if name not in TYPES:
                    raise UnknownNameError(f"{key}: {name!r} is no damage type. {suggest(name, TYPES)}")
        return self

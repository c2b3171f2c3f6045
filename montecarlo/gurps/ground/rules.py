"""The numbers and readings of the footing text."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from montecarlo.dice import Dice
from montecarlo.errors import InputError, under_key
from montecarlo.gurps.ground.kinds import GROUNDS, Ground
from montecarlo.gurps.rules import BaseRules
from montecarlo.params.units import Pounds
from montecarlo.scenario import NameTable, param

_Three = Annotated[tuple[float, ...], Field(min_length=3, max_length=3)]
_Four = Annotated[tuple[float, ...], Field(min_length=4, max_length=4)]


class FootingRules(BaseRules):
    """Grounds, footwear, slipping and standing up."""

    grounds: NameTable[Ground] = param(GROUNDS, "Every kind of ground, by name")
    footing_combines: Literal["sum", "worst"] = param(
        "sum", "Whether the costs and Bad Footing of mixed ground add up, or the worst counts", kind="switch"
    )
    attack_per_footing: int = param(-2, "Added to attacks for each level of Bad Footing")
    defence_per_footing: int = param(-1, "Added to defences for each level of Bad Footing")
    roll_per_footing: int = param(-2, "Added to footing rolls and full-body skills for each level")
    slip_penalty_stacks: bool = param(
        False, "Whether a ground's fall_penalty comes on top of its Bad Footing's", kind="switch"
    )
    mud_is_slippery: bool = param(True, "Whether mud calls for slip rolls", kind="switch")

    kneels_up_to: int = param(1, "A slip roll failed by this much or less leaves them kneeling", low=0)
    sits_up_to: int = param(2, "A worse failure, up to this, leaves them sitting; beyond it, prone", low=0)
    fall_injury: Dice = param(Dice("1d-2"), "Injury to a limb from a critically failed slip roll", unit="HP")
    stand_up_successes: int = param(2, "Successes in a row to stand up on slippery ground", low=1, high=20)
    stand_up_penalty: Literal["surface", "flat"] = param(
        "surface", "Whether standing up is at the ground's own penalty, or a flat one", kind="switch"
    )
    flat_stand_up: int = param(-2, "The flat penalty for standing up")

    snow: Literal["simplified", "realistic"] = param(
        "simplified", "Snow as bands of depth, or as a load to carry", kind="switch"
    )
    snow_bands: _Four = param(
        (7, 13, 37, 60), "Where medium, deep and very deep snow start, and digging is above", unit="in"
    )
    snow_bands_height: float = param(2, "The height that those depths are for", unit="yd", low=0.01)
    snow_load: Pounds = param(5, "Realistic snow: the load of each inch", unit="lb", low=0)
    snow_footing: int = param(1, "Realistic snow: its Bad Footing at any depth", low=0, high=20)
    snow_gear_footing: Literal["none", "one", "depth"] = param(
        "none", "The Bad Footing that snowshoes and skis keep on snow", kind="switch"
    )
    slope_bands: _Four = param(
        (15, 30, 50, 70), "Where gentle slopes start, and gentle, moderate and severe ones end", unit="°"
    )
    shallow_water_divisor: int = param(6, "Water is shallow up to 1/this of their height", low=1)
    cannot_float_cost: float = param(2, "What deep water costs with Cannot Float, in place of Move 1", low=0)
    shallow_mud_divisor: int = param(12, "Mud is shallow up to 1/this of their height", low=1)
    bodies_to_a_pile: Annotated[
        tuple[Annotated[int, Field(ge=1)], ...], Field(min_length=3, max_length=3)
    ] = param(
        (3, 2, 1), "How many bodies make a pile: one SM smaller than the character, the same SM, and larger"
    )
    vegetation_shifts: _Three = param(
        (-3, -1, 1), "The SM up to which growth is two steps thinner, and one, and from which it is thicker"
    )
    creature_lurches: int = param(
        50, "How often a huge creature has just attacked or dodged", unit="% of turns", low=0, high=100
    )

    snowshoe_roll: int = param(0, "Added to the footing rolls that snowshoes call for")
    ski_roll: int = param(-2, "Added to the footing rolls that skis call for")
    bone_skate_roll: int = param(-2, "Added to DX-based Skating on bone skates")
    ice_skate_roll: int = param(0, "Added to DX-based Skating on ice skates")
    high_heel_cost: float = param(1, "Extra movement points for each hex in high heels", low=0)
    high_heel_footing: int = param(1, "The Bad Footing of high heels", low=0, high=20)

    def ground_named(self, name: str) -> Ground:
        """The ground, with what it takes from those that it is like."""
        chain = [self.grounds.find(name, "ground")]
        while chain[-1].like:
            chain.append(self.grounds.find(chain[-1].like, "ground"))
            if len(chain) > len(self.grounds):
                raise InputError(f"The grounds that {name!r} is like lead round in a circle.")
        inherited = {key: value for ground in reversed(chain) for key, value in ground if value is not None}
        return chain[0].model_copy(update=inherited)

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        for name in ("snow_bands", "slope_bands", "vegetation_shifts"):
            if list(getattr(self, name)) != sorted(getattr(self, name)):
                raise InputError(f"{name} must be in rising order, not {list(getattr(self, name))}.")
        for name, ground in self.grounds.items():
            if ground.like and ground is not GROUNDS.get(name):
                with under_key(f"grounds.{name}.like"):
                    self.ground_named(name)
        return self

"""The numbers of slippery floors, crampons and sneaking, and the stretches of a path."""

from typing import Annotated, Literal

from pydantic import Field

from montecarlo.adnd.measures import Share
from montecarlo.adnd.rules import BaseRules
from montecarlo.adnd.scale import Unmarked
from montecarlo.adnd.tables import MOST_LENGTH, Modifier
from montecarlo.dice import Dice
from montecarlo.engine import Params, Table, param
from montecarlo.engine.units import Feet

Rounds = Annotated[float, Field(ge=0, le=10_000)]


class Floor(Params):
    """A kind of floor."""

    slippery: bool = param(False, "Whether it calls for DEX checks")
    slip: Modifier = param(0, "Added to DEX for those checks")
    sneak: Modifier = param(0, "Added to DEX to sneak over it", kind="assumed")


class CrossingRules(BaseRules):
    """Falls, caution, crampons and sneaking."""

    floors: Table[Floor] = param(
        Table(
            {
                "ice": Floor(slippery=True),
                "oily rock": Floor(slippery=True),
                "boggle oil": Floor(slippery=True),
                "stone": Floor(),
                "earth": Floor(sneak=2),
                "wood": Floor(sneak=-2),
                "gravel": Floor(sneak=-4),
            }
        ),
        "Which floors are slippery, and how quiet each is",
    )
    rounds_to_stand: int = param(1, "What a fall costs", unit="rounds", low=0, high=100)
    cautious_rate: Share = param(
        1 / 2, "The share of his rate at which he turns unchecked", low=0.001, high=1
    )
    rounds_to_slow: Rounds = param(1, "Slowing down before a turn", unit="rounds")
    run_rate: float = param(2, "How many times as fast he runs", low=1, high=100, kind="assumed")

    crampons_on: Rounds = param(10, "Attaching crampons", unit="rounds")
    crampons_off: Rounds = param(5, "Removing crampons", unit="rounds")
    crampon_miles: Dice = param(
        Dice("1d6"), "How far crampons last on floors that are not slippery", unit="mi"
    )
    crampon_noise: int = param(2, "How many times as much noise they make there", low=1, high=100)

    footwear: Table[Modifier] = param(
        Table({"bare feet": 2, "soft boots": 0, "hard boots": -2}), "Added to DEX to sneak", kind="assumed"
    )
    sneak_per_noise: Modifier = param(
        -4, "Added to DEX to sneak, for each multiple of the usual noise past the first", kind="assumed"
    )
    metal_armour_sneaks: bool = param(False, "Whether anyone in metal armour may try to sneak", kind="switch")
    metal_armour_sneak: Modifier = param(
        -8, "Added to DEX to sneak in metal armour, if he may", kind="assumed"
    )


class Straight(Params):
    """A straight stretch of a path, and how it ends."""

    length: Annotated[Feet, Unmarked] = param(..., "Its length", unit="ft", low=0, high=MOST_LENGTH)
    floor: str = param("ice", "What is underfoot", names_from="rules.floors")
    gait: Literal["walk", "run", "sneak"] = param("walk", "How he takes it")
    then: Literal["go on", "turn", "stop"] = param("go on", "What he does at its end; a stop is a sudden one")

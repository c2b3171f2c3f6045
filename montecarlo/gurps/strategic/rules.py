"""The numbers of strategic movement, and the legs of a route."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import InputError
from montecarlo.gurps.movement.rules import FootwearRules
from montecarlo.params.units import Minutes
from montecarlo.scenario import NameTable, OneOrMany, Params, param


class MarchRules(FootwearRules):
    """Pace, terrain, stumbles, fatigue and rest, and the grounds that a leg may have."""

    hex_yards: int = param(100, "The width of a strategic hex", unit="yd", low=1, high=100_000)
    bonus_per_slower: int = param(
        1, "Added to the HT roll for each yard a second that they go under their Move"
    )
    most_over_move: int = param(1, "How far their pace may pass their Move", unit="yd/s", low=0, high=100)
    terrains: NameTable[int] = param(
        NameTable(clear=-1, grass=-2, rough=-3, shrubs=-4, forest=-3, sawgrass=-5),
        "The terrain's modifier. The text puts forest anywhere from -2 to -4",
    )
    road_modifier: int = param(0, "The modifier on a road, in place of the terrain's")
    terrain_modifies: Literal["ht", "injury"] = param(
        "ht", "The roll that terrain modifies: the HT roll, or the DX roll against injury", kind="switch"
    )
    steepest: int = param(3, "The steepest slope that is not a cliff", low=0, high=20)
    rolls_per_hex: int = param(1, "HT rolls in a level hex", low=0, high=20)
    rolls_per_uphill: int = param(1, "Further HT rolls for each level of uphill", low=0, high=5)
    fatigue_per_failure: int = param(1, "Fatigue for each failed HT roll", low=0, high=1000)

    stumble_margin: int = param(
        5, "The DX roll is at -1 for each full this much of the HT roll's miss", low=1
    )
    no_hiking: int = param(-1, "Added to the DX roll without Hiking")
    no_survival: int = param(-1, "Added to the DX roll without any Survival")
    right_survival: int = param(1, "Added to the DX roll with the Survival of the environment")
    per_downhill: int = param(-1, "Added to the DX roll for each level of downhill")
    stumble_injury: int = param(1, "Injury for a failed DX roll", unit="HP", low=0, high=1000)

    fatigue_edition: Literal[3, 4] = param(
        3, "3: fatigue comes off ST. 4: it comes off FP, and halves Move under a third", kind="switch"
    )
    half_move_at: int = param(3, "Third edition: with this much ST left, Move is halved", low=0)
    collapse_at: int = param(1, "Third edition: with this much ST left, they collapse", low=0)
    collapse_at_fp: int = param(0, "Fourth edition: with this many FP left, they collapse")
    rest_per_fatigue: Minutes = param(10, "The rest that restores 1 fatigue", unit="min", low=0.01)
    rests_faster: NameTable[Annotated[int, Field(ge=1)]] = param(
        NameTable({"Fit": 2, "Very Fit": 2}), "How many times as fast the trait makes them recover"
    )

    @model_validator(mode="after")
    def _check_road(self) -> Self:
        if self.terrains.name_of("road"):
            raise InputError("terrains.road: A road is no terrain. Set rules.road_modifier instead.")
        return self


class Leg(Params):
    """A run of like hexes."""

    hexes: int = param(..., "Its length", unit="hexes", low=1, high=MAX_STEPS)
    terrain: str = param("clear", "What they march through", names_from="rules.terrains")
    road: bool = param(False, "Whether they have a road, which cancels the terrain")
    ground: OneOrMany[str] | None = param(
        None,
        "Snow, mud or the like, which lowers Move by its cost or its load, as footwear allows",
        kind="assumed",
        names_from="rules.grounds",
    )
    slope: int = param(0, "Steepness: above 0 is uphill, below 0 is downhill")
    pace: int | None = param(None, "Their pace here; the march's if left out", unit="yd/s", low=1)
    rest: Minutes = param(0, "How long they rest before it", unit="min", low=0, high=1_000_000)

    @property
    def on_road(self) -> bool:
        return self.road or self.terrain.strip().casefold() == "road"

"""The numbers of moving in combat time: paces, footwear, trips, climbs and skis."""

from typing import Annotated, Final, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from montecarlo.dice import Dice
from montecarlo.errors import InputError, UnknownNameError, suggest
from montecarlo.gurps.ground.rules import FootingRules
from montecarlo.params.units import measure
from montecarlo.scenario import NameTable, param

STEADY_PACES: Final = ("full", "half", "quarter", "eighth")
COMBAT_PACES: Final = (*STEADY_PACES, "sprint")
WholeYards = Annotated[
    int, BeforeValidator(lambda given: measure(given, "yd") if isinstance(given, str) else given)
]


class FootwearRules(FootingRules):
    """Footing, with what footwear does to Move."""

    snowshoe_move: int = param(-1, "Added to Move on snowshoes", unit="yd/s", low=-100, high=100)
    ski_uphill_divisor: int = param(2, "Uphill on skis, Move is divided by this", low=1)
    bone_skate_divisor: int = param(2, "On bone skates, Move is divided by this", low=1)


class TravelRules(FootwearRules):
    """Footing, with paces, and how a trip lands him."""

    pace_divisors: NameTable[Annotated[int, Field(ge=1)]] = param(
        NameTable(full=1, half=2, quarter=4, eighth=8), "What Move is divided by at each pace"
    )
    sprint_gain: int = param(20, "What sprinting adds to Move", unit="%", low=0, high=1000)
    least_sprint_gain: int = param(1, "The least that sprinting adds", unit="yd/s", low=0, high=1000)
    crawl_move: int = param(1, "How fast someone who is down crawls", unit="yd/s", low=1, high=1000)
    trips_land: Literal["prone", "by margin"] = param(
        "prone",
        "How a fall that is no slip leaves them: prone, or by its margin as a slip does",
        kind="switch",
    )

    def move_at(self, pace: str, move: int) -> int:
        """What a pace in combat time makes of his Move."""
        if pace == "sprint":
            return move + max(move * self.sprint_gain // 100, self.least_sprint_gain)
        return move // self.pace_divisors[pace]

    @model_validator(mode="after")
    def _check_divisors(self) -> Self:
        _check_paces("pace_divisors", self.pace_divisors, STEADY_PACES)
        return self


class CrossingRules(TravelRules):
    """Footing, with paces, skates, skids, trips, climbs and cutting a path."""

    pace_bonuses: NameTable[int] = param(
        NameTable(full=0, half=1, quarter=2, eighth=3, sprint=0), "Added to the slip roll at each pace"
    )
    slow_walk_move: int = param(1, "Their Move at a slow walk", unit="yd/s", low=1, high=1000)
    backward_cost: float = param(2, "Movement points for a firm hex, going backward", low=1, high=1000)
    new_ground_ends_turn: bool = param(
        True, "Whether they stop where the ground changes, or spend what is left on the next", kind="switch"
    )
    skis_slip_on_ice: bool = param(
        False, "Whether a skier going forward on ice makes slip rolls, as they do in a fight", kind="switch"
    )
    part_interval_rolls: bool = param(
        False,
        "Whether a roll due every so many minutes or yards opens each interval, or closes each full one",
        kind="switch",
    )

    ice_skate_top_speed: float = param(2, "The top speed on ice skates", unit="× Move", low=1, high=100)
    skid_divisor: int = param(2, "Each further turn of a skid divides its length by this", low=2)
    running_from: int = param(3, "In normal vegetation, this much ground a turn is running", unit="yd", low=1)
    headlong_roll: int = param(3, "Added to the footing roll to run downhill without slowing")

    climb_per_encumbrance: int = param(-1, "Added to Climbing for each level of encumbrance")
    climb_seconds: float = param(2, "The time to climb a foot", unit="s", low=0, high=3600)
    ladder_up: float = param(3, "How fast they go up a ladder", unit="ft/s", low=0.01, high=100)
    ladder_down: float = param(2, "How fast they go down a ladder", unit="ft/s", low=0.01, high=100)
    climbing_feels_footing: bool = param(
        False, "Whether the Climbing roll takes the ground's penalty to full-body skills", kind="switch"
    )
    least_cut: int = param(1, "The least that a blow takes off a hex of vegetation", unit="HP", low=0)

    @model_validator(mode="after")
    def _check_bonuses(self) -> Self:
        _check_paces("pace_bonuses", self.pace_bonuses, COMBAT_PACES)
        return self


class SkiRules(TravelRules):
    """Footing, with gliding, braking and the spray."""

    descent_gain: int = param(1, "Velocity gained for each yard of descent", unit="yd/s", low=0, high=100)
    ski_top_speed: int = param(4, "The top speed on skis", unit="× Basic Move", low=1, high=100)
    coasting_loss: int = param(1, "Velocity lost each turn off a descent", unit="yd/s", low=0, high=100)
    ascent_loss: int = param(1, "Further velocity lost for each yard of ascent", unit="yd/s", low=0, high=100)
    braking_step: int = param(5, "Hard braking is at -1 for each full this much velocity", unit="yd/s", low=1)
    braking_slide: float = param(
        1, "How far they may travel as they brake", unit="× Basic Move", low=0, high=100
    )
    spray_reach: float = param(3, "How far downhill the spray blinds", unit="yd", low=0)
    spray_blindness: Dice = param(Dice("1d"), "How long the spray blinds", unit="s")


def _check_paces(key: str, table: NameTable[int], paces: tuple[str, ...]) -> None:
    for name in table:
        if name not in paces:
            raise UnknownNameError(f"{key} has no pace {name!r}. {suggest(name, paces)}")
    if missing := [pace for pace in paces if pace not in table]:
        raise InputError(f"{key} needs a number for {', '.join(map(repr, missing))} too.")

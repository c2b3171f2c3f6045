"""Precomputes where each turn of a crossing leads. Only falls and blows depend on the dice."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Literal, NamedTuple, get_args

from montecarlo.errors import InputError
from montecarlo.gurps.movement.gait import Gait, Hazard, Incline, Manner, Pace
from montecarlo.gurps.movement.rules import WholeYards
from montecarlo.scenario import (
    OneOrMany,
    Params,
    param,
)

MAX_SPOTS = 50_000
MAX_ROLLS_A_TURN = 20
Doing = Literal["moves", "slides", "climbs", "readies", "cuts", "stops"]
MAX_STRETCHES, MAX_YARDS = 200, 1_000_000


class Spot(NamedTuple):
    """His position between turns, and what carries over to the next turn."""

    yards: int
    # The last turn's movement points, while skates can build on them.
    speed: int = 0
    # How far he will slide.
    slide: int = 0
    # Seconds spent on the hex ahead, climbing or readying his weapon.
    work: int = 0
    climbing: bool = False
    # The rolls due every so often that he has made, and need not make again when he gets up.
    spared: frozenset[tuple[Hazard, int]] = frozenset()


class Risk(NamedTuple):
    """A roll of a turn, with the stretch that calls for it and where a failure leaves him."""

    hazard: Hazard
    stretch: int
    fallen: Spot


@dataclass(frozen=True)
class Stride:
    """One turn's movement, if he does not fall."""

    doing: Doing
    to: Spot
    risks: tuple[Risk, ...] = ()
    # Where he is after a blow that does not clear the hex.
    stays: Spot | None = None


class Course:
    """Every spot that he can reach in the time allowed, numbered from 0, with the turn taken there."""

    def __init__(self, gaits: Sequence[Gait], lengths: Sequence[int], seconds: int) -> None:
        self._gaits = gaits
        self._edges = [0, *accumulate(lengths)]
        self.length = self._edges[-1]
        # The far side, or else the first ground that he cannot enter.
        self.end = next((self._edges[place] for place, gait in enumerate(gaits) if gait.barred), self.length)
        self._intervals_before: dict[Hazard, list[Fraction]] = {
            hazard: [
                Fraction(0),
                *accumulate(self._share(place, hazard, yards) for place, yards in enumerate(lengths)),
            ]
            for hazard in dict.fromkeys(hazard for gait in gaits for hazard in gait.intervals)
        }
        self.spots, self.numbers, self.strides = [Spot(0)], {Spot(0): 0}, list[Stride]()
        soonest = [0]
        for number, spot in enumerate(self.spots):
            done = spot.yards >= self.end or soonest[number] >= seconds
            self.strides.append(stride := Stride("stops", spot) if done else self._stride(spot))
            for reached in (stride.to, stride.stays or spot, *(risk.fallen for risk in stride.risks)):
                if self.numbers.setdefault(reached, len(self.spots)) == len(self.spots):
                    self.spots.append(reached)
                    soonest.append(soonest[number] + 1)
            if len(self.spots) > MAX_SPOTS:
                raise InputError("The crossing is too long to follow second by second. Lower max_seconds.")

    def stretch_at(self, yards: int) -> int:
        """The stretch of the hex ahead."""
        return min(bisect_right(self._edges, yards), len(self._gaits)) - 1

    def _stride(self, spot: Spot) -> Stride:
        place = self.stretch_at(spot.yards)
        gait, here = self._gaits[place], Spot(spot.yards)
        if gait.climbs:
            risks = () if spot.climbing else (Risk("climb", place, here),)
            hexes, work = divmod(spot.work + 1, gait.seconds_a_hex)
            return Stride("climbs", Spot(spot.yards + hexes, work=work, climbing=True), risks)
        if gait.cuts:
            if spot.work:
                return Stride("readies", Spot(spot.yards, work=spot.work - 1))
            work = gait.footing.stats.character.weapon.every - 1
            return Stride("cuts", Spot(spot.yards + 1, work=work), stays=Spot(spot.yards, work=work))
        return self._slide(spot, place) if gait.skids and spot.slide else self._walk(spot, place)

    def _slide(self, spot: Spot, place: int) -> Stride:
        yards, risks = spot.yards, []
        for stretch in range(place, len(self._gaits)):
            if yards >= min(spot.yards + spot.slide, self.end) or not self._gaits[stretch].skids:
                break
            risks.append(Risk("skid", stretch, Spot(yards)))
            yards = min(spot.yards + spot.slide, self._edges[stretch + 1])
        to = Spot(yards, slide=spot.slide // self._gaits[place].rules.skid_divisor)
        return Stride("slides", to, self._worst_of_each(risks))

    def _walk(self, spot: Spot, place: int) -> Stride:
        """He spends the turn hex by hex, each at its own stretch's rate."""
        yards, left, speed, spared = spot.yards, Fraction(1), 0, spot.spared
        each_turn: list[Risk] = []
        now_and_then: list[Risk] = []
        for stretch in range(place, len(self._gaits)):
            gait = self._gaits[stretch]
            if gait.barred or not gait.on_foot:
                break
            if stretch > place and gait.rules.new_ground_ends_turn and not gait.continues(self._gaits[place]):
                break
            points = gait.points_after(spot.speed)
            hexes = gait.hexes(points) if stretch == place else left * points // gait.cost
            if (hexes := min(hexes, self._edges[stretch + 1] - yards)) <= 0:
                break
            edge = spot.yards if gait.continues(self._gaits[place]) else yards
            each_turn += [Risk(each, stretch, Spot(edge, spared=spared)) for each in gait.each_turn(points)]
            for due in self._due(stretch, yards, yards + hexes):
                if due not in spared:
                    spared |= {due}
                    now_and_then.append(Risk(due[0], stretch, Spot(edge, spared=spared)))
            yards, left = yards + hexes, left - hexes * gait.cost / points
            speed = points if gait.top_points > gait.points else 0
            if yards < self._edges[stretch + 1]:
                break
        slide = yards - spot.yards if self._gaits[self.stretch_at(yards)].skids else 0
        spared = frozenset(due for due in spared if due[1] > self._rolls_by(due[0], yards))
        risks = sorted((*self._worst_of_each(each_turn), *now_and_then), key=_in_order)
        return Stride("moves", Spot(yards, speed, slide, spared=spared), tuple(risks))

    def _worst_of_each(self, risks: Sequence[Risk]) -> tuple[Risk, ...]:
        """One roll of a kind in a turn, however many stretches call for it."""
        hardest_last = sorted(
            risks,
            key=lambda risk: (self._gaits[risk.stretch].target(risk.hazard), risk.stretch),
            reverse=True,
        )
        return tuple({risk.hazard: risk for risk in hardest_last}.values())

    def _due(self, stretch: int, start: int, end: int) -> list[tuple[Hazard, int]]:
        """The rolls made every so often that fall between two points, each numbered from the start."""
        due = [
            (hazard, number + 1)
            for hazard in self._gaits[stretch].intervals
            for number in range(self._rolls_by(hazard, start), self._rolls_by(hazard, end))
        ]
        if len(due) > MAX_ROLLS_A_TURN:
            raise InputError(
                f"The ground calls for over {MAX_ROLLS_A_TURN} rolls in one turn. Space them out."
            )
        return due

    def _rolls_by(self, hazard: Hazard, yards: int) -> int:
        place = self.stretch_at(yards)
        passed = self._intervals_before[hazard][place] + self._share(
            place, hazard, yards - self._edges[place]
        )
        return math.ceil(passed) if self._gaits[place].rules.part_interval_rolls else math.floor(passed)

    def _share(self, stretch: int, hazard: Hazard, yards: int) -> Fraction:
        interval = self._gaits[stretch].intervals.get(hazard)
        return yards / interval if interval else Fraction(0)


def _in_order(risk: Risk) -> tuple[int, int]:
    return risk.stretch, get_args(Hazard).index(risk.hazard)


class Stretch(Params):
    """A length of one ground. How he takes it is the crossing's choice, unless it is given here."""

    ground: OneOrMany[str] = param(..., "One kind, or a mix", names_from="rules.grounds")
    yards: WholeYards = param(..., "Its length", unit="yd", low=1, high=MAX_YARDS)
    pace: Pace | None = param(None, "His pace here")
    manner: Manner | None = param(None, "How he goes here")
    slope: Incline | None = param(None, "Which way he takes a slope here")

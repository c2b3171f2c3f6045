"""Where each turn of a crossing leads. Only falls and blows depend on the dice."""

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

MAX_ROLLS_A_TURN = 20
Doing = Literal["moves", "slides", "climbs", "readies", "cuts", "crawls", "stops"]
MAX_STRETCHES, MAX_YARDS = 200, 1_000_000


class Spot(NamedTuple):
    """His position between turns, and what carries over to the next turn."""

    yards: int
    # The last turn's movement points, while skates can build on them.
    speed: int = 0
    # How far he will slide.
    slide: int = 0
    # Seconds spent on the hex ahead, climbing or readying his weapon.
    work: Fraction | int = 0
    climbing: bool = False
    # The rolls due every so often that he has made, and need not make again when he gets up.
    spared: frozenset[tuple[Hazard, int]] = frozenset()
    # The kinds of those rolls that a pace has called for since the last. Changing pace does not escape one.
    owed: frozenset[Hazard] = frozenset()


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
    """One character's turns over the stretches. `gaits` has, for each pace open to him, one a stretch."""

    def __init__(self, gaits: Sequence[Sequence[Gait]], lengths: Sequence[int]) -> None:
        self._paces, self._gaits = gaits, gaits[0]
        self._edges = [0, *accumulate(lengths)]
        self.length = self._edges[-1]
        # The far side, or else the first ground that he cannot enter.
        barriers = (self._edges[place] for place, gait in enumerate(self._gaits) if gait.barred)
        self.end = next(barriers, self.length)
        self._intervals = [
            {hazard: yards for gait in ways for hazard, yards in gait.intervals.items()}
            for ways in zip(*gaits, strict=True)
        ]
        self._intervals_before: dict[Hazard, list[Fraction]] = {
            hazard: [
                Fraction(0),
                *accumulate(self._share(place, hazard, yards) for place, yards in enumerate(lengths)),
            ]
            for hazard in dict.fromkeys(hazard for intervals in self._intervals for hazard in intervals)
        }

    def stretch_at(self, yards: int) -> int:
        """The stretch of the hex ahead."""
        return min(bisect_right(self._edges, yards), len(self._gaits)) - 1

    def stride(self, spot: Spot, pace: int) -> Stride:
        """His turn on his feet, at the pace with this number."""
        place = self.stretch_at(spot.yards)
        gait, here = self._gaits[place], Spot(spot.yards)
        if gait.climbs:
            risks = () if spot.climbing or gait.on_a_ladder else (Risk("climb", place, here),)
            hexes, work = divmod(spot.work + 1, gait.seconds_a_hex)
            yards = min(spot.yards + hexes, self._edges[place + 1])
            work = work if yards < self._edges[place + 1] else Fraction(0)
            return Stride("climbs", Spot(yards, work=work, climbing=not gait.on_a_ladder), risks)
        if gait.cuts:
            if spot.work:
                return Stride("readies", Spot(spot.yards, work=spot.work - 1))
            wait = gait.footing.stats.character.weapon.every - 1
            return Stride("cuts", Spot(spot.yards + 1, work=wait), stays=Spot(spot.yards, work=wait))
        return self._slide(spot, place) if gait.skids and spot.slide else self._walk(spot, place, pace)

    def crawl(self, spot: Spot) -> Stride:
        """His turn on the ground, if he does not try to get up."""
        place = self.stretch_at(spot.yards)
        if not (gait := self._gaits[place]).can_crawl:
            return Stride("stops", spot)
        yards = min(spot.yards + gait.rules.crawl_move, self._edges[place + 1])
        return Stride("crawls", Spot(yards, spared=self._still_ahead(spot.spared, yards), owed=spot.owed))

    def _slide(self, spot: Spot, place: int) -> Stride:
        yards, risks = spot.yards, []
        for stretch in range(place, len(self._gaits)):
            if yards >= min(spot.yards + spot.slide, self.end) or not self._gaits[stretch].skids:
                break
            risks.append(Risk("skid", stretch, Spot(yards)))
            yards = min(spot.yards + spot.slide, self._edges[stretch + 1])
        to = Spot(yards, slide=spot.slide // self._gaits[place].rules.skid_divisor)
        return Stride("slides", to, _worst_of_each(risks, self._gaits))

    def _walk(self, spot: Spot, place: int, pace: int) -> Stride:
        """He spends the turn hex by hex, each at its own stretch's rate."""
        gaits = self._paces[pace]
        yards, left, speed, spared, owed = spot.yards, Fraction(1), 0, spot.spared, spot.owed
        each_turn: list[Risk] = []
        now_and_then: list[Risk] = []
        for stretch in range(place, len(gaits)):
            gait, goes_on = gaits[stretch], gaits[stretch].continues(gaits[place])
            if gait.barred or not gait.on_foot:
                break
            if not goes_on and (gait.rules.new_ground_ends_turn or gait.fault):
                break
            points = gait.points_after(spot.speed)
            hexes = gait.hexes(points) if stretch == place else left * points // gait.cost
            if (hexes := min(hexes, self._edges[stretch + 1] - yards)) <= 0:
                break
            edge = spot.yards if goes_on else yards
            fallen = Spot(edge, spared=spared, owed=owed)
            each_turn += [Risk(each, stretch, fallen) for each in gait.each_turn(points)]
            owed |= frozenset(gait.intervals if len(self._paces) > 1 else ())
            for due in self._due(stretch, yards, yards + hexes):
                if due not in spared and (due[0] in gait.intervals or due[0] in owed):
                    spared, owed = spared | {due}, owed - {due[0]}
                    now_and_then.append(Risk(due[0], stretch, Spot(edge, spared=spared, owed=owed)))
            yards, left = yards + hexes, left - hexes * gait.cost / points
            speed = points if gait.top_points > gait.points else 0
            if yards < self._edges[stretch + 1]:
                break
        slide = yards - spot.yards if gaits[self.stretch_at(yards)].skids else 0
        risks = sorted((*_worst_of_each(each_turn, gaits), *now_and_then), key=_in_order)
        to = Spot(yards, speed, slide, spared=self._still_ahead(spared, yards), owed=owed)
        return Stride("moves", to, tuple(risks))

    def _still_ahead(self, made: frozenset[tuple[Hazard, int]], yards: int) -> frozenset[tuple[Hazard, int]]:
        return frozenset(due for due in made if due[1] > self._rolls_by(due[0], yards))

    def _due(self, stretch: int, start: int, end: int) -> list[tuple[Hazard, int]]:
        """The rolls made every so often that fall between two points, each numbered from the start."""
        due = [
            (hazard, number + 1)
            for hazard in self._intervals[stretch]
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
        interval = self._intervals[stretch].get(hazard)
        return yards / interval if interval else Fraction(0)


def _worst_of_each(risks: Sequence[Risk], gaits: Sequence[Gait]) -> tuple[Risk, ...]:
    """One roll of a kind in a turn, however many stretches call for it."""
    hardest_last = sorted(
        risks, key=lambda risk: (gaits[risk.stretch].target(risk.hazard), risk.stretch), reverse=True
    )
    return tuple({risk.hazard: risk for risk in hardest_last}.values())


def _in_order(risk: Risk) -> tuple[int, int]:
    return risk.stretch, get_args(Hazard).index(risk.hazard)


class Stretch(Params):
    """A length of one ground. How he takes it is the crossing's choice, unless it is given here."""

    ground: OneOrMany[str] = param(..., "One kind, or a mix", names_from="rules.grounds")
    yards: WholeYards = param(..., "Its length", unit="yd", low=1, high=MAX_YARDS)
    pace: Pace | None = param(None, "Their pace here")
    manner: Manner | None = param(None, "How they go here")
    slope: Incline | None = param(None, "Which way they take a slope here")

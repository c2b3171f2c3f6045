"""One member of a crossing, with every turn that he can come to take, as tables for the rules to read."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from montecarlo.errors import InputError
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.movement.course import Course, Doing, Spot, Stretch, Stride
from montecarlo.gurps.movement.gait import Gait, Hazard, Pace
from montecarlo.gurps.movement.rules import CrossingRules
from montecarlo.scenario import Column, Picked, Value, pick

MAX_SPOTS = 50_000
# His footing on each stretch, while the ground is still and while it lurches.
Footings = Sequence[tuple[Footing, Footing]]


class Place(NamedTuple):
    """A spot of his, in one of his conditions."""

    condition: int
    spot: Spot


class Roll(NamedTuple):
    """A roll that some turns call for. Each list has an entry for every turn."""

    hazard: Hazard
    label: str
    due: list[bool]
    grounds: list[int]
    # Two to a turn: while the ground is still, and while it lurches.
    targets: list[int]
    fallen: list[int]


class Traveller:
    """Numbers the places that he can reach in the time allowed. A turn is a place and a pace.

    `conditions` has his footings in each state in which he may set out, such as fresh and slowed. Its
    index is the number of the place at which he then starts.
    """

    def __init__(
        self,
        conditions: Sequence[Footings],
        stretches: Sequence[Stretch],
        paces: Sequence[Pace],
        rules: CrossingRules,
        *,
        seconds: int,
        crawls: bool,
    ) -> None:
        self.paces, self._stretches = paces, stretches
        self._footings = [footing for footings in conditions for pair in footings for footing in pair]
        self._gaits = [[gaits_of(each, stretches, pace, rules) for pace in paces] for each in conditions]
        lengths = [stretch.yards for stretch in stretches]
        self._courses = [
            Course([[still for still, _ in pairs] for pairs in gaits], lengths) for gaits in self._gaits
        ]
        self.length, self.end = self._courses[0].length, min(course.end for course in self._courses)
        self.places = [Place(condition, Spot(0)) for condition in range(len(conditions))]
        self._numbers = {place: number for number, place in enumerate(self.places)}
        self._turns: list[tuple[Place, int, Stride]] = []
        self._crawls: list[int] = []
        self._explore(seconds, crawls)

    @property
    def gaits(self) -> list[list[Gait]]:
        """For each pace, his gait on each stretch, when he is fresh and the ground is still."""
        return [[still for still, _ in pairs] for pairs in self._gaits[0]]

    @property
    def barrier(self) -> str | None:
        return next((gait.barred for gait in self.gaits[0] if gait.barred), None)

    @property
    def ever_rolls(self) -> bool:
        return any(stride.risks or stride.doing == "cuts" for *_, stride in self._turns)

    def at(self, spot: Value, value: Callable[[Spot], int]) -> Column:
        return pick(spot, [value(place.spot) for place in self.places])

    def yards(self, spot: Value) -> Column:
        return self.at(spot, lambda each: each.yards)

    def stretch(self, spot: Value) -> Column:
        return pick(spot, [self._stretch(place) for place in self.places])

    def by_gait(self, spot: Value, value: Callable[[Gait], int], pace: int = 0) -> Column:
        """Something of his gait on the hex ahead."""
        return pick(spot, [value(self._gait(place, pace)) for place in self.places])

    def ground(self, spot: Value) -> Column:
        """The hex ahead, for `footing`."""
        return pick(spot, [self._ground(place, self._stretch(place)) for place in self.places])

    def footing(self, ground: Column, lurching: Column) -> Picked:
        return Picked(2 * ground + lurching, self._footings)

    def sets_his_pace(self, spot: Value) -> Column:
        """Not where the stretch has its own, nor as he slides, climbs or cuts."""
        firsts = self._turns[:: len(self.paces)]
        return pick(
            spot,
            [s.doing == "moves" and not self._stretches[self._stretch(place)].pace for place, _, s in firsts],
        )

    def may_take(self, spot: Value, pace: int) -> Column:
        return pick(spot, [self._may_take(place, pace) for place in self.places])

    def turn(self, spot: Column, pace: Value) -> Column:
        return spot * len(self.paces) + pace

    def does(self, turn: Column, doing: Doing) -> Column:
        return pick(turn, [stride.doing == doing for *_, stride in self._turns])

    def after(self, turn: Column) -> Column:
        """Where the turn leaves him, if all goes well."""
        return pick(turn, [self._number(place, stride.to) for place, _, stride in self._turns])

    def after_a_poor_blow(self, turn: Column) -> Column:
        return pick(turn, [self._number(place, s.stays or s.to) for place, _, s in self._turns])

    def after_crawling(self, spot: Column) -> Column:
        return pick(spot, self._crawls)

    def rolls(self) -> Iterator[Roll]:
        """Every roll that a turn can call for, in the order in which they are made."""
        slots: dict[tuple[int, Hazard, int], dict[int, tuple[int, list[int], int]]] = {}
        targets: dict[tuple[int, int, int, Hazard], list[int]] = {}
        for turn, (place, pace, stride) in enumerate(self._turns):
            for order, (hazard, stretch, fallen) in enumerate(stride.risks):
                repeat = sum(earlier.hazard == hazard for earlier in stride.risks[:order])
                if (key := (place.condition, pace, stretch, hazard)) not in targets:
                    targets[key] = [
                        gait.target(hazard) for gait in self._gaits[place.condition][pace][stretch]
                    ]
                facts = self._ground(place, stretch), targets[key], self._number(place, fallen)
                slots.setdefault((order, hazard, repeat), {})[turn] = facts
        turns = range(len(self._turns))
        for (_, hazard, repeat), by_turn in sorted(slots.items()):
            usual = next(iter(by_turn.values()))
            rows = [by_turn.get(turn, usual) for turn in turns]
            yield Roll(
                hazard,
                f"{hazard} {repeat + 1}" if repeat else hazard,
                due=[turn in by_turn for turn in turns],
                grounds=[ground for ground, _, _ in rows],
                targets=[target for _, pair, _ in rows for target in pair],
                fallen=[number for _, _, number in rows],
            )

    def _explore(self, seconds: int, crawls: bool) -> None:
        soonest = [0] * len(self.places)
        for number, place in enumerate(self.places):
            course, spot, stop = self._courses[place.condition], place.spot, Stride("stops", place.spot)
            done = spot.yards >= self.end or soonest[number] >= seconds
            strides = [stop if done else course.stride(spot, pace) for pace in range(len(self.paces))]
            crawl = course.crawl(spot) if crawls and not done else stop
            for stride in (*strides, crawl):
                for reached in (stride.to, stride.stays or spot, *(risk.fallen for risk in stride.risks)):
                    if (new := Place(place.condition, reached)) not in self._numbers:
                        self._numbers[new] = len(self.places)
                        self.places.append(new)
                        soonest.append(soonest[number] + 1)
            self._turns += [(place, pace, stride) for pace, stride in enumerate(strides)]
            self._crawls.append(self._number(place, crawl.to))
            if len(self.places) > MAX_SPOTS:
                raise InputError("The crossing is too long to follow second by second. Lower max_seconds.")

    def _may_take(self, place: Place, pace: int) -> bool:
        """Someone too slowed for any pace still goes a hex at the first."""
        faults = [self._gait(place, each).fault for each in range(len(self.paces))]
        return not faults[pace] or (pace == 0 and all(faults))

    def _number(self, place: Place, spot: Spot) -> int:
        return self._numbers[Place(place.condition, spot)]

    def _stretch(self, place: Place) -> int:
        return self._courses[0].stretch_at(place.spot.yards)

    def _ground(self, place: Place, stretch: int) -> int:
        return place.condition * len(self._stretches) + stretch

    def _gait(self, place: Place, pace: int) -> Gait:
        return self._gaits[place.condition][pace][self._stretch(place)][0]


def gaits_of(
    footings: Footings, stretches: Sequence[Stretch], pace: Pace, rules: CrossingRules
) -> list[tuple[Gait, ...]]:
    """On each stretch, his gait while the ground is still and while it lurches."""
    return [
        tuple(
            Gait(each, rules, way.pace or pace, way.manner or "forward", way.slope or "up") for each in pair
        )
        for pair, way in zip(footings, stretches, strict=True)
    ]

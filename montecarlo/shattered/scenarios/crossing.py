"""shattered.crossing: one figure's trip over a list of terrain pieces."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from montecarlo.errors import Fault, InputError, prefixed, raise_any
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    Roller,
    State,
    lift,
    maximum,
    minimum,
    param,
    when,
    where,
)
from montecarlo.shattered.conditions import Actor, Conditions
from montecarlo.shattered.figure import Figure
from montecarlo.shattered.rolls import climb_check, damage_roll
from montecarlo.shattered.rules import CrossingRules
from montecarlo.shattered.tables import MAX_ROUNDS
from montecarlo.shattered.terrain import Piece, Traversal, passage

MAX_PIECES, MAX_MOVEMENT = 100, 50_000
ROUTE = (
    Piece(length=4),
    Piece(terrain="rough", length=3),
    Piece(terrain="fence"),
    Piece(terrain="waist-deep water", length=2),
    Piece(terrain="hill", length=2),
    Piece(terrain="wall"),
    Piece(length=3),
)


@dataclass(frozen=True)
class Leg:
    """A piece that he can pass. Places along the route are counted in movement spent."""

    number: int
    name: str
    way: Traversal
    start: int
    # The movement for each unit of it, in order.
    costs: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.start + sum(self.costs)


class Crossing(Conditions):
    """A figure crosses rough ground, water, hills, fences and walls, with a check for each hard climb."""

    scenario_name: ClassVar = "shattered.crossing"
    main_parameters: ClassVar = (
        "scale",
        "figure.action_die",
        "figure.primary",
        "figure.move",
        "route.1.terrain",
        "route.1.length",
        "rules.leftover_movement",
    )
    step_name: ClassVar = "round"
    to_shrink: ClassVar = "To shrink it, shorten the route or lower max_rounds."

    figure: Figure = param(Figure(), "Who crosses")
    route: Annotated[tuple[Piece, ...], Field(min_length=1, max_length=MAX_PIECES)] = param(
        ROUTE, "The pieces of terrain, in order"
    )
    max_rounds: int = param(100, "When to give up", unit="rounds", low=1, high=MAX_ROUNDS, kind="limit")
    rules: CrossingRules = CrossingRules()

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return {
            "figure": self.fresh_health(self.figure),
            "spent": 0,
            "passed": 0,
            "hp_left": [leg.way.hp for leg in self._legs],
            "failed_climbs": Counter(),
            "actions": Counter(),
        }

    def step(self, s: State, dice: Roller) -> None:
        who = self._actor(s)
        self.bleed(dice, who)
        with when(self.can_act(dice, who)):
            strays = self.strays(dice, who)
            with when(strays):
                dice.say(f"{who.name} wanders, and gets nowhere")
            for action in range(1, self.figure.actions + 1):
                with when(~strays & ~self._at_the_end(s)):
                    s.actions += 1
                    self.act(s, dice, who, action)
        with when(~self._at_the_end(s)):
            self.wear_off(dice, who)

    def act(self, s: State, dice: Roller, who: Actor, action: int) -> None:
        """One action: a blow at what he is breaking, or else a Move."""
        breaking = lift(False)
        for place, leg in enumerate(self._legs):
            at_it = (s.passed == place) & (s.hp_left[place] > 0)
            breaking |= at_it
            if leg.way.hp:
                with when(at_it):
                    label = f"piece {leg.number} damage {action}"
                    damage = damage_roll(dice, self.rules, self.figure.weapon, self.penalty(who), label)
                    s.hp_left[place] = maximum(s.hp_left[place] - damage, 0)
                    dice.say(f"{who.name} strikes the {leg.name} for {damage} ({s.hp_left[place]} hp left)")
        with when(~breaking):
            self.move(s, dice, who, action)

    def move(self, s: State, dice: Roller, who: Actor, action: int) -> None:
        """Up to his limit, stopping at whatever he has yet to break or fails to climb."""
        before, reach, stopped = s.spent, self.furthest(s.spent), lift(False)
        for place, leg in enumerate(self._legs):
            enters = ~stopped & (s.passed == place) & (reach >= leg.start + min(sum(leg.costs), 1))
            halts = enters & (s.hp_left[place] > 0)
            if leg.way.needs_check:
                with when(enters & (before <= leg.start)) as tries:
                    label, doing = (
                        f"piece {leg.number} climb {action}",
                        f"{who.name} tries to climb the {leg.name}",
                    )
                    made = climb_check(
                        dice, self.rules, self.figure, self.penalty(who), label=label, doing=doing
                    )
                    s.failed_climbs += ~made
                halts |= tries & ~made
            reach, stopped = where(halts, leg.start, reach), stopped | halts
            with when(enters & ~halts & (reach >= leg.end)):
                s.passed = place + 1
                dice.say(f"{who.name} {leg.way.verb} the {leg.name}, for {leg.way.movement} movement")
        s.spent = reach
        with when((reach > before) & ~stopped & ~self._at_the_end(s)):
            dice.say(f"{who.name} has spent {reach} of the route's {self._stops[-1]} movement")

    def furthest(self, spent: Column) -> Column:
        """Where one Move would take him. A unit that costs more than his limit takes one whole Move."""
        stops, move = self._stops, self.figure.move
        if self.rules.leftover_movement == "kept":
            return minimum(spent + move, stops[-1])

        def after(place: int) -> int:
            last = max(bisect_right(stops, place + move) - 1, bisect_right(stops, place))
            return stops[min(last, len(stops) - 1)]

        return minimum(spent, stops[-1]).map(after)

    def finished(self, s: State) -> Column:
        return self._at_the_end(s) | ~self._actor(s).alive

    def metrics(self, s: State) -> Mapping[str, Metric]:
        who, legs = self._actor(s), list(enumerate(self._legs))
        through = self._at_the_end(s) & who.alive
        cut_short = "The mean includes trips that ended at an obstacle, in a fall to 0 hp or at max_rounds."
        return {
            "rounds": Metric(s.steps, "the length of the trip", unit="rounds", caveat=cut_short),
            "arrived": Metric(through & (not self._barred), "the chance that the character gets across"),
            "blocked": Metric(
                through & bool(self._barred), "the chance that the character meets something impassable"
            ),
            "down": Metric(~who.alive, "the chance that conditions bring the character to 0 hp"),
            "failed_climbs": Metric(s.failed_climbs, "failed climb checks"),
            "actions": Metric(s.actions, "actions spent"),
            "movement": Metric(s.spent, "the movement cost of the ground covered", unit="units"),
            "pieces_passed": Metric(s.passed, "pieces of terrain passed"),
            "feet_climbed": Metric(
                sum((s.passed > place) * leg.way.height for place, leg in legs) * self.rules.feet_per_unit,
                "height climbed, in the pieces passed",
                unit="ft",
            ),
            "hp": Metric(who.state.hp, "the hp left at the end", unit="hp"),
        }

    def step_limit(self) -> int:
        return self.max_rounds

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "arrived", "then_minimize": "rounds"}

    def notes(self) -> Sequence[str]:
        return [self._barred] if self._barred else []

    def conditions_named(self) -> Iterable[str]:
        return self.figure.conditions

    @model_validator(mode="after")
    def _check(self) -> Self:
        faults: list[Fault] = [
            *self.rules.faults(),
            *self.condition_faults("figure.conditions", self.figure.conditions),
        ]
        for number, piece in enumerate(self.route, start=1):
            faults += [prefixed(f"route.{number}.", fault) for fault in self._piece_faults(piece)]
        if not faults and (movement := sum(way.movement for way in self._ways)) > MAX_MOVEMENT:
            faults.append(f"route: it costs {movement:,} movement, past the limit of {MAX_MOVEMENT:,}.")
        raise_any(faults)
        return self

    def _piece_faults(self, piece: Piece) -> list[Fault]:
        try:
            terrain = self.rules.terrains.find(piece.terrain, "terrain")
        except InputError as error:
            return [prefixed("terrain: ", error)]
        faults: list[Fault] = []
        if piece.height and terrain.climb == "never":
            faults.append(f"height: no one can stand on {piece.terrain!r}, so leave its height out.")
        if piece.way == "around" and piece.around is None:
            faults.append("around: to go around it, give the length of the way around.")
        if piece.way == "break" and not (piece.hp or terrain.hp):
            faults.append(f"hp: {piece.terrain!r} has no hp. To break it, give it some.")
        return faults

    def _at_the_end(self, s: State) -> Column:
        return lift(s.passed >= len(self._legs))

    def _actor(self, s: State) -> Actor:
        name = self.figure.name or ("the unit" if self.scale == "mass" else "the figure")
        return Actor(name, "figure", self.figure, s.figure)

    @cached_property
    def _ways(self) -> list[Traversal]:
        if not self.figure.move:
            return [Traversal(barred="their move is 0")]
        return [passage(self.rules, self.scale, self.figure, piece) for piece in self.route]

    @cached_property
    def _legs(self) -> list[Leg]:
        """The pieces before the first that bars him."""
        legs: list[Leg] = []
        for number, (piece, way) in enumerate(zip(self.route, self._ways, strict=False), start=1):
            if way.barred:
                break
            costs = (way.climb_cost,) * way.height + (way.cost,) * way.length
            name = self.rules.terrains.name_of(piece.terrain) or ""
            ground = " ground" if name in ("plain", "flat", "rough") else ""
            legs.append(Leg(number, name + ground, way, legs[-1].end if legs else 0, costs))
        return legs

    @cached_property
    def _stops(self) -> list[int]:
        """The places at which a Move can end."""
        return sorted({0, *accumulate(cost for leg in self._legs for cost in leg.costs)})

    @cached_property
    def _barred(self) -> str:
        if (place := len(self._legs)) == len(self.route):
            return ""
        return (
            f"They cannot pass piece {place + 1} ({self.route[place].terrain}): {self._ways[place].barred}."
        )

"""gurps.march: one marcher or a party, over a route of strategic hexes."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from montecarlo.engine.language.decisions import Sight
from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import raise_any, under_key
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.strategic.hexes import Marcher, StrategicMovement
from montecarlo.gurps.strategic.rules import Leg
from montecarlo.params.units import Seconds
from montecarlo.policy.policy import Policy
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    Tactic,
    Value,
    all_of,
    any_of,
    lift,
    maximum,
    minimum,
    param,
    possible,
    when,
    where,
)
from montecarlo.scenario.party import Member, by_name, numbered, party_of

JOE = Character(dx=12, ht=11)
MAX_MARCHERS, MAX_LEGS = 100, 1000
# With no deadline, the best pace is the quickest that keeps the chance of collapse to this.
ACCEPTED_COLLAPSE = 0.01
# Every pace to 16 divides it. Past that, a hex is timed to about a millionth of a second.
_MAX_TICKS_A_SECOND = 720_720


class March(StrategicMovement):
    """A strategic march: an HT roll every hex, with fatigue for each failure. The default is Joe's run."""

    scenario_name: ClassVar = "gurps.march"
    main_parameters: ClassVar = (
        "pace",
        "character.st",
        "character.ht",
        "character.dx",
        "route.1.hexes",
        "route.1.terrain",
        "route.1.road",
        "rests",
        "rules.terrain_modifies",
        "rules.fatigue_edition",
    )
    step_name: ClassVar = "hex"
    to_shrink: ClassVar = "To shrink it, march fewer characters together."

    character: OneOrMany[Character] = param(JOE, "Who marches: one character, or a list for a party")
    pace: Tactic[int] = param(5, "How fast they go, from 1 to their Move + 1", unit="yd/s", low=1)
    rests: Tactic[bool] = param(False, "Whether they stop before a hex, for long enough to recover 1 fatigue")
    deadline: Seconds | None = param(
        None, "When they must be there, for `in_time`", unit="s", low=0, high=1e8
    )
    route: Annotated[tuple[Leg, ...], Field(min_length=1, max_length=MAX_LEGS)] = param(
        (Leg(hexes=16, road=True),), "The legs of the way, in order"
    )
    when_one_collapses: Literal["halt", "leave him"] = param(
        "halt", "What a party does: stop there, or go on without that member"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        state = {"party": [self.fresh_marcher() for _ in self._stats], "seconds": Counter()}
        return state if self.deadline is None else {**state, "ticks_left": self._ticks(self.deadline)}

    def step(self, s: State, dice: Roller) -> None:
        """One hex, with any rest before it."""
        leg, rest = s.stage
        party = self._party(s)
        if rest:
            self._halt(s, dice, party, rest)
        tired = any_of((who.state.fatigue > 0) & ~who.is_out for who in party)
        sees, name = partial(self._sight, s, party, leg), party[0].name if len(party) == 1 else "the party"
        with when(tired):
            with when(dice.decide("rests", sees=sees, who=name)):
                if possible():
                    self._halt(s, dice, party, self.rules.rest_per_fatigue)
        pace = leg.pace or self._chosen_pace(dice, party, leg, sees, name)
        speed = self._slowest(party, pace, leg)
        s.seconds += self.rules.hex_yards / speed
        if self.deadline is not None:
            self._spend(s, speed.map(lambda yards: self._ticks(Fraction(self._hex_yards, yards))))
        for who in party:
            self.cross_hex(dice, who, leg, speed)

    def finished(self, s: State) -> Column:
        return self._stopped(s) | lift(s.steps >= self.step_limit())

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        alone = len(party) == 1
        slowed = [who.state.was_slowed | self.is_slowed(who) for who in party]
        collapsed = [self.has_collapsed(who) for who in party]
        arrived = [(s.steps >= self.step_limit()) & ~self._stopped(s) & ~down for down in collapsed]
        anyone, everyone = ("the character", "the character") if alone else ("anyone", "everyone")
        metrics = {
            "fatigue": Metric(
                maximum(*(who.state.fatigue for who in party)),
                "fatigue at the end" if alone else "the worst fatigue at the end",
            ),
            "injury": Metric(sum(who.state.injury for who in party), "injury from stumbles", unit="HP"),
            "seconds": Metric(
                s.seconds,
                "time on the way",
                unit="s",
                caveat="The mean includes marches cut short by collapse.",
                caveat_about="collapsed",
            ),
            "slowed": Metric(any_of(slowed), f"the chance that {anyone} falls to half Move"),
            "collapsed": Metric(any_of(collapsed), f"the chance that {anyone} collapses"),
            "arrived": Metric(all_of(arrived), f"the chance that {everyone} arrives"),
        }
        if self.deadline is not None:
            metrics["in_time"] = Metric(
                all_of(arrived) & (s.ticks_left >= 0),
                f"the chance that {everyone} arrives within {self.deadline:,g} s",
            )
        if alone:
            return metrics
        metrics["anyone_arrived"] = Metric(any_of(arrived), "the chance that anyone arrives")
        for place, who in enumerate(party):
            key, name = f"member{place + 1}", who.name
            metrics |= {
                f"{key}_fatigue": Metric(who.state.fatigue, f"{name}'s fatigue at the end"),
                f"{key}_injury": Metric(who.state.injury, f"{name}'s injury from stumbles", unit="HP"),
                f"{key}_slowed": Metric(slowed[place], f"the chance that {name} falls to half Move"),
                f"{key}_collapsed": Metric(collapsed[place], f"the chance that {name} collapses"),
                f"{key}_arrived": Metric(arrived[place], f"the chance that {name} arrives"),
            }
        return by_name(metrics, numbered(who.name for who in party))

    def timelines(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        worst = maximum(*(who.state.fatigue for who in party))
        return {"fatigue": Metric(worst, "fatigue" if len(party) == 1 else "the worst fatigue")}

    def step_limit(self) -> int:
        return len(self._hexes)

    def stage(self, step: int) -> tuple[Leg, float]:
        return self._hexes[step]

    def tactics_goal(self) -> Mapping[str, Any]:
        if self.deadline is not None:
            return {"maximize": "in_time"}
        return {"minimize": "seconds", "at_most": {"collapsed": ACCEPTED_COLLAPSE}}

    def notes(self) -> Sequence[str]:
        notes = []
        fastest = max(leg.pace or self._top_pace for leg in self.route)
        for who, stats in zip(self._members, self._stats, strict=True):
            notes += self.marcher_notes(who.name, stats, self.route)
            if (most := stats.move + self.rules.most_over_move) < fastest:
                notes.append(f"The party goes no faster than pace {most} while {who.name} is with it.")
        for number, leg in enumerate(self.route, start=1):
            most = min(self.move_on(leg, stats) for stats in self._stats) + self.rules.most_over_move
            if leg.ground and most < (leg.pace or self._top_pace):
                notes.append(f"The ground of leg {number} holds the pace to {most}.")
        return notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        faults = self.route_faults("", self.route, self._top_pace, self._stats)
        if (hexes := sum(leg.hexes for leg in self.route)) > MAX_STEPS:
            faults.append(f"route: {hexes:,} hexes are past the limit of {MAX_STEPS:,}.")
        raise_any(faults)
        return self

    def _chosen_pace(self, dice: Roller, party: Sequence[Marcher], leg: Leg, sees: Sight, name: str) -> Any:
        paces, legal = self._paces, {}
        if isinstance(self.pace, Policy):
            legal = {pace: self._slowest(party, pace, leg) >= pace for pace in paces[1:]}
        return dice.decide("pace", paces, sees=sees, legal=legal, who=name)

    def _slowest(self, party: Sequence[Marcher], pace: Any, leg: Leg) -> Column:
        speeds = [self.speed(who, pace, leg) for who in party]
        if len(party) > 1:
            speeds = [
                where(self.is_marching(who), speed, pace) for who, speed in zip(party, speeds, strict=True)
            ]
        return minimum(*speeds)

    def _halt(self, s: State, dice: Roller, party: Sequence[Marcher], minutes: float) -> None:
        s.seconds += 60 * minutes
        if self.deadline is not None:
            self._spend(s, self._ticks(60 * _exactly(minutes)))
        for who in party:
            with when(self.is_marching(who)):
                self.rest(dice, who, minutes)

    def _sight(self, s: State, party: Sequence[Marcher], leg: Leg) -> dict[str, Value]:
        seen: dict[str, Value] = {
            "fatigue": maximum(*(where(who.is_out, 0, who.state.fatigue) for who in party)),
            "hexes_left": self.step_limit() - s.steps,
        }
        if self.deadline is not None:
            seen["seconds_left"] = s.ticks_left / self._ticks_a_second
        seen |= {"slowed": any_of(self.is_slowed(who) & ~who.is_out for who in party), "slope": leg.slope}
        if any(each.ground for each in self.route):
            seen["move"] = min(self.move_on(leg, who.stats) for who in party)
        if len(party) > 1:
            seen |= {
                f"member{number}_fatigue": who.state.fatigue for number, who in enumerate(party, start=1)
            }
        for number, who in enumerate(party, start=1):
            prefix = f"member{number}_" if len(party) > 1 else ""
            seen |= {prefix + name: who.state[name] for name in ("hp", "out") if name in who.state}
        return seen

    def _spend(self, s: State, ticks: Value) -> None:
        """Once he is late, how late no longer matters."""
        s.ticks_left = maximum(s.ticks_left - ticks, -1)

    def _ticks(self, seconds: Fraction | float) -> int:
        return math.floor(
            (seconds if isinstance(seconds, Fraction) else _exactly(seconds)) * self._ticks_a_second
        )

    @cached_property
    def _ticks_a_second(self) -> int:
        """Time to the deadline is state, so it is counted in a unit that makes every hex and rest whole."""
        rests = [
            60 * _exactly(minutes)
            for minutes in (self.rules.rest_per_fatigue, *(leg.rest for leg in self.route))
        ]
        spans = [*rests, *(Fraction(self._hex_yards, pace) for pace in self._paces)]
        return min(math.lcm(*(span.denominator for span in spans)), _MAX_TICKS_A_SECOND)

    @property
    def _hex_yards(self) -> Fraction:
        return _exactly(self.rules.hex_yards)

    @property
    def _paces(self) -> range:
        return range(1, max(stats.move for stats in self._stats) + self.rules.most_over_move + 1)

    @property
    def _top_pace(self) -> int:
        return max(Policy.of(self.pace).uses)  # type: ignore[no-any-return]

    def _stopped(self, s: State) -> Column:
        if self.when_one_collapses == "halt":
            return any_of(map(self.has_collapsed, self._party(s)))
        return all_of(self.has_collapsed(who) | who.is_out for who in self._party(s))

    def _party(self, s: State) -> list[Marcher]:
        return [
            Marcher(who.name, f"member {place + 1}", self._stats[place], s.party[place])
            for place, who in enumerate(self._members)
        ]

    @cached_property
    def _stats(self) -> list[Stats]:
        stats = []
        for who in self._members:
            with under_key(f"{who.key} ({who.character.name})" if who.character.name else who.key):
                stats.append(Stats(who.character, self.rules))
        return stats

    @cached_property
    def _members(self) -> list[Member[Character]]:
        return party_of(self.character, "character", MAX_MARCHERS, alone="the marcher")

    @cached_property
    def _hexes(self) -> list[tuple[Leg, float]]:
        """For each hex, its leg and the minutes of rest before it."""
        return [hex_ for leg in self.route for hex_ in [(leg, leg.rest), *[(leg, 0.0)] * (leg.hexes - 1)]]


def _exactly(number: float) -> Fraction:
    return Fraction(number).limit_denominator(1_000_000)

"""gurps.march: one marcher or a party, over a route of strategic hexes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import InputError, under_key
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.strategic.hexes import Marcher, Marching
from montecarlo.gurps.strategic.rules import Leg
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    all_of,
    any_of,
    lift,
    maximum,
    members,
    minimum,
    param,
    when,
    where,
)

JOE = Character(dx=12, ht=11)
MAX_MARCHERS, MAX_LEGS = 100, 1000


class March(Marching):
    """A strategic march: an HT roll every hex, with fatigue for each failure. The default is Joe's run."""

    scenario_name: ClassVar = "gurps.march"
    step_name: ClassVar = "hex"
    to_shrink: ClassVar = "To shrink it, march fewer characters together."

    character: OneOrMany[Character] = param(JOE, "Who marches: one character, or a list for a party")
    pace: int = param(5, "How fast he goes, from 1 to his Move + 1", unit="yd/s", low=1)
    route: Annotated[tuple[Leg, ...], Field(min_length=1, max_length=MAX_LEGS)] = param(
        (Leg(hexes=16, road=True),), "The legs of the way, in order"
    )
    when_one_collapses: Literal["halt", "leave him"] = param(
        "halt", "What a party does: stop there, or go on without him"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return {"party": [self.fresh_marcher() for _ in self._stats], "seconds": Counter()}

    def step(self, s: State, dice: Roller) -> None:
        """One hex, with any rest before it."""
        leg, rest = s.stage
        party = [(who, ~self.has_collapsed(who)) for who in self._party(s)]
        if rest:
            s.seconds += 60 * rest
            for who, on_his_feet in party:
                with when(on_his_feet):
                    self.rest(dice, who, rest)
        pace = leg.pace or self.pace
        speeds = [self.speed(who, pace) for who, _ in party]
        if len(party) > 1:
            speeds = [where(going, speed, pace) for (_, going), speed in zip(party, speeds, strict=True)]
        speed = minimum(*speeds)
        s.seconds += self.rules.hex_yards / speed
        for who, _ in party:
            self.cross_hex(dice, who, leg, speed)

    def finished(self, s: State) -> Column:
        return self._stopped(s) | lift(s.steps >= self.step_limit())

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        alone = len(party) == 1
        slowed = [who.state.was_slowed | self.is_slowed(who) for who in party]
        collapsed = [self.has_collapsed(who) for who in party]
        arrived = [(s.steps >= self.step_limit()) & ~self._stopped(s) & ~down for down in collapsed]
        anyone = "he" if alone else "anyone"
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
            "arrived": Metric(all_of(arrived), f"the chance that {'he' if alone else 'everyone'} arrives"),
        }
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
        return metrics

    def timelines(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        worst = maximum(*(who.state.fatigue for who in party))
        return {"fatigue": Metric(worst, "fatigue" if len(party) == 1 else "the worst fatigue")}

    def step_limit(self) -> int:
        return len(self._hexes)

    def stage(self, step: int) -> tuple[Leg, float]:
        return self._hexes[step]

    def notes(self) -> Sequence[str]:
        notes = []
        fastest = max(leg.pace or self.pace for leg in self.route)
        for name, stats in zip(self._names, self._stats, strict=True):
            notes += self.marcher_notes(name, stats)
            if (most := stats.move + self.rules.most_over_move) < fastest:
                notes.append(f"The party goes no faster than pace {most} while {name} is with it.")
        return notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(members(self.character)) > MAX_MARCHERS:
            raise InputError(f"character: a party may have at most {MAX_MARCHERS} members.")
        faults = self.route_faults("", self.route, self.pace, max(stats.move for stats in self._stats))
        if (hexes := sum(leg.hexes for leg in self.route)) > MAX_STEPS:
            faults.append(f"route: {hexes:,} hexes are past the limit of {MAX_STEPS:,}.")
        if faults:
            raise InputError("\n".join(faults))
        return self

    def _stopped(self, s: State) -> Column:
        collapsed = map(self.has_collapsed, self._party(s))
        return any_of(collapsed) if self.when_one_collapses == "halt" else all_of(collapsed)

    def _party(self, s: State) -> list[Marcher]:
        return [
            Marcher(name, f"member {place + 1}", self._stats[place], s.party[place])
            for place, name in enumerate(self._names)
        ]

    @cached_property
    def _stats(self) -> list[Stats]:
        party, stats = members(self.character), []
        for number, character in enumerate(party, start=1):
            key = "character" if len(party) == 1 else f"character.{number}"
            with under_key(f"{key} ({character.name})" if character.name else key):
                stats.append(Stats(character, self.rules))
        return stats

    @cached_property
    def _names(self) -> list[str]:
        names = [character.name for character in members(self.character)]
        if len(names) == 1:
            return [names[0] or "the marcher"]
        return [
            f"{name} {number}" if name and names.count(name) > 1 else name or f"member {number}"
            for number, name in enumerate(names, start=1)
        ]

    @cached_property
    def _hexes(self) -> list[tuple[Leg, float]]:
        """For each hex, its leg and the minutes of rest before it."""
        return [hex_ for leg in self.route for hex_ in [(leg, leg.rest), *[(leg, 0.0)] * (leg.hexes - 1)]]

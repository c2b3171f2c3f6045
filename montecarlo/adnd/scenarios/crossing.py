"""adnd.crossing: one walker or a party, along a path over slippery and firm floors."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from montecarlo.adnd.character import MAX_IN_PARTY, Character, Stats, party_stats
from montecarlo.adnd.floors import Footing, Walker
from montecarlo.adnd.lengths import FEET_A_MILE, exact, in_words, rounds_in_words
from montecarlo.adnd.rules import MAX_STRETCHES, Straight
from montecarlo.adnd.tables import name_faults
from montecarlo.errors import Fault, gathered
from montecarlo.params.names import fold
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    any_of,
    clamp,
    lift,
    maximum,
    param,
    pick,
    when,
    words,
)

SCOUT = Character(dex=12, armour="leather")
ICE_CAVE = (
    Straight(length=60, then="turn"),
    Straight(length=60, then="turn"),
    Straight(length=120, then="turn"),
    Straight(length=120, gait="run", then="stop"),
    Straight(length=60, floor="stone", gait="sneak"),
)


class Leg(NamedTuple):
    """A stretch of the path, with the values that are known before any roll."""

    straight: Straight
    breaks_into_run: bool
    # Whether those who have crampons wear them here, and did just before.
    shod: bool
    was_shod: bool
    # How far the crampons have gone off the ice, at its start and at its end.
    wear_before: Fraction
    wear_after: Fraction


class Crossing(Footing):
    """An AD&D path over slippery floors. The default is a scout who crosses an ice cave and sneaks out."""

    scenario_name: ClassVar = "adnd.crossing"
    step_name: ClassVar = "stretch"
    to_shrink: ClassVar = "To shrink it, send fewer characters together."

    character: OneOrMany[Character] = param(
        SCOUT, f"Who crosses: one character, or a list of up to {MAX_IN_PARTY}"
    )
    path: Annotated[tuple[Straight, ...], Field(min_length=1, max_length=MAX_STRETCHES)] = param(
        ICE_CAVE, "The straight stretches of the way, in order"
    )
    crampons_worn: Literal["on ice only", "from first ice", "throughout"] = param(
        "on ice only",
        "When crampons are worn: on slippery floors alone, from the first such on, or from before the start",
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        party = []
        for number, who in enumerate(self._stats, start=1):
            miles = lift(0)
            if who.character.crampons and (wear := self._legs[-1].wear_after):
                miles = dice.roll(self.rules.crampon_miles, f"member{number} crampons")
                dice.say(f"the crampons of {who.name} will last {miles} mi off the ice")
                miles = clamp(miles, 0, wear // FEET_A_MILE + 1)
            # A lone walker's falls equal the delays, so their exact distribution costs no more states.
            party.append({"crampon_miles": miles, "falls": 0 if len(self._stats) == 1 else Counter()})
        return {"party": party, "delays": 0, "heard": False, "noise": 1}

    def step(self, s: State, dice: Roller) -> None:
        """One stretch, and the turn or stop at its end."""
        leg: Leg = s.stage
        straight = leg.straight
        if change := self._changing_crampons(leg):
            dice.say(f"crampons {'go on' if leg.shod else 'come off'}, which takes {rounds_in_words(change)}")
        if leg.breaks_into_run:
            self._manoeuvre(s, dice, leg, "break into a run")
        gait = "half pace" if self.at_half_pace(straight) else f"a {straight.gait}"
        dice.say(
            f"{in_words(exact(straight.length))} of {straight.floor} at {gait}, "
            f"in {rounds_in_words(self._walking(straight))}"
        )
        for who in self._party(s):
            self._tread(s, dice, who, leg)
        if self.slows_to_turn(straight):
            dice.say(f"slowing down to turn takes {rounds_in_words(exact(self.rules.rounds_to_slow))}")
        if self.ends_in_check(straight):
            self._manoeuvre(s, dice, leg, straight.then)
        elif straight.then == "turn":
            dice.say("the turn needs no check")

    def finished(self, s: State) -> Column:
        return lift(s.steps >= len(self.path))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        anyone = "he" if len(party) == 1 else "anyone"
        wear = pick(s.steps, [0, *(leg.wear_after // FEET_A_MILE for leg in self._legs)])
        wears = pick(s.steps, [False, *(leg.wear_after > 0 for leg in self._legs)])
        worn_out = [wears & who.stats.character.crampons & (who.state.crampon_miles <= wear) for who in party]
        metrics = {
            "rounds": Metric(
                pick(s.steps, self._timetable) + s.delays * self.rules.rounds_to_stand,
                "time on the way",
                unit="rounds",
            ),
            "falls": Metric(sum(who.state.falls for who in party), "falls on the way"),
            "fell": Metric(s.delays > 0, f"the chance that {anyone} falls"),
            "noise": Metric(s.noise, "the loudest walking, as a multiple of the usual noise"),
            "crampons_worn_out": Metric(any_of(worn_out), f"the chance that {anyone} wears out his crampons"),
        }
        if self._sneaks:
            metrics["heard"] = Metric(s.heard, f"the chance that {anyone} is heard while sneaking")
        if len(party) > 1:
            metrics |= {
                f"{who.slot}_falls": Metric(who.state.falls, f"falls by {who.stats.name}") for who in party
            }
        return metrics

    def step_limit(self) -> int:
        return len(self.path)

    def stage(self, step: int) -> Leg:
        return self._legs[step]

    def notes(self) -> Sequence[str]:
        notes = [doubt for who in self._stats for doubt in who.doubts()]
        changing = sum(map(self._changing_crampons, self._legs))
        if changing:
            notes.append(f"The time includes {rounds_in_words(changing)} spent on crampons.")
        if self.pace != "normal" and all(who.character.crampons for who in self._stats):
            notes.append(f"The pace is {self.pace!r} as set, though sound crampons need no such caution.")
        for who in self._stats if self._sneaks else ():
            if self.cannot_sneak(who):
                notes.append(f"In metal armour {who.name} cannot sneak, and is always heard.")
            elif fold(who.character.character_class) == "thief" and who.character.move_silently is None:
                notes.append(f"With no {who.key}.move_silently, {who.name} sneaks like one who is no thief.")
        return notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        faults: list[Fault] = []
        for who in self._stats:
            faults += who.faults()
            faults += name_faults(
                f"{who.key}.footwear", self.rules.footwear, who.character.footwear, "footwear"
            )
        for number, straight in enumerate(self.path, start=1):
            faults += name_faults(f"path.{number}.floor", self.rules.floors, straight.floor, "floor")
        if faults:
            raise gathered(faults)
        return self

    def _manoeuvre(self, s: State, dice: Roller, leg: Leg, to: str) -> None:
        """A check for each who needs one. The party waits once for all who fall."""
        floor, falls = self.floor(leg.straight), []
        if not floor.slippery:
            return
        for who in self._party(s):
            gripping = self.crampons_last(who, leg.wear_before) & leg.shod
            with when(gripping):
                dice.say(f"{who.stats.name} needs no check to {to} in crampons")
            with when(~gripping):
                falls.append(self.slips(dice, who, floor, label=f"{who.slot} check to {to}", to=to))
        with when(any_of(falls)):
            s.delays += 1
            s.heard |= leg.straight.gait == "sneak"
            dice.say(f"getting up takes {rounds_in_words(Fraction(self.rules.rounds_to_stand))}")
            dice.say(", and the fall is heard" if leg.straight.gait == "sneak" else "")

    def _tread(self, s: State, dice: Roller, who: Walker, leg: Leg) -> None:
        """Noise, sneaking and wear, along a stretch."""
        floor, name = self.floor(leg.straight), who.stats.name
        in_crampons = self.crampons_last(who, leg.wear_before) & leg.shod
        noise = self.noise(floor, in_crampons)
        s.noise = maximum(s.noise, noise)
        with when(noise > 1):
            dice.say(f"{name} makes {noise} times the noise in his crampons")
        if leg.straight.gait == "sneak":
            heard = self.is_heard(dice, who, floor, noise)
            s.heard |= heard
            dice.say(words(heard, (": he goes unheard", ": he is heard")))
        with when(in_crampons & ~self.crampons_last(who, leg.wear_after)):
            dice.say(f"the crampons of {name} wear out")

    def _walking(self, straight: Straight) -> Fraction:
        return exact(straight.length) / min(self.feet_a_round(who, straight) for who in self._stats)

    def _changing_crampons(self, leg: Leg) -> Fraction:
        """Everyone who has them changes at once."""
        if leg.shod == leg.was_shod or not any(who.character.crampons for who in self._stats):
            return Fraction(0)
        return exact(self.rules.crampons_on if leg.shod else self.rules.crampons_off)

    def _party(self, s: State) -> list[Walker]:
        return [Walker(f"member{place + 1}", who, s.party[place]) for place, who in enumerate(self._stats)]

    @property
    def _sneaks(self) -> bool:
        return any(straight.gait == "sneak" for straight in self.path)

    @cached_property
    def _stats(self) -> list[Stats]:
        return party_stats(self.character, self.rules, "the walker")

    @cached_property
    def _legs(self) -> list[Leg]:
        legs: list[Leg] = []
        was_shod, running, wear = self.crampons_worn == "throughout", False, Fraction(0)
        for straight in self.path:
            slippery, runs = self.floor(straight).slippery, straight.gait == "run"
            shod = slippery or (was_shod and self.crampons_worn != "on ice only")
            worn = wear + (exact(straight.length) if shod and not slippery else 0)
            leg = Leg(straight, runs and not running, shod, was_shod, wear, worn)
            # A halt for crampons ends a run.
            legs.append(leg._replace(breaks_into_run=runs) if self._changing_crampons(leg) else leg)
            was_shod, wear = shod, worn
            running = runs and straight.then != "stop" and not self.slows_to_turn(straight)
        return legs

    @cached_property
    def _timetable(self) -> list[float]:
        """The rounds gone by after each stretch, falls aside."""
        times = [Fraction(0)]
        for leg in self._legs:
            slowing = exact(self.rules.rounds_to_slow) if self.slows_to_turn(leg.straight) else 0
            times.append(times[-1] + self._changing_crampons(leg) + self._walking(leg.straight) + slowing)
        return [float(time) for time in times]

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
from montecarlo.errors import Fault, raise_any
from montecarlo.params.names import fold
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    Value,
    any_of,
    clamp,
    lift,
    maximum,
    minimum,
    param,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import by_name, is_conditional, numbered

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
    # Whether he was not running just before, crampons and a chosen slowing aside.
    from_a_walk: bool
    # Whether those who have crampons wear them here, and did just before.
    shod: bool
    was_shod: bool
    # How far the crampons have gone off the ice, at its start and at its end.
    wear_before: Fraction
    wear_after: Fraction


class _Time(NamedTuple):
    rounds: Column
    words: str


class Crossing(Footing):
    """An AD&D path over slippery floors. The default is a scout who crosses an ice cave and sneaks out."""

    scenario_name: ClassVar = "adnd.crossing"
    main_parameters: ClassVar = (
        "pace",
        "crampons_worn",
        "character.dex",
        "character.armour",
        "exploring",
        "path.1.length",
        "path.1.then",
        "rules.metal_armour_sneaks",
    )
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

    def start(self, dice: Roller, carried: Sequence[Any] | None = None) -> Mapping[str, Any]:
        """`carried` says whether each member is `out`, after an earlier scene."""
        party: list[dict[str, Any]] = []
        for place, who in enumerate(self._stats):
            miles, out = lift(0), lift(carried[place].out if carried else False)
            if who.character.crampons and (wear := self._legs[-1].wear_after):
                with when(~out):
                    miles = dice.roll(self.rules.crampon_miles, f"member{place + 1} crampons")
                    dice.say(f"the crampons of {who.name} will last {miles} mi off the ice")
                miles = clamp(miles.otherwise(0), 0, wear // FEET_A_MILE + 1)
            # A lone walker's falls equal the delays, so their exact distribution costs no more states.
            party.append({"crampon_miles": miles, "falls": 0 if len(self._stats) == 1 else Counter()})
            party[-1] |= {"out": out} if possible(out) else {}
        state = {"party": party, "delays": 0, "heard": False, "noise": 1}
        # Where the time hangs on more than the falls, no timetable gives it.
        is_timed = is_conditional(self.pace) or any("out" in each for each in party)
        return {**state, "rounds": Counter(), "slowed_down": False} if is_timed else state

    def step(self, s: State, dice: Roller) -> None:
        """One stretch, and the turn or stop at its end."""
        leg: Leg = s.stage
        straight, party = leg.straight, self._party(s)
        pace, shod = (
            self._chosen_pace(s, dice, leg),
            any_of(w.is_here & w.stats.character.crampons for w in party),
        )
        half, slows = lift(self.at_half_pace(straight, pace)), lift(self.slows_to_turn(straight, pace))
        with when(shod & bool(change := self._changing_crampons(leg))) as changes:
            dice.say(f"crampons {'go on' if leg.shod else 'come off'}, which takes {rounds_in_words(change)}")
        stood = leg.from_a_walk | changes | ("slowed_down" in s and s.slowed_down)
        with when(stood & (straight.gait == "run")):
            self._manoeuvre(s, dice, leg, "break into a run")
        walking = self._time_walking(straight, party, half)
        gait = words(half, (f"a {straight.gait}", "half pace"))
        dice.say(f"{in_words(exact(straight.length))} of {straight.floor} at {gait}, in {walking.words}")
        for who in party:
            with when(who.is_here):
                self._tread(s, dice, who, leg)
        with when(slows):
            dice.say(f"slowing down to turn takes {rounds_in_words(exact(self.rules.rounds_to_slow))}")
        with when(careful := lift(self.turns_with_care(straight, pace))):
            dice.say("the turn needs no check")
        with when(~careful & (straight.then != "go on")):
            self._manoeuvre(s, dice, leg, straight.then)
        if "rounds" in s:
            s.rounds += changes * float(change) + walking.rounds + slows * self.rules.rounds_to_slow
            s.slowed_down = slows & (straight.gait == "run")

    def finished(self, s: State) -> Column:
        return lift(s.steps >= len(self.path))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        anyone = "the character" if len(party) == 1 else "anyone"
        wear = pick(s.steps, [0, *(leg.wear_after // FEET_A_MILE for leg in self._legs)])
        wears = pick(s.steps, [False, *(leg.wear_after > 0 for leg in self._legs)])
        worn_out = [
            wears & who.is_here & who.stats.character.crampons & (who.state.crampon_miles <= wear)
            for who in party
        ]
        walking = s.rounds if "rounds" in s else pick(s.steps, self._timetable)
        metrics = {
            "rounds": Metric(
                walking + s.delays * self.rules.rounds_to_stand,
                "time on the way",
                unit="rounds",
            ),
            "falls": Metric(sum(who.state.falls for who in party), "falls on the way"),
            "fell": Metric(s.delays > 0, f"the chance that {anyone} falls"),
            "noise": Metric(s.noise, "the loudest walking, as a multiple of the usual noise"),
            "crampons_worn_out": Metric(
                any_of(worn_out), f"the chance that {anyone} wears out a pair of crampons"
            ),
        }
        if self._sneaks:
            metrics["heard"] = Metric(s.heard, f"the chance that {anyone} is heard while sneaking")
        if len(party) > 1:
            metrics |= {
                f"{who.slot}_falls": Metric(who.state.falls, f"falls by {who.stats.name}") for who in party
            }
        return by_name(metrics, numbered(who.stats.name for who in party))

    def step_limit(self) -> int:
        return len(self.path)

    def tactics_goal(self) -> Mapping[str, Any]:
        """Nothing here can stop him, so he wants only to be soonest."""
        return {"minimize": "rounds"}

    def stage(self, step: int) -> Leg:
        return self._legs[step]

    def notes(self) -> Sequence[str]:
        notes = [doubt for who in self._stats for doubt in who.doubts()]
        changing = sum(map(self._changing_crampons, self._legs))
        if changing:
            notes.append(f"The time includes {rounds_in_words(changing)} spent on crampons.")
        if self._fixed_pace != "normal" and all(who.character.crampons for who in self._stats):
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
        raise_any(faults)
        return self

    def _chosen_pace(self, s: State, dice: Roller, leg: Leg) -> Any:
        straight, floor = leg.straight, self.floor(leg.straight)
        matters = floor.slippery and (straight.then == "turn" or straight.gait != "run")
        if not (is_conditional(self.pace) and matters):
            return self._fixed_pace
        party = self._party(s)
        checks = [who.is_here & ~(self.crampons_last(who, leg.wear_before) & leg.shod) for who in party]
        scores = [who.stats.character.dex + floor.slip for who in party]
        seen: dict[str, Value] = {
            "feet": straight.length,
            "turn_ahead": straight.then == "turn",
            "running": straight.gait == "run",
            "sneaking": straight.gait == "sneak",
            "unshod": sum(checks),
            "dex": minimum(
                *(where(check, dex, max(scores)) for check, dex in zip(checks, scores, strict=True))
            ),
            "stretch": s.steps + 1,
            "fell": s.delays > 0,
            "heard": s.heard,
        }
        return dice.decide("pace", sees=seen, who=party[0].stats.name if len(party) == 1 else "the party")

    def _manoeuvre(self, s: State, dice: Roller, leg: Leg, to: str) -> None:
        """A check for each who needs one. The party waits once for all who fall."""
        floor, falls = self.floor(leg.straight), []
        if not (floor.slippery and possible()):
            return
        for who in self._party(s):
            gripping = self.crampons_last(who, leg.wear_before) & leg.shod
            with when(who.is_here & gripping):
                dice.say(f"{who.stats.name} needs no check to {to} in crampons")
            with when(who.is_here & ~gripping):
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
            dice.say(f"{name} makes {noise} times the noise in crampons")
        if leg.straight.gait == "sneak":
            heard = self.is_heard(dice, who, floor, noise)
            s.heard |= heard
            dice.say(words(heard, (": unheard", ": heard")))
        with when(in_crampons & ~self.crampons_last(who, leg.wear_after)):
            dice.say(f"the crampons of {name} wear out")

    def _walking(self, who: Stats, straight: Straight, half: bool) -> Fraction:
        return exact(straight.length) / self.feet_a_round(who, straight, at_half_pace=half)

    def _time_walking(self, straight: Straight, party: Sequence[Walker], half: Column) -> _Time:
        """At the rate of the slowest who is here."""
        by_rate = sorted(party, key=lambda who: -who.stats.move())
        slowest = maximum(*(where(who.is_here, place, 0) for place, who in enumerate(by_rate)))
        times = [self._walking(who.stats, straight, each) for who in by_rate for each in (False, True)]
        place = 2 * slowest + half
        return _Time(
            pick(place, [float(time) for time in times]), words(place, [*map(rounds_in_words, times)])
        )

    def _changing_crampons(self, leg: Leg) -> Fraction:
        """Everyone who has them changes at once."""
        if leg.shod == leg.was_shod or not any(who.character.crampons for who in self._stats):
            return Fraction(0)
        return exact(self.rules.crampons_on if leg.shod else self.rules.crampons_off)

    def _party(self, s: State) -> list[Walker]:
        return [Walker(f"member{place + 1}", who, s.party[place]) for place, who in enumerate(self._stats)]

    @property
    def _fixed_pace(self) -> Any:
        return "normal" if is_conditional(self.pace) else self.pace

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
            legs.append(Leg(straight, not running, shod, was_shod, wear, worn))
            was_shod, wear = shod, worn
            running = runs and straight.then != "stop" and not self.slows_to_turn(straight, self._fixed_pace)
        return legs

    @cached_property
    def _timetable(self) -> list[float]:
        """The rounds gone by after each stretch, falls aside."""
        times = [Fraction(0)]
        for leg in self._legs:
            straight, half = leg.straight, self.at_half_pace(leg.straight, self.pace)
            slowing = exact(self.rules.rounds_to_slow) if self.slows_to_turn(straight, self.pace) else 0
            walking = max(self._walking(who, straight, half) for who in self._stats)
            times.append(times[-1] + self._changing_crampons(leg) + walking + slowing)
        return [float(time) for time in times]

"""gurps.crossing: one character or a party over bad ground, second by second."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import Fault, Faults, InputError, raise_any
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.ground.slips import PRONE, STANDING, Actor
from montecarlo.gurps.movement.course import MAX_STRETCHES, MAX_YARDS, Stretch
from montecarlo.gurps.movement.gait import Hazard, Incline, Manner, Pace
from montecarlo.gurps.movement.notes import gait_notes
from montecarlo.gurps.movement.rules import COMBAT_PACES, CrossingRules, WholeYards
from montecarlo.gurps.movement.traveller import Footings, Traveller, gaits_of
from montecarlo.gurps.movement.trips import Travel, WhenDown
from montecarlo.params.units import WholeSeconds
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
from montecarlo.scenario.party import (
    Member,
    by_name,
    is_conditional,
    numbered,
    options_used,
    party_of,
    tactic_taken,
)

MAX_TRAVELLERS = 100
# In a bigger party he sees only himself, since nothing so big is solved exactly.
_MAX_SEEN_APART = 3
_SLIPS = ("slip", "skid", "slow walk")
_PURPOSES = {
    "climb": "start the climb",
    "gear": "manage their {footwear}",
    "headlong": "keep control downhill",
    "trip": "run through the growth",
    "mishap": "run on without mishap",
}


class _Crosser(NamedTuple):
    """A member, with his tables and his state."""

    number: int
    name: str
    # What his dice's labels start with.
    prefix: str
    way: Traveller
    state: State

    def actor(self, ground: Column, lurching: Column) -> Actor[Any]:
        return Actor(self.name, f"{self.prefix}he", self.state, self.way.footing(ground, lurching), None)

    @property
    def yards(self) -> Column:
        return self.way.yards(self.state.spot)

    @property
    def is_out(self) -> Column:
        return lift("out" in self.state and self.state.out)

    @property
    def is_done(self) -> Column:
        return (self.yards >= self.way.end) | self.is_out

    @property
    def is_across(self) -> Column:
        return self.yards >= self.way.length


class Crossing(Travel):
    """A character or a party crosses bad ground in combat time. The default is 20 yards of old ice."""

    scenario_name: ClassVar = "gurps.crossing"
    main_parameters: ClassVar = (
        "ground",
        "yards",
        "pace",
        "manner",
        "character.dx",
        "character.move",
        "character.footwear",
        "rules.stand_up_penalty",
    )
    step_name: ClassVar = "second"
    to_shrink: ClassVar = "To shrink it, cross fewer yards, cross alone, or lower max_seconds."
    derived_from: ClassVar = {"stretches": ("ground", "yards")}

    rules: CrossingRules = CrossingRules()
    character: OneOrMany[Character] = param(Character(dx=12), "Who crosses: one, or a list for a party")
    ground: OneOrMany[str] = param(
        "old ice", "What they cross: one kind, or a mix", names_from="rules.grounds"
    )
    yards: WholeYards = param(20, "How far it is", unit="yd", low=1, high=MAX_YARDS)
    stretches: Annotated[tuple[Stretch, ...], Field(min_length=1, max_length=MAX_STRETCHES)] | None = param(
        None, "Several grounds one after another, in place of ground and yards"
    )
    pace: Tactic[Pace] = param(
        "full", "The share of their Move that they use, a sprint, or a slow walk out of combat"
    )
    when_down: Tactic[WhenDown] = param(
        "stand", "Whether someone who has fallen tries to get up, or crawls on"
    )
    manner: Manner = param(
        "forward", "How they go. They skid where it is slippery, and cut where there is vegetation"
    )
    slope: Incline = param("up", "Which way they take a slope; headlong is downhill without slowing")
    max_seconds: WholeSeconds = param(
        600, "When the crossing is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller, carried: Sequence[Any] | None = None) -> Mapping[str, Any]:
        """`carried` says whether each member comes from an earlier scene `slowed`, or `out` of this one."""
        states = []
        for place, (who, way) in enumerate(zip(self._members, self._travellers, strict=True)):
            tolls = {"fell": False, "injury": Counter(), "seconds_down": Counter(), "seconds": Counter()}
            state, out = {**self.on_his_feet(), **tolls, "spot": 0, "cut": 0}, lift(False)
            if carried and possible(slowed := carried[place].slowed):
                state |= {"slowed": slowed, "spot": where(slowed, 1, 0)}
            if carried and possible(out := carried[place].out):
                state["out"] = out
            self._say_if_barred(dice, who.name, way, ~lift(out) & (way.end == 0))
            states.append(state)
        return states[0] if self._is_alone and not carried else {"party": states}

    def step(self, s: State, dice: Roller) -> None:
        # Lurching changes only Bad Footing, so it matters only where someone has a roll to make.
        party = self._party(s)
        lurching = self.lurches(
            dice, [g.footing for one in party if one.way.ever_rolls for g in one.way.gaits[0]]
        )
        for one in party:
            with when(self._is_alone or ~one.is_done):
                if not self._is_alone:
                    one.state.seconds += 1
                self._take_turn(dice, one, party, lurching)

    def _take_turn(self, dice: Roller, one: _Crosser, party: Sequence[_Crosser], lurching: Column) -> None:
        way, state, sees = one.way, one.state, partial(self._sight, one, party, lurching)
        spot, down = state.spot, state.posture != STANDING
        who = one.actor(way.ground(spot), lurching)
        with when(down):
            state.seconds_down += 1
            crawls = self._crawls(dice, one, sees)
            with when(crawls):
                if possible():
                    state.spot, state.successes = way.after_crawling(spot), 0
                    dice.say(f"{one.name} crawls on{_so_far(way, spot, state.spot)}")
            with when(~crawls):
                self.stand_up(dice, who)
        with when(~down):
            turn = way.turn(spot, self._chosen_pace(dice, one, sees))
            self._keep_his_feet(dice, one, turn, lurching)
            with when((state.posture == STANDING) & ~way.does(turn, "cuts")):
                state.spot = way.after(turn)
                _tell(dice, one, spot, turn)
            with when(way.does(turn, "cuts")):
                if possible():
                    self._cut(dice, one, who, turn)
        state.fell |= state.posture != STANDING
        self._say_if_barred(dice, one.name, way, one.is_done)

    def _crawls(self, dice: Roller, one: _Crosser, sees: Any) -> Column:
        if self.when_down == "stand":
            return lift(False)
        with when(one.way.by_gait(one.state.spot, lambda gait: gait.can_crawl)) as can:
            way = tactic_taken(dice, "when_down", self.when_down, sees=partial(sees, down=True), who=one.name)
            return can & lift(way == "crawl")

    def _chosen_pace(self, dice: Roller, one: _Crosser, sees: Any) -> Value:
        """Its number among `_paces`."""
        if not is_conditional(self.pace):
            return 0
        way, spot = one.way, one.state.spot
        with when(way.sets_his_pace(spot)):
            legal = {pace: way.may_take(spot, number) for number, pace in enumerate(self._paces)}
            pace = dice.decide("pace", self._paces, sees=partial(sees, down=False), legal=legal, who=one.name)
        return lift(pace.place.otherwise(0))

    def _keep_his_feet(self, dice: Roller, one: _Crosser, turn: Column, lurching: Column) -> None:
        """The turn's rolls, up to the first that he fails. He gains none of the ground that fells him."""
        way, state, spot, dice = one.way, one.state, one.state.spot, dice.again()
        for roll in way.rolls():
            with when(pick(turn, roll.due) & (state.posture == STANDING)):
                fallen = pick(turn, roll.fallen)
                with when(way.yards(fallen) > way.yards(spot)):
                    dice.say(f"{one.name} reaches new ground at {way.yards(fallen)} yards")
                who = one.actor(pick(turn, roll.grounds), lurching)
                target = pick(2 * turn + lurching, roll.targets)
                self._face(dice, who, roll.hazard, target, one.prefix + roll.label, way)
                state.spot = where(state.posture == STANDING, spot, fallen)

    def _face(
        self, dice: Roller, who: Actor[Any], hazard: Hazard, target: Column, label: str, way: Traveller
    ) -> None:
        """One roll on the way: a slip roll, or one that he makes or trips."""
        if hazard in _SLIPS:
            self.slip(dice, who, label, target - who.footing.slip_target)
        else:
            to = _PURPOSES[hazard].format(footwear=way.gaits[0][0].footing.footwear)
            self.trip(dice, who, target, label, to)

    def _cut(self, dice: Roller, one: _Crosser, who: Actor[Any], turn: Column) -> None:
        """One blow at the hex ahead. He steps into it with the blow that clears it, and then may slip."""
        way, state, stats = one.way, one.state, one.way.gaits[0][0].footing.stats
        damage = stats.character.weapon.damage.rolled_with(stats.thrust, stats.swing)
        blow = maximum(dice.roll(damage, f"{one.prefix}cut"), self.rules.least_cut)
        left = way.by_gait(state.spot, lambda gait: gait.brush_hp) - state.cut - blow
        state.cut = clamp(
            where(left > 0, state.cut + blow, 0), 0, max(gait.brush_hp for gait in way.gaits[0])
        )
        state.spot = where(left > 0, way.after_a_poor_blow(turn), way.after(turn))
        through = f", clears the hex and steps on to {one.yards} yards"
        dice.say(f"{who.name} cuts for {blow}{words(left > 0, (through, f', leaving {left} HP'))}")
        with when(~one.is_done):
            self.slip(dice, who, f"{one.prefix}cut: slip")

    def finished(self, s: State) -> Column:
        return all_of(one.is_done for one in self._party(s))

    def got_through(self, s: State) -> Column:
        """Whether everyone who set out is across."""
        return all_of(one.is_across | one.is_out for one in self._party(s))

    def step_limit(self) -> int:
        return self.max_seconds

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "crossed", "then_minimize": "seconds"}

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        anyone, everyone = ("the character", "the character") if self._is_alone else ("anyone", "everyone")
        barred = any_of(one.is_done & ~one.is_out & (one.way.end < one.way.length) for one in party)
        timed = partial(
            Metric,
            unit="s",
            caveat="The mean includes any crossings that end early at impassable ground, "
            f"or are cut off at {self.max_seconds:,} seconds.",
            caveat_about="barred" if any(one.way.barrier for one in party) else "unfinished",
        )
        metrics = {
            "seconds": timed(
                s.steps, "time on the way" if self._is_alone else "time until the last is across"
            ),
            "falls": Metric(sum(one.state.falls for one in party), "falls on the way"),
            "injury": Metric(sum(one.state.injury for one in party), "injury from falls", unit="HP"),
            "seconds_down": Metric(sum(one.state.seconds_down for one in party), "time spent down", unit="s"),
            "fell": Metric(
                any_of(one.state.fell for one in party), f"the chance that {anyone} falls at least once"
            ),
            "crossed": Metric(self.got_through(s), f"the chance that {everyone} gets across"),
            "barred": Metric(barred, f"the chance that {anyone} is stopped by impassable ground"),
            "distance": Metric(
                minimum(*(one.yards for one in party)),
                "ground covered" if self._is_alone else "ground covered by the last",
                unit="yd",
            ),
        }
        for one in () if self._is_alone else party:
            key, name, state = f"member{one.number}", one.name, one.state
            metrics |= {
                f"{key}_seconds": timed(state.seconds, f"{name}'s time on the way"),
                f"{key}_falls": Metric(state.falls, f"{name}'s falls"),
                f"{key}_injury": Metric(state.injury, f"{name}'s injury from falls", unit="HP"),
                f"{key}_crossed": Metric(one.is_across, f"the chance that {name} gets across"),
            }
        return by_name(metrics, numbered(one.name for one in party))

    def timelines(self, s: State) -> Mapping[str, Metric]:
        metrics, anyone = self.metrics(s), "the character" if self._is_alone else "anyone"
        is_down = any_of(one.state.posture != STANDING for one in self._party(s))
        down = Metric(is_down, f"the chance that {anyone} is down")
        return {"crossed": metrics["crossed"], "distance": metrics["distance"], "down": down}

    def notes(self) -> Sequence[str]:
        notes = []
        for who, way in zip(self._members, self._travellers, strict=True):
            name = "the character" if self._is_alone else who.name
            if way.barrier:
                how_far = f"get past {way.end:,} yards" if way.end else "even start"
                notes.append(f"{name[0].upper()}{name[1:]} cannot {how_far}: {way.barrier}.")
            notes += gait_notes(who.name, way.gaits[0], self._stretches)
            if all(place.spot.yards < way.end for place in way.places):
                notes.append(
                    f"Even without a fall {name} needs more than {self.max_seconds:,} s. Raise max_seconds."
                )
        return list(dict.fromkeys(notes))

    @model_validator(mode="after")
    def _check(self) -> Self:
        raise_any([fault for who in self._members for fault in self._faults(who)])
        _ = self._travellers
        return self

    def _faults(self, who: Member[Character]) -> list[Fault]:
        try:
            footings = self._footings(who, who.character)
        except InputError as error:
            return [error]
        by_pace = [gaits_of(footings, self._stretches, pace, self.rules) for pace in options_used(self.pace)]
        faults, whose = list[Fault](), "" if self._is_alone else f" (for {who.name})"
        for number, pairs in enumerate(zip(*by_pace, strict=True), start=1):
            gaits = [still for still, _ in pairs]
            if all(gait.fault for gait in gaits):
                faults.append(f"{self._stretch_key(number)}pace{whose}: {gaits[-1].fault}")
            if gaits[0].cuts and who.character.weapon.ranged:
                faults.append(f"{who.key}.weapon: They cannot cut a path with a ranged weapon.")
        return faults

    def _sight(
        self, one: _Crosser, party: Sequence[_Crosser], lurching: Column, *, down: bool
    ) -> dict[str, Value]:
        way, spot, own = one.way, one.state.spot, self._figure(one)
        seen: dict[str, Value] = {
            "yards_left": own.pop("yards_left"),
            "footing": way.by_gait(spot, lambda gait: gait.footing.slip_target),
            "slippery": way.by_gait(spot, lambda gait: gait.slips),
            "move": way.by_gait(spot, lambda gait: gait.move),
            "stretch": way.stretch(spot) + 1,
        }
        for name in ("down", "speed") if down else ("down", "successes", "prone"):
            own.pop(name)
        seen |= {**own, "lurching": lurching}
        if not self._is_alone:
            seen["member"] = one.number
        others = [other for other in party if other is not one] if len(party) <= _MAX_SEEN_APART else []
        for number, other in enumerate(others, start=1):
            seen |= {f"ally{number}_{name}": value for name, value in self._figure(other).items()}
        return seen

    def _figure(self, one: _Crosser) -> dict[str, Value]:
        """All of him that bears on the rest of the way."""
        way, state = one.way, one.state
        return {
            "yards_left": way.length - one.yards,
            "down": state.posture != STANDING,
            "successes": state.successes,
            "prone": state.posture == PRONE,
            "speed": way.at(state.spot, lambda spot: spot.speed),
            "rolls_owed": way.at(state.spot, lambda spot: len(spot.owed) - len(spot.spared)),
            "fell": state.fell,
            **({"hp": state.hp} if "hp" in state else {}),
        }

    def _party(self, s: State) -> list[_Crosser]:
        party = []
        for place, (who, state) in enumerate(
            zip(self._members, s.party if "party" in s else [s], strict=True)
        ):
            way = (self._weary_travellers if "slowed" in state else self._travellers)[place]
            party.append(_Crosser(place + 1, who.name, "" if self._is_alone else f"{who.slot}: ", way, state))
        return party

    def _slowed(self, character: Character) -> Character:
        """The fourth edition rounds his half Move up, and the third down."""
        move = Stats(character, self.rules).move + (getattr(self.rules, "fatigue_edition", 3) == 4)
        return character.model_copy(update={"move": max(1, move // 2)})

    def _footings(self, who: Member[Character], character: Character) -> Footings:
        footings, faults = [], Faults()
        for number, stretch in enumerate(self._stretches, start=1):
            with faults.under():
                key = f"{self._stretch_key(number)}ground"
                footings.append(self.footings(character, stretch.ground, key, who.key))
        raise_any(faults)
        return footings

    def _stretch_key(self, number: int) -> str:
        return f"stretches.{number}." if self.stretches else ""

    @property
    def _is_alone(self) -> bool:
        return len(self._members) == 1

    @cached_property
    def _members(self) -> list[Member[Character]]:
        return party_of(self.character, "character", MAX_TRAVELLERS, alone="the traveller")

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """The stretches, with no manner or slope left to the crossing."""
        return [
            stretch.model_copy(
                update={"manner": stretch.manner or self.manner, "slope": stretch.slope or self.slope}
            )
            for stretch in self.stretches or [Stretch(ground=self.ground, yards=self.yards)]
        ]

    @cached_property
    def _paces(self) -> list[Pace]:
        """Those open to him. A slow walk is for out of combat, so only a tactic that names it has it."""
        if not is_conditional(self.pace):
            return options_used(self.pace)
        rules = Policy.of(self.pace).rules
        named = {pace for rule in rules for pace in getattr(rule.use, "options", [rule.use])}
        return [*COMBAT_PACES, "slow walk"] if "slow walk" in named else [*COMBAT_PACES]

    @cached_property
    def _travellers(self) -> list[Traveller]:
        return [self._traveller(who, who.character) for who in self._members]

    @cached_property
    def _weary_travellers(self) -> list[Traveller]:
        """Each starts at spot 0 if he is fresh, and at 1 if he is slowed."""
        return [self._traveller(who, who.character, self._slowed(who.character)) for who in self._members]

    def _traveller(self, who: Member[Character], *conditions: Character) -> Traveller:
        footings, crawls = [self._footings(who, each) for each in conditions], self.when_down != "stand"
        return Traveller(
            footings, self._stretches, self._paces, self.rules, seconds=self.max_seconds, crawls=crawls
        )

    def _say_if_barred(self, dice: Roller, name: str, way: Traveller, there: Column | bool) -> None:
        if way.barrier:
            with when(there):
                dice.say(f"{name} can go no further: {way.barrier}")


def _so_far(way: Traveller, before: Column, after: Column) -> str:
    yards = way.yards(after)
    return words(
        (yards > way.yards(before)) + (yards >= way.length),
        ("", f" to {yards} {words(yards == 1, ('yards', 'yard'))}", " to the far side"),
    )


def _tell(dice: Roller, one: _Crosser, spot: Column, turn: Column) -> None:
    there = _so_far(one.way, spot, one.way.after(turn))
    for doing, verb in (("moves", "goes on"), ("slides", "skids on"), ("climbs", "climbs on")):
        with when(one.way.does(turn, doing)):  # type: ignore[arg-type]
            dice.say(f"{one.name} {verb}{there}")
    with when(one.way.does(turn, "readies")):
        dice.say(f"{one.name} readies a weapon")

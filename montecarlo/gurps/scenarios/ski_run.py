"""gurps.ski_run: gliding down a profile of slopes, and stopping at the bottom."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Character
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import PRONE, STANDING, Actor
from montecarlo.gurps.movement.gait import basic_move, braking_target, exactly, top_ski_speed
from montecarlo.gurps.movement.piste import MAX_SLOPES, MAX_YARDS, Piste, Slope
from montecarlo.gurps.movement.rules import COMBAT_PACES, SkiRules
from montecarlo.gurps.movement.trips import Travel, WhenDown
from montecarlo.gurps.rolls import success_roll
from montecarlo.params.units import WholeSeconds, Yards
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Picked,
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
from montecarlo.scenario.party import Member, by_name, is_conditional, numbered, party_of, tactic_taken

MAX_SKIERS, MAX_BYSTANDERS = 100, 20
SKIER = Character(dx=12, footwear="skis").replace({"skills.Skiing": "HT+1"})
_TALLIES = ("yards", "stops", "top_velocity", "last_velocity", "blinded", "blindness")


class Bystander(Character):
    """Someone who stands below the end of the run."""

    yards: Yards = param(2, "How far downhill they are of where the skier stops", unit="yd", low=0)


class _Skier(NamedTuple):
    """A member, with his footing and his state."""

    number: int
    name: str
    # What his dice's labels start with.
    prefix: str
    footing: Footing
    state: State

    @property
    def actor(self) -> Actor[Any]:
        return Actor(self.name, f"{self.prefix}he", self.state, Picked(0, [self.footing]), None)

    @property
    def is_out(self) -> Column:
        return lift("out" in self.state and self.state.out)


class SkiRun(Travel):
    """A skier glides down a run and brakes hard. The default ends just above a bystander."""

    scenario_name: ClassVar = "gurps.ski_run"
    main_parameters: ClassVar = (
        "brake",
        "character.dx",
        "character.skills.Skiing",
        "profile.1.yards",
        "profile.1.drop",
        "profile.2.yards",
    )
    step_name: ClassVar = "second"
    to_shrink: ClassVar = "To shrink it, use fewer skiers, bystanders or stops."

    rules: SkiRules = SkiRules()
    character: OneOrMany[Character] = param(SKIER, "Who skis: one character, or a list for a party")
    ground: str = param("medium snow", "The snow or ice of the whole run", names_from="rules.grounds")
    profile: Annotated[tuple[Slope, ...], Field(min_length=1, max_length=MAX_SLOPES)] = param(
        (Slope(yards=80, drop=20), Slope(yards=40)), "The slopes of the run, in order"
    )
    velocity: int | None = param(
        None, "How fast they are going at the top; their normal speed if left out", unit="yd/s", low=1
    )
    brake: bool = param(True, "Whether they brake to a stop at the end of the run, or fly past it")
    pace: Tactic[Literal["full", "half", "quarter", "eighth", "sprint"]] = param(
        "full", "The share of their Move that they keep up, where the slope gives them no more"
    )
    brakes_early: Tactic[bool] = param(False, "Whether they brake hard on the way, and set off again")
    when_down: Tactic[WhenDown] = param("stand", "Whether a skier who has fallen gets up, or crawls on")
    bystanders: Annotated[tuple[Bystander, ...], Field(max_length=MAX_BYSTANDERS)] = param(
        (Bystander(),), "Who stands below the end of the run"
    )
    max_seconds: WholeSeconds = param(
        600, "When the run is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller, carried: Sequence[Any] | None = None) -> Mapping[str, Any]:
        """`carried` says whether each member is `out`, after an earlier scene."""
        states = []
        for place, footing in enumerate(self._footings):
            state = {
                **self.on_his_feet(),
                **dict.fromkeys(_TALLIES, 0),
                "velocity": self.velocity or self._least_speed(footing, 0),
                "fell": False,
                "injury": Counter(),
                "seconds": Counter(),
            }
            states.append(
                {**state, "out": carried[place].out} if carried and possible(carried[place].out) else state
            )
        return states[0] if self._is_alone and not carried else {"party": states}

    def step(self, s: State, dice: Roller) -> None:
        for one in self._party(s):
            with when(self._is_alone or ~(self._has_arrived(one) | one.is_out)):
                if not self._is_alone:
                    one.state.seconds += 1
                down = one.state.posture != STANDING
                with when(down):
                    self._crawl_or_rise(dice, one)
                with when(~down):
                    self._ski(dice, one, has_set_velocity=lift(self.velocity is not None) & (s.steps == 0))

    def _crawl_or_rise(self, dice: Roller, one: _Skier) -> None:
        state, piste = one.state, self._piste
        more = {"successes": state.successes, "prone": state.posture == PRONE}
        with when(crawls := lift(self._choose(dice, one, "when_down", more) == "crawl")):
            if possible():
                mark = piste.next_mark(state.stops)
                state.yards, state.successes = minimum(state.yards + self.rules.crawl_move, mark), 0
                state.stops = minimum(state.stops + (state.yards >= mark), len(piste.marks))
                state.velocity = self._least_speed(one.footing, state.yards)
                dice.say(f"{one.name} crawls on to {state.yards} yards")
        with when(~crawls):
            self.stand_up(dice, one.actor)

    def _ski(self, dice: Roller, one: _Skier, has_set_velocity: Column) -> None:
        state, piste = one.state, self._piste
        if is_conditional(self.pace):
            speeds = [piste.own_speed(one.footing, self.rules, pace, state.yards) for pace in COMBAT_PACES]
            with when(~has_set_velocity & (state.velocity < maximum(*speeds))):
                legal = {pace: self._has_speed(one.footing, pace) for pace in COMBAT_PACES[1:]}
                pace = self._choose(dice, one, "pace", {}, legal=legal)
                state.velocity = maximum(state.velocity, pick(pace.place, speeds))
        state.top_velocity, state.last_velocity = maximum(state.top_velocity, state.velocity), state.velocity
        mark = piste.next_mark(state.stops)
        # He brakes for a mark at the last moment: in the second that would take him to it or past it.
        reaches = state.yards + state.velocity >= mark
        due = (state.stops < len(piste.marks)) & reaches
        with when(~reaches & (state.velocity > one.footing.stats.move)) as may:
            early = may & self._choose(dice, one, "brakes_early", {})
        with when(~(due | early)):
            self._glide(dice, one)
        with when(due | early):
            self._stop(dice, one, where(due, mark, state.yards + state.velocity), due)

    def _glide(self, dice: Roller, one: _Skier) -> None:
        """He travels his velocity, and then the ground that he covered changes it."""
        rules, state, piste = self.rules, one.state, self._piste
        end = minimum(state.yards + state.velocity, piste.length)
        descent, ascent = piste.descent_and_ascent(state.yards, end)
        change = rules.descent_gain * descent - rules.ascent_loss * ascent
        change -= rules.coasting_loss * piste.coasts_to(end)
        heights = words(descent > 0, ("", f", dropping {descent} yd"))
        heights += words(ascent > 0, ("", f", climbing {ascent} yd"))
        to = words(end >= piste.length, (f"{end} yards", "the end of the run"))
        dice.say(f"{one.name} skis at {state.velocity} yd/s to {to}{heights}")
        state.yards, top = end, top_ski_speed(one.footing, rules)
        state.velocity = clamp(state.velocity + change, self._least_speed(one.footing, end), top)

    def _stop(self, dice: Roller, one: _Skier, limit: Column, is_a_mark: Column) -> None:
        """At his normal speed he just stops. Any faster, he must brake hard."""
        state, footing, piste = one.state, one.footing, self._piste
        hard = state.velocity > footing.stats.move
        slide = math.floor(basic_move(footing.stats) * exactly(self.rules.braking_slide))
        state.yards = minimum(where(hard, minimum(state.yards + slide, limit), limit), piste.length)
        state.stops = minimum(state.stops + is_a_mark, len(piste.marks))
        with when(~hard):
            dice.say(f"{one.name} pulls up at {state.yards} yards")
        with when(hard):
            target = braking_target(footing, self.rules, state.velocity)
            roll = self.trip(
                dice, one.actor, target, f"{one.prefix}brake", f"brake from {state.velocity} yd/s"
            )
            dice.say(words(roll.failed, (f", and stops at {state.yards} yards", "")))
            state.fell |= roll.failed
            with when(self._has_arrived(one) & self._on_snow):
                self._spray(dice, one)
        state.velocity = self._least_speed(footing, state.yards)

    def _spray(self, dice: Roller, one: _Skier) -> None:
        """Each bystander in reach dodges, on his own footing, or is blinded."""
        state = one.state
        for label, bystander, footing in self._onlookers:
            if bystander.yards > self.rules.spray_reach:
                continue
            target, name = footing.stats.dodge + footing.defence_modifier, bystander.name or label
            roll = success_roll(
                dice, target, f"{one.prefix}{label} dodges", rules=self.rules, who=name, to="dodge the spray"
            )
            with when(roll.failed):
                seconds = maximum(dice.roll(self.rules.spray_blindness, f"{one.prefix}{label} is blinded"), 0)
                dice.say(f", and is blind for {seconds} {words(seconds == 1, ('seconds', 'second'))}")
                state.blinded = minimum(state.blinded + (seconds > 0), len(self._onlookers))
                state.blindness = maximum(state.blindness, seconds)

    def finished(self, s: State) -> Column:
        return all_of(self._has_arrived(one) | one.is_out for one in self._party(s))

    def got_through(self, s: State) -> Column:
        """Whether everyone who set out is at the end of the run."""
        return self.finished(s)

    def step_limit(self) -> int:
        return self.max_seconds

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "arrived", "then_minimize": "seconds"}

    def metrics(self, s: State) -> Mapping[str, Metric]:
        party = self._party(s)
        states = [one.state for one in party]
        anyone, everyone = ("the skier", "the skier") if self._is_alone else ("anyone", "everyone")
        caveat = f"The mean includes any runs cut off at {self.max_seconds:,} seconds."
        timed = partial(Metric, unit="s", caveat=caveat, caveat_about="unfinished")
        metrics = {
            "fell": Metric(
                any_of(each.fell for each in states), f"the chance that {anyone} falls in braking"
            ),
            "seconds": timed(s.steps, "the length of the run"),
            "falls": Metric(sum(each.falls for each in states), "falls on the run"),
            "top_velocity": Metric(
                maximum(*(each.top_velocity for each in states)), "the greatest velocity reached", unit="yd/s"
            ),
            "last_velocity": Metric(
                maximum(*(each.last_velocity for each in states)),
                f"{'the' if self._is_alone else 'the greatest'} velocity as the last second begins",
                unit="yd/s",
            ),
            "distance": Metric(minimum(*(each.yards for each in states)), "ground covered", unit="yd"),
            "blinded": Metric(sum(each.blinded for each in states), "bystanders blinded by the spray"),
            "blind_seconds": Metric(
                maximum(*(each.blindness for each in states)),
                "the longest blindness",
                unit="s",
                caveat="The mean counts 0 for runs that blind nobody.",
            ),
            "arrived": Metric(self.got_through(s), f"the chance that {everyone} ends the run"),
        }
        for one in () if self._is_alone else party:
            metrics[f"member{one.number}_fell"] = Metric(one.state.fell, f"the chance that {one.name} falls")
            metrics[f"member{one.number}_seconds"] = timed(
                one.state.seconds, f"the length of {one.name}'s run"
            )
        return by_name(metrics, numbered(one.name for one in party))

    def timelines(self, s: State) -> Mapping[str, Metric]:
        speeds = [
            where(
                ~(self._has_arrived(one) | one.is_out) & (one.state.posture == STANDING),
                one.state.velocity,
                0,
            )
            for one in self._party(s)
        ]
        meaning = f"{'the' if self._is_alone else 'the greatest'} velocity, or 0 once down or done"
        return {
            "velocity": Metric(maximum(*speeds), meaning, unit="yd/s"),
            "distance": self.metrics(s)["distance"],
        }

    def notes(self) -> Sequence[str]:
        notes = [
            note
            for who, footing in zip(self._members, self._footings, strict=True)
            for note in footing.notes(who.name)
        ]
        if any(footing.flies for footing in self._footings):
            notes.append("Flight spares nobody the rolls of a ski run.")
        for label, bystander, footing in self._onlookers:
            notes += footing.notes(name := bystander.name or label)
            if bystander.yards > self.rules.spray_reach:
                notes.append(f"At {bystander.yards:g} yards, {name} is beyond the spray.")
        if self._onlookers and not self._on_snow:
            notes.append("Ice throws up no spray, so the bystanders are safe.")
        return list(dict.fromkeys(notes))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (length := sum(slope.yards for slope in self.profile)) > MAX_YARDS:
            raise InputError(f"profile: {length:,} yards are past the limit of {MAX_YARDS:,}.")
        for who, footing in zip(self._members, self._footings, strict=True):
            name = "The skier" if self._is_alone else who.name
            if footing.footwear != "skis":
                raise InputError(
                    f'{who.key}.footwear: {name} wears {footing.footwear}. For a ski run, set it to "skis".'
                )
            if not any(each.kind in ("snow", "ice") for each in footing.surfaces.values()):
                raise InputError(f"ground: Skis run on snow or ice, and {self.ground!r} is neither.")
            if footing.barred:
                raise InputError(f"ground: {name} cannot ski here: {footing.barred}.")
            if (self.velocity or 0) > (top := top_ski_speed(footing, self.rules)):
                raise InputError(f"velocity: {self.velocity} is past {who.name}'s top speed of {top} yd/s.")
            if not (is_conditional(self.pace) or self._has_speed(footing, str(self.pace))):
                raise InputError(
                    f"pace: {name} has Move {footing.stats.move}, so {self.pace!r} rounds to 0. Go faster."
                )
        _ = self._onlookers
        return self

    def _choose(self, dice: Roller, one: _Skier, key: str, more: Mapping[str, Value], **how: Any) -> Any:
        def sight() -> dict[str, Value]:
            state, piste = one.state, self._piste
            seen = {
                "yards_left": piste.length - state.yards,
                "velocity": where(state.posture == STANDING, state.velocity, 0),
                "drop_left": piste.descent_and_ascent(state.yards, piste.length)[0],
                **more,
                "stops_left": len(piste.marks) - state.stops,
                "fell": state.fell,
            }
            return seen if self._is_alone else {**seen, "member": one.number}

        return tactic_taken(dice, key, getattr(self, key), sees=sight, who=one.name, **how)

    def _has_speed(self, footing: Footing, pace: str) -> bool:
        return self.rules.move_at(pace, footing.stats.move) > 0

    def _least_speed(self, footing: Footing, yards: Value) -> Column:
        """What he never slows below. A pace that is chosen is applied as each second begins."""
        if is_conditional(self.pace):
            return lift(1)
        return self._piste.own_speed(footing, self.rules, str(self.pace), yards)

    def _has_arrived(self, one: _Skier) -> Column:
        state, piste = one.state, self._piste
        return lift(state.stops >= len(piste.marks) if piste.ends_in_a_stop else state.yards >= piste.length)

    def _party(self, s: State) -> list[_Skier]:
        listed = zip(self._members, self._footings, s.party if "party" in s else [s], strict=True)
        return [
            _Skier(number, who.name, "" if self._is_alone else f"{who.slot}: ", footing, state)
            for number, (who, footing, state) in enumerate(listed, start=1)
        ]

    @property
    def _is_alone(self) -> bool:
        return len(self._members) == 1

    @property
    def _on_snow(self) -> bool:
        return any(each.kind == "snow" for each in self._footings[0].surfaces.values())

    @cached_property
    def _piste(self) -> Piste:
        return Piste(self.profile, brake=self.brake)

    @cached_property
    def _members(self) -> list[Member[Character]]:
        return party_of(self.character, "character", MAX_SKIERS, alone="the skier")

    @cached_property
    def _footings(self) -> list[Footing]:
        return [self.footings(who.character, self.ground, "ground", who.key)[0] for who in self._members]

    @cached_property
    def _onlookers(self) -> list[tuple[str, Bystander, Footing]]:
        """Each bystander, with the label of his dice."""
        if not any(each.count for each in self.bystanders):
            return []
        listed: list[Member[Bystander]] = party_of(self.bystanders, "bystanders", MAX_BYSTANDERS, alone="")
        return [
            (
                f"bystander {number}",
                who.character,
                self.footings(who.character, self.ground, "ground", who.key)[0],
            )
            for number, who in enumerate(listed, start=1)
        ]

"""gurps.ski_run: gliding down a profile of slopes, and stopping at the bottom."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Character
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.gurps.movement.gait import basic_move, braking_target, exactly, shod_move, top_ski_speed
from montecarlo.gurps.movement.rules import SkiRules, WholeYards
from montecarlo.gurps.movement.trips import Travel
from montecarlo.gurps.rolls import success_roll
from montecarlo.params.units import WholeSeconds, Yards
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    Params,
    Picked,
    Roller,
    State,
    clamp,
    lift,
    maximum,
    minimum,
    param,
    pick,
    when,
    where,
    words,
)

MAX_SLOPES, MAX_YARDS, MAX_BYSTANDERS = 200, 20_000, 20
SKIER = Character(dx=12, footwear="skis").replace({"skills.Skiing": "HT+1"})


class Slope(Params):
    """An even length of a ski run."""

    yards: WholeYards = param(..., "Its length, along the snow", unit="yd", low=1, high=MAX_YARDS)
    drop: Yards = param(0, "How far it descends in all; 0 is level, and below 0 is uphill", unit="yd")
    brake: bool = param(False, "Whether he brakes to a stop at its end, and then sets off again")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.drop) > self.yards:
            raise InputError(f"A drop of {self.drop:g} yards is more than its length of {self.yards:,}.")
        return self


class Bystander(Character):
    """Someone who stands below the end of the run."""

    yards: Yards = param(2, "How far downhill he is of where the skier stops", unit="yd", low=0)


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
    to_shrink: ClassVar = "To shrink it, use fewer bystanders or stops."

    rules: SkiRules = SkiRules()
    character: Character = param(SKIER, "Who skis")
    ground: str = param("medium snow", "The snow or ice of the whole run", names_from="rules.grounds")
    profile: Annotated[tuple[Slope, ...], Field(min_length=1, max_length=MAX_SLOPES)] = param(
        (Slope(yards=80, drop=20), Slope(yards=40)), "The slopes of the run, in order"
    )
    velocity: int | None = param(
        None, "How fast he is going at the top; his normal speed if left out", unit="yd/s", low=1
    )
    brake: bool = param(True, "Whether he brakes to a stop at the end of the run, or flies past it")
    bystanders: Annotated[tuple[Bystander, ...], Field(max_length=MAX_BYSTANDERS)] = param(
        (Bystander(),), "Who stands below the end of the run"
    )
    max_seconds: WholeSeconds = param(
        600, "When the run is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return {
            **self.on_his_feet(),
            **dict.fromkeys(("yards", "stops", "top_velocity", "last_velocity", "blinded", "blindness"), 0),
            "velocity": self.velocity or self._normal_speeds[0],
            "fell": False,
            "injury": Counter(),
        }

    def step(self, s: State, dice: Roller) -> None:
        who, down = Actor(self._name, "he", s, Picked(0, [self._footing]), None), s.posture != STANDING
        mark = pick(s.stops, [*self._marks, self._length])
        # He brakes at the last moment: in the second that would take him to the mark or past it.
        stopping = (s.stops < len(self._marks)) & (s.yards + s.velocity >= mark)
        with when(down):
            self.stand_up(dice, who)
        with when(~down):
            s.top_velocity, s.last_velocity = maximum(s.top_velocity, s.velocity), s.velocity
            with when(~stopping):
                self.glide(dice, s)
            with when(stopping):
                self.stop(dice, s, who, mark)

    def glide(self, dice: Roller, s: State) -> None:
        """He travels his velocity, and then the ground that he covered changes it."""
        rules, start, end = self.rules, s.yards, minimum(s.yards + s.velocity, self._length)
        descent, ascent = (pick(end, table) - pick(start, table) for table in self._heights)
        coasting = pick(maximum(end - 1, 0), [drop <= 0 for drop in self._drops])
        change = rules.descent_gain * descent - rules.ascent_loss * ascent - rules.coasting_loss * coasting
        heights = words(descent > 0, ("", f", dropping {descent} yd"))
        heights += words(ascent > 0, ("", f", climbing {ascent} yd"))
        to = words(end >= self._length, (f"{end} yards", "the end of the run"))
        dice.say(f"{self._name} skis at {s.velocity} yd/s to {to}{heights}")
        s.yards = end
        s.velocity = clamp(s.velocity + change, self._normal_speed(end), top_ski_speed(self._footing, rules))

    def stop(self, dice: Roller, s: State, who: Actor[Any], mark: Column) -> None:
        """At his normal speed he just stops. Any faster, he must brake hard."""
        hard = s.velocity > self._footing.stats.move
        slide = math.floor(basic_move(self._footing.stats) * exactly(self.rules.braking_slide))
        s.yards = where(hard, minimum(s.yards + slide, mark), mark)
        s.stops = minimum(s.stops + 1, len(self._marks))
        with when(~hard):
            dice.say(f"{who.name} pulls up at {s.yards} yards")
        with when(hard):
            target = braking_target(self._footing, self.rules, s.velocity)
            roll = self.trip(dice, who, target, "brake", f"brake from {s.velocity} yd/s")
            dice.say(words(roll.failed, (f", and stops at {s.yards} yards", "")))
            s.fell |= roll.failed
            with when(self.finished(s) & self._on_snow):
                self.spray(dice, s)
        s.velocity = self._normal_speed(s.yards)

    def spray(self, dice: Roller, s: State) -> None:
        """Each bystander in reach dodges, on his own footing, or is blinded."""
        for number, (bystander, footing) in enumerate(
            zip(self.bystanders, self._onlookers, strict=True), start=1
        ):
            if bystander.yards > self.rules.spray_reach:
                continue
            label, target = f"bystander {number}", footing.stats.dodge + footing.defence_modifier
            name = bystander.name or label
            roll = success_roll(
                dice, self.rules, target, label=f"{label} dodges", who=name, to="dodge the spray"
            )
            with when(roll.failed):
                seconds = maximum(dice.roll(self.rules.spray_blindness, f"{label} is blinded"), 0)
                dice.say(f", and is blind for {seconds} {words(seconds == 1, ('seconds', 'second'))}")
                s.blinded = minimum(s.blinded + (seconds > 0), len(self.bystanders))
                s.blindness = maximum(s.blindness, seconds)

    def finished(self, s: State) -> Column:
        return lift(s.stops >= len(self._marks) if self._ends_in_a_stop else s.yards >= self._length)

    def step_limit(self) -> int:
        return self.max_seconds

    def metrics(self, s: State) -> Mapping[str, Metric]:
        caveat = f"The mean includes any runs cut off at {self.max_seconds:,} seconds."
        return {
            "fell": Metric(s.fell, "the chance that he falls as he brakes"),
            "seconds": Metric(
                s.steps, "the length of the run", unit="s", caveat=caveat, caveat_about="unfinished"
            ),
            "falls": Metric(s.falls, "falls on the run"),
            "top_velocity": Metric(s.top_velocity, "his greatest velocity", unit="yd/s"),
            "last_velocity": Metric(s.last_velocity, "his velocity as the last second begins", unit="yd/s"),
            "distance": Metric(s.yards, "ground covered", unit="yd"),
            "blinded": Metric(s.blinded, "bystanders blinded by the spray"),
            "blind_seconds": Metric(
                s.blindness,
                "the longest blindness",
                unit="s",
                caveat="The mean counts 0 for runs that blind nobody.",
            ),
        }

    def timelines(self, s: State) -> Mapping[str, Metric]:
        going = ~self.finished(s) & (s.posture == STANDING)
        return {
            "velocity": Metric(
                where(going, s.velocity, 0), "his velocity, or 0 once down or done", unit="yd/s"
            ),
            "distance": self.metrics(s)["distance"],
        }

    def notes(self) -> Sequence[str]:
        notes = list(self._footing.notes(self._name))
        for number, (bystander, footing) in enumerate(
            zip(self.bystanders, self._onlookers, strict=True), start=1
        ):
            name = bystander.name or f"bystander {number}"
            notes += footing.notes(name)
            if bystander.yards > self.rules.spray_reach:
                notes.append(f"At {bystander.yards:g} yards, {name} is beyond the spray.")
        if self.bystanders and not self._on_snow:
            notes.append("Ice throws up no spray, so the bystanders are safe.")
        return notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.character.footwear != "skis":
            raise InputError(
                f'character.footwear: He wears {self.character.footwear}. For a ski run, set it to "skis".'
            )
        if self._length > MAX_YARDS:
            raise InputError(f"profile: {self._length:,} yards are past the limit of {MAX_YARDS:,}.")
        if not any(each.kind in ("snow", "ice") for each in self._footing.surfaces.values()):
            raise InputError(f"ground: Skis run on snow or ice, and {self.ground!r} is neither.")
        if self._footing.barred:
            raise InputError(f"ground: He cannot ski here: {self._footing.barred}.")
        if (self.velocity or 0) > (top := top_ski_speed(self._footing, self.rules)):
            raise InputError(f"velocity: {self.velocity} is past his top speed of {top} yd/s.")
        _ = self._onlookers
        return self

    def _normal_speed(self, yards: Column) -> Column:
        return pick(minimum(yards, self._length - 1), self._normal_speeds)

    @property
    def _name(self) -> str:
        return self.character.name or "the skier"

    @property
    def _length(self) -> int:
        return sum(slope.yards for slope in self.profile)

    @property
    def _on_snow(self) -> bool:
        return any(each.kind == "snow" for each in self._footing.surfaces.values())

    @property
    def _ends_in_a_stop(self) -> bool:
        return self._length in self._marks

    @cached_property
    def _marks(self) -> list[int]:
        """Where he means to stop."""
        ends = accumulate(slope.yards for slope in self.profile)
        marks = {end for end, slope in zip(ends, self.profile, strict=True) if slope.brake}
        return sorted(marks | {self._length} if self.brake else marks)

    @cached_property
    def _drops(self) -> list[Fraction]:
        """The descent of each yard of the run."""
        return [drop for slope in self.profile for drop in [exactly(slope.drop) / slope.yards] * slope.yards]

    @cached_property
    def _heights(self) -> list[list[int]]:
        """The whole yards of descent, and of ascent, from the top to each point."""
        level = Fraction(0)
        return [
            [
                math.floor(total)
                for total in accumulate((max(way * drop, level) for drop in self._drops), initial=level)
            ]
            for way in (1, -1)
        ]

    @cached_property
    def _normal_speeds(self) -> list[int]:
        level, uphill = (shod_move(self._footing, self.rules, uphill=way) for way in (False, True))
        return [uphill if drop < 0 else level for drop in self._drops]

    @cached_property
    def _footing(self) -> Footing:
        return self.footings(self.character, self.ground, "ground", "character")[0]

    @cached_property
    def _onlookers(self) -> list[Footing]:
        return [
            self.footings(bystander, self.ground, "ground", f"bystanders.{number}")[0]
            for number, bystander in enumerate(self.bystanders, start=1)
        ]

"""gurps.crossing: one character over bad ground, second by second."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import InputError, gathered, under_key
from montecarlo.gurps.character.character import Character
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.gurps.movement.course import MAX_STRETCHES, MAX_YARDS, Course, Doing, Risk, Stretch, Stride
from montecarlo.gurps.movement.gait import Gait, Hazard, Incline, Manner, Pace
from montecarlo.gurps.movement.notes import gait_notes
from montecarlo.gurps.movement.rules import CrossingRules, WholeYards
from montecarlo.gurps.movement.trips import Travel
from montecarlo.params.units import WholeSeconds
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Picked,
    Roller,
    State,
    clamp,
    maximum,
    param,
    pick,
    possible,
    when,
    where,
    words,
)

_SLIPS = ("slip", "skid", "slow walk")
_PURPOSES = {
    "climb": "start the climb",
    "gear": "manage his {footwear}",
    "headlong": "keep control downhill",
    "trip": "run through the growth",
    "mishap": "run on without mishap",
}


class Crossing(Travel):
    """One character crosses bad ground in combat time. The default is 20 yards of old ice at full pace."""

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
    to_shrink: ClassVar = "To shrink it, cross fewer yards or lower max_seconds."
    derived_from: ClassVar = {"stretches": ("ground", "yards")}

    rules: CrossingRules = CrossingRules()
    character: Character = param(Character(dx=12), "Who crosses")
    ground: OneOrMany[str] = param(
        "old ice", "What he crosses: one kind, or a mix", names_from="rules.grounds"
    )
    yards: WholeYards = param(20, "How far it is", unit="yd", low=1, high=MAX_YARDS)
    stretches: Annotated[tuple[Stretch, ...], Field(min_length=1, max_length=MAX_STRETCHES)] | None = param(
        None, "Several grounds one after another, in place of ground and yards"
    )
    pace: Pace = param("full", "The share of his Move that he uses, a sprint, or a slow walk out of combat")
    manner: Manner = param(
        "forward", "How he goes. He skids where it is slippery, and cuts where there is vegetation"
    )
    slope: Incline = param("up", "Which way he takes a slope; headlong is downhill without slowing")
    max_seconds: WholeSeconds = param(
        600, "When the crossing is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        self._say_if_barred(dice, self._course.end == 0)
        tolls = {"fell": False, "injury": Counter(), "seconds_down": Counter()}
        return {**self.on_his_feet(), **tolls, "spot": 0, "cut": 0}

    def step(self, s: State, dice: Roller) -> None:
        # Lurching changes only Bad Footing, so it matters only where he has a roll to make.
        rolls = any(stride.risks or stride.doing == "cuts" for stride in self._course.strides)
        lurching = self.lurches(dice, [still.footing for still, _ in self._gaits if rolls])
        spot, down = s.spot, s.posture != STANDING
        who = self._actor(s, self._stretch(spot), lurching)
        with when(down):
            s.seconds_down += 1
            self.stand_up(dice, who)
        with when(~down):
            self.keep_his_feet(dice, s, lurching)
            with when((s.posture == STANDING) & ~self._is(spot, "cuts")):
                s.spot = self._next(spot)
                self._tell(dice, spot)
            with when(self._is(spot, "cuts")):
                self.cut(dice, s, who)
        s.fell |= s.posture != STANDING
        self._say_if_barred(dice, self._yards(s.spot) >= self._course.end)

    def keep_his_feet(self, dice: Roller, s: State, lurching: Column) -> None:
        """The turn's rolls, up to the first that he fails. He gains none of the ground that fells him."""
        spot, course, dice = s.spot, self._course, dice.again()
        slots: dict[tuple[int, Hazard, int], dict[int, Risk]] = {}
        for number, stride in enumerate(course.strides):
            for place, risk in enumerate(stride.risks):
                repeat = sum(earlier.hazard == risk.hazard for earlier in stride.risks[:place])
                slots.setdefault((place, risk.hazard, repeat), {})[number] = risk
        for (_, hazard, repeat), by_spot in sorted(slots.items()):
            usual = next(iter(by_spot.values()))
            risks = [by_spot.get(number, usual) for number in range(len(course.spots))]
            due = pick(spot, [number in by_spot for number in range(len(course.spots))])
            with when(due & (s.posture == STANDING)):
                stretch = pick(spot, [risk.stretch for risk in risks])
                fallen = pick(spot, [course.numbers[risk.fallen] for risk in risks])
                edge = self._yards(fallen)
                with when(edge > self._yards(spot)):
                    dice.say(f"{self._name} reaches new ground at {edge} yards")
                target = pick(
                    2 * stretch + lurching, [g.target(hazard) for pair in self._gaits for g in pair]
                )
                label = f"{hazard} {repeat + 1}" if repeat else hazard
                self.face(dice, self._actor(s, stretch, lurching), hazard, target, label)
                s.spot = where(s.posture == STANDING, spot, fallen)

    def face(self, dice: Roller, who: Actor[Any], hazard: Hazard, target: Column, label: str) -> None:
        """One roll on the way: a slip roll, or one that he makes or trips."""
        if hazard in _SLIPS:
            self.slip(dice, who, label, target - who.footing.slip_target)
        else:
            self.trip(dice, who, target, label, _PURPOSES[hazard].format(footwear=self.character.footwear))

    def cut(self, dice: Roller, s: State, who: Actor[Any]) -> None:
        """One blow at the hex ahead. He steps into it with the blow that clears it, and then may slip."""
        if not possible():
            return
        course, spot, stats = self._course, s.spot, self._gaits[0][0].footing.stats
        damage = self.character.weapon.damage.rolled_with(stats.thrust, stats.swing)
        hp = pick(self._stretch(spot), [still.brush_hp for still, _ in self._gaits])
        blow = maximum(dice.roll(damage, "cut"), self.rules.least_cut)
        left = hp - s.cut - blow
        s.cut = clamp(where(left > 0, s.cut + blow, 0), 0, max(still.brush_hp for still, _ in self._gaits))
        stays = self._by_stride(spot, lambda stride: course.numbers[stride.stays or stride.to])
        s.spot = where(left > 0, stays, self._next(spot))
        through = f", clears the hex and steps on to {self._yards(s.spot)} yards"
        dice.say(f"{who.name} cuts for {blow}{words(left > 0, (through, f', leaving {left} HP'))}")
        with when(self._yards(s.spot) < course.end):
            self.slip(dice, who, "cut: slip")

    def finished(self, s: State) -> Column:
        return self._yards(s.spot) >= self._course.end

    def step_limit(self) -> int:
        return self.max_seconds

    def metrics(self, s: State) -> Mapping[str, Metric]:
        course, yards = self._course, self._yards(s.spot)
        caveat = (
            "The mean includes any crossings that end early at ground that he cannot enter, "
            f"or are cut off at {self.max_seconds:,} seconds."
        )
        return {
            "seconds": Metric(s.steps, "time on the way", unit="s", caveat=caveat),
            "falls": Metric(s.falls, "falls on the way"),
            "injury": Metric(s.injury, "injury from falls", unit="HP"),
            "seconds_down": Metric(s.seconds_down, "time spent getting up", unit="s"),
            "fell": Metric(s.fell, "the chance that he falls at least once"),
            "crossed": Metric(yards >= course.length, "the chance that he gets across"),
            "barred": Metric(
                (yards >= course.end) & (course.end < course.length),
                "the chance that he is stopped by ground that he cannot enter",
            ),
            "distance": Metric(yards, "ground covered", unit="yd"),
        }

    def timelines(self, s: State) -> Mapping[str, Metric]:
        metrics = self.metrics(s)
        down = Metric(s.posture != STANDING, "the chance that he is down")
        return {"crossed": metrics["crossed"], "distance": metrics["distance"], "down": down}

    def notes(self) -> Sequence[str]:
        gaits = [still for still, _ in self._gaits]
        notes = gait_notes(self._name, gaits, self._stretches)
        if self._barrier:
            how_far = f"get past {self._course.end:,} yards" if self._course.end else "even start"
            notes.insert(0, f"He cannot {how_far}: {self._barrier}.")
        if all(spot.yards < self._course.end for spot in self._course.spots):
            notes.append(f"Even without a fall he needs more than {self.max_seconds:,} s. Raise max_seconds.")
        return notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(still.cuts for still, _ in self._gaits) and self.character.weapon.ranged:
            raise InputError("character.weapon: He cannot cut a path with a ranged weapon.")
        _ = self._course
        return self

    @property
    def _name(self) -> str:
        return self.character.name or "the traveller"

    @property
    def _barrier(self) -> str | None:
        return next((still.barred for still, _ in self._gaits if still.barred), None)

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """The stretches, with nothing left to the crossing."""
        usual = {"pace": self.pace, "manner": self.manner, "slope": self.slope}
        return [
            stretch.model_copy(update={key: getattr(stretch, key) or usual[key] for key in usual})
            for stretch in self.stretches or [Stretch(ground=self.ground, yards=self.yards)]
        ]

    @cached_property
    def _gaits(self) -> list[tuple[Gait, ...]]:
        """For each stretch, his gait while the ground is still and while it lurches."""
        gaits, faults = [], []
        for number, stretch in enumerate(self._stretches, start=1):
            key = f"stretches.{number}." if self.stretches else ""
            ways: Any = (stretch.pace, stretch.manner, stretch.slope)
            try:
                footings = self.footings(self.character, stretch.ground, f"{key}ground", "character")
                gaits.append(tuple(Gait(footing, self.rules, *ways) for footing in footings))
                with under_key(f"{key}pace"):
                    gaits[-1][0].require_a_way_to_go()
            except InputError as error:
                faults.append(error)
        if faults:
            raise gathered(faults)
        return gaits

    @cached_property
    def _course(self) -> Course:
        lengths = [stretch.yards for stretch in self._stretches]
        return Course([still for still, _ in self._gaits], lengths, self.max_seconds)

    def _actor(self, s: State, stretch: Column, lurching: Column) -> Actor[Any]:
        footings = [gait.footing for pair in self._gaits for gait in pair]
        return Actor(self._name, "he", s, Picked(2 * stretch + lurching, footings), None)

    def _yards(self, spot: Column) -> Column:
        return pick(spot, [each.yards for each in self._course.spots])

    def _stretch(self, spot: Column) -> Column:
        return pick(spot, [self._course.stretch_at(each.yards) for each in self._course.spots])

    def _by_stride(self, spot: Column, value: Callable[[Stride], int]) -> Column:
        return pick(spot, [value(stride) for stride in self._course.strides])

    def _is(self, spot: Column, doing: Doing) -> Column:
        return self._by_stride(spot, lambda stride: stride.doing == doing)

    def _next(self, spot: Column) -> Column:
        return self._by_stride(spot, lambda stride: self._course.numbers[stride.to])

    def _tell(self, dice: Roller, spot: Column) -> None:
        yards = self._yards(self._next(spot))
        there = words(
            (yards > self._yards(spot)) + (yards >= self._course.length),
            ("", f" to {yards} {words(yards == 1, ('yards', 'yard'))}", " to the far side"),
        )
        for doing, verb in (("moves", "goes on"), ("slides", "skids on"), ("climbs", "climbs on")):
            with when(self._is(spot, doing)):  # type: ignore[arg-type]
                dice.say(f"{self._name} {verb}{there}")
        with when(self._is(spot, "readies")):
            dice.say(f"{self._name} readies his weapon")

    def _say_if_barred(self, dice: Roller, there: Column | bool) -> None:
        if self._barrier:
            with when(there):
                dice.say(f"{self._name} can go no further: {self._barrier}")

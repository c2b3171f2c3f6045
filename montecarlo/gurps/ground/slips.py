"""The slip roll, falling and standing up, for any scenario on bad footing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from montecarlo.errors import under_key
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.character.injury import count_injury
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.rules import FootingRules
from montecarlo.gurps.rolls import SuccessRoll, success_roll
from montecarlo.scenario import (
    Column,
    Counter,
    Picked,
    Roller,
    Scenario,
    State,
    Value,
    lift,
    maximum,
    minimum,
    possible,
    when,
    where,
    words,
)

STANDING, KNEELING, SITTING, PRONE = range(4)
_LANDINGS = (", but stays up", ", and falls to their knees", ", and lands sitting", ", and falls prone")
_LIMBS = ("left arm", "right arm", "left leg", "right leg")
_Sheet = TypeVar("_Sheet")


@dataclass(frozen=True, eq=False)
class Actor(Generic[_Sheet]):
    """Someone on the ground, who may be a different person in each trial.

    `name` is for stories and `label` keys his dice. `footing` has the attributes of a `Footing`, as
    columns, and `sheet` is whatever else the scenario knows of him.
    """

    name: str
    label: str
    state: State
    footing: Picked
    sheet: _Sheet


class Footwork(Scenario):
    """The rules of slipping. Each method is one rule, so that a subclass can replace just that one."""

    rules: FootingRules = FootingRules()

    def on_his_feet(self) -> dict[str, Any]:
        """The state that these rules need."""
        return {"posture": STANDING, "successes": 0, "falls": Counter()}

    def landing(self, missed_by: Column) -> Column:
        """The fall table: his posture after a slip roll that failed by so much."""
        rules = self.rules
        return where(
            missed_by <= rules.kneels_up_to, KNEELING, where(missed_by <= rules.sits_up_to, SITTING, PRONE)
        )

    def slip(self, dice: Roller, who: Actor[Any], label: str, modifier: Value = 0) -> None:
        """The slip roll, for someone standing on slippery ground."""
        with when(who.footing.slippery & (who.state.posture == STANDING)):
            if possible():
                roll = self.footing_roll(dice, who, who.footing.slip_target + modifier, label, "stay upright")
                self.go_down(dice, who, roll, label)

    def go_down(self, dice: Roller, who: Actor[Any], roll: SuccessRoll, label: str) -> None:
        """What a failed roll to keep his feet on slippery ground does to him."""
        with when(roll.failed):
            self.fall(dice, who, self.landing(roll.missed_by))
        with when(roll.fumbled):
            injury = maximum(dice.roll(self.rules.fall_injury, f"{label}: injury"), 0)
            limb = dice.choose([True] * len(_LIMBS), f"{label}: limb")
            harm = words(injury > 0, ("no", f"{injury}"))
            dice.say(f", taking {harm} injury to the {words(limb, _LIMBS)}")
            self.hurt(dice, who, injury, f"{label}: wound")

    def fall(self, dice: Roller, who: Actor[Any], posture: Value) -> None:
        who.state.posture = posture
        who.state.falls += lift(posture) != STANDING
        dice.say(words(posture, _LANDINGS))

    def stand_up(self, dice: Roller, who: Actor[Any], modifier: Value = 0) -> None:
        """One whole turn of getting up."""
        state = who.state
        with when(~who.footing.slippery):
            state.posture = where(state.posture == PRONE, KNEELING, STANDING)
            dice.say(f"{who.name} {words(state.posture == STANDING, ('gets to one knee', 'stands up'))}")
        with when(who.footing.slippery):
            target = who.footing.stand_up_target + modifier
            roll = self.footing_roll(dice, who, target, f"{who.label} stands up", "get up")
            successes = where(roll.succeeded, state.successes + 1, 0)
            up = successes >= self.rules.stand_up_successes
            state.posture = where(up, STANDING, state.posture)
            state.successes = where(up, 0, minimum(successes, self.rules.stand_up_successes - 1))
            dice.say(
                words(
                    roll.succeeded + up, (", and slides back", ", and is part of the way up", ", and stands")
                )
            )

    def hurt(self, dice: Roller, who: Actor[Any], injury: Column, label: str) -> None:
        """Injury is only counted, unless the scenario has rules for wounds."""
        count_injury(who.state, injury)

    def footing_roll(self, dice: Roller, who: Actor[Any], target: Value, label: str, to: str) -> SuccessRoll:
        return success_roll(dice, target, label, rules=self.rules, who=who.name, to=to)

    def footings(
        self, character: Character, ground: str | Sequence[str], key: str, his_key: str
    ) -> tuple[Footing, Footing]:
        """His footing when the ground is still, and when it lurches. Faults go under the two keys."""
        with under_key(his_key):
            Stats(character, self.rules)
        with under_key(key):
            still = Footing(character, ground, self.rules)
        return still, Footing(character, ground, self.rules, lurching=True) if still.can_lurch else still

    def lurches(self, dice: Roller, footings: Sequence[Footing]) -> Column:
        """Whether a huge creature underfoot has just attacked or dodged. Use it to pick from `footings`."""
        if not any(footing.can_lurch for footing in footings):
            return lift(False)
        roll = dice.roll("d%", "the creature lurches")
        lurching = roll <= self.rules.creature_lurches
        dice.say(f"the creature {words(lurching, ('holds still', 'lurches'))} ({roll} on d%)")
        return lurching

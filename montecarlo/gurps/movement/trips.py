"""Falls that are not slips, for any scenario in which someone travels in combat time."""

from typing import Any, Literal

from montecarlo.gurps.ground.slips import PRONE, Actor, Footwork
from montecarlo.gurps.movement.rules import TravelRules
from montecarlo.gurps.rolls import SuccessRoll
from montecarlo.scenario import Roller, Value, when

WhenDown = Literal["stand", "crawl"]


class Travel(Footwork):
    rules: TravelRules = TravelRules()

    def trip(self, dice: Roller, who: Actor[Any], target: Value, label: str, to: str) -> SuccessRoll:
        """A roll that he makes or falls. The fall does no injury."""
        roll = self.footing_roll(dice, who, target, label, to)
        with when(roll.failed):
            self.fall(dice, who, PRONE if self.rules.trips_land == "prone" else self.landing(roll.missed_by))
        return roll

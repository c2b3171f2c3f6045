"""The rules of walking on slippery floors, of crampons and of sneaking."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from montecarlo.adnd.character import Stats
from montecarlo.adnd.lengths import FEET_A_MILE, exact
from montecarlo.adnd.rolls import fails_dex_check
from montecarlo.adnd.rules import CrossingRules, Floor, Straight
from montecarlo.adnd.tables import find
from montecarlo.scenario import Column, Roller, Scenario, State, Tactic, Value, lift, param, when, where


@dataclass(frozen=True, eq=False)
class Walker:
    """One walker's fixed numbers.

    `slot` keys his dice and metrics, so renaming him does not change his luck.
    """

    slot: str
    stats: Stats
    state: State

    @property
    def is_here(self) -> Column:
        return ~lift("out" in self.state and self.state.out)


class Footing(Scenario):
    """The rules of slippery floors. Each method is one rule, so that a subclass can replace just that one."""

    rules: CrossingRules = CrossingRules()
    pace: Tactic[Literal["normal", "half", "slow for turns"]] = param(
        "normal",
        "On slippery floors: check at each turn, go at half rate, or spend a round slowing before each turn",
    )
    exploring: bool = param(False, "Whether a movement rate is so many feet a turn, rather than a round")

    def floor(self, straight: Straight) -> Floor:
        return find(self.rules.floors, straight.floor, "floor")

    def feet_a_round(self, who: Stats, straight: Straight, *, at_half_pace: bool) -> Fraction:
        rate = who.move() / (self.rules.rounds_per_turn if self.exploring else 1)
        if straight.gait == "run":
            return rate * exact(self.rules.run_rate)
        return rate * exact(self.rules.cautious_rate) if at_half_pace else rate

    def at_half_pace(self, straight: Straight, pace: Any) -> Any:
        """Like the next two rules, it gives a plain yes or no for a fixed pace, and else a column."""
        return straight.gait != "run" and self.floor(straight).slippery and pace == "half"

    def slows_to_turn(self, straight: Straight, pace: Any) -> Any:
        return straight.then == "turn" and self.floor(straight).slippery and pace == "slow for turns"

    def turns_with_care(self, straight: Straight, pace: Any) -> Any:
        """Caution makes a turn safe, but not a sudden stop."""
        return straight.then == "turn" and self.at_half_pace(straight, pace) | self.slows_to_turn(
            straight, pace
        )

    def crampons_last(self, who: Walker, feet_off_ice: Fraction) -> Column:
        """Whether he has crampons that stand so much walking on other floors."""
        if not (who.stats.character.crampons and feet_off_ice):
            return lift(who.stats.character.crampons)
        return lift(who.state.crampon_miles > feet_off_ice // FEET_A_MILE)

    def slips(self, dice: Roller, who: Walker, floor: Floor, *, label: str, to: str) -> Column:
        failed = fails_dex_check(dice, who.stats, floor.slip, label=label, to=to)
        with when(failed):
            who.state.falls += 1
            dice.say(": a fall")
        return failed

    def noise(self, floor: Floor, in_crampons: Column) -> Column:
        """As a multiple of the usual."""
        return where(in_crampons & (not floor.slippery), self.rules.crampon_noise, 1)

    def sneak_modifier(self, who: Stats, floor: Floor, noise: Value) -> Value:
        footwear = find(self.rules.footwear, who.character.footwear, "footwear")
        armour = self.rules.metal_armour_sneak if who.armour.metal else 0
        return floor.sneak + footwear + armour + self.rules.sneak_per_noise * (noise - 1)

    def cannot_sneak(self, who: Stats) -> bool:
        return who.armour.metal and not self.rules.metal_armour_sneaks

    def is_heard(self, dice: Roller, who: Walker, floor: Floor, noise: Value) -> Column:
        """One try at sneaking a stretch."""
        stats, label = who.stats, f"{who.slot} sneaks"
        if self.cannot_sneak(stats):
            dice.say(f"{stats.name} cannot sneak in metal armour")
            return lift(True)
        if (chance := stats.character.move_silently) is None or stats.armour.metal:
            return fails_dex_check(
                dice, stats, self.sneak_modifier(stats, floor, noise), label=label, to="sneak"
            )
        with when(lift(noise) == 1):
            roll = dice.roll("1d100", f"{who.slot} moves silently")
            dice.say(f"{stats.name} tries to move silently, and rolls {roll} against {chance}%")
        # Silence is out of the question in crampons, so there a thief sneaks like anyone else.
        with when(lift(noise) > 1):
            clatters = fails_dex_check(
                dice, stats, self.sneak_modifier(stats, floor, noise), label=label, to="sneak"
            )
        return (roll > chance) | clatters

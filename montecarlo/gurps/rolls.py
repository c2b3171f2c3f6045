"""The success roll, 3d6 at or under a target, and the quick contest."""

from functools import cached_property

from montecarlo.dice import Dice
from montecarlo.gurps.rules import BaseRules
from montecarlo.scenario import Column, Roller, Value, clamp, lift, maximum, minimum, where

THREE_DICE = Dice("3d")
_USUAL_RULES = BaseRules()


class SuccessRoll:
    """What a roll means. In trials that did not make it, it neither succeeded nor failed.

    Few rules ask for more than that, so the rest is recorded only when it is read.
    """

    def __init__(self, total: Column, target: Column, rules: BaseRules) -> None:
        self.total, self._target, self._rules = total, target, rules
        self._best = highest_success(rules, target)
        self.succeeded, self.failed = total <= self._best, total > self._best

    @cached_property
    def critical(self) -> Column:
        widening = sum(self._target >= at for at in self._rules.critical_success_widens_at)
        return self.total <= minimum(self._rules.critical_success + widening, self._best)

    @cached_property
    def fumbled(self) -> Column:
        rules, target = self._rules, self._target
        lowest = minimum(
            rules.critical_failure - (target <= rules.critical_failure_widens_at),
            target + rules.critical_failure_margin,
        )
        return self.total >= maximum(lowest, self._best + 1)

    @cached_property
    def missed_by(self) -> Column:
        """Read it only where the roll failed."""
        return maximum(self.total - self._target, 1)

    @cached_property
    def margin(self) -> Column:
        """What it was made by, from 0 up, or missed by, from -1 down."""
        return where(self.succeeded, maximum(self._target - self.total, 0), -self.missed_by)


def highest_success(rules: BaseRules, target: Value) -> Column:
    return clamp(target, rules.always_succeeds, rules.always_fails - 1)


def success_roll(
    dice: Roller, target: Value, label: str, *, rules: BaseRules = _USUAL_RULES, who: str = "", to: str = ""
) -> SuccessRoll:
    """Roll 3d against a target, and say so: "`who` rolls 14 against 10 to `to`".

    The answer has `succeeded`, `failed`, `critical`, `fumbled`, `total` and `margin`. In a GURPS scenario,
    pass `rules=self.rules`, so that any change to the critical ranges counts.
    """
    target = lift(target)
    total = dice.roll(THREE_DICE, label)
    dice.say(f"{who} rolls {total} against {target} ".lstrip() + (f"to {to}" if to else f"for {label}"))
    return SuccessRoll(total, target, rules)


def quick_contest(
    dice: Roller,
    first: Value,
    second: Value,
    label: str,
    *,
    rules: BaseRules = _USUAL_RULES,
    who: tuple[str, str] = ("the one", "the other"),
) -> Column:
    """A success roll against each of two targets. The answer is the first's margin of victory.

    It is over 0 if he wins, under 0 if he loses, and 0 for a tie.
    """
    one, other = (
        success_roll(dice, target, f"{label} {number}", rules=rules, who=name, to=f"win the {label}")
        for number, target, name in zip((1, 2), (first, second), who, strict=True)
    )
    return one.margin - other.margin

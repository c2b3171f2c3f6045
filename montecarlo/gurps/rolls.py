"""The success roll, 3d6 at or under a target, and the quick contest."""

from dataclasses import dataclass

from montecarlo.dice import Dice
from montecarlo.gurps.rules import BaseRules
from montecarlo.scenario import Column, Roller, Value, clamp, lift, maximum, minimum, where

THREE_DICE = Dice("3d")
_USUAL_RULES = BaseRules()


@dataclass(frozen=True, eq=False)
class SuccessRoll:
    """What a roll means. In trials that did not make it, it neither succeeded nor failed."""

    total: Column
    succeeded: Column
    failed: Column
    critical: Column
    fumbled: Column
    # Read it only where the roll failed.
    missed_by: Column
    # What it was made by, from 0 up, or missed by, from -1 down.
    margin: Column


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
    best = highest_success(rules, target)
    highest_critical = rules.critical_success + sum(target >= at for at in rules.critical_success_widens_at)
    lowest_fumble = minimum(
        rules.critical_failure - (target <= rules.critical_failure_widens_at),
        target + rules.critical_failure_margin,
    )
    missed_by = maximum(total - target, 1)
    return SuccessRoll(
        total=total,
        succeeded=total <= best,
        failed=total > best,
        critical=total <= minimum(highest_critical, best),
        fumbled=total >= maximum(lowest_fumble, best + 1),
        missed_by=missed_by,
        margin=where(total <= best, maximum(target - total, 0), -missed_by),
    )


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

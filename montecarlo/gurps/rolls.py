"""The success roll: 3d6 at or under a target."""

from dataclasses import dataclass

from montecarlo.dice import Dice
from montecarlo.gurps.rules import BaseRules
from montecarlo.scenario import Column, Roller, Value, clamp, lift, maximum, minimum

THREE_DICE = Dice("3d")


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


def highest_success(rules: BaseRules, target: Value) -> Column:
    return clamp(target, rules.always_succeeds, rules.always_fails - 1)


def success_roll(
    dice: Roller, rules: BaseRules, target: Value, *, label: str, who: str, to: str
) -> SuccessRoll:
    """Roll, and say so: "`who` rolls 14 against 10 to `to`"."""
    target = lift(target)
    total = dice.roll(THREE_DICE, label)
    dice.say(f"{who} rolls {total} against {target} to {to}")
    best = highest_success(rules, target)
    highest_critical = rules.critical_success + sum(target >= at for at in rules.critical_success_widens_at)
    lowest_fumble = minimum(
        rules.critical_failure - (target <= rules.critical_failure_widens_at),
        target + rules.critical_failure_margin,
    )
    return SuccessRoll(
        total=total,
        succeeded=total <= best,
        failed=total > best,
        critical=total <= minimum(highest_critical, best),
        fumbled=total >= maximum(lowest_fumble, best + 1),
        missed_by=maximum(total - target, 1),
    )

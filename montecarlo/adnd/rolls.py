"""The DEX check."""

from montecarlo.adnd.character import Stats
from montecarlo.scenario import Column, Roller, Value, minimum


def fails_dex_check(dice: Roller, who: Stats, modifier: Value, *, label: str, to: str) -> Column:
    """Roll, and say so. It is false in the trials that do not make the check."""
    rules = who.rules
    target = minimum(who.character.dex + modifier, rules.check_always_fails - 1)
    roll = dice.roll(rules.check_die, label)
    dice.say(f"{who.name} checks DEX to {to}, and rolls {roll} against {target}")
    return roll > target

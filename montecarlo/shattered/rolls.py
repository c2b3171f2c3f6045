"""The Action Die, and the other rolls that both scenarios make."""

from montecarlo.scenario import Column, Roller, Value, lift, maximum, when, where, words
from montecarlo.shattered.figure import Attack, Figure
from montecarlo.shattered.rules import BaseRules


def action_roll(
    dice: Roller, rules: BaseRules, sides: int, bonus: Value, against: Value, *, label: str, doing: str
) -> Column:
    """Whether Action Die + bonus reaches the number. It is false in trials that do not roll."""
    face, bonus, against = dice.roll(f"1d{sides}", label), lift(bonus), lift(against)
    reaches = face >= against - bonus
    on_top = (face == sides) & rules.top_face_succeeds
    succeeds = (reaches | on_top) & (face > rules.always_fails)
    overruled = words(where(succeeds == reaches, 0, 1 + reaches), ("", " (top face)", " (a sure failure)"))
    dice.say(f"{doing}, rolling {face}{bonus:+} against {against}{overruled}")
    return succeeds


def climb_check(
    dice: Roller, rules: BaseRules, figure: Figure, penalty: Value, *, label: str, doing: str
) -> Column:
    bonus = figure.primary + figure.climb - penalty
    made = action_roll(
        dice, rules, figure.action_die, bonus, rules.climb_difficulty, label=label, doing=doing
    )
    dice.say(words(made, (": fails, and loses the action", ": succeeds")))
    return made


def damage_roll(dice: Roller, rules: BaseRules, attack: Attack, penalty: Value, label: str) -> Column:
    if attack.damage.max <= 0:
        return lift(0)
    rolled = dice.roll(attack.damage, label) - penalty * rules.penalties_reduce_damage
    return maximum(rolled, rules.least_damage)


def percent_roll(dice: Roller, chance: Value, label: str, doing: str) -> Column:
    """Whether d100 comes at or under the chance. Nothing is rolled at 0% or 100%."""
    chance = lift(chance)
    with when((chance > 0) & (chance < 100)):
        roll = dice.roll("1d100", label)
        dice.say(f"{doing}, rolling {roll} against {chance}%")
    return (chance >= 100) | (roll <= chance)


def here() -> Column:
    """The trials that the open `when` blocks reach."""
    with when(True) as reached:
        return reached

"""The rules of a round of melee."""

from collections.abc import Sequence
from typing import Any, Literal

from montecarlo.adnd.fighter import Action, Fighter
from montecarlo.adnd.rolls import fails_dex_check
from montecarlo.adnd.rules import TightRules
from montecarlo.adnd.tables import Modifier
from montecarlo.adnd.tight_places import TightPlaces
from montecarlo.dice import Dice
from montecarlo.scenario import (
    Column,
    Roller,
    Value,
    any_of,
    chosen,
    clamp,
    lift,
    maximum,
    minimum,
    param,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import best_targets


class MeleeRules(TightRules):
    """Initiative, attacks and falls."""

    initiative_die: Dice = param(Dice("1d6"), "Each side rolls this each round, and the higher acts first")
    attack_die: Dice = param(Dice("1d20"), "The attack roll")
    repeated_roll: Modifier = param(20, "The number needed that the attack tables repeat")
    repeats: int = param(5, "For how many further points of AC they repeat it", low=0, high=1000)
    penalties_apply_to: Literal["roll", "ac"] = param(
        "roll", "Whether an attack penalty comes off the roll, or improves the target's AC", kind="switch"
    )
    least_damage: int = param(1, "The least that a hit does", unit="hp", low=0, high=1000)
    dead_at: int = param(
        -4, "A blow that takes them to this or less kills them", unit="hp", low=-1000, high=0, kind="assumed"
    )
    slip_modifier: Modifier = param(0, "Added to DEX for the check before an attack on a slippery floor")
    down_ac: Modifier = param(4, "Added to the AC of a fighter who is down")
    down_to_hit: Modifier = param(
        -4, "Added to attacks from the floor, unless their posture's penalty is worse"
    )
    rounds_to_stand: int = param(
        1, "How long getting up takes, after the round of the fall", unit="rounds", low=0, high=100
    )
    fall_ends_attacks: bool = param(
        False,
        "Whether one who fights from the floor also loses their other attacks in the round of their fall",
        kind="switch",
    )


class Combat(TightPlaces):
    """The rules of melee. Each method is one rule, so that a subclass can replace just that one.

    A fighter's `down` is 0 on his feet, and otherwise counts the ends of rounds until he is up.
    """

    rules: MeleeRules = MeleeRules()
    slippery: bool = param(True, "Whether the floor is slippery")

    def roll_initiative(self, dice: Roller) -> tuple[Column, Column]:
        """Whether side a goes first, and whether side b does. On a tie, both do."""
        a, b = (dice.roll(self.rules.initiative_die, f"{side} initiative") for side in "ab")
        order = words((a >= b) + (a > b), ("side b acts first", "they act together", "side a acts first"))
        dice.say(f"initiative is {a} to {b}, so {order}")
        return a >= b, b >= a

    def attacks_in_round(self, who: Fighter, odd_round: bool) -> int:
        sheet = who.stats.character
        return sheet.attacks + (sheet.half_attack and odd_round) if who.arm else 0

    def act_together(self, dice: Roller, actions: Sequence[Action]) -> None:
        """Everyone's check for his first attack, then those attacks, and so on for any further ones."""
        for action in actions:
            with when(action.able & action.who.is_down) as down:
                fights = self._stays_down(dice, action, just_fell=False)
            action.able &= ~down | fights
        for number in range(1, 1 + max((action.attacks for action in actions), default=0)):
            due = [action for action in actions if action.attacks >= number]
            suffix = f" {number}" if number > 1 else ""
            slips = [self._check_footing(dice, action, suffix) for action in due]
            for action, slipped in zip(due, slips, strict=True):
                with when(action.able & ~slipped & any_of(foe.is_in for foe in action.foes)):
                    if possible():
                        self.attack(dice, action, number, suffix)
                goes_on = number < action.attacks and not self.rules.fall_ends_attacks
                fights = lift(False)
                if goes_on or not self.rules.rounds_to_stand:
                    with when(slipped):
                        fights = self._stays_down(dice, action, just_fell=True)
                action.able &= ~slipped | (fights & goes_on)

    def can_slip(self, who: Fighter) -> bool:
        return self.slippery and not who.stats.character.crampons and who.posture.can_slip

    def slips(self, dice: Roller, who: Fighter, label: str) -> Column:
        """The check before an attack, and the fall if it fails."""
        failed = fails_dex_check(dice, who.stats, self.rules.slip_modifier, label=label, to="attack")
        with when(failed):
            who.state.down = 1 + self.rules.rounds_to_stand
            who.state.falls += 1
            dice.say(": a fall, and the attack is lost")
        return failed

    def choose_target(self, dice: Roller, action: Action, number: int, label: str) -> Column:
        """The foe's place in his side. Chance decides among those who suit equally."""
        foes, more = action.foes, {"attacks_left": action.attacks - number}
        target: Any = action.choose(dice, "target", more) if len(foes) > 1 else "random"
        able = [foe.is_in for foe in foes]
        hp, fallen = (foe.state.hp for foe in foes), (foe.is_down for foe in foes)
        return dice.choose(best_targets(target, able, hp, fallen), label)

    def armour_class(self, who: Fighter) -> Column:
        ac = who.stats.cramped_ac if who.posture.cramped else who.stats.ac
        return ac + who.is_down * self.rules.down_ac

    def posture_modifier(self, who: Fighter) -> Column:
        """Being down and being cramped do not add up: the worse one counts."""
        cramped, down = who.posture.to_hit, self.rules.down_to_hit
        return where(who.is_down, min(cramped, down) if cramped else down, cramped)

    def table_number(self, thac0: int, ac: Value) -> Column:
        """What the attack tables ask for, with their run of twenties."""
        plain = lift(thac0 - ac)
        return plain - clamp(plain - self.rules.repeated_roll, 0, self.rules.repeats)

    def roll_needed(self, who: Fighter, ac: Value) -> Column:
        """The least that the die itself must show."""
        modifiers = (lift(who.stats.character.to_hit), self.posture_modifier(who))
        on_ac = sum(minimum(each, 0) for each in modifiers) if self.rules.penalties_apply_to == "ac" else 0
        return self.table_number(who.stats.thac0, ac + on_ac) - (sum(modifiers) - on_ac)

    def roll_damage(self, dice: Roller, who: Fighter, label: str) -> Column:
        assert who.arm is not None
        rolled = dice.roll(who.arm.damage, label) + who.stats.character.damage_bonus
        return maximum(rolled, self.rules.least_damage)

    def attack(self, dice: Roller, action: Action, number: int, suffix: str) -> None:
        who, foes = action.who, action.foes
        target = self.choose_target(dice, action, number, f"{who.stats.slot} target{suffix}")
        ac = pick(target, [self.armour_class(foe) for foe in foes])
        needed = self.roll_needed(who, ac)
        roll = dice.roll(self.rules.attack_die, f"{who.stats.slot} attack{suffix}")
        name = words(target, [foe.stats.name for foe in foes])
        how = words(who.is_down, ("", " from the floor"))
        dice.say(f"{who.stats.name} attacks {name} (AC {ac}){how}, needs {needed} and rolls {roll}")
        with when(roll < needed):
            dice.say(": a miss")
        with when(roll >= needed), chosen(target, [foe.state for foe in foes]) as struck:
            damage = self.roll_damage(dice, who, f"{who.stats.slot} damage{suffix}")
            struck.dead = struck.hp - damage <= self.rules.dead_at
            struck.hp = maximum(struck.hp - damage, 0)
            left = words(
                struck.hp > 0, (words(struck.dead, ("is out", "is killed")), f"has {struck.hp} hp left")
            )
            dice.say(f": a hit for {damage}, and {name} {left}")

    def get_up(self, dice: Roller, who: Fighter) -> None:
        """At the end of a round."""
        with when(who.is_in & (who.state.down == 1)):
            dice.say(f"{who.stats.name} gets back up")
        who.state.down = maximum(who.state.down - 1, 0)

    def _stays_down(self, dice: Roller, action: Action, *, just_fell: bool) -> Column:
        """Whether one who is down fights from there, which starts his getting up afresh."""
        who = action.who
        if not (self.can_slip(who) and possible()):
            return lift(False)
        with when(any_of(foe.is_in for foe in action.foes)):
            fights = lift(action.choose(dice, "when_down", {"just_fell": just_fell}) == "fight")
        with when(fights):
            who.state.down = 1 + max(self.rules.rounds_to_stand, 1)
        return fights

    def _check_footing(self, dice: Roller, action: Action, suffix: str) -> Column:
        who = action.who
        if not self.can_slip(who):
            return lift(False)
        with when(action.able & ~who.is_down & any_of(foe.is_in for foe in action.foes)):
            return self.slips(dice, who, f"{who.stats.slot} DEX check{suffix}")

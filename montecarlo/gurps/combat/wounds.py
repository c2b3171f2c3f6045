"""What injury does to a fighter."""

from typing import Any

from montecarlo.gurps.combat.defences import Defending
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.slips import PRONE, Actor
from montecarlo.gurps.rolls import SuccessRoll, success_roll
from montecarlo.scenario import Column, Roller, Value, lift, maximum, minimum, possible, when, where, words


class Wounding(Defending):
    """The rules of injury, one to a method. An actor's `sheet` has the attributes of a `Combatant`."""

    rules: FightRules = FightRules()

    def unwounded(self, hp: Value, tired: Column | bool) -> dict[str, Any]:
        """The state that these rules need. `pain` is the HP lost since his last turn began."""
        return {"hp": hp, "tired": tired, "out": False, "pain": 0, "stunned": False, "floored": False}

    def hurt(self, dice: Roller, who: Actor, injury: Column, label: str) -> None:
        state, sheet = who.state, who.sheet
        with when(injury > 0):
            dice.say(f", which leaves {who.name} at {state.hp - injury} HP")
        if self.rules.wounds == "simple":
            state.hp = maximum(state.hp - injury, 0)
            with when(state.hp <= 0):
                self.put_out(dice, who, f"{who.name} is out of the fight")
            return
        before = self.multiples_below_zero(who)
        state.hp = maximum(state.hp - injury, -self.rules.certain_death * sheet.hp)
        with when(sheet.feels_shock):
            state.pain = minimum(state.pain + injury, self.rules.most_shock * sheet.hp_a_shock)
        self.face_death(dice, who, injury, before, label)
        with when(~state.out & (injury * self.rules.major_wound_divisor > sheet.hp)):
            self.major_wound(dice, who, f"{label}: knockdown")

    def face_death(self, dice: Roller, who: Actor, injury: Column, before: Column, label: str) -> None:
        """An HT roll for each multiple of his HP below zero that he has just reached."""
        reached = self.multiples_below_zero(who)
        with when(reached >= self.rules.certain_death):
            self.put_out(dice, who, f"{who.name} is killed outright")
        for earlier in range(self.rules.certain_death - 1):
            with when((injury > earlier * who.sheet.hp) & (reached - before > earlier) & ~who.state.out):
                if possible():
                    roll = self.ht_roll(
                        dice, who, who.sheet.ht, f"{label}: death {earlier + 1}", "stay alive"
                    )
                    with when(roll.failed):
                        self.put_out(dice, who, ", and dies")

    def major_wound(self, dice: Roller, who: Actor, label: str) -> None:
        if not possible():
            return
        state = who.state
        roll = self.ht_roll(dice, who, who.sheet.knockdown_target, label, "bear a major wound")
        with when(roll.failed):
            state.posture, state.successes, state.stunned, state.floored = PRONE, 0, True, True
            dice.say(", and is knocked down and stunned")
            with when(roll.fumbled | (roll.missed_by >= self.rules.knockout_margin)):
                self.put_out(dice, who, ", and passes out")

    def take_shock(self, who: Actor) -> Column:
        """The modifier to this turn's attack and footing rolls."""
        shock = who.state.pain // who.sheet.hp_a_shock
        who.state.pain = 0
        return lift(-shock)

    def stay_conscious(self, dice: Roller, who: Actor) -> None:
        with when((who.state.hp <= 0) & (self.rules.wounds == "full")):
            if possible():
                target = who.sheet.ht + self.rules.per_multiple_below_zero * self.multiples_below_zero(who)
                roll = self.ht_roll(dice, who, target, f"{who.label} stays conscious", "stay conscious")
                with when(roll.failed):
                    self.put_out(dice, who, ", and passes out")

    def shake_off_stun(self, dice: Roller, who: Actor) -> None:
        if possible():
            roll = self.ht_roll(dice, who, who.sheet.ht, f"{who.label} recovers", "recover from stun")
            who.state.stunned = roll.failed
            dice.say(words(roll.failed, (", and comes to his senses", ", and is still stunned")))

    def weakened_dodge(self, who: Actor) -> Column:
        """Halved for low HP and again for low FP, rounded up, before a shield and Combat Reflexes add."""
        if self.rules.wounds == "simple":
            return lift(who.sheet.guard.dodge)
        dodge = who.sheet.guard.dodge - who.sheet.defence_bonus
        for low in (who.state.tired, who.state.hp * self.rules.low_pool_divisor < who.sheet.hp):
            dodge = where(low, (dodge + 1) // 2, dodge)
        return lift(dodge + who.sheet.defence_bonus)

    def multiples_below_zero(self, who: Actor) -> Column:
        return lift(maximum(-who.state.hp, 0) // who.sheet.hp)

    def put_out(self, dice: Roller, who: Actor, how: str) -> None:
        who.state.out = True
        dice.say(how)

    def ht_roll(self, dice: Roller, who: Actor, target: Value, label: str, to: str) -> SuccessRoll:
        return success_roll(dice, self.rules, target, label=label, who=who.name, to=to)

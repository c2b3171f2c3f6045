"""What injury does to a fighter: shock, knockdown, stun, unconsciousness and death."""

from typing import Any

from montecarlo.gurps.combat.defences import Defences
from montecarlo.gurps.combat.lineup import Sheet
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.slips import PRONE, STANDING, Actor
from montecarlo.gurps.rolls import SuccessRoll, success_roll
from montecarlo.scenario import Column, Roller, Value, lift, maximum, minimum, possible, when, where, words

_KNOCKED = ("", "to their knees", "sitting", "down")


class Wounds(Defences):
    rules: FightRules = FightRules()

    def unwounded(self, hp: Value, tired: Column | bool) -> dict[str, Any]:
        """The state that these rules need. `pain` is the HP lost since his last turn began."""
        return {"hp": hp, "tired": tired, "pain": 0, "stunned": False, "floored": False}

    def hurt(self, dice: Roller, who: Actor[Sheet], injury: Column, label: str) -> None:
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

    def face_death(self, dice: Roller, who: Actor[Sheet], injury: Column, before: Column, label: str) -> None:
        """An HT roll for each multiple of his HP below zero that he has just reached."""
        reached = self.multiples_below_zero(who)
        with when(reached >= self.rules.certain_death):
            self.kill(dice, who, f"{who.name} is killed outright")
        for earlier in range(self.rules.certain_death - 1):
            if not possible(is_big_enough := injury > earlier * who.sheet.hp):
                return
            with when(is_big_enough & (reached - before > earlier) & ~who.state.out):
                if possible():
                    roll = self.ht_roll(
                        dice, who, who.sheet.death_target, f"{label}: death {earlier + 1}", "stay alive"
                    )
                    with when(roll.failed):
                        self.kill(dice, who, ", and dies")

    def major_wound(self, dice: Roller, who: Actor[Sheet], label: str) -> None:
        if not possible():
            return
        roll = self.ht_roll(dice, who, who.sheet.knockdown_target, label, "bear a major wound")
        with when(roll.failed):
            self.knock_down(dice, who)
            who.state.stunned = True
            dice.say(", stunned")
            with when(roll.fumbled | (roll.missed_by >= self.rules.knockout_margin)):
                self.put_out(dice, who, ", and passes out")

    def knock_down(self, dice: Roller, who: Actor[Sheet], posture: Value = PRONE) -> None:
        """Put him in a posture, unless he is lower already. He starts getting up afresh. It is no fall."""
        state = who.state
        with when(lift(posture) != STANDING):
            state.posture, state.successes, state.floored = maximum(state.posture, posture), 0, True
            dice.say(f"{who.name} is knocked {words(state.posture, _KNOCKED)}")

    def take_shock(self, who: Actor[Sheet]) -> Column:
        """The modifier to this turn's attack and footing rolls."""
        shock = who.state.pain // who.sheet.hp_a_shock
        who.state.pain = 0
        return lift(-shock)

    def stay_conscious(self, dice: Roller, who: Actor[Sheet]) -> None:
        with when((who.state.hp <= 0) & (self.rules.wounds == "full")):
            if possible():
                penalty = self.rules.per_multiple_below_zero * self.multiples_below_zero(who)
                target = who.sheet.conscious_target + penalty
                roll = self.ht_roll(dice, who, target, f"{who.label} stays conscious", "stay conscious")
                with when(roll.failed):
                    self.put_out(dice, who, ", and passes out")

    def shake_off_stun(self, dice: Roller, who: Actor[Sheet]) -> None:
        if possible():
            roll = self.ht_roll(dice, who, who.sheet.ht, f"{who.label} recovers", "recover from stun")
            who.state.stunned = roll.failed
            who.state.recovering = roll.succeeded & self.rules.stun_outlasts_recovery
            dice.say(words(roll.failed, (", and comes round", ", and is still stunned")))

    def weakened_dodge(self, who: Actor[Sheet]) -> Column:
        """Halved for low HP and again for low FP, before encumbrance, a shield and Combat Reflexes count."""
        modifier = who.sheet.dodge_modifier
        return self.weakened(who, who.sheet.guard.dodge - modifier) + modifier

    def weakened(self, who: Actor[Sheet], score: Value) -> Column:
        """Dodge or Move: halved and rounded up for low HP and for low FP, rounded down if he is slowed."""
        if self.rules.wounds == "full":
            for low in (who.state.tired, who.state.hp * self.rules.low_pool_divisor < who.sheet.hp):
                score = where(low, (score + 1) // 2, score)
        return where(who.state.slowed, score // 2, score)

    def multiples_below_zero(self, who: Actor[Sheet]) -> Column:
        return lift(maximum(-who.state.hp, 0) // who.sheet.hp)

    def put_out(self, dice: Roller, who: Actor[Sheet], how: str) -> None:
        who.state.out = True
        dice.say(how)

    def kill(self, dice: Roller, who: Actor[Sheet], how: str) -> None:
        who.state.dead = True
        self.put_out(dice, who, how)

    def ht_roll(self, dice: Roller, who: Actor[Sheet], target: Value, label: str, to: str) -> SuccessRoll:
        return success_roll(dice, target, label, rules=self.rules, who=who.name, to=to)

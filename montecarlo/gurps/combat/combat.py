"""The rules of a fight between two sides, for any scenario that has one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from montecarlo.gurps.combat.choices import Chooser, chosen_guard
from montecarlo.gurps.combat.defences import Defences, Guard
from montecarlo.gurps.combat.lineup import ALL_OUT, Combatant, FightState, Force, Sheet, Sides, Turn, all_out
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.slips import KNEELING, PRONE, STANDING, Actor
from montecarlo.gurps.rolls import SuccessRoll, highest_success, success_roll
from montecarlo.scenario import (
    Column,
    Counter,
    Picked,
    Roller,
    Value,
    any_of,
    chosen,
    lift,
    maximum,
    minimum,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import OTHER, best_targets, is_conditional, preferred

# The defence that All-Out Defense adds to.
UNBRACED, DODGE, PARRY, BLOCK = range(4)


class Blow(NamedTuple):
    """An attack that has hit. `target` is the place of the foe, and `height` is added to his defence."""

    attacker: Chooser
    target: Column
    critical: Column
    height: Value
    shock: Column
    for_damage: Column | bool


class Combat(Defences):
    """Turns, attacks and wounds, one rule to a method. `me` is the fixed numbers of the actor `who`."""

    rules: FightRules = FightRules()

    # Turns

    def fresh_fighter(
        self,
        me: Combatant,
        *,
        injury: Value = 0,
        tired: Column | bool | None = None,
        slowed: Column | bool = False,
        out: Column | bool = False,
        dead: Column | bool = False,
    ) -> dict[str, Any]:
        """His state as the fight begins. The keywords are what he carries in, beyond what his sheet says.

        `tired` is low FP, and follows his `fatigue` if left out. `slowed` is the third edition's fatigue.
        """
        fighter, fp, rules = me.fighter, me.stats.fp, self.rules
        if tired is None:
            tired = fp > 0 and (fp - fighter.fatigue) * rules.low_pool_divisor < fp
        least = 0 if rules.wounds == "simple" else -rules.certain_death * me.hp
        hp = maximum(me.hp - fighter.injury - injury, least)
        dead = dead | ((hp <= least) & (rules.wounds == "full"))
        return {
            **self.on_his_feet(),
            **self.unwounded(hp, tired),
            "slowed": slowed,
            "out": (hp <= least) | out | dead,
            "dead": dead,
            **self._since_his_turn(),
            "reloading": 0,
            "turns_missed": 0,
            "seconds_down": Counter(),
            "attacks_lost": Counter(),
        }

    def toss(
        self, dice: Roller, order: Sequence[Turn], names: Sequence[str] = ("side a", "side b")
    ) -> Column | bool:
        """One coin settles every tie between the sides, for the whole fight."""
        if all(turn.coin is None for turn in order):
            return True
        winner = dice.choose((True, True), "the tie")
        dice.say(f"{words(winner, names)} wins the toss, and goes first in a tie")
        return winner == 0

    def fight_a_second(self, s: FightState, dice: Roller, sides: Sides, order: Sequence[Turn]) -> None:
        lurching = self.lurches(dice, [me.footings[0] for side in sides.values() for me in side])
        forces = {side: Force.of(sides[side], s[side], lurching) for side in sides}
        acted = {(turn.side, turn.place): lift(False) for turn in order}
        for turn in order:
            ours, theirs = forces[turn.side], forces[OTHER[turn.side]]
            who = ours.actors[turn.place]
            his_place = (
                lift(True)
                if turn.coin is None
                else where(turn.coin == "a", s.a_won_the_tie, ~s.a_won_the_tie)
            )
            with when(his_place & ~who.state.out & ~all_out(theirs.states)) as acting:
                chooser = Chooser(turn.side, turn.place, ours, theirs, s.a_won_the_tie)
                self.take_turn(dice.again() if turn.coin == "b" else dice, chooser)
            acted[turn.side, turn.place] |= acting
        for (side, place), acting in acted.items():
            s[side][place].turns_missed += ~acting

    def take_turn(self, dice: Roller, chooser: Chooser) -> None:
        who, state, tactics = chooser.who, chooser.who.state, chooser.me.fighter.tactics
        shock = self.take_shock(who)
        for key, value in self._since_his_turn().items():
            state[key] = value
        down = state.posture != STANDING
        state.seconds_down += down
        self.stay_conscious(dice, who)
        able = ~state.out & ~state.stunned
        with when(able & down):
            rising = down & (chooser.choose(dice, "when_down", {"shock": shock}) == "stand")
        with when(~state.out & state.stunned):
            self.shake_off_stun(dice, who)
        steps_up = (state.posture == KNEELING) & ~who.footing.slippery & self.rules.kneeling_stands_as_step
        with when(able & rising & steps_up):
            state.posture, state.floored = STANDING, False
            dice.say(f"{who.name} rises from his knees")
        rising &= ~steps_up
        with when(able & rising):
            state.attacks_lost += ~state.floored & (tactics.manoeuvre != "all-out defence")
            self.stand_up(dice, who, shock)
            state.floored &= state.posture != STANDING
        with when(able & ~rising):
            if is_conditional(tactics.when_down):
                state.successes = 0
            self.act(dice, chooser, shock)

    def act(self, dice: Roller, chooser: Chooser, shock: Column) -> None:
        who, state = chooser.who, chooser.who.state
        manoeuvre = chooser.choose(dice, "manoeuvre", {"shock": shock}, options=chooser.me.manoeuvres)
        with when(manoeuvre == "all-out defence"):
            if possible():
                self.brace(dice, chooser)
                dice.say(f"{who.name} takes All-Out Defense")
        with when(manoeuvre != "all-out defence"):
            ready = state.reloading == 0
            with when(~ready):
                state.reloading = maximum(state.reloading - 1, 0)
                dice.say(f"{who.name} readies his weapon")
            with when(ready):
                if possible():
                    self.attack(dice, chooser, shock, *(manoeuvre == way for way in ALL_OUT))

    # Attacks

    def attack(
        self, dice: Roller, chooser: Chooser, shock: Column, to_hit: Column | bool, for_damage: Column | bool
    ) -> None:
        """The last two say which kind of All-Out Attack it is, if either."""
        who, me, foes = chooser.who, chooser.me, chooser.foes
        rules, weapon = self.rules, me.fighter.weapon
        intent = {"shock": shock, "all_out_to_hit": to_hit, "all_out_damage": for_damage}
        heights = [me.height_modifier(foe, rules) for foe in foes.combatants]
        open_to_attack = [
            ~state.out & (height is not None) for state, height in zip(foes.states, heights, strict=True)
        ]
        in_reach = lift(True) if None not in heights else any_of(open_to_attack)
        with when(~in_reach):
            dice.say(f"{who.name} can reach no one")
        with when(in_reach):
            index = self.choose_foe(dice, chooser, open_to_attack, intent)
            footing = Picked(index, [foe.footing for foe in foes.actors])
            sheet: Sheet = Picked(index, foes.combatants)
            level = weapon.skill + shock + where(to_hit, rules.all_out_to_hit, 0)
            if weapon.ranged:
                level += sheet.cover - sum(me.fighter.range > yards for yards in rules.ranges)
            by_posture = 0 if weapon.ranged else self.posture_to_attack(who)
            target = level + by_posture + who.footing.attack_modifier
            # A posture that a wound put him in is not the ground's doing.
            on_firm_ground = level + where(who.state.floored, by_posture, 0)
            with when(target < rules.lowest_attack):
                dice.say(f"{who.name} cannot attack at a target of {target}")
                who.state.attacks_lost += on_firm_ground >= rules.lowest_attack
            with when(target >= rules.lowest_attack):
                who.state.exposed = to_hit | for_damage
                who.state.reloading = weapon.every - 1
                roll = success_roll(
                    dice, rules, target, label=f"{who.label} attacks", who=who.name, to=f"hit {sheet.name}"
                )
                dice.say(words(roll.succeeded + roll.critical, (", and misses", "", ": a critical hit")))
                who.state.attacks_lost += roll.failed & (roll.total <= highest_success(rules, on_firm_ground))
                with when(roll.succeeded), chosen(index, foes.states) as state:
                    foe = Actor(sheet.name, f"{who.label}'s foe", state, footing, sheet)
                    height = pick(index, [height or 0 for height in heights])
                    self.meet_blow(dice, foe, Blow(chooser, index, roll.critical, height, shock, for_damage))
                self.slip(dice, who, f"{who.label} attacks: slip", shock)

    def choose_foe(
        self, dice: Roller, chooser: Chooser, able: Sequence[Column], intent: Mapping[str, Value]
    ) -> Column:
        """The place of his target among the foes. Equally good ones are equally likely."""
        if len(able) == 1:
            return lift(0)
        states, numbers = chooser.foes.states, range(1, len(able) + 1)
        first = chooser.choose(dice, "first_target", intent, options=(None, *numbers))
        named = [ok & (first == number) for number, ok in zip(numbers, able, strict=True)]
        with when(~any_of(named)):
            fallen = (state.posture != STANDING for state in states)
            target = chooser.choose(dice, "target", intent)
            wanted = best_targets(target, able, (state.hp for state in states), fallen)
        return dice.choose(preferred(named, wanted), f"{chooser.who.label} picks a foe")

    def posture_to_attack(self, who: Actor[Sheet]) -> Column:
        rules = self.rules
        return pick(who.state.posture, (0, rules.kneeling_attack, rules.sitting_attack, rules.prone_attack))

    def meet_blow(self, dice: Roller, foe: Actor[Sheet], blow: Blow) -> None:
        """The foe's defence, any damage, and then his fall or slip roll."""
        if not possible():
            return
        state, label, attacker = foe.state, f"{foe.label} defends", blow.attacker
        with when(~blow.critical & ~state.exposed):
            modifier = blow.height + where(state.stunned | state.recovering, self.rules.stunned_defence, 0)
            ranged = attacker.me.fighter.weapon.ranged
            guard = self.guard_against(foe, ranged=ranged)
            seen = _threat(attacker.place + 1, ranged, blow.for_damage, blow.shock)
            for place in range(len(attacker.foes.actors)):
                guard = chosen_guard(
                    dice, guard, attacker.foe(place), blow.target == place, self.can_retreat(foe), seen
                )
            defence = self.defend(dice, foe, guard, modifier, label)
            with when(foe.sheet.outnumbered):
                state.retreated |= defence.tried_retreat
                state.parries += defence.parried
                state.blocks += defence.blocked
        with when(~defence.succeeded):
            self.strike(dice, attacker.me, foe, where(blow.for_damage, self.rules.all_out_damage, 0))
        with when(~state.out):
            self.recover(dice, foe, defence, label)

    def brace(self, dice: Roller, chooser: Chooser) -> None:
        """All-Out Defense goes to the defence that is best as he now is, against the foes who are left."""
        who, foes = chooser.who, chooser.foes
        in_melee = any_of(
            ~state.out & (not foe.fighter.weapon.ranged)
            for foe, state in zip(foes.combatants, foes.states, strict=True)
        )
        guard, may_retreat = self.guard_against(who, ranged=False), in_melee & self.can_retreat(who)
        guard = chosen_guard(dice, guard, chooser, lift(True), may_retreat, _threat(0, ~in_melee, False, 0))
        parries, blocks = self.choose_defence(
            replace(guard, may_parry=in_melee & guard.may_parry), may_retreat & guard.retreats
        )
        who.state.braced = where(parries, PARRY, where(blocks, BLOCK, DODGE))

    def guard_against(self, foe: Actor[Sheet], *, ranged: bool) -> Guard:
        """The defences that his wounds, his manoeuvre and what he has already used leave him."""
        state, usual, bonus = foe.state, foe.sheet.guard, self.rules.all_out_defence
        return Guard(
            dodge=self.weakened_dodge(foe) + where(state.braced == DODGE, bonus, 0),
            parry=usual.parry
            + self.rules.further_parry * state.parries
            + where(state.braced == PARRY, bonus, 0),
            block=usual.block + where(state.braced == BLOCK, bonus, 0),
            may_parry=usual.may_parry & (not ranged),
            may_block=usual.may_block & (state.blocks < self.rules.blocks_per_turn),
            insists=usual.insists,
            retreats=usual.retreats & (not ranged) & ~state.retreated & ~state.stunned,
        )

    def strike(self, dice: Roller, attacker: Combatant, foe: Actor[Sheet], bonus: Value) -> None:
        """Roll damage, take off DR, and multiply what gets through."""
        rules, damage = self.rules, attacker.fighter.weapon.damage
        rolled = self.damage_roll(dice, attacker, f"{foe.label}: damage") + bonus
        rolled = maximum(rolled, rules.least_crushing if damage.type == "cr" else rules.least_damage)
        divisor, factor = (
            Fraction(x).limit_denominator(1000) for x in (damage.divisor, rules.wounding[damage.type])
        )
        through = maximum(rolled - foe.sheet.dr * divisor.denominator // divisor.numerator, 0)
        injury = maximum(through * factor.numerator // factor.denominator, through > 0)
        dice.say(f"{attacker.name} rolls {rolled} {damage.type} for damage")
        dice.say(words(injury > 0, (", which does no harm", f": {injury} injury")))
        self.hurt(dice, foe, injury, f"{foe.label}: wound")

    def damage_roll(self, dice: Roller, attacker: Combatant, label: str) -> Column:
        return dice.roll(attacker.damage, label)

    # Wounds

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
            with when((injury > earlier * who.sheet.hp) & (reached - before > earlier) & ~who.state.out):
                if possible():
                    roll = self.ht_roll(
                        dice, who, who.sheet.ht, f"{label}: death {earlier + 1}", "stay alive"
                    )
                    with when(roll.failed):
                        self.kill(dice, who, ", and dies")

    def major_wound(self, dice: Roller, who: Actor[Sheet], label: str) -> None:
        if not possible():
            return
        state = who.state
        roll = self.ht_roll(dice, who, who.sheet.knockdown_target, label, "bear a major wound")
        with when(roll.failed):
            state.posture, state.successes, state.stunned, state.floored = PRONE, 0, True, True
            dice.say(", and is knocked down and stunned")
            with when(roll.fumbled | (roll.missed_by >= self.rules.knockout_margin)):
                self.put_out(dice, who, ", and passes out")

    def take_shock(self, who: Actor[Sheet]) -> Column:
        """The modifier to this turn's attack and footing rolls."""
        shock = who.state.pain // who.sheet.hp_a_shock
        who.state.pain = 0
        return lift(-shock)

    def stay_conscious(self, dice: Roller, who: Actor[Sheet]) -> None:
        with when((who.state.hp <= 0) & (self.rules.wounds == "full")):
            if possible():
                target = who.sheet.ht + self.rules.per_multiple_below_zero * self.multiples_below_zero(who)
                roll = self.ht_roll(dice, who, target, f"{who.label} stays conscious", "stay conscious")
                with when(roll.failed):
                    self.put_out(dice, who, ", and passes out")

    def shake_off_stun(self, dice: Roller, who: Actor[Sheet]) -> None:
        if possible():
            roll = self.ht_roll(dice, who, who.sheet.ht, f"{who.label} recovers", "recover from stun")
            who.state.stunned = roll.failed
            who.state.recovering = roll.succeeded & self.rules.stun_outlasts_recovery
            dice.say(words(roll.failed, (", and comes to his senses", ", and is still stunned")))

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
        return success_roll(dice, self.rules, target, label=label, who=who.name, to=to)

    def _since_his_turn(self) -> dict[str, Value]:
        return {
            "retreated": False,
            "parries": 0,
            "blocks": 0,
            "exposed": False,
            "braced": UNBRACED,
            "recovering": False,
        }


def _threat(attacker: int, missile: Value, for_damage: Value, shock: Value) -> dict[str, Value]:
    """What a defender sees of a blow. The attacker's number is 0 while he only braces for one."""
    return {"missile": missile, "foe_all_out_damage": for_damage, "attacker": attacker, "foe_shock": shock}

"""One attack, from the choice of a foe to the damage."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from montecarlo.gurps.combat.attack import Attack, Opponent
from montecarlo.gurps.combat.choices import Chooser, chosen_guard
from montecarlo.gurps.combat.closing import Closing
from montecarlo.gurps.combat.defences import Guard
from montecarlo.gurps.combat.lineup import Combatant, Sheet
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.gurps.rolls import SuccessRoll, highest_success, success_roll
from montecarlo.scenario import (
    Column,
    Picked,
    Roller,
    State,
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
from montecarlo.scenario.party import OTHER, best_targets, preferred

# The defence that All-Out Defense adds to.
UNBRACED, DODGE, PARRY, BLOCK = range(4)


class Intent(NamedTuple):
    """How he means to attack. He sees it all as he picks a foe."""

    shock: Column
    all_out_to_hit: Column | bool
    all_out_damage: Column | bool
    attacks_left: int


class Blow(NamedTuple):
    """An attack that has hit. `target` is the place of the foe, and `modifier` is added to his defence."""

    attacker: Chooser
    target: Column
    critical: Column
    modifier: Value
    intent: Intent


class Blows(Closing):
    """Attacks and defences, one rule to a method."""

    def attack_modifier(self, attack: Attack) -> Value:
        """What a house rule adds to the attacker's effective skill."""
        return 0

    def defence_modifier(self, attack: Attack) -> Value:
        """What a house rule adds to the defence against this attack."""
        return 0

    def after_attack_roll(self, dice: Roller, attack: Attack, roll: SuccessRoll) -> None:
        """What a house rule makes of the attacker's roll, hit or miss, before any defence."""

    def choose_foe(
        self,
        dice: Roller,
        chooser: Chooser,
        able: Sequence[Column],
        near: Sequence[Column],
        intent: Intent,
        label: str,
    ) -> Column:
        """The place of his target. Unless he has named one, those who are `near` come first."""
        if len(able) == 1:
            return lift(0)
        states, numbers, seen = chooser.foes.states, range(1, len(able) + 1), intent._asdict()
        first = chooser.choose(dice, "first_target", seen, options=(None, *numbers))
        named = [ok & (first == number) for number, ok in zip(numbers, able, strict=True)]
        if not all(is_near is ok for is_near, ok in zip(near, able, strict=True)):
            able = preferred(near, able)
        with when(~any_of(named)):
            fallen = (state.posture != STANDING for state in states)
            target = chooser.choose(dice, "target", seen)
            wanted = best_targets(target, able, (state.hp for state in states), fallen)
        return dice.choose(preferred(named, wanted), f"{label} picks a foe")

    def attack(self, dice: Roller, chooser: Chooser, index: Column, intent: Intent, label: str) -> None:
        """One attack on the foe at `index`, and then the attacker's slip roll."""
        who, me, foes, rules = chooser.who, chooser.me, chooser.foes, self.rules
        weapon, sheet = me.fighter.weapon, Picked(index, foes.combatants)
        level = weapon.skill + intent.shock + where(intent.all_out_to_hit, rules.all_out_to_hit, 0)
        level += pick(index, [me.size_modifier(foe) for foe in foes.combatants])
        if weapon.ranged:
            come = Picked(index, foes.states).advance
            level += sheet.cover - sum(come < math.ceil(me.fighter.range - yards) for yards in rules.ranges)
        by_posture = 0 if weapon.ranged else self.posture_to_attack(who)
        skill = level + by_posture + who.footing.attack_modifier
        attacker = Opponent.of(chooser.side, chooser.ours, chooser.place, who.state, who.label)

        def against(state: State) -> Attack:
            defender = Opponent.of(OTHER[chooser.side], foes, index, state, f"{label}'s foe")
            return Attack(attacker, defender, skill, weapon.ranged, label)

        with chosen(index, foes.states) as state:
            by_house = self.attack_modifier(against(state))
        target = skill + by_house
        # A posture that a wound put him in is not the ground's doing.
        on_firm_ground = level + by_house + where(who.state.floored, by_posture, 0)
        # The share of attacks lost is by the turn, so only his first counts.
        counts = intent.attacks_left == me.attacks - 1
        with when(target < rules.lowest_attack):
            dice.say(f"{who.name} cannot attack at a target of {target}")
            who.state.attacks_lost += (on_firm_ground >= rules.lowest_attack) & counts
        with when(target >= rules.lowest_attack):
            who.state.exposed = intent.all_out_to_hit | intent.all_out_damage
            who.state.reloading = weapon.every - 1
            roll = success_roll(
                dice, target, f"{label} attacks", rules=rules, who=who.name, to=f"hit {sheet.name}"
            )
            dice.say(words(roll.succeeded + roll.critical, (", and misses", "", ": a critical hit")))
            who.state.attacks_lost += (
                roll.failed & (roll.total <= highest_success(rules, on_firm_ground)) & counts
            )
            with chosen(index, foes.states) as state:
                self.after_attack_roll(dice, against(state), roll)
            with when(roll.succeeded), chosen(index, foes.states) as state:
                attack = against(state)
                height = pick(index, [me.height_modifier(foe, rules) or 0 for foe in foes.combatants])
                modifier = height + self.defence_modifier(attack)
                self.meet_blow(dice, attack.defender, Blow(chooser, index, roll.critical, modifier, intent))
            if counts or not rules.slips_once_a_turn:
                self.slip(dice, who, f"{label} attacks: slip", intent.shock)

    def slips_after_defence(self) -> bool:
        return not self.rules.slips_once_a_turn

    def posture_to_attack(self, who: Actor[Sheet]) -> Column:
        rules = self.rules
        return pick(who.state.posture, (0, rules.kneeling_attack, rules.sitting_attack, rules.prone_attack))

    def meet_blow(self, dice: Roller, foe: Actor[Sheet], blow: Blow) -> None:
        """The foe's defence, any damage, and then his fall or slip roll."""
        if not possible():
            return
        state, label, attacker = foe.state, f"{foe.label} defends", blow.attacker
        with when(~blow.critical & ~state.exposed):
            modifier = blow.modifier + where(state.stunned | state.recovering, self.rules.stunned_defence, 0)
            ranged = attacker.me.fighter.weapon.ranged
            guard = self.guard_against(foe, ranged=ranged)
            if attacker.me.attacks > 1:
                guard = replace(guard, backing=state.backing)
            seen = _threat(attacker.place + 1, ranged, blow.intent)
            for place in range(len(attacker.foes.actors)):
                guard = chosen_guard(
                    dice, guard, attacker.foe(place), blow.target == place, self.can_retreat(foe), seen
                )
            defence = self.defend(dice, foe, guard, modifier, label)
            if attacker.ours.strikes_often:
                state.retreated |= defence.tried_retreat
                state.parries += defence.parried
                state.blocks += defence.blocked
            if blow.intent.attacks_left:
                state.backing |= defence.tried_retreat & ~defence.stuck
        with when(~defence.succeeded):
            self.strike(dice, blow, foe)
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
        guard = chosen_guard(dice, guard, chooser, lift(True), may_retreat, _threat(0, ~in_melee))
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

    def strike(self, dice: Roller, blow: Blow, foe: Actor[Sheet]) -> None:
        """Roll damage, take off DR, and multiply what gets through."""
        rules, attacker = self.rules, blow.attacker.me
        damage = attacker.fighter.weapon.damage
        rolled = self.damage_roll(dice, attacker, f"{foe.label}: damage")
        rolled += where(blow.intent.all_out_damage, rules.all_out_damage, 0)
        rolled = maximum(rolled, rules.least_crushing if damage.type == "cr" else rules.least_damage)
        body = Picked(blow.target, [each.protection(damage) for each in blow.attacker.foes.combatants])
        through = maximum(rolled - body.dr, 0)
        injury = maximum(through * body.times // body.over, through > 0)
        injury = where(body.is_capped, minimum(injury, body.cap), injury)
        dice.say(f"{attacker.name} rolls {rolled} {damage.type} for damage")
        dice.say(words(injury > 0, (", which does no harm", f": {injury} injury")))
        self.hurt(dice, foe, injury, f"{foe.label}: wound")

    def damage_roll(self, dice: Roller, attacker: Combatant, label: str) -> Column:
        return dice.roll(attacker.damage, label)


def _threat(attacker: int, missile: Value, intent: Intent | None = None) -> dict[str, Value]:
    """What a defender sees of a blow. The attacker's number is 0 while he only braces for one."""
    return {
        "missile": missile,
        "foe_all_out_damage": intent.all_out_damage if intent else False,
        "attacker": attacker,
        "foe_shock": intent.shock if intent else 0,
        "foe_attacks_left": intent.attacks_left if intent else 0,
        "foe_all_out_to_hit": intent.all_out_to_hit if intent and intent.attacks_left else False,
    }

"""One attack, from choosing a foe to the slip rolls after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from montecarlo.gurps.combat.defences import Guard
from montecarlo.gurps.combat.lineup import Combatant
from montecarlo.gurps.combat.wounds import Wounding
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.gurps.rolls import highest_success, success_roll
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

# The defence that All-Out Defense adds to.
UNBRACED, DODGE, PARRY, BLOCK = range(4)


@dataclass(frozen=True, eq=False)
class Force:
    """One side in this second: its fighters' fixed numbers, and each of them as an actor."""

    combatants: Sequence[Combatant]
    actors: Sequence[Actor]

    @property
    def states(self) -> list[State]:
        return [actor.state for actor in self.actors]


class Attacking(Wounding):
    """The rules of an attack, one to a method.

    `me` is the attacker's fixed numbers, and `who` his `Actor`.
    """

    def attack(self, dice: Roller, who: Actor, me: Combatant, foes: Force, shock: Column) -> None:
        rules, weapon, manoeuvre = self.rules, me.fighter.weapon, me.fighter.tactics.manoeuvre
        heights = [me.height_modifier(foe, rules) for foe in foes.combatants]
        open_to_attack = [
            ~state.out & (height is not None) for state, height in zip(foes.states, heights, strict=True)
        ]
        in_reach = lift(True) if None not in heights else any_of(open_to_attack)
        with when(~in_reach):
            dice.say(f"{who.name} can reach no one")
        with when(in_reach):
            index = self.choose_foe(dice, who, me, foes, open_to_attack)
            footing, sheet = (
                Picked(index, [foe.footing for foe in foes.actors]),
                Picked(index, foes.combatants),
            )
            level = weapon.skill + shock + (rules.all_out_to_hit if manoeuvre == "all-out attack" else 0)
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
                who.state.exposed = manoeuvre in ("all-out attack", "all-out damage")
                who.state.reloading = weapon.every - 1
                roll = success_roll(
                    dice, rules, target, label=f"{who.label} attacks", who=who.name, to=f"hit {sheet.name}"
                )
                dice.say(words(roll.succeeded + roll.critical, (", and misses", "", ": a critical hit")))
                who.state.attacks_lost += roll.failed & (roll.total <= highest_success(rules, on_firm_ground))
                with when(roll.succeeded), chosen(index, foes.states) as state:
                    foe = Actor(sheet.name, f"{who.label}'s foe", state, footing, sheet)
                    height = pick(index, [height or 0 for height in heights])
                    self.meet_blow(dice, me, foe, roll.critical, height)
                self.slip(dice, who, f"{who.label} attacks: slip", shock)

    def choose_foe(
        self, dice: Roller, who: Actor, me: Combatant, foes: Force, able: Sequence[Column]
    ) -> Column:
        """The place of his target among the foes. Equally good ones are equally likely."""
        if len(able) == 1:
            return lift(0)
        tactics, states = me.fighter.tactics, foes.states
        wanted = list(able)
        if tactics.target == "fallen":
            wanted = _if_any(
                [ok & (state.posture != STANDING) for ok, state in zip(able, states, strict=True)], able
            )
        elif tactics.target != "random":
            scores = [state.hp if tactics.target == "weakest" else -state.hp for state in states]
            worst = maximum(*scores)
            best = minimum(*(where(ok, score, worst) for ok, score in zip(able, scores, strict=True)))
            wanted = [ok & (score == best) for ok, score in zip(able, scores, strict=True)]
        if tactics.first_target is not None:
            wanted = _if_any([ok & (n == tactics.first_target) for n, ok in enumerate(able, start=1)], wanted)
        return dice.choose(wanted, f"{who.label} picks a foe")

    def posture_to_attack(self, who: Actor) -> Column:
        rules = self.rules
        return pick(who.state.posture, (0, rules.kneeling_attack, rules.sitting_attack, rules.prone_attack))

    def meet_blow(
        self, dice: Roller, attacker: Combatant, foe: Actor, critical: Column, height: Value
    ) -> None:
        """The foe's defence, any damage, and then his fall or slip roll."""
        if not possible():
            return
        state, label = foe.state, f"{foe.label} defends"
        with when(~critical & ~state.exposed):
            modifier = height + where(state.stunned, self.rules.stunned_defence, 0)
            guard = self.guard_against(foe, ranged=attacker.fighter.weapon.ranged)
            defence = self.defend(dice, foe, guard, modifier, label)
            with when(foe.sheet.outnumbered):
                state.retreated |= defence.tried_retreat
                state.parries += defence.parried
                state.blocks += defence.blocked
        with when(~defence.succeeded):
            self.strike(dice, attacker, foe)
        with when(~state.out):
            self.recover(dice, foe, defence, label)

    def brace(self, who: Actor, foes: Force) -> None:
        """All-Out Defense goes to the defence that is best as he now is, against the foes who are left."""
        in_melee = any_of(
            ~state.out & (not foe.fighter.weapon.ranged)
            for foe, state in zip(foes.combatants, foes.states, strict=True)
        )
        guard = self.guard_against(who, ranged=False)
        parries, blocks = self.choose_defence(
            replace(guard, may_parry=in_melee & guard.may_parry),
            in_melee & self.can_retreat(who) & guard.retreats,
        )
        who.state.braced = where(parries, PARRY, where(blocks, BLOCK, DODGE))

    def guard_against(self, foe: Actor, *, ranged: bool) -> Guard:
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

    def strike(self, dice: Roller, attacker: Combatant, foe: Actor) -> None:
        """Roll damage, take off DR, and multiply what gets through."""
        rules, damage = self.rules, attacker.fighter.weapon.damage
        rolled = self.damage_roll(dice, attacker, f"{foe.label}: damage")
        rolled += rules.all_out_damage if attacker.fighter.tactics.manoeuvre == "all-out damage" else 0
        rolled = maximum(rolled, rules.least_crushing if damage.type == "cr" else rules.least_damage)
        divisor, factor = (
            Fraction(x).limit_denominator(1000) for x in (damage.divisor, rules.wounding[damage.type])
        )
        through = maximum(rolled - foe.sheet.fighter.dr * divisor.denominator // divisor.numerator, 0)
        injury = maximum(through * factor.numerator // factor.denominator, through > 0)
        dice.say(f"{attacker.name} rolls {rolled} {damage.type} for damage")
        dice.say(words(injury > 0, (", which does no harm", f": {injury} injury")))
        self.hurt(dice, foe, injury, f"{foe.label}: wound")

    def damage_roll(self, dice: Roller, attacker: Combatant, label: str) -> Column:
        return dice.roll(attacker.damage, label)


def _if_any(preferred: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    none = ~any_of(preferred)
    return [first | (none & second) for first, second in zip(preferred, others, strict=True)]

"""A wave of figures who take their turns at once, each action that they can take, and what a hit does."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from montecarlo.scenario import (
    Column,
    Roller,
    Value,
    any_of,
    lift,
    maximum,
    minimum,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import Side
from montecarlo.shattered.combat.battlefield import Fighter, Forces, is_missile
from montecarlo.shattered.combat.declarations import (
    ACTIONS,
    ATTACK,
    ATTACK_ALLY,
    CAST,
    INTIMIDATE,
    MOVE,
    NOTHING,
    TAKE_COVER,
    TREAT,
    Declaration,
    Declarations,
)
from montecarlo.shattered.combat.effects import Effects
from montecarlo.shattered.figure import Attack, Weapon
from montecarlo.shattered.rolls import action_roll, climb_check, damage_roll, percent_roll
from montecarlo.shattered.tables import SizeBand

_RANDOM_ACTIONS = (MOVE, ATTACK, TAKE_COVER)
_UNSIZED = SizeBand(at_least=0)
_FINEST_SHARE = 1000


@dataclass(frozen=True, eq=False)
class Turn:
    plan: Declaration
    acts: Column
    strays: Column
    # What he does in place of his whole plan, if he strays.
    whim: Column


class Combat(Declarations):
    """Actions and hits, one rule to a method."""

    # Actions

    def play_wave(
        self,
        dice: Roller,
        pending: Effects,
        forces: Forces,
        wave: list[tuple[Declaration, Column]],
        most: int,
    ) -> None:
        """All take their first actions together, then their second. Any who fall still finish."""
        everyone = [who for force in forces.values() for who in force]
        stood = [who.standing for who in everyone]
        for plan, due in wave:
            with when(due):
                self.bleed(dice, plan.who)
        turns = [self.begin_turn(dice, plan, due) for plan, due in wave]
        for slot in range(min(most, max(len(turn.plan.actions) for turn in turns))):
            for turn in turns:
                if slot < len(turn.plan.actions):
                    with when(turn.acts & turn.plan.has_action[slot] & (~turn.strays | (slot == 0))):
                        self.act(dice, pending, turn, slot)
            self.take_effect(dice, pending, forces)
        for plan, due in wave:
            with when(due):
                self.wear_off(dice, plan.who)
        for who, was_standing in zip(everyone, stood, strict=True):
            for name in self._conditions:
                with when((pending.take(who.label, "suffers", name) > 0) & who.alive):
                    self.inflict(dice, who, name)
            with when(was_standing & ~who.alive):
                dice.say(f"{who.name} is out of the fight")

    def begin_turn(self, dice: Roller, plan: Declaration, due: Column) -> Turn:
        who = plan.who
        with when(due):
            acts = due & self.can_act(dice, who)
            with when(acts):
                strays = acts & self.strays(dice, who)
                with when(strays):
                    return Turn(plan, acts, strays, self.whim(dice, who))

    def whim(self, dice: Roller, who: Fighter) -> Column:
        """The one action of a figure who strays."""
        if not possible():
            return lift(NOTHING)
        turns = percent_roll(
            dice, self.rules.strays_at_ally, f"{who.label} confusion ally", f"{who.name} may turn on an ally"
        )
        with when(~turns):
            at_random = pick(dice.choose([True] * 3, f"{who.label} random action"), _RANDOM_ACTIONS)
        whim = where(turns, ATTACK_ALLY, at_random)
        dice.say(f"{who.name} is confused, and can only {words(whim, ACTIONS)}")
        return whim

    def act(self, dice: Roller, pending: Effects, turn: Turn, slot: int) -> None:
        plan, who = turn.plan, turn.plan.who
        plan.seen.clear()
        with when(~turn.strays):
            self.reconsider(dice, plan, slot)
        action = where(turn.strays, turn.whim, plan.actions[slot])
        with when(action == MOVE):
            self.move(dice, pending, turn)
        with when((action == ATTACK) | (action == CAST)):
            self.attack(dice, pending, plan, action, slot + 1)
        with when(action == TAKE_COVER):
            if who.figure.is_titan:
                dice.say(f"{who.name} is too big to Take Cover")
            elif self._may_take_cover(turn):
                pending.add((who.label, "takes cover"))
                dice.say(f"{who.name} Takes Cover")
        if plan.intimidates and slot == 0:
            with when(action == INTIMIDATE):
                self.intimidate(dice, pending, plan)
        if who.figure.remedies:
            with when(action == TREAT):
                self.give_aid(dice, pending, plan, slot + 1)
        with when(turn.strays & (action == ATTACK_ALLY)):
            self.attack_ally(dice, pending, plan)

    def move(self, dice: Roller, pending: Effects, turn: Turn) -> None:
        """Up to his limit, and no further than he needs."""
        if not possible():
            return
        who, (to_strike, to_cast) = turn.plan.who, self.shortfalls(turn.plan)
        short = where(self.casts_left(who) > 0, minimum(to_strike, to_cast), to_strike)
        step = minimum(self.speed(who), where(turn.strays, self.distance, short * (short <= self.distance)))
        with when(step > 0):
            if possible():
                pending.add((who.label, "moves"), step)
                pending.add((who.label, "leaves cover"))
        with when(step == 0):
            self.waste(dice, turn.plan, "has no need to move")

    def attack(self, dice: Roller, pending: Effects, plan: Declaration, action: Column, number: int) -> None:
        if not possible():
            return
        who = plan.who
        lost = self.has_lost_target(plan, action)
        aims, target = self.aim(dice, plan, action, lost, f"{who.label} target {number}")
        with when(lost):
            self.waste(dice, plan, "has lost the declared target")
        with when(~aims & ~lost & self.has_foes(plan)):
            dice.say(f"{who.name} has no one to attack")
        with when(aims):
            pending.add((who.label, "leaves cover"))
            if who.figure.spell:
                with when(action == CAST):
                    who.state.casts = maximum(who.state.casts - 1, 0)
                    label = f"{who.label} spell {number}"
                    self.strike(dice, pending, who, who.figure.spell, plan.foes, target, label)
            for index, (weapon, held) in enumerate(self.arms(plan)):
                with when(held & (action == ATTACK)):
                    with when(self.draw_sidearm(dice, who) if index else True):
                        self.swing(dice, pending, plan, weapon, target, f"{who.label} attack {number}")

    def swing(
        self, dice: Roller, pending: Effects, plan: Declaration, weapon: Weapon, target: Column, label: str
    ) -> None:
        """An attack with a weapon, unless the foe's cover must be broken or climbed first."""
        who, diverted = plan.who, lift(False)
        for shelter in sorted({foe.shelter for foe in plan.foes} - {""}):
            behind = [(target == place, foe) for place, foe in enumerate(plan.foes) if foe.shelter == shelter]
            foe = behind[0][1]
            wrecks = any_of(aimed & self.hits_shelter(each, who, weapon) for aimed, each in behind)
            climbs = any_of(aimed & self.is_sheltered(each, who) for aimed, each in behind) & ~wrecks
            climbs &= not is_missile(weapon) and self.way_in(who, foe).height > 0
            with when(wrecks):
                self.wreck(dice, pending, who, weapon, foe, label)
            with when(climbs):
                self.climb_in(dice, who, foe, label.replace("attack", "climb"))
            diverted |= wrecks | climbs
        with when(~diverted):
            self.strike(dice, pending, who, weapon, plan.foes, target, label)

    def climb_in(self, dice: Roller, who: Fighter, foe: Fighter, label: str) -> None:
        """Getting over a wall takes an action, and a check if it is high and he has no gear."""
        doing, made = f"{who.name} climbs {foe.side}'s {foe.shelter}", lift(True)
        if self.way_in(who, foe).needs_check:
            made = climb_check(dice, self.rules, who.figure, self.penalty(who), label=label, doing=doing)
        else:
            dice.say(doing)
        who.state.past[foe.shelter] |= made

    def draw_sidearm(self, dice: Roller, who: Fighter) -> Column:
        """Whether he can attack with it in this action: dropping a few items is free, and more is not."""
        figure, was_out = who.figure, lift(who.state.has_sidearm_out)
        free = (
            figure.items_in_hands <= self.rules.free_drops_in_hands
            and figure.items_readied <= self.rules.free_drops_readied
        )
        with when(~was_out):
            who.state.has_sidearm_out = True
            dropped = f"the {figure.weapon.name or 'weapon'} for a sidearm"
            dice.say(f"{who.name} drops {dropped}{'' if free else ', which takes the action'}")
        return was_out | free

    def attack_ally(self, dice: Roller, pending: Effects, plan: Declaration) -> None:
        who, allies = plan.who, [ally for ally in plan.allies if ally is not plan.who]
        if not (allies and possible()):
            return
        for weapon, held in self.arms(plan):
            near = [
                ally.standing & (abs(ally.state.advance - who.state.advance) <= weapon.range)
                for ally in allies
            ]
            with when(held & any_of(near)):
                target = dice.choose(near, f"{who.label} ally target")
                pending.add((who.label, "leaves cover"))
                self.strike(dice, pending, who, weapon, allies, target, f"{who.label} ally attack")

    def intimidate(self, dice: Roller, pending: Effects, plan: Declaration) -> None:
        who, rules, hearers = plan.who, self.rules, self.hearers(plan)
        with when(any_of(hearers)):
            target = self.choose_target(dice, plan, hearers, f"{who.label} intimidation target")
            works = action_roll(
                dice,
                rules,
                who.figure.action_die,
                who.figure.primary - self.penalty(who),
                rules.intimidate_difficulty,
                label=f"{who.label} intimidation",
                doing=f"{who.name} tries to intimidate {words(target, [foe.name for foe in plan.foes])}",
            )
            dice.say(words(works, (": it fails", ": it works")))
            with when(works):
                pending.add(("hero",), int("hero" in who.figure.traits))
                for place, foe in enumerate(plan.foes):
                    for name in rules.intimidation_inflicts:
                        pending.add((foe.label, "suffers", rules.condition(name)[0]), target == place)

    def challenge(self, dice: Roller, pending: Effects, who: Fighter) -> None:
        """A quick holler, which is free and needs no answer."""
        with when(who.standing & ~self.is_under(who, "cannot_act") & ~self.is_under(who, "silences")):
            pending.add(("hero",))
            dice.say(f"{who.name} issues a challenge")

    def give_aid(self, dice: Roller, pending: Effects, plan: Declaration, number: int) -> None:
        who, patients = plan.who, self.patients(plan)
        with when(any_of(patients)):
            patient = dice.choose(patients, f"{who.label} patient {number}")
            who.state.remedies = maximum(who.state.remedies - 1, 0)
            dice.say(
                f"{who.name} gives medical attention to {words(patient, [each.name for each in plan.allies])}"
            )
            for place, ally in enumerate(plan.allies):
                pending.add((ally.label, "treated"), patient == place)

    def waste(self, dice: Roller, plan: Declaration, why: str) -> None:
        with when(self.has_foes(plan)):
            plan.who.state.wasted += 1
            dice.say(f"{plan.who.name} {why}, and wastes the action")

    def take_effect(self, dice: Roller, pending: Effects, forces: Forces) -> None:
        """Everything done with one action: movement, then cover, aid and wounds."""
        everyone = [who for force in forces.values() for who in force]
        movers = [who for who in everyone if (who.label, "moves") in pending.amounts]
        steps: dict[str, Value] = {who.label: pending.take(who.label, "moves") for who in movers}
        before = [who.state.advance for who in movers]
        if movers:
            self.advance(forces, steps)
        for who, was in zip(movers, before, strict=True):
            with when(steps[who.label] > 0):
                gone = who.state.advance - was
                moves = f"moves {gone}, to {who.state.advance} from the start"
                dice.say(f"{who.name} {words(gone > 0, ('has no room to move', moves))}")
        for who in everyone:
            stays = who.state.taking_cover & (pending.take(who.label, "leaves cover") == 0)
            who.state.taking_cover = stays | (pending.take(who.label, "takes cover") > 0)
            with when(pending.take(who.label, "treated") > 0):
                self.treat(dice, who)
            self.wound(dice, pending, who)
        for side, force in forces.items():
            self.crumble(dice, pending, side, force[0].shelters)

    # Hits

    def armour_class(self, who: Fighter) -> Column:
        return where(who.state.armour_hp > 0, who.figure.ac, who.figure.bare_ac(self.rules))

    def strike(
        self,
        dice: Roller,
        pending: Effects,
        who: Fighter,
        attack: Attack,
        targets: list[Fighter],
        target: Column,
        label: str,
    ) -> None:
        """One attack roll on `targets[target]`, and its damage and conditions if it hits."""
        self.note_special(pending, attack)
        covers = [0 if foe.side == who.side else self.cover_modifier(foe, who, attack) for foe in targets]
        cover = pick(target, covers)
        bonus = who.figure.primary + attack.bonus - self.penalty(who) + cover
        victim = words(target, [foe.name for foe in targets])
        victim += words(cover != 0, ("", " in soft cover"))
        doing = f"{who.name} {_deed(attack, victim)}"
        against = pick(target, [self.armour_class(foe) for foe in targets])
        hits = action_roll(dice, self.rules, who.figure.action_die, bonus, against, label=label, doing=doing)
        dice.say(words(hits, (": a miss", ": a hit")))
        with when(hits):
            damage = damage_roll(dice, self.rules, attack, self.penalty(who), f"{label} damage")
            who.state.hits += 1
            if attack.damage.max > 0:
                dice.say(f", for {damage}")
            for place, foe in enumerate(targets):
                with when(target == place):
                    if attack.damage.max > 0:
                        self.land(dice, pending, foe, self.size_band(attack, foe), damage)
                    for name in attack.inflicts:
                        pending.add((foe.label, "suffers", self.rules.condition(name)[0]))

    def note_special(self, pending: Effects, attack: Attack) -> None:
        """It is the use that counts, hit or miss. Whatever poisons is poison."""
        if attack.special != "none" or any(name.strip().casefold() == "poisoned" for name in attack.inflicts):
            pending.add(("magic",))

    def size_band(self, attack: Attack, foe: Fighter) -> SizeBand:
        if isinstance(attack, Weapon) and attack.proficient:
            return self.rules.size_band(attack.size - foe.figure.size)
        return _UNSIZED

    def land(self, dice: Roller, pending: Effects, foe: Fighter, band: SizeBand, damage: Column) -> None:
        """Share a hit out between armour and wearer."""
        if band.damage != 1:
            least = minimum(damage, self.rules.least_damage if band.damage else 0)
            rolled, damage = damage, maximum(self.share(damage, band.damage), least)
            with when(damage != rolled):
                dice.say(f", which the weapon's size makes {damage}")
        if not band.to_wearer:
            pending.add((foe.label, "armour first"), damage)
            return
        direct = self.share(damage, band.to_wearer)
        pending.add((foe.label, "wearer"), direct)
        pending.add((foe.label, "armour first"), damage - direct if band.to_wearer < 1 else 0)
        if band.to_both:
            pending.add((foe.label, "armour only"), direct)
        with when((foe.state.armour_hp > 0) & (direct > 0)):
            whom = "to both armour and wearer" if band.to_both else "straight to the wearer"
            dice.say(f", {'all' if band.to_wearer == 1 else direct} of it {whom} for the weapon's size")

    def share(self, damage: Column, share: float) -> Column:
        exact = Fraction(share).limit_denominator(_FINEST_SHARE)
        rounding = exact.denominator - 1 if self.rules.damage_rounds == "up" else 0
        return (damage * exact.numerator + rounding) // exact.denominator

    def wound(self, dice: Roller, pending: Effects, who: Fighter) -> None:
        """Armour goes first, and what it cannot take carries over to the wearer."""
        state = who.state
        armour = maximum(state.armour_hp - pending.take(who.label, "armour only"), 0)
        blows = pending.take(who.label, "armour first")
        hp = maximum(state.hp - pending.take(who.label, "wearer") - maximum(blows - armour, 0), 0)
        armour = maximum(armour - blows, 0)
        with when((hp < state.hp) | (armour < state.armour_hp)):
            dice.say(f"{who.name} has {armour} armour and {hp} hp left")
            with when((armour == 0) & (state.armour_hp > 0) & (hp > 0)):
                dice.say(f": AC drops to {who.figure.bare_ac(self.rules)}")
        state.armour_hp, state.hp = minimum(armour, who.figure.armour_hp), minimum(hp, who.figure.hp)

    def wreck(
        self, dice: Roller, pending: Effects, who: Fighter, attack: Attack, foe: Fighter, label: str
    ) -> None:
        """A blow at a foe's cover, which cannot dodge: only damage is rolled."""
        if possible():
            self.note_special(pending, attack)
            damage = damage_roll(dice, self.rules, attack, self.penalty(who), f"{label} damage")
            pending.add((foe.side, "shelter", foe.shelter), damage)
            dice.say(f"{who.name} strikes {foe.side}'s {foe.shelter} for {damage}")

    def crumble(self, dice: Roller, pending: Effects, side: Side, shelters: Any) -> None:
        for name in self.fresh_shelters(side):
            damage = pending.take(side, "shelter", name)
            with when(damage > 0):
                shelters[name] = maximum(shelters[name] - damage, 0)
                fate = words(shelters[name] > 0, ("falls", f"has {shelters[name]} hp left"))
                dice.say(f"{side}'s {name} {fate}")

    def _may_take_cover(self, turn: Turn) -> bool:
        return turn.plan.who.figure.tactics.take_cover != "never" or possible(turn.strays)


def _deed(attack: Attack, victim: str) -> str:
    if isinstance(attack, Weapon):
        return f"attacks {victim} with the {attack.name}" if attack.name else f"attacks {victim}"
    if attack.special in ("magic", "none"):
        return f"casts {attack.name or 'a spell'} at {victim}"
    return f"uses {attack.name or attack.special} on {victim}"

"""An attack and what it does: the roll, weapon size, armour and its wearer."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from montecarlo.scenario import (
    Column,
    Roller,
    Value,
    lift,
    maximum,
    minimum,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.shattered.combat.battlefield import Battlefield, Fighter
from montecarlo.shattered.figure import Attack, Weapon
from montecarlo.shattered.rolls import action_roll, damage_roll, here
from montecarlo.shattered.tables import SizeBand

_UNSIZED = SizeBand(at_least=0)
_FINEST_SHARE = 1000


@dataclass(eq=False)
class Pending:
    """The effects of figures who act at once. They are applied together, so that order cannot matter."""

    amounts: dict[tuple[str, ...], Any] = field(default_factory=lambda: defaultdict(int))

    def add(self, key: tuple[str, ...], amount: Value = 1) -> None:
        """Add to a total, in the trials that the open `when` blocks reach."""
        if isinstance(amount, Column) or amount:
            self.amounts[key] += where(here(), amount, 0)

    def take(self, *key: str) -> Column:
        return lift(self.amounts.pop(key, 0))


def _deed(attack: Attack, victim: str) -> str:
    if isinstance(attack, Weapon):
        return f"attacks {victim} with the {attack.name}" if attack.name else f"attacks {victim}"
    if attack.special in ("magic", "none"):
        return f"casts {attack.name or 'a spell'} at {victim}"
    return f"uses {attack.name or attack.special} on {victim}"


class Striking(Battlefield):
    def armour_class(self, who: Fighter) -> Column:
        return where(who.state.armour_hp > 0, who.figure.ac, who.figure.bare_ac(self.rules))

    def strike(
        self,
        dice: Roller,
        pending: Pending,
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

    def note_special(self, pending: Pending, attack: Attack) -> None:
        """It is the use that counts, hit or miss. Whatever poisons is poison."""
        if attack.special != "none" or any(name.strip().casefold() == "poisoned" for name in attack.inflicts):
            pending.add(("magic",))

    def size_band(self, attack: Attack, foe: Fighter) -> SizeBand:
        if isinstance(attack, Weapon) and attack.proficient:
            return self.rules.size_band(attack.size - foe.figure.size)
        return _UNSIZED

    def land(self, dice: Roller, pending: Pending, foe: Fighter, band: SizeBand, damage: Column) -> None:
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

    def wound(self, dice: Roller, pending: Pending, who: Fighter) -> None:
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
        self, dice: Roller, pending: Pending, who: Fighter, attack: Attack, foe: Fighter, label: str
    ) -> None:
        """A blow at a foe's cover, which cannot dodge: only damage is rolled."""
        if possible():
            self.note_special(pending, attack)
            damage = damage_roll(dice, self.rules, attack, self.penalty(who), f"{label} damage")
            pending.add((foe.side, "shelter", foe.shelter), damage)
            dice.say(f"{who.name} strikes {foe.side}'s {foe.shelter} for {damage}")

    def crumble(self, dice: Roller, pending: Pending, side: str, shelters: Any) -> None:
        for name in self.fresh_shelters(side):
            damage = pending.take(side, "shelter", name)
            with when(damage > 0):
                shelters[name] = maximum(shelters[name] - damage, 0)
                fate = words(shelters[name] > 0, ("falls", f"has {shelters[name]} hp left"))
                dice.say(f"{side}'s {name} {fate}")

"""Conditions: what they do on a figure's turn, and how they come and go."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from montecarlo.errors import Fault, Faults
from montecarlo.scenario import Column, Roller, Scenario, any_of, lift, maximum, param, when, where
from montecarlo.shattered.figure import Figure
from montecarlo.shattered.rolls import percent_roll
from montecarlo.shattered.rules import BaseRules
from montecarlo.shattered.tables import Condition


@dataclass(frozen=True, eq=False)
class Actor:
    """One figure. `name` is for stories. `label` keys his dice, so renaming him does not change his luck."""

    name: str
    label: str
    figure: Figure
    # A State, or before the first round the dict that will become one.
    state: Any

    @property
    def alive(self) -> Column:
        return lift(self.state["hp"] > 0)

    def has(self, condition: str) -> Column:
        return lift(self.state["conditions"][condition] > 0)


class Conditions(Scenario):
    """The rules of conditions. Each method is one rule, so that a subclass can replace just that one."""

    rules: BaseRules = BaseRules()
    scale: Literal["heroic", "mass"] = param(
        "heroic", "At mass scale a figure is a unit, and climbs no trees"
    )

    def conditions_named(self) -> Iterable[str]:
        """Every condition that may come up."""
        raise NotImplementedError

    def fresh_health(self, figure: Figure) -> dict[str, Any]:
        """His hp, and the turns left of each condition."""
        begins = dict(map(self.rules.condition, figure.conditions))
        dead = any(condition.fatal and not condition.turns for condition in begins.values())
        turns = {name: begins[name].turns if name in begins else 0 for name in self._conditions}
        health = {"hp": 0 if dead else figure.hp, "conditions": turns}
        return {**health, "dead": dead} if self.has_death else health

    @property
    def has_death(self) -> bool:
        """Whether a fatal condition may come up, so that a figure's state must record death by one."""
        return any(condition.fatal for condition in self._conditions.values())

    def penalty(self, who: Actor) -> Column:
        """What comes off all his rolls. Different conditions stack."""
        return lift(sum(has * each.penalty for _, each, has in self._suffered(who) if each.penalty))

    def is_under(self, who: Actor, effect: str) -> Column:
        """Whether he has a condition with that effect, such as "silences"."""
        return any_of(has for _, each, has in self._suffered(who) if getattr(each, effect))

    def bleed(self, dice: Roller, who: Actor) -> None:
        """Damage from conditions, as his turn begins. Armour is no help."""
        for name, condition, has in self._suffered(who):
            if condition.damage:
                with when(has & who.alive):
                    who.state.hp = maximum(who.state.hp - condition.damage, 0)
                    dice.say(f"{who.name} is {name}, and loses {condition.damage} hp ({who.state.hp} left)")

    def can_act(self, dice: Roller, who: Actor) -> Column:
        for name, condition, has in self._suffered(who):
            with when(has & who.alive & bool(condition.cannot_act)):
                dice.say(f"{who.name} is {name}, and cannot act")
        able = who.alive & ~self.is_under(who, "cannot_act")
        with when(able):
            chance = self._worst(who, "may_not_act")
            freezes = percent_roll(dice, chance, f"{who.label} fear", f"{who.name} may lose the turn")
            with when(freezes):
                dice.say(": it is lost")
        return able & ~freezes

    def strays(self, dice: Roller, who: Actor) -> Column:
        chance = self._worst(who, "may_stray")
        return percent_roll(dice, chance, f"{who.label} confusion", f"{who.name} may act in confusion")

    def wear_off(self, dice: Roller, who: Actor) -> None:
        """Count down his conditions, as his turn ends."""
        for name, condition, has in self._suffered(who):
            with when(has & who.alive):
                who.state.conditions[name] = maximum(who.state.conditions[name] - 1, 0)
                with when(~who.has(name)):
                    if condition.fatal:
                        who.state.hp, who.state.dead = 0, True
                    dice.say(f"{who.name} dies" if condition.fatal else f"{who.name} is rid of '{name}'")

    def inflict(self, dice: Roller, who: Actor, name: str) -> None:
        """A condition that he already has starts afresh, unless it is counting down to his death."""
        condition, left = self._conditions[name], who.state.conditions[name]
        if condition.fatal and not condition.turns:
            who.state.hp, who.state.dead = 0, True
            dice.say(f"{who.name} dies")
        elif condition.turns:
            who.state.conditions[name] = where((left > 0) & bool(condition.fatal), left, condition.turns)
            dice.say(f"{who.name} now suffers '{name}' (turns left: {who.state.conditions[name]})")

    def treat(self, dice: Roller, who: Actor) -> None:
        for name, condition, has in self._suffered(who):
            with when(has & bool(condition.treatable)):
                who.state.conditions[name] = 0
                dice.say(f"{who.name} is no longer {name}")

    def condition_faults(self, key: str, names: Sequence[str]) -> list[Fault]:
        faults = Faults()
        for name in names:
            with faults.under(key):
                self.rules.condition(name)
        return faults

    def _worst(self, who: Actor, chance: str) -> Column:
        return maximum(0, *(has * (getattr(each, chance) or 0) for _, each, has in self._suffered(who)))

    def _suffered(self, who: Actor) -> Iterator[tuple[str, Condition, Column]]:
        return ((name, condition, who.has(name)) for name, condition in self._conditions.items())

    @cached_property
    def _conditions(self) -> dict[str, Condition]:
        found = dict(map(self.rules.condition, self.conditions_named()))
        return {name: found[name] for name in sorted(found)}

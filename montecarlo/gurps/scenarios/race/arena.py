"""The fight at the prize point, between two racers who carry their fatigue from the march."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from montecarlo.dice import Dice
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.combat.combat import Combat
from montecarlo.gurps.combat.lineup import Combatant, Turn
from montecarlo.gurps.scenarios.race.racer import RaceRules
from montecarlo.scenario import Column, Roller, State, clamp, lift, maximum, pick, when, where
from montecarlo.scenario.party import Side


class Contender(Combatant):
    """A racer as he may come to the fight: with the prize, or without it.

    A fighter's numbers are fixed before any dice are rolled, so each side lists all who may stand on it, and
    in any one trial all but one of them are out from the start.
    """

    racer: int
    # Whether he has the prize. None when there is no prize, so that it makes no difference.
    prized: bool | None
    # The ST that fatigue has taken from his blows, while a second is fought.
    weakness: Column


Contenders = Mapping[Side, Sequence[Contender]]


class Arena(Combat):
    rules: RaceRules = RaceRules()

    def absent(self, me: Contender) -> dict[str, Any]:
        return {**self.fresh_fighter(me), "out": True, "tired": False, "slowed": False, "weakness": 0}

    def enter(self, me: Contender, state: State, *, fatigue: Column, injury: Column, slowed: Column) -> None:
        """He joins the fight with the fatigue that rest has left him, and the injury of his stumbles."""
        rules = self.rules
        least = 0 if rules.wounds == "simple" else -rules.certain_death * me.hp
        state.hp = maximum(state.hp - injury, least)
        state.out = state.hp <= least
        state["slowed" if rules.fatigue_edition == 3 else "tired"] = slowed
        if rules.fatigue_weakens_blows and me.stats.fp:
            state.weakness = clamp(fatigue, 0, me.fighter.st)

    def fight_for_the_prize(self, s: State, dice: Roller, sides: Contenders, order: Sequence[Turn]) -> None:
        """One second. A racer rolls the same dice with the prize as without it."""
        now = {side: [copy(me) for me in sides[side]] for side in sides}
        for side in sides:
            for me, state in zip(now[side], s[side], strict=True):
                me.weakness = state.weakness
        self.fight_a_second(s, dice.again(), now, order)
        for state in (*s.a, *s.b):
            state.turns_missed = 0  # no metric here needs it, and it would multiply the exact states

    def damage_roll(self, dice: Roller, attacker: Combatant, label: str) -> Column:
        if not (self.rules.fatigue_weakens_blows and isinstance(attacker, Contender)):
            return super().damage_roll(dice, attacker, label)
        by_weakness = [self._weakened(attacker, lost) for lost in range(attacker.fighter.st + 1)]
        kinds = list(dict.fromkeys(by_weakness))
        kind, rolled = pick(attacker.weakness, [kinds.index(each) for each in by_weakness]), lift(0)
        st = attacker.fighter.st - attacker.weakness
        for place, damage in enumerate(kinds):
            with when(kind == place) as rolling:
                roll = dice.roll(damage, label)
                dice.say(f"{attacker.name} strikes at ST {st} for {damage}, which comes to {roll}")
                rolled = where(rolling, roll, rolled)
        return rolled

    def _weakened(self, me: Combatant, lost: int) -> Dice:
        fighter = me.fighter
        bought = fighter.bought.model_copy(update={"striking_st": fighter.bought.striking_st - lost})
        stats = Stats(fighter.model_copy(update={"bought": bought}), self.rules)
        return fighter.weapon.damage.rolled_with(stats.thrust, stats.swing)

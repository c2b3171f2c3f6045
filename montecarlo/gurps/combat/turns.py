"""One second of a fight between two sides, for any scenario that has one."""

from collections.abc import Mapping, Sequence
from typing import Any

from montecarlo.gurps.combat.attacks import UNBRACED, Attacking, Force
from montecarlo.gurps.combat.lineup import Combatant, Side, Turn
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.scenario import (
    Column,
    Counter,
    Picked,
    Roller,
    State,
    Value,
    all_of,
    lift,
    maximum,
    possible,
    when,
    where,
    words,
)

Sides = Mapping[Side, Sequence[Combatant]]


def all_out(states: Sequence[State] | State) -> Column:
    return all_of(state.out for state in states)


class Fighting(Attacking):
    """The rules of turns. The state needs `a` and `b`, lists from `fresh_fighter`, and `a_won_the_tie`."""

    def fresh_fighter(self, me: Combatant) -> dict[str, Any]:
        fighter, fp = me.fighter, me.stats.fp
        tired = fp > 0 and (fp - fighter.fatigue) * self.rules.low_pool_divisor < fp
        return {
            **self.on_his_feet(),
            **self.unwounded(me.hp - fighter.injury, tired),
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

    def fight_a_second(self, s: State, dice: Roller, sides: Sides, order: Sequence[Turn]) -> None:
        lurching = self.lurches(dice, [me.footings[0] for side in sides.values() for me in side])
        forces = {side: self._force(sides[side], s[side], lurching) for side in sides}
        acted = {(turn.side, turn.place): lift(False) for turn in order}
        for turn in order:
            ours, theirs = forces[turn.side], forces["b" if turn.side == "a" else "a"]
            who = ours.actors[turn.place]
            his_place = (
                lift(True)
                if turn.coin is None
                else where(turn.coin == "a", s.a_won_the_tie, ~s.a_won_the_tie)
            )
            with when(his_place & ~who.state.out & ~all_out(theirs.states)) as acting:
                self.take_turn(
                    dice.again() if turn.coin == "b" else dice, who, ours.combatants[turn.place], theirs
                )
            acted[turn.side, turn.place] |= acting
        for (side, place), acting in acted.items():
            s[side][place].turns_missed += ~acting

    def take_turn(self, dice: Roller, who: Actor, me: Combatant, foes: Force) -> None:
        state, tactics = who.state, me.fighter.tactics
        shock = self.take_shock(who)
        for key, value in self._since_his_turn().items():
            state[key] = value
        down = state.posture != STANDING
        state.seconds_down += down
        self.stay_conscious(dice, who)
        able, rising = ~state.out & ~state.stunned, down & (tactics.when_down == "stand")
        with when(~state.out & state.stunned):
            self.shake_off_stun(dice, who)
        with when(able & rising):
            state.attacks_lost += ~state.floored & (tactics.manoeuvre != "all-out defence")
            self.stand_up(dice, who, shock)
            state.floored &= state.posture != STANDING
        with when(able & ~rising):
            self.act(dice, who, me, foes, shock)

    def act(self, dice: Roller, who: Actor, me: Combatant, foes: Force, shock: Column) -> None:
        state = who.state
        if me.fighter.tactics.manoeuvre == "all-out defence":
            self.brace(who, foes)
            dice.say(f"{who.name} takes All-Out Defense")
            return
        ready = state.reloading == 0
        with when(~ready):
            state.reloading = maximum(state.reloading - 1, 0)
            dice.say(f"{who.name} readies his weapon")
        with when(ready):
            if possible():
                self.attack(dice, who, me, foes, shock)

    def _since_his_turn(self) -> dict[str, Value]:
        return {"retreated": False, "parries": 0, "blocks": 0, "exposed": False, "braced": UNBRACED}

    def _force(self, combatants: Sequence[Combatant], states: State, lurching: Column) -> Force:
        actors = [
            Actor(me.name, me.label, state, Picked(lurching, me.footings), Picked(0, [me]))
            for me, state in zip(combatants, states, strict=True)
        ]
        return Force(combatants, actors)

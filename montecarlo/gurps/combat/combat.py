"""The rules of a fight between two sides, for any scenario that has one."""

from collections.abc import Sequence
from typing import Any

from montecarlo.gurps.character.caveats import FIGHTING
from montecarlo.gurps.combat.blows import UNBRACED, Blows, Intent
from montecarlo.gurps.combat.choices import Chooser
from montecarlo.gurps.combat.closing import gaits_of
from montecarlo.gurps.combat.lineup import ALL_OUT, Combatant, FightState, Force, Sides, Turn, all_out
from montecarlo.gurps.ground.slips import KNEELING, STANDING
from montecarlo.scenario import (
    Column,
    Counter,
    Roller,
    Value,
    any_of,
    lift,
    maximum,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import OTHER, is_conditional


class Combat(Blows):
    """Turns, one rule to a method. `me` is the fixed numbers of the actor `who`."""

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
            "advance": 0,
            "run": 0,
            "backing": False,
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
        run, state.run = state.run, 0
        down = state.posture != STANDING
        state.seconds_down += down
        self.stay_conscious(dice, who)
        able = ~state.out & ~state.stunned
        with when(able & down):
            rising = down & (chooser.choose(dice, "when_down", {"shock": shock}) == "stand")
        with when(~state.out & state.stunned):
            self.shake_off_stun(dice, who)
        steps_up = (state.posture == KNEELING) & ~who.footing.slippery & self.rules.kneeling_stands_as_step
        stepped = rising & steps_up
        with when(able & stepped):
            state.posture, state.floored = STANDING, False
            dice.say(f"{who.name} gets up from kneeling")
        rising &= ~steps_up
        with when(able & rising):
            state.attacks_lost += ~state.floored & (tactics.manoeuvre != "all-out defence")
            self.stand_up(dice, who, shock)
            state.floored &= state.posture != STANDING
        with when(able & ~rising):
            if is_conditional(tactics.when_down):
                state.successes = 0
            self.act(dice, chooser, shock, run, stepped)

    def act(self, dice: Roller, chooser: Chooser, shock: Column, run: Column, stepped: Column) -> None:
        """His manoeuvre. `run` is for `close`, and `stepped` says that rising has used his step."""
        who, state, me = chooser.who, chooser.who.state, chooser.me
        seen = {"shock": shock, "run": run}
        # It matters only to someone who has ground to cover.
        seen["stepped"] = stepped & any_of(yards > 0 for yards in self.yards_short(chooser))
        manoeuvre = chooser.choose(dice, "manoeuvre", seen, options=me.manoeuvres)
        with when(manoeuvre == "all-out defence"):
            if possible():
                self.brace(dice, chooser)
                dice.say(f"{who.name} takes All-Out Defense")
                if self.rules.slips_once_a_turn:
                    self.slip(dice, who, f"{who.label} stands guard: slip", shock)
        with when(manoeuvre != "all-out defence"):
            ready = state.reloading == 0
            with when(~ready):
                state.reloading = maximum(state.reloading - 1, 0)
                dice.say(f"{who.name} readies a weapon")
            with when(ready):
                if possible():
                    to_hit, for_damage = (manoeuvre == way for way in ALL_OUT)
                    self.engage(
                        dice, chooser, Intent(shock, to_hit, for_damage, me.attacks - 1), run, stepped
                    )

    def engage(self, dice: Roller, chooser: Chooser, intent: Intent, run: Column, stepped: Column) -> None:
        """He attacks the foe of his choice, or closes with him if a step will not do."""
        who, me, rules = chooser.who, chooser.me, self.rules
        able, short = self._open_to_attack(chooser), self.yards_short(chooser)
        step = where(stepped, 0, rules.step_yards)
        near = [
            ok & (yards <= step) if possible(yards > 0) else ok for ok, yards in zip(able, short, strict=True)
        ]
        is_level = all(me.height_modifier(foe, rules) is not None for foe in chooser.foes.combatants)
        in_reach = lift(True) if is_level else any_of(able)
        with when(~in_reach):
            dice.say(f"{who.name} can reach no one")
        with when(in_reach):
            index = self.choose_foe(dice, chooser, able, near, intent, who.label)
            yards = pick(index, short)
            with when((yards > step) & ~stepped):
                self.close(dice, chooser, yards, run, intent.shock)
            with when(yards <= step):
                self.advance(chooser, yards)
                self.attack(dice, chooser, index, intent, who.label)
                self.attack_again(dice, chooser, intent)

    def attack_again(self, dice: Roller, chooser: Chooser, intent: Intent) -> None:
        """Each Extra Attack, at any foe in reach, for as long as he is able."""
        who = chooser.who
        for number in range(2, chooser.me.attacks + 1):
            intent, label = (
                intent._replace(attacks_left=intent.attacks_left - 1),
                f"{who.label}, attack {number}",
            )
            short = self.yards_short(chooser)
            able = [ok & (yards == 0) for ok, yards in zip(self._open_to_attack(chooser), short, strict=True)]
            with when(~who.state.out & ~who.state.stunned & any_of(able)):
                self.attack(
                    dice, chooser, self.choose_foe(dice, chooser, able, able, intent, label), intent, label
                )
        for state in chooser.foes.states if chooser.me.attacks > 1 else ():
            state.backing = False

    def fighter_notes(self, sides: Sides) -> list[str]:
        """Each fighter's weapon, what of his sheet no rule uses, and what keeps him from his foes."""
        weapons, notes = [], []
        for side, force in sides.items():
            foes = sides[OTHER[side]]
            for me, name in _kinds(force):
                weapons.append(f"{name} {_armed(me)}")
                notes += me.stats.caveats(name, *FIGHTING) + me.footings[0].notes(name)
                if me.gives_up_melee_tactics:
                    notes.append(
                        f"With a ranged weapon, {name} can neither parry nor make an All-Out Attack, so "
                        'those tactics are set aside. For a melee weapon, put "#NAME" after the file.'
                    )
                if all(me.height_modifier(foe, self.rules) is None for foe in foes):
                    notes.append(f"Every foe is too far above or below {name} for them to strike.")
                if any(map(me.distance_to, foes)) and (barred := gaits_of(me, foes)[0].barred):
                    notes.append(f"Those who shoot are safe from {name} beyond their reach, since {barred}.")
        return list(dict.fromkeys([f"Weapons: {'; '.join(dict.fromkeys(weapons))}.", *notes]))

    def _open_to_attack(self, chooser: Chooser) -> list[Column]:
        foes = zip(chooser.foes.combatants, chooser.foes.states, strict=True)
        return [~state.out & (chooser.me.height_modifier(foe, self.rules) is not None) for foe, state in foes]

    def _since_his_turn(self) -> dict[str, Value]:
        return {
            "retreated": False,
            "parries": 0,
            "blocks": 0,
            "exposed": False,
            "braced": UNBRACED,
            "recovering": False,
        }


def _kinds(force: Sequence[Combatant]) -> list[tuple[Combatant, str]]:
    """One of each `count`, with a name for them all."""
    groups: dict[tuple[str, str], list[Combatant]] = {}
    for me in force:
        groups.setdefault((me.key, str(me.fighter.weapon)), []).append(me)
    return [
        (
            first,
            f"each of {first.name} to {rest[-1].name}"
            if rest and rest[-1].name != first.name
            else first.name,
        )
        for first, *rest in groups.values()
    ]


def _armed(me: Combatant) -> str:
    weapon = me.fighter.weapon
    verb = "shoots" if weapon.ranged else "strikes"
    named = f" with {weapon.name}" if weapon.name else ""
    return f"{verb}{named} for {weapon.damage}" + (f", {me.attacks} times a turn" if me.attacks > 1 else "")

"""Who acts when: the three initiative rules, siege and ambush, and redetermination."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from montecarlo.scenario import (
    Column,
    Counter,
    Roller,
    State,
    Value,
    all_of,
    any_of,
    lift,
    maximum,
    minimum,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import OTHER, SIDES, Side, is_conditional
from montecarlo.shattered.combat.battlefield import Fighter, Forces
from montecarlo.shattered.combat.choices import Choices
from montecarlo.shattered.figure import MAX_ACTIONS
from montecarlo.shattered.rolls import here

A_LEADS, B_LEADS, TIED = 0, 1, 2
_LEADS = ("a has the initiative", "b has the initiative", "neither has the initiative: they act at once")
_PACES = ("fast", "roll", "slow")
# Lower than any roll, for a force with no one on the field to make it.
_NO_ROLL = -10_000_000

# Figures who act at the same time, each with the trials in which he does.
Wave = Sequence[tuple[Fighter, Column | bool]]


class Initiative(Choices):
    """Initiative is determined before the first round, and holds until it is redetermined."""

    def fresh_initiative(self, dice: Roller, forces: Forces) -> dict[str, Any]:
        state = {
            "redeterminations": 0,
            "lull": 0,
            "magic_seen": False,
            "losses_seen": dict.fromkeys(SIDES, False),
        }
        for who in (who for force in forces.values() for who in force if self._chooses_pace(who)):
            who.state["pace"] = _PACES.index("roll")
        lead, coin = self.determine(dice, forces, state)
        return {"lead": lead, "coin": coin, "a_led_first": lead == A_LEADS, **state, "shifts": Counter()}

    def takes(self, who: Fighter, pace: str) -> Column:
        """Whether he is fast, or slow, or rolls."""
        if self._chooses_pace(who):
            return lift(who.state["pace"] == _PACES.index(pace))
        return lift(
            pace == (who.figure.tactics.initiative if self.rules.initiative == "fast_slow" else "roll")
        )

    def goes_first(self, opening: bool) -> Side | None:
        """The force that has this round's initiative without seeking it."""
        side = self.ambusher if opening and self.ambusher != "none" else self.besieger
        return None if side == "none" else side

    def actions_of(self, who: Fighter, opening: bool) -> list[Column]:
        """Whether he has each of his actions. Under siege or ambush no one pays for being fast."""
        unhurried = ~self.takes(who, "fast") | bool(self.goes_first(opening))
        slots = (unhurried | (slot < self.rules.fast_actions) for slot in range(who.figure.actions))
        return [has for has in slots if possible(has)]

    def waves(self, state: State, forces: Forces, opening: bool) -> Iterator[tuple[Wave, int]]:
        """Each wave in order, with the most actions that anyone in it has."""
        everyone = [who for side in SIDES for who in forces[side]]
        if first := self.goes_first(opening):
            yield from (
                ([(who, True) for who in forces[side]], MAX_ACTIONS) for side in (first, OTHER[first])
            )
        elif self.rules.initiative == "simultaneous":
            yield [(who, True) for who in everyone], MAX_ACTIONS
        else:
            for pace in _PACES:
                lead = where(self._vie(forces, pace), state.lead if pace == "roll" else state.coin, TIED)
                second = {"a": lead == B_LEADS, "b": lead == A_LEADS}
                most = self.rules.fast_actions if pace == "fast" else MAX_ACTIONS
                yield [(who, self.takes(who, pace) & ~second[who.side]) for who in everyone], most
                yield [(who, self.takes(who, pace) & second[who.side]) for who in everyone], most

    def determine(self, dice: Roller, forces: Forces, state: Any) -> tuple[Column, Column]:
        """Which force leads among those who roll, and which among those who make the same choice."""
        lead = coin = lift(TIED)
        if not self._is_sought:
            return lead, coin
        for who in (who for force in forces.values() for who in force if self._chooses_pace(who)):
            with when(who.alive) as chooses:
                pace = self.choose(
                    dice, forces, who, "initiative", partial(self.triggers_seen, state, who.side)
                )
                place = (pace == "roll") + 2 * (pace == "slow")
            who.state["pace"] = where(chooses, place, who.state["pace"])
        with when(rolled := self._vie(forces, "roll")):
            a, b = (self.roll_for(dice, side, forces[side]) for side in SIDES)
        lead = where(rolled & (a != b), where(a > b, A_LEADS, B_LEADS), TIED)
        chosen_alike = self._vie(forces, "fast") | self._vie(forces, "slow")
        if self.rules.initiative_ties == "coin":
            with when(chosen_alike | ((lead == TIED) & rolled)) as tossed:
                toss = dice.roll("1d2", "initiative coin") - 1
                dice.say(f"a coin gives ties to {words(toss, SIDES)}")
            lead = where(tossed & rolled & (lead == TIED), toss, lead)
            coin = where(chosen_alike, where(tossed, toss, A_LEADS), coin)
        with when(rolled):
            dice.say(words(lead, _LEADS))
        return lead, coin

    def triggers_seen(self, state: Any, side: Side) -> dict[str, Value]:
        """What a force knows of when initiative will next be determined."""
        return {
            **{name: state[name] for name in ("redeterminations", "lull", "magic_seen")},
            "losses_seen": state["losses_seen"][side],
            "foe_losses_seen": state["losses_seen"][OTHER[side]],
        }

    def order_seen(self, state: State, forces: Forces, who: Fighter) -> dict[str, Value]:
        """What he knows of who acts when."""
        ours, theirs = (A_LEADS, B_LEADS) if who.side == "a" else (B_LEADS, A_LEADS)
        seen: dict[str, Value] = {
            "has_initiative": state.lead == ours,
            "foe_has_initiative": state.lead == theirs,
        }
        for pace in ("fast", "slow"):
            seen[pace] = self.takes(who, pace)
            seen[f"foe_{pace}"] = any_of(
                foe.standing & self.takes(foe, pace) for foe in forces[OTHER[who.side]]
            )
        return {**seen, "won_the_tie": state.coin == ours, **self.triggers_seen(state, who.side)}

    def initiative_bonus(self, who: Fighter) -> Column:
        return max(who.figure.primary, who.figure.perception) - self.penalty(who)

    def roll_for(self, dice: Roller, side: str, force: list[Fighter]) -> Column:
        """A force rolls once, with the die and bonus of its best figure among those who roll."""
        rollers = [who for who in force if possible(self.takes(who, "roll"))]
        best, die, bonus = lift(_NO_ROLL), lift(0), lift(0)
        for who in sorted(rollers, key=lambda who: who.figure.action_die):
            sides, own = who.figure.action_die, self.initiative_bonus(who)
            better = who.standing & self.takes(who, "roll") & (2 * own + sides >= best)
            best = where(better, 2 * own + sides, best)
            die, bonus = where(better, sides, die), where(better, own, bonus)
        total = lift(_NO_ROLL)
        for sides in sorted({who.figure.action_die for who in rollers}):
            with when(die == sides) as rolling:
                face = dice.roll(f"1d{sides}", f"{side} initiative")
                dice.say(f"{side} rolls {face}{bonus:+} for initiative")
            total = where(rolling, face + bonus, total)
        return total

    def redetermine(self, dice: Roller, state: State, forces: Forces, events: dict[str, Column]) -> None:
        """At the end of a round: once, however many triggers the round had."""
        rules = self.rules
        if not (rules.redetermination and self._is_sought):
            return
        with when((state.redeterminations < rules.most_redeterminations) & ~self.is_over(forces)):
            with when(self.is_triggered(dice, state, forces, events)):
                state.redeterminations = minimum(state.redeterminations + 1, rules.most_redeterminations)
                state.lull = 0
                dice.say(
                    f"initiative is redetermined ({state.redeterminations} of {rules.most_redeterminations})"
                )
                lead, coin = self.determine(dice, forces, state)
                state.shifts += here() & ((lead != state.lead) | (coin != state.coin))
                state.lead, state.coin = lead, coin

    def is_triggered(self, dice: Roller, state: State, forces: Forces, events: dict[str, Column]) -> Column:
        rules, causes = self.rules, {}
        if "losses" in rules.triggers:
            for side in SIDES:
                heavy = self.has_heavy_losses(forces[side])
                causes[f"{side} has lost {rules.losses_trigger:g}% of its force"] = (
                    heavy & ~state.losses_seen[side]
                )
                state.losses_seen[side] |= heavy
        if "hero" in rules.triggers:
            causes["a hero has challenged or intimidated"] = events["hero"]
        if "reinforcements" in rules.triggers:
            causes["reinforcements have come"] = events["reinforcements"]
        if "magic" in rules.triggers:
            causes["the first use of magic, poison or the like"] = events["magic"] & ~state.magic_seen
            state.magic_seen |= events["magic"]
        if "lull" in rules.triggers:
            quiet = ~any_of(causes.values())
            causes[f"{rules.lull_rounds} rounds have passed with no other"] = quiet & (
                state.lull + 1 >= rules.lull_rounds
            )
            state.lull = minimum(state.lull + 1, rules.lull_rounds - 1)
        for cause, holds in causes.items():
            with when(holds):
                dice.say(f"trigger: {cause}")
        return any_of(causes.values())

    def has_heavy_losses(self, force: list[Fighter]) -> Column:
        """Losses are counted in figures, at either scale."""
        counted = [lift(who.state.deployed) | (self.rules.losses_out_of == "whole force") for who in force]
        lost = lift(sum(counts & ~who.alive for who, counts in zip(force, counted, strict=True)))
        share = self.rules.losses_trigger
        return lost >= maximum(lift(sum(counted)).map(lambda strength: -int(-strength * share // 100)), 1)

    def _vie(self, forces: Forces, pace: str) -> Column:
        return all_of(any_of(self.takes(who, pace) for who in force) for force in forces.values())

    def _chooses_pace(self, who: Fighter) -> bool:
        is_asked = self.rules.initiative == "fast_slow" and self._is_sought
        return is_asked and is_conditional(who.figure.tactics.initiative)

    @property
    def _is_sought(self) -> bool:
        return self.rules.initiative != "simultaneous" and self.besieger == "none"

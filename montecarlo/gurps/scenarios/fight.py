"""gurps.fight: two sides, each one fighter or many, on any ground."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import Faults, InputError, InputWarning, raise_any, under_key
from montecarlo.gurps.combat.combat import Combat
from montecarlo.gurps.combat.fighter import SWORDSMAN, Fighter
from montecarlo.gurps.combat.lineup import Combatant, Sides, Turn, all_out, turn_order
from montecarlo.gurps.ground.slips import STANDING
from montecarlo.params.units import WholeSeconds, Yards
from montecarlo.scenario import Column, Metric, OneOrMany, Roller, State, any_of, maximum, param
from montecarlo.scenario.party import (
    OTHER,
    SIDES,
    WINNING,
    Member,
    Side,
    by_name,
    length_metric,
    options_used,
    sides_of,
    win_metrics,
)

MAX_A_SIDE = 40


class Fight(Combat):
    """A fight on bad footing, second by second. The default is two equal swordsmen on old ice."""

    scenario_name: ClassVar = "gurps.fight"
    main_parameters: ClassVar = (
        "ground",
        "a.dx",
        "a.weapon.skill",
        "a.footwear",
        "a.tactics.when_down",
        "a.tactics.retreat",
        "rules.wounds",
        "rules.stand_up_successes",
        "rules.stand_up_penalty",
    )
    step_name: ClassVar = "second"
    to_shrink: ClassVar = 'To shrink it, set rules.wounds = "simple", or use fewer fighters, HP or seconds.'

    a: OneOrMany[Fighter] = param(SWORDSMAN, "One side: a fighter, or a list of them")
    b: OneOrMany[Fighter] = param(SWORDSMAN, "The other side")
    ground: OneOrMany[str] = param(
        "old ice", "What they stand on: one kind, or a mix", names_from="rules.grounds"
    )
    first: Literal["quickest", "a", "b"] = param(
        "quickest", "Who acts first: by Basic Speed, DX and a coin, or one whole side"
    )
    higher: Literal["neither", "a", "b"] = param("neither", "The side that stands further up the slope")
    yards_apart: Yards = param(1, "How much further up the slope it stands", unit="yd", low=0, high=1000)
    max_seconds: WholeSeconds = param(
        60, "When the fight is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return {**self.fighters_at_start({}), "a_won_the_tie": self.toss(dice, self._order)}

    def fighters_at_start(self, carried: Mapping[Side, Sequence[Mapping[str, Any]]]) -> dict[str, Any]:
        """Each side's states. `carried` has, for a side that is not fresh, `fresh_fighter`'s keywords."""
        return {
            side: [
                self.fresh_fighter(me, **(carried[side][place] if side in carried else {}))
                for place, me in enumerate(self._sides[side])
            ]
            for side in SIDES
        }

    def step(self, s: State, dice: Roller) -> None:
        self.fight_a_second(s, dice, self._sides, self._order)

    def finished(self, s: State) -> Column:
        return all_out(s.a) | all_out(s.b)

    def step_limit(self) -> int:
        return self.max_seconds

    def metrics(self, s: State) -> Mapping[str, Metric]:
        metrics = {
            "seconds": length_metric(s.steps, "s", f"{self.max_seconds:,} seconds"),
            **win_metrics([all_out(s[side]) for side in SIDES], [self._called(side) for side in SIDES]),
        }
        for side in SIDES:
            metrics |= _tolls(s, side, self._called(side), list(zip(self._sides[side], s[side], strict=True)))
        no_deaths = "Under simple wounds nobody dies." if self.rules.wounds == "simple" else ""
        for side in SIDES:
            first, *rest = self._sides[side]
            whose = f"{first.name}'s side" if first.fighter.name and not rest else f"side {side}"
            metrics[f"{side}_out"] = Metric(sum(each.out for each in s[side]), f"fighters that {whose} loses")
            metrics[f"{side}_dead"] = Metric(
                sum(each.dead for each in s[side]), f"deaths on {whose}", caveat=no_deaths
            )
        for side in (side for side in SIDES if len(self._sides[side]) > 1):
            for me, state in zip(self._sides[side], s[side], strict=True):
                metrics[f"{me.label}_out"] = Metric(state.out, f"the chance that {me.name} is put out")
                metrics[f"{me.label}_dead"] = Metric(
                    state.dead, f"the chance that {me.name} dies", caveat=no_deaths
                )
                metrics |= _tolls(s, me.label, me.name, [(me, state)])
        return by_name(metrics, {me.label: me.name for side in SIDES for me in self._sides[side]})

    def timelines(self, s: State) -> Mapping[str, Metric]:
        figures = {"still_fighting": Metric(~self.finished(s), "the chance that the fight is still on")}
        for side in SIDES:
            up, name = [~state.out & (state.posture == STANDING) for state in s[side]], self._called(side)
            figures[f"{side}_standing"] = (
                Metric(any_of(up), f"the chance that {name} is standing")
                if len(up) == 1
                else Metric(sum(up), f"fighters of {name} on their feet")
            )
        return figures

    def tactics_goal(self) -> Mapping[str, Any]:
        return WINNING

    def notes(self) -> Sequence[str]:
        notes = self.fighter_notes(self._sides) + self._collapses()
        for side in SIDES:
            for me in self._sides[side]:
                if me.fighter.fatigue and self.rules.wounds == "simple":
                    notes.append(f"The fatigue of {me.name} has no effect under simple wounds.")
                elif me.fighter.fatigue and not me.stats.fp:
                    notes.append(f"The fatigue of {me.name} has no effect, since they have no FP.")
        if self.higher == "neither" and self.yards_apart != 1:
            notes.append("`yards_apart` has no effect until `higher` names a side.")
        return list(dict.fromkeys(notes))

    @model_validator(mode="after")
    def _check(self) -> Self:
        for note in self._collapses():
            warnings.warn(note, InputWarning, stacklevel=2)
        return self

    def _collapses(self) -> list[str]:
        return [
            f"With {me.fighter.fatigue} fatigue on {me.stats.fp} FP, {me.name} would have collapsed. "
            "The fight has no rule for that, so they fight on as if they had 1 FP left."
            for side in self._sides.values()
            for me in side
            if 0 < me.stats.fp <= me.fighter.fatigue
        ]

    def _called(self, side: Side) -> str:
        return self._sides[side][0].name if len(self._sides[side]) == 1 else f"side {side}"

    @cached_property
    def _order(self) -> list[Turn]:
        return turn_order(self._sides, self.first)

    @cached_property
    def _sides(self) -> Sides:
        sides: dict[Side, list[Combatant]] = {"a": [], "b": []}
        listed, faults = sides_of(self.a, self.b, MAX_A_SIDE), Faults()
        for side in SIDES:
            for member in listed[side]:
                with faults.under():
                    sides[side].append(self._combatant(side, member, foes=len(listed[OTHER[side]])))
        raise_any(faults)
        return sides

    def _combatant(self, side: Side, member: Member[Fighter], foes: int) -> Combatant:
        fighter, key = member.character, member.key
        ground, ground_key = (
            (self.ground, "ground") if fighter.ground is None else (fighter.ground, f"{key}.ground")
        )
        footings = self.footings(fighter, ground, ground_key, key)
        footings[0].require_standing_room(ground_key, fighter.name or f"Fighter {member.slot}")
        rise = max((ground.rise or 0 for ground in footings[0].surfaces.values()), default=0)
        if self.higher == side and not rise:
            raise InputError(
                f"higher: side {side} is on no slope. Add one to the ground, or set {key}.elevation."
            )
        if any((number or 0) > foes for number in options_used(fighter.tactics.first_target)):
            raise InputError(f"{key}.tactics.first_target: their foes are numbered from 1 to {foes}.")
        if fighter.injury >= footings[0].stats.hp * (1 if self.rules.wounds == "simple" else 2):
            raise InputError(
                f"{key}.injury: with {fighter.injury} HP lost they are in no state to start a fight."
            )
        with under_key(key):
            raised = rise * self.yards_apart if self.higher == side else 0
            return Combatant(member, footings, self.rules, raised=raised)


def _tolls(s: State, key: str, name: str, fighters: Sequence[tuple[Combatant, State]]) -> dict[str, Metric]:
    """What the fight cost one fighter or a whole side."""
    states = [state for _, state in fighters]
    turns = sum(s.steps - state.turns_missed for state in states)
    lost = sum(state.attacks_lost for me, state in fighters if me.feels_the_ground)
    share = 100 * lost / maximum(turns, 1)
    injury = sum(me.hp - me.fighter.injury - state.hp for me, state in fighters)
    return {
        f"{key}_falls": Metric(sum(state.falls for state in states), f"falls by {name}"),
        f"{key}_seconds_down": Metric(
            sum(each.seconds_down for each in states), f"time that {name} spends down", unit="s"
        ),
        f"{key}_attacks_lost": Metric(
            share, f"the share of attacks that {name} loses to the footing", unit="%"
        ),
        f"{key}_injury": Metric(maximum(injury, 0), f"injury to {name}", unit="HP"),
    }

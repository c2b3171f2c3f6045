"""shattered.skirmish: two forces close and fight."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import model_validator

from montecarlo.errors import raise_any
from montecarlo.scenario import Column, Counter, Metric, Roller, State, lift, maximum, param, possible, when
from montecarlo.scenario.party import OTHER, SIDES, WINNING, Side
from montecarlo.shattered.combat import metrics, validation
from montecarlo.shattered.combat.battlefield import Fighter, Forces
from montecarlo.shattered.combat.combat import Combat
from montecarlo.shattered.combat.declarations import NO_TARGET, NOTHING, Declaration
from montecarlo.shattered.combat.effects import Effects
from montecarlo.shattered.figure import Figure
from montecarlo.shattered.tables import MAX_ROUNDS


class Round(NamedTuple):
    """What is set to happen in a round, by the figures' labels."""

    ambush: bool
    arriving: frozenset[str]
    intimidating: frozenset[str]


class Skirmish(Combat):
    """Two forces close and fight, with initiative, declared actions, armour hp, weapon size and cover."""

    scenario_name: ClassVar = "shattered.skirmish"
    main_parameters: ClassVar = (
        "rules.initiative",
        "rules.redetermination",
        "distance",
        "ambusher",
        "a.1.weapon.size",
        "a.1.hp",
        "a.1.armour_hp",
    )
    step_name: ClassVar = "round"
    to_shrink: ClassVar = (
        "To shrink it, use one figure a side with few hp, and set rules.redetermination to false."
    )

    max_rounds: int = param(100, "When to stop", unit="rounds", low=1, high=MAX_ROUNDS, kind="limit")

    def start(self, dice: Roller) -> Mapping[str, Any]:
        state: dict[str, Any] = {
            side: [self.fresh_fighter(side, figure) for figure in self.figures_of(side)] for side in SIDES
        }
        state["shelters"] = {side: self.fresh_shelters(side) for side in SIDES}
        return {**state, "initiative": self.fresh_initiative(dice.again(), self.forces(state))}

    def fresh_fighter(self, side: Side, figure: Figure) -> dict[str, Any]:
        return {
            **self.fresh_health(figure),
            "armour_hp": figure.armour_hp,
            "deployed": figure.arrives == 1,
            "advance": 0,
            "taking_cover": False,
            "past": dict.fromkeys(self.fresh_shelters(OTHER[side]), False),
            "has_sidearm_out": False,
            "casts": figure.spell.uses if figure.spell else 0,
            "remedies": figure.remedies,
            "reconsiderations": self.rules.reconsiderations,
            "until_challenge": figure.tactics.challenge_round or 0,
            "hits": Counter(),
            "wasted": Counter(),
        }

    def step(self, s: State, dice: Roller) -> None:
        """One round: deployment, declarations, the waves of turns, and any redetermination."""
        # A figure's attack is the same die whether he acts first or second.
        dice, forces, pending, now = dice.again(), self.forces(s), Effects(), s.stage
        if now.ambush:
            dice.say(f"{self.ambusher} springs an ambush, and goes first")
        everyone = [who for side in SIDES for who in forces[side]]
        for who in everyone:
            if who.label in now.arriving:
                self.deploy(dice, pending, who)
            if who.figure.tactics.challenge_round:
                # A countdown, since a stage of its own would have the whole round recorded twice.
                with when(who.state.until_challenge == 1):
                    self.challenge(dice, pending, who)
                who.state.until_challenge = maximum(who.state.until_challenge - 1, 0)
        plans = {who.label: self.plan(dice, s, forces, who) for who in everyone}
        for wave, most in self.waves(s.initiative, forces, now.ambush):
            going = ~self.is_over(forces)
            turns = [(plans[who.label], who.standing & going & due) for who, due in wave]
            if turns := [(plan, due) for plan, due in turns if possible(due)]:
                self.play_wave(dice, pending, forces, turns, most)
        events = {name: pending.take(name) > 0 for name in ("hero", "reinforcements", "magic")}
        self.redetermine(dice, s.initiative, forces, events)

    def deploy(self, dice: Roller, pending: Effects, who: Fighter) -> None:
        """A reinforcement comes on at his force's starting line, and acts in that round."""
        who.state.deployed = True
        with when(who.alive):
            pending.add(("reinforcements",))
            dice.say(f"{who.name} is deployed as a reinforcement")

    def plan(self, dice: Roller, s: State, forces: Forces, who: Fighter) -> Declaration:
        has_action = self.actions_of(who, s.stage.ambush)
        plan = Declaration(
            who,
            allies=forces[who.side],
            foes=forces[OTHER[who.side]],
            intimidates=who.label in s.stage.intimidating,
            orders=self.orders(dice, s.initiative, forces, who),
            has_action=has_action,
            actions=[lift(NOTHING)] * len(has_action),
            target=lift(NO_TARGET),
            named_for=lift(NOTHING),
        )
        self.declare(dice, plan)
        return plan

    def finished(self, s: State) -> Column:
        return self.is_over(self.forces(s))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        return metrics.metrics(self, s)

    def timelines(self, s: State) -> Mapping[str, Metric]:
        return metrics.timelines(self, s)

    def step_limit(self) -> int:
        return self.max_rounds

    def tactics_goal(self) -> Mapping[str, Any]:
        return WINNING

    def stage(self, step: int) -> Round:
        slots = [(label, who.character) for label, who in self.labelled().items()]
        return Round(
            step == 0 and self.ambusher != "none",
            frozenset(label for label, figure in slots if figure.arrives == step + 1 > 1),
            frozenset(label for label, figure in slots if figure.tactics.intimidate_round == step + 1),
        )

    def notes(self) -> Sequence[str]:
        return validation.notes(self)

    @model_validator(mode="after")
    def _check(self) -> Self:
        raise_any(validation.faults(self))
        return self

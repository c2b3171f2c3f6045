"""gurps.retreat: one hit, and one try at stepping back from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

from pydantic import model_validator

from montecarlo.errors import under_key
from montecarlo.gurps.character.character import Character
from montecarlo.gurps.combat.defences import DefenceChoice, Defences, Guard, defences_open
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import PRONE, STANDING, Actor
from montecarlo.scenario import Column, Metric, OneOrMany, Picked, Roller, State, Tactic, lift, param
from montecarlo.scenario.party import is_conditional, tactic_taken


class Retreat(Defences):
    """A standing character meets one hit and tries to retreat. The default is on snowshoes in deep snow."""

    scenario_name: ClassVar = "gurps.retreat"
    main_parameters: ClassVar = (
        "ground",
        "character.footwear",
        "character.dx",
        "character.ht",
        "defence",
        "retreat",
        "rules.snow",
        "rules.snow_gear_footing",
    )
    step_name: ClassVar = "second"

    character: Character = param(Character(footwear="snowshoes"), "Who is attacked")
    ground: OneOrMany[str] = param(
        "deep snow", "What they stand on: one kind, or a mix", names_from="rules.grounds"
    )
    defence: Tactic[DefenceChoice] = param("dodge", "The defence that they use")
    retreat: Tactic[bool] = param(
        True, "Whether they try to retreat; false shows what standing still is worth"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return {**self.on_his_feet(), "stuck": False, "defended": False, "injury": 0}

    def step(self, s: State, dice: Roller) -> None:
        lurching = self.lurches(dice, self._footings)
        who = Actor(self._name, "he", s, Picked(lurching, self._footings), None)
        retreats = tactic_taken(dice, "retreat", self.retreat, sees={"lurching": lurching}, who=who.name)
        guard = replace(self._guard, retreats=retreats)
        if is_conditional(self.defence):
            options, seen = (
                defences_open(self._footings[0].stats),
                {"retreating": retreats, "lurching": lurching},
            )
            guard = guard.narrowed(dice.decide("defence", options, sees=seen, who=who.name))
        defence = self.defend(dice, who, guard, 0, "defence")
        s.stuck, s.defended = defence.stuck, defence.succeeded
        self.recover(dice, who, defence, "defence")

    def finished(self, s: State) -> Column:
        return lift(s.steps >= 1)

    def step_limit(self) -> int:
        return 1

    def metrics(self, s: State) -> Mapping[str, Metric]:
        return {
            "defended": Metric(s.defended, "the chance that the defence succeeds"),
            "stuck": Metric(s.stuck, "the chance that the character cannot step back"),
            "fell": Metric(s.posture != STANDING, "the chance that the character falls"),
            "prone": Metric(s.posture == PRONE, "the chance that the character ends up prone"),
            "unscathed": Metric(
                s.defended & (s.posture == STANDING), "the chance that the character defends and stays up"
            ),
            "injury": Metric(s.injury, "injury from the fall", unit="HP"),
        }

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "unscathed"}

    def notes(self) -> Sequence[str]:
        footing = self._footings[0]
        # A sheet or a roster replaces the default character, snowshoes and all.
        unshod = f"With character.footwear = {footing.footwear!r}, they need no roll to retreat."
        return [
            *footing.notes(self._name),
            *footing.stats.caveats(self._name, "defence"),
            *([unshod] if self.retreat is not False and not footing.has_gear else []),
        ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._footings[0].require_standing_room("ground")
        _ = self._guard
        return self

    @property
    def _name(self) -> str:
        return self.character.name or "the defender"

    @cached_property
    def _footings(self) -> tuple[Footing, Footing]:
        return self.footings(self.character, self.ground, "ground", "character")

    @cached_property
    def _guard(self) -> Guard:
        with under_key("defence"):
            return Guard.of(self._footings[0].stats, self.defence, retreats=True)

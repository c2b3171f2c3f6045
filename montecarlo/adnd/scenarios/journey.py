"""adnd.journey: a party through tunnels, crossings and melees."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar

from pydantic import Field

from montecarlo.adnd.character import Character
from montecarlo.adnd.combat import MeleeRules
from montecarlo.adnd.rules import CrossingRules, TunnelRules
from montecarlo.adnd.scenarios.crossing import Crossing
from montecarlo.adnd.scenarios.melee import MAX_A_SIDE, SWORDSMAN, Melee
from montecarlo.adnd.scenarios.tunnel import Tunnel
from montecarlo.engine.chain.choices import ALSO_SEEN
from montecarlo.scenario import Metric, OneOrMany, Roller, State, any_of, journey, maximum, param, where


class JourneyRules(MeleeRules, TunnelRules, CrossingRules):
    """The rules of every kind of scene."""


class TunnelScene(journey.settings_of(Tunnel)):  # type: ignore[misc]
    """The parameters of adnd.tunnel."""


class CrossingScene(journey.settings_of(Crossing)):  # type: ignore[misc]
    """The parameters of adnd.crossing."""


class MeleeScene(journey.settings_of(Melee)):  # type: ignore[misc]
    """The parameters of adnd.melee, in which the party is side a."""


class JourneyScene(journey.Scene):
    """One of a tunnel, a crossing and a melee."""

    tunnel: TunnelScene | None = param(None, "Stretches of tight passage")
    crossing: CrossingScene | None = param(None, "A path over slippery floors")
    melee: MeleeScene | None = param(None, "A fight")


class Journey(journey.Journey):
    """An AD&D party's whole delve. The default is a tight cave, a crossing of ice, and a melee on it."""

    scenario_name: ClassVar = "adnd.journey"
    main_parameters: ClassVar = (
        "party.count",
        "party.armour",
        "party.dex",
        "party.crampons",
        "scenes.3.melee.b.count",
        "scenes.3.melee.slippery",
    )
    to_shrink: ClassVar = "To shrink it, use fewer members, foes or hit points."
    scene_types: ClassVar = {"tunnel": Tunnel, "crossing": Crossing, "melee": Melee}
    _changes: ClassVar = {"tunnel": ("out",), "crossing": (), "melee": ("hp_left", "out", "dead")}
    _shown: ClassVar = {
        "tunnel": ("rounds", "armour_off"),
        "crossing": ("rounds", "falls", "heard"),
        "melee": ("rounds", "a_falls", "b_losses"),
    }
    _most_members: ClassVar = MAX_A_SIDE

    rules: JourneyRules = JourneyRules()
    party: OneOrMany[Character] = param(
        SWORDSMAN, f"Who goes: one character, or a list of up to {MAX_A_SIDE}"
    )
    scenes: Annotated[tuple[JourneyScene, ...], Field(min_length=1, max_length=journey.MAX_SCENES)] = param(
        tuple(JourneyScene.model_validate({kind: {}}) for kind in scene_types),
        "What they go through, in order",
    )

    def set_out(self, dice: Roller, place: int) -> dict[str, Any]:
        who = self._members[place]
        hp = maximum(dice.roll(who.character.hp, f"{who.slot} hp"), 1)
        dice.say(f"{who.name} sets out with {hp} hp")
        return {"hp": hp, "stuck": False, "out": False, "dead": False}

    def enter(self, scene: Any, s: State, dice: Roller) -> Mapping[str, Any]:
        carried = [SimpleNamespace(hp=where(each.out, 0, each.hp), out=each.out) for each in s.party]
        seen = {f"member{number}_hp": each.hp for number, each in enumerate(carried, start=1)}
        return {**scene.start(dice, carried), ALSO_SEEN: {} if self._kind(s) == "melee" else seen}

    def bring_back(self, scene: Any, end: State, s: State, dice: Roller) -> None:
        if self._kind(s) == "tunnel":
            for state, last in zip(s.party, end.party, strict=True):
                state.stuck |= last.stuck
                state.out |= last.stuck
                s.stopped |= last.stuck & (scene.when_one_is_stuck == "halt")
        elif self._kind(s) == "melee":
            for state, last in zip(s.party, end.a, strict=True):
                state.hp = where(state.out, state.hp, last.hp)
                state.out |= last.hp <= 0
                state.dead |= last.dead

    def figures(self, place: int, state: State) -> dict[str, Metric]:
        name = self._members[place].name
        return {
            "hp_left": Metric(state.hp, f"the hit points left to {name}", unit="hp"),
            "stuck": Metric(state.stuck, f"the chance that {name} is stuck"),
            "out": Metric(state.out, f"the chance that {name} is out"),
            "dead": Metric(state.dead, f"the chance that {name} is dead"),
        }

    def totals(self, s: State) -> dict[str, Metric]:
        rounds = sum(own["rounds"].value for own in s.scenes.values())
        return {
            "stuck": Metric(any_of(each.stuck for each in s.party), "the chance that anyone is stuck"),
            "anyone_dead": Metric(any_of(each.dead for each in s.party), "the chance that anyone dies"),
            "out": Metric(sum(each.out for each in s.party), "members who are stuck, at 0 hp or dead"),
            "dead": Metric(sum(each.dead for each in s.party), "deaths in the party"),
            "rounds": Metric(
                rounds, "time taken", unit="rounds", caveat="The mean includes journeys that end short."
            ),
        }

"""The scenes of a journey as a file gives them, and the rest, which is no scenario on its own."""

from collections.abc import Mapping
from typing import Any, Literal

from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.movement.rules import SkiRules
from montecarlo.gurps.scenarios.crossing import Crossing
from montecarlo.gurps.scenarios.fight import Fight
from montecarlo.gurps.scenarios.march import March
from montecarlo.gurps.scenarios.ski_run import SkiRun
from montecarlo.gurps.strategic.rules import MarchRules
from montecarlo.params.units import Minutes
from montecarlo.scenario import Column, Metric, Roller, State, lift, param, when
from montecarlo.scenario.journey import Scene, settings_of


class JourneyRules(MarchRules, FightRules, SkiRules):
    """The rules of every kind of scene."""


class MarchScene(settings_of(March)):  # type: ignore[misc]
    """The parameters of gurps.march."""

    when_one_collapses: Literal["halt", "leave him"] | None = param(
        None, "What the party does on this march; as on the whole journey if left out"
    )


class CrossingScene(settings_of(Crossing)):  # type: ignore[misc]
    """The parameters of gurps.crossing."""


class SkiRunScene(settings_of(SkiRun)):  # type: ignore[misc]
    """The parameters of gurps.ski_run."""


class FightScene(settings_of(Fight)):  # type: ignore[misc]
    """The parameters of gurps.fight, in which the party is side a."""


class JourneyScene(Scene):
    """One of a march, a rest, a crossing, a ski run and a fight."""

    march: MarchScene | None = param(None, "A strategic march")
    rest: Minutes | None = param(None, "How long they rest", unit="min", low=0, high=1_000_000)
    crossing: CrossingScene | None = param(None, "A crossing of bad ground, in combat time")
    ski_run: SkiRunScene | None = param(None, "A run on skis")
    fight: FightScene | None = param(None, "A fight")


class Rest(March):
    """A halt, with no hex after it."""

    minutes: float = 0

    def step(self, s: State, dice: Roller) -> None:
        for who in self._party(s):
            with when(~who.is_out):
                self.rest(dice, who, self.minutes)

    def finished(self, s: State) -> Column:
        return lift(s.steps >= 1)

    def metrics(self, s: State) -> Mapping[str, Metric]:
        return {"seconds": Metric(60 * self.minutes, "time at rest", unit="s")}

    def step_limit(self) -> int:
        return 1

    def moment(self, step: int) -> str:
        return ""

    def notes(self) -> list[Any]:
        return []

"""The rolls that a ground calls for, and their odds."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.movement.gait import Gait, braking_target, top_ski_speed
from montecarlo.gurps.movement.rules import STEADY_PACES, SkiRules
from montecarlo.gurps.rolls import success_roll
from montecarlo.scenario import Column, Roller


class RulingRules(SkiRules, FightRules):
    """Every rule of the footing text, so that any scenario's rules will do."""


class Called(NamedTuple):
    """A roll, when it is made, and what failure brings."""

    name: str
    when: str
    target: int
    failure_means: str
    # Which one, among rolls of one name.
    which: str = ""

    @property
    def roll(self) -> str:
        return f"{self.name} {self.which}".rstrip()


def rolls_called_for(footing: Footing, rules: RulingRules) -> list[Called]:
    gait = Gait(footing, rules)
    tripped = "fall prone" if rules.trips_land == "prone" else _slipped(rules)
    rolls = list(_slips(footing, rules)) if footing.slippery else []
    if footing.has_gear:
        fall = rules.gear_fall_margin
        stuck = (
            f"no retreat; by {fall} or more, retreat and then fall prone"
            if fall > 1
            else "retreat, then fall prone"
        )
        rolls.append(Called("retreat", f"to retreat on {footing.footwear}", footing.gear_target, stuck))
    if gait.barred or gait.on_a_ladder:
        return rolls
    if gait.climbs:
        return [*rolls, Called("climb", "once, to start climbing", gait.target("climb"), tripped)]
    return [*rolls, *_trips(footing, rules, tripped)]


def _slipped(rules: RulingRules) -> str:
    return f"by {rules.kneels_up_to} kneeling, by {rules.sits_up_to} sitting, by more prone"


def _slips(footing: Footing, rules: RulingRules) -> Iterator[Called]:
    fall, gait = _slipped(rules), Gait(footing, rules)
    yield Called("slip", "after each attack or defence roll", footing.slip_target, fall, "in combat")
    if gait.on_foot and not gait.barred:
        for pace in STEADY_PACES if gait.slips else ():
            if (at_pace := Gait(footing, rules, pace)).points:
                yield Called("slip", "each turn of movement", at_pace.target("slip"), fall, f"at {pace} pace")
        if gait.slips:
            every = f"every {gait.slow_walk_minutes:g} min, out of combat"
            yield Called("slow walk", every, gait.target("slow walk"), fall)
        else:
            yield Called("slip", "each turn", gait.target("slip"), fall, "going backward")
        yield Called("skid", "each turn of a skid", gait.target("skid"), fall)
    when = f"each turn while down; it takes {rules.stand_up_successes} in a row"
    yield Called("stand up", when, footing.stand_up_target, "start again")


def _trips(footing: Footing, rules: RulingRules, fall: str) -> Iterator[Called]:
    gait, grounds = Gait(footing, rules), footing.hindrances.values()
    for name, way in (
        ("go backward", Gait(footing, rules, manner="backward")),
        ("sprint", Gait(footing, rules, "sprint")),
    ):
        if "gear" in way.each_turn(way.points):
            yield Called(name, f"each turn, on {footing.footwear}", way.target("gear"), fall)
    if gait.rise:
        yield Called("run downhill", "each turn without slowing down", gait.target("headlong"), fall)
    if hexes := min((each.trip_from for each in grounds if each.trip_from), default=None):
        yield Called("trip", f"each turn of {hexes} hexes or more", gait.target("trip"), fall)
    if yards := min((each.trip_every for each in grounds if each.trip_every), default=None):
        yield Called("mishap", f"every {yards:g} yards of running", gait.target("mishap"), fall)
    if footing.footwear == "skis" and any(each.kind in ("snow", "ice") for each in grounds):
        slowest, top, step = footing.stats.move + 1, top_ski_speed(footing, rules), rules.braking_step
        for band in range(slowest - slowest % step, top + 1, step):
            low, high = max(band, slowest), min(band + step - 1, top)
            if low <= high:
                speeds = f"{low} to {high}" if low < high else f"{low}"
                target = braking_target(footing, rules, low)
                yield Called("brake", "to stop in one second", int(target), fall, f"from {speeds} yd/s")


def odds(rules: RulingRules, targets: Sequence[int]) -> list[tuple[float, ...]]:
    """For each target, the exact chances of success, failure and critical failure."""
    from montecarlo.runner.api import run

    def one_roll(dice: Roller, target: int = 0) -> dict[str, Column]:
        roll = success_roll(dice, target, "roll", rules=rules, to="succeed")
        return {"succeeded": roll.succeeded, "failed": roll.failed, "fumbled": roll.fumbled}

    found = {each: run(partial(one_roll, target=each), method="exact").summary() for each in set(targets)}
    return [tuple(found[target]["estimate"]) for target in targets]

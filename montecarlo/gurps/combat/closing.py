"""Closing with someone who shoots. A fighter's state has `advance`, the yards that he has come."""

from collections.abc import Sequence

from montecarlo.gurps.combat.choices import Chooser
from montecarlo.gurps.combat.lineup import Combatant
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.combat.wounds import Wounds
from montecarlo.gurps.ground.slips import STANDING
from montecarlo.gurps.movement.gait import Gait, Hazard, Incline
from montecarlo.gurps.movement.trips import Travel
from montecarlo.scenario import (
    Column,
    Roller,
    Value,
    clamp,
    lift,
    maximum,
    minimum,
    pick,
    possible,
    when,
    where,
)


class Closing(Wounds, Travel):
    rules: FightRules = FightRules()

    def yards_short(self, chooser: Chooser) -> list[Column]:
        """For each foe, how much further he must come to have him in reach."""
        return [maximum(yards - chooser.who.state.advance, 0) for yards in _approaches(chooser)]

    def advance(self, chooser: Chooser, yards: Value) -> None:
        state = chooser.who.state
        state.advance = clamp(state.advance + yards, 0, max(_approaches(chooser)))

    def close(self, dice: Roller, chooser: Chooser, short: Column, run: Column, shock: Column) -> None:
        """A turn of going for a foe at full pace, or of crawling. `run` counts such turns just before it."""
        if not possible():
            return
        who, state = chooser.who, chooser.who.state
        gaits = gaits_of(chooser.me, chooser.foes.combatants)
        if gaits[0].barred:
            dice.say(f"{who.name} cannot close: {gaits[0].barred}")
            return
        crawling, runs = state.posture != STANDING, _runs(gaits[0])
        if gaits[0].climbs:
            yards, longer = pick(run, runs), (run + 1) % len(runs)
            starts = (run == 0) & (state.advance == 0) & (not gaits[0].on_a_ladder)
            due: dict[Hazard, Column] = {"climb": starts}
        else:
            points = maximum(self.weakened(who, pick(run, runs)), 1)
            yards, longer = points.map(gaits[0].hexes), minimum(run + 1, len(runs) - 1)
            due = {
                "slip": lift(gaits[0].slips),
                "trip": points.map(lambda each: "trip" in gaits[0].each_turn(each)),
            }
        for hazard, is_due in due.items():
            with when(is_due & (state.posture == STANDING)):
                target = pick(chooser.ours.lurching, [gait.target(hazard) for gait in gaits]) + shock
                label = f"{who.label} closes: {hazard}"
                if hazard == "slip":
                    self.slip(dice, who, label, target - who.footing.slip_target)
                elif possible():
                    self.trip(dice, who, target, label, "climb" if hazard == "climb" else "run on")
        with when(state.posture == STANDING):
            self.advance(chooser, gained := minimum(yards, short))
            state.run = longer
            dice.say(f"{who.name} closes {gained} yd, with {short - gained} to go")
        with when(crawling):
            gained = minimum(where(gaits[0].can_crawl, self.rules.crawl_move, 0), short)
            self.advance(chooser, gained)
            dice.say(f"{who.name} crawls {gained} yd, with {short - gained} to go")


def gaits_of(me: Combatant, foes: Sequence[Combatant]) -> list[Gait]:
    """Still and lurching. He takes any slope uphill, as on a crossing, unless all who shoot stand lower."""
    slope: Incline = (
        "down" if all(foe.elevation < me.elevation for foe in foes if me.distance_to(foe)) else "up"
    )
    return [Gait(footing, me.rules, slope=slope) for footing in me.footings]


def _approaches(chooser: Chooser) -> list[int]:
    me = chooser.me
    return [max(me.distance_to(foe) - me.fighter.weapon.reach, 0) for foe in chooser.foes.combatants]


def _runs(gait: Gait) -> list[int]:
    """Turn by turn from a standing start: the yards of a climb until they repeat, or else his points."""
    if gait.climbs:
        seconds = gait.seconds_a_hex.limit_denominator(100)
        return [(turn + 1) // seconds - turn // seconds for turn in range(seconds.numerator)]
    points = [gait.points_after(0)]
    while points[-1] < gait.top_points:
        points.append(gait.points_after(points[-1]))
    return points

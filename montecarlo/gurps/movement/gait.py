"""How one character moves over one ground: his speed, and the rolls that it calls for."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Literal

from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.kinds import Ground
from montecarlo.gurps.movement.rules import CrossingRules, FootwearRules, SkiRules
from montecarlo.scenario import Value

Pace = Literal["full", "half", "quarter", "eighth", "sprint", "slow walk"]
Manner = Literal["forward", "backward", "skid", "cut"]
Incline = Literal["up", "down", "headlong"]
# The rolls of a turn of movement, in the order in which they are made.
Hazard = Literal["climb", "slip", "skid", "gear", "headlong", "trip", "slow walk", "mishap"]
_GRADES = ("slippery", "very slippery", "extremely slippery")


def exactly(number: float) -> Fraction:
    """The fraction that a typed number means, so that three hexes at 1.1 cost no more than 3.3."""
    return Fraction(number).limit_denominator(1_000_000)


def basic_move(stats: Stats) -> int:
    """A Move given outright may pass the Basic Move of his attributes, and then stands for it."""
    return max(stats.basic_move, stats.move)


def shod_move(footing: Footing, rules: FootwearRules, *, uphill: bool) -> int:
    """His Move in his footwear."""
    move = footing.stats.move + (rules.snowshoe_move if footing.footwear == "snowshoes" else 0)
    if footing.on_skates and footing.footwear == "bone skates":
        move //= rules.bone_skate_divisor
    return max(1, move // rules.ski_uphill_divisor if uphill and footing.footwear == "skis" else move)


def hex_cost(footing: Footing, *, uphill: bool, headlong: bool = False) -> Fraction:
    """Movement points for a hex. Skis pay for going uphill with half of his Move instead."""
    is_free = headlong or (uphill and footing.footwear == "skis")
    return exactly((_OffTheSlope(footing) if is_free else footing).cost)


def top_ski_speed(footing: Footing, rules: SkiRules) -> int:
    return rules.ski_top_speed * basic_move(footing.stats)


def braking_target(footing: Footing, rules: SkiRules, velocity: Value) -> Value:
    return footing.stats.dx_based("Skiing") + footing.roll_modifier - velocity // rules.braking_step


class _OffTheSlope(Footing):
    """The same ground for someone whom its slope does not slow."""

    def __init__(self, footing: Footing) -> None:
        self.rules = footing.rules
        self.hindrances = {name: each for name, each in footing.hindrances.items() if not each.rise}


class Gait:
    """A way of going, as far as the ground allows it: on level ground nobody runs headlong."""

    def __init__(
        self,
        footing: Footing,
        rules: CrossingRules,
        pace: Pace = "full",
        manner: Manner = "forward",
        slope: Incline = "up",
    ) -> None:
        self.footing, self.rules, self.pace = footing, rules, pace
        self._way = (footing.surfaces, pace, manner, slope)
        grounds = footing.hindrances.values()
        self.rise = max((ground.rise or 0 for ground in grounds), default=0)
        self.brush_hp = max((ground.hp or 0 for ground in grounds), default=0)
        self.climbs = any(ground.climb for ground in grounds)
        self.on_a_ladder = self.climbs and all(ground.rungs for ground in grounds if ground.climb)
        self.uphill = self.rise > 0 and slope == "up"
        self.cuts = manner == "cut" and self.brush_hp > 0 and not self.climbs
        self.on_foot = not (self.climbs or self.cuts)
        self.backward = manner == "backward" and self.on_foot
        self.skids = manner == "skid" and footing.slippery and self.on_foot
        self.headlong = slope == "headlong" and self.rise > 0 and self.on_foot
        self._runs = pace in ("full", "sprint") and not self.backward

    @cached_property
    def barred(self) -> str | None:
        """Why he cannot get through, if he cannot."""
        if not self.cuts:
            return self.footing.barred
        uncut = (each.barred for each in self.footing.hindrances.values() if each.barred and not each.hp)
        return next(uncut, self.footing.barred if self.footing.stats.overloaded else None)

    @cached_property
    def move(self) -> int:
        """His Move here, in his footwear."""
        return self._capped(shod_move(self.footing, self.rules, uphill=self.uphill))

    @cached_property
    def points(self) -> int:
        """Movement points in a turn, from a standing start."""
        rules = self.rules
        if self.pace == "slow walk":
            return min(rules.slow_walk_move, self.move)
        return self._capped(rules.move_at(self.pace, self.move))

    @cached_property
    def top_points(self) -> int:
        """The movement points that he can work up to."""
        if not (self._runs and self.footing.on_skates and self.footing.footwear == "ice skates"):
            return self.points
        return max(self.points, self._capped(math.floor(self.move * exactly(self.rules.ice_skate_top_speed))))

    def points_after(self, last_turn: int) -> int:
        """Movement points in a turn that follows one with so many."""
        gained = last_turn + basic_move(self.footing.stats) if last_turn else 0
        return max(1, self.points, min(gained, self.top_points))

    @cached_property
    def cost(self) -> Fraction:
        cost = hex_cost(self.footing, uphill=self.uphill, headlong=self.headlong)
        return cost + (exactly(self.rules.backward_cost) - 1 if self.backward else 0)

    def hexes(self, points: int) -> int:
        """The hexes that he covers with a turn's movement points."""
        return max(1, points // self.cost)

    @cached_property
    def seconds_a_hex(self) -> Fraction:
        """The time to climb a hex."""
        rules, rise = self.rules, exactly(self.rise)
        if self.on_a_ladder and rise:
            return rise / exactly(rules.ladder_up if self.uphill else rules.ladder_down)
        return Fraction(max(1, math.ceil(rise * exactly(rules.climb_seconds))))

    @cached_property
    def can_crawl(self) -> bool:
        """Not up a climb, into uncut growth, or under water."""
        drowns = any(each.kind == "water" and each.move_cap for each in self.footing.surfaces.values())
        return self.on_foot and not self.barred and not drowns

    def each_turn(self, points: int) -> list[Hazard]:
        """The rolls that he makes in every turn of moving."""
        hexes, sprints = self.hexes(points), self.pace == "sprint"
        due: dict[Hazard, bool] = {
            "slip": self.slips and self.pace != "slow walk",
            "gear": (self.backward and self.footing.has_gear)
            or (sprints and self.footing.footwear == "snowshoes"),
            "headlong": self.headlong,
            "trip": any(each.trip_from and hexes >= each.trip_from for each in self._grounds),
        }
        return [hazard for hazard, is_due in due.items() if is_due]

    @cached_property
    def intervals(self) -> dict[Hazard, Fraction]:
        """The rolls that he makes now and then, with the yards between them."""
        found: dict[Hazard, Fraction] = {}
        if not self.on_foot or self.barred:
            return found
        if self.slips and self.pace == "slow walk":
            found["slow walk"] = 60 * exactly(self.slow_walk_minutes) * self.hexes(self.points)
        yards = [each.trip_every for each in self._grounds if each.trip_every]
        if yards and self.hexes(self.top_points) >= self.rules.running_from:
            found["mishap"] = exactly(min(yards))
        return found

    @cached_property
    def slips(self) -> bool:
        """Whether moving calls for slip rolls. Going forward, skis take ice as they do snow."""
        careful = self.backward or self.skids or self.rules.skis_slip_on_ice
        glides = self.footing.footwear == "skis" and not careful
        return any(not (glides and each.kind == "ice") for each in self.footing.slippery_grounds)

    @cached_property
    def slow_walk_minutes(self) -> float:
        return min(each.slow_walk_every or self._by_grade(each) for each in self.footing.slippery_grounds)

    def target(self, hazard: Hazard) -> int:
        footing, rules, stats = self.footing, self.rules, self.footing.stats
        dx = stats.character.dx
        match hazard:
            case "slip":
                return footing.slip_target + (rules.pace_bonuses.get(self.pace, 0) if self.on_foot else 0)
            case "slow walk":
                return footing.slip_target - footing.roll_modifier
            case "skid":
                return self._skid_target()
            case "gear":
                return footing.gear_target
            case "headlong":
                return dx + rules.headlong_roll + footing.roll_modifier
            case "trip":
                return dx + footing.roll_modifier
            case "mishap":
                return max(dx, stats.dx_based("Running")) + footing.roll_modifier
            case "climb":
                level = stats.dx_based("Climbing") + rules.climb_per_encumbrance * stats.encumbrance
                return level + (footing.roll_modifier if rules.climbing_feels_footing else 0)

    def continues(self, earlier: "Gait") -> bool:
        """Whether this is the same ground taken the same way, so that nothing marks the join."""
        return self is earlier or self._way == earlier._way

    @cached_property
    def fault(self) -> str | None:
        """Why his pace will not do: it gets him nowhere, or does not go with his manner."""
        if self.barred or not self.on_foot:
            return None
        if not self.points:
            return (
                f"{self.pace!r} gives no movement points: their Move here is {self.move}, and "
                f"{self.move} / {self.rules.pace_divisors[self.pace]} rounds down to 0. "
                "Choose a faster pace, or 'slow walk' out of combat."
            )
        if self.backward and self.pace == "sprint":
            return "They cannot sprint backward. Choose another pace, or go forward."
        if self.headlong and not self._runs:
            return "To take a slope headlong they must go forward, at the pace 'full' or 'sprint'."
        if self.skids and self.pace == "slow walk":
            return "They cannot skid from a slow walk. Choose another pace, or go forward."
        return None

    @property
    def _grounds(self) -> list[Ground]:
        return list(self.footing.hindrances.values())

    def _capped(self, move: int) -> int:
        return min(move, self.footing.move_cap or move)

    def _skid_target(self) -> int:
        footing, skills = self.footing, {each.skid_stand_in for each in self.footing.slippery_grounds}
        skill = skills.pop() if len(skills) == 1 else None
        level = footing.stats.skill(skill) if skill else None
        if level is None:
            return footing.slip_target
        balance = footing.stats.best_bonus(self.rules.balance)
        return max(footing.slip_target, level + balance + footing.roll_modifier)

    def _by_grade(self, ground: Ground) -> float:
        """Ground of one's own that names no interval takes that of the mildest grade as bad as it is."""
        grades = [self.rules.ground_named(name) for name in _GRADES]
        as_bad = (grade for grade in grades if (grade.fall_penalty or 0) <= (ground.fall_penalty or 0))
        return next(as_bad, grades[-1]).slow_walk_every or 1

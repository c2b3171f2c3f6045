"""The profile of a ski run, as tables of height, and one skier's speeds on it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Self

from pydantic import model_validator

from montecarlo.errors import InputError
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.movement.gait import exactly, shod_move, top_ski_speed
from montecarlo.gurps.movement.rules import SkiRules, WholeYards
from montecarlo.params.units import Yards
from montecarlo.scenario import Column, Params, Value, maximum, minimum, param, pick

MAX_SLOPES, MAX_YARDS = 200, 20_000


class Slope(Params):
    """An even length of a ski run."""

    yards: WholeYards = param(..., "Its length, along the snow", unit="yd", low=1, high=MAX_YARDS)
    drop: Yards = param(0, "How far it descends in all; 0 is level, and below 0 is uphill", unit="yd")
    brake: bool = param(False, "Whether they brake to a stop at its end, and then set off again")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.drop) > self.yards:
            raise InputError(f"A drop of {self.drop:g} yards is more than its length of {self.yards:,}.")
        return self


class Piste:
    """A run, yard by yard. `brake` is whether he stops at its end."""

    def __init__(self, profile: Sequence[Slope], *, brake: bool) -> None:
        ends = list(accumulate(slope.yards for slope in profile))
        self.length = ends[-1]
        marks = {end for end, slope in zip(ends, profile, strict=True) if slope.brake}
        # Where he means to stop.
        self.marks = sorted(marks | {self.length} if brake else marks)
        self.ends_in_a_stop = self.length in self.marks
        # The descent of each yard.
        self._drops = [drop for each in profile for drop in [exactly(each.drop) / each.yards] * each.yards]
        level = Fraction(0)
        # The whole yards of descent, and of ascent, from the top to each point.
        self._heights = [
            [
                math.floor(total)
                for total in accumulate((max(way * drop, level) for drop in self._drops), initial=level)
            ]
            for way in (1, -1)
        ]

    def next_mark(self, stops: Column) -> Column:
        return pick(stops, [*self.marks, self.length])

    def descent_and_ascent(self, start: Column, end: Value) -> list[Column]:
        return [pick(end, table) - pick(start, table) for table in self._heights]

    def coasts_to(self, end: Column) -> Column:
        """Whether the last yard before that point is level or rising."""
        return pick(maximum(end - 1, 0), [drop <= 0 for drop in self._drops])

    def own_speed(self, footing: Footing, rules: SkiRules, pace: str, yards: Value) -> Column:
        """How fast that pace takes him over the yard ahead, with no help from the slope."""
        moves = (rules.move_at(pace, shod_move(footing, rules, uphill=way)) for way in (False, True))
        level, uphill = (min(max(move, 1), top_ski_speed(footing, rules)) for move in moves)
        return pick(minimum(yards, self.length - 1), [uphill if drop < 0 else level for drop in self._drops])

"""The order in which the racers arrive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from montecarlo.errors import InputError
from montecarlo.gurps.scenarios.race.racer import Racer
from montecarlo.gurps.strategic.hexes import Marcher, StrategicMovement
from montecarlo.gurps.strategic.rules import Leg
from montecarlo.scenario import Column, Roller, all_of, any_of, lift, maximum, minimum, when, where, words

_MAX_TICKS = 1 << 50


@dataclass(frozen=True, eq=False)
class Finish:
    """How a race ended. Each list has a yes or no for every racer."""

    # Whether he was there before anyone else. In a dead heat nobody was.
    first: list[Column]
    # Whether he is one of the first two to arrive.
    meets: list[Column]
    dead_heat: Column
    # Whether two arrived, and the ticks between them.
    contested: Column
    lead: Column


def _rest_seconds(leg: Leg) -> Fraction:
    return Fraction(60 * leg.rest).limit_denominator(1000)


def ticks_a_second(racers: Sequence[Racer], moves: Sequence[int], hex_yards: int) -> int:
    """A division of the second in which every hex and rest takes a whole number, so that ties are exact."""
    legs = [(racer, leg) for racer in racers for leg in racer.route]
    halved = (max(1, half) for move in moves for half in (move // 2, math.ceil(move / 2)))
    speeds = {*(leg.pace or racer.pace for racer, leg in legs), *halved}
    times = [*(Fraction(hex_yards, speed) for speed in speeds), *(_rest_seconds(leg) for _, leg in legs)]
    ticks = math.lcm(*(time.denominator for time in times))
    if ticks * sum(leg.hexes * hex_yards + _rest_seconds(leg) for _, leg in legs) > _MAX_TICKS:
        raise InputError("The race has too many different paces and rests to time exactly. Use fewer.")
    return ticks


class FinishLine(StrategicMovement):
    """The rules of arrival. A marcher's state also holds `clock`, the time that he has taken, in ticks."""

    def race_a_hex(self, dice: Roller, who: Marcher, pace: int, leg: Leg, rests: bool, ticks: int) -> None:
        """One hex of the march, with any rest before it."""

        def ticks_at(speed: int) -> int:
            whole, part = divmod(self.rules.hex_yards * ticks, speed)
            if part:
                raise ValueError(f"the race's clock cannot time speed {speed} exactly")
            return whole

        with when(~self.has_collapsed(who)):
            if rests:
                who.state.clock += int(_rest_seconds(leg) * ticks)
                self.rest(dice, who, leg.rest)
            speed = self.speed(who, leg.pace or pace)
            who.state.clock += speed.map(ticks_at)
            self.cross_hex(dice, who, leg, speed)

    def finish(self, dice: Roller, racers: Sequence[Marcher]) -> Finish:
        """The order of arrival. Where more arrive together than can fight, lots are drawn."""
        clocks = [who.state.clock for who in racers]
        arrived = [~self.has_collapsed(who) for who in racers]
        earliest, leaders = _earliest(clocks, arrived)
        dead_heat = lift(sum(leaders) > 1)
        one = _by_lot(dice, leaders, "lots for first") if len(racers) > 2 else _first_of(leaders)
        later, followers = _earliest(clocks, [here & ~his for here, his in zip(arrived, one, strict=True)])
        other = _by_lot(dice, followers, "lots for second") if len(racers) > 2 else followers
        contested = any_of(followers)
        return Finish(
            first=[leads & ~dead_heat for leads in leaders],
            meets=[contested & (this | that) for this, that in zip(one, other, strict=True)],
            dead_heat=dead_heat,
            contested=contested,
            lead=where(contested, maximum(later - earliest, 0), 0),
        )

    def announce(self, dice: Roller, racers: Sequence[Marcher], finish: Finish, ticks: int) -> None:
        for who, first in zip(racers, finish.first, strict=True):
            state = who.state
            with when(self.has_collapsed(who)):
                dice.say(f"{who.name} has collapsed, and never reaches the prize point")
            with when(~self.has_collapsed(who)):
                dice.say(
                    f"{who.name} reaches the prize point{words(first, ('', ' first'))}, after "
                    f"{state.clock / ticks} s, with fatigue {state.fatigue}"
                )
        with when(finish.dead_heat):
            dice.say("it is a dead heat, so nobody gains the prize")


def _earliest(clocks: Sequence[Column], among: Sequence[Column]) -> tuple[Column, list[Column]]:
    last = maximum(*clocks)
    least = minimum(*(where(counts, clock, last) for counts, clock in zip(among, clocks, strict=True)))
    return least, [counts & (clock == least) for counts, clock in zip(among, clocks, strict=True)]


def _first_of(flags: Sequence[Column]) -> list[Column]:
    return [flag & all_of(~earlier for earlier in flags[:place]) for place, flag in enumerate(flags)]


def _by_lot(dice: Roller, flags: Sequence[Column], label: str) -> list[Column]:
    drawn = dice.choose(flags, label)
    return [flag & (drawn == place) for place, flag in enumerate(flags)]

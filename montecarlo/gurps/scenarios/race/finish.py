"""The order in which the racers arrive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from montecarlo.engine.language.state import CounterRef
from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.scenarios.race.racer import Racer
from montecarlo.gurps.strategic.hexes import Marcher, StrategicMovement
from montecarlo.gurps.strategic.rules import Leg
from montecarlo.scenario import (
    Column,
    Roller,
    State,
    Value,
    all_of,
    any_of,
    lift,
    maximum,
    minimum,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import Side, is_conditional, options_used, tactic_taken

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


class Entry(NamedTuple):
    """A racer's own parameters, with their key and the side whose goal he shares."""

    racer: Racer
    key: str
    side: Side


def _seconds(minutes: float) -> Fraction:
    return Fraction(60 * minutes).limit_denominator(1000)


class FinishLine(StrategicMovement):
    """The rules of arrival. A marcher's state also holds `clock`, the time that he has taken, in ticks."""

    def ticks_a_second(self, racers: Sequence[Racer], stats: Sequence[Stats]) -> int:
        """A division of the second in which every hex and rest takes a whole number, so ties are exact."""
        rules, times, longest = self.rules, set[Fraction](), Fraction(0)
        for racer, own in zip(racers, stats, strict=True):
            chosen_rest = _seconds(0 if racer.rests is False else rules.rest_per_fatigue)
            for leg in racer.route:
                move = self.move_on(leg, own)
                paces = [leg.pace] if leg.pace else self._paces(racer, own)
                speeds = {min(pace, move + rules.most_over_move) for pace in paces}
                speeds |= {max(1, move // 2), math.ceil(move / 2)}
                times |= {
                    chosen_rest,
                    _seconds(leg.rest),
                    *(Fraction(rules.hex_yards, each) for each in speeds),
                }
                longest += leg.hexes * (rules.hex_yards + chosen_rest) + _seconds(leg.rest)
        ticks = math.lcm(*(time.denominator for time in times))
        if ticks * longest > _MAX_TICKS:
            raise InputError("The race has too many different paces and rests to time exactly. Use fewer.")
        return ticks

    def race_a_hex(
        self, s: State, dice: Roller, who: Marcher, entry: Entry, leg: Leg, rests: bool, ticks: int
    ) -> None:
        """One hex of the march, with any rest before it. He sees nothing of the others until he arrives."""
        racer = entry.racer

        def ticks_at(speed: int) -> int:
            whole, part = divmod(self.rules.hex_yards * ticks, speed)
            if part:
                raise ValueError(f"the race's clock cannot time speed {speed} exactly")
            return whole

        def halt(minutes: float) -> None:
            who.state.clock += int(_seconds(minutes) * ticks)
            self.rest(dice, who, minutes)

        def sight() -> dict[str, Value]:
            return {
                "fatigue": who.state.fatigue,
                "hexes_left": sum(each.hexes for each in racer.route) - s.steps,
                "seconds": who.state.clock / ticks,
                "slowed": self.is_slowed(who),
                "slope": leg.slope,
                **({} if isinstance(who.state.injury, CounterRef) else {"injury": who.state.injury}),
            }

        choose = partial(tactic_taken, dice, sees=sight, side=entry.side, who=who.name)
        with when(self.is_marching(who)):
            if rests:
                halt(leg.rest)
            with when(who.state.fatigue > 0), when(choose(f"{entry.key}.rests", racer.rests)):
                if possible():
                    halt(self.rules.rest_per_fatigue)
            paces = self._paces(racer, who.stats)
            legal = {pace: self.speed(who, pace, leg) >= pace for pace in paces[1:]}
            pace = leg.pace or choose(f"{entry.key}.pace", racer.pace, options=paces, legal=legal)
            speed = self.speed(who, pace, leg)
            who.state.clock += speed.map(ticks_at)
            self.cross_hex(dice, who, leg, speed)

    def _paces(self, racer: Racer, stats: Stats) -> Sequence[int]:
        if is_conditional(racer.pace):
            return range(1, stats.move + self.rules.most_over_move + 1)
        return options_used(racer.pace)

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

"""The rules of strategic movement, hex by hex, for any scenario in which someone marches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from montecarlo.errors import Fault, Faults, InputError
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.character.injury import count_injury
from montecarlo.gurps.rolls import SuccessRoll, success_roll
from montecarlo.gurps.strategic.going import move_on
from montecarlo.gurps.strategic.rules import Leg, MarchRules
from montecarlo.scenario import (
    Column,
    Counter,
    Roller,
    Scenario,
    State,
    Value,
    lift,
    maximum,
    members,
    minimum,
    param,
    when,
    where,
    words,
)


@dataclass(frozen=True, eq=False)
class Marcher:
    """One marcher. `name` is for stories. `label` keys his dice, so renaming him does not change his luck."""

    name: str
    label: str
    stats: Stats
    state: State

    @property
    def is_out(self) -> Column:
        """Whether an earlier scene has put him out."""
        return lift("out" in self.state and self.state.out)


class StrategicMovement(Scenario):
    """The rules of marching. Each method is one rule, so that a subclass can replace just that one."""

    rules: MarchRules = MarchRules()
    environment: str = param("", 'The Survival specialty that suits the country, such as "Woodlands"')

    def fresh_marcher(self) -> dict[str, Any]:
        return {"fatigue": 0, "was_slowed": False, "injury": Counter()}

    def is_slowed(self, who: Marcher) -> Column:
        if self.rules.fatigue_edition == 3:
            return self._tires(who) & (self._left(who) <= self.rules.half_move_at)
        return self._tires(who) & (self._left(who) * self.rules.low_pool_divisor < who.stats.fp)

    def has_collapsed(self, who: Marcher) -> Column:
        return self._tires(who) & (self._left(who) <= self._collapse_limit) & ~who.is_out

    def is_marching(self, who: Marcher) -> Column:
        return ~self.has_collapsed(who) & ~who.is_out

    def move_on(self, leg: Leg, stats: Stats) -> int:
        """His Move on this leg, before fatigue."""
        if (leg, stats) not in self._moves:
            self._moves[leg, stats] = move_on(leg, stats, self.rules)
        return self._moves[leg, stats]

    def current_move(self, who: Marcher, leg: Leg) -> Column:
        move = self.move_on(leg, who.stats)
        halved = max(1, move // 2) if self.rules.fatigue_edition == 3 else math.ceil(move / 2)
        return where(self.is_slowed(who), halved, move)

    def speed(self, who: Marcher, pace: Value, leg: Leg) -> Column:
        """His pace, or as near to it as he can go."""
        over_move = where(self.is_slowed(who), 0, self.rules.most_over_move)
        return minimum(pace, self.current_move(who, leg) + over_move)

    def rest(self, dice: Roller, who: Marcher, minutes: Value) -> None:
        rate = who.stats.best_bonus(self.rules.rests_faster) or 1
        recovered = (lift(minutes) * rate + 1e-9) // self.rules.rest_per_fatigue
        who.state.fatigue = maximum(who.state.fatigue - recovered, 0)
        dice.say(f"{who.name} rests for {lift(minutes)} minutes, to fatigue {who.state.fatigue}")

    def cross_hex(self, dice: Roller, who: Marcher, leg: Leg, speed: Column) -> None:
        """One HT roll, and one more for each level of uphill, all at the target that he enters with."""
        rules = self.rules
        target = who.stats.ht_roll + rules.bonus_per_slower * (self.current_move(who, leg) - speed)
        if rules.terrain_modifies == "ht":
            target += self.terrain_modifier(leg)
        for number in range(1, 1 + rules.rolls_per_hex + rules.rolls_per_uphill * max(leg.slope, 0)):
            with when(self.is_marching(who)):
                label = f"{who.label} HT roll {number}"
                roll = success_roll(dice, target, label, rules=rules, who=who.name, to=f"hold pace {speed}")
                with when(roll.failed & self._tires(who)):
                    self.tire(dice, who)
                with when(roll.fumbled):
                    self.stumble(dice, who, leg, roll, f"{who.label} DX roll {number}")

    def tire(self, dice: Roller, who: Marcher) -> None:
        who.state.fatigue += self.rules.fatigue_per_failure
        who.state.was_slowed |= self.is_slowed(who)
        plight = maximum(self.is_slowed(who), 2 * self.has_collapsed(who))
        dice.say(f", and tires to fatigue {who.state.fatigue}")
        dice.say(words(plight, ("", ": half Move", ": collapse")))

    def stumble(self, dice: Roller, who: Marcher, leg: Leg, fumble: SuccessRoll, label: str) -> None:
        """After a critical failure, a DX roll against injury."""
        rules, stats = self.rules, who.stats
        target = stats.character.dx + rules.per_downhill * max(-leg.slope, 0)
        if stats.learned("Hiking") is None:
            target += rules.no_hiking
        if stats.learned("Survival") is None:
            target += rules.no_survival
        if self.environment and stats.learned(f"Survival ({self.environment})") is not None:
            target += rules.right_survival
        if rules.terrain_modifies == "injury":
            target += self.terrain_modifier(leg)
        against = target - fumble.missed_by // rules.stumble_margin
        roll = success_roll(dice, against, label, rules=rules, who=f"{who.name} stumbles and", to="land well")
        with when(roll.failed):
            count_injury(who.state, rules.stumble_injury)
            dice.say(f", and takes {rules.stumble_injury} injury")

    def terrain_modifier(self, leg: Leg) -> int:
        return self.rules.road_modifier if leg.on_road else self.rules.terrains.find(leg.terrain, "terrain")

    def route_faults(self, key: str, route: Sequence[Leg], pace: int, party: Sequence[Stats]) -> list[Fault]:
        """What the rules forbid in a route and a pace, each under its key with `key` before it."""
        faults = Faults()
        move = max(stats.move for stats in party)
        fastest = move + self.rules.most_over_move
        too_fast = f"is too fast: with Move {move} the pace runs from 1 to {fastest}."
        if pace > fastest and any(leg.pace is None for leg in route):
            faults.append(f"{key}pace: {pace} {too_fast}")
        for number, leg in enumerate(route, start=1):
            if leg.pace is not None and leg.pace > fastest:
                faults.append(f"{key}route.{number}.pace: {leg.pace} {too_fast}")
            if abs(leg.slope) > self.rules.steepest:
                faults.append(
                    f"{key}route.{number}.slope: steepness {abs(leg.slope)} is a cliff, which is climbed and "
                    f"not marched. A slope runs from -{self.rules.steepest} to {self.rules.steepest}."
                )
            try:
                self.terrain_modifier(leg.replace({"road": False}) if leg.road else leg)
            except InputError as error:
                hint = "Others can be added to rules.terrains."
                faults.append(type(error)(f"{key}route.{number}.terrain: {error} {hint}"))
            with faults.under(f"{key}route.{number}.ground"):
                for stats in party:
                    self.move_on(leg, stats)
        return faults

    def marcher_notes(self, name: str, stats: Stats, route: Sequence[Leg]) -> list[str]:
        """What of his sheet does not count on the march."""
        notes = stats.notes(name) + stats.caveats(name, "fatigue")
        if stats.character.from_sheet is not None and stats.fp > 0 and self.rules.fatigue_edition == 3:
            notes.append(
                f"The sheet of {name} is fourth edition, but fatigue comes off their ST, as in the third. "
                f"To spend their {stats.fp} FP instead, set rules.fatigue_edition = 4."
            )
        suited = self.environment and stats.learned(f"Survival ({self.environment})") is not None
        if stats.learned("Survival") is not None and not suited:
            country = (
                f"is not for {self.environment!r}" if self.environment else "has no `environment` to suit"
            )
            notes.append(f"The Survival of {name} {country}, so it earns no bonus.")
        if self.starts_collapsed(stats, 0):
            pool = self._pool(stats)
            notes.append(f"With only {pool} to spend on fatigue, {name} collapses before the first hex.")
        if (footwear := stats.character.footwear) != "boots" and any(leg.ground is None for leg in route):
            notes.append(f"The {footwear} of {name} count only on a leg that has a `ground`.")
        moves = [
            f"{self.move_on(leg, stats)} on {' and '.join(members(leg.ground))}"
            for leg in route
            if leg.ground is not None
        ]
        if moves:
            notes.append(
                f"The Move of {name} on the march is assumed to be {', '.join(dict.fromkeys(moves))}."
            )
        return notes

    def starts_collapsed(self, stats: Stats, fatigue: int) -> bool:
        return stats.fp > 0 and self._pool(stats) - fatigue <= self._collapse_limit

    def _tires(self, who: Marcher) -> bool:
        return who.stats.fp > 0

    def _left(self, who: Marcher) -> Column:
        return lift(self._pool(who.stats) - who.state.fatigue)

    def _pool(self, stats: Stats) -> int:
        return stats.character.st if self.rules.fatigue_edition == 3 else stats.fp

    @cached_property
    def _moves(self) -> dict[tuple[Leg, Stats], int]:
        return {}

    @property
    def _collapse_limit(self) -> int:
        return self.rules.collapse_at if self.rules.fatigue_edition == 3 else self.rules.collapse_at_fp

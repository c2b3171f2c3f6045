"""gurps.race: marchers make for the prize point, and the first two there fight."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from string import ascii_lowercase
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from montecarlo.engine.program.program import MAX_STEPS
from montecarlo.errors import Fault, InputError, InputWarning, prefixed, raise_any, under_key
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.combat.fighter import Fighter
from montecarlo.gurps.combat.lineup import Turn, all_out, turn_order
from montecarlo.gurps.scenarios.race.arena import Arena, Contender, Contenders
from montecarlo.gurps.scenarios.race.finish import Entry, Finish, FinishLine
from montecarlo.gurps.scenarios.race.metrics import race_metrics
from montecarlo.gurps.scenarios.race.racer import FINE_BLADE, Prize, Racer, RaceRules, Rival
from montecarlo.gurps.strategic.hexes import Marcher
from montecarlo.gurps.strategic.rules import Leg
from montecarlo.params.names import fold
from montecarlo.params.units import WholeSeconds
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    any_of,
    lift,
    param,
    when,
    words,
)
from montecarlo.scenario.party import OTHER, Member, Side, options_used, told_apart

MAX_OTHERS = 6
_MEETING, _FIGHT = "the meeting", "the fight"


class Race(FinishLine, Arena):
    """A race to the prize point, and the fight there. The default is Joe, who sees his opponent run."""

    scenario_name: ClassVar = "gurps.race"
    main_parameters: ClassVar = (
        "a.pace",
        "b.pace",
        "a.st",
        "a.ht",
        "a.route.1.hexes",
        "b.route.1.hexes",
        "fight",
        "rules.fatigue_edition",
        "rules.fatigue_weakens_blows",
    )
    to_shrink: ClassVar = (
        'To shrink it, set fight = false or rules.wounds = "simple", or use fewer hexes or HP.'
    )

    rules: RaceRules = RaceRules()
    a: Racer = param(Racer(name="Joe"), "One racer")
    b: Rival = param(Rival(name="the rival"), "The opponent")
    others: Annotated[tuple[Rival, ...], Field(max_length=MAX_OTHERS)] = param(
        (), "Any more racers, whom the metrics call c, d and so on"
    )
    prize: Prize | None = param(
        None,
        "Overrides on the first there, in place of a blade of sw+3 cut; an empty table is no prize",
        kind="assumed",
    )
    fight: bool = param(True, "Whether the first two there fight; if not, the first there wins")
    ground: OneOrMany[str] = param(
        "firm", "What they fight on: one kind, or a mix", names_from="rules.grounds"
    )
    max_seconds: WholeSeconds = param(
        120, "When the fight is cut off as unfinished", unit="s", low=1, high=MAX_STEPS, kind="limit"
    )

    def start(self, dice: Roller) -> Mapping[str, Any]:
        flags = dict.fromkeys(("first", "slowed", "collapsed"), False)
        # Injury need be remembered only if it is carried into a fight.
        marcher = {**self.fresh_marcher(), "clock": 0, **({"injury": 0} if self.fight else {})}
        return {
            "racers": [{**marcher, "fatigue": racer.fatigue} for racer in self._racers],
            "results": [
                {**flags, "seconds": Counter(), "fatigue": Counter(), "injury": Counter()}
                for _ in self._racers
            ],
            **{side: [self.absent(me) for me in self._sides[side]] for side in self._sides},
            **dict.fromkeys(("met", "tie", "fought", "a_won_the_tie"), False),
            "lead": Counter(),
            "fight_seconds": Counter(),
        }

    def step(self, s: State, dice: Roller) -> None:
        """A hex for everyone still on his way; then the meeting; then a second of the fight."""
        if s.stage == _MEETING:
            self.meet(s, dice)
        elif s.stage == _FIGHT:
            s.fight_seconds += 1
            self.fight_for_the_prize(s, dice, self._sides, self._order)
        else:
            for who, entry, hex_ in zip(self._marchers(s), self._entries, s.stage, strict=True):
                if hex_:
                    leg, rests = hex_
                    self.race_a_hex(s, dice, who, entry, leg, rests, self._ticks)

    def meet(self, s: State, dice: Roller) -> None:
        """Who came when, and in what state. After this the march is no longer needed, so it is cleared."""
        marchers = self._marchers(s)
        finish = self.finish(dice, marchers)
        self.announce(dice, marchers, finish, self._ticks)
        s.met, s.tie, s.fought = True, finish.dead_heat, finish.contested & self.fight
        s.lead += finish.lead / self._ticks
        for who, result, first in zip(marchers, s.results, finish.first, strict=True):
            result.first, result.collapsed = first, self.has_collapsed(who)
            result.slowed = who.state.was_slowed | self.is_slowed(who)
            result.seconds += who.state.clock / self._ticks
            result.fatigue += who.state.fatigue
        if self.fight:
            with when(s.fought):
                self.square_up(s, dice, finish)
            for state, result in zip(s.racers, s.results, strict=True):
                result.injury += state.injury
                state.injury = 0
        for state in s.racers:
            state.fatigue, state.was_slowed, state.clock = 0, False, 0

    def square_up(self, s: State, dice: Roller, finish: Finish) -> None:
        """The first there takes the prize and rests until the next comes."""
        marchers = self._marchers(s)
        for who, first in zip(marchers, finish.first, strict=True):
            with when(first):
                dice.say(f"{who.name} takes the prize" if self._prize else "")
                self.rest(dice, who, finish.lead / (60 * self._ticks))
        for side, contenders in self._sides.items():
            for me, state in zip(contenders, s[side], strict=True):
                who, first = marchers[me.racer], finish.first[me.racer]
                # Of the two who meet, the one listed earlier takes side a.
                foe_is_earlier = any_of(finish.meets[: me.racer])
                his_side = foe_is_earlier if side == "b" else ~foe_is_earlier
                with when(finish.meets[me.racer] & his_side & (me.prized is None or first == me.prized)):
                    slowed = self.is_slowed(who)
                    self.enter(me, state, fatigue=who.state.fatigue, injury=who.state.injury, slowed=slowed)
                    dice.say(
                        f"{me.name} squares up with {state.hp} HP{words(slowed, ('', ', still slowed'))}"
                    )
        places = [
            sum(me.racer * ~state.out for me, state in zip(self._sides[side], s[side], strict=True))
            for side in self._sides
        ]
        s.a_won_the_tie = self.toss(dice, self._order, [words(place, self._names) for place in places])

    def finished(self, s: State) -> Column:
        return lift(s.met & (all_out(s.a) | all_out(s.b)))

    def step_limit(self) -> int:
        return len(self._hexes) + 1 + (self.max_seconds if self.fight else 0)

    def stage(self, step: int) -> Hashable:
        return (
            self._hexes[step] if step < len(self._hexes) else _MEETING if step == len(self._hexes) else _FIGHT
        )

    def moment(self, step: int) -> str:
        hexes = len(self._hexes)
        return (
            f"hex {step + 1}"
            if step < hexes
            else "prize point"
            if step == hexes
            else f"second {step - hexes}"
        )

    def metrics(self, s: State) -> Mapping[str, Metric]:
        names = dict(zip(ascii_lowercase, self._names, strict=False))
        wins = {key: self._wins(s, place) for place, key in enumerate(names)}
        return race_metrics(s, names, wins, self.finished(s), self.max_seconds)

    def timelines(self, s: State) -> Mapping[str, Metric]:
        figures = {"undecided": Metric(~self.finished(s), "the chance that it is still undecided")}
        for key, who, result in zip(ascii_lowercase, self._marchers(s), s.results, strict=False):
            figures[f"{key}_march_fatigue"] = Metric(
                who.state.fatigue + result.fatigue, f"{who.name}'s fatigue on the march"
            )
        return figures

    def tactics_goal(self) -> Mapping[str, Any]:
        rivals = ascii_lowercase[1 : len(self._racers)]
        return {"maximize": {"a_wins": 1, **{f"{key}_wins": -1 for key in rivals}}}

    def notes(self) -> Sequence[str]:
        racers = zip(self._names, self._stats, (racer.route for racer in self._racers), strict=True)
        notes = [note for each in racers for note in self.marcher_notes(*each)]
        notes += self._collapses()
        if not self.fight:
            return notes
        gains = ", ".join(f"{key} = {value}" for key, value in self._prize.items())
        notes.append(
            f"The prize is assumed to be {gains}." if gains else "The first there gains only a rest."
        )
        if self.others:
            notes.append("Only the first two to arrive fight. The rest take no part.")
        if self.rules.fatigue_edition == 4 and self.rules.wounds == "simple":
            notes.append("Under simple wounds, low FP does not halve Dodge.")
        notes += self.fighter_notes(self._sides)
        for me in (*self._sides["a"], *self._sides["b"]):
            base = me.fighter.weapon.damage.base
            outright = me.fighter.swing if base == "sw" else me.fighter.thrust
            if self.rules.fatigue_weakens_blows and (not base or outright):
                notes.append(f"The damage of {me.name} is given outright, so fatigue does not weaken it.")
        return list(dict.fromkeys(notes))

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        return {"prize": self._prize}

    @model_validator(mode="after")
    def _check(self) -> Self:
        faults: list[Fault] = []
        for key, racer, stats in zip(self._keys, self._racers, self._stats, strict=True):
            faults += self.route_faults(f"{key}.", racer.route, max(options_used(racer.pace)), [stats])
            if (hexes := sum(leg.hexes for leg in racer.route)) + self.max_seconds >= MAX_STEPS:
                faults.append(f"{key}.route: {hexes:,} hexes and the fight are past {MAX_STEPS:,} steps.")
            if racer.injury >= stats.hp:
                faults.append(f"{key}.injury: with {racer.injury} HP lost they are in no state to race.")
            if any((number or 1) > 1 for number in options_used(racer.tactics.first_target)):
                faults.append(f"{key}.tactics.first_target: they meet only one foe.")
        raise_any(faults)
        _ = self._ticks, self._sides, self._with_prize(self.a)
        for note in self._collapses():
            warnings.warn(note, InputWarning, stacklevel=2)
        return self

    def _collapses(self) -> list[str]:
        return [
            f"With {key}.fatigue = {racer.fatigue}, {name} has collapsed before the race begins."
            for key, name, racer, stats in zip(
                self._keys, self._names, self._racers, self._stats, strict=True
            )
            if racer.fatigue and self.starts_collapsed(stats, racer.fatigue)
        ]

    def _wins(self, s: State, racer: int) -> Column:
        """He is first and unchallenged, or the only one left in the fight."""
        last_standing = (
            ~state.out & all_out(s[OTHER[side]])
            for side, contenders in self._sides.items()
            for me, state in zip(contenders, s[side], strict=True)
            if me.racer == racer
        )
        return any_of([s.results[racer].first & ~s.fought, *last_standing])

    def _marchers(self, s: State) -> list[Marcher]:
        # The labels are the march's, so that a racer meets the same luck as he would there.
        return [
            Marcher(name, f"member {place + 1}", self._stats[place], s.racers[place])
            for place, name in enumerate(self._names)
        ]

    def _with_prize(self, racer: Racer) -> Fighter:
        fighter = Fighter(**{name: getattr(racer, name) for name in Fighter.model_fields})
        if "fatigue" in map(fold, self._prize):
            raise InputError("prize.fatigue: Their fatigue is the march's, and only their rest restores it.")
        try:
            hash(self._prize)
        except TypeError:
            raise InputError("prize: Each of its values must be a number, text or a list of names.") from None
        try:
            return fighter.replace(self._prize)
        except InputError as error:
            raise prefixed("prize.", error) from None

    def _contender(self, place: int, prized: bool | None) -> Contender:
        racer, key = self._racers[place], self._keys[place]
        fighter = self._with_prize(racer) if prized else racer
        his_key = f"{key}, with the prize" if prized else key
        ground, ground_key = (
            (self.ground, "ground") if fighter.ground is None else (fighter.ground, f"{key}.ground")
        )
        footings = self.footings(fighter, ground, ground_key, his_key)
        footings[0].require_standing_room(ground_key, self._names[place])
        member = Member(fighter, key, ascii_lowercase[place], self._names[place])
        with under_key(his_key):
            me = Contender(member, footings, self.rules)
        me.racer, me.prized, me.cause = place, prized, self._entries[place].side
        return me

    @property
    def _prize(self) -> Mapping[str, Any]:
        return FINE_BLADE if self.prize is None else self.prize

    @property
    def _racers(self) -> list[Racer]:
        return [self.a, self.b, *self.others]

    @property
    def _keys(self) -> list[str]:
        return ["a", "b", *(f"others.{number + 1}" for number in range(len(self.others)))]

    @property
    def _entries(self) -> list[Entry]:
        """Everyone else wants to stop the first racer."""
        keyed = zip(self._racers, self._keys, strict=True)
        return [Entry(racer, key, "a" if key == "a" else "b") for racer, key in keyed]

    @cached_property
    def _names(self) -> list[str]:
        return told_apart([racer.name for racer in self._racers], ascii_lowercase[: len(self._racers)])

    @cached_property
    def _stats(self) -> list[Stats]:
        stats = []
        for key, racer in zip(self._keys, self._racers, strict=True):
            with under_key(key):
                stats.append(Stats(racer, self.rules))
        return stats

    @cached_property
    def _ticks(self) -> int:
        return self.ticks_a_second(self._racers, self._stats)

    @cached_property
    def _hexes(self) -> list[tuple[tuple[Leg, bool] | None, ...]]:
        """For each step of the march, each racer's leg and whether he rests first; None once he is there."""
        routes = [
            [(leg, not number and leg.rest > 0) for leg in racer.route for number in range(leg.hexes)]
            for racer in self._racers
        ]
        return list(zip_longest(*routes))

    @cached_property
    def _sides(self) -> Contenders:
        places = range(len(self._racers) if self.fight else 0)
        by_side: dict[Side, range] = {"a": places[:-1], "b": places[1:]}
        ways = (False, True) if self._prize else (None,)
        return {
            side: [self._contender(place, way) for place in by_side[side] for way in ways] for side in by_side
        }

    @cached_property
    def _order(self) -> list[Turn]:
        return turn_order(self._sides, "quickest")

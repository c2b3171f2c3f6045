"""adnd.tunnel: one caver or a party, through stretches of tight passage."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from montecarlo.adnd.character import MAX_IN_PARTY, Arm, Character, Stats, party_stats
from montecarlo.adnd.lengths import Size, exact, in_words
from montecarlo.adnd.rules import MAX_STRETCHES, Passage, Rolled, TunnelRules
from montecarlo.adnd.tight_places import (
    ARMOUR,
    CRAWLING,
    NOTHING,
    PACK,
    POSTURE_WORDS,
    PRONE,
    STOOPING,
    UPRIGHT,
    Dimension,
    TightPlaces,
)
from montecarlo.errors import raise_any
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    Value,
    all_of,
    any_of,
    lift,
    maximum,
    minimum,
    param,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import by_name, is_conditional, numbered

_MAX_SHED = {"armour": ARMOUR, "pack": PACK, "nothing": NOTHING}
_MAX_NOTES = 12
# What is remembered of each caver, with the words that follow "the chance that he".
_MISHAPS = {
    "stuck": "is stuck",
    "armour_off": "must take off armour",
    "pack_off": "must take off a pack",
    "stooped": "must stoop somewhere",
    "crawled": "must go on hands and knees somewhere",
    "slithered": "must lie prone somewhere",
    "weapon_barred": "cannot use the main weapon somewhere",
    "unarmed": "cannot use any weapon somewhere",
}


CAVER = Character(armour="chain mail", spare_weapons=("dagger",))
CAVE = (
    Passage(width=5, height="1d4+3", length=120),
    Passage(width=3, height="1d3+1", length="2d4x10"),
    Passage(width="2d6+20 in", height="2d6+10 in", length=15),
)


class Tunnel(TightPlaces):
    """An AD&D cave of low and narrow stretches. The default is a man in chain mail, and random sizes."""

    scenario_name: ClassVar = "adnd.tunnel"
    main_parameters: ClassVar = (
        "character.race",
        "character.armour",
        "path.1.width",
        "path.1.height",
        "path.1.length",
        "exploring",
        "rules.armour_widens",
    )
    step_name: ClassVar = "stretch"
    to_shrink: ClassVar = "To shrink it, send fewer characters together, or roll fewer of the sizes."

    rules: TunnelRules = TunnelRules()
    character: OneOrMany[Character] = param(
        CAVER, f"Who goes: one character, or a list of up to {MAX_IN_PARTY}"
    )
    path: Annotated[tuple[Passage, ...], Field(min_length=1, max_length=MAX_STRETCHES)] = param(
        CAVE, "The stretches of tunnel, in order"
    )
    when_one_is_stuck: Literal["halt", "leave him"] = param(
        "halt", "What a party does: stop there, or go on without that member"
    )
    exploring: bool = param(True, "Whether a movement rate is so many feet a turn, rather than a round")

    def start(self, dice: Roller, carried: Sequence[Any] | None = None) -> Mapping[str, Any]:
        """`carried` says whether each member is `out`, after an earlier scene."""
        party = [dict[str, Value].fromkeys([*_MISHAPS, "stripped"], False) for _ in self._stats]
        for state, each in zip(party, carried or (), strict=False):
            state |= {"out": each.out} if possible(each.out) else {}
        return {"party": party, "rounds": Counter(), "feet": Counter()}

    def step(self, s: State, dice: Roller) -> None:
        """One stretch."""
        width, height = (self._rolled(dice, s.stage, name) for name in ("width", "height"))
        dice.say(f"the tunnel is {width} wide and {height} high")
        party = list(zip(self._stats, s.party, strict=True))
        sheds = [self._try_for_size(dice, s, place, width, height) for place in range(len(party))]
        with when(~self._stopped(s)):
            dice.say(self._weapons_with_room(width, height))
            slowness, strips = [], []
            for (who, state), shed in zip(party, sheds, strict=True):
                with when(_is_going(state)) as going:
                    strips.append(going & (shed == ARMOUR) & ~state.stripped)
                    slowness.append(where(going, self._enter(dice, who, state, shed, height), 0))
                    self._try_weapons(dice, who, state, width, height)
            length = self._rolled(dice, s.stage, "length")
            feet = maximum(length.total, 0) * float(length.size.unit)
            rounds = feet * maximum(*slowness) + any_of(strips) * self.rules.strip_rounds
            s.rounds += rounds
            s.feet += feet
            dice.say(f"{feet} ft of it takes {rounds} {words(abs(rounds - 1) < 1e-9, ('rounds', 'round'))}")

    def finished(self, s: State) -> Column:
        return self._stopped(s) | lift(s.steps >= len(self.path))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        alone, party = len(self._stats) == 1, list(s.party)
        out = [(s.steps >= len(self.path)) & ~self._stopped(s) & _is_going(state) for state in party]
        everyone = any_of(out) & ~any_of(state.stuck for state in party)
        cut_short = "The mean includes trips cut short where someone is stuck."
        metrics = {
            "through": Metric(
                everyone, f"the chance that {'the character' if alone else 'everyone'} gets through"
            ),
            "rounds": Metric(
                s.rounds, "time on the way", unit="rounds", caveat=cut_short, caveat_about="stuck"
            ),
            "feet": Metric(s.feet, "the distance covered", unit="ft"),
        }
        for name, mishap in _MISHAPS.items():
            anyone = any_of(state[name] for state in party)
            metrics[name] = Metric(
                anyone, f"the chance that {'the character' if alone else 'anyone'} {mishap}"
            )
        metrics["anyone_through"] = Metric(any_of(out), "the chance that anyone gets through")
        if alone:
            return metrics
        for place, (who, state) in enumerate(zip(self._stats, party, strict=True)):
            key = f"member{place + 1}"
            metrics[f"{key}_through"] = Metric(out[place], f"the chance that {who.name} gets through")
            for name, mishap in _MISHAPS.items():
                metrics[f"{key}_{name}"] = Metric(state[name], f"the chance that {who.name} {mishap}")
        return by_name(metrics, numbered(who.name for who in self._stats))

    def step_limit(self) -> int:
        return len(self.path)

    def tactics_goal(self) -> Mapping[str, Any]:
        return {"maximize": "through", "then_minimize": "rounds"}

    def stage(self, step: int) -> Passage:
        return self.path[step]

    def notes(self) -> Sequence[str]:
        certain = list(self._certainties())
        if len(certain) > _MAX_NOTES:
            certain[_MAX_NOTES:] = [
                f"There are {len(certain) - _MAX_NOTES:,} more such places: a story tells them all."
            ]
        return [*(doubt for who in self._stats for doubt in who.doubts()), *certain]

    def rounds_a_foot(self, who: Stats, posture: int, *, armoured: bool) -> float:
        rate = who.move(armoured=armoured) * exact(self.effects(posture).rate)
        return float((self.rules.rounds_per_turn if self.exploring else 1) / rate)

    @model_validator(mode="after")
    def _check(self) -> Self:
        raise_any([fault for who in self._stats for fault in who.faults()])
        return self

    def _rolled(self, dice: Roller, passage: Passage, name: str) -> Rolled:
        size = Size.of(getattr(passage, name))
        return Rolled(size, lift(size.dice.min) if size.is_fixed else dice.roll(size.dice, name))

    def _try_for_size(self, dice: Roller, s: State, place: int, width: Rolled, height: Rolled) -> Column:
        """What he must take off here. If that is more than he will, he is stuck."""
        who, state = self._stats[place], s.party[place]
        shed = maximum(
            width.map(lambda size: self.must_shed(who, "width", size)),
            height.map(lambda size: self.must_shed(who, "height", size)),
        )
        most = lift(_most_shed(who))
        if is_conditional(who.character.tactics.sheds):
            with when(_is_going(state) & (shed > NOTHING) & (shed <= ARMOUR)) as asked:
                seen = {
                    "armour_must_go": shed == ARMOUR,
                    "stretches_left": len(self.path) - s.steps,
                    "height": height.map(float),
                    "width": width.map(float),
                    **{name: state[name] for name in ("armour_off", "pack_off", "stripped")},
                    "number": place + 1,
                    "others_stuck": sum(each.stuck for each in s.party),
                }
                way = dice.decide(f"{who.key}.tactics.sheds", list(_MAX_SHED), sees=seen, who=who.name)
                most = where(asked, pick(way.place, list(_MAX_SHED.values())), ARMOUR)
        with when(_is_going(state) & (shed > most)):
            state.stuck = True
            rooms = [self._least_room(who, each) for each in (NOTHING, PACK, ARMOUR)]
            dice.say(f"{who.name} is stuck: {words(most, rooms)}")
        return shed

    def _enter(self, dice: Roller, who: Stats, state: State, shed: Column, height: Rolled) -> Column:
        """Note how he goes, and give the rounds that a foot takes him."""
        posture, stripped = height.map(lambda size: self.posture(who, size)), shed == ARMOUR
        state.stripped = stripped & (self.rules.strip_rounds > 0)
        state.armour_off |= stripped
        state.pack_off |= (shed >= PACK) & (who.character.pack > 0)
        for name, stance in (("stooped", STOOPING), ("crawled", CRAWLING), ("slithered", PRONE)):
            state[name] |= posture == stance
        dice.say(f"{who.name} goes {words(posture, POSTURE_WORDS)}")
        dice.say(words(shed, ("", ", dragging the pack", f", with the {_baggage(who, ARMOUR)} off", "")))
        bare, clad = (
            pick(posture, [self.rounds_a_foot(who, each, armoured=armoured) for each in range(PRONE + 1)])
            for armoured in (False, True)
        )
        return where(stripped, bare, clad)

    def _try_weapons(self, dice: Roller, who: Stats, state: State, width: Rolled, height: Rolled) -> None:
        def serves(arm: Arm) -> Column:
            wide_enough = width.map(lambda size: self.serves(who, arm, "width", size))
            return wide_enough & height.map(lambda size: self.serves(who, arm, "height", size))

        serving = [serves(arm) for arm in who.arms]
        state.weapon_barred |= ~serving[0]
        state.unarmed |= ~any_of(serving)
        for arm, fits in zip(who.arms, serving, strict=True):
            dice.say(words(fits, (f"; no room for the {arm.name}", f"; the {arm.name} serves")))

    def _weapons_with_room(self, width: Rolled, height: Rolled) -> str:
        spaces = {name: exact(weapon.space) for name, weapon in self.rules.weapons.items()}
        names = sorted(spaces, key=spaces.__getitem__)
        counts = [
            side.map(lambda size: sum(space <= size for space in spaces.values())) for side in (width, height)
        ]
        some = [
            f"the weapons that have room are {', '.join(names[:count])}" for count in range(1, len(names))
        ]
        return words(minimum(*counts), ["there is room for no weapon", *some, "there is room for any weapon"])

    def _certainties(self) -> Iterator[str]:
        """What befalls whom in the stretches of fixed width and height."""
        for number, passage in enumerate(self.path, start=1):
            width, height = Size.of(passage.width), Size.of(passage.height)
            if width.is_fixed and height.is_fixed:
                sizes: dict[Dimension, Fraction] = {
                    "width": width.feet(width.dice.min),
                    "height": height.feet(height.dice.min),
                }
                plights = [
                    f"{who.name} {plight}" for who in self._stats if (plight := self._plight(who, sizes))
                ]
                if plights:
                    yield f"In stretch {number}, {'; '.join(plights)}."

    def _plight(self, who: Stats, sizes: Mapping[Dimension, Fraction]) -> str:
        shed = max(self.must_shed(who, *size) for size in sizes.items())
        if shed > _most_shed(who):
            return f"does not fit ({self._least_room(who, _most_shed(who))})"
        posture = self.posture(who, sizes["height"])
        barred = [
            arm.name for arm in who.arms if not all(self.serves(who, arm, *size) for size in sizes.items())
        ]
        parts = [f"goes {POSTURE_WORDS[posture]}"] if posture != UPRIGHT else []
        parts += [f"must take off the {_baggage(who, shed)}"] if shed != NOTHING else []
        parts += [f"has no room for the {' or '.join(barred)}"] if barred else []
        return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))

    def _least_room(self, who: Stats, shed: int) -> str:
        width, height = (max(self.room_needed(who, each, shed), Fraction(0)) for each in ("width", "height"))
        lighter = any(
            self.room_needed(who, each, shed) < self.room_needed(who, each) for each in ("width", "height")
        )
        even = f"even without the {_baggage(who, shed if who.armour.widens else PACK)} " if lighter else ""
        return f"{even}it would have to be {in_words(width)} wide and {in_words(height)} high"

    def _stopped(self, s: State) -> Column:
        if self.when_one_is_stuck == "halt":
            return any_of(state.stuck for state in s.party)
        return all_of(~_is_going(state) for state in s.party)

    @cached_property
    def _stats(self) -> list[Stats]:
        return party_stats(self.character, self.rules, "the caver")


def _is_going(state: State) -> Column:
    return ~lift(state.stuck | ("out" in state and state.out))


def _most_shed(who: Stats) -> int:
    """The most that he ever takes off."""
    tactic = who.character.tactics.sheds
    return ARMOUR if is_conditional(tactic) else _MAX_SHED[str(tactic)]


def _baggage(who: Stats, shed: int) -> str:
    if shed == PACK:
        return "pack"
    return "armour and pack" if who.character.pack else "armour"

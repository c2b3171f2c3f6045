"""Who is in a fight: each fighter's fixed numbers, the two forces, and the order of turns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple, Protocol

from montecarlo.errors import InputError
from montecarlo.gurps.character.damage import PIERCING, Damage
from montecarlo.gurps.character.levels import ATTRIBUTES
from montecarlo.gurps.combat.defences import Guard, defences_open
from montecarlo.gurps.combat.fighter import Fighter
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import Actor
from montecarlo.params.names import fold
from montecarlo.scenario import Column, Picked, State, all_of
from montecarlo.scenario.party import Member, Side, is_conditional, options_used

ALL_OUT = ("all-out attack", "all-out damage")
MAX_ATTACKS = 10
_SLACK = 1e-9


class Combatant:
    """One fighter's numbers. `label` is "a" or "a2"; `footings` are still and lurching."""

    # The side whose goal he shares, if that is not the one that he stands on.
    cause: Side | None = None

    def __init__(
        self,
        member: Member[Fighter],
        footings: tuple[Footing, Footing],
        rules: FightRules,
        *,
        raised: float = 0,
    ) -> None:
        fighter, stats = _as_he_can_fight(member.character), footings[0].stats
        tactics = fighter.tactics
        self.gives_up_melee_tactics = tactics != member.character.tactics
        self.label, self.name, self.key = member.slot, member.name, member.key
        self.fighter, self.footings, self.stats = fighter, footings, stats
        self.rules, self.sm = rules, fighter.sm
        # A weapon that must be readied between attacks is no quicker for Extra Attack.
        self.attacks = 1 + (stats.trait_level("Extra Attack") if fighter.weapon.every == 1 else 0)
        if self.attacks > MAX_ATTACKS:
            raise InputError(f"Their {self.attacks} attacks a turn are past the limit of {MAX_ATTACKS}.")
        self.elevation = fighter.elevation + raised
        self.hp, self.ht = stats.hp, stats.ht_roll
        self.death_target = stats.death_roll
        self.conscious_target = self.ht + stats.trait_level("Hard to Subdue")
        self.feels_the_ground = any(
            each.attack_modifier
            or each.slippery
            or each.has_gear
            or any(ground.trip_from or ground.climb for ground in each.hindrances.values())
            for each in footings
        )
        self.cover = fighter.cover + footings[0].modifier("cover")
        self.damage = fighter.weapon.damage.rolled_with(stats.thrust, stats.swing)
        self.dodge_modifier = stats.defence_bonus - stats.encumbrance
        self.feels_shock = not stats.has_trait("High Pain Threshold")
        self.knockdown_target = self.ht + (0 if self.feels_shock else rules.high_pain_threshold)
        self.hp_a_shock = max(1, stats.hp // rules.shock_hp_divisor)
        self.guard = Guard.of(stats, tactics.defence, tactics.retreat is not False)
        self.defences = defences_open(stats)
        self.manoeuvres = ("attack", *(() if fighter.weapon.ranged else ALL_OUT), "all-out defence")
        if any(each not in self.manoeuvres for each in options_used(tactics.manoeuvre)):
            raise InputError("All-Out Attack is for melee weapons here, and theirs is ranged.")
        if fighter.weapon.ranged and fighter.range > max(rules.ranges, default=0):
            raise InputError(f"Their range of {fighter.range:g} yards is past the last of rules.ranges.")

    def height_modifier(self, foe: "Combatant", rules: FightRules) -> int | None:
        """What height adds to the foe's defence against this fighter, or None if he cannot reach him."""
        weapon, gap = self.fighter.weapon, foe.elevation - self.elevation
        left = abs(gap) - rules.reach_closes * max(weapon.reach - 1, 0)
        if weapon.ranged or left < rules.height_matters_from - _SLACK:
            return 0
        passed = sum(left > band + _SLACK for band in rules.height_bands)
        return None if passed == len(rules.height_bands) else (passed + 1) * (1 if gap > 0 else -1)

    def level(self, name: str) -> int:
        stats = self.stats
        if fold(name) in ATTRIBUTES:
            return stats.per if fold(name) == "per" else int(getattr(self.fighter, fold(name)))
        if (level := stats.skill(name)) is None:
            raise InputError(f"{self.name} has no level in {name!r}. Give one under {self.key}.skills.")
        return level

    def size_modifier(self, foe: "Combatant") -> int:
        return foe.sm if self.fighter.weapon.ranged else min(foe.sm - self.sm, self.rules.most_size_bonus)

    def distance_to(self, foe: "Combatant") -> int:
        """The yards that he starts from a foe whom he must close with, or else 0."""
        return math.ceil(foe.fighter.range) if foe.fighter.weapon.ranged > self.fighter.weapon.ranged else 0

    def protection(self, damage: Damage) -> "Protection":
        rules, tolerances = self.rules, self.stats.injury_tolerances
        dr = self.stats.dr_against(damage.type)
        tables = {"Unliving": rules.unliving_wounding, "Homogenous": rules.homogenous_wounding}
        factors = [
            table[damage.type]
            for kind, table in tables.items()
            if kind in tolerances and damage.type in table
        ]
        factor = _fraction(min(factors, default=rules.wounding[damage.type]))
        most = rules.diffuse_pierced if damage.type in ("imp", *PIERCING) else rules.diffuse_struck
        return Protection(
            dr=dr // _fraction(damage.divisor) if dr or damage.divisor >= 1 else rules.bare_dr,
            times=factor.numerator,
            over=factor.denominator,
            is_capped="Diffuse" in tolerances,
            cap=most,
        )

    @property
    def quickness(self) -> tuple[float, int]:
        return self.stats.basic_speed, self.fighter.dx


def _as_he_can_fight(fighter: Fighter) -> Fighter:
    """A sheet picks his weapon for him, so its gun does not make his tactics a fault."""
    if not fighter.weapon.ranged or fighter.from_sheet is None:
        return fighter
    tactics = fighter.tactics
    usable = {
        "manoeuvre": "attack" if tactics.manoeuvre in ALL_OUT else tactics.manoeuvre,
        "defence": "dodge" if tactics.defence == "parry" else tactics.defence,
    }
    return fighter.model_copy(update={"tactics": tactics.model_copy(update=usable)})


class Protection(NamedTuple):
    """What his armour and his body make of one attack's damage."""

    dr: int
    # The wounding multiplier, as a fraction.
    times: int
    over: int
    is_capped: bool
    cap: int


def _fraction(number: float) -> Fraction:
    return Fraction(number).limit_denominator(1000)


Sides = Mapping[Side, Sequence[Combatant]]


class Sheet(Protocol):
    """What the rules read of a `Combatant` who may be a different one in each trial."""

    name: str
    hp: Column
    ht: Column
    death_target: Column
    conscious_target: Column
    cover: Column
    guard: Guard
    dodge_modifier: Column
    feels_shock: Column
    hp_a_shock: Column
    knockdown_target: Column


class FightState(Protocol):
    """What a fight needs of a scenario's state: the toss, and for each side a list from `fresh_fighter`."""

    a_won_the_tie: Column

    def __getitem__(self, side: Side, /) -> State: ...


@dataclass(frozen=True, eq=False)
class Force:
    """One side in this second: its fighters' fixed numbers, and each of them as an actor."""

    combatants: Sequence[Combatant]
    actors: Sequence[Actor[Sheet]]
    lurching: Column

    @classmethod
    def of(cls, combatants: Sequence[Combatant], states: State, lurching: Column) -> "Force":
        actors: list[Actor[Sheet]] = [
            Actor(me.name, me.label, state, Picked(lurching, me.footings), Picked(0, [me]))
            for me, state in zip(combatants, states, strict=True)
        ]
        return cls(combatants, actors, lurching)

    @property
    def states(self) -> list[State]:
        return [actor.state for actor in self.actors]

    @property
    def strikes_often(self) -> bool:
        """Whether a foe may meet two attacks between his turns, and so must remember what he has used."""
        return sum(me.attacks for me in self.combatants) > 1


def all_out(states: Sequence[State] | State) -> Column:
    return all_of(state.out for state in states)


@dataclass(frozen=True)
class Turn:
    """A place in the order of turns. With `coin`, it is his only when that side won the tie."""

    side: Side
    place: int
    coin: Side | None = None


def turn_order(sides: Sides, first: str) -> list[Turn]:
    """By Basic Speed and then DX. In a tie between sides, a's fighters have a place before b's and after."""

    def rank(turn: Turn) -> tuple[bool, float, int]:
        speed, dx = sides[turn.side][turn.place].quickness
        return first in sides and turn.side != first, -speed, -dx

    def tie_break(turn: Turn) -> str:
        # Comrades who tie go by their sheets, so that the order in which they are listed changes nothing.
        side = sides[turn.side]
        adapts = any(is_conditional(tactic) for me in side for _, tactic in me.fighter.tactics)
        left_out = {"name", "tactics"} if adapts else {"name"}
        return side[turn.place].fighter.model_dump_json(exclude=left_out) if len(side) > 1 else ""

    turns = [Turn(side, place) for side in sides for place in range(len(sides[side]))]
    order: list[Turn] = []
    for _, group in groupby(sorted(sorted(turns, key=tie_break), key=rank), key=rank):
        tied = list(group)
        of_a, of_b = ([turn for turn in tied if turn.side == side] for side in sides)
        if of_a and of_b:
            order += [
                *(Turn("a", t.place, "a") for t in of_a),
                *of_b,
                *(Turn("a", t.place, "b") for t in of_a),
            ]
        else:
            order += tied
    return order

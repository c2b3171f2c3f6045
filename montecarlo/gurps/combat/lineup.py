"""Who is in a fight: each fighter's fixed numbers, the two forces, and the order of turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from montecarlo.errors import InputError
from montecarlo.gurps.combat.defences import Guard
from montecarlo.gurps.combat.fighter import Fighter
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import Actor
from montecarlo.scenario import Column, Picked, State, all_of
from montecarlo.scenario.party import Member, Side, is_conditional, options_used

ALL_OUT = ("all-out attack", "all-out damage")
_SLACK = 1e-9


class Combatant:
    """One fighter's numbers. `label` is "a" or "a2"; `footings` are still and lurching."""

    def __init__(
        self,
        member: Member[Fighter],
        footings: tuple[Footing, Footing],
        rules: FightRules,
        *,
        foes: int = 1,
        raised: float = 0,
    ) -> None:
        fighter, stats, tactics = member.character, footings[0].stats, member.character.tactics
        self.label, self.name, self.key = member.slot, member.name, member.key
        self.fighter, self.footings, self.stats = fighter, footings, stats
        # Against one foe he is attacked once a turn, so what he has used need not be remembered.
        self.outnumbered = foes > 1
        self.elevation = fighter.elevation + raised
        self.hp, self.ht, self.dr = stats.hp, stats.ht_roll, fighter.dr
        self.cover = fighter.cover + footings[0].modifier("cover")
        self.damage = fighter.weapon.damage.rolled_with(stats.thrust, stats.swing)
        self.dodge_modifier = stats.defence_bonus - stats.encumbrance
        self.feels_shock = not stats.has_trait("High Pain Threshold")
        self.knockdown_target = self.ht + (0 if self.feels_shock else rules.high_pain_threshold)
        self.hp_a_shock = max(1, stats.hp // rules.shock_hp_divisor)
        guards = [
            Guard.of(stats, choice, tactics.retreat is not False) for choice in options_used(tactics.defence)
        ]
        # A conditional tactic narrows his guard blow by blow.
        self.guard = (
            Guard.of(stats, "best", guards[0].retreats) if is_conditional(tactics.defence) else guards[0]
        )
        skills = {"parry": stats.parry, "block": stats.block}
        self.defences = ("best", "dodge", *(name for name, level in skills.items() if level is not None))
        self.manoeuvres = ("attack", *(() if fighter.weapon.ranged else ALL_OUT), "all-out defence")
        if any(each not in self.manoeuvres for each in options_used(tactics.manoeuvre)):
            raise InputError("All-Out Attack is for melee weapons here, and his is ranged.")
        if fighter.weapon.ranged and fighter.range > max(rules.ranges, default=0):
            raise InputError(f"His range of {fighter.range:g} yards is past the last of rules.ranges.")

    def height_modifier(self, foe: "Combatant", rules: FightRules) -> int | None:
        """What height adds to the foe's defence against this fighter, or None if he cannot reach him."""
        weapon, gap = self.fighter.weapon, foe.elevation - self.elevation
        left = abs(gap) - rules.reach_closes * max(weapon.reach - 1, 0)
        if weapon.ranged or left < rules.height_matters_from - _SLACK:
            return 0
        passed = sum(left > band + _SLACK for band in rules.height_bands)
        return None if passed == len(rules.height_bands) else (passed + 1) * (1 if gap > 0 else -1)

    @property
    def quickness(self) -> tuple[float, int]:
        return self.stats.basic_speed, self.fighter.dx


Sides = Mapping[Side, Sequence[Combatant]]


class Sheet(Protocol):
    """What the rules read of a `Combatant` who may be a different one in each trial."""

    name: str
    hp: Column
    ht: Column
    dr: Column
    cover: Column
    guard: Guard
    dodge_modifier: Column
    outnumbered: Column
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

    @classmethod
    def of(cls, combatants: Sequence[Combatant], states: State, lurching: Column) -> "Force":
        actors: list[Actor[Sheet]] = [
            Actor(me.name, me.label, state, Picked(lurching, me.footings), Picked(0, [me]))
            for me, state in zip(combatants, states, strict=True)
        ]
        return cls(combatants, actors)

    @property
    def states(self) -> list[State]:
        return [actor.state for actor in self.actors]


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

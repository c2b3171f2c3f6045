"""The two forces and the ground between them: who stands where, and behind what."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from montecarlo.params.names import fold
from montecarlo.scenario import Column, OneOrMany, Value, any_of, lift, maximum, minimum, param, where
from montecarlo.scenario.party import OTHER, SIDES, Member, Side, sides_of
from montecarlo.shattered.combat.warbands import FORCE_A, FORCE_B
from montecarlo.shattered.conditions import Actor, Conditions
from montecarlo.shattered.figure import Attack, Figure, Weapon
from montecarlo.shattered.rules import SkirmishRules
from montecarlo.shattered.tables import MAX_UNITS, Terrain
from montecarlo.shattered.terrain import Piece, Traversal, passage

MAX_FIGURES = 20
PLAIN_COVER = {"soft": Terrain(cover="soft"), "hard": Terrain(cover="hard")}
_OPEN = Terrain()


@dataclass(frozen=True, eq=False)
class Fighter(Actor):
    side: Side
    # Where an override finds him.
    key: str
    # The name of what he starts behind, and the hp left to each such piece of his side.
    shelter: str
    shelters: Any

    @property
    def standing(self) -> Column:
        """Whether he is on the field and in the fight."""
        return self.alive & lift(self.state["deployed"])


Forces = dict[Side, list[Fighter]]


def is_missile(attack: Attack) -> bool:
    return not isinstance(attack, Weapon) or attack.is_missile


class Battlefield(Conditions):
    """The forces face each other along one line. Each figure knows how far he has advanced."""

    rules: SkirmishRules = SkirmishRules()
    a: OneOrMany[Figure] = param(FORCE_A, f"One force: a figure, or a list of up to {MAX_FIGURES}")
    b: OneOrMany[Figure] = param(FORCE_B, "The other force")
    distance: int = param(
        24, "The ground between them; 0 is base contact", unit="units", low=0, high=MAX_UNITS, kind="assumed"
    )
    ground: str = param("plain", "What they close over", names_from="rules.terrains")
    besieger: Literal["none", "a", "b"] = param("none", "The force that lays siege: it always goes first")
    ambusher: Literal["none", "a", "b"] = param("none", "The force in ambush: it goes first in round 1")

    def conditions_named(self) -> Iterable[str]:
        for figure in (who.character for who in self.labelled().values()):
            yield from figure.conditions
            yield from (name for attack in figure.attacks.values() for name in attack.inflicts)
            if figure.tactics.intimidate_round:
                yield from self.rules.intimidation_inflicts

    def forces(self, s: Any) -> Forces:
        return {
            side: [
                Fighter(
                    who.name,
                    label,
                    who.character,
                    state,
                    side,
                    who.key,
                    self.shelter_name(who.character),
                    s["shelters"][side],
                )
                for (label, who), state in zip(self.labelled(side).items(), s[side], strict=True)
            ]
            for side in SIDES
        }

    def is_beaten(self, force: list[Fighter]) -> Column:
        """Reinforcements that are still to come keep a force in the battle."""
        return ~any_of(who.alive for who in force)

    def is_over(self, forces: Forces) -> Column:
        return any_of(map(self.is_beaten, forces.values()))

    def gap(self, who: Fighter, foe: Fighter) -> Column:
        return maximum(self.distance - who.state["advance"] - foe.state["advance"], 0)

    def speed(self, who: Fighter) -> int:
        """The units that one Move takes him: at least 1, if he can cross the ground at all."""
        way = self.footing(who.figure)
        return 0 if way.barred or not who.figure.move else max(who.figure.move // way.cost, 1)

    def advance(self, forces: Forces, steps: dict[str, Value]) -> None:
        """Move figures at once. None passes the enemy's front, and two that come on meet halfway."""
        fronts, pushes = {}, {}
        for side, force in forces.items():
            fronts[side] = maximum(*(who.standing * who.state.advance for who in force))
            hoped = (who.standing * (who.state.advance + steps.get(who.label, 0)) for who in force)
            moves = any(who.label in steps for who in force)
            pushes[side] = maximum(*hoped) - fronts[side] if moves else lift(0)
        room = maximum(self.distance - fronts["a"] - fronts["b"], 0)
        for side, force in forces.items():
            line = minimum(fronts[side] + maximum((room + 1) // 2, room - pushes[OTHER[side]]), self.distance)
            for who in force:
                if who.label in steps:
                    hope = who.state.advance + steps[who.label]
                    who.state.advance = maximum(who.state.advance, minimum(hope, line))

    def is_sheltered(self, foe: Fighter, attacker: Fighter) -> Column:
        """Whether he is still behind what he started behind, and it stands between him and this attacker."""
        if not foe.shelter or foe.figure.is_titan:
            return lift(False)
        stands = foe.shelters[foe.shelter] > 0 if self.shelter_of(foe).hp else True
        met = lift(attacker.state.past[foe.shelter]) | (
            bool(attacker.shelter) and foe.state.past[attacker.shelter]
        )
        return lift(foe.state.advance == 0) & stands & ~met

    def has_cover(self, foe: Fighter, attacker: Fighter, kind: str) -> Column:
        if foe.figure.is_titan:
            return lift(False)
        if not foe.shelter:
            return lift(foe.state.taking_cover if self.rules.taken_cover == kind else False)
        by_terrain: Column = self.is_sheltered(foe, attacker) & (self.shelter_of(foe).cover == kind)
        return by_terrain | foe.state.taking_cover if self.rules.taken_cover == kind else by_terrain

    def cover_modifier(self, foe: Fighter, attacker: Fighter, attack: Attack) -> Column:
        if not (is_missile(attack) or self.rules.soft_cover_hinders == "all attacks"):
            return lift(0)
        return where(self.has_cover(foe, attacker, "soft"), self.rules.soft_cover, 0)

    def hits_shelter(self, foe: Fighter, attacker: Fighter, attack: Attack) -> Column:
        """A weapon that can destroy a foe's cover goes for that first, if the cover hinders it."""
        shelter = self.shelter_of(foe)
        if not (isinstance(attack, Weapon) and attack.wrecks and attack.damage.max > 0 and shelter.hp):
            return lift(False)
        softens = shelter.cover == "soft" and self.rules.soft_cover_hinders == "all attacks"
        return self.is_sheltered(foe, attacker) & (
            attack.is_missile or softens or self.is_walled_off(attacker, foe)
        )

    def is_walled_off(self, who: Fighter, foe: Fighter) -> bool:
        """Whether the foe's cover, while it is between them, keeps him from striking."""
        way = self.way_in(who, foe)
        return bool(way.barred or way.height)

    def stops_blows(self, foe: Fighter, attacker: Fighter) -> Column:
        """Whether the attacker has yet to climb or break the foe's cover."""
        walled = self.is_sheltered(foe, attacker) & self.is_walled_off(attacker, foe)
        return walled | self.hits_shelter(foe, attacker, attacker.figure.weapon)

    def is_penned(self, who: Fighter, foe: Fighter, attack: Attack) -> Column:
        """What stops a foe's blows stops his own too. He can still shoot out, or go for the foe's wall."""
        if is_missile(attack) or not who.shelter:
            return lift(False)
        return self.stops_blows(who, foe) & (self.gap(who, foe) <= attack.range) & ~self.stops_blows(foe, who)

    def is_open_to(self, foe: Fighter, attacker: Fighter, attack: Attack) -> Column:
        """Whether he can be attacked with this, once in range."""
        able = foe.standing & ~self.is_penned(attacker, foe, attack)
        if not foe.shelter and self.rules.taken_cover != "hard":
            return able
        if is_missile(attack):
            hidden = self.has_cover(foe, attacker, "hard")
        else:
            hidden = self.is_sheltered(foe, attacker) & bool(self.way_in(attacker, foe).barred)
        return able & (~hidden | self.hits_shelter(foe, attacker, attack))

    def way_in(self, who: Fighter, foe: Fighter) -> Traversal:
        """What it takes to come to blows with a foe behind a wall. One fights across lesser things."""
        shelter = self.shelter_of(foe)
        if not (shelter.barrier and shelter.cover == "hard"):
            return Traversal()
        return passage(self.rules, self.scale, who.figure, Piece(terrain=foe.shelter))

    def shelter_of(self, who: Fighter) -> Terrain:
        return self._terrain(who.shelter)

    def _terrain(self, shelter: str) -> Terrain:
        return self.rules.terrains.get(shelter) or PLAIN_COVER.get(shelter) or _OPEN

    def shelter_name(self, figure: Figure) -> str:
        typed = fold(figure.cover)
        return self.rules.terrains.name_of(figure.cover) or ("" if typed == "none" else typed)

    def fresh_shelters(self, side: Side) -> dict[str, int]:
        """The pieces that a force starts behind, with their hp. Figures that name the same one share it."""
        names = sorted({self.shelter_name(figure) for figure in self.figures_of(side)} - {""})
        return {name: self._terrain(name).hp or 0 for name in names}

    def footing(self, figure: Figure) -> Traversal:
        return passage(self.rules, self.scale, figure, self._level_ground)

    @cached_property
    def _level_ground(self) -> Piece:
        return Piece(terrain=self.ground, height=0)

    def figures_of(self, side: Side) -> list[Figure]:
        return [who.character for who in self._members[side]]

    def labelled(self, *sides: Side) -> dict[str, Member[Figure]]:
        """The figures of these forces, or of both, by their labels. Even a lone figure's has a number."""
        return {
            f"{side}{number}": who
            for side in sides or SIDES
            for number, who in enumerate(self._members[side], start=1)
        }

    @cached_property
    def _members(self) -> dict[Side, list[Member[Figure]]]:
        return sides_of(self.a, self.b, MAX_FIGURES, "Make each a unit.")

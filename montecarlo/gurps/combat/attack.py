"""An attack and its two parties, as the rules that users replace are handed them."""

from collections.abc import Sequence
from dataclasses import dataclass

from montecarlo.gurps.combat.lineup import Combatant, Force, Sheet
from montecarlo.gurps.ground.slips import Actor
from montecarlo.scenario import Column, Picked, State, Value, lift, pick
from montecarlo.scenario.party import Side


@dataclass(frozen=True, eq=False)
class Opponent(Actor[Sheet]):
    """The attacker or the defender. docs/gurps/own-rules.md lists what of him is promised."""

    side: Side
    _place: Value
    _force: Sequence[Combatant]

    @classmethod
    def of(cls, side: Side, force: Force, place: Value, state: State, label: str) -> "Opponent":
        sheet = Picked(place, force.combatants)
        footing = Picked(place, [actor.footing for actor in force.actors])
        return cls(sheet.name, label, state, footing, sheet, side, place, force.combatants)

    @property
    def hp(self) -> Column:
        return lift(self.state.hp)

    @property
    def posture(self) -> Column:
        return lift(self.state.posture)

    def level(self, name: str) -> Column:
        """His "ST", "DX", "IQ", "HT" or "Per", or his level in a skill."""
        return pick(self._place, [me.level(name) for me in self._force])

    def has_trait(self, name: str) -> Column:
        return pick(self._place, [me.stats.has_trait(name) for me in self._force])


@dataclass(frozen=True, eq=False)
class Attack:
    attacker: Opponent
    defender: Opponent
    # His effective skill, before `attack_modifier`.
    skill: Column
    ranged: bool
    # No other attack in this second has it, so it serves to label a rule's own dice.
    label: str

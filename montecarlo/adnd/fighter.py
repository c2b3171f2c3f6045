"""A fighter, his part in a round, and what he sees when he chooses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from montecarlo.adnd.character import Arm, Stats
from montecarlo.adnd.rules import Posture
from montecarlo.scenario import Column, Roller, State, Value, any_of, lift
from montecarlo.scenario.party import Side, tactic_taken

# In a bigger fight he sees only each side's totals, since nothing so big is solved exactly.
_MAX_SEEN_APART = 4


@dataclass(frozen=True, eq=False)
class Fighter:
    """One fighter's fixed numbers, and his state."""

    stats: Stats
    posture: Posture
    # None when no weapon of his serves here.
    arm: Arm | None
    state: State

    @property
    def is_in(self) -> Column:
        return lift(self.state.hp > 0)

    @property
    def is_down(self) -> Column:
        return lift(self.state.down > 0)

    @property
    def when_down(self) -> Any:
        return self.stats.character.tactics.when_down


@dataclass(eq=False)
class Action:
    """A fighter's part in a round. `able` holds in the trials where he has attacks to come."""

    who: Fighter
    side: Side
    allies: Sequence[Fighter]
    foes: Sequence[Fighter]
    attacks: int
    able: Column
    # Whether his side goes before the other, and whether both go at once.
    first: Column
    together: Column
    # What foes who act at the same moment may change, as it stood when his turn came.
    _our_hp: list[Column] = field(init=False)
    _their_down: list[Column] = field(init=False)

    def __post_init__(self) -> None:
        self._our_hp = [each.state.hp for each in self.allies]
        self._their_down = [each.state.down for each in self.foes]

    def choose(self, dice: Roller, name: str, more: Mapping[str, Value]) -> Any:
        """One of his `tactics`. `more` is what he sees just now, beside the state of the fight."""
        stats = self.who.stats
        key, tactic = f"{stats.key}.tactics.{name}", getattr(stats.character.tactics, name)
        return tactic_taken(dice, key, tactic, sees=lambda: self._sight(more), side=self.side, who=stats.name)

    def _sight(self, more: Mapping[str, Value]) -> dict[str, Value]:
        place, foes = self.allies.index(self.who), self.foes
        seen: dict[str, Value] = {
            "hp": self._our_hp[place],
            "foe_hp": sum(foe.state.hp for foe in foes),
            "foe_down": any_of(foe.is_in & foe.is_down for foe in foes),
            "first": self.first,
            "together": self.together,
            **more,
            "rising": self.who.state.down,
        }
        if len(foes) == 1:
            seen["foe_rising"] = self._their_down[0]
        if (size := len(self.allies) + len(foes)) == 2:
            return seen
        seen["foes_left"] = sum(foe.is_in for foe in foes)
        seen["allies_left"] = sum(hp > 0 for hp in self._our_hp) - 1
        seen["number"] = place + 1
        if size <= _MAX_SEEN_APART:
            others = [(hp, each.state.down) for hp, each in zip(self._our_hp, self.allies, strict=True)]
            for number, (hp, down) in enumerate(others[:place] + others[place + 1 :], start=1):
                seen |= {f"ally{number}_hp": hp, f"ally{number}_rising": down}
            for number, foe in enumerate(foes if len(foes) > 1 else (), start=1):
                seen[f"foe{number}_hp"] = foe.state.hp
                seen[f"foe{number}_down"] = foe.is_down
                seen[f"foe{number}_rising"] = self._their_down[number - 1]
        return seen

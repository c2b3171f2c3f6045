"""The choices that a figure's player makes, and what he sees. All choose at once, so none sees another's."""

from collections.abc import Callable, Mapping
from typing import Any

from montecarlo.scenario import Column, Roller, Value, any_of, lift, minimum, where
from montecarlo.scenario.party import OTHER, tactic_taken
from montecarlo.shattered.combat.battlefield import Battlefield, Fighter, Forces

# In a bigger battle he sees only each force's totals, since nothing so big is solved exactly.
_MAX_SEEN_APART = 3


class Choices(Battlefield):
    def choose(
        self, dice: Roller, forces: Forces, who: Fighter, name: str, more: Callable[[], Mapping[str, Value]]
    ) -> Any:
        """One of his `tactics`. `more` gives what he sees just now, beside the field."""
        key, tactic = f"{who.key}.tactics.{name}", getattr(who.figure.tactics, name)

        def sight() -> dict[str, Value]:
            return self._sight(forces, who, more())

        return tactic_taken(dice, key, tactic, sees=sight, side=who.side, who=who.name)

    def _sight(self, forces: Forces, who: Fighter, more: Mapping[str, Value]) -> dict[str, Value]:
        allies, foes = forces[who.side], forces[OTHER[who.side]]
        gaps = (where(foe.standing, self.gap(who, foe), self.distance) for foe in foes)
        seen: dict[str, Value] = {
            "gap": minimum(*gaps),
            "hp": who.state["hp"],
            "foe_hp": sum(foe.standing * foe.state["hp"] for foe in foes),
            "armour_hp": who.state["armour_hp"],
            "foe_armour_hp": sum(foe.standing * foe.state["armour_hp"] for foe in foes),
            "foes_left": sum(foe.standing for foe in foes),
            "allies_left": sum(ally.standing for ally in allies if ally is not who),
            **more,
            **self._details(who),
        }
        if len(allies) > 1:
            seen["number"] = allies.index(who) + 1
        if len(allies) + len(foes) > _MAX_SEEN_APART:
            return seen | {"foe_in_cover": any_of(foe.standing & foe.state["taking_cover"] for foe in foes)}
        others = {f"foe{number}" if len(foes) > 1 else "foe": foe for number, foe in enumerate(foes, start=1)}
        others |= {"ally": allies[1 - allies.index(who)]} if len(allies) > 1 else {}
        for kind, other in others.items():
            figure = {name: other.state[name] for name in ("hp", "armour_hp")} | self._details(other)
            seen |= {f"{kind}_{name}": value for name, value in figure.items()}
        return seen

    def _details(self, who: Fighter) -> dict[str, Value]:
        """The rest of what bears on his part in the battle."""
        state = who.state
        climbed: Column = lift(sum(state["past"][name] for name in self.fresh_shelters(OTHER[who.side])))
        details = {
            "in_cover": state["taking_cover"],
            "advanced": state["advance"],
            "cover_hp": who.shelters[who.shelter] if who.shelter else 0,
            "walls_climbed": climbed,
            "sidearm_out": state["has_sidearm_out"],
            **{name: state[name] for name in ("casts", "remedies", "reconsiderations")},
        }
        return details | {_turns_of(name): state["conditions"][name] for name in self._conditions}


def _turns_of(condition: str) -> str:
    """A name such as "turns_bleeding", or "turns_minus_2" for the condition "-2"."""
    spelt = condition.casefold().replace("-", "minus_")
    return "turns_" + "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in spelt)

"""The choices that a fighter makes, and what he sees when he makes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from montecarlo.gurps.combat.defences import Guard
from montecarlo.gurps.combat.lineup import Combatant, Force
from montecarlo.gurps.ground.slips import STANDING, Actor
from montecarlo.scenario import (
    Column,
    Roller,
    State,
    Value,
    any_of,
    lift,
    maximum,
    minimum,
    possible,
    when,
    where,
)
from montecarlo.scenario.party import Side, is_conditional, tactic_taken

# In a bigger fight he sees only each side's totals, since nothing so big is solved exactly.
_MAX_SEEN_APART = 4


@dataclass(frozen=True, eq=False)
class Chooser:
    """The fighter at one place of our force."""

    side: Side
    place: int
    ours: Force
    foes: Force
    a_won_the_tie: Column

    @property
    def me(self) -> Combatant:
        return self.ours.combatants[self.place]

    @property
    def who(self) -> Actor[Any]:
        return self.ours.actors[self.place]

    def foe(self, place: int) -> "Chooser":
        return Chooser("b" if self.side == "a" else "a", place, self.foes, self.ours, self.a_won_the_tie)

    def choose(self, dice: Roller, name: str, more: Mapping[str, Value], **how: Any) -> Any:
        """One of his `tactics`. `more` is what he sees just now, beside the state of the fight."""
        me = self.me
        tactic, key = getattr(me.fighter.tactics, name), f"{me.key}.tactics.{name}"
        return tactic_taken(
            dice, key, tactic, sees=self._sight(more), side=me.cause or self.side, who=me.name, **how
        )

    def _distance(self) -> Value:
        """The yards to his nearest foe, where one of the two shoots and the other must close."""
        me, found = self.me, []
        starts = [me.distance_to(foe) + foe.distance_to(me) for foe in self.foes.combatants]
        for yards, state in zip(starts, self.foes.states, strict=True):
            left = maximum(yards - self.who.state.advance - state.advance, 0)
            found.append(where(state.out, max(starts), left))
        return minimum(*found)

    def _sight(self, more: Mapping[str, Value]) -> Callable[[], dict[str, Value]]:
        def sight() -> dict[str, Value]:
            states, foes = self.ours.states, self.foes.states
            own, theirs = _figure(states[self.place]), [_figure(state) for state in foes]
            allies = [_figure(state) for place, state in enumerate(states) if place != self.place]
            seen: dict[str, Value] = {}
            for name, value in own.items():
                seen[name] = more.get(name, value)
                if len(foes) == 1 or name in ("hp", "down", "exposed", "stunned"):
                    seen[f"foe_{name}"] = _in_all([each[name] for each in theirs], foes)
            seen |= more
            seen["distance"] = self._distance()
            if len(states) + len(foes) > 2:
                seen["foes_left"] = sum(~state.out for state in foes)
                seen["allies_left"] = sum(~state.out for state in states) - 1
            if 2 < len(states) + len(foes) <= _MAX_SEEN_APART:
                for kind, figures in (("foe", theirs if len(foes) > 1 else []), ("ally", allies)):
                    for number, figure in enumerate(figures, start=1):
                        seen |= {f"{kind}{number}_{name}": value for name, value in figure.items()}
            if len(alike := [each for each in self.ours.combatants if each.key == self.me.key]) > 1:
                seen["number"] = alike.index(self.me) + 1
            seen.pop("out")
            seen.pop("foe_out", None)
            return seen | {"won_the_tie": self.a_won_the_tie if self.side == "a" else ~self.a_won_the_tie}

        return sight


def chosen_guard(
    dice: Roller,
    guard: Guard,
    chooser: Chooser,
    is_he: Column,
    may_retreat: Column,
    more: Mapping[str, Value],
) -> Guard:
    """In the trials where the defender is this fighter, the guard that his conditional tactics leave him."""
    tactics = chooser.me.fighter.tactics
    if not (is_conditional(tactics.retreat) or is_conditional(tactics.defence)):
        return guard
    retreats, kept = guard.retreats, guard
    if is_conditional(tactics.retreat):
        with when(is_he & may_retreat & guard.retreats):
            retreats = where(is_he, chooser.choose(dice, "retreat", more), guard.retreats)
    if is_conditional(tactics.defence) and len(options := chooser.me.defences) > 2:
        with when(is_he):
            if possible():
                seen = {**more, "retreating": may_retreat & retreats}
                kept = guard.narrowed(chooser.choose(dice, "defence", seen, options=options))
    return replace(kept, retreats=retreats)


def _figure(state: State) -> dict[str, Value]:
    """All that bears on the rest of the fight, the most telling first."""
    later = (
        "advance", "successes", "posture", "pain", "braced", "recovering", "reloading", "retreated",
        "parries", "blocks", "backing", "run", "tired", "slowed", "out",
    )  # fmt: skip
    return {
        "hp": state.hp,
        "down": state.posture != STANDING,
        "exposed": state.exposed,
        "stunned": state.stunned,
        **{name: state[name] for name in later},
    }


def _in_all(values: list[Value], states: list[State]) -> Value:
    """Of the foes who are left: whether it holds for any, or the sum."""
    if len(values) == 1:
        return values[0]
    left = [where(state.out, False, value) for value, state in zip(values, states, strict=True)]
    return any_of(left) if lift(values[0])._is_flag else sum(left)

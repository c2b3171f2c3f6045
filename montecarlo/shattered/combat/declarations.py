"""What a figure declares at the top of a round, and his one change of mind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from montecarlo.scenario import (
    Column,
    Roller,
    State,
    Value,
    any_of,
    clamp,
    lift,
    maximum,
    minimum,
    pick,
    possible,
    when,
    where,
    words,
)
from montecarlo.scenario.party import OTHER, best_targets, is_conditional
from montecarlo.shattered.combat.battlefield import Fighter, Forces
from montecarlo.shattered.combat.initiative import Initiative
from montecarlo.shattered.figure import Attack, Weapon
from montecarlo.shattered.rolls import here

MOVE, ATTACK, CAST, TAKE_COVER, INTIMIDATE, TREAT, ATTACK_ALLY, NOTHING = range(8)
ACTIONS = ("move", "attack", "cast", "Take Cover", "intimidate", "give aid", "attack an ally", "do nothing")
NO_TARGET = -1
Rule = TypeVar("Rule", bound=Callable[..., Any])


class Orders(NamedTuple):
    """His tactics for one round. Each is a plain value if it is fixed, and is tested with `==`."""

    advances: Any
    take_cover: Any
    target: Any


@dataclass(eq=False)
class Declaration:
    """The actions that one figure has declared for a round."""

    who: Fighter
    allies: list[Fighter]
    foes: list[Fighter]
    intimidates: bool
    orders: Orders
    # For each action, whether he has it this round, and what he means to do with it.
    has_action: list[Column]
    actions: list[Column]
    # The foe whom he has named, and the kind of action for which he named him.
    target: Column
    named_for: Column
    # What he has worked out about the field. It is forgotten as each of his actions begins.
    seen: dict[tuple[Any, ...], Any] = field(default_factory=dict)


def _once_an_action(rule: Rule) -> Rule:
    """For what depends only on who stands where, which no action changes before it has chosen its target."""

    @wraps(rule)
    def recalled(self: "Declarations", plan: Declaration, *attacks: Attack) -> Any:
        key = (rule, *map(id, attacks))
        if key not in plan.seen:
            plan.seen[key] = rule(self, plan, *attacks)
        return plan.seen[key]

    return cast(Rule, recalled)


class Declarations(Initiative):
    """What a figure means to do, and whom he can do it to."""

    def orders(self, dice: Roller, order: State, forces: Forces, who: Fighter) -> Orders:
        """He chooses as the round's declarations begin. `order` is the state of initiative."""
        foes, figure, chosen = forces[OTHER[who.side]], who.figure, dict[str, Value]()
        # Only a choice needs the gap to each foe, which costs the square of the numbers.
        has_a_choice = any(is_conditional(getattr(figure.tactics, name)) for name in Orders._fields)

        def choose(name: str, is_asked: Column = who.standing) -> Any:
            if not is_conditional(tactic := getattr(figure.tactics, name)):
                return tactic
            with when(is_asked):
                return self.choose(
                    dice, forces, who, name, lambda: chosen | self.order_seen(order, forces, who)
                )

        reach = 0 if figure.sidearm else min(attack.range for attack in figure.attacks.values())
        is_far = any_of(foe.alive & (self.gap(who, foe) > reach) for foe in foes if has_a_choice)
        could_close = is_far & (self.speed(who) > 0)
        advances = choose("advances", who.standing & could_close)
        chosen["advancing"] = could_close & advances
        take_cover = "never" if figure.is_titan else choose("take_cover")
        chosen |= {"covers_when_idle": take_cover != "never", "covers_always": take_cover == "every round"}
        return Orders(advances, take_cover, choose("target") if len(foes) > 1 else "random")

    def declare(self, dice: Roller, plan: Declaration) -> None:
        """An attack names a foe who is already in range. One that follows a move takes whom it finds."""
        who = plan.who
        with when(who.standing & ~self.is_under(who, "cannot_act")):
            plan.actions = self.intentions(plan, 0)
            dice.say(f"{who.name} declares: {self._listed(plan.actions)}")
            if self.rules.declares_target and len(plan.foes) > 1:
                with when(self.has_options(plan, plan.actions[0])) as names:
                    options = self.options(plan, plan.actions[0])
                    target = self.choose_target(dice, plan, options, f"{who.label} declared target")
                    plan.target, plan.named_for = where(names, target, NO_TARGET), plan.actions[0]
                    dice.say(f", naming {words(target, [foe.name for foe in plan.foes])}")

    def intentions(self, plan: Declaration, first: int) -> list[Column]:
        """What his tactics call for with each action from this one on, as things stand."""
        who, orders, speed = plan.who, plan.orders, self.speed(plan.who)
        to_strike, to_cast = self.shortfalls(plan)
        casts, covered, actions = self.casts_left(who), lift(who.state.taking_cover), []
        takes_cover, has_next = lift(orders.take_cover != "never"), [*plan.has_action[1:], lift(False)]
        for slot in range(first, len(plan.actions)):
            short = where(casts > 0, minimum(to_strike, to_cast), to_strike)
            moves = (short > 0) & (short <= self.distance) & (speed > 0) & orders.advances
            idle = (short > 0) & ~moves
            action = where(moves, MOVE, where((casts > 0) & (idle | (to_cast <= 0)), CAST, ATTACK))
            if possible(takes_cover):
                due = ~has_next[slot] & (orders.take_cover == "every round")
                action = where(takes_cover & ~covered & (idle | due), TAKE_COVER, action)
            if slot == int(plan.intimidates) and who.figure.remedies:
                action = where((who.state.remedies > 0) & any_of(self.patients(plan)), TREAT, action)
            if slot == 0 and plan.intimidates:
                action = where(any_of(self.hearers(plan)), INTIMIDATE, action)
            actions.append(where(plan.has_action[slot], action, NOTHING))
            covered = (action == TAKE_COVER) | (covered & (idle | (action > TAKE_COVER)))
            casts = maximum(casts - ((action == CAST) & ~idle), 0)
            if possible(moves):
                step = (action == MOVE) * minimum(speed, short)
                to_strike, to_cast = to_strike - step, to_cast - step
        return actions

    def reconsider(self, dice: Roller, plan: Declaration, slot: int) -> None:
        """A free action: he changes the rest of his round, the first time that it no longer fits."""
        who = plan.who
        if not (who.figure.tactics.reconsiders and self.rules.reconsiderations):
            return
        fresh = self.intentions(plan, slot)
        useful = self.has_options(plan, fresh[0]) | ((fresh[0] != ATTACK) & (fresh[0] != CAST))
        outdated = (fresh[0] != plan.actions[slot]) | self.has_lost_target(plan, plan.actions[slot])
        with when(outdated & useful & self.has_foes(plan) & (who.state.reconsiderations > 0)) as changes:
            who.state.reconsiderations = maximum(who.state.reconsiderations - 1, 0)
            plan.actions[slot:] = [
                where(changes, *pair) for pair in zip(fresh, plan.actions[slot:], strict=True)
            ]
            plan.target = where(changes, NO_TARGET, plan.target)
            dice.say(f"{who.name} reconsiders: {self._listed(fresh)}")

    def has_lost_target(self, plan: Declaration, action: Column) -> Column:
        if not possible(bound := self._is_bound(plan, action)):
            return lift(False)
        named = maximum(plan.target, 0)
        return bound & ~any_of(
            used & (self.gap_to(plan, pick(named, self.exposed(plan, arm))) <= arm.range)
            for arm, used in self._uses(plan, action)
        )

    def aim(
        self, dice: Roller, plan: Declaration, action: Column, lost: Column, label: str
    ) -> tuple[Column, Column]:
        """Whether he has someone to attack or cast at, and whom."""
        options, bound = self.options(plan, action), self._is_bound(plan, action)
        aims = self.has_options(plan, action) & ~lost
        with when(aims & ~bound):
            target = where(bound, maximum(plan.target, 0), self.choose_target(dice, plan, options, label))
        if self.rules.declares_target and len(plan.foes) > 1:
            plan.target = where(here() & aims, target, plan.target)
            plan.named_for = where(here() & aims, action, plan.named_for)
        return aims, target

    def choose_target(self, dice: Roller, plan: Declaration, options: list[Column], label: str) -> Column:
        """Ties go by lot, so that a figure's place in the list counts for nothing."""
        strengths = (foe.state.hp + foe.state.armour_hp for foe in plan.foes)
        return dice.choose(best_targets(plan.orders.target, options, strengths), label)

    def options(self, plan: Declaration, action: Column) -> list[Column]:
        """For each foe, whether this action can be used on him now."""
        if len(plan.foes) == 1:
            return [self.has_options(plan, action)]
        by_arm = []
        for arm, used in self._uses(plan, action):
            line = where(used, self.distance - arm.range - plan.who.state.advance, self.distance + 1)
            by_arm.append([advance >= line for advance in self.exposed(plan, arm)])
        return by_arm[0] if len(by_arm) == 1 else [any_of(ways) for ways in zip(*by_arm, strict=True)]

    def has_options(self, plan: Declaration, action: Column) -> Column:
        return any_of(used & (self.nearest(plan, arm) <= arm.range) for arm, used in self._uses(plan, action))

    @_once_an_action
    def has_foes(self, plan: Declaration) -> Column:
        return any_of(foe.standing for foe in plan.foes)

    # Range is judged by how far the foes have advanced, which is the same for all who face them. The gap to
    # each would have to be measured for every pair.

    @_once_an_action
    def exposed(self, plan: Declaration, attack: Attack) -> list[Column]:
        """For each foe, how far he has advanced. One who is not open to this counts as past any range."""
        away = -self._never - attack.range
        return [where(self.is_open_to(foe, plan.who, attack), foe.state.advance, away) for foe in plan.foes]

    def gap_to(self, plan: Declaration, advance: Column) -> Column:
        """The gap to a foe who has advanced so far. At 0 or less they are in contact."""
        return lift(self.distance - plan.who.state.advance - advance)

    @_once_an_action
    def nearest(self, plan: Declaration, attack: Attack) -> Column:
        """The gap to the nearest foe who is open to this."""
        return self.gap_to(plan, maximum(*self.exposed(plan, attack)))

    @_once_an_action
    def is_pressed(self, plan: Declaration) -> Column:
        """Whether a foe is in base contact."""
        front = maximum(*(where(foe.standing, foe.state.advance, -self._never) for foe in plan.foes))
        return self.gap_to(plan, front) <= 0

    def arms(self, plan: Declaration) -> list[tuple[Weapon, Column]]:
        """His weapons, each with the trials in which it is the one that he would use."""
        who = plan.who
        if not who.figure.sidearm:
            return [(who.figure.weapon, lift(True))]
        swaps = self.is_pressed(plan) | who.state.has_sidearm_out
        return [(who.figure.weapon, ~swaps), (who.figure.sidearm, swaps)]

    def shortfalls(self, plan: Declaration) -> tuple[Column, Column]:
        """How far he must move to attack, and to cast. It is more than `distance` if no move would do."""
        who, never = plan.who, self._never

        def shortfall(arm: Attack, reach: int) -> Column:
            return clamp(self.nearest(plan, arm) - reach, 0, never)

        to_strike = minimum(*(where(held, shortfall(arm, arm.range), never) for arm, held in self.arms(plan)))
        if who.figure.sidearm:
            to_strike = minimum(to_strike, shortfall(who.figure.sidearm, 0))
        spell = who.figure.spell
        return to_strike, shortfall(spell, spell.range) if spell else lift(never)

    def casts_left(self, who: Fighter) -> Column:
        spoken = who.figure.spell is not None and who.figure.spell.special == "magic"
        return where(self.is_under(who, "silences") & spoken, 0, who.state.casts)

    def hearers(self, plan: Declaration) -> list[Column]:
        """For each foe, whether he can be intimidated."""
        speaks = ~self.is_under(plan.who, "silences")
        return [speaks & foe.standing & ~self.is_under(foe, "deafens") for foe in plan.foes]

    def patients(self, plan: Declaration) -> list[Column]:
        """For each of his force, himself included, whether medical attention would help."""
        return [ally.standing & self.is_under(ally, "treatable") for ally in plan.allies]

    def _uses(self, plan: Declaration, action: Column) -> list[tuple[Attack, Column]]:
        """His weapons and his spell, each with the trials in which this action would use it."""
        uses: list[tuple[Attack, Column]] = [
            (arm, held & (action == ATTACK)) for arm, held in self.arms(plan)
        ]
        if spell := plan.who.figure.spell:
            uses.append((spell, (action == CAST) & (self.casts_left(plan.who) > 0)))
        return uses

    @property
    def _never(self) -> int:
        return 2 * self.distance + 1

    def _is_bound(self, plan: Declaration, action: Column) -> Column:
        return (plan.target != NO_TARGET) & (plan.named_for == action)

    def _listed(self, actions: list[Column]) -> str:
        further = [*(f", {name}" for name in ACTIONS[:NOTHING]), ""]
        return words(actions[0], ACTIONS) + "".join(words(action, further) for action in actions[1:])

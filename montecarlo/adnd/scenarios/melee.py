"""adnd.melee: a duel or two groups, on a firm or slippery floor, in the open or in a tunnel."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from montecarlo.adnd.character import Arm, Character, Stats
from montecarlo.adnd.combat import Combat
from montecarlo.adnd.fighter import Action, Fighter
from montecarlo.adnd.lengths import exact, in_words
from montecarlo.adnd.rules import MAX_ROUNDS
from montecarlo.adnd.tables import MAX_FEET
from montecarlo.adnd.tight_places import ARMOUR, NOTHING, PACK, POSTURE_WORDS, UPRIGHT, Dimension
from montecarlo.dice import Dice
from montecarlo.errors import raise_any
from montecarlo.params.units import Feet
from montecarlo.scenario import (
    Column,
    Counter,
    Metric,
    OneOrMany,
    Roller,
    State,
    any_of,
    lift,
    maximum,
    param,
    possible,
    when,
)
from montecarlo.scenario.party import (
    OTHER,
    SIDES,
    WINNING,
    Side,
    by_name,
    is_conditional,
    length_metric,
    sides_of,
    win_metrics,
)

SWORDSMAN = Character(level=3, dex=12, hp=Dice(16), armour="chain mail")
MAX_A_SIDE = 30
_WAYS_TO_FIT = {PACK: "They fit without their pack.", ARMOUR: "They fit without armour or pack."}


class Melee(Combat):
    """An AD&D melee, round by round. The default is two equal swordsmen in chain mail, on ice."""

    scenario_name: ClassVar = "adnd.melee"
    main_parameters: ClassVar = (
        "slippery",
        "a.level",
        "a.dex",
        "a.armour",
        "b.level",
        "b.dex",
        "b.armour",
        "first",
        "rules.penalties_apply_to",
        "rules.fall_ends_attacks",
    )
    step_name: ClassVar = "round"
    to_shrink: ClassVar = "To shrink it, use fewer fighters or fewer hit points."

    a: OneOrMany[Character] = param(SWORDSMAN, f"One side: a fighter, or a list of up to {MAX_A_SIDE}")
    b: OneOrMany[Character] = param(SWORDSMAN, "The other side")
    first: Literal["initiative", "a", "b"] = param(
        "initiative", "The side that acts first in every round, unless initiative is rolled"
    )
    ceiling: Feet | None = param(
        None, "The tunnel's height; ample if left out", unit="ft", low=0, high=MAX_FEET
    )
    width: Feet | None = param(None, "The tunnel's width; ample if left out", unit="ft", low=0, high=MAX_FEET)
    max_rounds: int = param(
        100, "When a fight is called unfinished", unit="rounds", low=1, high=MAX_ROUNDS, kind="limit"
    )

    def start(self, dice: Roller, carried: Sequence[Any] | None = None) -> Mapping[str, Any]:
        """`carried` has the `hp` that each of side a brings from an earlier scene: 0 if he is out."""
        state: dict[str, Any] = {side: [] for side in SIDES}
        for side in SIDES:
            for place, who in enumerate(self._stats[side]):
                if carried and side == "a":
                    hp = lift(carried[place].hp)
                else:
                    hp = maximum(dice.roll(who.character.hp, f"{who.slot} hp"), 1)
                state[side].append({"hp": hp, "dead": False, "down": 0, "falls": Counter()})
                with when(hp > 0):
                    dice.say(f"{who.name} has {hp} hp, AC {who.ac} and THAC0 {who.thac0}")
                    dice.say(", and wears crampons" if who.character.crampons else "")
                    dice.say(f", and {plight}" if (plight := self._plight(who)) else "")
        return state

    def step(self, s: State, dice: Roller) -> None:
        """One round."""
        sides = self._sides(s)
        if self.first == "initiative":
            early = dict(zip(SIDES, self.roll_initiative(dice), strict=True))
        else:
            early = {side: lift(side == self.first) for side in SIDES}
        late = {side: ~early[side] for side in SIDES}
        self.act_together(dice, self._actions(s, early, early))
        self.act_together(dice.again(), self._actions(s, late, early))
        going = ~self.finished(s)
        for who in (*sides["a"], *sides["b"]):
            with when(going):
                self.get_up(dice, who)
            # Forgetting a posture that no longer matters keeps the exact method's states few.
            with when(~(going & who.is_in)):
                who.state.down = 0

    def finished(self, s: State) -> Column:
        return ~(self._holds(s, "a") & self._holds(s, "b"))

    def metrics(self, s: State) -> Mapping[str, Metric]:
        sides = self._sides(s)
        metrics = {
            **win_metrics([~self._holds(s, side) for side in SIDES], [self._called(side) for side in SIDES]),
            "rounds": length_metric(s.steps, "rounds", f"{self.max_rounds:,} rounds"),
        }
        by_side = [self._figures(side, self._called(side), sides[side]) for side in SIDES]
        metrics |= {
            name: figure
            for pair in zip(*(each.items() for each in by_side), strict=True)
            for name, figure in pair
        }
        for side, fighters in sides.items():
            metrics[f"{side}_losses"] = Metric(
                sum(~who.is_in for who in fighters), f"the number out on side {side}"
            )
            metrics[f"{side}_dead"] = Metric(
                sum(who.state.dead for who in fighters), f"deaths on side {side}"
            )
        for who in (who for fighters in sides.values() if len(fighters) > 1 for who in fighters):
            metrics[f"{who.stats.slot}_out"] = Metric(
                ~who.is_in, f"the chance that {who.stats.name} is put out"
            )
            metrics[f"{who.stats.slot}_dead"] = Metric(
                who.state.dead, f"the chance that {who.stats.name} dies"
            )
            metrics |= self._figures(who.stats.slot, who.stats.name, [who])
        return by_name(metrics, {who.stats.slot: who.stats.name for side in sides.values() for who in side})

    def timelines(self, s: State) -> Mapping[str, Metric]:
        followed = {"over": Metric(self.finished(s), "the chance that the fight is over")}
        for side, fighters in self._sides(s).items():
            followed[f"{side}_hp"] = Metric(
                sum(who.state.hp for who in fighters), f"the hit points of {self._called(side)}", unit="hp"
            )
            followed[f"{side}_down"] = Metric(
                any_of(who.is_down for who in fighters),
                f"the chance that the fight goes on with someone down on side {side}",
            )
        return followed

    def step_limit(self) -> int:
        return self.max_rounds

    def tactics_goal(self) -> Mapping[str, Any]:
        return WINNING

    def stage(self, step: int) -> bool:
        """Whether half attacks fall in this round."""
        return step % 2 == 0 and any(who.character.half_attack for who in self._everyone)

    def notes(self) -> Sequence[str]:
        notes = ["The floor is slippery."] if self.slippery else []
        for who in self._everyone:
            notes += who.doubts()
            if plight := self._plight(who):
                notes.append(f"In this tunnel {who.name} {plight}.")
            if self._tunnel and who.weapon_name is None:
                notes.append(
                    f"The attack of {who.name} needs no room, since they have `damage` but no `weapon`."
                )
        return notes

    def weapon_in_hand(self, who: Stats) -> Arm | None:
        """The first of his weapons that serves here."""
        serving = (arm for arm in who.arms if all(self.serves(who, arm, *size) for size in self._tunnel))
        return next(serving, None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        raise_any([fault for who in self._everyone for fault in who.faults() or self._misfits(who)])
        return self

    def _misfits(self, who: Stats) -> Iterator[str]:
        smaller = f"For a smaller creature, set {who.key}.race or {who.key}.girth."
        for dimension, size in self._tunnel:
            if (shed := self.must_shed(who, dimension, size)) != NOTHING:
                key = "width" if dimension == "width" else "ceiling"
                needs = f"it takes {in_words(self.room_needed(who, dimension))}"
                advice = _WAYS_TO_FIT.get(shed, smaller)
                yield f"{key}: {who.name} does not fit a {dimension} of {in_words(size)}: {needs}. {advice}"

    def _actions(self, s: State, acts: Mapping[Side, Column], early: Mapping[Side, Column]) -> list[Action]:
        sides = self._sides(s)
        return [
            Action(
                who,
                side,
                sides[side],
                sides[OTHER[side]],
                self.attacks_in_round(who, odd_round=s.stage),
                acts[side] & who.is_in & (~who.is_down | (who.when_down != "stand")),
                first=~early[OTHER[side]],
                together=early["a"] & early["b"],
            )
            for side in SIDES
            if possible(acts[side])
            for who in _in_order(sides[side])
        ]

    def _figures(self, key: str, name: str, fighters: Sequence[Fighter]) -> dict[str, Metric]:
        return {
            f"{key}_falls": Metric(sum(who.state.falls for who in fighters), f"falls by {name}"),
            f"{key}_hp_left": Metric(
                sum(who.state.hp for who in fighters),
                f"the hit points left to {name}, win or lose",
                unit="hp",
            ),
        }

    def _plight(self, who: Stats) -> str:
        """What the tunnel does to him, to follow "he"."""
        posture, arm, parts = self._posture(who), self.weapon_in_hand(who), []
        effects = self.effects(posture)
        if posture != UPRIGHT:
            penalty = f" at {effects.to_hit:+} to hit" if effects.to_hit else ""
            exposed = f" and AC {who.cramped_ac}" if effects.cramped and who.cramped_ac != who.ac else ""
            parts.append(f"fights {POSTURE_WORDS[posture]}{penalty}{exposed}")
        if arm is not who.arms[0]:
            instead = f"uses the {arm.name}" if arm else "cannot attack, having no spare weapon that serves"
            parts.append(f"has no room for the {who.arms[0].name}, so {instead}")
        return ", and ".join(parts)

    def _posture(self, who: Stats) -> int:
        return UPRIGHT if self.ceiling is None else self.posture(who, exact(self.ceiling))

    def _holds(self, s: State, side: Side) -> Column:
        return any_of(state.hp > 0 for state in s[side])

    def _sides(self, s: State) -> dict[Side, list[Fighter]]:
        return {
            side: [
                Fighter(who, self.effects(self._posture(who)), self.weapon_in_hand(who), state)
                for who, state in zip(self._stats[side], s[side], strict=True)
            ]
            for side in SIDES
        }

    def _called(self, side: Side) -> str:
        first, *others = self._stats[side]
        return first.name if first.character.name and not others else f"side {side}"

    @property
    def _tunnel(self) -> list[tuple[Dimension, Fraction]]:
        sizes: dict[Dimension, float | None] = {"width": self.width, "height": self.ceiling}
        return [(dimension, exact(size)) for dimension, size in sizes.items() if size is not None]

    @property
    def _everyone(self) -> list[Stats]:
        return [*self._stats["a"], *self._stats["b"]]

    @cached_property
    def _stats(self) -> dict[Side, list[Stats]]:
        sides = sides_of(self.a, self.b, MAX_A_SIDE)
        return {side: [Stats.of(who, self.rules) for who in sides[side]] for side in SIDES}


def _in_order(fighters: Sequence[Fighter]) -> list[Fighter]:
    """The quickest first, in an order that owes nothing to the list's, nor to how a tactic is worded."""
    chooses = any(is_conditional(each) for who in fighters for _, each in who.stats.character.tactics)

    def rank(who: Fighter) -> tuple[Any, ...]:
        sheet = who.stats.character
        damage = (who.arm.damage.mean, str(who.arm.damage)) if who.arm else (0.0, "")
        rest = sheet.model_dump_json(exclude={"name", "tactics"} if chooses else {"name"})
        return -sheet.dex, who.stats.thac0 - sheet.to_hit, damage, who.stats.ac, rest

    return sorted(fighters, key=rank)

"""A ruling at the table: what a ground means for one character, and the same as a scenario to sweep."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import model_validator

from montecarlo import display
from montecarlo.gurps.character.character import Character
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.slips import Footwork
from montecarlo.gurps.movement.gait import Gait
from montecarlo.gurps.movement.rules import STEADY_PACES
from montecarlo.gurps.rolls import success_roll
from montecarlo.gurps.ruling.rolls import Called, RulingRules, odds, rolls_called_for
from montecarlo.scenario import Column, Metric, OneOrMany, Params, Roller, Scenario, State, lift, param

if TYPE_CHECKING:
    import pandas as pd


class Ruling(display.Displayed, Params):
    """The costs, modifiers and rolls of a ground for one character.

    >>> ruling = Ruling(character={"dx": 12}, ground="new ice")
    >>> ruling.bad_footing, ruling.attack, ruling.defence
    (2, -4, -2)
    """

    character: Character = param(Character(), "Whom it is for")
    ground: OneOrMany[str] = param(
        "old ice", "What they are on: one kind, or a mix", names_from="rules.grounds"
    )
    rules: RulingRules = RulingRules()

    @property
    def grounds(self) -> tuple[str, ...]:
        """What the ground is to someone of his size."""
        return tuple(self._footing.surfaces)

    @property
    def barred(self) -> str | None:
        """Why he cannot move through it, or None if he can."""
        return self._gait.barred

    @property
    def cost(self) -> float | None:
        """Movement points for a hex, the first included. None where he cannot walk."""
        return float(self._gait.cost) if self._walks else None

    @property
    def move(self) -> int:
        """His Move here, in his footwear. A slope is taken uphill."""
        return self._gait.move

    @property
    def hexes(self) -> float:
        """Hexes in a turn at full pace, from a standing start."""
        if self._walks:
            return self._gait.hexes(self._gait.points)
        return 0 if self.barred else float(1 / self._gait.seconds_a_hex)

    @property
    def bad_footing(self) -> int:
        """Levels of Bad Footing."""
        return self._footing.bad_footing

    @property
    def attack(self) -> int:
        """Added to his melee and ranged attacks."""
        return self._footing.attack_modifier

    @property
    def defence(self) -> int:
        """Added to his active defences."""
        return self._footing.defence_modifier

    @property
    def full_body_skills(self) -> int:
        """Added to Acrobatics, Jumping, Dancing and the like."""
        return self.rules.roll_per_footing * self.bad_footing

    @property
    def stealth(self) -> int:
        """Added to his Stealth."""
        return self._hiding("stealth")

    @property
    def camouflage(self) -> int:
        """Added to his Camouflage."""
        return self._hiding("camouflage")

    @property
    def vision(self) -> int:
        """Added to Vision rolls."""
        return self._footing.modifier("vision")

    @property
    def hearing(self) -> int:
        """Added to Hearing rolls."""
        return self._footing.modifier("hearing")

    @property
    def cover(self) -> int:
        """Added to ranged attacks on him."""
        return self._footing.modifier("cover")

    @property
    def rolls(self) -> "pd.DataFrame":
        """A row for each roll that it calls for: when, the target, the odds and what failure means."""
        import pandas as pd

        columns = ["roll", "when", "target", "success", "failure", "critical_failure", "failure_means"]
        rows = [
            (roll.roll, roll.when, roll.target, *chances, roll.failure_means) for roll, chances in self._rolls
        ]
        return pd.DataFrame(rows, columns=columns).set_index("roll")

    @property
    def notes(self) -> list[str]:
        """What the figures do not say."""
        return [*self._remarks(), *self._footing.notes(self._name)]

    def sheets(self) -> list[display.TextTable]:
        """The ruling as tables to show: the modifiers, and then any rolls."""
        shod = "" if self.character.footwear == "boots" else f" with {self.character.footwear}"
        title = f"A ruling for {self._name}{shod}: {' and '.join(self.grounds) or 'firm'}"
        sheets = [display.TextTable(title, ("what", "ruling"), list(self._figures()), self.notes)]
        if self._rolls:
            rows = [
                (roll.roll, str(roll.target), f"{success:.1%}", f"{fumble:.1%}", roll.when)
                for roll, (success, _, fumble) in self._rolls
            ]
            header = ("roll", "target", "success", "critical failure", "when")
            sheets.append(display.TextTable("Rolls", header, rows, self._failures(), figures=(1, 2, 3)))
        return sheets

    def __str__(self) -> str:
        return repr(self)

    def _sheets(self) -> Sequence[display.TextTable]:
        return self.sheets()

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self._footings
        return self

    def _as_scenario(self) -> Scenario:
        """For `sweep`."""
        return RulingOdds(character=self.character, ground=self.ground, rules=self.rules)

    def _hiding(self, skill: str) -> int:
        """Growth that is impenetrable by name hides only those who are small enough to enter it."""
        shut_out = (
            each
            for name, each in self._footing.surfaces.items()
            if each.kind == "vegetation" and each.barred and self.rules.ground_named(name).barred
        )
        return self._footing.modifier(skill) - sum(getattr(each, skill) or 0 for each in shut_out)

    def _figures(self) -> Iterator[tuple[str, str]]:
        gait = self._gait
        if self.barred:
            yield "movement", f"none: {self.barred}"
        elif gait.on_a_ladder:
            down = Gait(self._footing, self.rules, slope="down").seconds_a_hex
            yield (
                "movement",
                f"with no roll, {float(gait.seconds_a_hex):.3g} s a hex up and {float(down):.3g} down",
            )
        elif gait.climbs:
            yield "movement", f"by Climbing only, {gait.seconds_a_hex} s a hex"
        else:
            yield "movement points a hex", f"{self.cost:g}"
            yield (
                "Move",
                f"{self.move}" + (" uphill" if gait.uphill and gait.footing.footwear == "skis" else ""),
            )
            yield "hexes a turn", self._paces()
        yield "Bad Footing", str(self.bad_footing)
        modifiers = {
            "attacks": self.attack,
            "defences": self.defence,
            "full-body DX skills": self.full_body_skills,
            "Stealth": self.stealth,
            "Camouflage": self.camouflage,
            "Vision": self.vision,
            "Hearing": self.hearing,
            "incoming ranged attacks": self.cover,
        }
        yield from ((name, f"{value:+}" if value else "0") for name, value in modifiers.items())

    def _paces(self) -> str:
        footing = self._footing
        ways = {
            f"at {pace} pace": Gait(footing, self.rules, pace)
            for pace in (STEADY_PACES[1:] if self._gait.slips else ())
        }
        ways |= {
            "sprinting": Gait(footing, self.rules, "sprint"),
            "backward": Gait(footing, self.rules, manner="backward"),
        }
        if self._gait.rise:
            ways["headlong downhill"] = Gait(footing, self.rules, slope="headlong")
        others = (f"{gait.hexes(gait.points)} {name}" for name, gait in ways.items() if gait.points)
        return f"{self.hexes} ({', '.join(others)})"

    def _failures(self) -> list[str]:
        by_failure: dict[str, list[str]] = {}
        for roll, _ in self._rolls:
            by_failure.setdefault(roll.failure_means, []).append(roll.name)
        notes = [
            f"Failure ({', '.join(dict.fromkeys(names))}): {means}." for means, names in by_failure.items()
        ]
        if self._footing.slippery:
            notes.append(f"A slip that fails critically also does {self.rules.fall_injury} injury to a limb.")
        return notes

    def _remarks(self) -> Iterator[str]:
        footing, gait, lurching = self._footing, self._gait, self._footings[1]
        kinds = {each.kind for each in footing.surfaces.values() if each.stealth}
        if footing.can_lurch:
            yield (
                f"Just after the creature attacks or dodges, Bad Footing is {lurching.bad_footing}: attacks "
                f"{lurching.attack_modifier:+}, defences {lurching.defence_modifier:+}, and any footing roll "
                f"a further {lurching.roll_modifier - footing.roll_modifier:+}."
            )
        if gait.top_points > gait.points:
            yield f"On ice skates they work up to {gait.hexes(gait.top_points)} hexes a turn."
        if gait.rise:
            yield f"The slope rises {gait.rise:g} ft a yard, which can give one fighter the higher ground."
        if gait.brush_hp:
            yield f"It takes {gait.brush_hp} HP to cut through a hex."
        if any(
            each.kind == "vegetation" and each.barred for each in map(self.rules.ground_named, self.grounds)
        ):
            yield "Such growth is a barrier, and may serve as cover from shots."
        if "snow" in kinds:
            yield "The snow's penalty to Stealth applies only if being heard matters."
        if kinds & {"water", "mud"}:
            yield "Water and mud hinder Stealth only while they move."
        if footing.footwear == "skis":
            yield (
                "On skis, a manoeuvre that allows a step lets them turn one hexside, and more takes a Move. "
                "No scenario tracks facing."
            )

    @property
    def _name(self) -> str:
        return self.character.name or "the character"

    @property
    def _walks(self) -> bool:
        return self._gait.on_foot and not self.barred

    @property
    def _footing(self) -> Footing:
        return self._footings[0]

    @cached_property
    def _footings(self) -> tuple[Footing, Footing]:
        return Footwork(rules=self.rules).footings(self.character, self.ground, "ground", "character")

    @cached_property
    def _gait(self) -> Gait:
        return Gait(self._footing, self.rules)

    @cached_property
    def _rolls(self) -> list[tuple[Called, tuple[float, ...]]]:
        return list(zip(self._called, odds(self.rules, [roll.target for roll in self._called]), strict=True))

    @cached_property
    def _called(self) -> list[Called]:
        return rolls_called_for(self._footing, self.rules)


_FIGURES = {
    "cost": "the cost of a hex in movement points",
    "move": "Move",
    "hexes": "the distance covered in a turn, in hexes",
    "bad_footing": "Bad Footing",
    "attack": "the modifier to attacks",
    "defence": "the modifier to defences",
    "full_body_skills": "the modifier to full-body skills",
    "stealth": "the modifier to Stealth",
    "camouflage": "the modifier to Camouflage",
    "vision": "the modifier to Vision",
    "hearing": "the modifier to Hearing",
    "cover": "the modifier to shots at the character",
}


class RulingOdds(Scenario):
    """One of each roll that a ground calls for, and what the ground costs. It is a ruling, for sweeping."""

    scenario_name: ClassVar = "gurps.ruling_odds"
    main_parameters: ClassVar = ("ground", "character.dx", "character.sm", "character.footwear")

    character: Character = param(Character(), "Whom it is for")
    ground: OneOrMany[str] = param("old ice", "The ground: one kind, or a mix", names_from="rules.grounds")
    rules: RulingRules = RulingRules()

    def start(self, dice: Roller) -> Mapping[str, Any]:
        return dict.fromkeys(self._rolls, False)

    def step(self, s: State, dice: Roller) -> None:
        who = self.character.name or "the character"
        for key, each in self._rolls.items():
            s[key] = success_roll(
                dice, each.target, key, rules=self.rules, who=who, to=f"pass “{each.roll}”"
            ).failed

    def finished(self, s: State) -> Column:
        return lift(s.steps >= 1)

    def step_limit(self) -> int:
        return 1

    def metrics(self, s: State) -> Mapping[str, Metric]:
        rolls = self._rolls.items()
        figures = {name: getattr(self._ruling, name) for name in _FIGURES}
        return {
            **{key: Metric(s[key], f"the chance of failing the roll “{each.roll}”") for key, each in rolls},
            **{f"{key}_target": Metric(each.target, f"the target for “{each.roll}”") for key, each in rolls},
            **{name: Metric(value, _FIGURES[name]) for name, value in figures.items() if value is not None},
        }

    def notes(self) -> Sequence[str]:
        return self._ruling.notes

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self._ruling
        return self

    @cached_property
    def _ruling(self) -> Ruling:
        return Ruling(character=self.character, ground=self.ground, rules=self.rules)

    @cached_property
    def _rolls(self) -> dict[str, Called]:
        return {"_".join(each.roll.replace("/", " ").split()): each for each in self._ruling._called}

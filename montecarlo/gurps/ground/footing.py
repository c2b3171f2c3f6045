"""What a stretch of ground means for one character, in his footwear and with his traits."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Character, Stats
from montecarlo.gurps.ground.kinds import Ground
from montecarlo.gurps.ground.rules import FootingRules
from montecarlo.gurps.ground.surfaces import surfaces
from montecarlo.params.names import fold

_GEAR_SKILLS = {"snowshoes": "Sports (Snowshoeing)", "skis": "Skiing"}
_NO_HINDRANCE = dict.fromkeys(
    ("cost", "move_cap", "bad_footing", "fall_penalty", "slippery", "lurching_footing")
)

N = TypeVar("N", int, float)

_GROUND_TRAITS = ("Terrain Adaptation", "Sure-Footed")


class Footing:
    """The costs, modifiers and roll targets that follow. `lurching` is for a huge creature's back."""

    def __init__(
        self,
        character: Character,
        ground: str | Sequence[str],
        rules: FootingRules,
        *,
        lurching: bool = False,
    ) -> None:
        self.rules = rules
        self.footwear = character.footwear
        self._lurching = lurching
        self._unloaded = Stats(character, rules)
        self.flies = self._unloaded.flies
        self.has_gear = self.footwear in _GEAR_SKILLS and not self.flies
        # The grounds as they lie, and then as they hinder him.
        self.surfaces = surfaces([ground] if isinstance(ground, str) else ground, self._unloaded, rules)
        self.hindrances = {name: self._as_met(name, each) for name, each in self.surfaces.items()}
        if self.footwear == "high heels" and not self.flies:
            heels = Ground(kind="high heels", cost=rules.high_heel_cost, bad_footing=rules.high_heel_footing)
            self.hindrances["high heels"] = heels
        self.snow_load = sum(self._load_of(name, each) for name, each in self.surfaces.items())
        # His values with the snow's load on top of his own.
        self.stats = Stats(character, rules, self.snow_load) if self.snow_load else self._unloaded

    @cached_property
    def cost(self) -> float:
        """Movement points for a hex, the first included."""
        return 1 + self._combined(each.cost or 0.0 for each in self.hindrances.values())

    @cached_property
    def move_cap(self) -> int | None:
        return min((each.move_cap for each in self.hindrances.values() if each.move_cap), default=None)

    @cached_property
    def barred(self) -> str | None:
        """Why he cannot move through it, if he cannot."""
        reasons = [each.barred for each in self.hindrances.values() if each.barred]
        return (
            reasons[0]
            if reasons
            else "the snow is more than they can carry"
            if self.stats.overloaded
            else None
        )

    @cached_property
    def bad_footing(self) -> int:
        return self._combined(each.bad_footing or 0 for each in self.hindrances.values())

    @cached_property
    def attack_modifier(self) -> int:
        return self.rules.attack_per_footing * self._footing_in_combat

    @cached_property
    def defence_modifier(self) -> int:
        return self.rules.defence_per_footing * self._footing_in_combat

    @cached_property
    def roll_modifier(self) -> int:
        """What the ground adds to any footing roll."""
        return -self._combined(-self._share_of_roll(each) for each in self.hindrances.values())

    @cached_property
    def slippery(self) -> bool:
        return bool(self.slippery_grounds)

    @cached_property
    def slippery_grounds(self) -> list[Ground]:
        return [each for each in self.hindrances.values() if _is_slippery(each)]

    @cached_property
    def on_skates(self) -> bool:
        return self.footwear.endswith("skates") and any(each.kind == "ice" for each in self.surfaces.values())

    @cached_property
    def slip_target(self) -> int:
        return self._slip_level + self.roll_modifier

    @cached_property
    def stand_up_target(self) -> int:
        flat = self.rules.stand_up_penalty == "flat"
        return self._slip_level + (self.rules.flat_stand_up if flat else self.roll_modifier)

    @cached_property
    def gear_target(self) -> int:
        """The target to retreat or go backward on snowshoes or skis."""
        own = self.rules.ski_roll if self.footwear == "skis" else self.rules.snowshoe_roll
        return self.stats.dx_or(_GEAR_SKILLS.get(self.footwear)) + own + self.roll_modifier

    @cached_property
    def can_lurch(self) -> bool:
        return any(each.lurching_footing is not None for each in self.hindrances.values())

    def require_standing_room(self, key: str, who: str = "The character") -> None:
        """Refuse ground that he cannot even stand in to fight. Snow that he cannot walk through will do."""
        for ground in self.hindrances.values():
            if ground.barred and ground.kind != "snow":
                raise InputError(f"{key}: {who} cannot fight here: {ground.barred}.")

    def modifier(self, to: str) -> int:
        """What the ground adds to "stealth", "camouflage", "vision", "hearing" or, as "cover", to shots."""
        return sum(getattr(each, to) or 0 for each in self.surfaces.values())

    def idle_notes(self, who: str) -> list[str]:
        """What he has that is of no use on this ground."""
        notes = []
        if self.footwear.endswith("skates") and not self.on_skates:
            notes.append(f"The {self.footwear} of {who} do nothing here, since there is no ice.")
        for trait in _GROUND_TRAITS:
            suits = "" in self.stats.trait_specialties(trait) or any(
                self._has(trait, *each) for each in self.surfaces.items()
            )
            if self.stats.has_trait(trait) and not suits:
                notes.append(f"The {trait} of {who} is for other ground than this.")
        return notes

    def notes(self, who: str) -> list[str]:
        notes = self.stats.notes(who) + self.stats.caveats(who, "footing") + self.idle_notes(who)
        for trait in _GROUND_TRAITS:
            if "" in self.stats.trait_specialties(trait):
                notes.append(f"The {trait} of {who} names no ground, so it is taken to suit any.")
        if self.flies:
            notes.append(f"With Flight, {who} ignores the ground. They go at the Move on their sheet.")
        if "mud" in self.surfaces:
            notes.append("Plain 'mud' is taken to be shallow. For more, write 'deep mud' or '10 in of mud'.")
        if self.snow_load:
            inches = self.snow_load / self.rules.snow_load
            notes.append(f"{inches:.3g} inches of snow load {who} with {self.snow_load:.4g} lb.")
        if self.stats.overloaded:
            notes.append(f"That is more than {who} can carry, so their encumbrance stands at its last level.")
        if self.can_lurch:
            notes.append(
                f"The creature is assumed to attack or dodge in {self.rules.creature_lurches}% of turns."
            )
        return notes

    @cached_property
    def _footing_in_combat(self) -> int:
        felt = (each for name, each in self.hindrances.items() if not self._has("Sure-Footed", name, each))
        return self._combined(each.bad_footing or 0 for each in felt)

    @cached_property
    def _slip_level(self) -> int:
        if self.on_skates:
            own = self.rules.bone_skate_roll if self.footwear == "bone skates" else self.rules.ice_skate_roll
            level = self.stats.dx_based("Skating") + own
        else:  # a skill stands in only if it suits all that is slippery here
            skills = {each.stand_in for each in self.slippery_grounds}
            level = self.stats.dx_or(skills.pop() if len(skills) == 1 else None)
        return level + self.stats.best_bonus(self.rules.balance)

    def _share_of_roll(self, ground: Ground) -> int:
        share = self.rules.roll_per_footing * (ground.bad_footing or 0)
        if ground.fall_penalty is None:
            return share
        return ground.fall_penalty + (share if self.rules.slip_penalty_stacks else 0)

    def _combined(self, amounts: Iterable[N]) -> N:
        return sum(amounts) if self.rules.footing_combines == "sum" else max(amounts, default=0)

    def _as_met(self, name: str, ground: Ground) -> Ground:
        if self.flies:
            return Ground(kind=ground.kind)
        rules, changes = self.rules, dict[str, object]()
        if ground.kind == "snow":
            footing = rules.snow_footing if rules.snow == "realistic" else ground.bad_footing or 0
            if self.has_gear:
                footing = {"none": 0, "one": min(footing, 1), "depth": footing}[rules.snow_gear_footing]
            changes["bad_footing"] = footing
            if self.has_gear or rules.snow == "realistic":
                changes |= {"cost": None, "move_cap": None, "barred": None}
        elif ground.kind == "mud" and not rules.mud_is_slippery:
            changes |= {"slippery": False, "fall_penalty": None}
        elif ground.kind == "water" and ground.move_cap and self._unloaded.has_trait("Cannot Float"):
            changes |= {"move_cap": None, "cost": rules.cannot_float_cost}
        if self._lurching and ground.lurching_footing is not None:
            changes["bad_footing"] = ground.lurching_footing
        if self._has("Terrain Adaptation", name, ground):
            changes |= _NO_HINDRANCE
        return ground.model_copy(update=changes) if changes else ground

    def _load_of(self, name: str, ground: Ground) -> float:
        on_top = self.has_gear or self.flies or self._has("Terrain Adaptation", name, ground)
        wades = ground.kind == "snow" and not on_top
        return self.rules.snow_load * (ground.depth or 0) if wades and self.rules.snow == "realistic" else 0

    def _has(self, trait: str, name: str, ground: Ground) -> bool:
        specialties = self._unloaded.trait_specialties(trait)
        if not specialties or ground.kind == "high heels":
            return False
        suits = {"", fold(name), fold(ground.kind or name), *(["slippery"] if _is_slippery(ground) else [])}
        return any(
            part.strip() in suits for each in specialties for part in each.replace("/", ",").split(",")
        )


def _is_slippery(ground: Ground) -> bool:
    return ground.fall_penalty is not None if ground.slippery is None else ground.slippery

"""A figure: one character at heroic scale, or one unit at mass scale."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from montecarlo.dice import Dice
from montecarlo.errors import InputError
from montecarlo.params.model import Countable
from montecarlo.params.units import Feet
from montecarlo.scenario import Params, Tactic, param
from montecarlo.shattered.rules import BaseRules
from montecarlo.shattered.tables import MAX_POINTS, MAX_ROUNDS, MAX_UNITS

Trait = Literal["hero", "titan", "towering", "flying", "swimming"]
Special = Literal["none", "magic", "special ability", "poison", "greek fire", "acid"]
MAX_ACTIONS = 6


def _sides(die: Any) -> Any:
    if not isinstance(die, str | Dice):
        return die
    if found := re.fullmatch(r"(?:1?d)?(\d{1,9})", str(die).strip().casefold()):
        return int(found[1])
    raise InputError(f'{str(die)!r} will not do: an Action Die is one plain die, such as "d8" or 8.')


def _bonus(default: int, meaning: str) -> Any:
    return param(default, meaning, low=-1000, high=1000, kind="assumed")


class Attack(Params):
    """What weapons and spells have in common."""

    name: str = param("", "What stories call it")
    damage: Dice = param(Dice("1d6"), "The damage of a hit; 0 for none", unit="hp", kind="assumed")
    bonus: int = _bonus(0, "Added to attack rolls with it, beside their primary attribute")
    range: int = param(
        0, "How far it strikes; 0 is base contact", unit="units", low=0, high=MAX_UNITS, kind="assumed"
    )
    inflicts: tuple[str, ...] = param((), 'The conditions that a hit brings, such as "bleeding" or "-2"')
    special: Special = param("none", "What its use counts as, for redetermining initiative")


class Weapon(Attack):
    """What he attacks with."""

    size: int = param(0, "Its size, on the scale of figures' sizes", low=-20, high=20, kind="assumed")
    proficient: bool = param(True, "Whether they are proficient with it. If not, its size does not count")
    missile: bool | None = param(None, "Whether it is shot or thrown; if left out, whether it has a range")
    wrecks: bool = param(False, "Whether it can destroy walls, boulders and structures")

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        return {"missile": self.is_missile}

    @property
    def is_missile(self) -> bool:
        return self.range > 0 if self.missile is None else self.missile


class Spell(Attack):
    """A one-action spell, or anything else with few uses: a breath, a flask of acid."""

    range: int = param(12, "How far it reaches", unit="units", low=0, high=MAX_UNITS, kind="assumed")
    special: Special = param("magic", "What its use counts as. Only magic needs a voice")
    uses: int = param(1, "How often they can cast it in a battle", low=0, high=1000, kind="assumed")


class Tactics(Params):
    """What his player chooses."""

    initiative: Tactic[Literal["roll", "fast", "slow"]] = param(
        "roll", "Their choice under the fast_slow rule"
    )
    advances: Tactic[bool] = param(True, "Whether they close to their range, or hold their ground")
    target: Tactic[Literal["random", "weakest", "strongest"]] = param(
        "random", "Which foe in range they pick, by hp and armour left"
    )
    take_cover: Tactic[Literal["never", "when idle", "every round"]] = param(
        "never", "When they Take Cover: with no one to attack, or also with each round's last action"
    )
    reconsiders: bool = param(True, "Whether they change a declared action that has become useless")
    challenge_round: int | None = param(
        None, "The round in which a hero issues a challenge", low=1, high=MAX_ROUNDS
    )
    intimidate_round: int | None = param(
        None, "The round in which they spend an action to intimidate a foe", low=1, high=MAX_ROUNDS
    )


class Figure(Countable):
    """A Shattered World figure. The text gives no statistics, so all of these numbers are assumed."""

    action_die: Annotated[int, BeforeValidator(_sides)] = param(
        8, 'The sides of their Action Die: 8 or "d8"', low=2, high=100, kind="assumed"
    )
    primary: int = _bonus(2, "Their primary attribute's bonus, for attacks, initiative and checks")
    perception: int = _bonus(0, "Their perception bonus, used for initiative if it is the better")
    hp: int = param(8, "Hit points", unit="hp", low=1, high=MAX_POINTS, kind="assumed")
    armour_hp: int = param(4, "Their armour's hit points", unit="hp", low=0, high=MAX_POINTS, kind="assumed")
    ac: int = _bonus(7, "The total that hits them while their armour has hp")
    armourless_ac: int | None = param(
        None,
        "The total that hits them when it has none; from ac if left out",
        low=-1000,
        high=1000,
        kind="assumed",
    )
    size: int = param(0, "Their size; 0 is a human's", low=-20, high=20, kind="assumed")
    height: Feet | None = param(
        None, "How tall they are; from their size if left out", unit="ft", low=0.001, kind="assumed"
    )
    move: int = param(6, "Their limit for one Move", unit="units", low=0, high=MAX_UNITS, kind="assumed")
    actions: int = param(2, "Their actions in a round", low=1, high=MAX_ACTIONS, kind="assumed")
    traits: tuple[Trait, ...] = param((), "Any of hero, titan (or towering), flying and swimming")
    conditions: tuple[str, ...] = param((), 'The conditions that they start with, such as "cursed" or "-1"')
    scaling_gear: bool = param(False, "Whether they have gear that spares them climb checks")
    climb: int = _bonus(0, "Added to their climb checks, beside their primary attribute")
    remedies: int = param(0, "How often they can give medical attention, at an action each", low=0, high=1000)
    weapon: Weapon = Weapon()
    sidearm: Weapon | None = param(None, "What they drop their weapon for, once a foe is in base contact")
    items_in_hands: int = param(1, "What they must drop from their hands to use the sidearm", low=0, high=100)
    items_readied: int = param(0, "What they must drop from a readied position to use it", low=0, high=100)
    spell: Spell | None = param(None, "What they cast, while it has uses, in place of attacking")
    cover: str = param("", 'What they start behind: a terrain such as "wall" or "tree", or "soft" or "hard"')
    arrives: int = param(
        1, "The round they are deployed in; after 1, a reinforcement", low=1, high=MAX_ROUNDS
    )
    troops: int = param(
        100, "At mass scale, how many the figure stands for", low=1, high=MAX_POINTS, kind="assumed"
    )
    tactics: Tactics = Tactics()

    derived_from: ClassVar = {"height": ("size",)}

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        rules = getattr(scenario, "rules", None) or BaseRules()
        return {"height": self.feet_tall(rules), "armourless_ac": self.bare_ac(rules)}

    def bare_ac(self, rules: BaseRules) -> int:
        if self.armourless_ac is not None:
            return self.armourless_ac
        return self.ac - rules.armour_ac if self.armour_hp else self.ac

    def feet_tall(self, rules: BaseRules) -> float:
        return self.height or rules.human_height * rules.height_per_size**self.size

    @property
    def is_titan(self) -> bool:
        return "titan" in self.traits or "towering" in self.traits

    @property
    def attacks(self) -> dict[str, Attack]:
        """His weapon, sidearm and spell, by their keys."""
        held = {"weapon": self.weapon, "sidearm": self.sidearm, "spell": self.spell}
        return {key: attack for key, attack in held.items() if attack is not None}

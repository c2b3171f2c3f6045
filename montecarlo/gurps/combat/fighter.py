"""A character in a fight, with his choices."""

from typing import ClassVar, Literal

from montecarlo.gurps.character.caveats import FIGHTING, Topic
from montecarlo.gurps.character.character import MAX_POINTS, Character, Weapon
from montecarlo.gurps.character.damage import Damage
from montecarlo.gurps.combat.defences import DefenceChoice
from montecarlo.params.units import Feet, Yards
from montecarlo.scenario import OneOrMany, Params, Tactic, param
from montecarlo.scenario.party import Target


class Tactics(Params):
    """What a fighter chooses to do."""

    manoeuvre: Tactic[Literal["attack", "all-out attack", "all-out damage", "all-out defence"]] = param(
        "attack",
        "How they spend their turn. All-Out Attack is for +4 to hit, or as all-out damage for +2 damage",
    )
    defence: Tactic[DefenceChoice] = param(
        "best", "The defence that they use; they dodge when it is not open to them"
    )
    retreat: Tactic[bool] = param(True, "Whether they retreat when they can")
    when_down: Tactic[Literal["stand", "fight"]] = param(
        "stand", "Whether they get up, or fight from the ground"
    )
    target: Tactic[Target] = param(
        "random",
        "Whom they attack each turn: anyone, the foe with the fewest HP left or the most, or one who is down",
    )
    first_target: Tactic[int | None] = param(
        None, "The number of a foe to attack while that foe is in the fight", low=1
    )


class Fighter(Character):
    """A character, with where he stands and how he fights."""

    tactics: Tactics = Tactics()
    ground: OneOrMany[str] | None = param(
        None, "What they stand on; the fight's if left out", names_from="rules.grounds"
    )
    elevation: Feet = param(0, "How high they stand", unit="ft", low=-10_000, high=10_000)
    range: Yards = param(10, "How far off they start, with a ranged weapon", unit="yd", low=0)
    cover: int = param(0, "Added to ranged attacks on them; write -2, not 2", low=-100, high=0)
    injury: int = param(0, "HP that they have lost before the fight", low=0, high=MAX_POINTS)
    fatigue: int = param(0, "FP that they have lost before the fight", low=0, high=MAX_POINTS)

    _topics: ClassVar[tuple[Topic, ...]] = ("all", "footing", *FIGHTING)


SWORDSMAN = Fighter(dx=12, ht=12, dr=2, weapon=Weapon(skill=13, damage=Damage.parse("sw+1 cut")))

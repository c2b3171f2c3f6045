"""The racers' parameters, and the rules that join the march to the fight."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from montecarlo.gurps.character.character import MAX_POINTS, Weapon
from montecarlo.gurps.combat.fighter import SWORDSMAN, Fighter
from montecarlo.gurps.combat.rules import FightRules
from montecarlo.gurps.scenarios.march import JOE, MAX_LEGS
from montecarlo.gurps.strategic.rules import Leg, MarchRules
from montecarlo.params.names import fold
from montecarlo.params.overrides import dotted
from montecarlo.scenario import NameTable, Tactic, param

Route = Annotated[tuple[Leg, ...], Field(min_length=1, max_length=MAX_LEGS)]
FINE_BLADE = NameTable({"weapon.damage": "sw+3 cut"})


class RaceRules(MarchRules, FightRules):
    """The march and the fight, with what fatigue does between them."""

    fatigue_weakens_blows: bool = param(
        False, "Whether thrust and swing come from their ST less their fatigue", kind="switch"
    )


class Racer(Fighter):
    """A fighter with a route and a pace. What is left out is Joe's, with a sword."""

    dx: int = param(JOE.dx, "Dexterity", low=0, high=100)
    ht: int = param(JOE.ht, "Health", low=0, high=100)
    dr: int = param(SWORDSMAN.dr, "Damage Resistance", low=0, high=MAX_POINTS)
    weapon: Weapon = SWORDSMAN.weapon
    injury: int = param(0, "HP that they have lost before the race", low=0, high=MAX_POINTS)
    fatigue: int = param(0, "Their fatigue before the race", low=0, high=MAX_POINTS)
    pace: Tactic[int] = param(5, "How fast they go, from 1 to their Move + 1", unit="yd/s", low=1)
    rests: Tactic[bool] = param(False, "Whether they stop before a hex, for long enough to recover 1 fatigue")
    route: Route = param((Leg(hexes=16, road=True),), "The legs of their way to the prize, in order")


class Rival(Racer):
    """A racer who is a hex further out than Joe, unless he is given a route."""

    route: Route = param((Leg(hexes=17, road=True),), "The legs of their way to the prize, in order")


def _frozen(changes: Any) -> Any:
    """Overrides as one frozen table, with a dotted key for each value. Of two for one key, the later wins."""
    if not isinstance(changes, Mapping):
        return changes
    flat = {fold(key): (key, value) for key, value in dotted(changes).items() if value != {}}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in flat.values()}


Prize = Annotated[NameTable[Any], BeforeValidator(_frozen)]

"""How a figure gets past a piece of terrain, and at what cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from montecarlo.params.units import Feet
from montecarlo.scenario import Params, param
from montecarlo.shattered.figure import Figure
from montecarlo.shattered.rules import BaseRules
from montecarlo.shattered.tables import MAX_POINTS, MAX_UNITS, Terrain

# So that a share of a height, such as 0.85 × 6 ft, is not lost to rounding.
_SLACK = 1e-9


class Piece(Params):
    """A stretch of ground, or an obstacle."""

    terrain: str = param("plain", "What it is", names_from="rules.terrains")
    length: int | None = param(
        None, "How far across; 1 if left out, or 0 for a wall or fence", unit="units", low=0, high=MAX_UNITS
    )
    height: int | None = param(None, "Its rise; the terrain's if left out", unit="units", low=0, high=1000)
    depth: Feet | None = param(None, "Its depth of water; the terrain's if left out", unit="ft", low=0)
    cost: int | None = param(
        None, "Movement for each unit across; the terrain's if left out", unit="units", low=1, high=100
    )
    hp: int | None = param(None, "The terrain's if left out", unit="hp", low=1, high=MAX_POINTS)
    around: int | None = param(
        None, "The length of a way around it on plain ground, if any", unit="units", low=0, high=MAX_UNITS
    )
    way: Literal["over", "around", "break"] = param(
        "over", "How they take it. If they cannot go over, they go around where there is a way"
    )

    def derived(self, scenario: Any) -> Mapping[str, Any]:
        rules = getattr(scenario, "rules", None) or BaseRules()
        terrain = rules.terrains.find(self.terrain, "terrain")
        usual = {"height": terrain.height, "depth": terrain.depth, "hp": terrain.hp}
        return {**usual, "length": 0 if terrain.barrier else 1, "cost": rules.cost_of(terrain)}


@dataclass(frozen=True)
class Traversal:
    """One figure's way past one piece: any climb first, and then the way across."""

    # For stories: "climbs", "wades".
    verb: str = "crosses"
    length: int = 0
    cost: int = 1
    height: int = 0
    climb_cost: int = 0
    needs_check: bool = False
    hp: int = 0
    # Why he cannot pass, or nothing if he can.
    barred: str = ""

    @property
    def movement(self) -> int:
        return self.height * self.climb_cost + self.length * self.cost


def passage(rules: BaseRules, scale: str, figure: Figure, piece: Piece) -> Traversal:
    terrain = rules.terrains.find(piece.terrain, "terrain")
    length = (0 if terrain.barrier else 1) if piece.length is None else piece.length
    cost = piece.cost or rules.cost_of(terrain)
    if piece.way == "break":
        way = Traversal("goes through", length, cost, hp=piece.hp or terrain.hp or 0)
        if not figure.weapon.wrecks or figure.weapon.damage.max <= 0:
            way = Traversal(barred="their weapon cannot destroy it (it needs damage, and wrecks = true)")
    elif "flying" in figure.traits and not terrain.stops_flyers:
        way = Traversal("flies over", length, rules.flying_cost)
    else:
        way = _on_foot(rules, scale, figure, piece, terrain, Traversal(length=length, cost=cost))
    if piece.around is not None and (way.barred or piece.way == "around"):
        return Traversal(
            "goes around", piece.around, rules.cost_of(rules.terrains.get("plain", Terrain(cost=1)))
        )
    return way


def _on_foot(
    rules: BaseRules, scale: str, figure: Figure, piece: Piece, terrain: Terrain, level: Traversal
) -> Traversal:
    tall = figure.feet_tall(rules)
    depth = (terrain.depth or 0) if piece.depth is None else piece.depth
    height = (terrain.height or 0) if piece.height is None else piece.height
    swims = depth > tall * rules.wades + _SLACK
    if terrain.impassable:
        return Traversal(barred="it cannot be crossed on foot")
    if swims and "swimming" not in figure.traits:
        return Traversal(barred=f"it is {depth:g} ft deep, and they can wade {tall * rules.wades:.3g} ft")
    if not height or terrain.climb == "never":
        return Traversal("swims" if swims else "wades" if depth else "crosses", level.length, level.cost)
    if terrain.climb != "slope" and height * rules.feet_per_unit <= tall * rules.steps_over + _SLACK:
        return Traversal("steps over", level.length, level.cost)
    if terrain.heroic_only and scale == "mass":
        return Traversal(barred="it cannot be climbed at mass scale")
    return Traversal(
        "climbs",
        level.length,
        level.cost,
        height,
        rules.fence_cost if terrain.climb == "fence" else rules.climb_cost,
        needs_check=terrain.climb == "scale"
        and height >= rules.check_from_height
        and not figure.scaling_gear,
    )

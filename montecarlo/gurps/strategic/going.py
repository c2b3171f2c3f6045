"""What a leg's ground leaves of a marcher's Move. The texts do not join these two rules."""

from montecarlo.errors import InputError
from montecarlo.gurps.character.character import Stats
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.movement.gait import hex_cost, shod_move
from montecarlo.gurps.strategic.rules import Leg, MarchRules


def move_on(leg: Leg, stats: Stats, rules: MarchRules) -> int:
    """The yards that he would cover in a second of a crossing, at full pace."""
    if leg.ground is None:
        return stats.move
    footing = Footing(stats.character, leg.ground, rules)
    grounds, name = footing.hindrances.values(), stats.character.name or "The character"
    if footing.barred:
        raise InputError(f"{name} cannot march here: {footing.barred}.")
    if any(ground.climb for ground in grounds):
        raise InputError("This ground is climbed, and not marched. Make it a crossing.")
    uphill = leg.slope >= 0 and any(ground.rise for ground in grounds)
    move = shod_move(footing, rules, uphill=uphill)
    return max(1, min(move, footing.move_cap or move) // hex_cost(footing, uphill=uphill))

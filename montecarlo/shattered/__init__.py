"""Shattered World combat and terrain."""

from montecarlo.shattered.crossing import Crossing
from montecarlo.shattered.figure import Figure, Spell, Tactics, Weapon
from montecarlo.shattered.passage import Piece
from montecarlo.shattered.skirmish import Skirmish

SCENARIOS = (Skirmish, Crossing)

__all__ = ["Crossing", "Figure", "Piece", "Skirmish", "Spell", "Tactics", "Weapon"]

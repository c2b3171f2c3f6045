"""Shattered World combat and terrain."""

from montecarlo.shattered.figure import Figure, Spell, Tactics, Weapon
from montecarlo.shattered.scenarios.crossing import Crossing
from montecarlo.shattered.scenarios.skirmish import Skirmish
from montecarlo.shattered.terrain import Piece

SCENARIOS = ("Skirmish", "Crossing")

__all__ = ["Crossing", "Figure", "Piece", "Skirmish", "Spell", "Tactics", "Weapon"]

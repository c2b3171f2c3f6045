"""Shattered World combat and terrain."""

from montecarlo.shattered.figure import Figure, Spell, Tactics, Weapon

SCENARIOS = ()

__all__ = ["Figure", "Spell", "Tactics", "Weapon"]

"""Dice: their notation, their exact odds and fast draws."""

from montecarlo.dice.dice import Dice
from montecarlo.dice.draws import narrowest_int
from montecarlo.dice.typography import plain_text

__all__ = ["Dice", "narrowest_int", "plain_text"]

"""GURPS house rules for bad footing and strategic movement."""

from montecarlo.gurps.character import Character, Shield, Weapon
from montecarlo.gurps.march import March
from montecarlo.gurps.march_rules import Leg

SCENARIOS = (March,)

__all__ = ["Character", "Leg", "March", "Shield", "Weapon"]

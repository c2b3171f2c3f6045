"""AD&D rules for moving and fighting underground."""

from montecarlo.adnd.character import Character
from montecarlo.adnd.rules import Passage, Straight
from montecarlo.adnd.scenarios.crossing import Crossing
from montecarlo.adnd.scenarios.melee import Melee
from montecarlo.adnd.scenarios.tunnel import Tunnel

SCENARIOS = ("Melee", "Crossing", "Tunnel")

__all__ = ["Character", "Crossing", "Melee", "Passage", "Straight", "Tunnel"]

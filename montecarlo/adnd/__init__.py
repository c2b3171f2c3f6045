"""AD&D rules for moving and fighting underground."""

from montecarlo.adnd.character import Character
from montecarlo.adnd.rules import Passage, Straight
from montecarlo.adnd.scenarios.crossing import Crossing
from montecarlo.adnd.scenarios.journey import Journey
from montecarlo.adnd.scenarios.melee import Melee
from montecarlo.adnd.scenarios.tunnel import Tunnel

SCENARIOS = ("Melee", "Crossing", "Tunnel", "Journey")

__all__ = ["Character", "Crossing", "Journey", "Melee", "Passage", "Straight", "Tunnel"]

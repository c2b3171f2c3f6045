"""AD&D rules for moving and fighting underground."""

from montecarlo.adnd.character import Character
from montecarlo.adnd.crossing import Crossing
from montecarlo.adnd.crossing_rules import Straight
from montecarlo.adnd.melee import Melee
from montecarlo.adnd.tunnel import Tunnel
from montecarlo.adnd.tunnel_rules import Passage

SCENARIOS = (Melee, Crossing, Tunnel)

__all__ = ["Character", "Crossing", "Melee", "Passage", "Straight", "Tunnel"]

"""AD&D rules for moving and fighting underground."""

from montecarlo.adnd.character import Character
from montecarlo.adnd.melee import Melee

SCENARIOS = (Melee,)

__all__ = ["Character", "Melee"]

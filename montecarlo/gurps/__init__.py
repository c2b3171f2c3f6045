"""GURPS house rules for bad footing and strategic movement."""

from montecarlo.gurps.character import Character, Shield, Weapon
from montecarlo.gurps.crossing import Crossing, Stretch
from montecarlo.gurps.fight import Fight
from montecarlo.gurps.fighter import Fighter, Tactics
from montecarlo.gurps.grounds import Ground
from montecarlo.gurps.march import March
from montecarlo.gurps.march_rules import Leg
from montecarlo.gurps.race import Race
from montecarlo.gurps.racer import Racer
from montecarlo.gurps.retreat import Retreat
from montecarlo.gurps.ruling import Ruling
from montecarlo.gurps.ski_run import Bystander, SkiRun, Slope
from montecarlo.gurps.slipping import KNEELING, PRONE, SITTING, STANDING

SCENARIOS = (March, Retreat, Fight, Crossing, SkiRun, Race)

__all__ = [
    "KNEELING",
    "PRONE",
    "SITTING",
    "STANDING",
    "Bystander",
    "Character",
    "Crossing",
    "Fight",
    "Fighter",
    "Ground",
    "Leg",
    "March",
    "Race",
    "Racer",
    "Retreat",
    "Ruling",
    "Shield",
    "SkiRun",
    "Slope",
    "Stretch",
    "Tactics",
    "Weapon",
]
